#pragma once

#include <atomic>
#include <functional>
#include <utility>

#include "clwrap/impl/base/counted.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// True while this thread runs a user's callback for the driver, where any blocking call may deadlock. Each shared
/// library may have its own copy, so a context reads it through ContextCode.
inline bool& inside_driver_callback() noexcept {
    static thread_local bool inside = false;
    return inside;
}

/// A user's callback. It runs once: when the driver reports its command, or when a user event before that fails.
struct Completion final : Counted {
    std::function<void(cl_int)> callback;
    bool& (*inside_callback)() noexcept = nullptr;
    std::atomic<bool> done{false};
    std::atomic<cl_int> failure{CL_SUCCESS};  // Of a user event. The driver may report success all the same.

    void run(cl_int status) noexcept {
        if (done.exchange(true)) return;
        const bool was_inside = std::exchange(inside_callback(), true);
        ignore_exceptions([&] { callback(failure != CL_SUCCESS ? failure.load() : status); });
        callback = nullptr;
        inside_callback() = was_inside;
    }

    /// For clSetEventCallback. `self` comes with an owner, which this removes.
    static void CL_CALLBACK from_driver(cl_event /*event*/, cl_int status, void* self) noexcept {
        auto* const completion = static_cast<Completion*>(self);
        // A race detector cannot see that the driver orders this call after the registration. It can see this read of
        // the atomic count, which the registering thread changed last, and so reports no false race.
        static_cast<void>(completion->has_one_owner());
        completion->run(status);
        release(completion);
    }
};

}  // namespace detail
CLWRAP_IMPL_END
