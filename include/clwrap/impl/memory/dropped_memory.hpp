#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "clwrap/detail/host_memory.hpp"
#include "clwrap/impl/memory/host_allocation.hpp"
#include "clwrap/impl/memory/native_record.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Something that its owner has dropped, but that commands may still use until `fence` is passed.
struct Dropped final : Counted {
    Dropped(Fence until, std::size_t size) noexcept : fence(std::move(until)), bytes(size) {}

    Fence fence;
    std::size_t bytes;  // That it keeps from other uses. The driver itself keeps a buffer or an image.

    // What clwrap has to keep.
    Ref<HostAllocation> allocation;
    OwnedContainer container;
    Handle<cl_sampler> sampler;
    Ref<NativeRecord> record;
};

/// Keeps what is dropped until its commands have ended, and keeps the amount of that bounded. The context's lock guards
/// it, and its functions take that themselves.
///
/// The queues' positions tell the end for nothing if the user waits now and then. A marker is enqueued only when
/// someone needs an answer, and serves all that was dropped before it.
class DroppedMemory {
public:
    explicit DroppedMemory(ContextState& context) : context_(context) {
        const std::uint64_t share = context.device().global_memory / 8;
        if (share < limit_) limit_ = static_cast<std::size_t>(share);
    }

    void add(Ref<Dropped> entry) {
        ContextLock lock = context_.lock();
        // Small things count for more, which bounds their number too.
        constexpr std::size_t smallest_counted = 256 << 10;
        if (entry->bytes != 0 && entry->bytes < smallest_counted) entry->bytes = smallest_counted;
        if (!ignore_exceptions([&] { entries_.push_back(entry); })) {
            // Without memory to keep it in the list, it goes as soon as it can, or else never.
            lock.unlock();
            bool has_ended = false;
            ignore_exceptions([&] { has_ended = entry->fence.wait(context_); });
            if (!has_ended) entry->add_owner();
            return;
        }
        entry = {};
        const Dropped& added = *entries_.back();
        bytes_ += added.bytes;
        unmarked_bytes_ += added.bytes;
        context_.has_dropped_memory = true;
        // The user may be waiting for what clwrap keeps. And a wait for the oldest must leave the device some work.
        const bool is_kept = added.allocation || added.container || added.sampler ||
                             (added.record && !added.record->sub_buffers.empty());
        if (is_kept || unmarked_bytes_ >= limit_ / 4) {
            added.fence.request_marks(context_);
            unmarked_bytes_ = 0;
        }
        const bool wants_sweep = is_kept || added.fence.places().empty() || entries_.size() >= next_sweep_;
        lock.unlock();
        if (wants_sweep) sweep();
    }

    /// Frees the oldest entries whose commands have ended. All are looked at only if they are few, or their number has
    /// grown by half, so that many behind one user event cost a constant time each.
    void sweep() {
        constexpr std::size_t few = 16;
        if (context_.must_not_wait()) return;
        List<Ref<Dropped>> done;  // Outlives the lock, since a user's container runs the user's code.
        const ContextLock lock = context_.lock();
        while (oldest_ < entries_.size() && take_if_done(entries_[oldest_], done)) ++oldest_;
        const bool has_grown = entries_.size() >= next_sweep_;
        if (has_grown || entries_.size() - oldest_ <= few || 2 * oldest_ >= entries_.size()) {
            for (Ref<Dropped>& entry : entries_) {
                if (entry && !take_if_done(entry, done) && has_grown) entry->fence.request_marks(context_);
            }
            entries_.erase_if([](const Ref<Dropped>& entry) { return !entry; });
            oldest_ = oldest_counted_ = 0;
            next_sweep_ = size_at_next_sweep(entries_.size());
        }
        context_.has_dropped_memory = !entries_.empty();
    }

    /// Waits for the oldest commands, until what they hold is within the limit. The two newest entries may exceed it,
    /// so that the host can prepare one large buffer while the device works on another. What cannot be waited for,
    /// because the host holds it up, no longer counts. The caller does not hold the lock.
    void wait_until_within_limit() {
        while (context_.has_dropped_memory.load() && !context_.must_not_wait()) {
            ContextLock lock = context_.lock();
            while (oldest_counted_ < entries_.size() &&
                   (!entries_[oldest_counted_] || entries_[oldest_counted_]->bytes == 0))
                ++oldest_counted_;
            if (bytes_ <= limit_ || oldest_counted_ + 2 >= entries_.size()) return;
            const Ref<Dropped> oldest = entries_[oldest_counted_];
            bytes_ -= std::exchange(oldest->bytes, 0);
            const Fence fence = oldest->fence;
            if (is_stalled(fence)) continue;
            lock.unlock();
            const bool has_ended = fence.wait(context_);
            if (has_ended) sweep();
            lock.lock();
            if (!has_ended) stalled_ = fence;
            lock.unlock();
        }
    }

    /// For a context that ends with work pending: the device may still use these, and a leak is the lesser evil.
    void leak() noexcept {
        for (const Ref<Dropped>& entry : entries_) {
            if (entry && (entry->allocation || entry->container || entry->sampler)) entry->add_owner();
        }
    }

private:
    bool take_if_done(Ref<Dropped>& entry, List<Ref<Dropped>>& done) {
        if (!entry) return true;
        if (!entry->fence.poll(context_)) return false;
        bytes_ -= std::exchange(entry->bytes, 0);
        // A driver may hold a sub-buffer for a moment longer, and would then free it on its own thread.
        if (entry->record && entry->record->has_one_owner() && !entry->record->sub_buffers.are_unheld()) return false;
        entry->record = {};
        done.push_back(entry);
        entry = {};
        return true;
    }

    /// Whether `fence` lies behind a position that a wait has given up on.
    bool is_stalled(const Fence& fence) {
        stalled_.poll(context_);
        for (const QueuePosition& place : fence.places()) {
            for (const QueuePosition& stalled : stalled_.places()) {
                if (place.queue.get() == stalled.queue.get()) return true;
            }
        }
        return false;
    }

    ContextState& context_;
    std::size_t limit_ = 256 << 20;
    std::size_t bytes_ = 0, unmarked_bytes_ = 0;
    List<Ref<Dropped>> entries_;  // The oldest first. One that is done is null, as are all before `oldest_`.
    std::size_t oldest_ = 0, oldest_counted_ = 0, next_sweep_ = size_at_next_sweep(0);
    Fence stalled_;
};

}  // namespace detail
CLWRAP_COMMAND_END
