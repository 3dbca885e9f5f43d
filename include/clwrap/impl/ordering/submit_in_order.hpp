#pragma once

#include <cstddef>

#include "clwrap/impl/ordering/ordered_call.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Whether a user event would hold up `operation` now: through its queue, its events, or a command on the same bytes.
CLWRAP_DETAIL_IMPL inline bool is_held_by_user_event(const Operation& operation) {
    ContextState& context = *operation.context;
    const ContextLock lock = context.user_events->lock();
    if (!context.user_events->blocks_any_queue() && operation.waits.empty()) return false;
    bool is_held = context.user_events->blocks(*operation.queue);
    for (const Event& event : operation.waits) is_held = is_held || Internals::state(event).is_blocked();
    const OperationAccesses accesses(operation);
    for (const Conflict& conflict :
         find_conflicts(context, accesses.all(), operation.queue, AccessTable::Own::if_out_of_order))
        is_held = is_held || conflict.earlier->is_blocked();
    return is_held;
}

/// The last part of submit(), after the observers.
inline Ref<EventState> hand_to_driver(const Operation& operation) {
    ContextState& context = *operation.context;
    CLWRAP_ASSERT((operation.launch != nullptr) == (operation.kind == Operation::Kind::launch));
    OrderedCall call(operation);
    // A transfer that fails half-way must not go on with the host's memory after its call. A finish() that the driver
    // refuses may not have waited, so it is tried once more.
    bool has_failed = true;
    const OnExit end_on_failure([&] {
        if (has_failed && call.has_enqueued() && !is_empty(operation.host.region) && !operation.queue->blocked.load() &&
            operation.queue->finish() != CL_SUCCESS)
            operation.queue->finish();
    });
    Ref<EventState> event;
    const cl_int code = retry_after_freeing_pools(context, [&] { return call.run(event); });
    if (code != CL_SUCCESS && operation.explain_failure != nullptr) (*operation.explain_failure)(code);
    if (code != CL_SUCCESS) {
        throw_queue_error(context, operation.queue, code,
                          {operation.name, operation.bytes == 0 ? "" : join({" of ", operation.bytes, " bytes"}),
                           " on '", operation.queue->device->name, "'"});
    }
    if (operation.mode == Operation::Mode::blocking && call.has_enqueued() && event)
        await_command(*event, {"the ", operation.name});
    has_failed = false;
    return event;
}

inline Ref<EventState> show_to_observers(const Operation& operation, std::size_t first) {
    const List<Ref<Observer>>& observers = operation.context->observers;
    if (first == observers.size()) return hand_to_driver(operation);
    return observers[first]->observe(operation,
                                     [first](const Operation& next) { return show_to_observers(next, first + 1); });
}

/// What ContextCode::submit does.
inline Ref<EventState> submit_operation(const Operation& operation) {
    refuse_in_forked_child();
    const bool blocking = operation.mode == Operation::Mode::blocking;
    if (blocking) wait_on_host(*operation.context, *operation.queue, operation.waits);
    Ref<EventState> event = show_to_observers(operation, 0);
    if (blocking && !operation.is_empty) after_wait(*operation.context);
    return event;
}

}  // namespace detail
CLWRAP_COMMAND_END
