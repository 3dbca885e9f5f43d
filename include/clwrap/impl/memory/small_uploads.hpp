#pragma once

#include <chrono>
#include <cstddef>
#include <cstring>
#include <string>
#include <utility>

#include "clwrap/impl/memory/host_allocation.hpp"
#include "clwrap/impl/runtime/fence.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Host memory of clwrap's own, into which small ranges are copied so that they can be sent without a wait. It is a few
/// blocks, each of which serves again once its writes have ended. The context's lock guards it.
class SmallUploads {
public:
    static constexpr std::size_t largest = 64 << 10;

    /// Copies `bytes` bytes, at most `largest`, and has `send` enqueue a write on `queue` from the copy. Returns false,
    /// having done nothing, if all blocks are in use by commands that cannot be waited for. `may_pin` says that pinned
    /// memory would be faster. The caller does not hold the lock.
    bool send_copy(ContextState& context, QueueState& queue, const void* host, std::size_t bytes, bool may_pin,
                   FunctionRef<void(const void*)> send) {
        ContextLock lock = context.lock();
        // Each copy starts a cache line of its own.
        const std::size_t room = (bytes + 63) / 64 * 64;
        if (blocks_[current_].used + room > block_size && !start_next_block(context, lock, may_pin)) return false;
        Block& block = blocks_[current_];
        if (block.used + room > block_size) return false;  // Other threads have filled it during the wait.
        if (!block.pinned && block.pageable.empty()) block.pageable.resize(block_size);
        char* const place = (block.pinned ? block.pinned->first : block.pageable.data()) + block.used;
        block.used += room;
        block.writes.raise({queue.progress, queue.progress->last() + 1});
        ++block.senders;
        lock.unlock();
        const OnExit note_sent([&] {
            lock.lock();
            // Replaces the estimate above and takes its room in the list, so that leaving the scope need not allocate.
            block.writes.raise({queue.progress, queue.progress->last()});
            --block.senders;
        });
        std::memcpy(place, host, bytes);
        send(place);
        return true;
    }

    /// For a context that ends with work pending; see DroppedMemory::leak().
    void leak() noexcept {
        for (Block& block : blocks_) {
            if (block.pinned) block.pinned->add_owner();
            if (block.used != 0) ignore_exceptions([&] { new std::string(std::move(block.pageable)); });
        }
    }

private:
    static constexpr std::size_t block_count = 4, block_size = 4 * largest;

    struct Block {
        std::string pageable;
        Ref<HostAllocation> pinned;  // Takes the place of `pageable` in a long run.
        std::size_t used = 0;
        std::size_t senders = 0;  // Threads that have yet to enqueue their write.
        Fence writes;
    };

    bool start_next_block(ContextState& context, ContextLock& lock, bool may_pin) {
        // Pinning a block takes as long as it then saves in this many.
        constexpr std::size_t blocks_before_pinning = 64;
        const std::size_t filled = filled_, next = (current_ + 1) % block_count;
        Block& block = blocks_[next];
        blocks_[current_].writes.request_marks(context);
        const bool wants_pinned =
            may_pin && !block.pinned && filled_ >= blocks_before_pinning && !context.service_may_stall();
        const Fence writes = block.writes;
        lock.unlock();
        const bool has_ended = writes.wait(context, std::chrono::milliseconds(100));
        Ref<HostAllocation> pinned = wants_pinned && has_ended ? new HostAllocation(context) : nullptr;
        if (pinned && pinned->open_pinned(block_size) != CL_SUCCESS) pinned = {};
        lock.lock();
        if (filled_ != filled) return true;  // Another thread was quicker.
        if (block.senders != 0 || !block.writes.poll(context)) return false;
        if (pinned) std::string().swap(block.pageable);
        if (pinned) block.pinned = pinned;
        block.used = 0;
        current_ = next;
        ++filled_;
        return true;
    }

    Block blocks_[block_count];
    std::size_t current_ = 0, filled_ = 0;
};

}  // namespace detail
CLWRAP_COMMAND_END
