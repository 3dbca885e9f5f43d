#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "clwrap/impl/program/build_failure.hpp"
#include "clwrap/impl/program/languages.hpp"
#include "clwrap/impl/runtime/context_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

constexpr const char* argument_info_flag = " -cl-kernel-arg-info";

/// What came of one call to the driver's compiler or linker.
struct DriverBuild {
    Handle<cl_program> program;
    cl_int code = CL_SUCCESS;

    std::string log(const DeviceState& device) const {
        return program ? valid_utf8(InfoReader(InfoSource(program.get(), device.id)).text(CL_PROGRAM_BUILD_LOG))
                       : std::string();
    }

    /// Under -cl-kernel-arg-info NVIDIA writes broken assembly for a kernel without parameters, which its
    /// assembler then refuses. A failed link leaves no program, and so no log to tell by.
    bool may_have_failed_for_argument_info(const ContextState& context) const {
        bool found = false;
        for (std::size_t i = 0; i < context.devices.size() && code != CL_SUCCESS; ++i) {
            found = found || (context.device(i).quirks.argument_info_breaks_parameterless_kernels &&
                              (!program || contains(log(context.device(i)), "ptxas")));
        }
        return found;
    }
};

inline DriverBuild build_text(const ContextState& context, const std::string& text, const std::string& flags,
                              bool compile_only) {
    DriverBuild build;
    const char* first = text.empty() ? "\n" : text.c_str();
    *build.program.receiver() = driver().CreateProgramWithSource(context.handle.get(), 1, &first, nullptr, &build.code);
    if (build.code != CL_SUCCESS) return build;
    build.code = compile_only ? driver().CompileProgram(build.program.get(), 0, nullptr, flags.c_str(), 0, nullptr,
                                                        nullptr, nullptr, nullptr)
                              : driver().BuildProgram(build.program.get(), 0, nullptr, flags.c_str(), nullptr, nullptr);
    return build;
}

/// `binaries` has one for each device of the context.
inline DriverBuild build_binaries(const ContextState& context, span<const std::string_view> binaries,
                                  const std::string& flags) {
    List<cl_device_id> devices(binaries.size());
    List<std::size_t> sizes(binaries.size());
    List<const unsigned char*> starts(binaries.size());
    for (std::size_t i = 0; i < binaries.size(); ++i) {
        devices[i] = context.device(i).id;
        sizes[i] = binaries[i].size();
        starts[i] = reinterpret_cast<const unsigned char*>(binaries[i].data());
    }
    DriverBuild build;
    *build.program.receiver() =
        driver().CreateProgramWithBinary(context.handle.get(), static_cast<cl_uint>(devices.size()), devices.data(),
                                         sizes.data(), starts.data(), nullptr, &build.code);
    if (build.code == CL_SUCCESS)
        build.code = driver().BuildProgram(build.program.get(), 0, nullptr, flags.c_str(), nullptr, nullptr);
    return build;
}

/// On PoCL the last step's options count, so it needs the flag for signatures again. Others refuse it when linking.
inline DriverBuild link_objects(const ContextState& context, span<const cl_program> objects, const std::string& flags,
                                bool with_argument_info) {
    const bool repeat_flag = with_argument_info && context.device().quirks.linker_needs_argument_info_flag;
    DriverBuild build;
    *build.program.receiver() = driver().LinkProgram(
        context.handle.get(), 0, nullptr, join({flags, repeat_flag ? argument_info_flag : ""}).c_str(),
        static_cast<cl_uint>(objects.size()), objects.data(), nullptr, nullptr, &build.code);
    // Some linkers refuse even the options that the specification gives them.
    const std::string needed = without_flags(flags, linker_permissions);
    if (build.code == CL_INVALID_LINKER_OPTIONS && needed != flags)
        return link_objects(context, objects, needed, with_argument_info);
    return build;
}

/// The binary for each device of the context, in its order; empty where there is none.
inline cl_int read_binaries(const ContextState& context, cl_program program, List<std::string>& binaries) {
    InfoReader reader(program);
    const std::size_t count = reader.value<cl_uint>(CL_PROGRAM_NUM_DEVICES);
    List<cl_device_id> devices(count);
    List<std::size_t> sizes(count);
    List<const unsigned char*> starts(count);
    const InfoSource source(program);
    cl_int code = reader.status();
    if (code == CL_SUCCESS)
        code = source.get(CL_PROGRAM_DEVICES, count * sizeof(cl_device_id), devices.data(), nullptr);
    if (code == CL_SUCCESS)
        code = source.get(CL_PROGRAM_BINARY_SIZES, count * sizeof(std::size_t), sizes.data(), nullptr);
    if (code != CL_SUCCESS) return code;
    binaries = List<std::string>(context.devices.size());
    for (std::size_t i = 0; i < count; ++i) {
        // PoCL names the parent of a sub-device.
        std::size_t position = i;
        for (std::size_t k = 0; k < binaries.size(); ++k) position = context.device(k).id == devices[i] ? k : position;
        if (position >= binaries.size() || !binaries[position].empty()) return CL_INVALID_DEVICE;
        binaries[position].resize(sizes[i]);
        starts[i] = reinterpret_cast<const unsigned char*>(binaries[position].data());
    }
    return source.get(CL_PROGRAM_BINARIES, count * sizeof(void*), starts.data(), nullptr);
}

