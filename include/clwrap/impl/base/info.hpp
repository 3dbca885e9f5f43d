#pragma once

#include <cstddef>
#include <string>

#include "clwrap/detail/query.hpp"
#include "clwrap/impl/base/driver.hpp"
#include "clwrap/impl/base/error.hpp"
#include "clwrap/impl/base/failure.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

CLWRAP_API cl_int InfoSource::get(cl_uint name, std::size_t size, void* value, std::size_t* needed) const {
    const Driver& calls = driver();
    switch (kind_) {
        case Kind::platform: return calls.GetPlatformInfo(as<cl_platform_id>(), name, size, value, needed);
        case Kind::device: return calls.GetDeviceInfo(as<cl_device_id>(), name, size, value, needed);
        case Kind::context: return calls.GetContextInfo(as<cl_context>(), name, size, value, needed);
        case Kind::queue: return calls.GetCommandQueueInfo(as<cl_command_queue>(), name, size, value, needed);
        case Kind::event:
            return name >= CL_PROFILING_COMMAND_QUEUED
                       ? calls.GetEventProfilingInfo(as<cl_event>(), name, size, value, needed)
                       : calls.GetEventInfo(as<cl_event>(), name, size, value, needed);
        case Kind::memory:
            return name >= CL_IMAGE_FORMAT && name <= CL_IMAGE_NUM_SAMPLES
                       ? calls.GetImageInfo(as<cl_mem>(), name, size, value, needed)
                       : calls.GetMemObjectInfo(as<cl_mem>(), name, size, value, needed);
        case Kind::sampler: return calls.GetSamplerInfo(as<cl_sampler>(), name, size, value, needed);
        case Kind::program: return calls.GetProgramInfo(as<cl_program>(), name, size, value, needed);
        case Kind::build: return calls.GetProgramBuildInfo(as<cl_program>(), device_, name, size, value, needed);
        case Kind::kernel: return calls.GetKernelInfo(as<cl_kernel>(), name, size, value, needed);
        case Kind::group: return calls.GetKernelWorkGroupInfo(as<cl_kernel>(), device_, name, size, value, needed);
        case Kind::parameter: return calls.GetKernelArgInfo(as<cl_kernel>(), index_, name, size, value, needed);
    }
    return CL_INVALID_VALUE;
}

/// Asks several questions of one object and keeps the first failure, for paths that must not throw.
class InfoReader {
public:
    explicit InfoReader(InfoSource source) noexcept : source_(source) {}

    template <class T>
    T value(cl_uint name) {
        T answer{};
        note(source_.get(name, sizeof(T), &answer, nullptr));  // NOLINT(bugprone-sizeof-expression): T may be a handle
        return answer;
    }
    std::string bytes(cl_uint name) {
        std::size_t size = 0;
        if (!note(source_.get(name, 0, nullptr, &size))) return {};
        std::string answer(size, '\0');
        if (size != 0 && !note(source_.get(name, size, answer.data(), nullptr))) answer.clear();
        return answer;
    }
    /// Drivers end strings with no NUL, one or several, and pad some with spaces.
    std::string text(cl_uint name) { return std::string(trimmed(bytes(name).c_str())); }

    cl_int status() const noexcept { return status_; }

private:
    bool note(cl_int code) noexcept {
        if (status_ == CL_SUCCESS) status_ = code;
        return code == CL_SUCCESS;
    }

    InfoSource source_;
    cl_int status_ = CL_SUCCESS;
};

/// For messages: "CL_DEVICE_NAME (0x102B)", or "information 0x4003" for a query that the table lacks.
inline std::string query_description(cl_uint name) {
    const char* const known = queries::find(name).name;
    if (known == nullptr) return join({"information 0x", hexadecimal(name, 4)});
    return join({"CL_", known, " (0x", hexadecimal(name, 4), ")"});
}

inline Failure query_failure(cl_int code, cl_uint name) {
    if (code == CL_SUCCESS) return {};
    return make_driver_error(code, {"querying ", query_description(name)});
}

CLWRAP_API Failure query_fixed(InfoSource source, cl_uint name, void* value, std::size_t size) {
    std::size_t needed = size;
    cl_int code = source.get(name, size, value, &needed);
    if (code == CL_INVALID_VALUE && source.get(name, 0, nullptr, &needed) == CL_SUCCESS && needed != size)
        code = CL_SUCCESS;
    if (code != CL_SUCCESS || needed == size) return query_failure(code, name);
    return make_argument_error(CL_INVALID_VALUE,
                               {query_description(name), " has ", needed, " bytes, but the type asked for has ", size});
}

CLWRAP_API Failure query_size(InfoSource source, cl_uint name, std::size_t& size) {
    return query_failure(source.get(name, 0, nullptr, &size), name);
}

CLWRAP_API Failure query_text(InfoSource source, cl_uint name, std::string& text) {
    InfoReader reader(source);
    text = reader.text(name);
    return query_failure(reader.status(), name);
}

}  // namespace detail
CLWRAP_IMPL_END
