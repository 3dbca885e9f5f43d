#pragma once

#include <cstddef>
#include <cstdint>

#include "clwrap/impl/memory/staging/limits.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Whether other work keeps the processors busy, as the copying threads see it. A staged transfer then loses whole time
/// slices, some of them after its data has moved, where SpeedRecord does not count them. Times are those of
/// host_time().
class Interruptions {
public:
    /// A thread that is kept from running for this long has lost its processor to other work.
    static constexpr std::int64_t shortest = 1000 * StagingLimits::microsecond;

    /// Notes that thread `index` of `threads` has missed part of a transfer, and runs again. That may be chance for
    /// one, so it takes most of them, within a few time slices, to pause staging.
    void note(std::size_t index, std::size_t threads, std::int64_t now) noexcept {
        counts_until_[index] = now + window;
        std::size_t interrupted = 0;
        for (const std::int64_t until : counts_until_) interrupted += until > now ? 1 : 0;
        if (2 * interrupted > threads) paused_until_ = now + pause;
    }

    bool allows_staging(std::int64_t now) const noexcept { return now >= paused_until_; }

private:
    // An interruption counts for `window`. If the processors are still busy after `pause`, the next staged transfer
    // loses about 8 ms before they are noticed again. The pause is fifty times that, to keep the loss at 2%.
    static constexpr std::int64_t window = 20 * shortest, pause = 400 * shortest;

    std::int64_t counts_until_[StagingLimits::most_threads] = {};
    std::int64_t paused_until_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
