#pragma once

#include "clwrap/impl/runtime/event.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Ends a user event that is clwrap's to end. Returns CL_INVALID_OPERATION if that was done before.
inline cl_int settle_user_event(ContextState& context, SharedEvent& event, cl_int status) {
    std::vector<Ref<Counted>> callbacks;
    {
        const std::lock_guard<std::recursive_mutex> lock(context.gate_mutex);
        if (event.settled) return CL_INVALID_OPERATION;
        const cl_int code = driver().SetUserEventStatus(event.handle.get(), status);
        if (code != CL_SUCCESS) return code;
        event.settled = true;
        callbacks.swap(event.callbacks);
        for (const Ref<QueueState>& queue : context.queues()) {
            if (queue->gated.load() && !settle_gates(*queue)) queue->flush();
        }
    }
    for (const Ref<Counted>& callback : callbacks) {
        if (status < 0) static_cast<Completion&>(*callback).run(status);
    }
    return CL_SUCCESS;
}

/// The right to settle a user event. If it is dropped unused the event fails, so that nothing waits for ever.
class Promise final : public Counted {
public:
    explicit Promise(EventState& event) noexcept : event_(&event) {}
    ~Promise() override {
        ignore_exceptions([&] { settle(CL_INVALID_EVENT); });
    }

    cl_int settle(cl_int status) const { return settle_user_event(*event_->context, *event_->last, status); }

private:
    Ref<EventState> event_;
};

}  // namespace detail

/// An event that the host ends; Context::make_user_event() makes it. If its last copy goes before that, it fails.
class UserEvent : public Event {
public:
    /// An empty object, to assign to later.
    UserEvent() noexcept = default;
    /// Wraps a native user event, and adds a reference. Its maker stays responsible for ending it.
    static UserEvent retain(cl_event native) { return UserEvent(detail::wrap_event(detail::retained(native)), false); }
    /// Wraps a native user event, and takes over the caller's reference.
    static UserEvent adopt(cl_event native) { return UserEvent(detail::wrap_event(detail::adopted(native)), true); }

    /// Lets the commands that wait for it run. An event can be ended once.
    void complete() const { settle(CL_COMPLETE); }
    /// Makes the commands that wait for it fail. `code` must be negative.
    void fail(cl_int code = CL_INVALID_OPERATION) const {
        if (code >= 0) detail::throw_argument_error(CL_INVALID_VALUE, {"a user event fails with a negative code, but got ", code});
        settle(code);
    }

private:
    friend struct detail::Internals;
    UserEvent(const detail::Ref<detail::EventState>& event, bool owned) : Event(event) {
        if (event->gates.empty()) detail::throw_argument_error(CL_INVALID_EVENT, {"this event is not a user event"});
        if (owned) promise_ = new detail::Promise(*event);
    }

    void settle(cl_int outcome) const {
        const cl_int code =
            promise_ ? promise_->settle(outcome) : detail::driver().SetUserEventStatus(native(), outcome);
        if (code == CL_INVALID_OPERATION) detail::throw_error(code, {"this user event has already been completed or failed"});
        detail::check(code, "ending a user event");
    }

    detail::Ref<detail::Promise> promise_;
};

CLWRAP_NAMESPACE_END
