#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <thread>

#include "clwrap/impl/memory/host_copy.hpp"
#include "clwrap/impl/memory/staging/limits.hpp"
#include "clwrap/impl/memory/staging/uncached_copy.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// A copy between the user's memory and pinned memory, which one thread starts and finishes, and any other may help
/// with. It never waits for a helper that has not begun.
class SharedCopy {
public:
    /// Offers the host's side of `piece` in shares of at least `smallest_share` bytes. In `pinned` it has no gaps.
    void start(const HostCopy& piece, char* pinned, std::size_t smallest_share) noexcept {
        // One of `shares_in_piece` equal shares, rounded down to whole pages.
        const std::size_t even = piece.bytes() / StagingLimits::shares_in_piece / 4096 * 4096;
        piece_ = piece;
        pinned_ = pinned;
        share_ = even > smallest_share ? even : smallest_share;
        shares_ = (piece.bytes() + share_ - 1) / share_;
        unfinished_ = shares_;
        unclaimed_ = shares_;
    }

    /// Copies one share. Returns false if none was left.
    bool help() noexcept {
        std::size_t left = unclaimed_.load();
        while (left != 0 && !unclaimed_.compare_exchange_weak(left, left - 1)) {
        }
        if (left == 0) return false;
        // The members stay as they are until this share is finished.
        const std::size_t row = piece_.block.region.at[0], rows = piece_.block.region.at[1];
        const std::size_t first = (shares_ - left) * share_, end = left == 1 ? piece_.bytes() : first + share_;
        const bool to_device = piece_.to_device();
        std::size_t x = first % row, y = first / row % rows, z = first / row / rows;
        for (std::size_t at = first; at != end; x = 0) {
            char* const user = piece_.host + x + y * piece_.row_pitch + z * piece_.slice_pitch;
            const std::size_t count = row - x < end - at ? row - x : end - at;
            if (to_device) {
                copy_uncached(pinned_ + at, user, count);
            } else if (piece_.bytes() >= StagingLimits::MiB) {
                copy_uncached(user, pinned_ + at, count);  // Pieces are this large in transfers from 4 MiB on.
            } else {
                std::memcpy(user, pinned_ + at, count);
            }
            at += count;
            if (++y != rows) continue;
            y = 0;
            ++z;
        }
        --unfinished_;
        return true;
    }

    /// Returns when all is copied.
    void finish() noexcept {
        while (help()) {
        }
        // A share takes microseconds, and to yield on a busy machine would cost a whole time slice.
        const std::int64_t patience = host_time() + 200 * StagingLimits::microsecond;
        while (unfinished_.load() != 0) {
            if (host_time() > patience) std::this_thread::yield();
        }
    }

private:
    HostCopy piece_;
    char* pinned_ = nullptr;
    std::size_t share_ = 0, shares_ = 0;
    std::atomic<std::size_t> unclaimed_{0}, unfinished_{0};
};

}  // namespace detail
CLWRAP_COMMAND_END
