#pragma once

#include <cstddef>

#include "clwrap/impl/memory/context_memory.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Whether transfers to `device` are staged at all. One that shares the host's memory has no bus to keep busy.
inline bool stages_transfers(const ContextState& context, const DeviceState& device) noexcept {
    return context.settings.staging && (device.is_discrete_gpu() || context.settings.force_staging);
}

/// The Stager that should take a blocking `copy`, from or to `memory` on `queue`; null if the plain call should.
inline Stager* stager_for(const HostCopy& copy, const MemoryObject& memory, const QueueState& queue) {
    ContextState& context = *memory.context;
    if (!stages_transfers(context, *queue.device)) return nullptr;
    const StagingLimits limits = context.settings.force_staging ? StagingLimits::forcing() : StagingLimits();
    // Memory that lies on the host needs no pinned copy, and nor does a range that the driver has allocated.
    if (copy.bytes() < limits.smallest_in_loop || memory.host_address != nullptr || context.must_not_wait() ||
        context.memory->host_allocations.find(copy.host))
        return nullptr;
    Stager* const stager = context.memory->staging.stager(context, limits, copy.bytes());
    return stager != nullptr && stager->wants(copy) ? stager : nullptr;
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

/// Moves `copy` through pinned memory. The steps may block, and no earlier command touches its host memory.
inline cl_int staged_steps(Steps& steps, const HostCopy& copy, Stager& stager) {
    const auto enqueued = [&](cl_event native) {
        if (steps.context().observers.empty()) return;
        ignore_exceptions([&] {
            const EventRef event = new NativeEvent;
            event->handle = retained(native);
            steps.note_event(event);
        });
    };
    cl_int code = CL_SUCCESS;
    return stager.move(copy, {steps.queue().handle.get(), enqueued}, code) ? code : plain_steps(steps, copy);
}

}  // namespace detail
CLWRAP_IMPL_END
