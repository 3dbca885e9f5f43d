#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <thread>
#include <utility>

#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/device/quirks.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// True while this thread runs a user's callback for the driver, where any blocking call may deadlock. Each shared
/// library may have its own copy, so a context reads it through CallbackState.
inline bool& inside_driver_callback() noexcept {
    static thread_local bool inside = false;
    return inside;
}

/// What decides where the callbacks of a context run. They may outlive the context.
struct CallbackState final : Counted {
    bool& (*const is_inside)() noexcept = inside_driver_callback;
    Quirks quirks;
    /// A callback may drop the last copy of a borrowed buffer, which must then wait for its commands. On the driver's
    /// thread that wait would hold up those very commands.
    std::atomic<std::size_t> borrowed_buffers{0};
    std::atomic<bool> has_refused_wait{false};
    /// Only for race detectors; nothing depends on its value. They cannot see that the driver runs a callback after the
    /// complete() or fail() that lets its command end. They can see that those calls set this, and that it is read
    /// before each callback, and so report no race with what the program did before the call.
    std::atomic<bool> has_ended_user_event{false};
};

/// A user's callback. It runs once: when the driver reports its command, or when a user event before that fails.
struct Completion final : Counted {
    std::function<void(cl_int)> callback;
    Ref<CallbackState> state;
    std::atomic<bool> done{false};
    std::atomic<cl_int> failure{CL_SUCCESS};  // Of a user event. The driver may report success all the same.

    /// For a caller that the driver may have called.
    void run(cl_int status) noexcept {
        if (done.exchange(true)) return;
        if (state->borrowed_buffers.load() != 0 || state->quirks.locks_event_during_callback) {
            // A driver whose flush runs the commands has no thread that a wait in the callback could hold up.
            if (state->quirks.flush_runs_commands) return call(status);
            if (ignore_exceptions([&] { start_thread_(this, status); })) return;
        }
        const bool was_inside = std::exchange(state->is_inside(), true);
        call(status);
        state->is_inside() = was_inside;
    }

    void call(cl_int status) noexcept {
        static_cast<void>(state->has_ended_user_event.load());
        ignore_exceptions([&] { callback(failure != CL_SUCCESS ? failure.load() : status); });
        callback = nullptr;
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

private:
    static void start_thread(const Ref<Completion>& self, cl_int status) {
        std::thread([self, status] { self->call(status); }).detach();
    }

    // The code of the library that registered the callback, which stays loaded. That which calls run() may not.
    void (*const start_thread_)(const Ref<Completion>&, cl_int) = start_thread;
};

}  // namespace detail
CLWRAP_IMPL_END
