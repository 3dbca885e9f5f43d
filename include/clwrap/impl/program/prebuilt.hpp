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

/// How far the signatures of a program can be trusted whose source the driver may not have had.
inline KernelDescription::Trust trust_without_source(const ContextState& context) noexcept {
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        if (context.device(i).quirks.guesses_types_without_source) return KernelDescription::Trust::address_spaces;
    }
    return KernelDescription::Trust::types;
}

/// Runs `build(with_argument_info)`, and again without that if it may be the cause of a failure.
inline Failure build_prebuilt(ContextState& context, const char* title, const BuildSettings& settings,
                              const Recipe& recipe, Ref<ProgramState>& made, FunctionRef<DriverBuild(bool)> build) {
    const std::int64_t start = host_time();
    DriverBuild built = build(true);
    if (built.may_have_failed_for_argument_info(context)) built = build(false);
    if (built.code != CL_SUCCESS) return build_failure(context, built, {}, {"building ", title}, settings.flags);
    const Ref<BuiltProgram> program = new BuiltProgram(context, std::move(built));
    program->check_arguments = settings.check_arguments;
    program->recipe = recipe;
    program->inspect(context);
    if (recipe.units.empty()) program->trust = trust_without_source(context);
    if (!recipe.units.empty()) program->recover_signatures(context);
    made = finish_build(context, program, title, "", start);
    return {};
}

inline Failure build_from_binaries(ContextState& context, const std::vector<Binary>& binaries,
                                   const BuildSettings& settings, Ref<ProgramState>& made) {
    if (binaries.size() != context.devices.size())
        return make_argument_error(CL_INVALID_VALUE, {"a program needs one binary for each of its context's ",
                                                      context.devices.size(), " devices, but got ", binaries.size()});
    List<std::string> bytes(binaries.size());
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        if (binaries[i].empty())
            return make_argument_error(CL_INVALID_BINARY, {"the binary for '", context.device(i).name, "' is empty"});
        bytes[i].assign(reinterpret_cast<const char*>(binaries[i].data()), binaries[i].size());
    }
    Failure failed = build_prebuilt(context, "a binary", settings, {}, made, [&](bool with_info) {
        return build_binaries(context, bytes, join({settings.flags, with_info ? argument_info_flag : ""}));
    });
    if (!failed && made->built->recipe.variables == Recipe::Variables::some)
        made->built->recipe.given_binaries.swap(bytes);
    return failed;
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
    const Failure failed = build_prebuilt(context, "a SPIR-V module", settings, {}, made, [&](bool with_info) {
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
        build.build(join({settings.flags, with_info ? argument_info_flag : ""}));
        return build;
    });
    if (failed) return refused ? refused : failed;
    if (made->built->trust == KernelDescription::Trust::address_spaces) take_value_types_from(spirv, *made->built);
    made->built->trust = KernelDescription::Trust::types_without_signs;
    return {};
}

inline Failure link_program(const std::vector<CompiledSource>& objects, const BuildSettings& settings,
                            Ref<ProgramState>& made) {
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
        for (const Recipe::Unit& unit : object.built->recipe.units) recipe.units.push_back(unit);
        check_arguments = check_arguments && object.built->check_arguments;
    }
    if (recipe.units.size() != objects.size()) recipe.units.clear();
    Failure failed = build_prebuilt(context, "linked sources", settings, recipe, made, [&](bool with_info) {
        // The objects were compiled with the option for signatures, so to do without it they are compiled again.
        return with_info || recipe.units.empty() ? link_objects(context, natives, recipe.link_flags, with_info)
                                                 : recipe.build_variant(context, {});
    });
    if (!failed) made->built->check_arguments = check_arguments;
    return failed;
}

/// Wraps a program that was built, or with `compile_only` compiled, elsewhere.
inline Ref<ProgramState> wrap_program(Handle<cl_program> handle, bool compile_only) {
    DriverBuild build{std::move(handle), CL_SUCCESS};
    const Ref<ContextState> context = context_of(build.program.get(), CL_PROGRAM_CONTEXT);
    std::string flags;
    bool built = false, same_flags = true;
    for (std::size_t i = 0; i < context->devices.size(); ++i) {
        if (!build.has_succeeded_for(context->device(i))) continue;
        const std::string own =
            InfoReader(InfoSource(build.program.get(), context->device(i).id)).text(CL_PROGRAM_BUILD_OPTIONS);
        same_flags = same_flags && (!built || own == flags);
        if (!std::exchange(built, true)) flags = own;
    }
    if (!built)
        throw_argument_error(CL_INVALID_PROGRAM_EXECUTABLE,
                             {"this cl_program has not been ", compile_only ? "compiled" : "built", " for any device"});
    const Ref<BuiltProgram> program = new BuiltProgram(*context, std::move(build));
    program->exposed = true;
    if (!compile_only) {
        // Empty for a program from a binary, from SPIR-V or from linking.
        std::string text = InfoReader(program->handle.get()).text(CL_PROGRAM_SOURCE);
        if (text.empty()) program->trust = trust_without_source(*context);
        if (!text.empty() && same_flags) program->recipe.units.push_back({std::move(text), std::move(flags)});
        program->inspect(*context);
    }
    return new ProgramState(*context, program);
}

}  // namespace detail
CLWRAP_IMPL_END
