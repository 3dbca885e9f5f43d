#pragma once

#include <cstddef>
#include <mutex>
#include <thread>
#include <utility>

#include "clwrap/impl/runtime/user_events/blocked_queue.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

[[noreturn]] inline void throw_after_failed_event(cl_int status) {
    throw_error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                {"a command cannot run, because an event that it waits for has failed with ", error_message(status)});
}

/// Knows which commands of a context wait for which user events. After one fails, drivers abort, hang or report
/// success, so clwrap keeps track itself, and waits on the host before it lets a driver block. A context gets this
/// with its first user event.
class UserEvents final : public Counted {
public:
    using Lock = std::unique_lock<std::recursive_mutex>;

    UserEvents(cl_context context, const Quirks& quirks) noexcept : context_(context), quirks_(quirks) {}

    /// The blocker of a new user event, which only end() can end until poll() is called.
    static Ref<Blocker> add(const EventRef& user_event) {
        Ref<Blocker> blocker = new Blocker;
        blocker->open = 1;
        blocker->user_event = user_event;
        blocker->maker = std::this_thread::get_id();
        return blocker;
    }

    /// The blocker of a user event from elsewhere.
    Ref<Blocker> wrap(const EventRef& user_event) {
        const Lock held = lock();
        for (const Ref<Blocker>& known : polled_) {
            if (known->user_event->handle.get() == user_event->handle.get()) return known;
        }
        Ref<Blocker> blocker = add(user_event);
        blocker->maker = {};
        poll(blocker);
        return blocker;
    }

    /// From now on asks the driver whether this user event has ended, since someone else has its handle.
    void poll(const Ref<Blocker>& blocker) {
        const Lock held = lock();
        if (!is_open(blocker) || std::exchange(blocker->polled, true)) return;
        polled_.push_back(blocker);
        if (!quirks_.failures_corrupt_commands && !quirks_.fails_only_direct_waiters) return;
        // Commands there wait for events that only this class ends, so it must hear of the end without being called.
        keep_library_loaded(reinterpret_cast<AnyFunction>(&on_user_event));
        add_owner();
        const cl_int code =
            driver().SetEventCallback(blocker->user_event->handle.get(), CL_COMPLETE, on_user_event, this);
        if (code != CL_SUCCESS) remove_owner();
        check(code, "watching a user event");
    }

    /// Completes or fails a user event. Returns CL_INVALID_OPERATION if it has ended before.
    cl_int end(const Ref<Blocker>& blocker, cl_int status) {
        Lock held = lock();
        if (!is_open(blocker)) return CL_INVALID_OPERATION;
        // The driver may run callbacks within the call. They must get the right status, and what they enqueue must see
        // it.
        if (status < 0) tell_callbacks(blocker, status);
        if (!std::exchange(blocker->polled, true)) polled_.push_back(blocker);
        const cl_int code = driver().SetUserEventStatus(blocker->user_event->handle.get(), status);
        if (code != CL_SUCCESS && status < 0) tell_callbacks(blocker, CL_SUCCESS);

        if (code == CL_SUCCESS) settle(blocker, status);
        unlock_and_call_back(held);
        return code;
    }

    /// See Blocker::status().
    cl_int status(const Blocker& blocker) {
        Lock held = lock();
        const cl_int now = blocker.status();
        unlock_and_call_back(held);
        return now;
    }

    /// Waits until `blocker` has ended, and returns how.
    cl_int wait(const Blocker& blocker) {
        for (Pauses pauses;; pauses.sleep()) {
            const cl_int now = status(blocker);
            if (now <= CL_COMPLETE) return now;
        }
    }

    /// all_of(), under the mutex.
    Ref<Blocker> combine(const Blockers& parts) {
        const Lock held = lock();
        return all_of(parts);
    }

    /// The open user events that `blocker` stands for.
    Blockers open_events(const Ref<Blocker>& blocker) {
        const Lock held = lock();
        return open_user_events(blocker);
    }

    /// Fails the user events of `blocker` that clwrap made, for when an exception has skipped the code that would end
    /// them.
    void abandon(const Ref<Blocker>& blocker, bool only_this_threads) {
        for (const Ref<Blocker>& each : open_events(blocker)) {
            if (only_this_threads ? each->maker == std::this_thread::get_id() : each->maker != std::thread::id())
                end(each, CL_INVALID_EVENT);
        }
    }

    /// Runs `completion` if `blocker` fails, since some drivers then never call back. Returns the blocker's status.
    cl_int call_back_on_failure(Blocker& blocker, const Ref<Completion>& completion) {
        const Lock held = lock();
        if (blocker.open != 0) blocker.callbacks.push_back(completion);
        return blocker.status();
    }

    /// What holds up any command of `queue`, or only its barriers; null if nothing does.
    Ref<Blocker> blocker_of(const QueueState& queue, bool only_barriers = false) {
        const Lock held = lock();
        const BlockedQueue* const blocked = find(queue);
        if (blocked == nullptr) return {};
        const Ref<Blocker>& blocker = only_barriers ? blocked->of_barriers : blocked->of_any_command;
        return is_open(blocker) ? blocker : Ref<Blocker>();
    }

