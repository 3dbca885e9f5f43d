#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "clwrap/impl/runtime/context_setup.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// One command of clwrap's, which may be a chain of the driver's.
struct EventState final : Counted {
    static constexpr const char* kind = "Event";

    Ref<ContextState> context;
    Ref<QueueState> queue;  // Null for a user event, and for one that was wrapped.
    EventRef first, last;
    std::vector<EventRef> gates;  // The user events that it depends on, or is.
    bool does_nothing = false;

    cl_event native() const noexcept { return last->handle.get(); }

    void flush() const {
        if (queue) check(queue->flush(), "flushing a queue");
    }

    // Behind a failed user event, Intel reports success, and rusticl and Oclgrind stay queued.
    cl_int status() const noexcept {
        for (const EventRef& gate : gates) {
            const cl_int gate_status = status_of(gate->handle.get());
            if (gate_status < 0) return gate_status;
        }
        return status_of(native());
    }

    /// Returns CL_SUCCESS, or why the command failed.
    cl_int wait() const noexcept {
        for (const EventRef& gate : gates) {
            const cl_int code = wait_for(gate->handle.get(), true);
            if (code != CL_SUCCESS) return code;
        }
        const bool sleeping =
            context->settings.sleeping_waits && queue && driver().Flush(queue->handle.get()) == CL_SUCCESS;
        return wait_for(native(), sleeping);
    }

    /// Waits before host memory is handed back. A failed wait proves nothing, so then all queues are drained.
    void wait_quietly() const noexcept {
        if (wait() != CL_SUCCESS) ignore_exceptions([&] { context->drain(); });
    }
};

inline Ref<EventState> wrap_event(Handle<cl_event> handle) {
    Ref<EventState> state = new EventState;
    state->first = state->last = new SharedEvent;
    state->last->handle = std::move(handle);
    state->context = context_of(state->native(), CL_EVENT_CONTEXT);
    if (query<cl_command_type>(state->native(), CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER) {
        state->context->note_user_event();
        state->gates.push_back(state->last);
    } else if (status_of(state->native()) > CL_COMPLETE) {
        // Flushed now, while the pending command is sure to keep its queue alive.
        check(driver().Flush(query<cl_command_queue>(state->native(), CL_EVENT_COMMAND_QUEUE)), "flushing a queue");
    }
    return state;
}

/// A user's callback, run once by whichever of its events settles the outcome first.
struct Completion final : Counted {
    std::function<void(cl_int)> callback;
    std::atomic<bool> done{false};
    std::vector<EventRef> gates;

    void run(cl_int status) noexcept {
        if (done.exchange(true)) return;
        for (const EventRef& gate : gates) {
            const cl_int gate_status = status_of(gate->handle.get());
            if (gate_status < 0) status = gate_status;
        }
        const bool was_inside = std::exchange(inside_driver_callback(), true);
        ignore_exceptions([&] { callback(status); });
        callback = nullptr;
        gates.clear();
        inside_driver_callback() = was_inside;
    }

    static void CL_CALLBACK from_driver(cl_event /*event*/, cl_int status, void* self) noexcept {
        auto* const completion = static_cast<Completion*>(self);
        completion->owners_seen();
        completion->run(status);
        completion->release();
    }

    // The driver orders registration before the call, but out of a race detector's sight; the count shows it.
    void owners_seen() const noexcept { static_cast<void>(has_one_owner()); }
};

}  // namespace detail

/// A command that was enqueued. Waiting for it in another queue needs no flush.
class Event : public detail::Shared<detail::EventState> {
public:
    /// An empty object, to assign to later.
    Event() noexcept = default;
    /// Wraps `native`, and adds a reference.
    static Event retain(cl_event native) { return Event(detail::wrap_event(detail::retained(native))); }
    /// Wraps `native`, and takes over the caller's reference.
    static Event adopt(cl_event native) { return Event(detail::wrap_event(detail::adopted(native))); }
    /// The OpenCL handle. Of a launch that was split, that of the last part.
    cl_event native() const { return state().native(); }

