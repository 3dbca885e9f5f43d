#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/impl/device/device_state.hpp"
#include "clwrap/impl/device/newer_calls.hpp"
#include "clwrap/impl/runtime/queue_progress.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// How single launches are timed on a queue that is not profiling; see add_timed_steps().
struct QueueTiming {
    SetQueueProperty* set_property = nullptr;  // Switches timestamps on for that launch. Where that is null,
    Handle<cl_command_queue> profiling_queue;  // it runs on this queue instead, which is made at first need.
};

/// What order by data knows of the other queues' need for this one; see ordering/launch_events.hpp.
struct QueueDemand {
    bool is_in_use = false;  // The user has made it or given it a command, and may give it more.
    std::uint64_t takes_events_until = 64, last_needed_at = 0;  // Positions.
    // The number of the in-order queue that has last waited for this one, and the position that it has waited for.
    std::uint64_t follower = 0, followed_to = 0;
};

/// A queue as its context keeps it. It does not own the context, whose lock guards what changes and is not atomic.
struct QueueState final : Counted {
    static constexpr const char* kind = "Queue";

    CLWRAP_DETAIL_IMPL QueueState() { progress->queue = this; }
    CLWRAP_DETAIL_IMPL ~QueueState() { progress->forget_queue(); }

    // These never change.
    Handle<cl_command_queue> handle;
    Ref<DeviceState> device;
    std::size_t device_index = 0;
    std::uint64_t number = 0;  // From 1, in the order in which the context got its queues; 0 for its own.
    std::string name;          // Empty unless the user has given one.
    bool out_of_order = false;
    bool manual_order = false;
    bool profiling = false;     // The user has asked for times, so every command has them.
    bool may_be_timed = false;  // Self-tuning may time a launch.

    const Ref<QueueProgress> progress = new QueueProgress;
    QueueTiming timing;
    QueueDemand demand;
    // Of an out-of-order queue, for run_native(): an in-order queue to lend in its place, and what that has to follow.
    Ref<QueueState> in_order_twin;
    EventRef last_barrier;

    std::atomic<bool> exposed{false};  // The user has the handle, and may enqueue unseen.
    std::atomic<int> lent{0};          // To how many functions of run_native(), which do the same while they run.
    std::atomic<bool> blocked{false};  // A command waits for an open user event, or a failure is still to be reported.
    std::atomic<bool> has_failed{false};  // A command has failed behind a user event, at some time.

    /// For messages: "queue 'upload'", or without a name, "queue 2".
    CLWRAP_DETAIL_IMPL std::string description() const {
        return number == 0    ? "the context's own queue"
               : name.empty() ? join({"queue ", number})
                              : join({"queue '", name, "'"});
    }

    bool takes_unseen_commands() const noexcept { return exposed.load() || lent.load() != 0; }

    bool may_be_busy() const noexcept { return takes_unseen_commands() || !progress->has_passed(progress->last()); }

    /// The position after all commands so far. Those that the user may have enqueued unseen count as one more.
    std::uint64_t position_so_far() const noexcept {
        return takes_unseen_commands() ? progress->advance() : progress->last();
    }

    CLWRAP_DETAIL_COMMAND cl_int flush() const noexcept {
        if ((blocked.load() && device->quirks.flush_runs_commands) || driver_has_ended().load()) return CL_SUCCESS;
        return driver().Flush(handle.get());
    }

    /// clFinish. The caller does not hold the context's lock.
    CLWRAP_DETAIL_COMMAND cl_int finish() const noexcept {
        const std::uint64_t position = progress->last();
        Handle<cl_event> marker;
        cl_int code = device->quirks.blocking_calls_return_early
                          ? driver().EnqueueMarkerWithWaitList(handle.get(), 0, nullptr, marker.receiver())
                          : CL_SUCCESS;
        if (code == CL_SUCCESS) code = driver().Finish(handle.get());
        if (code == CL_SUCCESS && marker) wait_for(marker.get(), false);
        if (code == CL_SUCCESS) progress->note_passed(position);
        return code;
    }

    /// Whether a marker's wait list may grow. On an out-of-order queue only an empty one stands for all commands.
    bool marker_may_wait_for_more(const List<cl_event>& events) const noexcept {
        return !out_of_order || !events.empty();
    }

    /// A flushed marker that waits for `events`, or without any, for all commands so far. Null on failure.
    CLWRAP_DETAIL_COMMAND EventRef enqueue_marker(const List<cl_event>& events = {}) const {
        EventRef marker = new NativeEvent;
        if (driver().EnqueueMarkerWithWaitList(handle.get(), static_cast<cl_uint>(events.size()),
                                               events.empty() ? nullptr : events.data(),
                                               marker->handle.receiver()) != CL_SUCCESS)
            return {};
        return flush() == CL_SUCCESS ? marker : EventRef();
    }

    /// The first mark at or after `position`, or else a new marker. No user event may hold the queue up. It has no
    /// event if the driver refuses the marker.
    CLWRAP_DETAIL_COMMAND QueueProgress::Mark mark(std::uint64_t position) const {
        QueueProgress::Mark found = progress->mark_from(position);
        if (found.event) return found;
        found = {progress->last(), enqueue_marker()};
        if (found.event) progress->add(found);
        return found;
    }
};

}  // namespace detail
CLWRAP_NAMESPACE_END
