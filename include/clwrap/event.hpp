#pragma once

#include <chrono>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "clwrap/detail/function_ref.hpp"
#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/states.hpp"
#include "clwrap/info.hpp"

CLWRAP_NAMESPACE_BEGIN

/// A command that was enqueued. Waiting for it in another queue needs no flush.
class Event : public detail::Shared<detail::EventState>, public InfoQueries<Event> {
public:
    /// An empty object, to assign to later.
    Event() noexcept = default;
    /// Wraps `native`, and adds a reference.
    static Event retain(cl_event native);
    /// Wraps `native`, and takes over the caller's reference.
    static Event adopt(cl_event native);
    /// The OpenCL handle. Of a launch that was split, that of the last part.
    cl_event native() const;

    /// Returns when the command has ended. Throws Error if it failed, or an event that it waited for did.
    void wait() const;
    /// wait(), unless that takes longer than `limit`. Returns whether the command has ended.
    bool wait_for(std::chrono::duration<double> limit) const;
    /// `CL_QUEUED`, `CL_SUBMITTED`, `CL_RUNNING` or `CL_COMPLETE`, or a negative code after a failure.
    cl_int status() const;
    /// Whether the command has ended well. If so its results are visible, as after wait().
    bool is_complete() const;
    /// Waits, and returns how long the command ran on the device. Needs a profiling context or queue.
    std::chrono::nanoseconds duration() const;
    /// Calls `callback(status)` or `callback()` once, when the command has ended or failed: at once if it has, and else
    /// on a thread of clwrap's. It may enqueue and wait, and run beside other callbacks. What it throws is ignored. A
    /// shared library that calls this stays loaded.
    template <class Callback>
    void on_complete(Callback callback) const {
        if constexpr (std::is_invocable_v<Callback&, cl_int>) {
            add_callback(std::move(callback), detail::code_beside<Callback>);
        } else {
            add_callback([plain = std::move(callback)](cl_int) mutable { plain(); }, detail::code_beside<Callback>);
        }
    }

private:
    friend struct detail::Internals;
    friend class InfoQueries<Event>;
    static constexpr cl_uint first_query = CL_EVENT_COMMAND_QUEUE, last_query = 0x128F;
    friend class UserEvent;
    explicit Event(detail::Ref<detail::EventState> state) noexcept : Shared(std::move(state)) {}

    detail::InfoSource info_source() const;

    void add_callback(std::function<void(cl_int)> callback, void (*callers_code)()) const;
};

/// Waits for all of `events` that are not empty. Throws Error if one has failed.
void wait(const std::vector<Event>& events);

/// An event that the host ends; Context::make_user_event() makes it. If its last copy goes before that, it fails.
class UserEvent : public Event {
public:
    /// An empty object, to assign to later.
    UserEvent() noexcept = default;
    /// Wraps a native user event, and adds a reference. Its maker stays responsible for ending it.
    static UserEvent retain(cl_event native);
    /// Wraps a native user event, and takes over the caller's reference.
    static UserEvent adopt(cl_event native);

    /// Lets the commands that wait for it run. An event can be ended once.
    void complete() const;
    /// Makes the commands that wait for it fail. `code` must be negative.
    void fail(cl_int code = CL_INVALID_OPERATION) const;

private:
    friend struct detail::Internals;
    UserEvent(const detail::Ref<detail::EventState>& event, bool owned);

    void settle(cl_int outcome) const;

    detail::Ref<detail::UserEventOwner> owner_;
};

CLWRAP_NAMESPACE_END
