#pragma once

#include <vector>

#include "clwrap/impl/runtime/gates.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Passes once every command that was enqueued before it has ended. It stands in for the events that launches lack.
class Fence {
public:
    /// Covers the commands of `queue` so far.
    void add(QueueState& queue) {
        if (!queue.may_be_busy()) return;
        const GateLock lock(*queue.gates.mutex);
        const EventRef marker = queue.gated.load() && settle_gates(queue) ? mark_behind_gates(queue, {}) : queue.mark();
        if (marker) markers_.push_back(marker);
        broken_ = broken_ || !marker;
    }
    /// True if a marker could not be had, so that the fence never passes.
    bool broken() const noexcept { return broken_; }
    bool passed() noexcept {
        while (!markers_.empty() && status_of(markers_.back()->handle.get()) <= CL_COMPLETE) {
            broken_ = wait_for(markers_.back()->handle.get(), false) != CL_SUCCESS || broken_;
            markers_.pop_back();
        }
        return markers_.empty() && !broken_;
    }

private:
    std::vector<EventRef> markers_;
    bool broken_ = false;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
