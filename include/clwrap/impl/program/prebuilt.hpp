#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clwrap/impl/memory/context_memory.hpp"
#include "clwrap/impl/program/program_state.hpp"
#include "clwrap/impl/program/spirv_module.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// Programs from something other than source text: binaries, SPIR-V, compiled objects and native handles.

inline bool guesses_types_without_source(const ContextState& context) {
    bool found = false;
    for (std::size_t i = 0; i < context.devices.size(); ++i)
        found = found || context.device(i).quirks.guesses_types_without_source;
    return found;
}

/// How far the signatures of a program can be trusted whose source the driver may not have had.
inline KernelDescription::Trust trust_without_source(const ContextState& context) {
    return guesses_types_without_source(context) ? KernelDescription::Trust::address_spaces
                                                 : KernelDescription::Trust::types;
}

/// Runs `build(with_argument_info)`, and again without that if it may be the cause of a failure.
template <class Build>
Failure build_prebuilt(ContextState& context, const char* title, const BuildSettings& settings,
                       Ref<BuiltProgram>& program, Build&& build) {
    DriverBuild built = build(true);
    if (built.may_have_failed_for_argument_info(context)) built = build(false);
    if (built.code != CL_SUCCESS) return build_failure(context, built, {}, join({"building ", title}), settings.flags);
    program = new BuiltProgram;
    program->report = read_report(context, built, {}, nullptr);
    program->handle = std::move(built.program);
    program->check_arguments = settings.check_arguments;
    program->list_kernels();
    return {};
}

inline Failure build_from_binaries(ContextState& context, const std::vector<Binary>& binaries,
                                   const BuildSettings& settings, Ref<ProgramState>& made) {
    constexpr const char* title = "a binary";
    const std::int64_t start = host_time();
    if (binaries.size() != context.devices.size())
        return make_argument_error(CL_INVALID_VALUE, {"a program needs one binary for each of its context's ",
                                                      context.devices.size(), " devices, but got ", binaries.size()});
    List<std::string_view> views(binaries.size());
    for (std::size_t i = 0; i < views.size(); ++i) {
        if (binaries[i].empty())
            return make_argument_error(CL_INVALID_BINARY, {"the binary for '", context.device(i).name, "' is empty"});
        views[i] = {reinterpret_cast<const char*>(binaries[i].data()), binaries[i].size()};
    }
    Ref<BuiltProgram> program;
    Failure failed = build_prebuilt(context, title, settings, program, [&](bool with_info) {
        return build_binaries(context, views, join({settings.flags, with_info ? argument_info_flag : ""}));
    });
    if (failed) return failed;
    program->trust = trust_without_source(context);
    program->recipe.ask_for_variables(context, program->handle.get());
    for (std::size_t i = 0; program->recipe.variables == Recipe::Variables::some && i < views.size(); ++i)
        program->recipe.given_binaries.push_back(std::string(views[i]));
    made = finish_build(context, program, title, "", start);
    return {};
}

/// Replaces the driver's guesses at the types of values with those that the module declares.
inline void take_value_types_from(const SpirvModule& spirv, BuiltProgram& program) {
    program.describe_all();
    for (KernelEntry& entry : program.kernels) {
        const List<Element> types = spirv.parameter_types(entry.driver_name);
        if (!entry.signature.known || types.size() != entry.signature.parameters.size()) continue;
        for (std::size_t i = 0; i < types.size(); ++i) {
            Parameter& parameter = entry.signature.parameters[i];
            if (types[i].is_built_in() && parameter.type != "sampler_t") parameter.type = types[i].name();
        }
    }
}

inline Failure build_from_spirv(ContextState& context, std::string_view bytes, const BuildSettings& settings,
                                Ref<ProgramState>& made) {
    constexpr const char* title = "a SPIR-V module";
    const std::int64_t start = host_time();
    const NewerDriver& calls = context.memory->calls;
    auto* const create =
        core_or_extension(calls.CreateProgramWithIL, context.device(), 210, "clCreateProgramWithILKHR");
    auto* const specialize = calls.SetProgramSpecializationConstant.function;
    for (const Device& device : context.devices) {
        const DeviceState& facts = Internals::state(device);

        if (!device.supports_spirv() || create == nullptr) return make_error(unsupported(facts, {"SPIR-V"}));
        if (!settings.specializations.empty() && (version_number(facts.version) < 220 || specialize == nullptr))
            return make_error(unsupported(facts, {"specialisation constants"}));
    }
    const SpirvModule spirv(bytes);
    if (!spirv.is_whole())
        return make_argument_error(CL_INVALID_VALUE, {"these ", bytes.size(), " bytes are not a whole SPIR-V module"});
    Failure refused;
    Ref<BuiltProgram> program;
    const Failure failed = build_prebuilt(context, title, settings, program, [&](bool with_info) {
        DriverBuild build;
        *build.program.receiver() = create(context.handle.get(), bytes.data(), bytes.size(), &build.code);
        for (const Specialization& constant : settings.specializations) {
            if (build.code != CL_SUCCESS) break;
            build.code = specialize(build.program.get(), constant.id, constant.size, &constant.bytes);
            if (build.code != CL_SUCCESS)
                refused = make_argument_error(
                    build.code, {"specialisation constant ", constant.id, " does not take a value of ", constant.size,
                                 " bytes: ", error_message(build.code)});
        }
        if (build.code == CL_SUCCESS)
            build.code = driver().BuildProgram(build.program.get(), 0, nullptr,
                                               join({settings.flags, with_info ? argument_info_flag : ""}).c_str(),
                                               nullptr, nullptr);
        return build;
    });
    if (failed) return refused ? refused : failed;
    program->trust = KernelDescription::Trust::types_without_signs;
    program->recipe.ask_for_variables(context, program->handle.get());
    if (guesses_types_without_source(context)) take_value_types_from(spirv, *program);
    made = finish_build(context, program, title, "", start);
    return {};
}

