#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

#include "clwrap/impl/memory/block_pool.hpp"
#include "clwrap/impl/memory/host_allocations.hpp"
#include "clwrap/impl/runtime/context_setup.hpp"

CLWRAP_NAMESPACE_BEGIN

/// What kernels may do with a buffer or an image. The host may always read and write.
enum class Access {
    read_write,  ///< Both.
    read_only,   ///< Kernels only read.
    write_only,  ///< Kernels only write.
};

namespace detail {

constexpr cl_mem_flags flags_for(Access access) noexcept {
    return access == Access::read_only    ? CL_MEM_READ_ONLY
           : access == Access::write_only ? CL_MEM_WRITE_ONLY
                                          : CL_MEM_READ_WRITE;
}

/// One buffer of the driver's, which views share.
struct Allocation final : Counted {
    Ref<ContextState> context;
    Handle<cl_mem> root;  // Null if there are no bytes.
    std::size_t bytes = 0;
    std::size_t guard = 0;  // Bytes before and after the user's, with guard zones on.
    std::size_t capacity = 0;
    Ref<BlockPool> pool;
    const char* host = nullptr;  // The user's memory that it lives on.
    enum class Loan { none, read, written };
    Loan loan = Loan::none;  // If `host` is borrowed, and so must be free and up to date when the allocation goes.
    std::atomic<bool> exposed{false};  // The user has a handle, so commands that no fence covers may use it.
    std::atomic<int> mappings{0};
    std::mutex mutex;  // For making sub-buffers.

    /// A sub-buffer for `region` of the root. The caller holds the mutex.
    Handle<cl_mem> sub_buffer(const cl_buffer_region& region) {
        for (const Ref<Counted>& entry : kept_) {
            const auto& kept = static_cast<const KeptSubBuffer&>(*entry);
            if (kept.region.origin == region.origin && kept.region.size == region.size)
                return retained(kept.handle.get());
        }
        cl_int code = CL_SUCCESS;
        Handle<cl_mem> made(driver().CreateSubBuffer(root.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code));
        check(code, "making a sub-buffer for a slice");
        if (!context->device().is_pocl()) return made;
        const Ref<KeptSubBuffer> kept = new KeptSubBuffer;
        kept->region = region;
        kept->handle = retained(made.get());
        if (kept_.size() == most_kept) kept_.erase(kept_.begin());
        kept_.emplace_back(kept.get());
        return made;
    }

    ~Allocation() override {
        if (!root) return;
        kept_.clear();
        if (loan != Loan::none) ignore_exceptions([&] { return_loan(); });
        if (pool && !exposed.load()) ignore_exceptions([&] { pool->give(std::move(root), capacity, context->fence()); });
    }

private:
    // PoCL 7 crashes if its own thread frees a sub-buffer while a command on the root is being enqueued, so they
    // outlive their slices. There is a limit, since each such command visits all of them.
    struct KeptSubBuffer final : Counted {
        cl_buffer_region region{};
        Handle<cl_mem> handle;
    };
    static constexpr std::size_t most_kept = 64;
    std::vector<Ref<Counted>> kept_;

    // A device may keep its own copy. Reading a buffer into the memory that it lives on brings that back.
    void return_loan() const {
        context->drain();
        ServiceQueue queue;
        if (loan == Loan::read || inside_driver_callback() ||
            queue.open(context->handle.get(), context->device().id) != CL_SUCCESS)
            return;
        driver().EnqueueReadBuffer(queue.handle.get(), root.get(), CL_TRUE, 0, bytes, const_cast<char*>(host), 0,
                                   nullptr, nullptr);
    }
};

/// A range of an allocation: the state of a Buffer.
struct MemoryView final : Counted {
    static constexpr const char* kind = "Buffer";

    MemoryView(Allocation* whole, std::size_t first, std::size_t size) noexcept
        : allocation(whole), context(whole->context.get()), offset(first), bytes(size) {
        if (first == 0 && size == whole->bytes && size != 0) handle = whole->root.get();
    }

    Ref<Allocation> allocation;
    ContextState* context;
    const std::uint64_t serial = next_serial();
    std::size_t offset;  // In the root buffer, so past a guard zone.
    std::size_t bytes;
    std::atomic<cl_mem> handle{nullptr};  // What a kernel gets, once it is known.
    Handle<cl_mem> sub_buffer;

    /// Transfers use the root and an offset, so that a slice needs no alignment.
    cl_mem root() const noexcept { return allocation->root.get(); }

    /// Whether the first byte's address is a multiple of `alignment`, which the driver's own memory is taken to start
    /// at.
    bool is_aligned_to(std::size_t alignment) const noexcept {
        return bytes == 0 || (reinterpret_cast<std::uintptr_t>(allocation->host) + offset) % alignment == 0;
    }

    /// The alignment in bytes that the view lacks to be a sub-buffer on any device; 0 if it has one.
    std::size_t missing_alignment() const {
        std::size_t least = 0;
        for (std::size_t i = 0; i < context->devices.size(); ++i) {
            const std::size_t alignment = context->device(i).alignment;
            if (offset % alignment == 0) return 0;
            if (least == 0 || alignment < least) least = alignment;
        }
        return least;
    }

