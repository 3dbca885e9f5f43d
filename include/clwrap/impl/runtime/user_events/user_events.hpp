#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <thread>
#include <utility>

#include "clwrap/impl/runtime/user_events/blocked_queue.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

[[noreturn]] CLWRAP_DETAIL_IMPL inline void throw_after_failed_event(cl_int status) {
    throw_error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                {"a command cannot run, because an event that it waits for has failed with ", error_message(status)});
}

/// The mutex behind ContextState::lock(). What the driver calls back may need it after the context has gone.
struct ContextMutex final : Counted {
    std::recursive_mutex mutex;
};
using ContextLock = std::unique_lock<std::recursive_mutex>;

/// Knows which commands of a context wait for which user events. After one fails, drivers abort, hang or report
/// success, so clwrap keeps track itself, and waits on the host before it lets a driver block. The context's lock
/// guards it, and its functions take that themselves.
class UserEvents final : public Counted {
public:
    using Lock = ContextLock;

    UserEvents(cl_context context, const Quirks& quirks, Ref<ContextMutex> mutex,
               Ref<CallbackThreads> callbacks) noexcept
        : context_(context), quirks_(quirks), mutex_(std::move(mutex)), callbacks_(std::move(callbacks)) {}

    /// Whether the context has ever had a user event.
    bool is_in_use() const noexcept { return in_use_.load(); }

    /// Takes the context's lock, and catches up with user events that were ended unseen. If there are many, each call
    /// asks about a few in turn. Until then a command is taken for blocked, which is only slower.
    Lock lock() {
        Lock held(mutex_->mutex);
        constexpr std::size_t few = 16;
        for (std::size_t left = polled_.size() < few ? polled_.size() : few; left != 0 && !polled_.empty(); --left) {
            if (next_polled_ >= polled_.size()) next_polled_ = 0;
            if (!catch_up(polled_[next_polled_])) ++next_polled_;
        }
        return held;
    }

    /// The blocker of a user event. If clwrap has made that, only end() can end it until poll() is called.
    CLWRAP_DETAIL_IMPL Ref<Blocker> add(const EventRef& user_event, bool is_own) {
        in_use_ = true;
        const Lock held = lock();
        for (const Ref<Blocker>& known : polled_) {
            if (known->user_event->handle.get() == user_event->handle.get()) return known;
        }
        Ref<Blocker> blocker = new Blocker;
        blocker->open = 1;
        blocker->user_event = user_event;
        if (is_own) blocker->maker = std::this_thread::get_id();
        if (!is_own) poll(blocker);
        return blocker;
    }

    /// From now on asks the driver whether this user event has ended, since someone else has its handle.
    CLWRAP_DETAIL_IMPL void poll(const Ref<Blocker>& blocker) {
        const Lock held = lock();
        if (!is_open(blocker) || blocker->polled) return;
        polled_.push_back(blocker)->polled = true;
        for (const Ref<Blocker>& each : walk(blocker, &Blocker::dependents)) {
            each->polled = true;
            // Under this quirk no callback tells of the user event's end, so the command must stop waiting for the
            // event that this class ends. It still waits for the user event itself; see SafeWaits::add_extra_waits().
            if (quirks_.may_run_failing_command) end_own_event(*each, CL_COMPLETE);
        }
        if (!quirks_.failures_corrupt_commands && quirks_.queue_passes_user_events_on) return;
        // Commands there wait for events that only this class ends, so it must hear of the end without being called.
        keep_library_loaded(reinterpret_cast<AnyFunction>(&code_beside<UserEvents>));
        const Ref<Completion> ended = new Completion(
            callbacks_, [self = Ref<UserEvents>(this), blocker](cl_int /*status*/) { self->status(blocker); });
        check(ended->watch(blocker->user_event->handle.get()), "watching a user event");
    }

    /// Completes or fails a user event. Returns CL_INVALID_OPERATION if it has ended before.
    CLWRAP_DETAIL_IMPL cl_int end(const Ref<Blocker>& blocker, cl_int status) {
        const Lock held = lock();
        if (!is_open(blocker)) return CL_INVALID_OPERATION;
        // The driver may report the commands within the call, and their callbacks must get the right status.
        if (status < 0) tell_callbacks(blocker, status);
        if (!blocker->polled) polled_.push_back(blocker)->polled = true;
        const cl_int code = driver().SetUserEventStatus(blocker->user_event->handle.get(), status);
        if (code != CL_SUCCESS && status < 0) tell_callbacks(blocker, CL_SUCCESS);

        if (code == CL_SUCCESS) settle(blocker, status);
        return code;
    }

