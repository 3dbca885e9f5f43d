#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>

#include "clwrap/impl/ordering/access_table.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// An earlier command that touches the same bytes as a new one.
struct Conflict {
    Ref<RecordedCommand> earlier;
    bool earlier_writes;
    std::size_t access;  // The index of the new command's.
};

/// What a context knows of the bytes that its pending commands touch.
///
/// While one in-order queue has all the work, its launches need no order and are *untracked*: they only set a flag on
/// their memory. When another queue gets a command, one RecordedCommand comes to stand for them all.
///
/// While several queues are busy, the launches of one that no other has needed for long form a *series*: one
/// RecordedCommand with the accesses of them all, whose call does not return until another queue touches those bytes.
/// Until then a launch on the same memory has nothing to look up or to record.
///
/// Nothing is asked of the driver or of UserEvents under the mutex, since both run callbacks that may submit commands.
class DataOrder final : public Counted {
public:
    explicit DataOrder(ContextState& context) noexcept : context_(context) {}

    bool has_accesses() const noexcept { return has_accesses_.load(); }

    /// Records a command whose call begins, and returns the earlier ones that its own queue does not put before it.
    /// `untracked` becomes the command that stands for the untracked launches, or null if those need no wait.
    List<Conflict> begin(const Ref<RecordedCommand>& command, const List<DataAccess>& accesses,
                         Ref<RecordedCommand>& untracked) {
        QueueState& queue = *command->queue;
        Lock lock(mutex_);
        List<Ref<RecordedCommand>> closed;
        if (sole_queue_ && !queue.untracked.load()) closed.push_back(start_tracking());
        if (may_overtake_untracked(queue)) untracked = untracked_;
        count_streak(queue);
        command->called = ++clock_;
        List<Conflict> conflicts = sole_queue_ ? List<Conflict>() : find_conflicts(accesses, &queue);
        for (const DataAccess& access : accesses) table_.add(access, command);
        has_accesses_ = true;
        for (const Conflict& conflict : conflicts) close_series(conflict.earlier, closed);
        lock.unlock();
        for (const Ref<RecordedCommand>& launches : closed) finish_untracked(*launches);
        return conflicts;
    }

    /// Records the accesses of a launch in the series of its queue, and returns the number of that. Returns 0, having
    /// recorded nothing, if the launch may have to wait for another queue.
    std::uint64_t join_series(QueueState& queue, const List<DataAccess>& accesses) {
        const Lock lock(mutex_);
        ++clock_;
        if (sole_queue_ || may_overtake_untracked(queue) || !find_conflicts(accesses, &queue).empty()) return 0;
        series_.erase_if([](const Ref<RecordedCommand>& each) { return each->has_returned(); });
        const auto* found =
            series_.find_if([&](const Ref<RecordedCommand>& each) { return each->queue.get() == &queue; });
        if (found == nullptr) {
            series_.push_back(stand_in_for_launches(queue));
            found = &series_.back();
            queue.open_series = (*found)->called = clock_;
        }
        const Ref<RecordedCommand>& series = *found;
        // Another thread is closing it, and waits for a moment without launches.
        if (queue.open_series.load() != series->called) return 0;
        count_streak(queue);
        for (const DataAccess& access : accesses) {
            bool is_recorded = false;
            table_.visit_overlapping(
                access, access.writes ? Kinds::writes : Kinds::reads, [&](const AccessTable::Entry& entry) {
                    is_recorded |=
                        entry.command.get() == series.get() && region_covers(entry.access.region, access.region);
                    return true;
                });
            if (!is_recorded) table_.add(access, series);
        }
        return series->called;
    }

    /// The pending commands that conflict with what the host is about to do.
    List<Conflict> conflicts_with_host(const DataAccess& access) {
        const Lock lock(mutex_);
        ++clock_;
        return find_conflicts({access}, nullptr);
    }

