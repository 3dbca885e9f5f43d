#pragma once

#include <chrono>
#include <cstdint>

#include "clwrap/impl/runtime/waiting.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Whether a marker can be put on `queue` and flushed, and would wait for no user event. The caller holds the lock.
inline bool can_mark(const ContextState& context, const QueueState& queue) {
    return !context.must_not_wait() && !context.user_events->blocks(queue) &&
           !(queue.device->quirks.flush_runs_commands && context.may_wait_unseen.load());
}

/// The first mark at or after a position that is not passed, or else a new marker. It has no event if there can be
/// none yet. The caller holds the context's lock.
inline QueueProgress::Mark mark_for(const ContextState& context, const QueueProgress& queue, std::uint64_t position) {
    return can_mark(context, *queue.queue) ? queue.queue->mark(position) : queue.mark_from(position);
}

/// A position in each of some queues. It is passed once the commands up to there have ended.
class Fence {
public:
    /// Covers nothing.
    Fence() noexcept = default;

    /// Covers every command of `context` so far.
    explicit Fence(const ContextState& context) {
        const ContextLock lock = context.lock();
        for (const Ref<QueueState>& queue : context.queue_list.all()) add({queue->progress, queue->position_so_far()});
    }

    void add(const QueuePosition& place) {
        if (place.queue && !place.queue->has_passed(place.position)) places_.push_back(place);
    }

    /// As add(), in the place of an earlier position of the same queue.
    void raise(const QueuePosition& place) {
        places_.erase_if([&](const QueuePosition& each) { return each.queue.get() == place.queue.get(); });
        add(place);
    }

    /// The positions that were not passed when it last looked.
    const List<QueuePosition>& places() const noexcept { return places_; }

    /// Whether it is passed, as far as the queues' marks tell. It enqueues nothing.
    bool poll(const ContextState& context) {
        if (places_.empty()) return true;
        const ContextLock lock = context.lock();
        places_.erase_if([](const QueuePosition& place) { return place.queue->poll(place.position); });
        return places_.empty();
    }

    /// Enqueues the markers that poll() needs in order to see the end, except on a queue that is blocked.
    void request_marks(const ContextState& context) const {
        const ContextLock lock = context.lock();
        for (const QueuePosition& place : places_) {
            if (!place.queue->has_passed(place.position)) mark_for(context, *place.queue, place.position);
        }
    }

    /// A wait that the user has not asked for, and that must never hang a correct program. It does not wait for what a
    /// user event holds up, and only for `patience` where something unseen may. Returns whether the fence is passed.
    /// The caller does not hold the context's lock.
    bool wait(const ContextState& context, std::chrono::milliseconds patience = std::chrono::seconds(2)) const {
        for (const QueuePosition& place : places_) {
            ContextLock lock = context.lock();
            if (place.queue->has_passed(place.position)) continue;
            const Ref<QueueState> queue = place.queue->queue;
            const QueueProgress::Mark mark = mark_for(context, *place.queue, place.position);
            lock.unlock();
            if (!mark.event || context.must_not_wait()) return false;
            const auto has_ended = [&] { return status_of(mark.event->handle.get()) <= CL_COMPLETE; };
            if (context.may_wait_unseen.load() && !Deadline(patience).poll(has_ended)) return false;
            if (wait_for(mark.event->handle.get(), context.settings.sleeping_waits) != CL_SUCCESS) return false;
            place.queue->note_passed(mark.position);
        }
        return true;
    }

private:
    List<QueuePosition> places_;
};

/// Marks the last command of each queue, before something that clwrap cannot see may come to hold up the next. A launch
/// without an event has the next mark stand in for it, which must not wait for such a command.
inline void mark_all_queues(const ContextState& context) {
    const ContextLock lock = context.lock();
    Fence fence;
    for (const Ref<QueueState>& queue : context.queue_list.all()) fence.add({queue->progress, queue->progress->last()});
    fence.request_marks(context);
}

/// Sets ContextState::may_wait_unseen.
inline void expect_unseen_waits(ContextState& context) {
    const ContextLock lock = context.lock();
    if (!context.may_wait_unseen.load()) mark_all_queues(context);
    context.may_wait_unseen = true;
}

}  // namespace detail
CLWRAP_COMMAND_END
