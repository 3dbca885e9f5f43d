#pragma once

#include "clwrap/impl/runtime/steps.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

inline bool is_lack_of_memory(cl_int code) noexcept {
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY;
}

/// Runs a driver call, and again after emptying the pools if memory ran out. Drivers may allocate at first use. The
/// caller does not hold the context's lock.
inline cl_int retry_after_freeing_pools(ContextState& context, FunctionRef<cl_int()> call) {
    const cl_int code = call();
    return is_lack_of_memory(code) && context.code.free_pools(context) ? call() : code;
}

/// Waits for the pending commands that conflict with `use`, before host memory is touched outside an operation. With
/// `queue`, it waits for those that a command of that queue would follow.
inline void await_host_memory(ContextState& context, const HostUse& use, const QueueState* queue = nullptr) {
    context.code.await_host_memory(context, use, queue);
}

/// The one way to the driver: shows `operation` to the observers, orders it by its data, and enqueues it, as one
/// command to all other threads. Returns its event in Mode::tracked, and may in other modes. Throws if the driver
/// refuses it, or an event that it waits for has failed.
inline Ref<EventState> submit(const Operation& operation) { return operation.context->code.submit(operation); }

inline Event as_event(const Ref<EventState>& event) { return Internals::make<Event>(event); }

/// Queue::marker() and Queue::barrier().
inline Event submit_marker(ContextState& context, QueueState& queue, span<const Event> waits, bool is_barrier = false) {
    const auto enqueue = [&](Steps& steps) {
        if (!is_barrier) return steps.add_marker();
        const cl_int code = steps.enqueue(driver().EnqueueBarrierWithWaitList);
        if (code == CL_SUCCESS && queue.out_of_order) queue.last_barrier = steps.last_event();
        return code;
    };
    Operation operation(is_barrier ? "a barrier" : "a marker",
                        is_barrier ? Operation::Kind::barrier : Operation::Kind::marker, Operation::Mode::tracked,
                        context, queue, enqueue);
    operation.waits = waits;
    return as_event(submit(operation));
}

}  // namespace detail
CLWRAP_COMMAND_END
