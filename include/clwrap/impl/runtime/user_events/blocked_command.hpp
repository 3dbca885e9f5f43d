#pragma once

#include <utility>

#include "clwrap/impl/runtime/user_events/user_events.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// One command that may have to wait for user events, while its steps are enqueued. The caller holds the context's lock
/// throughout, so that none of them fails between the check and the enqueue.
class BlockedCommand {
public:
    enum class Kind { work, marker, barrier };

    BlockedCommand(UserEvents& events, QueueState& queue) noexcept : events_(events), queue_(queue) {}
    BlockedCommand(const BlockedCommand&) = delete;
    BlockedCommand& operator=(const BlockedCommand&) = delete;

    /// A command that was refused before its first step holds nothing up.
    ~BlockedCommand() {
        if (!blocker_ || !blocked_ || has_step_) return;
        blocked_->of_any_command = earlier_of_any_command_;
        blocked_->of_barriers = earlier_of_barriers_;
        ignore_exceptions([&] { events_.drop_unblocked_queues(); });
    }

    /// Names an event that the command waits for. `blocker` is the event's own, or null.
    void wait_for(cl_event event, const Ref<Blocker>& blocker) {
        if (blocker && blocker->status() < 0) throw_after_failed_event(blocker->status());
        waits_.push_back({event, is_open(blocker) ? blocker.get() : nullptr});
        parts_.push_back(blocker);
    }

    /// After all events have been named: returns whether the command is blocked. If so, `waits` becomes its wait list.
    bool begin(Kind kind, List<cl_event>& waits) {
        const Quirks& quirks = queue_.device->quirks;
        blocked_ = events_.find(queue_);
        const bool waits_for_all = !queue_.out_of_order || (kind != Kind::work && waits_.empty()) ||
                                   (kind == Kind::marker && quirks.marker_waits_for_all);
        if (blocked_) parts_.push_back(waits_for_all ? blocked_->of_any_command : blocked_->of_barriers);
        if (blocked_) earlier_of_any_command_ = blocked_->of_any_command;
        if (blocked_) earlier_of_barriers_ = blocked_->of_barriers;
        blocker_ = all_of(parts_);
        if (!blocker_) return false;

        // Whatever has to wait for the commands so far gets this mark, since a later one would be blocked too.
        const bool needs_mark = (!blocked_ || !is_open(blocked_->of_any_command)) && queue_.may_be_busy();
        const EventRef mark = needs_mark ? queue_.mark(queue_.position_so_far()).event : EventRef();
        if (!blocked_) blocked_ = events_.queues_.push_back(new BlockedQueue(events_.context_, queue_));
        if (needs_mark) blocked_->last_unblocked_marker = mark;
        blocked_->of_any_command = waits_for_all ? blocker_ : all_of({blocked_->of_any_command, blocker_});
        if (kind == Kind::barrier) blocked_->of_barriers = blocker_;
        queue_.blocked = true;
        waits = safe_waits_.first_waits(waits_, kind != Kind::work);
        return true;
    }

    const Ref<Blocker>& blocker() const noexcept { return blocker_; }
    cl_command_queue queue() const noexcept { return safe_waits_.queue(); }

    /// Takes note of a step, and adds to `waits` what the next one needs.
    void add_step(const EventRef& step, List<cl_event>& waits) {
        has_step_ = true;
        blocked_->add(step, blocker_);
        safe_waits_.next_waits(waits);
        if (!queue_.out_of_order || !queue_.device->quirks.may_run_failing_command) return;
        // What waits for the whole queue has no list for a second failing event. It finds this marker beside the step
        // instead.
        List<cl_event> user_events;
        for (const Ref<Blocker>& each : open_user_events(blocked_->of_any_command, 8))
            user_events.push_back(each->user_event->handle.get());
        blocked_->mark(std::move(user_events));
    }

private:
    UserEvents& events_;
    QueueState& queue_;
    List<SafeWaits::Wait> waits_;
    Blockers parts_;
    Ref<Blocker> blocker_, earlier_of_any_command_, earlier_of_barriers_;
    bool has_step_ = false;
    Ref<BlockedQueue> blocked_;
    SafeWaits safe_waits_{events_.context_, queue_, blocker_};
};

}  // namespace detail
CLWRAP_IMPL_END
