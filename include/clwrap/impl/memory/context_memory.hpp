#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "clwrap/impl/base/registry.hpp"
#include "clwrap/impl/memory/dropped_memory.hpp"
#include "clwrap/impl/memory/idle_buffers.hpp"
#include "clwrap/impl/memory/small_uploads.hpp"
#include "clwrap/impl/memory/staging/stager.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The sizes of buffers that have gone lately. A new buffer of such a size is taken for a temporary, whose memory is
/// kept for the next. Any other goes back to the driver, so that memory which nothing asks for again is not held.
class DroppedSizes {
public:
    void add(std::size_t bytes) noexcept { slot(bytes).store(bytes, std::memory_order_relaxed); }
    bool contains(std::size_t bytes) noexcept { return slot(bytes).load(std::memory_order_relaxed) == bytes; }

private:
    // Each size has one place, the top byte of a multiplicative hash.
    std::atomic<std::size_t>& slot(std::uint64_t bytes) noexcept { return sizes_[bytes * 0x9E3779B97F4A7C15U >> 56]; }

    std::atomic<std::size_t> sizes_[256] = {};
};

/// What a context keeps for the memory layer.
struct ContextMemory final : Counted {
    explicit ContextMemory(ContextState& context)
        : calls(context.device()),
          own_pool(new IdleBuffers(context.settings.pool_limit)),
          native_records(context),
          dropped(context),
          stager(context),
          pools_{own_pool} {}

    const NewerDriver calls;
    const Ref<IdleBuffers> own_pool;  // Serves in(), out() and inout(), and temporaries.
    HostAllocations host_allocations;
    NativeRecords native_records;
    DroppedMemory dropped;
    DroppedSizes dropped_sizes;

    /// For clSetMemObjectDestructorCallback. It is the code of the context's maker, which stays loaded.
    void(CL_CALLBACK* const release_parent)(cl_mem, void*) = release_second;

    Stager stager;
    SmallUploads small_uploads;

    void add_pool(const Ref<IdleBuffers>& pool) {
        const std::lock_guard<std::mutex> lock(mutex_);
        pools_.erase_if([](const Ref<IdleBuffers>& each) { return each->is_closed(); });
        pools_.push_back(pool);
    }

    /// Returns whether anything was released.
    bool clear_pools() {
        const std::lock_guard<std::mutex> lock(mutex_);
        bool freed = false;
        for (const Ref<IdleBuffers>& pool : pools_) freed = pool->clear() || freed;
        return freed;
    }

    /// The address of shared virtual memory that lives as long as the context; null if there is none to be had.
    /// The caller holds the context's lock.
    const void* svm_placeholder(ContextState& context) {
        if (!svm_placeholder_) {
            svm_placeholder_ = new HostAllocation(context);
            if (svm_placeholder_->open_shared(calls, 1, CL_MEM_READ_WRITE) == CL_SUCCESS) svm_placeholder_->lend();
        }
        return svm_placeholder_->first;
    }

private:
    static void CL_CALLBACK release_second(cl_mem /*first*/, void* second) {
        release_native(static_cast<cl_mem>(second));
    }

    std::mutex mutex_;  // Guards `pools_`, which other contexts empty too.
    List<Ref<IdleBuffers>> pools_;
    Ref<HostAllocation> svm_placeholder_;
};

/// Gives back what is kept for reuse, also by other contexts, which may share the device. Then waits for the commands
/// that hold dropped memory. Returns whether any of that can have freed something.
inline bool free_pools(ContextState& context) {
    bool freed = context.memory->clear_pools();
    Registry<ContextState>::instance().find([&](ContextState& other) {
        freed = other.memory->clear_pools() || freed;
        return false;
    });
    for (const Ref<Observer>& observer : context.observers) freed = observer->free_memory() || freed;
    context.memory->dropped.sweep();
    if (!freed && !context.has_dropped_memory.load()) return false;
    drain(context);  // The driver frees a buffer only when its commands have ended.
    context.memory->dropped.sweep();
    return true;
}

/// Keeps a container of the user's until `fence` is passed. `elements` are its `bytes` bytes.
inline void drop_container(ContextState& context, OwnedContainer& container, const void* elements, std::size_t bytes,
                           const Fence& fence) {
    // Memory from the context's own allocators is kept anyway, and such a container would keep the context for ever.
    if (context.memory->host_allocations.find(elements)) return;
    Ref<Dropped> entry = new Dropped(fence, bytes);
    entry->container = std::move(container);
    context.memory->dropped.add(std::move(entry));
}

/// Keeps the record of memory whose owner is going until `fence` is passed, and counts the `bytes` that the driver
/// keeps until then.
inline void drop_memory(ContextState& context, Ref<NativeRecord>& record, std::size_t bytes, const Fence& fence) {
    if (fence.places().empty() && !record) return;
    Ref<Dropped> entry = new Dropped(fence, bytes);
    entry->record = std::move(record);
    context.memory->dropped.add(std::move(entry));
}

/// Is passed once the commands on `memory` so far have ended.
inline Fence commands_on(const MemoryObject& memory) {
    const ContextLock lock = memory.context->lock();
    return memory.host_address != nullptr ? Fence(*memory.context) : memory.activity->table.fence();
}

/// Keeps the shared library loaded whose code will destroy `container`.
inline OwnedContainer with_code_kept(OwnedContainer container) noexcept {
    if (container) keep_library_loaded(reinterpret_cast<AnyFunction>(container.destructor()));
    return container;
}

}  // namespace detail
CLWRAP_IMPL_END
