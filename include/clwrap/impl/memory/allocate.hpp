#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#ifndef _WIN32
#include <sys/resource.h>
#endif

#include "clwrap/detail/host_memory.hpp"
#include "clwrap/impl/memory/borrowed_memory.hpp"
#include "clwrap/impl/memory/native_buffers.hpp"
#include "clwrap/impl/runtime/submit.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

struct AllocationRequest {
    std::size_t count;
    std::size_t element;
    cl_mem_flags flags = CL_MEM_READ_WRITE;
    const void* host = nullptr;  // For CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, which take no margins.
    IdleBuffers* pool = nullptr;
    const QueueState* only_queue = nullptr;  // If it is known, the one queue whose commands will use the buffer.
    bool is_for_steps = false;               // Only the steps of an operation use it, so it takes no margins.
};

/// The bytes that the context's observers want before and after each buffer.
inline std::size_t wanted_margin(const ContextState& context) {
    std::size_t margin = 0;
    for (const Ref<Observer>& observer : context.observers) {
        if (observer->margin() > margin) margin = observer->margin();
    }
    return margin;
}

CLWRAP_DETAIL_IMPL inline Failure allocation_failure(const ContextState& context, const AllocationRequest& request,
                                                     cl_int code) {
    const DeviceState& device = context.device();
    // A count in the upper half of size_t is most likely a negative number that was converted.
    const std::string size = request.count > SIZE_MAX / 2 ? join({"was that -", 0 - request.count, "?"})
                             : request.count > SIZE_MAX / request.element
                                 ? "more bytes than a size_t can count"
                                 : join({request.count * request.element, " bytes"});
    const std::string message =
        join({"allocating ", request.count, " elements of ", request.element, " bytes (", size, ") on '", device.name,
              "' failed; its limit for one buffer is ", device.max_allocation, " bytes, of ", device.global_memory,
              " in all: ", error_message(code)});
    return code == CL_INVALID_BUFFER_SIZE ? make_error(ArgumentError(code, message)) : make_error(Error(code, message));
}

/// Whether idle buffers of `bytes` must give way, because they lie in the host's memory and the process has a limit on
/// that. A driver may allocate only when a command runs, and PoCL crashes if that fails.
inline bool pools_must_give_way([[maybe_unused]] const ContextState& context,
                                [[maybe_unused]] std::size_t bytes) noexcept {
#ifndef _WIN32
    constexpr std::size_t worth_asking = 64 << 10;
    if (bytes < worth_asking || !context.device().shares_memory) return false;
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        rlimit limit{};
        if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) return true;
    }
#endif
    return false;
}

/// Whether a buffer with `flags` is like any other of its access, so that a pool's will do and a write can fill it.
constexpr bool are_plain_flags(cl_mem_flags flags) noexcept {
    return (flags & ~cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | CL_MEM_COPY_HOST_PTR}) ==
           0;
}

/// Whether a buffer that the user has not asked a pool for goes through the context's own all the same.
inline bool counts_as_temporary(ContextState& context, const AllocationRequest& request, const Allocation& allocation) {
    // Below this size a CPU's allocator reuses memory by itself, and copies sooner than a queue starts.
    constexpr std::size_t smallest_copy_on_shared_memory = 32 << 20;
    const bool can_fill = request.host == nullptr ||
                          (context.device().quirks.queues_progress_apart &&
                           (!context.device().shares_memory || allocation.bytes >= smallest_copy_on_shared_memory));
    // With several devices, the driver would move the old contents to the one that uses the buffer next.
    return can_fill && are_plain_flags(request.flags) && allocation.margin == 0 && context.devices.size() == 1 &&
           context.memory->dropped_sizes.contains(allocation.bytes);
}

