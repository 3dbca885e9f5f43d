#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "clwrap/impl/runtime/event_state.hpp"
#include "clwrap/impl/runtime/queue_setup.hpp"
#include "clwrap/queue.hpp"
#include "clwrap/span.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

struct Arguments;
struct KernelLaunch;
struct MemoryObject;
struct RepeatedAccess;
class Steps;

/// Bytes of a memory object: `slices` times `rows` runs of `bytes` each.
struct MemoryRegion {
    std::size_t offset = 0, bytes = 0;
    std::size_t rows = 1, row_pitch = 0;
    std::size_t slices = 1, slice_pitch = 0;
};

/// What an operation does with one region. A kernel's argument counts as read, and as written unless it is known not to
/// be.
struct MemoryUse {
    MemoryObject* memory;
    MemoryRegion region;
    bool reads, writes;
    /// The range of the sub-buffer that the driver is given for it. Without bytes: all of the memory.
    std::size_t handle_offset = 0, handle_bytes = 0;
    std::string_view slice_name{};       // Empty unless the user has given one.
    RepeatedAccess* repeated = nullptr;  // Where a launch leaves its record, for its repeats.
    std::size_t argument = 0;            // Its index, if the operation has arguments.
};

inline std::uintptr_t address_of(const void* pointer) noexcept { return reinterpret_cast<std::uintptr_t>(pointer); }

/// The host's side of a transfer. The region's offset is its address, and it has no bytes for any other operation.
struct HostUse {
    MemoryRegion region{};
    bool writes = false;  // The host's memory is written.
};

/// One thing that clwrap asks of a queue, as a value. submit() is the only way to the driver for it.
struct Operation {
    enum class Kind {
        transfer,  // A read, a write, a fill or a migration.
        copy,      // From the first of `uses` to the second.
        map,
        unmap,
        native,  // Another library's commands; see Steps::lend_queue().
        launch,
        marker,
        barrier,
        internal,  // An observer's own.
    };
    enum class Mode {
        silent,    // The caller needs no event.
        tracked,   // The caller takes the event.
        blocking,  // It has ended when submit() returns.
    };
    /// What a blocking operation would do if its steps were allowed to block; see Steps::may_block().
    enum class Blocking {
        several_calls,  // Nothing of use.
        one_call,       // Make one call of the driver's, which is faster than to wait for an event.
        staged,         // Move its data through pinned memory.
    };

    /// `add_steps` must outlive it.
    Operation(const char* title, Kind its_kind, Mode its_mode, ContextState& owner, QueueState& target,
              FunctionRef<cl_int(Steps&)> add_steps) noexcept
        : name(title), kind(its_kind), mode(its_mode), context(&owner), queue(&target), enqueue(add_steps) {}

    const char* name;  // In profiles and messages.
    Kind kind;
    Mode mode;
    ContextState* context;
    QueueState* queue;
    /// Adds the driver's commands, and returns their code. It is called again if memory ran out and could be freed.
    FunctionRef<cl_int(Steps&)> enqueue;

    span<const Event> waits{};
    span<const MemoryUse> uses{};
    std::size_t bytes = 0;  // Moved.
    bool is_empty = false;  // It has nothing to do but to wait, and `enqueue` is not called.
    Blocking blocking = Blocking::several_calls;
    HostUse host{};
    const FunctionRef<void(cl_int)>* explain_failure = nullptr;  // Throws a better error for the code of `enqueue`.

    const Arguments* arguments = nullptr;  // Of a launch, or of another library's commands.
    KernelLaunch* launch = nullptr;
    span<const HostUse> shared_memory{};   // The shared virtual memory that a launch names.
    const MemoryUse* variables = nullptr;  // Stands for the program-scope variables that a launch may touch.
};

/// The queue of `context` that a placement means.
inline Ref<QueueState> queue_for(ContextState& context, const Placement& placement) {
    if (!placement.on.queue) return context.default_queue();
    if (placement.on.context.get() != &context)
        throw_argument_error(CL_INVALID_CONTEXT, {"the queue given to on() belongs to another context"});
    return placement.on.queue;
}

/// Refuses events after which no command of `context` could run.
inline void check_waits(ContextState& context, span<const Event> waits) {
    for (const Event& event : waits) {
        const EventState& state = Internals::state(event);
        if (state.context.get() != &context)
            throw_argument_error(CL_INVALID_CONTEXT, {"an event given to after() belongs to another context"});
        const cl_int status = state.status();
        if (status < 0) throw_after_failed_event(status);
    }
}

/// Waits for the events and user events that a blocking command on `queue` would wait for. They may be producing the
/// host's data, and PoCL 3.1 hangs in a blocking call if one fails.
inline void wait_on_host(ContextState& context, QueueState& queue, span<const Event> waits) {
    refuse_in_forked_child();
    check_waits(context, waits);
    const AnnouncedWait announced(context);
    for (const Event& event : waits) {
        const cl_int code = Internals::state(event).wait();
        if (code != CL_SUCCESS) throw_after_failed_event(code);
        Internals::state(event).note_seen();
    }
    context.user_events->wait_until_command_can_run(queue);
    if (!queue.out_of_order) sleep_until_idle(context, queue);
}

}  // namespace detail
CLWRAP_COMMAND_END
