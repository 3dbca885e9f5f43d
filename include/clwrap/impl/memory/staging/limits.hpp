#pragma once

#include <cstddef>
#include <cstdint>

#include "clwrap/detail/config.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The sizes and times of staging. A driver copies pageable memory to pinned memory on one thread, which is what limits
/// its transfers. A staged transfer has several threads copy one piece while others are on the bus.
struct StagingLimits {
    static constexpr std::size_t KiB = 1024, MiB = 1024 * KiB;
    static constexpr std::int64_t microsecond = 1000;

    static constexpr std::size_t lanes = 4;       // Transfers at a time.
    static constexpr std::size_t slot_count = 4;  // Pieces of one transfer that are being copied or on the bus.
    static constexpr std::size_t shares_in_piece = 32;
    static constexpr std::size_t most_threads = 11;
    /// How long a thread looks for more work before it sleeps.
    static constexpr std::int64_t spin_time = 600 * microsecond;
    /// A transfer that comes this soon after another is taken for part of a loop.
    static constexpr std::int64_t loop_time = 2000 * microsecond;

    /// What a context moves before it sets staging up, which takes a tenth as long as moving that much.
    std::size_t setup_bytes = 256 * MiB;
    std::size_t smallest_in_loop = 512 * KiB;
    std::size_t smallest_alone = 4 * MiB;    // It has to pay for waking the threads.
    std::size_t smallest_piece = 512 * KiB;  // Where the ring has room for it.
    std::size_t first_ring = 2 * MiB, last_ring = 32 * MiB;
    std::size_t smallest_share = 16 * KiB;  // What a thread copies at a time.
    std::size_t largest_sample = 8 * MiB;   // What goes through the plain call, to time that.
    bool forced = false;                    // Whatever the device, the processors and the measured speed.

    /// Whether to set staging up for a transfer of `bytes`, after `earlier` bytes. The transfer counts three times,
    /// since at a third of `setup_bytes` it saves as much time as the setting up takes.
    bool is_worth_setup(std::uint64_t earlier, std::uint64_t bytes) const noexcept {
        return earlier + 3 * bytes >= setup_bytes;
    }

    /// How many threads help with the copying. With the caller they take half of the `processors`, and leave the rest
    /// to the program.
    std::size_t helpers_for(std::size_t processors) const noexcept {
        const std::size_t copying = forced ? 4 : processors / 2;
        return copying < 2 ? 0 : copying - 1 < most_threads ? copying - 1 : most_threads;
    }

    /// The pinned memory for a lane that has been given `moved` bytes. To pin a byte takes as long as staging saves on
    /// fifteen. So the ring grows fourfold once the lane has moved 32 times the new size, and has saved twice the cost.
    std::size_t ring_after(std::uint64_t moved) const noexcept {
        std::size_t ring = first_ring;
        while (ring < last_ring && moved / 32 >= 4 * ring) ring *= 4;
        return ring;
    }

    /// For tests: small transfers take all the paths that large ones do.
    static StagingLimits forcing() noexcept {
        StagingLimits limits;
        limits.setup_bytes = 0;
        limits.smallest_in_loop = limits.smallest_alone = 1;
        limits.smallest_piece = 256;
        limits.first_ring = 8 * KiB;
        limits.last_ring = 128 * KiB;
        limits.smallest_share = 1000;
        limits.largest_sample = 100;
        limits.forced = true;
        return limits;
    }
};

}  // namespace detail
CLWRAP_IMPL_END