    /// CL_SUBMITTED while a user event of `blocker` is open, the code of one that has failed, and else CL_COMPLETE.
    cl_int status(const Ref<Blocker>& blocker) {
        if (!blocker) return CL_COMPLETE;
        const Lock held = lock();
        constexpr std::size_t nearest = 16;
        for (const Ref<Blocker>& each : blocker->polled ? open_user_events(blocker, nearest) : Blockers()) {
            if (each->polled) catch_up(each);
        }
        return blocker->status();
    }

    /// Waits until `blocker`, which may be null, has ended, and returns how.
    cl_int wait(const Ref<Blocker>& blocker) {
        for (Pauses pauses;; pauses.sleep()) {
            const cl_int now = status(blocker);
            if (now <= CL_COMPLETE) return now;
        }
    }

    /// Fails the user events of `blocker` that clwrap made, for when the code that would end them cannot be reached.
    CLWRAP_DETAIL_IMPL void abandon(const Ref<Blocker>& blocker, bool only_this_threads) {
        Lock held = lock();
        const Blockers open = open_user_events(blocker);
        held.unlock();
        for (const Ref<Blocker>& each : open) {
            if (only_this_threads ? each->maker == std::this_thread::get_id() : each->maker != std::thread::id())
                end(each, CL_INVALID_EVENT);
        }
    }

    /// Runs `completion` if `blocker` fails, since some drivers then never call back. Returns the blocker's status.
    cl_int call_back_on_failure(const Ref<Blocker>& blocker, const Ref<Completion>& completion) {
        if (!blocker) return CL_COMPLETE;
        const Lock held = lock();
        if (is_open(blocker)) blocker->callbacks.push_back(completion);
        return blocker->status();
    }

    /// Whether a command of `queue` waits for a user event that is still open.
    bool blocks(const QueueState& queue) { return static_cast<bool>(blocker_of(queue)); }

    bool blocks_any_queue() { return has_blocked_queue(false); }

    /// Whether a command that does not count as blocked may be so all the same. A driver need not let one overtake a
    /// blocked command of its out-of-order queue, and NVIDIA does not always. Any other queue may be waiting for it.
    bool may_block_unlisted_commands() { return has_blocked_queue(true); }

    /// What holds up any command of `queue`, or only its barriers; null if nothing does.
    Ref<Blocker> blocker_of(const QueueState& queue, bool only_barriers = false) {
        if (!queue.blocked.load()) return {};
        const Lock held = lock();
        const BlockedQueue* const blocked = find(queue);
        if (blocked == nullptr) return {};
        const Ref<Blocker>& blocker = only_barriers ? blocked->of_barriers : blocked->of_any_command;
        return is_open(blocker) ? blocker : Ref<Blocker>();
    }

    /// Waits for the user events that would hold up a new command of `queue` now. Throws if one has failed.
    void wait_until_command_can_run(QueueState& queue) {
        if (!queue.blocked.load()) return;
        const cl_int code = wait(blocker_of(queue, queue.out_of_order));
        if (queue.out_of_order && code != CL_SUCCESS) throw_after_failed_event(code);
        // Other threads may keep an in-order queue blocked for ever, so only a failure is worth waiting for them.
        if (!queue.out_of_order && has_failure(queue)) wait_until_unblocked(queue);
    }

    /// Waits for all user events that hold `queue` up. Throws, once, if one has failed.
    CLWRAP_DETAIL_IMPL void wait_until_unblocked(QueueState& queue) {
        if (!queue.blocked.load()) return;
        while (const Ref<Blocker> blocker = blocker_of(queue)) wait(blocker);
        const cl_int failure = take_failure(queue);
        if (failure == CL_SUCCESS) return;
        queue.finish();
        throw_after_failed_event(failure);
    }

    /// The failure that `queue` has still to report, which then counts as reported; CL_SUCCESS if there is none.
    cl_int take_failure(const QueueState& queue) {
        const Lock held = lock();
        BlockedQueue* const blocked = find(queue);
        const cl_int failure = blocked != nullptr ? std::exchange(blocked->unreported_failure, CL_SUCCESS) : CL_SUCCESS;
        drop_unblocked_queues();
        return failure;
    }

    /// The events after which all commands of `queue` so far have ended, except those that a user event holds up. One
    /// is null if the driver has refused a marker.
    List<EventRef> mark_unblocked(const QueueState& queue) {
        const Lock held = lock();
        if (blocks(queue)) return find(queue)->unblocked_commands();
        if (!queue.may_be_busy()) return {};
        return {queue.mark(queue.position_so_far()).event};
    }

    /// A marker after all commands of `queue` so far, also blocked ones. Null on failure.
    EventRef mark(const QueueState& queue) {
        const Lock held = lock();
        return blocks(queue) ? find(queue)->mark() : queue.mark(queue.position_so_far()).event;
    }

