#pragma once

#include "clwrap/detail/config.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Whether staging pays for one kind of transfer, by measurement. It does not if the processors are busy, if the user's
/// memory is pinned already, or if the driver pins it in place. Times are per byte, in any one unit.
class SpeedRecord {
public:
    /// Counts a transfer, and returns whether it may be staged.
    bool allows_next() noexcept {
        if (paused_ == 0) return true;
        --paused_;
        return false;
    }

    /// Counts a staged transfer, and returns whether it should start by timing the plain call. The first time may
    /// include the driver's setting up, so a second follows soon.
    bool wants_sample() noexcept {
        const unsigned number = staged_++;
        return number == 2 || number % 64 == 0;
    }

    /// The shorter of the last two times counts, since one that was interrupted would make any staging look good.
    void note_plain(double time) noexcept {
        plain_ = last_plain_ > 0 && last_plain_ < time ? last_plain_ : time;
        last_plain_ = time;
    }

    /// Once staging has lost half a transfer's time on balance, it pauses, and for twice as long with each repeat.
    void note_staged(double time) noexcept {
        if (plain_ <= 0) return;
        // One stall must not end a run of gains, and nor may old gains hide that the machine has become busy.
        constexpr double worst_gain = -1.25, best_balance = 1;
        const double gain = 1 - time / plain_;
        balance_ = 0.9 * balance_ + (gain < worst_gain ? worst_gain : gain);
        if (balance_ >= best_balance) {
            balance_ = best_balance;
            next_pause_ = first_pause;
        }
        if (balance_ > -0.5) return;
        paused_ = next_pause_;
        if (next_pause_ < longest_pause) next_pause_ *= 2;
        balance_ = 0;
        staged_ = 0;
    }

private:
    static constexpr unsigned first_pause = 16, longest_pause = 1024;  // In transfers.

    double plain_ = 0, last_plain_ = 0;
    double balance_ = 0;  // The time saved lately, in plain transfers.
    unsigned staged_ = 0, paused_ = 0, next_pause_ = first_pause;
};

}  // namespace detail
CLWRAP_IMPL_END
