#pragma once

#include <string>

#include "clwrap/impl/base/unicode.hpp"
#include "clwrap/impl/program/flags.hpp"
#include "clwrap/impl/runtime/context_state.hpp"
#include "clwrap/span.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

constexpr const char* argument_info_flag = " -cl-kernel-arg-info";

/// What came of one call to the driver's compiler or linker.
struct DriverBuild {
    Handle<cl_program> program;
    cl_int code = CL_SUCCESS;

    /// Builds the program, unless making it has failed.
    void build(const std::string& flags) {
        if (code == CL_SUCCESS)
            code = driver().BuildProgram(program.get(), 0, nullptr, flags.c_str(), nullptr, nullptr);
    }

    bool has_succeeded_for(const DeviceState& device) const {
        InfoReader reader(InfoSource(program.get(), device.id));
        return reader.value<cl_int>(CL_PROGRAM_BUILD_STATUS) == CL_BUILD_SUCCESS && reader.status() == CL_SUCCESS;
    }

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
    if (!compile_only) build.build(flags);
    if (compile_only && build.code == CL_SUCCESS)
        build.code = driver().CompileProgram(build.program.get(), 0, nullptr, flags.c_str(), 0, nullptr, nullptr,
                                             nullptr, nullptr);
    return build;
}

/// `binaries` has one for each device of the context.
inline DriverBuild build_binaries(const ContextState& context, const List<std::string>& binaries,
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
    build.build(flags);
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

}  // namespace detail
CLWRAP_IMPL_END
