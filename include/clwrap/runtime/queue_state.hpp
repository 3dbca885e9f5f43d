#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "clwrap/device/device.hpp"
#include "clwrap/runtime/waiting.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A queue as its context keeps it. It does not own the context.
struct QueueState final : Counted {
    Handle<cl_command_queue> handle;
    DeviceState* device = nullptr;
    std::size_t device_index = 0;
    bool out_of_order = false;
    bool profiling = false;
    bool needs_marker_to_finish = false;

    // Launches have no events, so two counters tell whether anything may still be running.
    std::atomic<std::uint64_t> submitted{0};
    std::atomic<std::uint64_t> completed{0};
    std::atomic<bool> exposed{false};  // The user has the handle, and may enqueue unseen.

    // A gate is a user event that commands here wait on, directly or through other events. Drivers disagree on what
    // follows when one fails, so clwrap keeps track itself. The context's gate mutex guards these.
    std::atomic<bool> gated{false};  // There are gates, or a failure to report.
    std::vector<EventRef> gates;
    std::vector<EventRef> behind_gates;   // PoCL 3.1 aborts if it has to fail a command whose event nobody holds.
    std::vector<EventRef> barrier_gates;  // Those that hold up all later commands of an out-of-order queue.
    EventRef before_gates;                // A marker after the commands that no gate holds up.
    cl_int gate_failure = CL_SUCCESS;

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

    /// rusticl 22.3 waits only for what clFinish itself flushes, so there it is given something to flush.
    CLWRAP_NOINLINE cl_int finish() noexcept {
        const std::uint64_t count = submitted.load();
        cl_int code =
            needs_marker_to_finish ? driver().EnqueueMarkerWithWaitList(handle.get(), 0, nullptr, nullptr) : CL_SUCCESS;
        if (code == CL_SUCCESS) code = driver().Finish(handle.get());
        if (code == CL_SUCCESS) note_completed(count);
        return code;
    }

    /// A flushed marker after all commands so far; null on failure.
    CLWRAP_NOINLINE EventRef mark() const {
        EventRef marker = new SharedEvent;
        if (driver().EnqueueMarkerWithWaitList(handle.get(), 0, nullptr, marker->handle.receiver()) != CL_SUCCESS)
            return {};
        return flush() == CL_SUCCESS ? marker : EventRef();
    }

    /// Forgets the gates that have opened or failed, and returns whether one is still shut.
    CLWRAP_COLD bool settle_gates() {
        bool failed = false;
        for (std::size_t i = gates.size(); i-- > 0;) {
            const cl_int status = status_of(gates[i]->handle.get());
            if (status > CL_COMPLETE) continue;
            if (status < 0) gate_failure = status;
            failed = failed || status < 0;
            gates[i] = gates.back();
            gates.pop_back();
        }
        if (failed && device->is_pocl()) restore_order();
        if (gates.empty()) {
            behind_gates.clear();
            barrier_gates.clear();
            before_gates = {};
        }
        gated = !gates.empty() || gate_failure != CL_SUCCESS;
        return !gates.empty();
    }

    /// PoCL chains each command to the last one only, so those after a failed one no longer wait for earlier work.
    CLWRAP_COLD void restore_order() {
        std::vector<cl_event> pending;
        behind_gates.push_back(before_gates);
        for (const EventRef& event : behind_gates) {
            const cl_int status = event ? status_of(event->handle.get()) : CL_COMPLETE;
            if (status > CL_COMPLETE) pending.push_back(event->handle.get());
            // Earlier commands still point to a failed event, and touch it when they end, so it is never released.
            if (status < 0) retain_native(event->handle.get());
        }
        if (pending.empty() || out_of_order) return;
        const EventRef link = new SharedEvent;
        if (driver().EnqueueMarkerWithWaitList(handle.get(), static_cast<cl_uint>(pending.size()), pending.data(),
                                               link->handle.receiver()) == CL_SUCCESS)
            behind_gates.push_back(link);
    }
};

/// Adds those of `more` that have neither been completed nor failed. The caller holds the context's gate mutex.
CLWRAP_COLD inline void add_open_gates(std::vector<EventRef>& gates, const std::vector<EventRef>& more) {
    for (const EventRef& gate : more) {
        bool known = status_of(gate->handle.get()) <= CL_COMPLETE;
        for (const EventRef& other : gates) known = known || other.get() == gate.get();
        if (!known) gates.push_back(gate);
    }
}

}  // namespace detail
CLWRAP_NAMESPACE_END
