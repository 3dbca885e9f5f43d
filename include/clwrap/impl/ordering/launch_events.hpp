#pragma once

#include <cstdint>

#include "clwrap/impl/runtime/context_state.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// An event adds a third to a short launch. A marker that is made when another queue needs one costs nothing until then,
// but also waits for whatever was enqueued meanwhile. So a queue's first launches take events, and so do those that
// follow soon after it was needed often, or for a command that was not its last. All others go without. The caller of
// these functions holds the context's lock.

/// Notes that another queue has to wait for the command at `position` of `queue`.
inline void note_needed(QueueState& queue, std::uint64_t position) noexcept {
    constexpr std::uint64_t often = 4, commands_in_a_while = 256;
    const std::uint64_t now = queue.progress->last(), later_commands = now > position ? now - position : 0;
    if (now - queue.demand.last_needed_at <= often || later_commands != 0)
        queue.demand.takes_events_until = now + commands_in_a_while + 2 * later_commands;
    queue.demand.last_needed_at = now;
}

CLWRAP_DETAIL_INLINE inline bool launches_take_events(const ContextState& context, const QueueState& queue) noexcept {
    if (queue.manual_order) return false;
    // A marker cannot stand in on an out-of-order queue, nor where it might wait for something that is held up unseen.
    return queue.out_of_order ||
           (context.queue_list.ordered_count() > 1 && (context.may_wait_unseen.load(std::memory_order_relaxed) ||
                                                       queue.progress->last() < queue.demand.takes_events_until));
}

}  // namespace detail
CLWRAP_NAMESPACE_END