/// Chooses the pool of `allocation` and its capacity, and takes an idle buffer from there if it can.
inline void take_from_pool(ContextState& context, const AllocationRequest& request, Allocation& allocation) {
    ContextMemory& memory = *context.memory;
    allocation.is_temporary = request.pool == nullptr && counts_as_temporary(context, request, allocation);
    IdleBuffers* const pool = allocation.is_temporary ? memory.own_pool.get() : request.pool;
    // A temporary is not rounded up, so that its native() is no sub-buffer.
    const std::size_t capacity =
        allocation.is_temporary ? allocation.bytes : IdleBuffers::capacity_for(allocation.bytes);
    if (pool == nullptr || !pool->would_keep(capacity) || capacity > context.device().max_allocation) return;
    allocation.pool = pool;
    allocation.capacity = capacity;
    // First contents are written through another queue, and so need a buffer that no command has.
    const bool follows_queue =
        request.only_queue != nullptr && !request.only_queue->out_of_order && request.host == nullptr;
    const QueueState* const in_order = follows_queue ? request.only_queue : nullptr;
    // The commands that it may still have come before the new ones, but must also be awaited if none of those follows.
    if (in_order != nullptr) allocation.step_queue = in_order->progress;
    // To ask costs a marker, which a loop that makes a buffer from a small table for each launch would feel.
    const std::size_t spare =
        allocation.is_temporary && request.host != nullptr && capacity <= SmallUploads::largest ? 32 : 0;
    allocation.root = pool->take(context, capacity, allocation.access, in_order, spare);
    if (!allocation.root || request.host == nullptr) return;
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = context.service_queue(code);
    if (code == CL_SUCCESS)
        code = driver().EnqueueWriteBuffer(queue, allocation.root.get(), CL_TRUE, 0, allocation.bytes, request.host, 0,
                                           nullptr, nullptr);
    if (code == CL_SUCCESS && context.device().quirks.blocking_write_returns_early) code = driver().Finish(queue);
    if (code != CL_SUCCESS) allocation.root = {};
}

/// It may wait for the device, so the caller does not hold the context's lock.
inline Failure allocate(ContextState& context, const AllocationRequest& request, Ref<MemoryView>& view) {
    if (Failure refused = refusal_in_forked_child()) return refused;
    // No device has half the address space, and the rest keeps margins and rounding from overflowing.
    if (request.count > SIZE_MAX / 2 / request.element)
        return allocation_failure(context, request, CL_INVALID_BUFFER_SIZE);
    const std::size_t bytes = request.count * request.element;
    // The limit for one buffer is the driver's to enforce, as NVIDIA grants more. But it also grants what cannot exist.
    bool fits_a_device = false;
    for (std::size_t i = 0; i < context.devices.size(); ++i)
        fits_a_device = fits_a_device || bytes <= context.device(i).global_memory;
    if (!fits_a_device) return allocation_failure(context, request, CL_INVALID_BUFFER_SIZE);
    const Ref<Allocation> allocation = new Allocation;
    allocation->context = &context;
    allocation->access = access_in(request.flags);
    allocation->starts_unwritten = request.host == nullptr;
    if (bytes != 0) {
        // Observers reach margins from the host.
        constexpr cl_mem_flags host_limits = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
        if (request.host == nullptr && !request.is_for_steps && (request.flags & host_limits) == 0)
            allocation->margin = wanted_margin(context);
        allocation->capacity = allocation->bytes = bytes + 2 * allocation->margin;
        context.memory->dropped.wait_until_within_limit();
        if (request.host == nullptr || !context.must_not_wait()) take_from_pool(context, request, *allocation);
        if (!allocation->root && pools_must_give_way(context, allocation->capacity)) context.memory->clear_pools();
        const cl_int code = allocation->root ? CL_SUCCESS : retry_after_freeing_pools(context, [&] {
            cl_int created = CL_SUCCESS;
            *allocation->root.receiver() = driver().CreateBuffer(
                context.handle.get(), request.flags, allocation->capacity, const_cast<void*>(request.host), &created);
            return created;
        });
        if (code != CL_SUCCESS) return allocation_failure(context, request, code);
        if ((request.flags & CL_MEM_USE_HOST_PTR) != 0)
            allocation->host_address = allocation->host = static_cast<const char*>(request.host);
        for (const Ref<Observer>& observer : context.observers) {
            if (Failure failed = observer->allocated(*allocation)) return failed;
        }
    }
    view = new MemoryView(allocation.get(), allocation->margin, bytes);
    return {};
}