    /// Waits for all user events that hold `queue` up. Throws, once, if one has failed.
    void wait_until_unblocked(QueueState& queue) {
        while (const Ref<Blocker> blocker = blocker_of(queue)) wait(*blocker);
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

    /// Whether a user event holds `queue` up. If so, `events` become those of the commands that can end all the same.
    bool blocks(const QueueState& queue, List<EventRef>& events) {
        const Lock held = lock();
        if (!blocker_of(queue)) return false;
        events = find(queue)->unblocked_commands();
        return true;
    }

    /// See mark_unblocked_commands().
    bool mark_unblocked(const QueueState& queue, List<EventRef>& events) {
        const Lock held = lock();
        if (blocks(queue, events)) return false;
        events = {queue.mark()};
        return true;
    }

    /// QueueState::mark(), for a queue that may be blocked.
    EventRef mark(QueueState& queue) {
        const Lock held = lock();
        return blocker_of(queue) ? find(queue)->mark() : queue.mark();
    }

    /// For steps that saw no user event, on a queue that is blocked. An out-of-order queue runs them beside the blocked
    /// commands. On an in-order queue they may have come just after another thread's blocked command, and then wait for
    /// it.
    void note_steps_beside_blocked(const QueueState& queue, const List<EventRef>& steps) {
        const Lock held = lock();
        if (!blocker_of(queue)) return;
        for (const EventRef& step : steps) find(queue)->add(step, blocker_of(queue, queue.out_of_order));
    }

private:
    friend class BlockedCommand;

    /// Takes the mutex, and catches up with user events that were ended unseen.
    Lock lock() {
        Lock held(mutex_);
        for (std::size_t i = polled_.size(); i-- > 0;) {
            // Settling runs callbacks, which may have shortened the list.
            if (i >= polled_.size()) continue;
            const cl_int now = status_of(polled_[i]->user_event->handle.get());
            if (now <= CL_COMPLETE) settle(Ref<Blocker>(polled_[i]), now);
        }
        return held;
    }

    void unlock_and_call_back(Lock& held) {
        const List<Ref<Completion>> due = std::exchange(due_callbacks_, {});
        held.unlock();
        for (const Ref<Completion>& completion : due) completion->run(completion->failure);
    }

    /// Draws the consequences of the user events that have ended, and removes one owner of `events`.
    static void catch_up_and_release(UserEvents* events) noexcept {
        ignore_exceptions([&] {
            Lock held = events->lock();
            events->unlock_and_call_back(held);
        });
        release(events);
    }

    /// For clSetEventCallback. `self` comes with an owner.
    static void CL_CALLBACK on_user_event(cl_event /*event*/, cl_int /*status*/, void* self) noexcept {
        auto* const events = static_cast<UserEvents*>(self);
        if (!events->quirks_.locks_event_during_callback) return catch_up_and_release(events);
        // Catching up asks for this event's status, and may wait for a thread that does. So it must not hold this call.
        ignore_exceptions([&] { std::thread(catch_up_and_release, events).detach(); });
    }

    static void tell_callbacks(const Ref<Blocker>& user_event, cl_int failure) {
        for (const Ref<Blocker>& each : walk(user_event, &Blocker::dependents)) {
            for (const Ref<Completion>& completion : each->callbacks) completion->failure = failure;
        }
    }

    /// Draws the consequences of a user event that has ended in the driver.
    void settle(const Ref<Blocker>& user_event, cl_int status) {
        if (!is_open(user_event)) return;
        polled_.erase(polled_.find_if([&](const Ref<Blocker>& each) { return each.get() == user_event.get(); }));
        // A queue still waits for its other user events, which its failed blocker will no longer lead to.
        List<Blockers> others;
        if (status < 0) {
            tell_callbacks(user_event, status);
            for (const Ref<BlockedQueue>& blocked : queues_) {
                others.push_back(open_user_events(blocked->of_any_command));
                others.push_back(open_user_events(blocked->of_barriers));
            }
        }
        const Blockers ended = end_blocker(user_event, status);
        for (std::size_t i = 0; status < 0 && i < queues_.size(); ++i) {
            const Ref<Blocker>& blocker = queues_[i]->of_any_command;
            if (blocker && blocker->status() < 0) queues_[i]->recover(status, others[2 * i], others[2 * i + 1]);
        }
        for (const Ref<Blocker>& each : ended) {
            for (const Ref<Completion>& completion : std::exchange(each->callbacks, {})) {
                if (status < 0) due_callbacks_.push_back(completion);
            }
            const Handle<cl_event> extra = std::move(each->extra_wait_event);
            if (extra && !each->user_event) driver().SetUserEventStatus(extra.get(), status);
        }
        drop_unblocked_queues();
    }

    void drop_unblocked_queues() {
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
    std::recursive_mutex mutex_;  // Recursive because ending a user event runs callbacks, which may enqueue.
    Blockers polled_;
    List<Ref<BlockedQueue>> queues_;
    List<Ref<Completion>> due_callbacks_;
};

}  // namespace detail
CLWRAP_IMPL_END
