#pragma once

#include <cstddef>

#include "clwrap/impl/memory/context_memory.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Whether transfers to `device` are staged at all. One that shares the host's memory has no bus to keep busy.
inline bool stages_transfers(const ContextState& context, const DeviceState& device) noexcept {
    return context.settings.staging && (device.is_discrete_gpu() || context.settings.force_staging);
}

/// The Stager that should take `copy`, from or to `memory` on `queue`; null if the plain call should.
inline Stager* stager_for(const HostCopy& copy, const MemoryObject& memory, const QueueState& queue, bool blocking) {
    ContextState& context = *memory.context;
    if (!stages_transfers(context, *queue.device)) return nullptr;
    const StagingLimits limits = context.settings.force_staging ? StagingLimits::forcing() : StagingLimits();
    // Memory that lies on the host needs no pinned copy, and nor does a range that the driver has allocated.
    if (copy.bytes() < limits.smallest_in_loop || memory.host_address != nullptr || context.must_not_wait() ||
        context.memory->host_allocations.find(copy.host))
        return nullptr;
    // The data of an asynchronous transfer reaches the driver after later commands do. Drivers that move memory between
    // devices plan that in the order of the calls, and would take a stale copy for the newest.
    if (!blocking && (context.devices.size() != 1 || queue.device->quirks.flush_runs_commands)) return nullptr;
    Stager* const stager = context.memory->staging.stager(context, *queue.device, limits, copy.bytes());
    return stager != nullptr && stager->wants(copy, blocking) ? stager : nullptr;
}

/// The steps of `copy` through the driver's plain calls.
inline cl_int plain_steps(Steps& steps, const HostCopy& copy) {
    cl_int code = CL_SUCCESS;
    for (std::size_t done = 0; done != copy.bytes() && code == CL_SUCCESS;) {
        const HostCopy part = copy.part(done, SIZE_MAX);
        code = steps.add([&](const Step& step) { return part.enqueue(step); });
        done += part.bytes();
    }
    return code;
}

/// Transfers the first byte or pixel of `copy`. Unlike a marker, that waits for just what the whole transfer would, has
/// the driver allocate the memory, and draws the errors that the whole would. What it moves is moved again later.
inline cl_int first_element_step(Steps& steps, const HostCopy& copy, const Stager& stager) {
    const HostCopy first = copy.part(0, 1);
    // A read to pageable memory would take the driver ten times as long.
    return steps.add(
        [&](const Step& step) { return (copy.to_device() ? first : first.packed_at(stager.spare())).enqueue(step); });
}

inline cl_int blocking_staged_steps(Steps& steps, const HostCopy& copy, Stager& stager) {
    QueueState& queue = steps.queue();
    // Earlier commands end first, since they may still use the host's memory.
    cl_int code = queue.out_of_order    ? first_element_step(steps, copy, stager)
                  : queue.may_be_busy() ? queue.finish()
                                        : CL_SUCCESS;
    const auto enqueued = [&](cl_event native) {
        if (steps.context().observers.empty()) return;
        ignore_exceptions([&] {
            const EventRef event = new NativeEvent;
            event->handle = retained(native);
            steps.note_event(event);
        });
    };
    if (code != CL_SUCCESS || stager.move(copy, {queue.handle.get(), nullptr, enqueued}, code)) return code;
    return plain_steps(steps, copy);
}

/// Leaves `copy` to the Stager's threads, and keeps its place in the queue; see PendingCopy.
inline cl_int asynchronous_staged_steps(Steps& steps, const HostCopy& copy, Stager& stager) {
    QueueState& queue = steps.queue();
    const Ref<PendingCopy> pending = new PendingCopy;
    cl_int code = CL_SUCCESS;
    *pending->gate.receiver() = driver().CreateUserEvent(steps.context().handle.get(), &code);
    if (code != CL_SUCCESS) return plain_steps(steps, copy);
    pending->copy = copy;
    pending->memory = retained(copy.memory);
    pending->gate_may_fail_after_turn = !queue.device->quirks.failing_needs_held_event;
    if (!queue.out_of_order) {
        pending->in_order_queue = &queue;
        pending->previous = stager.last_on(queue);  // Before the first step, so it is sure to be earlier in the queue.
    }

    code = first_element_step(steps, copy, stager);
    if (code != CL_SUCCESS) return code;
    pending->turn = steps.last_event();
    // A driver may report the commands of one flush together, and the next one cannot end before this is reported.
    code = queue.flush();
    const auto hold_place = [&](const Step& step) {
        List<cl_event> waits(step.waits, step.waits + step.wait_count);
        waits.push_back(pending->gate.get());
        return driver().EnqueueMarkerWithWaitList(step.queue, static_cast<cl_uint>(waits.size()), waits.data(),
                                                  step.event);
    };
    if (code == CL_SUCCESS) code = steps.add(hold_place);
    if (code != CL_SUCCESS) {
        pending->open_gate(CL_COMPLETE);
        return plain_steps(steps, copy);
    }
    pending->place = steps.last_event();
    stager.add(pending);
    return CL_SUCCESS;
}

}  // namespace detail
CLWRAP_IMPL_END
