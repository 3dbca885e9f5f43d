#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>

#include "clwrap/access.hpp"
#include "clwrap/impl/runtime/event_state.hpp"
#include "clwrap/impl/runtime/queue_setup.hpp"
#include "clwrap/queue.hpp"
#include "clwrap/span.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

struct KernelLaunch;
class Steps;

/// A buffer or an image of the driver's, as far as operations are concerned.
struct MemoryObject {
    Ref<ContextState> context;
    std::string name;  // Empty unless the user has given one.
    // What tells its bytes from others: where they lie in the host's memory if they do, and else the driver's object.
    const void* host_address = nullptr;
    cl_mem identity = nullptr;
    std::size_t bytes = 0;  // Of an image: its pixels without gaps.
    Access access = Access::read_write;
    bool starts_unwritten = false;     // Nobody has given it contents.
    std::atomic<bool> exposed{false};  // The user has a handle, so commands that clwrap cannot see may use it.
    bool borrowed = false;             // It lies in the user's memory, which must be free when the object goes.

    std::mutex mutex;  // Guards `blocked_uses`, and an Allocation's sub-buffers.
    List<Ref<EventState>>
        blocked_uses;  // If it is borrowed or observed: the operations that had to wait for a user event.
    Ref<ObserverNotes> notes;
    // The operations on it that have begun, under the mutex, and returned. An observer that asks for margins counts
    // them.
    std::atomic<std::uint64_t> operations_begun{0}, operations_returned{0};

    /// The QueueState::bit() of each queue that has had a command on it, and the two bits below for what launches may
    /// have done with it that order by data has no record of.
    std::atomic<std::uint64_t> uses{0};
    static constexpr std::uint64_t read_untracked = 1, written_untracked = 2;
    CLWRAP_DETAIL_INLINE void note_use(std::uint64_t bits) noexcept {
        if ((bits & ~uses.load(std::memory_order_relaxed)) != 0) uses |= bits;
    }

    /// The user has its handle, and so may wrap it as a second object, whose launches leave no mark here.
    void expose() noexcept {
        exposed = true;
        note_use(written_untracked);
    }
};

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
};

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
        launch,
        marker,
        barrier,
        internal,  // An observer's own.
    };
    enum class Mode {
        silent,    // The caller needs no event.
        tracked,   // The caller takes the event.
        blocking,  // The steps block. Events are awaited on the host first, since PoCL 3.1 hangs on a failed one.
    };

    const char* name;  // In profiles and messages.
    Kind kind;
    Mode mode;
    ContextState* context;
    QueueState* queue;
    span<const Event> waits;
    span<const MemoryUse> uses;
    std::size_t bytes;  // Moved.
    /// Adds the driver's commands, and returns their code. It is called again if memory ran out and could be freed.
    FunctionRef<cl_int(Steps&)> enqueue;
    bool is_empty = false;  // It has nothing to do but to wait, and `enqueue` is not called.
    KernelLaunch* launch = nullptr;
    HostUse host{};
    span<const HostUse> shared_memory{};  // The shared virtual memory that a launch names.

    // Set by order by data.
    std::size_t added_waits = 0;  // The first of `waits`, which the user did not ask for.
    bool is_untracked = false;    // A launch that has left no record, so that its repeats need none either.
    std::uint64_t series = 0;     // The series that a launch has joined, as its repeats on the same memory may; or 0.
};

/// The queue of `context` that a placement means.
inline Ref<QueueState> queue_for(ContextState& context, const Placement& placement) {
    if (!placement.on.queue) return context.default_queue.load();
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

/// Waits for the events and user events that a blocking command on `queue` would wait for.
inline void wait_on_host(ContextState& context, QueueState& queue, span<const Event> waits) {
    require_waiting_possible(context);
    check_waits(context, waits);
    for (const Event& event : waits) {
        const cl_int code = Internals::state(event).wait();
        if (code != CL_SUCCESS) throw_after_failed_event(code);
        Internals::state(event).note_seen();
    }
    context.user_events->wait_until_command_can_run(queue);
    if (!queue.out_of_order) sleep_until_idle(context, queue);
}

}  // namespace detail
CLWRAP_IMPL_END
