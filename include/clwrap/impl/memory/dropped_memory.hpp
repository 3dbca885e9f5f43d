#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "clwrap/impl/runtime/fence.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The memory that was dropped between two markers of one queue. The mutex of DroppedMemory guards what is not atomic.
struct DroppedBatch final : Counted {
    std::uint64_t queue_number = 0;
    std::uint64_t position = 0;  // No command of the queue after this one uses the memory.
    std::size_t bytes = 0;
    EventRef marker;  // After `position`. Once `marked` is set, neither changes.
    std::atomic<bool> marked{false};
    bool stalled = false;  // A wait for the marker has run out of time.
};

/// The last command of one queue that may use a dropped buffer.
struct LastUse {
    Ref<DroppedBatch> batch;
    std::uint64_t position;
};

/// Knows how much memory has lost its owner while commands may still use it, and when those have ended.
///
/// The queues' counters answer that for nothing if the user waits now and then. A marker is enqueued only when someone
/// needs an answer, and serves all that was dropped before it.
class DroppedMemory {
public:
    using Queues = List<Ref<QueueState>>;

    explicit DroppedMemory(ContextState& context) : context_(context) {
        const std::uint64_t share = context.device().global_memory / 8;
        if (share < limit_) limit_ = static_cast<std::size_t>(share);
    }

    /// Takes note of `bytes` that the queues in the set `used_by` have had commands on.
    List<LastUse> add(std::size_t bytes, std::uint64_t used_by) {
        List<LastUse> uses;
        if (used_by == 0) return uses;
        const Queues queues = context_.queues();
        bool wants_marker = false;
        Lock lock(mutex_);
        for (const Ref<QueueState>& queue : queues) {
            const std::uint64_t position = queue->submitted.load();
            if ((queue->bit() & used_by) == 0 || position <= queue->completed.load()) continue;
            DroppedBatch& batch = batch_for(*queue, position);
            // Small buffers count for more, which bounds their number too.
            const std::size_t counted = bytes < smallest_counted ? smallest_counted : bytes;
            batch.bytes += counted;
            bytes_ += counted;
            uses.push_back({&batch, position});
            // So that a wait for the oldest leaves the device something to work on.
            wants_marker = wants_marker || (!batch.marked.load() && batch.bytes >= limit_ / 4);
        }
        const bool wants_sweep = batches_.size() >= next_sweep_;
        lock.unlock();
        if (wants_sweep) sweep();
        if (wants_marker) mark(queues);
        return uses;
    }

    /// Whether `use` has ended. It enqueues nothing and takes no lock. `queues` are the context's, from after
    /// the memory was dropped.
    static bool has_ended(const LastUse& use, const Queues& queues) noexcept {
        QueueState* const queue = find(queues, use.batch->queue_number);
        if (queue == nullptr || use.position <= queue->completed.load()) return true;
        if (!use.batch->marked.load()) return false;
        cl_event marker = use.batch->marker->handle.get();
        if (status_of(marker) != CL_COMPLETE || wait_for(marker, false) != CL_SUCCESS) return false;
        queue->note_completed(use.batch->position);
        return true;
    }

    /// Gives a marker to each batch that lacks one, unless a user event holds its queue up.
    void mark(const Queues& queues) {
        for (const Ref<QueueState>& queue : queues) {
            Lock lock(mutex_);
            const Ref<DroppedBatch> batch = newest_of(*queue);
            if (!batch || batch->marked.load() || batch->position <= queue->completed.load()) continue;
            lock.unlock();
            const std::uint64_t position = queue->submitted.load();
            List<EventRef> marker;
            if (!can_mark(context_, *queue) || context_.user_events->blocks(*queue) ||
                !context_.user_events->mark_unblocked(*queue, marker))
                continue;
            lock.lock();
            if (!marker.front() || batch->marked.load() || batch->position > position) continue;
            batch->marker = marker.front();
            batch->position = position;
            batch->marked = true;
        }
    }