    /// The call of `command` returns. It waits for those in `followed`, and so stands for their accesses that it
    /// covers.
    void end(RecordedCommand& command, const List<DataAccess>& accesses, const List<Conflict>& followed) {
        const QueueState& queue = *command.queue;
        const Lock lock(mutex_);
        command.position = queue.submitted.load();
        command.returned = ++clock_;
        // Nothing waits for a blocked command, so it can stand for no other.
        if (command.blocker) return;
        for (const Conflict& conflict : followed) {
            conflict.earlier->last_followed_by = command.called;
            if (!queue.out_of_order) conflict.earlier->following_queues.push_back(queue.number);
        }
        for (const DataAccess& access : accesses) {
            const auto is_still_needed = [&](const AccessTable::Entry& entry) {
                const RecordedCommand& earlier = *entry.command;
                const bool is_before = earlier.precedes(command) || earlier.last_followed_by == command.called;
                return !is_before || !region_covers(access.region, entry.access.region);
            };
            if (access.writes || !queue.out_of_order)
                table_.visit_overlapping(access, access.writes ? Kinds::writes_then_reads : Kinds::reads,
                                         is_still_needed);
        }
    }

    /// The events after which `command` has ended. A launch without one gets a marker of its queue.
    List<EventRef> events_of(const RecordedCommand& command) {
        if (command.event) return {command.event};
        QueueState& queue = *command.queue;
        Lock lock(mutex_);
        if (queue.last_marker && queue.last_marker_position >= command.position) return {queue.last_marker};
        lock.unlock();
        const std::uint64_t position = queue.submitted.load();
        List<EventRef> events;
        if (!mark_unblocked_commands(context_, queue, events)) return events;
        lock.lock();
        queue.last_marker = events.front();
        queue.last_marker_position = position;
        return events;
    }

    /// Now and then forgets the commands that have ended, and stops tracking the launches of `queue` if it has all the
    /// work. Call it between operations.
    void tidy(QueueState& queue) {
        constexpr std::uint64_t shortest_streak = 64;
        const std::uint64_t queues = context_.ordered_queues.load();
        Lock lock(mutex_);
        // Ever more rarely, since each look costs a sweep.
        const bool has_streak =
            queue.number == last_queue_ && streak_ >= shortest_streak && (streak_ & (streak_ - 1)) == 0;
        const bool may_be_sole =
            !sole_queue_ && !queue.out_of_order && context_.observers.empty() && (queues == 1 || has_streak);
        // A new queue may replace one that only the table still holds.
        if (std::exchange(queues_at_sweep_, queues) == queues && table_.size() < next_sweep_ && !may_be_sole) return;

        List<Ref<RecordedCommand>> closed, pending;
        for (const Ref<RecordedCommand>& series : series_) close_series(series, closed);
        table_.visit_all([&](const AccessTable::Entry& entry) { pending.push_back(entry.command); });
        const bool is_full = table_.size() >= next_sweep_;
        if (untracked_) pending.push_back(untracked_);
        lock.unlock();
        for (const Ref<RecordedCommand>& series : closed) finish_untracked(*series);
        for (const Ref<RecordedCommand>& command : pending) {
            if (is_full || command->queue.get() != &queue) poll(*command);
        }
        lock.lock();
        series_.erase_if([](const Ref<RecordedCommand>& each) { return each->has_returned(); });
        if (untracked_ && untracked_->has_ended()) untracked_ = {};
        bool others_are_idle = !untracked_ || untracked_->queue.get() == &queue;
        table_.visit_all([&](const AccessTable::Entry& entry) {
            others_are_idle = others_are_idle && entry.command->queue.get() == &queue;
        });
        next_sweep_ = 2 * table_.size() + smallest_sweep;
        has_accesses_ = table_.size() != 0;
        if (!may_be_sole || !others_are_idle || sole_queue_) return;
        sole_queue_ = &queue;
        queue.untracked = true;
    }

private:
    using Lock = std::unique_lock<std::mutex>;
    using Kinds = AccessTable::Kinds;
    static constexpr std::size_t smallest_sweep = 64;

    /// Whether every new command of `queue` runs after `earlier` anyway.
    static bool is_behind(const QueueState& queue, const RecordedCommand& earlier) {
        return (earlier.queue.get() == &queue && !queue.out_of_order) ||
               earlier.following_queues.contains(queue.number);
    }

    /// Whether a new command of `queue` could run before the last untracked launches have ended.
    bool may_overtake_untracked(const QueueState& queue) const {
        return untracked_ && !untracked_->has_ended() && !is_behind(queue, *untracked_);
    }

