#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "clwrap/impl/base/registry.hpp"
#include "clwrap/impl/memory/host_allocation.hpp"
#include "clwrap/impl/memory/idle_buffers.hpp"
#include "clwrap/impl/memory/staging_state.hpp"
#include "clwrap/impl/memory/sub_buffers.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Something that its owner has dropped, but that commands may still use.
struct Retired final : Counted {
    explicit Retired(Fence until) noexcept : fence(std::move(until)) {}

    Fence fence;
    Ref<HostAllocation> allocation;
    OwnedContainer container;
    Handle<cl_sampler> sampler;
    List<Handle<cl_mem>> sub_buffers;

    bool can_go() noexcept {
        const auto is_held = [](const Handle<cl_mem>& each) { return !is_last_reference(each.get()); };
        return fence.passed() && sub_buffers.find_if(is_held) == nullptr;
    }
};

/// Keeps what is retired until its fence has passed.
class RetiredList {
public:
    explicit RetiredList(ContextState& context) noexcept : context_(context) {}

    void add(const Ref<Retired>& entry) {
        {
            const std::lock_guard<std::mutex> lock(mutex_);
            entries_.push_back(entry);
        }
        sweep();
    }

    /// Frees the oldest entries whose commands have ended. All are looked at only when their number has doubled or
    /// halved, so that many behind one user event cost a constant time each.
    void sweep() {
        if (driver_has_ended().load()) return;
        List<Ref<Retired>> done;  // Outlives the lock, since a user's container may come back here.
        const std::lock_guard<std::mutex> lock(mutex_);
        for (; oldest_ < entries_.size() && entries_[oldest_]->can_go(); ++oldest_)
            done.push_back(std::move(entries_[oldest_]));
        if (entries_.size() <= few || entries_.size() >= 2 * kept_ || 2 * oldest_ >= entries_.size()) {
            for (Ref<Retired>& entry : std::exchange(entries_, {})) {
                if (entry) (entry->can_go() ? done : entries_).push_back(std::move(entry));
            }
            oldest_ = 0;
            kept_ = entries_.size();
        }
        context_.has_retired_memory = !entries_.empty();
    }

    /// For a context that ends with work pending: the device may still use these, and a leak is the lesser evil.
    void leak() noexcept {
        for (const Ref<Retired>& entry : entries_) {
            if (entry) entry->add_owner();
        }
    }

private:
    static constexpr std::size_t few = 16;

    ContextState& context_;
    std::mutex mutex_;
    List<Ref<Retired>> entries_;  // Null before `oldest_`.
    std::size_t oldest_ = 0, kept_ = 0;
};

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
          retired(context),
          dropped(context),
          pools_{own_pool} {}

    const NewerDriver calls;
    const Ref<IdleBuffers> own_pool;  // Serves in(), out() and inout(), and temporaries.
    HostAllocations host_allocations;
    RetiredList retired;
    DroppedMemory dropped;
    DroppedSizes dropped_sizes;

    /// For clSetMemObjectDestructorCallback. It is the code of the context's maker, which stays loaded.
    void(CL_CALLBACK* const release_parent)(cl_mem, void*) = release_second;

    StagingState staging;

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
    const void* svm_placeholder(ContextState& context) {
        const std::lock_guard<std::mutex> lock(mutex_);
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

    std::mutex mutex_;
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
    if (!freed && !context.memory->dropped.holds_any() && !context.has_retired_memory.load()) return false;
    drain(context);  // The driver frees a buffer only when its commands have ended.
    context.memory->retired.sweep();
    return true;
}

/// Keeps the shared library loaded whose code will destroy `container`.
inline OwnedContainer with_code_kept(OwnedContainer container) noexcept {
    if (container) keep_library_loaded(reinterpret_cast<AnyFunction>(container.destructor()));
    return container;
}

}  // namespace detail
CLWRAP_IMPL_END
