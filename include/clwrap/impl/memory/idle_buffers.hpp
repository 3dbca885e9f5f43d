#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "clwrap/impl/memory/dropped_memory.hpp"
#include "clwrap/pool.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

/// Buffers that have lost their owner, for reuse once their commands have ended. It does not own its context.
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
    Handle<cl_mem> take(ContextState& context, DroppedMemory& dropped, std::size_t capacity, Access access) {
        Handle<cl_mem> found;
        DroppedMemory::Queues queues;
        bool wants_marker = false;
        std::unique_lock<std::mutex> lock(mutex_);
        List<std::uint64_t> busy_queues;  // What was dropped later on one of these is not free either.
        const auto is_pending = [&](const LastUse& use) {
            if (queues.empty()) queues = context.queues();
            if (busy_queues.contains(use.batch->queue_number)) return true;
            if (DroppedMemory::has_ended(use, queues)) return false;
            busy_queues.push_back(use.batch->queue_number);
            return true;
        };
        for (std::size_t i = 0; i < idle_.size(); ++i) {
            const Idle& idle = idle_[i];
            if (idle.capacity != capacity || idle.access != access) continue;
            const bool is_free = !found && idle.last_uses.find_if(is_pending) == nullptr;
            if (is_free) found = remove(i--);
            wants_marker = wants_marker || (!is_free && !idle.last_uses.empty());
            if (found && wants_marker) break;
        }
        ++(found ? statistics_.hits : statistics_.misses);
        lock.unlock();
        // For the next round of the caller's loop.
        if (wants_marker) dropped.mark(context.queues());
        return found;
    }

    void give(Handle<cl_mem> memory, std::size_t capacity, Access access, List<LastUse> last_uses) {
        const std::lock_guard<std::mutex> lock(mutex_);
        if (!would_keep(capacity)) return;
        idle_.push_back({std::move(memory), capacity, access, std::move(last_uses)});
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
        Access access;
        List<LastUse> last_uses;
    };

    Handle<cl_mem> remove(std::size_t index) noexcept {
        Handle<cl_mem> memory = std::move(idle_[index].memory);
        CLWRAP_ASSERT(idle_[index].capacity <= statistics_.idle_bytes);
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
