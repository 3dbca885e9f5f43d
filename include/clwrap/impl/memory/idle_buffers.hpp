#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <utility>

#include "clwrap/impl/runtime/fence.hpp"
#include "clwrap/pool.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

/// Idle buffers, each behind the fence of the commands that might still use it. It does not own its context.
class IdleBuffers final : public Counted {
public:
    explicit IdleBuffers(std::size_t limit) noexcept : limit_(limit) {}

    /// The size of the buffer that serves `bytes`: eight sizes to each power of two, so that near sizes share.
    static std::size_t capacity_for(std::size_t bytes) noexcept {
        std::size_t step = 256;
        while (step < bytes / 16) step *= 2;
        const std::size_t rounded = (bytes + step - 1) / step * step;
        return rounded < bytes ? bytes : rounded;
    }

    bool would_keep(std::size_t capacity) const noexcept { return capacity <= limit_; }

    /// An idle buffer that no command needs; null if there is none.
    Handle<cl_mem> take(std::size_t capacity) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (std::size_t i = 0; i < idle_.size(); ++i) {
            if (idle_[i].capacity != capacity || !idle_[i].fence.passed()) continue;
            ++statistics_.hits;
            return remove(i);
        }
        ++statistics_.misses;
        return {};
    }

    void give(Handle<cl_mem> memory, std::size_t capacity, Fence fence) {
        const std::lock_guard<std::mutex> lock(mutex_);
        if (fence.broken() || !would_keep(capacity)) return;
        idle_.push_back({std::move(memory), capacity, std::move(fence)});
        statistics_.idle_bytes += capacity;
        while (statistics_.idle_bytes > limit_ || idle_.size() > most_buffers) remove(0);
    }

    /// Returns whether anything was released.
    bool clear() noexcept {
        const std::lock_guard<std::mutex> lock(mutex_);
        const bool had_buffers = !idle_.empty();
        idle_.clear();
        statistics_.idle_bytes = 0;
        return had_buffers;
    }

    PoolStatistics statistics() {
        const std::lock_guard<std::mutex> lock(mutex_);
        return statistics_;
    }

    /// Keeps nothing from now on.
    void close() noexcept {
        limit_ = 0;
        clear();
    }
    bool is_closed() const noexcept { return limit_ == 0; }

private:
    static constexpr std::size_t most_buffers = 1024;  // Bounds the search in take().

    struct Idle {
        Handle<cl_mem> memory;
        std::size_t capacity;
        Fence fence;
    };

    Handle<cl_mem> remove(std::size_t index) noexcept {
        Handle<cl_mem> memory = std::move(idle_[index].memory);
        statistics_.idle_bytes -= idle_[index].capacity;
        idle_.erase(idle_.begin() + static_cast<std::ptrdiff_t>(index));
        return memory;
    }

    std::atomic<std::size_t> limit_;
    std::mutex mutex_;
    List<Idle> idle_;  // The oldest first.
    PoolStatistics statistics_;
};

}  // namespace detail

CLWRAP_IMPL_END
