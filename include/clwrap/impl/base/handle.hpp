#pragma once

#include <atomic>
#include <utility>

#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/references.hpp"
#include "clwrap/impl/base/driver.hpp"
#include "clwrap/impl/base/error.hpp"
#include "clwrap/impl/base/process_state.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

CLWRAP_API cl_int retain_native(cl_context native) { return driver().RetainContext(native); }
CLWRAP_API cl_int retain_native(cl_command_queue native) { return driver().RetainCommandQueue(native); }
CLWRAP_API cl_int retain_native(cl_device_id native) { return driver().RetainDevice(native); }
CLWRAP_API cl_int retain_native(cl_event native) { return driver().RetainEvent(native); }
CLWRAP_API cl_int retain_native(cl_kernel native) { return driver().RetainKernel(native); }
CLWRAP_API cl_int retain_native(cl_mem native) { return driver().RetainMemObject(native); }
CLWRAP_API cl_int retain_native(cl_program native) { return driver().RetainProgram(native); }
CLWRAP_API cl_int retain_native(cl_sampler native) { return driver().RetainSampler(native); }

inline void release_native(cl_context native) noexcept { driver().ReleaseContext(native); }
inline void release_native(cl_command_queue native) noexcept { driver().ReleaseCommandQueue(native); }
inline void release_native(cl_device_id native) noexcept { driver().ReleaseDevice(native); }
inline void release_native(cl_event native) noexcept { driver().ReleaseEvent(native); }
inline void release_native(cl_kernel native) noexcept { driver().ReleaseKernel(native); }
inline void release_native(cl_mem native) noexcept { driver().ReleaseMemObject(native); }
inline void release_native(cl_program native) noexcept { driver().ReleaseProgram(native); }
inline void release_native(cl_sampler native) noexcept { driver().ReleaseSampler(native); }

/// Owns one reference to an OpenCL object. It cannot be copied, because retaining can fail.
template <class Native>
class Handle {
public:
    CLWRAP_DETAIL_INLINE Handle() noexcept = default;
    CLWRAP_DETAIL_INLINE explicit Handle(Native adopted) noexcept : native_(adopted) {}
    CLWRAP_DETAIL_INLINE Handle(Handle&& other) noexcept : native_(other.native_) { other.native_ = nullptr; }
    CLWRAP_DETAIL_COMMAND Handle& operator=(Handle&& other) noexcept {
        const Handle previous(native_);
        native_ = other.native_;
        other.native_ = nullptr;
        return *this;
    }
    CLWRAP_DETAIL_COMMAND ~Handle() {
        if (native_ != nullptr && !driver_has_ended().load()) release_native(native_);
    }

    CLWRAP_DETAIL_INLINE Native get() const noexcept { return native_; }
    CLWRAP_DETAIL_INLINE explicit operator bool() const noexcept { return native_ != nullptr; }
    /// Hands the reference to the caller.
    Native release() noexcept { return std::exchange(native_, nullptr); }
    /// Where a driver call may store a new object. The handle must be empty.
    CLWRAP_DETAIL_INLINE Native* receiver() noexcept { return &native_; }

private:
    Native native_ = nullptr;
};

/// Refuses what a user may not wrap.
CLWRAP_DETAIL_IMPL inline void require_native(const void* native) {
    if (native == nullptr) throw_argument_error(CL_INVALID_VALUE, {"a null OpenCL handle cannot be wrapped"});
    if (!driver_problem().empty())
        throw_error(newer::platform_not_found, {"no OpenCL library was opened: ", driver_problem()});
}

template <class Native>
CLWRAP_DETAIL_IMPL Handle<Native> adopted(Native native) {
    require_native(native);
    return Handle<Native>(native);
}

template <class Native>
CLWRAP_DETAIL_IMPL Handle<Native> retained(Native native) {
    require_native(native);
    check(retain_native(native), "retaining an OpenCL object");
    return Handle<Native>(native);
}

}  // namespace detail
CLWRAP_NAMESPACE_END
