#pragma once

#include <chrono>
#include <functional>
#include <utility>
#include <vector>

#include "clwrap/event.hpp"
#include "clwrap/impl/runtime/event_state.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API Event Event::retain(cl_event native) { return Event(detail::wrap_event(detail::retained(native))); }

CLWRAP_API Event Event::adopt(cl_event native) { return Event(detail::wrap_event(detail::adopted(native))); }

CLWRAP_API cl_event Event::native() const {
    const detail::EventState& event = state();
    if (event.is_user_event) event.context->user_events->poll(event.blocker);
    event.note_seen();
    return event.native();
}

CLWRAP_API void Event::wait() const { state().context->code.wait_for_event(state()); }

CLWRAP_API bool Event::wait_for(std::chrono::duration<double> limit) const {
    detail::refuse_in_forked_child();
    state().flush();
    // A driver whose flush runs the commands is not flushed while a user event holds up any command of the queue. This
    // command would then never end by itself, so wait() has to run it.
    const bool needs_wait = state().queue && state().queue->device->quirks.flush_runs_commands;
    const auto can_end = [&] { return state().status() <= CL_COMPLETE || (needs_wait && !state().is_blocked()); };
    if (!detail::Deadline(limit).poll(can_end)) return false;
    wait();
    return true;
}
CLWRAP_API cl_int Event::status() const {
    detail::refuse_in_forked_child();
    state().flush();
    const cl_int now = state().status();
    if (now == CL_COMPLETE) state().note_seen();
    return now;
}

CLWRAP_API bool Event::is_complete() const {
    if (status() != CL_COMPLETE) return false;
    wait();
    return true;
}

CLWRAP_API std::chrono::nanoseconds Event::duration() const {
    const detail::EventState& event = state();
    detail::Timestamps times;
    cl_int code = CL_PROFILING_INFO_NOT_AVAILABLE;
    if (!event.queue || event.queue->profiling) {
        wait();
        code = event.does_nothing ? CL_SUCCESS
                                  : times.read(event.queue ? *event.queue->device : event.context->device(),
                                               event.first->handle.get(), event.native());
    }
    if (code == CL_PROFILING_INFO_NOT_AVAILABLE) {
        detail::throw_error(code, {"duration() needs a command that was timed: make the context with "
                                   "ContextOptions().profiling(), or the queue with QueueOptions().profiling() (",
                                   error_name(code), ")"});
    }
    detail::check(code, "reading the times of an event");
    return std::chrono::nanoseconds(times.duration());
}

CLWRAP_API detail::InfoSource Event::info_source() const { return state().native(); }

CLWRAP_API void Event::add_callback(std::function<void(cl_int)> callback, void (*callers_code)()) const {
    const detail::EventState& event = state();
    detail::refuse_in_forked_child();
    detail::keep_library_loaded(callers_code);
    detail::keep_library_loaded(&detail::code_beside<detail::Completion>);
    const detail::Ref<detail::Completion> completion =
        new detail::Completion(event.context->callbacks, std::move(callback));
    event.note_seen();
    cl_int so_far = event.context->user_events->call_back_on_failure(event.blocker, completion);
    if (so_far >= 0) so_far = detail::status_of(event.native());
    // Not every driver calls back for a command that has ended already.
    if (so_far <= CL_COMPLETE) return completion->run(so_far);
    detail::check(completion->watch(event.native()), "setting a completion callback");
    so_far = detail::status_of(event.native());
    if (so_far <= CL_COMPLETE) completion->post(so_far);
    event.flush();
}

CLWRAP_API void wait(const std::vector<Event>& events) {
    for (const Event& event : events) {
        if (event) detail::Internals::state(event).flush();
    }
    for (const Event& event : events) {
        if (event) event.wait();
    }
}

CLWRAP_IMPL_END
