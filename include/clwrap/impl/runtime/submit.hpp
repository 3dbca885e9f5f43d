#pragma once

#include <cstddef>
#include <mutex>

#include "clwrap/impl/runtime/steps.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Runs a driver call, and again after emptying the pools if memory ran out. Drivers may allocate at first use.
inline cl_int retry_after_freeing_pools(ContextState& context, FunctionRef<cl_int()> call) {
    const cl_int code = call();
    const bool out_of_memory =
        code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY;
    return out_of_memory && context.code.free_pools(context) ? call() : code;
}

/// Tells the memory of `operation` what it must know before it can be freed or used again.
inline void note_uses(const Operation& operation, const Ref<EventState>& event) {
    for (const MemoryUse& use : operation.uses) {
        MemoryObject& memory = *use.memory;
        if ((!memory.borrowed && operation.context->observers.empty()) || !event || !event->blocker) continue;
        const std::lock_guard<std::mutex> lock(memory.mutex);
        List<Ref<EventState>>& uses = memory.blocked_uses;
        // Pruning only when the list is full keeps its cost constant for each use.
        const auto has_ended = [](const Ref<EventState>& earlier) {
            return status_of(earlier->native()) <= CL_COMPLETE;
        };
        if (uses.size() == uses.capacity()) uses.erase_if(has_ended);
        uses.push_back(event);
    }
}

inline Ref<EventState> hand_to_driver(const Operation& operation) {
    ContextState& context = *operation.context;
    CLWRAP_ASSERT(operation.added_waits <= operation.waits.size());
    CLWRAP_ASSERT((operation.launch != nullptr) == (operation.kind == Operation::Kind::launch));
    for (const MemoryUse& use : operation.uses) use.memory->note_use(operation.queue->bit());
    Ref<EventState> event;
    {
        Steps steps(operation);
        if (!operation.is_empty) {
            const cl_int code = retry_after_freeing_pools(context, [&] { return operation.enqueue(steps); });
            if (code != CL_SUCCESS) {
                throw_queue_error(
                    context, operation.queue, code,
                    {operation.name, operation.bytes == 0 ? "" : join({" of ", operation.bytes, " bytes"}), " on '",
                     operation.queue->device->name, "'"});
            }
        } else if (operation.mode == Operation::Mode::tracked ||
                   (operation.mode == Operation::Mode::silent && !operation.waits.empty())) {
            check(steps.add_marker(), "enqueueing a marker");
        }
        event = steps.finish(operation);
    }
    CLWRAP_ASSERT(event || operation.mode != Operation::Mode::tracked || operation.kind == Operation::Kind::internal);
    note_uses(operation, event);
    return event;
}

inline Ref<EventState> show_to_observers(const Operation& operation, std::size_t first) {
    const List<Ref<Observer>>& observers = operation.context->observers;
    if (first == observers.size()) return hand_to_driver(operation);
    return observers[first]->observe(operation,
                                     [first](const Operation& next) { return show_to_observers(next, first + 1); });
}

/// Waits for the pending transfers that conflict with `use`, before host memory is touched outside an operation.
inline void await_host_memory(ContextState& context, const HostUse& use) {
    context.code.await_host_memory(context, use);
}

/// The one way to the driver: orders `operation` by its data, shows it to the observers, and enqueues it. Returns its
/// event in Mode::tracked, and may in other modes. Throws if the driver refuses it, or an event that it waits for has
/// failed.
inline Ref<EventState> submit(const Operation& operation) { return operation.context->code.submit(operation); }

}  // namespace detail
CLWRAP_IMPL_END