    /// `queue` is null for the host. The clock has just ticked for this search.
    List<Conflict> find_conflicts(const List<DataAccess>& accesses, const QueueState* queue) {
        List<Conflict> conflicts;
        for (std::size_t i = 0; i < accesses.size(); ++i) {
            const auto note = [&](const AccessTable::Entry& entry) {
                RecordedCommand& earlier = *entry.command;
                if (std::exchange(earlier.last_found_by, clock_) == clock_) return true;
                if (queue == nullptr || !is_behind(*queue, earlier)) {
                    conflicts.push_back({entry.command, entry.access.writes, i});
                } else if (earlier.queue.get() != queue) {
                    earlier.last_followed_by = clock_;
                }
                return true;
            };
            table_.visit_overlapping(accesses[i], accesses[i].writes ? Kinds::writes_then_reads : Kinds::writes, note);
        }
        return conflicts;
    }

    void count_streak(const QueueState& queue) noexcept {
        streak_ = queue.number == last_queue_ ? streak_ + 1 : 1;
        last_queue_ = queue.number;
    }

    static Ref<RecordedCommand> stand_in_for_launches(QueueState& queue) {
        Ref<RecordedCommand> launches = new RecordedCommand;
        launches->queue = &queue;
        launches->name = "earlier launches";
        launches->caller = std::this_thread::get_id();
        return launches;
    }

    /// Ends the untracked launches, and returns the command that stands for them.
    Ref<RecordedCommand> start_tracking() {
        untracked_ = stand_in_for_launches(*sole_queue_);
        sole_queue_ = {};
        untracked_->queue->untracked = false;
        return untracked_;
    }

    /// If `command` is an open series, lets no more launches join it, and adds it to `closed`.
    static void close_series(const Ref<RecordedCommand>& command, List<Ref<RecordedCommand>>& closed) {
        if (command->called == 0 || command->queue->open_series.load() != command->called) return;
        closed.push_back(command);
        command->queue->open_series = 0;
        command->caller = std::this_thread::get_id();
    }

    /// Waits for the threads that are still enqueueing one of `launches`, and marks the end of them all.
    void finish_untracked(RecordedCommand& launches) noexcept {
        QueueState& queue = *launches.queue;
        for (Pauses pauses; queue.untracked_calls.load() != 0 && !queue.untracked.load() && !context_.must_not_wait();)
            pauses.sleep();
        launches.position = queue.submitted.load();
        ignore_exceptions([&] {
            List<EventRef> events;
            if (launches.position > queue.completed.load() && mark_unblocked_commands(context_, queue, events))
                launches.event = events.front();
        });
        const Lock lock(mutex_);
        launches.returned = ++clock_;
    }

    /// Asks the driver whether `command` has ended.
    void poll(RecordedCommand& command) {
        if (!command.has_returned() || command.has_ended()) return;
        const cl_int blocked = context_.user_events->status(command.blocker);
        if (blocked < 0) command.seen_ended = true;
        if (blocked != CL_COMPLETE || (!command.event && command.queue->blocked.load())) return;
        for (const EventRef& event : events_of(command)) {
            const cl_int status = status_of(event->handle.get());
            if (status > CL_COMPLETE) return;
            // Unlike a wait, the status does not promise that other queues see the results.
            if (status == CL_COMPLETE) wait_for(event->handle.get(), false);
        }
        command.seen_ended = command.event || !command.queue->blocked.load();
    }

    ContextState& context_;
    std::atomic<bool> has_accesses_{false};

    std::mutex mutex_;  // Guards what follows, and each queue's last marker.
    AccessTable table_;
    std::uint64_t clock_ = 0;
    Ref<QueueState> sole_queue_;         // The one whose launches are untracked now.
    Ref<RecordedCommand> untracked_;     // Stands for the last run of untracked launches.
    List<Ref<RecordedCommand>> series_;  // At most one for each queue has not returned. Its `called` is its number.
    std::uint64_t last_queue_ = 0, streak_ = 0;  // How many commands in a row went to one queue.
    std::uint64_t queues_at_sweep_ = 0;
    std::size_t next_sweep_ = smallest_sweep;
};

}  // namespace detail
CLWRAP_IMPL_END
