#pragma once

#include <cstddef>
#include <utility>

#include "clwrap/impl/runtime/user_events/safe_waits.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What is known of a queue while user events hold up some of its commands. The context's lock guards it.
class BlockedQueue final : public Counted {
public:
    BlockedQueue(cl_context context, QueueState& blocked) : queue(&blocked), context_(context) {}

    const Ref<QueueState> queue;
    Ref<Blocker> of_any_command;
    Ref<Blocker> of_barriers;  // What holds up all later commands of an out-of-order queue.
    cl_int unreported_failure = CL_SUCCESS;
    EventRef last_unblocked_marker;  // After the commands before the first blocked one; null if they had ended.

    /// Takes note of a step that `blocker` holds up, or with null, one that runs beside the blocked ones.
    void add(const EventRef& step, const Ref<Blocker>& blocker) {
        if (commands_.size() >= next_pruning_) prune();
        commands_.push_back({step, blocker});
    }

    /// A marker after `waits`, or without any, after all commands so far. Null on failure.
    EventRef mark(List<cl_event> waits = {}) {
        if (queue->marker_may_wait_for_more(waits)) SafeWaits(context_, *queue, of_any_command).add_extra_waits(waits);
        EventRef marker = queue->enqueue_marker(waits);
        if (marker) add(marker, of_any_command);
        return marker;
    }

    /// The last commands that no open user event holds up. Once they have ended, all such commands have.
    List<EventRef> unblocked_commands() {
        prune();
        List<EventRef> events;
        if (last_unblocked_marker) events.push_back(last_unblocked_marker);
        for (const Command& command : commands_) {
            if (!command.blocker || command.blocker->status() == CL_COMPLETE) events.push_back(command.event);
        }
        return events;
    }

    /// After a user event of this queue has failed. `others` are all that it waited for until then.
    void recover(cl_int status, const Blockers& others, const Blockers& others_of_barriers) {
        unreported_failure = status;
        queue->has_failed = true;
        of_any_command = all_of(others);
        of_barriers = all_of(others_of_barriers);
        if (queue->device->quirks.loses_order_after_failure) restore_order();
    }

    /// Lets go of all commands, once no user event is open.
    void clear() noexcept {
        commands_.clear();
        last_unblocked_marker = {};
        of_any_command = of_barriers = {};
    }

private:
    /// Some drivers need the event to be held for as long as the command can fail.
    struct Command {
        EventRef event;
        Ref<Blocker> blocker;
    };

    void prune() {
        const auto has_ended = [](const Command& command) {
            return !is_open(command.blocker) && status_of(command.event->handle.get()) == CL_COMPLETE;
        };
        commands_.erase_if(has_ended);
        next_pruning_ = 2 * commands_.size() + 16;
    }

    /// Has later commands wait for the earlier ones that have not failed.
    void restore_order() {
        List<Command> earlier = std::exchange(commands_, {});
        if (last_unblocked_marker) earlier.push_back({last_unblocked_marker, {}});
        List<cl_event> pending;
        for (const Command& command : earlier) {
            const cl_int status = status_of(command.event->handle.get());
            // The driver still uses a failed event, so it is never released.
            if (status < 0) retain_native(command.event->handle.get());
            if (status <= CL_COMPLETE) continue;
            pending.push_back(command.event->handle.get());
            commands_.push_back(command);
        }
        if (!pending.empty() && !queue->out_of_order) mark(std::move(pending));
    }

    cl_context context_;
    List<Command> commands_;
    std::size_t next_pruning_ = 16;
};

}  // namespace detail
CLWRAP_IMPL_END
