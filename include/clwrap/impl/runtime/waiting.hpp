#pragma once

#include "clwrap/impl/runtime/context_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// UserEvents::mark_unblocked(), which throws on failure.
inline bool mark_unblocked_commands(ContextState& context, QueueState& queue, List<EventRef>& events) {
    if (!context.user_events->mark_unblocked(queue, events)) return false;
    if (!events.front()) throw_queue_error(context, &queue, CL_OUT_OF_RESOURCES, {"enqueueing a marker"});
    return true;
}

/// With sleeping waits, sleeps until `queue` is idle, so that the driver's wait has nothing to spin on.
inline void sleep_until_idle(const ContextState& context, QueueState& queue) {
    if (!context.settings.sleeping_waits || !queue.may_be_busy()) return;
    if (const EventRef marker = queue.mark()) wait_for(marker->handle.get(), true);
}

/// Follows every wait of the user's.
inline void after_wait(ContextState& context) {
    if (context.has_retired_memory.load()) context.code.free_retired(context);
    for (const Ref<Observer>& observer : context.observers) observer->after_wait();
}

/// Queue::finish().
inline void finish_queue(ContextState& context, QueueState& queue) {
    require_waiting_possible(context);
    context.user_events->wait_until_unblocked(queue);
    sleep_until_idle(context, queue);
    const cl_int code = queue.finish();
    if (code != CL_SUCCESS) throw_queue_error(context, &queue, code, {"waiting for a queue to finish"});
    for (const Ref<Observer>& observer : context.observers) observer->queue_finished(queue);
    after_wait(context);
}

/// The end of a wait with a time limit.
class Deadline {
public:
    explicit Deadline(std::chrono::duration<double> limit) noexcept : seconds_(limit.count()) {}

    /// Asks `is_done` until it says yes or the time is up, and at least once. Returns its last answer.
    bool poll(FunctionRef<bool()> is_done) const {
        for (Pauses pauses; !is_done(); pauses.sleep()) {
            if (!(static_cast<double>(host_time() - start_) * 1e-9 < seconds_)) return false;
        }
        return true;
    }

private:
    std::int64_t start_ = host_time();
    double seconds_;
};

/// Queue::finish_for(). It waits for a marker, since clFinish would also wait for what other threads add meanwhile.
inline bool finish_before(ContextState& context, QueueState& queue, const Deadline& deadline) {
    require_waiting_possible(context);
    queue.flush();
    if (!deadline.poll([&] { return !context.user_events->blocks(queue); })) return false;
    const std::uint64_t count = queue.submitted.load();
    // Where only a wait runs the commands, polling a marker would never end.
    const bool can_poll = queue.may_be_busy() && !queue.device->quirks.flush_runs_commands;
    const EventRef marker = can_poll ? context.user_events->mark(queue) : EventRef();
    if (marker && !deadline.poll([&] { return status_of(marker->handle.get()) <= CL_COMPLETE; })) return false;
    const bool ended_well = marker ? wait_for(marker->handle.get(), false) == CL_SUCCESS : !queue.may_be_busy();
    if (!ended_well || queue.blocked.load() || queue.submitted.load() == count) {
        context.code.finish_queue(context, queue);  // Reports any failure.
    } else {
        queue.note_completed(count);
    }
    return true;
}

/// Waits for all work that no user event holds up, and reports nothing. Returns whether all work has ended.
inline bool drain(ContextState& context) {
    if (context.must_not_wait()) return false;
    bool ended = true;
    for (const Ref<QueueState>& queue : context.queues()) {
        if (!queue->may_be_busy()) continue;
        List<EventRef> unblocked;
        if (context.user_events->blocks(*queue, unblocked)) {
            queue->flush();
            for (const EventRef& event : unblocked) wait_for(event->handle.get(), context.settings.sleeping_waits);
            ended = false;
            continue;
        }
        sleep_until_idle(context, *queue);
        // A second try, since memory is about to be freed on the strength of this wait.
        if (queue->finish() != CL_SUCCESS) ended = queue->finish() == CL_SUCCESS && ended;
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
        if (context_ != nullptr) ignore_exceptions([&] { drain(*context_); });
    }
    void dismiss() noexcept { context_ = nullptr; }

private:
    ContextState* context_;
};

}  // namespace detail
CLWRAP_IMPL_END