/// Where a build's text came from, to explain its log with. Both are null for a binary.
struct BuildOrigin {
    const SourceFiles* files = nullptr;
    const PastedSource* source = nullptr;
};

/// The logs of all devices, each under its device's name if there are several. With `message`, explains the failure.
inline Ref<BuildReport> read_report(const ContextState& context, const DriverBuild& build, const BuildOrigin& origin,
                                    std::string* message) {
    Ref<BuildReport> report = new BuildReport;
    const PastedText no_text;
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        const DeviceState& device = context.device(i);
        std::vector<Diagnostic> diagnostics;
        const std::string log =
            parse_log(build.log(device), origin.source != nullptr ? origin.source->pasted : no_text, diagnostics);
        if (!log.empty())
            append_item(report->log, "\n",
                        {context.devices.size() > 1 ? join({"on '", device.name, "':\n"}) : "", log});
        if (message != nullptr && build.program && context.devices.size() > 1) {
            if (InfoReader(InfoSource(build.program.get(), device.id)).value<cl_int>(CL_PROGRAM_BUILD_STATUS) ==
                    CL_BUILD_SUCCESS &&
                log.empty())
                continue;
            append(*message, {"\non '", device.name, "':"});
        }
        if (message != nullptr) append_device_failure(*message, log, diagnostics, origin.files);
        for (Diagnostic& diagnostic : diagnostics) report->diagnostics.push_back(std::move(diagnostic));
    }
    return report;
}

/// The name that a line of a log calls unknown, whether a compiler quotes it or a linker gives it mangled; else empty.
inline std::string_view unknown_name_in(std::string_view line) {
    const char* const complaints[] = {"undeclared", "implicit declaration", "unknown type",
                                      "requires",   "not allowed",          "nresolved",
                                      "undefined",  "find symbol"};
    if (std::none_of(std::begin(complaints), std::end(complaints),
                     [&](const char* words) { return contains(line, words); }))
        return {};
    if (contains(line, "_Z")) {
        const std::string_view mangled = line.substr(line.find("_Z") + 2),
                               digits = mangled.substr(0, mangled.find_first_not_of("0123456789"));
        std::size_t length = 0;
        return parse_number(digits, length) ? mangled.substr(digits.size(), length) : "";
    }
    take_until(line, '\'');
    return leading_word(starts_with(line, "__private ") ? line.substr(10) : line);
}

/// Explains the first unknown name that a device would know in a newer language, or with a further feature.
inline void mention_missing_built_ins(std::string& message, const ContextState& context, std::string_view log,
                                      std::string_view flags) {
    while (!log.empty()) {
        const std::string_view name = unknown_name_in(take_until(log, '\n'));
        for (std::size_t i = 0; !name.empty() && i < context.devices.size(); ++i) {
            const std::string reason = why_unknown(name, context.device(i), flags);
            if (!reason.empty()) return append(message, {"\n", reason});
        }
    }
}

inline Failure build_failure(ContextState& context, const DriverBuild& build, const BuildOrigin& origin,
                             std::string_view doing, std::string_view flags) {
    std::string message = join({doing, context.devices.size() == 1 ? join({" for '", context.device().name, "'"}) : "",
                                trimmed(flags).empty() ? "" : join({" with the options '", trimmed(flags), "'"}),
                                " failed: ", error_message(build.code)});
    const Ref<BuildReport> report = read_report(context, build, origin, &message);
    if (origin.files != nullptr) {
        for (const MissingInclude& missing : origin.source->missing) {
            if (contains(report->log, join({"'", missing.name, "'"}))) append(message, {"\n", missing.explanation});
        }
        mention_suspicious_characters(message, *origin.files);
        mention_raw_strings(message, *origin.files);
        const std::string comma = decimal_comma_in(origin.source->pasted.text());
        if (!comma.empty()) append(message, {"\n", comma});
        mention_missing_built_ins(message, context, report->log, flags);
        const std::string_view last =
            origin.files->roots().empty() ? "" : trimmed((*origin.files)[origin.files->roots().back()].text);
        if (ends_with(last, ".cl") && !contains(last, "\n"))
            append(message, {"\nto build a file, write Source::file(\"", last, "\")"});
    }
    context.log.write(LogLevel::warning, {message});
    return make_error(Internals::make<BuildError>(build.code, message, report.get()));
}

}  // namespace detail
CLWRAP_IMPL_END
