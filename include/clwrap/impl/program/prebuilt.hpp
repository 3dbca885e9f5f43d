#pragma once

#include <string>
#include <vector>

#include "clwrap/impl/program/build.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// Programs from something other than source text: binaries, SPIR-V, compiled objects and native handles.

/// Runs `build(with_argument_info)`, again without that if it may be the cause of a failure, and wraps the outcome.
template <class Build>
Failure finish_prebuilt(ContextState& context, const char* title, const BuildSettings& settings,
                        Ref<ProgramState>& program, Build&& build) {
    const std::int64_t start = host_time();
    DriverBuild built = build(true);
    if (built.may_have_failed_for_argument_info(context)) built = build(false);
    if (built.code != CL_SUCCESS) return build_failure(context, built, {}, join({"building ", title}), settings.flags);
    program = new ProgramState;
    program->context = &context;
    program->report = read_report(context, built, {}, nullptr);
    program->handle = std::move(built.program);
    program->traits.check_arguments = settings.check_arguments;
    program->list_kernels();
    announce_build(*program, title, "", start);
    return {};
}

inline Failure build_from_binaries(ContextState& context, const std::vector<std::vector<unsigned char>>& binaries,
                                   const BuildSettings& settings, Ref<ProgramState>& program) {
    if (binaries.size() != context.devices.size())
        return make_argument_error(CL_INVALID_VALUE, {"a program needs one binary for each of its context's ",
                                          context.devices.size(), " devices, but got ", binaries.size()});
    std::vector<std::string_view> views;
    for (const std::vector<unsigned char>& binary : binaries) {
        if (binary.empty())
            return make_argument_error(CL_INVALID_BINARY, {"the binary for '", context.device(views.size()).name, "' is empty"});
        views.emplace_back(reinterpret_cast<const char*>(binary.data()), binary.size());
    }
    return finish_prebuilt(context, "a binary", settings, program, [&](bool with_info) {
        return build_binaries(context, views, join({settings.flags, with_info ? argument_info_flag : ""}));
    });
}

/// Whether `bytes` are whole SPIR-V instructions after a header. Drivers abort on much less.
inline bool is_framed_spirv(std::string_view bytes) noexcept {
    constexpr std::size_t header_words = 5;
    constexpr std::uint32_t function_end = 56;
    const bool little_endian = starts_with(bytes, "\x03\x02\x23\x07");
    if (bytes.size() % 4 != 0 || (!little_endian && !starts_with(bytes, "\x07\x23\x02\x03"))) return false;
    std::size_t at = 4 * header_words;
    std::uint32_t word = 0;
    while (at < bytes.size()) {
        for (std::size_t i = 0; i < 4; ++i)
            word = word << 8 | static_cast<unsigned char>(bytes[at + (little_endian ? 3 - i : i)]);
        if (word >> 16 == 0) return false;
        at += std::size_t{4} * (word >> 16);
    }
    return at == bytes.size() && (word & 0xFFFF) == function_end;
}

inline Failure build_from_spirv(ContextState& context, std::string_view bytes, const BuildSettings& settings,
                                Ref<ProgramState>& program) {
    auto* create = newer_driver().CreateProgramWithIL.function;
    auto* const specialize = newer_driver().SetProgramSpecializationConstant.function;
    for (const Device& device : context.devices) {
        const DeviceState& facts = Internals::state(device);
        if (version_number(facts.version) < 210 || create == nullptr)
            create = reinterpret_cast<decltype(create)>(
                driver().GetExtensionFunctionAddressForPlatform(facts.platform, "clCreateProgramWithILKHR"));
        if (!device.supports_spirv() || create == nullptr) return make_error(unsupported(facts, {"SPIR-V"}));
        if (!settings.specializations.empty() && (version_number(facts.version) < 220 || specialize == nullptr))
            return make_error(unsupported(facts, {"specialisation constants"}));
    }
    if (!is_framed_spirv(bytes))
        return make_argument_error(CL_INVALID_VALUE, {"these ", bytes.size(), " bytes are not a whole SPIR-V module"});
    Failure refused;
    const Failure failed = finish_prebuilt(context, "a SPIR-V module", settings, program, [&](bool with_info) {
        DriverBuild build;
        *build.program.receiver() = create(context.handle.get(), bytes.data(), bytes.size(), &build.code);
        for (const Specialization& constant : settings.specializations) {
            if (build.code != CL_SUCCESS) break;
            build.code = specialize(build.program.get(), constant.id, constant.size, &constant.bytes);
            if (build.code != CL_SUCCESS)
                refused = make_argument_error(build.code, {"specialisation constant ", constant.id, " does not take a value of ",
                                               constant.size, " bytes: ", error_message(build.code)});
        }
        if (build.code == CL_SUCCESS)
            build.code = driver().BuildProgram(build.program.get(), 0, nullptr,
                                               join({settings.flags, with_info ? argument_info_flag : ""}).c_str(),
                                               nullptr, nullptr);
        return build;
    });
    return refused ? refused : failed;
}

