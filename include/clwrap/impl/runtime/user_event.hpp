#pragma once

#include "clwrap/event.hpp"
#include "clwrap/impl/runtime/event_state.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

inline Ref<EventState> make_user_event(ContextState& context) {
    refuse_in_forked_child();
    Ref<EventState> event = new EventState;
    event->context = &context;
    event->first = event->last = new NativeEvent;
    cl_int code = CL_SUCCESS;
    *event->last->handle.receiver() = driver().CreateUserEvent(context.handle.get(), &code);
    check(code, "making a user event");
    event->take_as_user_event(true);
    return event;
}

/// The duty to end a user event. If it is dropped undone the event fails, so that nothing waits for ever.
struct UserEventOwner final : Counted {
    explicit UserEventOwner(EventState& owned) noexcept : event(&owned) {}
    ~UserEventOwner() {
        if (!event->context->is_in_forked_child())
            ignore_exceptions([&] { event->context->user_events->end(event->blocker, CL_INVALID_EVENT); });
    }

    Ref<EventState> event;
};

}  // namespace detail

CLWRAP_API UserEvent UserEvent::retain(cl_event native) {
    return UserEvent(detail::wrap_event(detail::retained(native)), false);
}

CLWRAP_API UserEvent UserEvent::adopt(cl_event native) {
    return UserEvent(detail::wrap_event(detail::adopted(native)), true);
}

CLWRAP_API void UserEvent::complete() const { settle(CL_COMPLETE); }

CLWRAP_API void UserEvent::fail(cl_int code) const {
    if (code >= 0)
        detail::throw_argument_error(CL_INVALID_VALUE, {"a user event fails with a negative code, but got ", code});
    settle(code);
}

CLWRAP_API UserEvent::UserEvent(const detail::Ref<detail::EventState>& event, bool owned) : Event(event) {
    if (!event->is_user_event) detail::throw_argument_error(CL_INVALID_EVENT, {"this event is not a user event"});
    if (owned) owner_ = new detail::UserEventOwner(*event);
}

CLWRAP_API void UserEvent::settle(cl_int outcome) const {
    detail::refuse_in_forked_child();
    state().context->callbacks->note_cause();
    const cl_int code = state().context->user_events->end(state().blocker, outcome);
    if (code == CL_INVALID_OPERATION)
        detail::throw_error(code, {"this user event has already been completed or failed"});
    detail::check(code, "ending a user event");
}

CLWRAP_IMPL_END