inline Failure link_program(const std::vector<CompiledSource>& objects, const BuildSettings& settings,
                            Ref<ProgramState>& made) {
    constexpr const char* title = "linked sources";
    const std::int64_t start = host_time();
    if (objects.empty()) return make_argument_error(CL_INVALID_VALUE, {"linking needs at least one compiled source"});
    if (has_word(settings.flags, "-create-library"))
        return make_argument_error(CL_INVALID_LINKER_OPTIONS,
                                   {"a Program is an executable, so it cannot be linked with "
                                    "-create-library; pass the library's sources to the final link"});
    ContextState& context = *Internals::state(objects.front()).context;
    List<cl_program> natives(objects.size());
    Recipe recipe;
    recipe.linked = true;
    recipe.link_flags = without_flags(settings.flags, compiler_only_flags);
    bool check_arguments = settings.check_arguments;
    for (std::size_t i = 0; i < objects.size(); ++i) {
        const ProgramState& object = Internals::state(objects[i]);
        if (object.context->handle.get() != context.handle.get())
            return make_argument_error(CL_INVALID_CONTEXT,
                                       {"the compiled sources to link belong to different contexts"});
        natives[i] = object.built->handle.get();
        for (const Recipe::Unit& unit : object.built->recipe.units) recipe.units.push_back({unit.text, unit.flags});
        check_arguments = check_arguments && object.built->check_arguments;
    }
    if (recipe.units.size() != objects.size()) recipe.units.clear();
    Ref<BuiltProgram> program;
    Failure failed = build_prebuilt(context, title, settings, program, [&](bool with_info) {
        // The objects were compiled with the option for signatures, so to do without it they are compiled again.
        return with_info || recipe.units.empty() ? link_objects(context, natives, recipe.link_flags, with_info)
                                                 : recipe.build_variant(context, {});
    });
    if (failed) return failed;
    program->check_arguments = check_arguments;
    program->recipe = std::move(recipe);
    program->recipe.ask_for_variables(context, program->handle.get());
    if (program->recipe.units.empty()) program->trust = trust_without_source(context);
    if (!program->recipe.units.empty()) program->recover_signatures(context);
    made = finish_build(context, program, title, "", start);
    return {};
}

/// Wraps a program that was built, or with `compile_only` compiled, elsewhere.
inline Ref<ProgramState> wrap_program(Handle<cl_program> handle, bool compile_only) {
    DriverBuild build{std::move(handle), CL_SUCCESS};
    const Ref<ContextState> context = context_of(build.program.get(), CL_PROGRAM_CONTEXT);
    std::string flags;
    bool built = false, same_flags = true;
    for (std::size_t i = 0; i < context->devices.size(); ++i) {
        InfoReader reader(InfoSource(build.program.get(), context->device(i).id));
        if (reader.value<cl_int>(CL_PROGRAM_BUILD_STATUS) != CL_BUILD_SUCCESS || reader.status() != CL_SUCCESS)
            continue;
        const std::string own = reader.text(CL_PROGRAM_BUILD_OPTIONS);
        same_flags = same_flags && (!built || own == flags);
        if (!std::exchange(built, true)) flags = own;
    }
    if (!built)
        throw_argument_error(CL_INVALID_PROGRAM_EXECUTABLE,
                             {"this cl_program has not been ", compile_only ? "compiled" : "built", " for any device"});
    const Ref<BuiltProgram> program = new BuiltProgram;
    program->report = read_report(*context, build, {}, nullptr);
    program->handle = std::move(build.program);
    program->exposed = true;
    if (!compile_only) {
        program->list_kernels();
        // Empty for a program from a binary, from SPIR-V or from linking.
        std::string text = InfoReader(program->handle.get()).text(CL_PROGRAM_SOURCE);
        if (text.empty()) program->trust = trust_without_source(*context);
        if (!text.empty() && same_flags) program->recipe.units.push_back({std::move(text), std::move(flags)});
        program->recipe.ask_for_variables(*context, program->handle.get());
    }
    return new ProgramState(*context, program);
}

}  // namespace detail
CLWRAP_IMPL_END
