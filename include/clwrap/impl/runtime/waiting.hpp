#pragma once

#include <chrono>
#include <cstdint>

#include "clwrap/impl/runtime/context_state.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

// The caller of these does not hold the context's lock.

/// With sleeping waits, sleeps until `queue` is idle, so that the driver's wait has nothing to spin on.
inline void sleep_until_idle(const ContextState& context, const QueueState& queue) {
    if (!context.settings.sleeping_waits) return;
    for (const EventRef& event : context.user_events->mark_unblocked(queue)) {
        if (event) wait_for(event->handle.get(), true);
    }
}

/// Tells the observers of a wait of the user's while it lives.
class AnnouncedWait {
public:
    explicit AnnouncedWait(const ContextState& context) : observers_(context.observers) {
        for (const Ref<Observer>& observer : observers_) ignore_exceptions([&] { observer->wait_begins(); });
    }
    AnnouncedWait(const AnnouncedWait&) = delete;
    AnnouncedWait& operator=(const AnnouncedWait&) = delete;
    ~AnnouncedWait() {
        for (const Ref<Observer>& observer : observers_) observer->wait_ends();
    }

private:
    const List<Ref<Observer>>& observers_;
};

/// Follows every wait of the user's.
inline void after_wait(ContextState& context) {
    if (context.has_dropped_memory.load()) context.code.free_dropped(context);
    for (const Ref<Observer>& observer : context.observers) observer->after_wait();
}

/// Waits for the commands of `queue` so far, except those that a user event holds up, and returns the driver's code.
inline cl_int wait_for_unblocked_commands(const ContextState& context, const QueueState& queue) {
    // clFinish may also wait for a command that another thread puts behind a user event meanwhile.
    if (context.user_events->is_in_use() || context.settings.sleeping_waits) {
        ContextLock lock = context.lock();
        const bool is_blocked = context.user_events->blocks(queue);
        const List<EventRef> events = context.user_events->mark_unblocked(queue);
        const std::uint64_t position = queue.progress->last();
        lock.unlock();
        bool ended_well = queue.flush() == CL_SUCCESS;
        for (const EventRef& event : events)
            ended_well =
                event && wait_for(event->handle.get(), context.settings.sleeping_waits) == CL_SUCCESS && ended_well;
        if (ended_well && !is_blocked) queue.progress->note_passed(position);
        if (is_blocked || (ended_well && !queue.has_failed.load())) return CL_SUCCESS;
    }
    return queue.finish();
}

/// Queue::finish().
inline void finish_queue(ContextState& context, QueueState& queue) {
    refuse_in_forked_child();
    ContextLock lock = context.lock();
    const std::uint64_t position = queue.position_so_far();
    lock.unlock();
    do {
        const AnnouncedWait announced(context);
        context.user_events->wait_until_unblocked(queue);
        const cl_int code = wait_for_unblocked_commands(context, queue);
        if (code != CL_SUCCESS) throw_queue_error(context, &queue, code, {"waiting for a queue to finish"});
    } while (!queue.progress->has_passed(position));  // Another thread has blocked the queue between the two waits.
    for (const Ref<Observer>& observer : context.observers) observer->queue_finished(queue);
    after_wait(context);
}

/// Queue::finish_for(). It waits for a marker, since clFinish would also wait for what other threads add meanwhile.
/// While that marker is pending, further calls ask the same one.
CLWRAP_DETAIL_IMPL inline bool finish_before(ContextState& context, QueueState& queue, const Deadline& deadline) {
    refuse_in_forked_child();
    queue.flush();
    // Whether the queue has passed its last position in time. A failure counts too, since finish_queue() reports it.
    const auto passes = [&](bool counts_unseen, const Deadline& end) {
        QueueProgress::Mark mark;
        const auto try_to_mark = [&] {
            const ContextLock lock = context.lock();
            if (context.user_events->blocks(queue)) return false;
            const std::uint64_t position = counts_unseen ? queue.position_so_far() : queue.progress->last();
            // Where only a wait runs the commands, polling a marker would never end.
            if (!queue.progress->has_passed(position) && !queue.device->quirks.flush_runs_commands)
                mark = queue.mark(position);
            return true;
        };
        if (!deadline.poll(try_to_mark)) return false;
        if (!mark.event) return true;
        const auto has_ended = [&] { return status_of(mark.event->handle.get()) <= CL_COMPLETE; };
        if (!deadline.poll(has_ended) && !end.poll(has_ended)) return false;
        if (wait_for(mark.event->handle.get(), false) == CL_SUCCESS) queue.progress->note_passed(mark.position);
        return true;
    };
    const std::uint64_t position = queue.progress->last();
    const bool was_pending = !queue.progress->has_passed(position);
    if (!passes(false, deadline)) return false;
    // Commands on the handle need a marker of their own in each call. If the last one has just ended, the new one gets
    // a moment, or polls without a time limit would never see the end of any.
    const Deadline moment(std::chrono::milliseconds(was_pending ? 50 : 0));
    if (queue.takes_unseen_commands() && !passes(true, moment)) return false;

    if (!queue.progress->has_passed(position) || queue.blocked.load() || queue.device->quirks.flush_runs_commands) {
        context.code.finish_queue(context, queue);
    } else if (queue.progress->has_passed(queue.progress->last())) {
        for (const Ref<Observer>& observer : context.observers) observer->queue_finished(queue);
        after_wait(context);
    }
    return true;
}

/// Waits for all work that no user event holds up, and reports nothing. Returns whether all work has ended.
CLWRAP_DETAIL_IMPL inline bool drain(ContextState& context) {
    if (context.must_not_wait()) return false;
    bool ended = true;
    for (const Ref<QueueState>& queue : context.queues()) {
        if (!queue->may_be_busy()) continue;
        const bool is_blocked = context.user_events->blocks(*queue);
        // A second try, since memory is about to be freed on the strength of this wait.
        const bool waited = wait_for_unblocked_commands(context, *queue) == CL_SUCCESS || queue->finish() == CL_SUCCESS;
        ended = ended && waited && !is_blocked;
    }
    return ended;
}

/// Drains the context when it goes, unless dismissed: a failed launch must not leave the device at work on host memory
/// that is about to be freed.
class DrainOnFailure {
public:
    explicit DrainOnFailure(ContextState& context) noexcept : context_(&context) {}
    DrainOnFailure(const DrainOnFailure&) = delete;
    DrainOnFailure& operator=(const DrainOnFailure&) = delete;
    ~DrainOnFailure() {
        // A second try, since the failure may be that memory has run out for a moment.
        if (context_ != nullptr && !ignore_exceptions([&] { drain(*context_); }))
            ignore_exceptions([&] { drain(*context_); });
    }

    void dismiss() noexcept { context_ = nullptr; }

private:
    ContextState* context_;
};

}  // namespace detail
CLWRAP_COMMAND_END
