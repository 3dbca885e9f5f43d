#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <string>
#include <thread>
#include <utility>

#include "clwrap/impl/memory/allocation.hpp"
#include "clwrap/impl/memory/context_memory.hpp"
#include "clwrap/impl/runtime/submit.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The byte that guard zones hold.
constexpr unsigned char guard_pattern = 0xA5;

inline std::size_t guard_size(const ContextState& context) {
    std::size_t size = 4096;
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        if (context.device(i).alignment > size) size = context.device(i).alignment;
    }
    return size;
}

inline Failure fill_guard_zones(const Allocation& allocation) {
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = allocation.context->service_queue(code);
    const std::string pattern(allocation.guard, static_cast<char>(guard_pattern));
    for (const std::size_t offset : {std::size_t{0}, allocation.bytes - allocation.guard}) {
        if (code == CL_SUCCESS)
            code = driver().EnqueueWriteBuffer(queue, allocation.root.get(), CL_TRUE, offset, pattern.size(),
                                               pattern.data(), 0, nullptr, nullptr);
    }
    if (code == CL_SUCCESS) code = driver().Finish(queue);
    return code == CL_SUCCESS ? Failure() : make_driver_error(code, {"writing the guard zones of a buffer"});
}

struct AllocationRequest {
    std::size_t count;
    std::size_t element;
    cl_mem_flags flags = CL_MEM_READ_WRITE;
    const void* host = nullptr;  // For CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, which take no guard zones.
    IdleBuffers* pool = nullptr;
};

inline Failure allocation_failure(const ContextState& context, const AllocationRequest& request, cl_int code) {
    const DeviceState& device = context.device();
    const std::string size = request.count > SIZE_MAX / request.element
                                 ? "more bytes than a size_t can count"
                                 : join({request.count * request.element, " bytes"});
    const std::string message =
        join({"allocating ", request.count, " elements of ", request.element, " bytes (", size, ") on '", device.name,
              "' failed; its limit for one buffer is ", device.max_allocation, " bytes, of ", device.global_memory,
              " in all: ", error_message(code)});
    return code == CL_INVALID_BUFFER_SIZE ? make_error(ArgumentError(code, message)) : make_error(Error(code, message));
}

inline Failure allocate(ContextState& context, const AllocationRequest& request, Ref<MemoryView>& view) {
    // No device has half the address space, and the margin keeps guard zones and rounding from overflowing.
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
        if (context.settings.guard_zones && request.host == nullptr) allocation->guard = guard_size(context);
        allocation->capacity = allocation->bytes = bytes + 2 * allocation->guard;
        const std::size_t rounded = IdleBuffers::capacity_for(allocation->bytes);
        if (request.pool != nullptr && request.pool->would_keep(rounded) &&
            rounded <= context.device().max_allocation) {
            allocation->pool = request.pool;
            allocation->capacity = rounded;
            allocation->root = request.pool->take(rounded);
        }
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
        if (allocation->guard != 0) {
            if (Failure failed = fill_guard_zones(*allocation)) return failed;
        }
    }
    view = new MemoryView(allocation.get(), allocation->guard, bytes);
    return {};
}

inline Ref<MemoryView> allocate(ContextState& context, const AllocationRequest& request) {
    Ref<MemoryView> view;
    throw_if(allocate(context, request, view));
    return view;
}

/// The view of a native buffer. A sub-buffer is traced to its parent, because sub-buffers cannot nest.
inline Ref<MemoryView> wrap_buffer(Handle<cl_mem> handle, std::size_t element) {
    if (query<cl_mem_object_type>(handle.get(), CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
        throw_argument_error(CL_INVALID_MEM_OBJECT, {"this cl_mem is not a buffer; an image is wrapped by Image"});
    const auto bytes = query<std::size_t>(handle.get(), CL_MEM_SIZE);
    if (bytes % element != 0)
        throw_argument_error(CL_INVALID_VALUE,
                             {"a buffer of ", bytes, " bytes does not hold whole elements of ", element, " bytes"});
    auto* const parent = query<cl_mem>(handle.get(), CL_MEM_ASSOCIATED_MEMOBJECT);
    const Ref<ContextState> context = context_of(handle.get(), CL_MEM_CONTEXT);
    const Ref<Allocation> allocation = new Allocation;
    allocation->context = context;
    allocation->access = access_in(query<cl_mem_flags>(handle.get(), CL_MEM_FLAGS));
    allocation->root = retained(parent != nullptr ? parent : handle.get());
    allocation->bytes = query<std::size_t>(allocation->root.get(), CL_MEM_SIZE);
    allocation->host_address = allocation->host =
        static_cast<const char*>(query<void*>(allocation->root.get(), CL_MEM_HOST_PTR));
    allocation->identity = allocation->root.get();
    allocation->exposed = true;
    Ref<MemoryView> view = new MemoryView(allocation.get(), query<std::size_t>(handle.get(), CL_MEM_OFFSET), bytes);
    view->handle = handle.get();
    view->sub_buffer = std::move(handle);
    return view;
}

/// Waits for the user events that hold up a command on borrowed memory. Returns false if it has given up.
///
/// One that this thread made may be this thread's to end, later, so that the wait could only deadlock. Nothing tells
/// that from an event that another thread is about to end, except time.
inline bool wait_until_unblocked(const EventState& use) {
    constexpr std::int64_t patience_nanoseconds = 3'000'000'000;
    UserEvents& user_events = *use.context->user_events();
    if (std::uncaught_exceptions() > 0) user_events.abandon(use.blocker, true);
    const std::int64_t start = host_time();
    for (Pauses pauses; use.is_blocked(); pauses.sleep()) {
        if (host_time() - start < patience_nanoseconds) continue;
        for (const Ref<Blocker>& open : user_events.open_events(use.blocker)) {
            if (open->maker == std::this_thread::get_id()) return false;
        }
    }
    return true;
}

/// Makes borrowed memory the user's again: free of commands, and up to date.
inline void return_borrowed_memory(const Allocation& allocation) {
    ContextState& context = *allocation.context;
    if (context.must_not_wait()) return;
    for (const Ref<EventState>& use : allocation.blocked_uses) {
        if (wait_until_unblocked(*use)) {
            use->wait();
            continue;
        }
        context.log.alert({"a borrowed buffer has gone while a command on it still waits for a user event of this "
                           "thread, and will use the host's memory later; end the event first, or keep the buffer"});
        break;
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

inline void destroy_allocation(Allocation* allocation) noexcept {
    ContextState& context = *allocation->context;
    allocation->kept.clear();
    ignore_exceptions([&] {
        if (!allocation->root) return;
        if (allocation->borrowed) return_borrowed_memory(*allocation);
        if (allocation->pool && !allocation->exposed.load())
            allocation->pool->give(std::move(allocation->root), allocation->capacity, Fence(context));
        if (!allocation->container) return;
        if (allocation->exposed.load()) return free_container_with_buffer(*allocation);
        const Ref<Retired> entry = new Retired(Fence(context));
        entry->container = std::move(allocation->container);
        allocation->root = {};
        context.memory->retired.add(entry);
    });
    delete allocation;
}

}  // namespace detail
CLWRAP_IMPL_END
