#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

#include "clwrap/impl/tools/checker/recorded_launch.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Commands, by their numbers in a CommandHistory.
using CommandSet = NumberSet;

/// A command that the host does not know to have ended.
struct PendingCommand final : Counted {
    std::size_t number = 0;
    std::string queue;            // For messages.
    std::uint64_t order_key = 0;  // See CommandHistory::order_key().
    List<Footprint> footprints;
    Ref<RecordedLaunch> launch;  // Null for a transfer, and for a launch that is not among the newest.
};

/// Which commands are ordered after which, by their queues, their events and the user's waits. The checker's own waits
/// are not told to it, so they hide nothing. Commands are numbered from 1.
///
/// Only a queue with manual order can lack an event. All others count as one in-order queue.
class CommandHistory {
public:
    /// The commands that have ended before `operation` starts.
    CommandSet predecessors(const Operation& operation) {
        const Lock lock(mutex_);
        const QueueHistory& queue = history_of(*operation.queue);
        const bool waits_for_all =
            !lets_commands_overtake(*operation.queue) ||
            ((operation.kind == Operation::Kind::marker || operation.kind == Operation::Kind::barrier) &&
             operation.waits.empty());
        CommandSet before = waits_for_all ? queue.all : queue.before_barrier;
        for (std::size_t i = 0; i < operation.waits.size(); ++i) {
            const EventState& state = Internals::state(operation.waits[i]);
            // Whoever ends a user event or a wrapped one may have waited for anything.
            if (!state.notes || state.context.get() != operation.context) return {0, last_number_ + 1};
            before = before.with(static_cast<const EventNotes&>(*state.notes).commands);
        }
        return before;
    }

    /// The pending commands that nothing orders before one on `queue` with these predecessors.
    List<Ref<PendingCommand>> unordered(const QueueState& queue, const CommandSet& before) {
        const Lock lock(mutex_);
        List<Ref<PendingCommand>> found;
        for (const Ref<PendingCommand>& command : pending_) {
            if (!before.contains(command->number) &&
                (lets_commands_overtake(queue) || command->order_key != order_key(queue)))
                found.push_back(command);
        }
        return found;
    }

    Ref<RecordedLaunch> launch_of(const PendingCommand& command) {
        const Lock lock(mutex_);
        return command.launch;
    }

    /// Takes note of an operation that has been enqueued. `command` is null if nothing is to be said of it later.
    void add(const Operation& operation, const CommandSet& before, PendingCommand* command, EventState* event) {
        const Lock lock(mutex_);
        const std::size_t number = ++last_number_;
        // What has ended counts as a predecessor of everything, which keeps the sets short.
        const CommandSet done =
            before.with({0, pending_.empty() ? number : pending_.front()->number}).with({number, number + 1});
        QueueHistory& queue = history_of(*operation.queue);
        queue.all = queue.all.with(done);
        if (operation.kind == Operation::Kind::barrier) queue.before_barrier = done;
        if (event != nullptr) event->notes = new EventNotes(done);
        for (const Ref<PendingCommand>& earlier : pending_) {
            // With other inputs, a rehearsal of the earlier launch would no longer show what that did.
            if (earlier->launch && command != nullptr && before.contains(earlier->number) &&
                changes_inputs(*command, *earlier))
                earlier->launch = {};
        }
        if (operation.mode == Operation::Mode::blocking) return forget(done);
        if (command == nullptr) return;
        command->number = number;
        command->order_key = order_key(*operation.queue);
        pending_.push_back(command);
        if (pending_.size() > most_pending) pending_.erase(pending_.begin());
        // A recorded launch keeps its buffers alive.
        if (pending_.size() > most_launches) pending_[pending_.size() - 1 - most_launches]->launch = {};
    }

    // The host knows that an event, or all commands of a queue, have ended.
    void forget(const EventState& event) {
        const Lock lock(mutex_);
        if (event.notes) forget(static_cast<const EventNotes&>(*event.notes).commands);
    }
    void forget(const QueueState& queue) {
        const Lock lock(mutex_);
        forget(history_of(queue).all);
    }

private:
    using Lock = std::lock_guard<std::mutex>;
    static constexpr std::size_t most_pending = 256, most_launches = 16;

    /// The commands that have ended when an event has.
    struct EventNotes final : ObserverNotes {
        explicit EventNotes(CommandSet ended) noexcept : commands(std::move(ended)) {}
        const CommandSet commands;
    };

    struct QueueHistory {
        std::uint64_t order_key;
        CommandSet all, before_barrier;
    };

    static std::uint64_t order_key(const QueueState& queue) noexcept { return queue.manual_order ? queue.number : 0; }
    static bool lets_commands_overtake(const QueueState& queue) noexcept {
        return queue.manual_order && queue.out_of_order;
    }

    void forget(const CommandSet& commands) {
        pending_.erase_if([&](const Ref<PendingCommand>& command) { return commands.contains(command->number); });
        if (pending_.empty()) queues_.clear();
    }

    static bool changes_inputs(const PendingCommand& command, const PendingCommand& earlier) {
        for (const Footprint& ours : command.footprints) {
            for (const Footprint& theirs : earlier.footprints) {
                if (ours.memory.get() == theirs.memory.get() &&
                    ours.written.overlaps(theirs.read.without(theirs.written)))
                    return true;
            }
        }
        return false;
    }

    QueueHistory& history_of(const QueueState& queue) {
        for (QueueHistory& known : queues_) {
            if (known.order_key == order_key(queue)) return known;
        }
        return queues_.push_back({order_key(queue), {}, {}});
    }

    std::mutex mutex_;  // Guards what follows, the notes of events, and the launches of pending commands.
    std::size_t last_number_ = 0;
    List<Ref<PendingCommand>> pending_;  // The oldest first.
    List<QueueHistory> queues_;
};

}  // namespace detail
CLWRAP_IMPL_END
