#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/device/device_state.hpp"
#include "clwrap/impl/device/newer_calls.hpp"
#include "clwrap/impl/runtime/native_event.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A queue as its context keeps it. It does not own the context.
struct QueueState final : Counted {
    static constexpr const char* kind = "Queue";

    Handle<cl_command_queue> handle;
    Ref<DeviceState> device;
    std::size_t device_index = 0;
    std::uint64_t number = 0;  // From 1, in the order in which the context got its queues.
    std::string name;          // Empty unless the user has given one.
    bool out_of_order = false;
    bool manual_order = false;
    bool profiling = false;  // The user has asked for times, so every command has them.

    // How a single launch is timed on a queue that is not profiling.
    bool may_be_timed = false;
    SetQueueProperty* set_property = nullptr;  // Switches timestamps on for that launch. Where that is null,
    Handle<cl_command_queue> timing_queue;     // it runs on this profiling queue instead, which is made at first need.
    std::mutex timing_mutex;

    // Launches have no events, so two counters tell whether anything may still be running.
    std::atomic<std::uint64_t> submitted{0};
    std::atomic<std::uint64_t> completed{0};
    std::atomic<bool> exposed{false};  // The user has the handle, and may enqueue unseen.

    std::atomic<bool> blocked{false};  // A command waits for an open user event, or a failure is still to be reported.
    std::atomic<bool> has_failed{false};  // A command has failed behind a user event, at some time.
    EventRef retirement_marker;           // After the last command, once no user holds the queue.

    // For order by data; see DataOrder.
    std::atomic<bool> untracked{false};         // Its launches need no record: it has manual order, or all the work.
    std::atomic<std::uint64_t> open_series{0};  // The number of the series that its launches may join; 0 for none.
    std::atomic<std::uint32_t> untracked_calls{0};                          // See UntrackedCall.
    std::atomic<std::uint64_t> takes_events_until{256}, last_needed_at{0};  // Values of `submitted`.
    EventRef last_marker;
    std::uint64_t last_marker_position = 0;

    /// Its bit in MemoryObject::uses. Every 62nd queue has the same.
    std::uint64_t bit() const noexcept { return std::uint64_t{4} << number % 62; }

    /// For messages: "queue 'upload'", or without a name, "queue 2".
    std::string description() const { return name.empty() ? join({"queue ", number}) : join({"queue '", name, "'"}); }

    bool may_be_busy() const noexcept { return exposed.load() || submitted.load() != completed.load(); }
    /// Counts a command that the driver has taken, and returns its position in the queue, from 1.
    std::uint64_t note_submitted() noexcept { return submitted.fetch_add(1, std::memory_order_relaxed) + 1; }
    /// Notes that the first `count` commands have ended.
    void note_completed(std::uint64_t count) noexcept {
        CLWRAP_ASSERT(count <= submitted.load());
        std::uint64_t seen = completed.load();
        while (seen < count && !completed.compare_exchange_weak(seen, count)) {
        }
    }

    cl_int flush() const noexcept {
        if ((blocked.load() && device->quirks.flush_runs_commands) || driver_has_ended().load()) return CL_SUCCESS;
        return driver().Flush(handle.get());
    }

    cl_int finish() noexcept {
        const std::uint64_t count = submitted.load();
        Handle<cl_event> marker;
        cl_int code = device->quirks.blocking_calls_return_early
                          ? driver().EnqueueMarkerWithWaitList(handle.get(), 0, nullptr, marker.receiver())
                          : CL_SUCCESS;
        if (code == CL_SUCCESS) code = driver().Finish(handle.get());
        if (code == CL_SUCCESS && marker) wait_for(marker.get(), false);
        if (code == CL_SUCCESS) note_completed(count);
        return code;
    }

    /// Whether a marker's wait list may grow. On an out-of-order queue only an empty one stands for all commands.
    bool marker_may_wait_for_more(const List<cl_event>& events) const noexcept {
        return !out_of_order || !events.empty();
    }

    /// A flushed marker that waits for `events`, or without any, for all commands so far. Null on failure.
    EventRef mark(const List<cl_event>& events = {}) const {
        EventRef marker = new NativeEvent;
        if (driver().EnqueueMarkerWithWaitList(handle.get(), static_cast<cl_uint>(events.size()),
                                               events.empty() ? nullptr : events.data(),
                                               marker->handle.receiver()) != CL_SUCCESS)
            return {};
        return flush() == CL_SUCCESS ? marker : EventRef();
    }
};

/// Lives while a launch without a record of its own is being enqueued, so that the thread that ends such launches can
/// wait for it.
class UntrackedCall {
public:
    CLWRAP_DETAIL_INLINE explicit UntrackedCall(QueueState& queue) noexcept : queue_(queue) {
        ++queue_.untracked_calls;
    }
    UntrackedCall(const UntrackedCall&) = delete;
    UntrackedCall& operator=(const UntrackedCall&) = delete;
    CLWRAP_DETAIL_INLINE ~UntrackedCall() { --queue_.untracked_calls; }

    /// False if the untracked launches have ended already.
    CLWRAP_DETAIL_INLINE bool is_allowed() const noexcept { return queue_.untracked.load(); }
    /// False if that series has ended already.
    bool is_in_series(std::uint64_t number) const noexcept { return queue_.open_series.load() == number; }

private:
    QueueState& queue_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
