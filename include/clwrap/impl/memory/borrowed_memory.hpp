#pragma once

#include <chrono>
#include <cstdint>
#include <exception>

#include "clwrap/impl/memory/allocation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Waits for the user events that hold up a command on borrowed memory.
///
/// One that this thread made may be this thread's to end, later, so that the wait could only deadlock. Nothing but time
/// tells that from an event that another thread is about to end. So after a while it fails, and the command never runs.
inline void wait_until_unblocked(ContextState& context, const Ref<Blocker>& blocker) {
    UserEvents& events = *context.user_events;
    if (std::uncaught_exceptions() > 0) events.abandon(blocker, true);
    if (Deadline(std::chrono::seconds(3)).poll([&] { return events.status(blocker) <= CL_COMPLETE; })) return;
    events.abandon(blocker, true);
    if (events.wait(blocker) == CL_COMPLETE) return;
    context.log.alert(
        {"a user event was made to fail: for 3 s it held up a command on a borrowed buffer that had gone, "
         "which would have used the host's memory later; end the event first, or keep the buffer"});
}

/// Makes borrowed memory the user's again: free of commands, and up to date.
inline void return_borrowed_memory(const Allocation& allocation) {
    ContextState& context = *allocation.context;
    for (;;) {
        Ref<Blocker> blocker;
        ContextLock lock = context.user_events->lock();
        context.data_order->host_memory.find_blocked({address_of(allocation.host), allocation.bytes},
                                                     [&](const RecordedAccess& use) { blocker = use.blocker; });
        lock.unlock();
        if (!blocker) break;
        wait_until_unblocked(context, blocker);
    }
    drain(context);
    for (const Ref<QueueState>& queue : context.queues()) {
        for (const Ref<Observer>& observer : context.observers) observer->queue_finished(*queue);
    }
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = allocation.access == Access::read_only ? nullptr : context.service_queue(code);
    // A device may keep its own copy. Reading a buffer into the memory that it lives on brings that back.
    if (queue != nullptr)
        driver().EnqueueReadBuffer(queue, allocation.root.get(), CL_TRUE, 0, allocation.bytes,
                                   const_cast<char*>(allocation.host), 0, nullptr, nullptr);
}

}  // namespace detail
CLWRAP_IMPL_END