    /// The handle of exactly this range; null if it is empty. `subject` starts the message if there can be none.
    cl_mem exact_handle(std::string_view subject) {
        if (bytes != 0 && handle.load() == nullptr) handle = own_sub_buffer(subject);
        return handle.load();
    }

    /// As exact_handle(), and of the right size too, which a pool's block need not be.
    cl_mem users_handle() {
        const char* const subject = "the buffer asked for its handle";
        return bytes != 0 && allocation->capacity > allocation->bytes ? own_sub_buffer(subject) : exact_handle(subject);
    }

    cl_mem own_sub_buffer(std::string_view subject) {
        if (const std::size_t alignment = missing_alignment()) {
            throw_argument_error(
                CL_MISALIGNED_SUB_BUFFER_OFFSET,
                {subject, " is a slice that starts at byte ", offset - allocation->guard,
                 ", but the device needs an alignment of ", alignment, " bytes; pass the whole buffer and an offset"});
        }
        const std::lock_guard<std::mutex> lock(allocation->mutex);
        if (!sub_buffer) sub_buffer = allocation->sub_buffer({offset, bytes});
        return sub_buffer.get();
    }

    /// Throws unless `count` elements from `first` on lie inside.
    void require_range(const char* operation, std::size_t first, std::size_t count, std::size_t element) const {
        const std::size_t size = bytes / element;
        if (first > size || count > size - first) {
            throw_argument_error(CL_INVALID_VALUE, {operation, " of ", count, " elements at offset ", first,
                                      " goes past the end of a buffer of ", size, " elements"});
        }
    }
};

constexpr unsigned char guard_pattern = 0xA5;

inline std::size_t guard_size(const ContextState& context) {
    std::size_t size = 4096;
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        if (context.device(i).alignment > size) size = context.device(i).alignment;
    }
    return size;
}

inline Failure paint_guards(const Allocation& allocation) {
    ServiceQueue queue;
    cl_int code = queue.open(allocation.context->handle.get(), allocation.context->device().id);
    const std::string paint(allocation.guard, static_cast<char>(guard_pattern));
    for (const std::size_t offset : {std::size_t{0}, allocation.bytes - allocation.guard}) {
        if (code == CL_SUCCESS)
            code = driver().EnqueueWriteBuffer(queue.handle.get(), allocation.root.get(), CL_TRUE, offset, paint.size(),
                                               paint.data(), 0, nullptr, nullptr);
    }
    if (code == CL_SUCCESS) code = driver().Finish(queue.handle.get());
    return code == CL_SUCCESS ? Failure() : make_driver_error(code, {"writing the guard zones of a buffer"});
}

struct AllocationRequest {
    std::size_t count;
    std::size_t element;
    cl_mem_flags flags = CL_MEM_READ_WRITE;
    const void* host = nullptr;  // For CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, which take no guard zones.
    BlockPool* pool = nullptr;
};

inline Failure allocation_failure(const ContextState& context, const AllocationRequest& request,
                                              cl_int code) {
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

inline Failure allocate(ContextState& context, const AllocationRequest& request,
                                        Ref<MemoryView>& view) {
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
    if (bytes != 0) {
        if (context.settings.guard_zones && request.host == nullptr) allocation->guard = guard_size(context);
        allocation->capacity = allocation->bytes = bytes + 2 * allocation->guard;
        const std::size_t rounded = BlockPool::capacity_for(allocation->bytes);
        if (request.pool != nullptr && request.pool->would_keep(rounded) &&
            rounded <= context.device().max_allocation) {
            allocation->pool = request.pool;
            allocation->capacity = rounded;
            allocation->root = request.pool->take(rounded);
        }
        const cl_int code = allocation->root ? CL_SUCCESS : with_room(context, [&] {
            cl_int created = CL_SUCCESS;
            *allocation->root.receiver() = driver().CreateBuffer(
                context.handle.get(), request.flags, allocation->capacity, const_cast<void*>(request.host), &created);
            return created;
        });
        if (code != CL_SUCCESS) return allocation_failure(context, request, code);
        if ((request.flags & CL_MEM_USE_HOST_PTR) != 0) allocation->host = static_cast<const char*>(request.host);
        if (allocation->guard != 0) {
            if (Failure failed = paint_guards(*allocation)) return failed;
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
        throw_argument_error(CL_INVALID_VALUE, {"a buffer of ", bytes, " bytes does not hold whole elements of ", element, " bytes"});
    auto* const parent = query<cl_mem>(handle.get(), CL_MEM_ASSOCIATED_MEMOBJECT);
    const Ref<Allocation> allocation = new Allocation;
    allocation->context = context_of(handle.get(), CL_MEM_CONTEXT);
    allocation->root = retained(parent != nullptr ? parent : handle.get());
    allocation->bytes = query<std::size_t>(allocation->root.get(), CL_MEM_SIZE);
    allocation->host = static_cast<const char*>(query<void*>(allocation->root.get(), CL_MEM_HOST_PTR));
    allocation->exposed = true;
    Ref<MemoryView> view = new MemoryView(allocation.get(), query<std::size_t>(handle.get(), CL_MEM_OFFSET), bytes);
    view->handle = handle.get();
    view->sub_buffer = std::move(handle);
    return view;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
