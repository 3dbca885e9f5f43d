#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "clwrap/impl/runtime/fence.hpp"
#include "clwrap/pool.hpp"

CLWRAP_COMMAND_BEGIN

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

    /// An idle buffer that no command needs; null if there is none. If only commands of the in-order `queue` are to use
    /// it, earlier ones of that queue do not matter. The driver is asked only if more than `spare` are pending.
    Handle<cl_mem> take(const ContextState& context, std::size_t capacity, Access access, const QueueState* queue,
                        std::size_t spare) {
        const auto is_pending = [&](const QueuePosition& place) {
            return !place.queue->has_passed(place.position) &&
                   (queue == nullptr || place.queue.get() != queue->progress.get());
        };
        Handle<cl_mem> found;
        Fence awaited;
        const ContextLock context_lock = context.lock();
        std::unique_lock<std::mutex> lock(mutex_);
        for (std::size_t i = 0; i < idle_.size() && (!found || awaited.places().empty()); ++i) {
            Idle& idle = idle_[i];
            if (idle.capacity != capacity || idle.access != access) continue;
            bool is_free = idle.last_uses.places().find_if(is_pending) == nullptr;
            if (!is_free && spare != 0) {
                --spare;
                continue;
            }
            // The driver is asked about the oldest that is pending, since later ones are unlikely to be further.
            if (!is_free && awaited.places().empty()) is_free = idle.last_uses.poll(context);
            if (!is_free && awaited.places().empty()) awaited = idle.last_uses;
            if (is_free && !found) found = remove(i--);
        }
        ++(found ? statistics_.hits : statistics_.misses);
        lock.unlock();
        awaited.request_marks(context);  // For the next round of the caller's loop.
        return found;
    }

    void give(Handle<cl_mem> memory, std::size_t capacity, Access access, Fence last_uses) {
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
        Fence last_uses;
    };

    Handle<cl_mem> remove(std::size_t index) noexcept {
        Handle<cl_mem> memory = std::move(idle_[index].memory);
        CLWRAP_ASSERT(idle_[index].capacity <= statistics_.idle_bytes);
        statistics_.idle_bytes -= idle_[index].capacity;
        idle_.erase(idle_.begin() + static_cast<std::ptrdiff_t>(index));
        return memory;
    }

    std::atomic<std::size_t> limit_;
    std::mutex mutex_;  // Other contexts empty the pool too. It comes after the context's lock.
    List<Idle> idle_;   // The oldest first.
    PoolStatistics statistics_;
};

}  // namespace detail

CLWRAP_COMMAND_END
