#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <utility>

#include "clwrap/impl/memory/allocation.hpp"
#include "clwrap/impl/memory/commands.hpp"
#include "clwrap/impl/memory/staging.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

/// A read or a write of any shape, whose ranges have been checked.
struct TransferRequest {
    const char* name;
    HostCopy copy;     // Of a buffer, it has no `memory` yet, and its block lies in `view`.
    MemoryView* view;  // Null for an image.
    MemoryUse use;
    const Placement& placement;
    Operation::Mode mode;
    bool host_is_own = false;  // The host's side is clwrap's, and no other command touches it.
};

/// What ContextCode::transfer does: every read and write. A silent one blocks if it is staged.
inline Ref<EventState> run_transfer(const TransferRequest& asked) {
    ContextState& context = *asked.use.memory->context;
    const Ref<QueueState> queue = queue_for(context, asked.placement);
    const std::size_t bytes = asked.copy.bytes();
    Stager* const stager = asked.mode == Operation::Mode::tracked || asked.host_is_own
                               ? nullptr
                               : stager_for(asked.copy, *asked.use.memory, *queue);
    const auto enqueue = [&](Steps& steps) {
        HostCopy copy = asked.copy;
        if (asked.view != nullptr) {
            const BufferPosition start = asked.view->start();
            copy.memory = start.buffer;
            copy.block.origin.at[0] += start.offset;
        }
        return stager != nullptr && steps.may_block() ? staged_steps(steps, copy, *stager) : plain_steps(steps, copy);
    };
    Operation operation(asked.name, Operation::Kind::transfer,
                        stager != nullptr ? Operation::Mode::blocking : asked.mode, context, *queue, enqueue);
    operation.waits = asked.placement.waits;
    operation.uses = {&asked.use, 1};
    operation.bytes = bytes;
    operation.is_empty = bytes == 0;
    if (bytes != 0 && !asked.host_is_own) operation.host = asked.copy.host_use();
    if (stager != nullptr) {
        operation.blocking = Operation::Blocking::staged;
    } else if (bytes != 0 && (asked.copy.block.region.at[2] == 1 || asked.copy.part(0, SIZE_MAX).bytes() == bytes)) {
        operation.blocking = Operation::Blocking::one_call;
    }
    return submit(operation);
}

inline Ref<EventState> transfer(const TransferRequest& asked) {
    return asked.use.memory->context->code.transfer(asked);
}

/// Reads or writes `bytes` bytes of `view`, from its byte `offset` on.
inline Ref<EventState> transfer_range(MemoryView& view, Direction direction, const void* host, std::size_t offset,
                                      std::size_t bytes, const Placement& placement,
                                      Operation::Mode mode = Operation::Mode::blocking, bool host_is_own = false) {
    const bool writing = direction == Direction::to_device;
    HostCopy copy;
    copy.direction = direction;
    copy.block.origin.at[0] = offset;
    copy.block.region = {{bytes, 1, 1}};
    return transfer({writing ? "write" : "read", copy.packed_at(static_cast<char*>(const_cast<void*>(host))), &view,
                     view.use(offset, bytes, !writing, writing), placement, mode, host_is_own});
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

/// Starts a transfer through `enqueue`, whose Transfer then looks after `host`.
inline Transfer start_transfer(ContextState& context, HostBytes& host, FunctionRef<Ref<EventState>()> enqueue) {
    // A loop that hands over containers and never waits would otherwise come to hold them all.
    if (host.owns_elements) context.memory->dropped.wait_until_within_limit();
    const Ref<TransferState> transfer = new TransferState(host);
    transfer->event = enqueue();
    transfer->event->queue->flush();  // So that it overlaps with what the host does next. Any wait flushes too.
    return Internals::make<Transfer>(transfer);
}

/// Refuses a placement in which no command could run, before a temporary container is taken from its owner.
inline void check_placement(ContextState& context, const Placement& placement) {
    queue_for(context, placement);
    check_waits(context, placement.waits);
}

}  // namespace detail

CLWRAP_API void Transfer::wait() const { detail::as_event(state().event).wait(); }

CLWRAP_API Event Transfer::event() const {
    state().event_taken = true;
    return detail::as_event(state().event);
}

CLWRAP_API cl_event Transfer::native() const { return detail::as_event(state().event).native(); }

CLWRAP_IMPL_END