inline Ref<MemoryView> allocate(ContextState& context, const AllocationRequest& request) {
    Ref<MemoryView> view;
    throw_if(allocate(context, request, view));
    return view;
}

/// A buffer that only the steps of one operation on `queue` use. Its owner may drop it as soon as they are enqueued.
inline Ref<MemoryView> allocate_for_steps(ContextState& context, const QueueState& queue, AllocationRequest request) {
    request.is_for_steps = true;
    request.only_queue = &queue;
    Ref<MemoryView> view = allocate(context, request);
    view->allocation->step_queue = queue.progress;
    return view;
}

/// Frees the container of a buffer whose handle the user may still have, once the driver frees the buffer.
CLWRAP_DETAIL_IMPL inline void free_container_with_buffer(Allocation& allocation) {
    // The container's destructor is the user's code, which the driver's thread must not run. Until the callback has
    // run, it is leaked on any failure, which is the lesser evil.
    const auto free = [container = new OwnedContainer(std::move(allocation.container))](cl_int /*status*/) {
        delete container;
    };
    struct Callback {
        static void CL_CALLBACK run(cl_mem /*buffer*/, void* completion) {
            static_cast<Completion*>(completion)->post(CL_COMPLETE);
            release(static_cast<Completion*>(completion));
        }
    };
    auto* const completion = new Completion(allocation.context->callbacks, free);
    completion->add_owner();
    driver().SetMemObjectDestructorCallback(allocation.root.get(), Callback::run, completion);
}

/// Hands the memory of an allocation that is going to whoever has it next.
inline void pass_on_memory(Allocation& allocation) {
    ContextState& context = *allocation.context;
    ContextMemory& memory = *context.memory;
    if (allocation.borrowed) return_borrowed_memory(allocation);
    // Neither a wrapped buffer nor one on the user's memory takes memory that dropping it would free.
    const bool holds_memory = allocation.capacity != 0 && allocation.host == nullptr;
    if (!holds_memory && !allocation.record && !allocation.container) return;

    ContextLock lock = context.lock();
    Fence fence = commands_on(allocation);
    if (allocation.step_queue) fence.raise({allocation.step_queue, allocation.step_queue->last()});
    const NativeRecord* const record = allocation.record.get();
    if (record != nullptr && record->listed_in == nullptr && fence.poll(context) && record->sub_buffers.are_unheld())
        allocation.record = {};
    const bool can_be_reused = holds_memory && !allocation.record;
    lock.unlock();

    drop_memory(context, allocation.record, holds_memory ? allocation.capacity : 0, fence);
    if (allocation.container && allocation.exposed.load()) {
        free_container_with_buffer(allocation);
    } else if (allocation.container) {
        allocation.root = {};
        drop_container(context, allocation.container, allocation.host, allocation.bytes, fence);
    } else if (can_be_reused && allocation.pool) {
        const bool is_users_pool = allocation.pool.get() != memory.own_pool.get();
        if (!is_users_pool && pools_must_give_way(context, allocation.capacity)) return;
        // A BufferPool is likely to be asked again soon, and can hand this out only once a marker shows it to be free.
        if (!allocation.is_temporary && !allocation.step_queue) fence.request_marks(context);
        allocation.pool->give(std::move(allocation.root), allocation.capacity, allocation.access, std::move(fence));
    } else if (can_be_reused) {
        memory.dropped_sizes.add(allocation.bytes);
    }
}

inline void destroy_allocation(Allocation* allocation) noexcept {
    if (ContextState::is_in_forked_child()) return;
    CLWRAP_ASSERT(allocation->views.empty() && allocation->images.load() == 0);
    ContextState& context = *allocation->context;
    // What could not be handed on may go only once the device has done with it.
    if (allocation->root && !context.must_not_wait() && !ignore_exceptions([&] { pass_on_memory(*allocation); }) &&
        (allocation->host != nullptr || allocation->record))
        ignore_exceptions([&] { drain(context); });
    delete allocation;
}

}  // namespace detail
CLWRAP_COMMAND_END
