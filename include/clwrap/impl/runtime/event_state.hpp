#pragma once

#include <cstdint>
#include <utility>

#include "clwrap/impl/runtime/fence.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// The event of one operation, which may be a chain of the driver's commands.
struct EventState final : Counted {
    static constexpr const char* kind = "Event";

    Ref<ContextState> context;
    Ref<QueueState> queue;  // Null for a user event, and for one that was wrapped.
    // The queue has passed this position once the event has ended well; 0 if it tells nothing of other commands.
    std::uint64_t position = 0;
    EventRef first, last;
    Ref<Blocker> blocker;  // The user events that it depends on, or is; null if there are none.
    bool is_user_event = false;
    bool does_nothing = false;
    Ref<ObserverNotes> notes;
    List<EventRef> awaited;  // Under an observer: the earlier commands that order by data has made it wait for.

    cl_event native() const noexcept { return last->handle.get(); }

    void flush() const {
        if (queue) flush_queue(*context, *queue);
    }

    /// Whether it waits for a user event that is still open.
    bool is_blocked() const { return context->user_events->status(blocker) > CL_COMPLETE; }

    /// Makes this the state of a user event, which clwrap has made or been given.
    void take_as_user_event(bool is_own) {
        const auto turn = context->keep_user_events_out();
        blocker = context->user_events->add(last, is_own);
        is_user_event = true;
    }

    /// Behind a failed user event some drivers report success, and others stay queued, so the blocker is asked first.
    cl_int status() const {
        const cl_int blocked = context->user_events->status(blocker);
        return blocked < 0 ? blocked : status_of(native());
    }

    /// Returns CL_SUCCESS, or why the command failed.
    cl_int wait() const {
        const cl_int blocked = context->user_events->wait(blocker);
        if (blocked < 0) return blocked;
        const bool sleeping =
            context->settings.sleeping_waits && queue && driver().Flush(queue->handle.get()) == CL_SUCCESS;
        const cl_int code = wait_for(native(), sleeping);
        if (code == CL_SUCCESS && queue) queue->progress->note_passed(position);
        return code;
    }

    /// Tells the observers that the user may know of its end.
    void note_seen() const {
        for (const Ref<Observer>& observer : context->observers) observer->event_seen(*this);
    }
};

/// Waits for `event`, and throws if its command has failed. `command` names that in the message.
inline void await_command(const EventState& event, Pieces command) {
    ContextState& context = *event.context;
    const AnnouncedWait announced(context);
    const cl_int code = event.wait();
    if (code == CL_SUCCESS) return;
    if (!event.blocker || event.status() >= 0) throw_queue_error(context, event.queue.get(), code, command);
    // The user is told here, so the queue need not tell again. Until it has drained, NVIDIA fails new commands too.
    if (event.queue && context.user_events->take_failure(*event.queue) != CL_SUCCESS &&
        !context.user_events->blocks(*event.queue) && !context.must_not_wait())
        event.queue->finish();
    throw_driver_error(code, command);
}

/// Event::wait().
inline void wait_for_event(const EventState& event) {
    refuse_in_forked_child();
    await_command(event, {"the command behind an event"});
    event.note_seen();
    after_wait(*event.context);
}

CLWRAP_DETAIL_IMPL inline Ref<EventState> wrap_event(Handle<cl_event> handle) {
    Ref<EventState> state = new EventState;
    state->first = state->last = new NativeEvent;
    state->last->handle = std::move(handle);
    state->context = context_of(state->native(), CL_EVENT_CONTEXT);
    if (query<cl_command_type>(state->native(), CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER) {
        state->take_as_user_event(false);
    } else if (status_of(state->native()) > CL_COMPLETE) {
        expect_unseen_waits(*state->context);
        // Flushed now, while the pending command is sure to keep its queue alive.
        auto* const native = query<cl_command_queue>(state->native(), CL_EVENT_COMMAND_QUEUE);
        ContextLock lock = state->context->lock();
        const Ref<QueueState> known = state->context->queue_list.find(native);
        lock.unlock();
        // Intel names a side queue of SafeWaits that has been flushed and released.
        const cl_int code = known ? known->flush() : driver().Flush(native);
        if (code != CL_INVALID_COMMAND_QUEUE) check(code, "flushing a queue");
    }
    return state;
}

}  // namespace detail
CLWRAP_COMMAND_END
