#pragma once

#include <cstddef>
#include <utility>

#include "clwrap/impl/runtime/queue_state.hpp"
#include "clwrap/impl/runtime/user_events/blocker.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A flushed marker on `queue` that waits for `event`, if that is not null.
inline Handle<cl_event> mark_after(cl_command_queue queue, cl_event event) {
    Handle<cl_event> marker;
    cl_int code = driver().EnqueueMarkerWithWaitList(queue, event != nullptr ? 1 : 0,
                                                     event != nullptr ? &event : nullptr, marker.receiver());
    if (code == CL_SUCCESS) code = driver().Flush(queue);
    check(code, "waiting for a user event");
    return marker;
}

/// When a user event fails under an ordinary wait list, some drivers end the process, or run the command all the same.
/// This gives one blocked command a wait list, and if need be another queue, that its driver survives; see Quirks.
/// The caller holds the context's lock.
class SafeWaits {
public:
    /// One event that a command waits for.
    struct Wait {
        cl_event event;
        const Blocker* blocker;  // Null if nothing can make the event fail.
    };

    /// `blocker` must outlive it.
    SafeWaits(cl_context context, const QueueState& queue, const Ref<Blocker>& blocker) noexcept
        : context_(context), queue_(queue), blocker_(blocker) {}

    /// The wait list for the first step of a command, or for a marker or barrier.
    List<cl_event> first_waits(const List<Wait>& given, bool is_marker) {
        List<cl_event> waits;
        if (queue_.device->quirks.failures_corrupt_commands) return waits_that_fail_once(given, is_marker);
        waits.reserve(given.size());
        for (const Wait& wait : given) waits.push_back(wait.event);
        if (!is_marker || queue_.marker_may_wait_for_more(waits)) add_extra_waits(waits);
        return waits;
    }

    /// The queue that the steps go to.
    cl_command_queue queue() const noexcept { return left_own_queue_ ? side_queue_.get() : queue_.handle.get(); }

    /// After a step: makes `waits` the list for the next.
    void next_waits(List<cl_event>& waits) {
        if (!queue_.device->quirks.failures_corrupt_commands) return add_extra_waits(waits);
        if (left_own_queue_) mark_after(queue_.handle.get(), mark_after(side_queue_.get(), nullptr).get());
        waits.assign(1, single_event());
    }

    /// Adds what the driver needs on the list of every blocked command.
    void add_extra_waits(List<cl_event>& waits) {
        const Quirks& quirks = queue_.device->quirks;
        if (!quirks.queue_passes_user_events_on && blocker_) waits.push_back(single_event());
        if (!quirks.may_run_failing_command) return;
        // The driver runs a failing command if its wait list becomes empty before it has been failed. An event of
        // clwrap's own prevents that, since UserEvents ends it only after the driver has passed the failure on. It
        // cannot be used once other code may end a user event: this driver calls no callback on failure, to tell
        // UserEvents.
        if (blocker_ && !blocker_->polled) waits.push_back(own_event());
        // The user may take a handle at any time, so markers guard the list too. One that waits for a user event alone
        // fails with it, and while the driver handles one of the two, the other is still on the list. Only the nearest
        // user events get a marker, to keep lists short.
        constexpr std::size_t nearest = 8;
        for (const Ref<Blocker>& each : open_user_events(blocker_, nearest)) {
            if (!each->marker) each->marker = mark_after(make_queue().get(), each->user_event->handle.get());
            waits.push_back(each->marker.get());
        }
        // Any event on the list may end while the driver fails the command, and must not be freed then.
        if (!blocker_) return;
        for (cl_event event : waits) blocker_->held_waits.push_back(retained(event));
    }

private:
    /// A list on which at most single_event() can fail. Other events that can fail are awaited by markers, one each, on
    /// an in-order queue, which passes no failure on. For an out-of-order queue the command itself moves to that side
    /// queue, and markers that cannot fail keep its place in its own.
    List<cl_event> waits_that_fail_once(const List<Wait>& given, bool is_marker) {
        List<cl_event> waits;
        if (!queue_.out_of_order) {
            for (const Wait& wait : given) {
                if (wait.blocker == nullptr) {
                    waits.push_back(wait.event);
                } else if (!wait.blocker->user_event || wait.blocker->user_event->handle.get() != wait.event) {
                    mark_after(queue_.handle.get(), wait.event);
                }
            }
            waits.push_back(single_event());
            return waits;
        }
        side_queue_ = make_queue();
        for (const Wait& wait : given) mark_after(side_queue_.get(), wait.event);
        waited_ = mark_after(side_queue_.get(), nullptr);
        if (is_marker) {
            // It has no work to skip, and its blocker tells whoever waits for it of a failure.
            if (!given.empty()) waits.push_back(waited_.get());
            return waits;
        }
        mark_after(side_queue_.get(), mark_after(queue_.handle.get(), waited_.get()).get());
        left_own_queue_ = true;
        waits.push_back(single_event());
        return waits;
    }

    /// One user event that ends as the blocker does.
    cl_event single_event() { return blocker_->user_event ? blocker_->user_event->handle.get() : own_event(); }

    cl_event own_event() {
        cl_int code = CL_SUCCESS;
        if (!blocker_->own_event) *blocker_->own_event.receiver() = driver().CreateUserEvent(context_, &code);
        check(code, "waiting for a user event");
        return blocker_->own_event.get();
    }

    Handle<cl_command_queue> make_queue() const {
        cl_int code = CL_SUCCESS;
        Handle<cl_command_queue> made(driver().CreateCommandQueue(
            context_, queue_.device->id, queue_.profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &code));
        check(code, "waiting for a user event");
        return made;
    }

    cl_context context_;
    const QueueState& queue_;
    const Ref<Blocker>& blocker_;
    Handle<cl_command_queue> side_queue_;
    Handle<cl_event> waited_;
    bool left_own_queue_ = false;
};

}  // namespace detail
CLWRAP_IMPL_END
