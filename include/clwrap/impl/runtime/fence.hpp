#pragma once

#include <chrono>
#include <cstdint>

#include "clwrap/impl/runtime/waiting.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Passes once some commands have ended. It stands in for the events that launches lack.
class Fence {
public:
    /// Covers nothing.
    Fence() noexcept = default;

    /// Covers every command so far of `context`, or of its queues in the set `queues`.
    explicit Fence(ContextState& context, std::uint64_t queues = UINT64_MAX) {
        broken_ = context.is_in_forked_child();
        for (const Ref<QueueState>& queue : context.queues()) {
            if (broken_ || (queue->bit() & queues) == 0 || !queue->may_be_busy()) continue;
            markers_.push_back(context.user_events->mark(*queue));
            broken_ = !markers_.back();
        }
    }

    /// Covers one command.
    explicit Fence(const EventRef& command) : markers_{command} {}

    /// True if a marker could not be had or has failed, so that the fence never passes.
    bool broken() const noexcept { return broken_; }

    bool passed() noexcept {
        while (!broken_ && !markers_.empty() && status_of(markers_.back()->handle.get()) <= CL_COMPLETE) {
            broken_ = wait_for(markers_.back()->handle.get(), false) != CL_SUCCESS;
            markers_.pop_back();
        }
        return markers_.empty() && !broken_;
    }

private:
    List<EventRef> markers_;
    bool broken_ = false;
};

// What follows is for waits that the user has not asked for. They must never hang a correct program.

/// Whether a command of `queue` may wait for something that the host has yet to do, and that clwrap cannot see.
inline bool may_wait_unseen(const ContextState& context, const QueueState& queue) noexcept {
    return queue.exposed.load() || context.may_wait_unseen.load();
}

/// Whether a marker can be put on `queue` and flushed without the risk of a hang.
inline bool can_mark(const ContextState& context, const QueueState& queue) noexcept {
    return !queue.device->quirks.flush_runs_commands || !may_wait_unseen(context, queue);
}

/// Waits for `event` of `queue`, but only for a while if it may be held up unseen. Returns whether it has succeeded.
inline bool wait_unless_stalled(const ContextState& context, const QueueState& queue, const EventRef& event) {
    const auto has_ended = [&] { return status_of(event->handle.get()) <= CL_COMPLETE; };
    if (may_wait_unseen(context, queue) && !Deadline(std::chrono::seconds(2)).poll(has_ended)) return false;
    return wait_for(event->handle.get(), context.settings.sleeping_waits) == CL_SUCCESS;
}

/// Whether a user event holds up a command of a queue in the set `queues`.
inline bool has_blocked_commands(ContextState& context, std::uint64_t queues) {
    for (const Ref<QueueState>& queue : context.queues()) {
        if ((queue->bit() & queues) != 0 && context.user_events->blocks(*queue)) return true;
    }
    return false;
}

/// Waits for the commands that no user event holds up, of the queues in the set `queues`. Returns false if it cannot.
inline bool wait_for_unblocked_commands(ContextState& context, std::uint64_t queues) {
    if (context.must_not_wait()) return false;
    for (const Ref<QueueState>& queue : context.queues()) {
        const std::uint64_t position = queue->submitted.load();
        if ((queue->bit() & queues) == 0 || position <= queue->completed.load()) continue;
        if (!can_mark(context, *queue)) return false;
        List<EventRef> events;
        const bool is_all = mark_unblocked_commands(context, *queue, events);
        queue->flush();
        for (const EventRef& event : events) {
            if (!wait_unless_stalled(context, *queue, event)) return false;
        }
        if (is_all) queue->note_completed(position);
    }
    return true;
}

}  // namespace detail
CLWRAP_IMPL_END
