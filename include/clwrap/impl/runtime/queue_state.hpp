#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "clwrap/impl/device/device.hpp"
#include "clwrap/impl/runtime/waiting.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// What gates.hpp knows of the user events that hold up one queue.
struct Gates {
    std::recursive_mutex* mutex = nullptr;  // The context's gate mutex, which guards the rest.
    std::vector<EventRef> shut;
    std::vector<EventRef> of_barriers;  // Those that hold up all later commands of an out-of-order queue.
    std::vector<EventRef> behind;       // PoCL 3.1 aborts if it has to fail a command whose event nobody holds.
    EventRef before;                    // A marker after the commands that no gate holds up.
    cl_int failure = CL_SUCCESS;
};

/// A queue as its context keeps it. It does not own the context.
struct QueueState final : Counted {
    Handle<cl_command_queue> handle;
    DeviceState* device = nullptr;
    std::size_t device_index = 0;
    bool out_of_order = false;
    bool profiling = false;
    // rusticl 22.3's clFinish and blocking calls wait only for what they themselves flush, so there an event is
    // awaited.
    bool returns_early = false;

    // Launches have no events, so two counters tell whether anything may still be running.
    std::atomic<std::uint64_t> submitted{0};
    std::atomic<std::uint64_t> completed{0};
    std::atomic<bool> exposed{false};  // The user has the handle, and may enqueue unseen.

    std::atomic<bool> gated{false};  // There are gates, or a failure to report.
    Gates gates;

    EventRef farewell;  // A marker after the last command, once no user holds the queue.

    // The queue's track in a timeline, guarded by the recorder.
    std::uint64_t track = 0;
    std::int64_t track_end = 0;

    bool may_be_busy() const noexcept { return exposed.load() || submitted.load() != completed.load(); }
    void note_submitted() noexcept { submitted.fetch_add(1, std::memory_order_relaxed); }
    void note_completed(std::uint64_t count) noexcept {
        std::uint64_t seen = completed.load();
        while (seen < count && !completed.compare_exchange_weak(seen, count)) {
        }
    }

    /// Oclgrind runs commands inside clFlush, and would spin for ever on an open gate. Its waits need no flush.
    cl_int flush() const noexcept {
        if ((gated.load() && device->is_oclgrind()) || driver_has_ended().load()) return CL_SUCCESS;
        return driver().Flush(handle.get());
    }

    cl_int finish() noexcept {
        const std::uint64_t count = submitted.load();
        Handle<cl_event> marker;
        cl_int code = returns_early ? driver().EnqueueMarkerWithWaitList(handle.get(), 0, nullptr, marker.receiver())
                                    : CL_SUCCESS;
        if (code == CL_SUCCESS) code = driver().Finish(handle.get());
        if (code == CL_SUCCESS && marker) wait_for(marker.get(), false);
        if (code == CL_SUCCESS) note_completed(count);
        return code;
    }

    /// Whether a marker's wait list may grow. On an out-of-order queue only an empty one stands for all commands.
    bool marker_may_wait_for_more(const std::vector<cl_event>& events) const noexcept {
        return !out_of_order || !events.empty();
    }

    /// A flushed marker that waits for `events`, or without any, for all commands so far. Null on failure.
    EventRef mark(const std::vector<cl_event>& events = {}) const {
        EventRef marker = new SharedEvent;
        if (driver().EnqueueMarkerWithWaitList(handle.get(), static_cast<cl_uint>(events.size()),
                                               events.empty() ? nullptr : events.data(),
                                               marker->handle.receiver()) != CL_SUCCESS)
            return {};
        return flush() == CL_SUCCESS ? marker : EventRef();
    }
};

}  // namespace detail
CLWRAP_NAMESPACE_END