    /// Returns when the command has ended. Throws Error if it failed, or an event that it waited for did.
    void wait() const {
        const cl_int code = state().wait();
        if (code != CL_SUCCESS && state().queue) detail::forget_gate_failure(*state().queue);
        detail::check(code, "the command behind an event");
        state().context->after_wait();
    }
    /// `CL_QUEUED`, `CL_SUBMITTED`, `CL_RUNNING` or `CL_COMPLETE`, or a negative code after a failure.
    cl_int status() const {
        state().flush();
        return state().status();
    }
    /// Whether the command has ended well. If so its results are visible, as after wait().
    bool is_complete() const {
        if (status() != CL_COMPLETE) return false;
        wait();
        return true;
    }
    /// Waits, and returns how long the command ran on the device. Needs a profiling context or queue.
    std::chrono::nanoseconds duration() const {
        const detail::EventState& event = state();
        detail::Timestamps times;
        cl_int code = CL_PROFILING_INFO_NOT_AVAILABLE;
        if (!event.queue || event.queue->profiling) {
            wait();
            code = event.does_nothing ? CL_SUCCESS : times.read(event.first->handle.get(), event.native());
        }
        if (code == CL_PROFILING_INFO_NOT_AVAILABLE) {
            detail::throw_error(code, {"duration() needs a command that was timed: make the context with "
                                "ContextOptions().profiling(), or the queue with QueueOptions().profiling() (",
                                error_name(code), ")"});
        }
        detail::check(code, "reading the times of an event");
        return std::chrono::nanoseconds(times.duration());
    }
    /// Calls `callback(status)` or `callback()` once, when the command has ended or failed, perhaps on a thread of
    /// the driver's. It must not wait for anything, and what it throws is ignored.
    template <class Callback>
    void on_complete(Callback callback) const {
        if constexpr (std::is_invocable_v<Callback&, cl_int>) {
            add_callback(std::move(callback));
        } else {
            add_callback([plain = std::move(callback)](cl_int) mutable { plain(); });
        }
    }
    /// Any `CL_EVENT_...` or `CL_PROFILING_...` value; see Device::info().
    template <class T>
    T info(cl_event_info what) const {
        return detail::query<T>(native(), what);
    }

private:
    friend struct detail::Internals;
    friend class UserEvent;
    explicit Event(detail::Ref<detail::EventState> state) noexcept : Shared(std::move(state)) {}

    void add_callback(std::function<void(cl_int)> callback) const {
        const detail::EventState& event = state();
        const detail::Ref<detail::Completion> completion = new detail::Completion;
        completion->callback = std::move(callback);
        completion->gates = event.gates;
        {
            // Behind a failed user event some drivers never call back, so the user event does it for them.
            const std::lock_guard<std::recursive_mutex> lock(event.context->gate_mutex);
            const cl_int so_far = event.status();
            if (so_far < 0) return completion->run(so_far);
            for (const detail::EventRef& gate : event.gates) {
                if (gate->made_here && detail::status_of(gate->handle.get()) > CL_COMPLETE)
                    gate->callbacks.emplace_back(completion.get());
            }
        }
        completion->acquire();
        const cl_int code = detail::driver().SetEventCallback(event.native(), CL_COMPLETE,
                                                              detail::Completion::from_driver, completion.get());
        if (code != CL_SUCCESS) {
            completion->done = true;
            completion->release();
        }
        detail::check(code, "setting a completion callback");
        event.flush();
    }
};

/// Waits for all of `events`. Throws Error if one has failed.
inline void wait(const std::vector<Event>& events) {
    for (const Event& event : events) detail::Internals::state(event).flush();
    for (const Event& event : events) event.wait();
}

CLWRAP_NAMESPACE_END