    /// For a step that an out-of-order queue runs beside its blocked commands.
    void note_step_beside_blocked(const QueueState& queue, const EventRef& step) {
        const Lock held = lock();
        if (blocks(queue)) find(queue)->add(step, {});
    }

private:
    friend class BlockedCommand;

    /// Asks the driver about a user event. Returns whether it has ended. It is taken by value, since it may leave its
    /// list.
    bool catch_up(Ref<Blocker> user_event) {  // NOLINT(performance-unnecessary-value-param)
        const cl_int now = is_open(user_event) ? status_of(user_event->user_event->handle.get()) : CL_SUBMITTED;
        if (now <= CL_COMPLETE) settle(user_event, now);
        return now <= CL_COMPLETE;
    }

    bool has_blocked_queue(bool only_out_of_order) {
        if (!in_use_.load()) return false;
        const Lock held = lock();
        return queues_.find_if([&](const Ref<BlockedQueue>& each) {
            return (!only_out_of_order || each->queue->out_of_order) && is_open(each->of_any_command);
        }) != nullptr;
    }

    bool has_failure(const QueueState& queue) {
        const Lock held = lock();
        return find(queue) != nullptr && find(queue)->unreported_failure != CL_SUCCESS;
    }

    static void end_own_event(Blocker& blocker, cl_int status) noexcept {
        const Handle<cl_event> event = std::move(blocker.own_event);
        if (event) driver().SetUserEventStatus(event.get(), status);
    }

    CLWRAP_DETAIL_IMPL static void tell_callbacks(const Ref<Blocker>& user_event, cl_int failure) {
        for (const Ref<Blocker>& each : walk(user_event, &Blocker::dependents)) {
            for (const Ref<Completion>& completion : each->callbacks) completion->failure = failure;
        }
    }

    /// Draws the consequences of a user event that has ended in the driver.
    CLWRAP_DETAIL_IMPL void settle(const Ref<Blocker>& user_event, cl_int status) {
        if (!is_open(user_event)) return;
        CLWRAP_ASSERT(user_event->polled && status <= CL_COMPLETE);
        // A queue still waits for its other user events, which its failed blocker will no longer lead to.
        List<Blockers> others;
        if (status < 0) {
            tell_callbacks(user_event, status);
            for (const Ref<BlockedQueue>& blocked : queues_) {
                others.push_back(open_user_events(blocked->of_any_command));
                others.push_back(open_user_events(blocked->of_barriers));
            }
        }
        polled_.erase(polled_.find_if([&](const Ref<Blocker>& each) { return each.get() == user_event.get(); }));
        end_blocker(*user_event, status);
        // Before the queues recover, since this may fail more of their commands.
        for (Blocker* each = user_event.get(); each != nullptr; each = each->next_ended.get())
            end_own_event(*each, status);
        for (std::size_t i = 0; status < 0 && i < queues_.size(); ++i) {
            const Ref<Blocker>& blocker = queues_[i]->of_any_command;
            if (blocker && blocker->status() < 0) queues_[i]->recover(status, others[2 * i], others[2 * i + 1]);
        }
        drop_unblocked_queues();
        for (Ref<Blocker> each = user_event; each; each = std::exchange(each->next_ended, {})) {
            each->marker = {};
            each->held_waits = {};
            for (const Ref<Completion>& completion : std::exchange(each->callbacks, {})) {
                if (status < 0) completion->post(status);
            }
        }
    }

    CLWRAP_DETAIL_IMPL void drop_unblocked_queues() {
        for (std::size_t i = queues_.size(); i-- > 0;) {
            if (i >= queues_.size() || is_open(queues_[i]->of_any_command)) continue;
            const Ref<BlockedQueue> blocked = queues_[i];
            blocked->clear();
            if (blocked->unreported_failure != CL_SUCCESS) continue;
            queues_.erase(queues_.begin() + static_cast<std::ptrdiff_t>(i));
            blocked->queue->blocked = false;
            blocked->queue->flush();
        }
    }

    BlockedQueue* find(const QueueState& queue) const noexcept {
        for (const Ref<BlockedQueue>& blocked : queues_) {
            if (blocked->queue.get() == &queue) return blocked.get();
        }
        return nullptr;
    }

    cl_context context_;
    const Quirks quirks_;
    const Ref<ContextMutex> mutex_;
    const Ref<CallbackThreads> callbacks_;
    std::atomic<bool> in_use_{false};
    Blockers polled_;
    std::size_t next_polled_ = 0;
    List<Ref<BlockedQueue>> queues_;
};

}  // namespace detail
CLWRAP_COMMAND_END
