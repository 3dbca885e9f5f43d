#pragma once

#include <cstdint>

#include "clwrap/impl/runtime/queue_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// An event adds a third to a short launch. A marker that is made when another queue needs one costs nothing until then,
// but also waits for whatever was enqueued meanwhile. So launches take events for a while after their queue was needed
// often, or for a command that was not its last, and otherwise go without.

constexpr std::uint64_t commands_in_a_while = 256;

/// Notes that another queue has to wait for the command at `position` of `queue`.
inline void note_needed(QueueState& queue, std::uint64_t position) noexcept {
    constexpr std::uint64_t often = 4;
    const std::uint64_t now = queue.submitted.load(), later_commands = now - position;
    if (now - queue.last_needed_at.exchange(now) <= often || later_commands != 0)
        queue.takes_events_until = now + commands_in_a_while + 2 * later_commands;
}

inline bool launches_take_events(const QueueState& queue) noexcept {
    // A marker could not stand in on an out-of-order queue, nor behind commands that clwrap cannot see.
    return !queue.untracked.load() &&
           (queue.out_of_order || queue.exposed.load() || queue.submitted.load() < queue.takes_events_until.load());
}

/// Whether other queues need `queue` so rarely that it does not matter which of its launches they wait for.
inline bool is_rarely_needed(const QueueState& queue) noexcept {
    return !launches_take_events(queue) && queue.submitted.load() >= queue.last_needed_at.load() + commands_in_a_while;
}

}  // namespace detail
CLWRAP_IMPL_END
