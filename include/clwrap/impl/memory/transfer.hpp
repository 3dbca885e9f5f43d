#pragma once

#include <atomic>
#include <exception>
#include <utility>

#include "clwrap/impl/memory/commands.hpp"
#include "clwrap/impl/memory/context_memory.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

struct TransferState final : Counted {
    static constexpr const char* kind = "Transfer";

    explicit TransferState(HostBytes& host)
        : container(with_code_kept(std::move(host.container))), owns_elements(host.owns_elements) {}

    ~TransferState() {
        if (event && !event->context->is_in_forked_child()) ignore_exceptions([&] { end(); });
    }

    Ref<EventState> event;
    OwnedContainer container;
    bool owns_elements;
    std::atomic<bool> event_taken{false};  // The user can order other commands after it.
    const int exceptions_at_start = std::uncaught_exceptions();

private:
    /// Returns when the device no longer needs anything that the user could free.
    void end() {
        ContextState& context = *event->context;
        // A blocked transfer may wait for a user event that is this thread's to end, later.
        if (owns_elements && (event_taken || event->is_blocked()) && event->status() > CL_COMPLETE) {
            const Ref<Retired> entry = new Retired(Fence(event->last));
            entry->container = std::move(container);
            return context.memory->retired.add(entry);
        }
        if (event->blocker && std::uncaught_exceptions() > exceptions_at_start)
            context.user_events()->abandon(event->blocker, false);
        // A failed wait proves nothing, so then all queues are drained.
        if (event->wait() != CL_SUCCESS) drain(context);
        event->note_seen();
    }
};

}  // namespace detail

namespace detail {

/// Starts a transfer through `enqueue`, whose Transfer then looks after `host`.
inline Transfer start_transfer(HostBytes& host, FunctionRef<Ref<EventState>()> enqueue) {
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
