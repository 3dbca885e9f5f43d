#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/runtime/queue_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

struct Allocation;
struct Arguments;
struct HostUse;
struct LaunchState;
struct Operation;
class Planner;
struct TransferRequest;

/// The functions of the executable or shared library that made a context, through which all others work on it.
///
/// That library stays loaded, so whatever these functions attach to the context outlives any other. They also spare a
/// file that only launches and reads from compiling the rest of the implementation, and they let the lower folders
/// reach the higher ones.
struct ContextCode {
    Ref<EventState> (*submit)(const Operation&);
    Ref<EventState> (*launch)(KernelState&, const LaunchState&, const Arguments&, bool tracked);
    Ref<EventState> (*transfer)(const TransferRequest&);
    void (*await_host_memory)(ContextState&, const HostUse&, const QueueState*);
    void (*finish_queue)(ContextState&, QueueState&);
    void (*wait_for_event)(const EventState&);

    /// Frees memory that was kept for commands which have ended since.
    void (*free_dropped)(ContextState&);
    /// Empties the pools. Returns whether they held anything.
    bool (*free_pools)(ContextState&);
    void (*destroy_allocation)(Allocation*) noexcept;
    void (*destroy_kernel)(KernelState*) noexcept;
    void (*destroy_context)(ContextState*) noexcept;

    Planner* (*make_planner)(KernelState&);
    /// The members of a kernel's struct with their offsets, for a message; empty if they are not known.
    std::string (*describe_struct)(const KernelState&, std::string_view type);
    void (*finish_work_at_exit)();
    /// Has every context forget the default queue of this thread when it ends.
    void (*forget_thread_at_exit)();
};

}  // namespace detail
CLWRAP_IMPL_END
