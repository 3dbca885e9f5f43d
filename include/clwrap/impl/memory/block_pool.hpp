#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "clwrap/impl/runtime/context_state.hpp"

CLWRAP_NAMESPACE_BEGIN

/// What a BufferPool holds, and how well it has served.
struct PoolStatistics {
    std::size_t idle_bytes = 0;  ///< Bytes kept for reuse.
    std::size_t hits = 0;        ///< Requests served from them.
    std::size_t misses = 0;      ///< Requests that went to the driver.
};

namespace detail {

/// Idle buffers, each behind the fence of the commands that might still use it. It does not own its context.
class BlockPool final : public Counted {
public:
    explicit BlockPool(ContextState& context) : BlockPool(context, context.settings.pool_limit) {}
    BlockPool(ContextState& context, std::size_t limit) : context_(context.serial), limit_(limit) {
        Roster::of<BlockPool>().add(this);
    }
    ~BlockPool() override { Roster::of<BlockPool>().remove(this); }

    /// The size of the block that serves `bytes`: eight sizes to each power of two, so that near sizes share.
    static std::size_t capacity_for(std::size_t bytes) noexcept {
        std::size_t step = 256;
        while (step < bytes / 16) step *= 2;
        const std::size_t rounded = (bytes + step - 1) / step * step;
        return rounded < bytes ? bytes : rounded;
    }

    bool would_keep(std::size_t capacity) const noexcept { return capacity <= limit_; }

    /// An idle block that no command needs; null if there is none.
    Handle<cl_mem> take(std::size_t capacity) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (std::size_t i = 0; i < idle_.size(); ++i) {
            if (block(i).capacity != capacity || !block(i).fence.passed()) continue;
            ++statistics_.hits;
            Handle<cl_mem> memory = std::move(block(i).memory);
            remove(i);
            return memory;
        }
        ++statistics_.misses;
        return {};
    }

    void give(Handle<cl_mem> memory, std::size_t capacity, Fence fence) {
        if (fence.broken() || !would_keep(capacity)) return;
        const Ref<Block> entry = new Block;
        entry->memory = std::move(memory);
        entry->capacity = capacity;
        entry->fence = std::move(fence);
        const std::lock_guard<std::mutex> lock(mutex_);
        idle_.emplace_back(entry.get());
        statistics_.idle_bytes += capacity;
        while (statistics_.idle_bytes > limit_ || idle_.size() > most_blocks) remove(0);
    }

    /// Returns whether anything was released.
    bool clear() noexcept {
        const std::lock_guard<std::mutex> lock(mutex_);
        const bool had_blocks = !idle_.empty();
        idle_.clear();
        statistics_.idle_bytes = 0;
        return had_blocks;
    }

    PoolStatistics statistics() {
        const std::lock_guard<std::mutex> lock(mutex_);
        return statistics_;
    }

    /// After a driver's `code`: if it means that memory ran out, empties the context's pools, and returns whether
    /// another try is worth while.
    static bool make_room(ContextState& context, cl_int code) {
        if (code != CL_MEM_OBJECT_ALLOCATION_FAILURE && code != CL_OUT_OF_RESOURCES && code != CL_OUT_OF_HOST_MEMORY)
            return false;
        bool freed = false;
        for (const Ref<Counted>& living : Roster::of<BlockPool>().living()) {
            auto& pool = static_cast<BlockPool&>(*living);
            if (pool.context_ == context.serial) freed = pool.clear() || freed;
        }
        if (freed) context.drain();  // The driver frees a block only when its commands have ended.
        return freed;
    }

private:
    static constexpr std::size_t most_blocks = 1024;  // Bounds the search in take().

    struct Block final : Counted {
        Handle<cl_mem> memory;
        std::size_t capacity = 0;
        Fence fence;
    };
    Block& block(std::size_t index) const noexcept { return static_cast<Block&>(*idle_[index]); }
    void remove(std::size_t index) noexcept {
        statistics_.idle_bytes -= block(index).capacity;
        idle_.erase(idle_.begin() + static_cast<std::ptrdiff_t>(index));
    }

    const std::uint64_t context_;
    const std::size_t limit_;
    std::mutex mutex_;
    std::vector<Ref<Counted>> idle_;  // The oldest first.
    PoolStatistics statistics_;
};

/// Runs a driver call, and again after emptying the pools if memory ran out. Drivers may allocate at first use.
template <class Call>
cl_int with_room(ContextState& context, Call&& call) {
    for (bool first = true;; first = false) {
        const cl_int code = call();
        if (code == CL_SUCCESS || !first || !BlockPool::make_room(context, code)) return code;
    }
}

}  // namespace detail
CLWRAP_NAMESPACE_END
