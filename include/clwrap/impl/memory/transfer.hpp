#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <utility>

#include "clwrap/impl/memory/allocation.hpp"
#include "clwrap/impl/memory/commands.hpp"

CLWRAP_COMMAND_BEGIN

namespace detail {

/// A read or a write of any shape, whose ranges have been checked.
struct TransferRequest {
    const char* name;
    HostCopy copy;     // Of a buffer, it has no `memory` yet, and its block lies in `view`.
    MemoryView* view;  // Null for an image.
    MemoryUse use;
    const Placement& placement;
    Operation::Mode mode = Operation::Mode::blocking;
    bool host_is_own = false;  // The host's side is clwrap's, and no other command touches it.
};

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

/// What ContextCode::transfer does: every read and write. A silent one blocks if it is staged.
inline Ref<EventState> run_transfer(const TransferRequest& asked) {
    ContextState& context = *asked.use.memory->context;
    const Ref<QueueState> queue = queue_for(context, asked.placement);
    const std::size_t bytes = asked.copy.bytes();
    Stager& stager = context.memory->stager;
    // Memory that lies on the host needs no pinned copy, and nor does a range that the driver has allocated.
    const bool is_staged = asked.mode != Operation::Mode::tracked && !asked.host_is_own &&
                           stager.could_take(bytes, *queue->device) && asked.use.memory->host_address == nullptr &&
                           !context.must_not_wait() && !context.memory->host_allocations.find(asked.copy.host) &&
                           stager.wants(asked.copy);
    const auto enqueue = [&](Steps& steps) {
        HostCopy copy = asked.copy;
        if (asked.view != nullptr) {
            const BufferPosition start = asked.view->start();
            copy.memory = start.buffer;
            copy.block.origin.at[0] += start.offset;
        }
        return is_staged && steps.may_block() && stager.move(copy, steps) ? CL_SUCCESS : plain_steps(steps, copy);
    };
    Operation operation(asked.name, Operation::Kind::transfer, is_staged ? Operation::Mode::blocking : asked.mode,
                        context, *queue, enqueue);
    operation.waits = asked.placement.waits;
    operation.uses = {&asked.use, 1};
    operation.bytes = bytes;
    operation.is_empty = bytes == 0;
    if (bytes != 0 && !asked.host_is_own) operation.host = asked.copy.host_use();
    if (is_staged) {
        operation.blocking = Operation::Blocking::staged;
    } else if (bytes != 0 && (asked.copy.block.region.at[2] == 1 || asked.copy.part(0, SIZE_MAX).bytes() == bytes)) {
        operation.blocking = Operation::Blocking::one_call;
    }
    return submit(operation);
}

inline Ref<EventState> transfer(const TransferRequest& asked) {
    return asked.use.memory->context->code.transfer(asked);
}

/// For `bytes` bytes of `view`, from its byte `offset` on.
inline TransferRequest range_request(MemoryView& view, Direction direction, const void* host, std::size_t offset,
                                     std::size_t bytes, const Placement& placement) noexcept {
    const bool writing = direction == Direction::to_device;
    HostCopy copy;
    copy.direction = direction;
    copy.block.origin.at[0] = offset;
    copy.block.region = {{bytes, 1, 1}};
    return {writing ? "write" : "read", copy.packed_at(static_cast<char*>(const_cast<void*>(host))), &view,
            view.use(offset, bytes, !writing, writing), placement};
}

CLWRAP_API void transfer_elements(MemoryView& view, Direction direction, const void* host, std::size_t offset,
                                  std::size_t count, std::size_t element, const Placement& placement) {
    view.require_range(direction == Direction::to_device ? "a write" : "a read", offset, count, element);
    transfer(range_request(view, direction, host, offset * element, count * element, placement));
}

/// For a debugger to call, as cmake/clwrap_gdb.py does: Buffer::read() of `bytes` bytes from the view's byte `first`
/// on. Returns null, or why it failed, which is good until the next call.
inline const char* read_for_debugger(MemoryView* view, std::size_t first, std::size_t bytes, void* host) noexcept {
    static char reason[1024];
    const Failure failed = catch_errors([&] {
        transfer_elements(*view, Direction::to_host, host, first, bytes, 1, {});
        return Failure();
    });
    if (!failed) return nullptr;
    std::snprintf(reason, sizeof reason, "%s", failed->error().what());
    return reason;
}

struct TransferState final : Counted {
    static constexpr const char* kind = "Transfer";

    explicit TransferState(HostBytes& host)
        : container(with_code_kept(std::move(host.container))),
          elements(host.first),
          bytes(host.size),
          owns_elements(host.owns_elements) {}

    ~TransferState() {
        if (!event || event->context->is_in_forked_child()) return;
        if (!ignore_exceptions([&] { end(); })) ignore_exceptions([&] { event->wait(); });
    }

    Ref<EventState> event;
    OwnedContainer container;
    const void* elements;
    std::size_t bytes;
    bool owns_elements;
    std::atomic<bool> event_taken{false};  // The user can order other commands after it.
    const int exceptions_at_start = std::uncaught_exceptions();

private:
    /// Returns when the device no longer needs anything that the user could free.
    void end() {
        ContextState& context = *event->context;
        // A blocked transfer may wait for a user event that is this thread's to end, later.
        if (owns_elements && (event_taken || event->is_blocked() || context.must_not_wait()) &&
            event->status() > CL_COMPLETE) {
            QueueProgress& queue = *event->queue->progress;
            ContextLock lock = context.lock();
            if (event->position != 0 && !event->blocker) queue.add({event->position, event->last});
            Fence fence;
            fence.add({&queue, event->position != 0 ? event->position : queue.last()});
            lock.unlock();
            return drop_container(context, container, elements, bytes, fence);
        }
        if (event->blocker && std::uncaught_exceptions() > exceptions_at_start)
            context.user_events->abandon(event->blocker, false);
        // A failed wait proves nothing, so then all queues are drained.
        if (event->wait() != CL_SUCCESS) drain(context);
        event->note_seen();
    }
};

/// Starts a transfer, whose state then looks after `host`.
inline Ref<TransferState> start_transfer(TransferRequest asked, HostBytes& host) {
    // A loop that hands over containers and never waits would otherwise come to hold them all.
    if (host.owns_elements) asked.use.memory->context->memory->dropped.wait_until_within_limit();
    Ref<TransferState> started = new TransferState(host);
    asked.mode = Operation::Mode::tracked;
    started->event = transfer(asked);
    started->event->queue->flush();  // So that it overlaps with what the host does next. Any wait flushes too.
    return started;
}

/// Refuses a placement in which no command could run, before a temporary container is taken from its owner.
inline void check_placement(ContextState& context, const Placement& placement) {
    queue_for(context, placement);
    check_waits(context, placement.waits);
}

CLWRAP_API Ref<TransferState> start_transfer(MemoryView& view, Direction direction, FunctionRef<HostBytes()> take,
                                             std::size_t offset, std::size_t count, std::size_t element,
                                             const Placement& placement) {
    view.require_range(direction == Direction::to_device ? "a write" : "a read", offset, count, element);
    check_placement(*view.context, placement);
    HostBytes host = take();
    return start_transfer(range_request(view, direction, host.first, offset * element, host.size, placement), host);
}

}  // namespace detail

CLWRAP_API void Transfer::wait() const { detail::as_event(state().event).wait(); }

CLWRAP_API Event Transfer::event() const {
    state().event_taken = true;
    return detail::as_event(state().event);
}

CLWRAP_API cl_event Transfer::native() const { return detail::as_event(state().event).native(); }

CLWRAP_COMMAND_END
