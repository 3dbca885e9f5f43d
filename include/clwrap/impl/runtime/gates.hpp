#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "clwrap/impl/runtime/failing_waits.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// A gate is a user event that a queue's commands wait on, directly or through other events. Drivers disagree on what
// follows when one fails, so clwrap keeps track itself.

using GateLock = std::unique_lock<std::recursive_mutex>;

/// Adds those of `more` that have neither been completed nor failed. The caller holds the gate mutex.
inline void add_shut_gates(std::vector<EventRef>& gates, const std::vector<EventRef>& more) {
    for (const EventRef& gate : more) {
        bool known = status_of(gate->handle.get()) <= CL_COMPLETE;
        for (const EventRef& other : gates) known = known || other.get() == gate.get();
        if (!known) gates.push_back(gate);
    }
}

/// QueueState::mark() for a queue with gates. The caller holds the gate mutex.
inline EventRef mark_behind_gates(QueueState& queue, std::vector<cl_event> waits) {
    if (queue.marker_may_wait_for_more(waits)) add_echoes(waits, queue.gates.shut);
    EventRef marker = queue.mark(waits);
    if (marker) queue.gates.behind.push_back(marker);
    return marker;
}

/// Takes note that `command` of `queue` waits on `gates`. The caller holds the gate mutex.
inline void hold_up(QueueState& queue, const EventRef& command, const std::vector<EventRef>& gates) {
    const std::size_t known = queue.gates.shut.size();
    add_shut_gates(queue.gates.shut, gates);
    queue.gates.behind.push_back(command);
    queue.gated = true;
    if (!queue.out_of_order || !queue.device->is_pocl() || queue.gates.shut.size() == known) return;
    // What waits for the whole queue has no list for echoes. It finds this marker beside the command instead.
    std::vector<cl_event> waits;
    for (const EventRef& gate : queue.gates.shut) waits.push_back(gate->handle.get());
    mark_behind_gates(queue, std::move(waits));
}

/// For the steps of a command that saw no gates, but may have reached `queue` after another thread's gated one.
inline void hold_if_overtaken(QueueState& queue, const std::vector<EventRef>& steps) {
    if (!queue.gated.load()) return;
    const GateLock lock(*queue.gates.mutex);
    if (queue.gates.shut.empty()) return;
    for (const EventRef& step : steps) queue.gates.behind.push_back(step);
}

/// PoCL chains each command to the last one only, so those after a failed one no longer wait for earlier work.
inline void restore_order(QueueState& queue) {
    std::vector<cl_event> pending;
    queue.gates.behind.push_back(queue.gates.before);
    for (const EventRef& event : queue.gates.behind) {
        const cl_int status = event ? status_of(event->handle.get()) : CL_COMPLETE;
        if (status > CL_COMPLETE) pending.push_back(event->handle.get());
        // Earlier commands still point to a failed event, and touch it when they end, so it is never released.
        if (status < 0) retain_native(event->handle.get());
    }
    if (!pending.empty() && !queue.out_of_order) mark_behind_gates(queue, std::move(pending));
}

/// Forgets the gates that have opened or failed, and returns whether one is still shut. The caller holds the gate
/// mutex.
inline bool settle_gates(QueueState& queue) {
    Gates& gates = queue.gates;
    bool failed = false;
    for (std::size_t i = gates.shut.size(); i-- > 0;) {
        const cl_int status = status_of(gates.shut[i]->handle.get());
        if (status > CL_COMPLETE) continue;
        if (status < 0) gates.failure = status;
        failed = failed || status < 0;
        gates.shut[i] = gates.shut.back();
        gates.shut.pop_back();
    }
    if (failed && queue.device->is_pocl()) restore_order(queue);
    if (gates.shut.empty()) {
        gates.behind.clear();
        gates.of_barriers.clear();
        gates.before = {};
    }
    queue.gated = !gates.shut.empty() || gates.failure != CL_SUCCESS;
    return !gates.shut.empty();
}

/// Whether a wait for `queue` might never end: it waits on a user event, or this is a driver's callback.
inline bool must_not_wait_for(QueueState& queue) {
    if (inside_driver_callback() || !queue.gated.load()) return inside_driver_callback();
    const GateLock lock(*queue.gates.mutex);
    return settle_gates(queue);
}

[[noreturn]] inline void fail_after_event(cl_int status) {
    throw_error(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
         {"a command cannot run, because an event that it waits for has failed with ", error_message(status)});
}

/// Waits on the host for the user events that hold `queue` up, and reports once if one has failed.
inline void pass_gates(QueueState& queue) {
    GateLock lock(*queue.gates.mutex);
    while (settle_gates(queue)) {
        const EventRef gate = queue.gates.shut.back();
        lock.unlock();
        wait_for(gate->handle.get(), true);
        lock.lock();
    }
    const cl_int failure = std::exchange(queue.gates.failure, CL_SUCCESS);
    queue.gated = false;
    lock.unlock();
    if (failure == CL_SUCCESS) return;
    queue.finish();
    fail_after_event(failure);
}

/// Waits on the host for the user events that barriers of an out-of-order `queue` wait on.
inline void pass_barrier_gates(QueueState& queue) {
    std::vector<EventRef> gates;
    {
        const GateLock lock(*queue.gates.mutex);
        add_shut_gates(gates, queue.gates.of_barriers);
    }
    for (const EventRef& gate : gates) {
        const cl_int code = wait_for(gate->handle.get(), true);
        if (code != CL_SUCCESS) fail_after_event(code);
    }
}

/// Waits for the commands of `queue` that were enqueued before any gate.
inline void finish_up_to_gates(QueueState& queue, bool sleeping) {
    GateLock lock(*queue.gates.mutex);
    const EventRef marker = queue.gates.before;
    lock.unlock();
    if (marker) wait_for(marker->handle.get(), sleeping);
}

/// For a failure that the user has been told of through an event.
inline void forget_gate_failure(QueueState& queue) {
    GateLock lock(*queue.gates.mutex);
    const bool shut = settle_gates(queue);
    const bool failed = std::exchange(queue.gates.failure, CL_SUCCESS) != CL_SUCCESS;
    queue.gated = shut;
    lock.unlock();
    // Until its queue has drained, NVIDIA fails new commands too.
    if (failed && !shut && !inside_driver_callback()) queue.finish();
}

}  // namespace detail
CLWRAP_NAMESPACE_END