inline Failure link_program(const std::vector<const ProgramState*>& objects, const BuildSettings& settings,
                            Ref<ProgramState>& program) {
    if (objects.empty()) return make_argument_error(CL_INVALID_VALUE, {"linking needs at least one compiled source"});
    if (has_word(settings.flags, "-create-library"))
        return make_argument_error(CL_INVALID_LINKER_OPTIONS, {"a Program is an executable, so it cannot be linked with "
                                                   "-create-library; pass the library's sources to the final link"});
    ContextState& context = *objects.front()->context;
    std::vector<cl_program> natives;
    Recipe recipe{{}, {}, true, settings.flags};
    ProgramTraits traits{false, false, 1, false, settings.check_arguments};
    for (const ProgramState* object : objects) {
        if (object->context.get() != &context)
            return make_argument_error(CL_INVALID_CONTEXT, {"the compiled sources to link belong to different contexts"});
        natives.push_back(object->handle.get());
        recipe.texts.insert(recipe.texts.end(), object->recipe.texts.begin(), object->recipe.texts.end());
        recipe.flags.insert(recipe.flags.end(), object->recipe.flags.begin(), object->recipe.flags.end());
        traits.add(object->traits);
        // One text may declare const what another defines without it.
        traits.may_drop_const = traits.may_drop_const || objects.size() > 1;
    }
    if (recipe.texts.size() != objects.size()) recipe.texts.clear();
    bool lost_signatures = false;
    Failure failed = finish_prebuilt(context, "linked sources", settings, program, [&](bool with_info) {
        lost_signatures = !with_info && !recipe.texts.empty();
        return lost_signatures ? recipe.build_variant(context, "", {}, false)
                               : link_objects(context, natives, settings.flags, with_info);
    });
    if (failed) return failed;
    program->traits = traits;
    program->recipe = std::move(recipe);
    if (!program->recipe.texts.empty()) program->recover_signatures();
    return {};
}

/// Wraps a program that was built, or with `compile_only` compiled, elsewhere.
inline Ref<ProgramState> wrap_program(Handle<cl_program> handle, bool compile_only) {
    DriverBuild build{std::move(handle), CL_SUCCESS};
    Ref<ProgramState> program = new ProgramState;
    program->context = context_of(build.program.get(), CL_PROGRAM_CONTEXT);
    bool built = false;
    for (const Device& device : program->context->devices) {
        InfoReader reader(InfoSource(build.program.get(), device.native()));
        built = (reader.value<cl_int>(CL_PROGRAM_BUILD_STATUS) == CL_BUILD_SUCCESS && reader.status() == CL_SUCCESS) ||
                built;
    }
    if (!built)
        throw_argument_error(CL_INVALID_PROGRAM_EXECUTABLE,
               {"this cl_program has not been ", compile_only ? "compiled" : "built", " for any device"});
    program->report = read_report(*program->context, build, {}, nullptr);
    program->handle = std::move(build.program);
    if (compile_only) return program;
    program->list_kernels();
    // Empty for a program from a binary or from linking. The type probe builds it again.
    std::string text = InfoReader(program->handle.get()).text(CL_PROGRAM_SOURCE);
    if (text.empty()) return program;
    program->recipe.texts.push_back(std::move(text));
    program->recipe.flags.push_back(
        InfoReader(InfoSource(program->handle.get(), program->context->device().id)).text(CL_PROGRAM_BUILD_OPTIONS));
    return program;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
