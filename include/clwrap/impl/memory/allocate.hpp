#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "clwrap/detail/host_memory.hpp"
#include "clwrap/impl/memory/borrowed_memory.hpp"
#include "clwrap/impl/memory/native_buffers.hpp"
#include "clwrap/impl/runtime/submit.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

struct AllocationRequest {
    std::size_t count;
    std::size_t element;
    cl_mem_flags flags = CL_MEM_READ_WRITE;
    const void* host = nullptr;  // For CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, which take no margins.
    IdleBuffers* pool = nullptr;
};

/// The bytes that the context's observers want before and after each buffer.
inline std::size_t wanted_margin(const ContextState& context) {
    std::size_t margin = 0;
    for (const Ref<Observer>& observer : context.observers) {
        if (observer->margin() > margin) margin = observer->margin();
    }
    return margin;
}

inline Failure allocation_failure(const ContextState& context, const AllocationRequest& request, cl_int code) {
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

/// Whether a buffer that the user has not asked a pool for goes through the context's own all the same.
inline bool counts_as_temporary(ContextState& context, const AllocationRequest& request, const Allocation& allocation) {
    // Below this size a CPU's allocator reuses memory by itself, and copies sooner than a queue starts.
    constexpr std::size_t smallest_copy_on_shared_memory = 32 << 20;
    const bool can_fill = request.host == nullptr ||
                          ((request.flags & CL_MEM_COPY_HOST_PTR) != 0 &&
                           (!context.device().shares_memory || allocation.bytes >= smallest_copy_on_shared_memory));
    // With several devices, the driver would move the old contents to the one that uses the buffer next.
    return can_fill && allocation.margin == 0 && context.devices.size() == 1 &&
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
    allocation.root = pool->take(context, memory.dropped, capacity, allocation.access);
    if (!allocation.root || request.host == nullptr) return;
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = context.service_queue(code);
    if (code == CL_SUCCESS)
        code = driver().EnqueueWriteBuffer(queue, allocation.root.get(), CL_TRUE, 0, allocation.bytes, request.host, 0,
                                           nullptr, nullptr);
    if (code != CL_SUCCESS || driver().Finish(queue) != CL_SUCCESS) allocation.root = {};
}

/// `within_command` is for the steps of an operation, which may hold locks and so must not wait.
inline Failure allocate(ContextState& context, const AllocationRequest& request, Ref<MemoryView>& view,
                        bool within_command = false) {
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
        if (request.host == nullptr && !within_command) allocation->margin = wanted_margin(context);
        allocation->capacity = allocation->bytes = bytes + 2 * allocation->margin;
        if (!within_command) context.memory->dropped.wait_until_within_limit();
        // In a callback a copy could not be waited for.
        if (!within_command && (request.host == nullptr || !context.must_not_wait()))
            take_from_pool(context, request, *allocation);
        const cl_int code = allocation->root ? CL_SUCCESS : retry_after_freeing_pools(context, [&] {
            cl_int created = CL_SUCCESS;
            *allocation->root.receiver() = driver().CreateBuffer(
                context.handle.get(), request.flags, allocation->capacity, const_cast<void*>(request.host), &created);
            return created;
        });
        if (code != CL_SUCCESS) return allocation_failure(context, request, code);
        if ((request.flags & CL_MEM_USE_HOST_PTR) != 0)
            allocation->host_address = allocation->host = static_cast<const char*>(request.host);
        allocation->identity = allocation->root.get();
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

/// A buffer that only the steps of one operation use. Its owner may drop it as soon as they are enqueued.
inline Ref<MemoryView> allocate_for_steps(Steps& steps, const AllocationRequest& request) {
    Ref<MemoryView> view;
    throw_if(allocate(steps.context(), request, view, true));
    view->allocation->note_use(steps.queue().bit());
    return view;
}

/// Buffer::borrow().
inline Ref<MemoryView> borrow_buffer(ContextState& context, HostBytes host, std::size_t element, Access access) {
    // A driver may take a copy at once.
    await_host_memory(context, {{reinterpret_cast<std::uintptr_t>(host.first), host.size}, false});
    Ref<MemoryView> view =
        allocate(context, {host.size / element, element, flags_for(access) | CL_MEM_USE_HOST_PTR, host.first});
    view->allocation->borrowed = !host.container;
    if (view->allocation->borrowed) ++context.callbacks->borrowed_buffers;
    view->allocation->container = with_code_kept(std::move(host.container));
    return view;
}

/// Frees the container of a buffer whose handle the user may still have, once the driver frees the buffer.
inline void free_container_with_buffer(Allocation& allocation) {
    struct Callback {
        static void CL_CALLBACK run(cl_mem /*buffer*/, void* container) {
            delete static_cast<OwnedContainer*>(container);
        }
    };
    // If the driver refuses, a leak is the lesser evil.
    driver().SetMemObjectDestructorCallback(allocation.root.get(), Callback::run,
                                            new OwnedContainer(std::move(allocation.container)));
}

/// Lets go of the sub-buffers of an allocation that is going. Returns false if commands still hold any. All are then
/// kept until those end, and keep the root: PoCL 7 uses freed memory if a command's end frees a buffer that has
/// sub-buffers.
inline bool release_sub_buffers(Allocation& allocation) {
    List<Handle<cl_mem>> sub_buffers = allocation.sub_buffers.take_all();
    if (sub_buffers.empty()) return true;
    ContextState& context = *allocation.context;
    const bool needs_fence = context.device().quirks.crashes_freeing_older_sub_buffer;  // See SubBuffers::give_back().
    const Ref<Retired> entry = new Retired(needs_fence ? Fence(context, allocation.uses.load()) : Fence());
    entry->sub_buffers = std::move(sub_buffers);
    if (entry->can_go()) return true;
    context.memory->retired.add(entry);
    return false;
}

/// Hands the memory of an allocation that is going to whoever has it next.
inline void pass_on_memory(Allocation& allocation) {
    ContextState& context = *allocation.context;
    ContextMemory& memory = *context.memory;
    if (allocation.borrowed) return return_borrowed_memory(allocation);
    const bool can_be_reused =
        release_sub_buffers(allocation) && !allocation.exposed.load() && !allocation.was_queried.load();
    // Neither a wrapped buffer nor one on a marked range takes memory that dropping it would free.
    if (allocation.capacity == 0 || (allocation.host != nullptr && !allocation.container)) return;
    List<LastUse> last_uses = memory.dropped.add(allocation.capacity, allocation.uses.load());
    if (allocation.container) {
        if (allocation.exposed.load()) return free_container_with_buffer(allocation);
        const Ref<Retired> entry = new Retired(Fence(context));
        entry->container = std::move(allocation.container);
        allocation.root = {};
        memory.retired.add(entry);
    } else if (can_be_reused && allocation.pool) {
        // A BufferPool is likely to be asked again soon, and can hand this out only once a marker shows it to be free.
        if (!allocation.is_temporary && !last_uses.empty()) memory.dropped.mark(context.queues());
        allocation.pool->give(std::move(allocation.root), allocation.capacity, allocation.access, std::move(last_uses));
    } else if (can_be_reused) {
        memory.dropped_sizes.add(allocation.bytes);
    }
}

inline void destroy_allocation(Allocation* allocation) noexcept {
    CLWRAP_ASSERT(allocation->views.empty() && allocation->images.load() == 0);
    if (allocation->root && !driver_has_ended().load()) ignore_exceptions([&] { pass_on_memory(*allocation); });
    if (allocation->borrowed) --allocation->context->callbacks->borrowed_buffers;
    delete allocation;
}

}  // namespace detail
CLWRAP_IMPL_END
