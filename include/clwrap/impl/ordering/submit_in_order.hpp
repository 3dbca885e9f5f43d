#pragma once

#include "clwrap/impl/ordering/ordered_call.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline void note_untracked_uses(const Operation& operation) noexcept {
    for (const MemoryUse& use : operation.uses)
        use.memory->note_use(use.writes ? MemoryObject::written_untracked : MemoryObject::read_untracked);
}

/// Submits a launch of a queue that has all the work, without a record. Returns false, having done nothing, if the
/// queue has just lost that role.
inline bool submit_untracked(const Operation& operation, Ref<EventState>& event) {
    note_untracked_uses(operation);
    const UntrackedCall call(*operation.queue);
    if (!call.is_allowed()) return false;
    Operation untracked = operation;
    untracked.is_untracked = true;
    event = show_to_observers(untracked, 0);
    return true;
}

/// Submits a launch as one of its queue's series. Returns false, having enqueued nothing, if it needs a record of its
/// own.
inline bool submit_in_series(const Operation& operation, Ref<EventState>& event) {
    QueueState& queue = *operation.queue;
    if (operation.mode != Operation::Mode::silent || !operation.waits.empty() || queue.blocked.load() ||
        !operation.context->observers.empty() || !is_rarely_needed(queue))
        return false;
    List<DataAccess> accesses;
    for (const MemoryUse& use : operation.uses) {
        // The host waits for single commands, and closes no series.
        if (use.memory->host_address != nullptr) return false;
        if (use.region.bytes != 0) accesses.push_back(access_of(use));
    }
    Operation joined = operation;
    joined.series = operation.context->data_order->join_series(queue, accesses);
    const UntrackedCall call(queue);
    if (joined.series == 0 || !call.is_in_series(joined.series)) return false;
    event = hand_to_driver(joined);
    return true;
}

inline Ref<EventState> submit_in_order(const Operation& operation) {
    ContextState& context = *operation.context;
    QueueState& queue = *operation.queue;
    if (queue.manual_order || operation.is_empty) return show_to_observers(operation, 0);
    // On a queue that has all the work, a blocking command has nothing to wait for, and leaves nothing pending.
    if (operation.mode == Operation::Mode::blocking && (context.ordered_queues.load() == 1 || queue.untracked.load())) {
        note_untracked_uses(operation);
        return show_to_observers(operation, 0);
    }

    const bool may_go_untracked = operation.launch != nullptr && operation.shared_memory.empty();
    if (!may_go_untracked || !queue.untracked.load()) context.data_order->tidy(queue);
    Ref<EventState> event;
    if (may_go_untracked && (queue.untracked.load() ? submit_untracked : submit_in_series)(operation, event))
        return event;
    return OrderedCall(operation).run();
}

/// What ContextCode::submit does.
inline Ref<EventState> submit_operation(const Operation& operation) {
    throw_if(refusal_in_forked_child());
    const bool blocking = operation.mode == Operation::Mode::blocking;
    if (blocking) wait_on_host(*operation.context, *operation.queue, operation.waits);
    Ref<EventState> event = submit_in_order(operation);
    if (blocking && !operation.is_empty) after_wait(*operation.context);
    return event;
}

/// What ContextCode::await_host_memory does.
inline void await_conflicting_commands(ContextState& context, const HostUse& use) {
    DataOrder& order = *context.data_order;
    if (!order.has_accesses() || use.region.bytes == 0 || context.must_not_wait()) return;
    for (const Conflict& conflict : order.conflicts_with_host(access_of(use))) {
        RecordedCommand& earlier = *conflict.earlier;
        if (!can_wait_for(context, earlier)) continue;
        earlier.queue->flush();
        for (const EventRef& event : order.events_of(earlier)) {
            const cl_int code = wait_for(event->handle.get(), context.settings.sleeping_waits);
            if (code != CL_SUCCESS)
                throw_queue_error(context, earlier.queue.get(), code, {"waiting for ", earlier.name});
        }
    }
}

}  // namespace detail
CLWRAP_IMPL_END