    /// Waits for the oldest commands, until what they hold is within the limit. The two newest batches may exceed it,
    /// so that the host can prepare one large buffer while the device works on another.
    void wait_until_within_limit() {
        if (bytes_.load() <= limit_ || context_.must_not_wait()) return;
        const Queues queues = context_.queues();
        sweep();
        if (bytes_.load() > limit_) mark(queues);
        while (const Ref<DroppedBatch> oldest = oldest_beyond_limit()) {
            QueueState* const queue = find(queues, oldest->queue_number);
            if (queue == nullptr) return;  // Another thread has made it meanwhile.
            const bool ended = wait_unless_stalled(context_, *queue, oldest->marker);
            if (ended) queue->note_completed(oldest->position);
            Lock lock(mutex_);
            oldest->stalled = !ended;
            lock.unlock();
            sweep();
        }
    }

    /// Whether commands may still hold any.
    bool holds_any() {
        sweep();
        return bytes_.load() != 0;
    }

private:
    using Lock = std::unique_lock<std::mutex>;
    static constexpr std::size_t smallest_counted = 256 << 10, smallest_sweep = 16;

    /// Null if the context has let the queue go, which it does only when its work has ended.
    static QueueState* find(const Queues& queues, std::uint64_t number) noexcept {
        for (const Ref<QueueState>& queue : queues) {
            if (queue->number == number) return queue.get();
        }
        return nullptr;
    }

    DroppedBatch* newest_of(const QueueState& queue) noexcept {
        for (std::size_t i = batches_.size(); i-- > 0;) {
            if (batches_[i]->queue_number == queue.number) return batches_[i].get();
        }
        return nullptr;
    }

    DroppedBatch& batch_for(const QueueState& queue, std::uint64_t position) {
        DroppedBatch* batch = newest_of(queue);
        if (batch != nullptr && position <= batch->position) return *batch;
        if (batch == nullptr || batch->marked.load()) {
            batch = batches_.push_back(new DroppedBatch).get();
            batch->queue_number = queue.number;
        }
        if (batch->position <= queue.completed.load()) bytes_ -= std::exchange(batch->bytes, 0);
        batch->position = position;
        return *batch;
    }

    /// Forgets the batches whose commands have ended, and those whose marker has failed.
    void sweep() {
        Lock lock(mutex_);
        const List<Ref<DroppedBatch>> batches = batches_;
        lock.unlock();
        // Markers of one queue end in their order, so none is asked after the first that is pending.
        Queues queues = context_.queues();
        List<std::uint64_t> busy_queues;
        List<const DroppedBatch*> failed;
        for (const Ref<DroppedBatch>& batch : batches) {
            if (!batch->marked.load() || busy_queues.contains(batch->queue_number) ||
                has_ended({batch, batch->position}, queues))
                continue;
            if (status_of(batch->marker->handle.get()) < 0) {
                failed.push_back(batch.get());
            } else {
                busy_queues.push_back(batch->queue_number);
            }
        }
        lock.lock();
        queues = context_.queues();
        batches_.erase_if([&](const Ref<DroppedBatch>& batch) {
            const QueueState* const queue = find(queues, batch->queue_number);
            if (queue != nullptr && batch->position > queue->completed.load() && !failed.contains(batch.get()))
                return false;
            CLWRAP_ASSERT(batch->bytes <= bytes_.load());
            bytes_ -= batch->bytes;
            return true;
        });
        next_sweep_ = 2 * batches_.size() + smallest_sweep;
    }

    Ref<DroppedBatch> oldest_beyond_limit() {
        const Lock lock(mutex_);
        List<std::uint64_t> stalled_queues;
        Ref<DroppedBatch> oldest;
        std::size_t count = 0, bytes = 0;
        for (const Ref<DroppedBatch>& batch : batches_) {
            if (batch->stalled) stalled_queues.push_back(batch->queue_number);
            if (!batch->marked.load() || stalled_queues.contains(batch->queue_number)) continue;
            if (count++ == 0) oldest = batch;
            bytes += batch->bytes;
        }
        return count > 2 && bytes > limit_ ? oldest : Ref<DroppedBatch>();
    }

    ContextState& context_;
    std::size_t limit_ = 256 << 20;
    std::atomic<std::size_t> bytes_{0};  // Of all batches.
    std::mutex mutex_;                   // Guards what follows.
    List<Ref<DroppedBatch>> batches_;    // The oldest first. Only the newest of a queue can lack a marker.
    std::size_t next_sweep_ = smallest_sweep;
};

}  // namespace detail
CLWRAP_IMPL_END
