#pragma once

#include "clwrap/impl/runtime/waiting.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Passes once some commands have ended. It stands in for the events that launches lack.
class Fence {
public:
    /// Covers every command of `context` so far.
    explicit Fence(ContextState& context) {
        broken_ = context.is_in_forked_child();
        for (const Ref<QueueState>& queue : context.queues()) {
            if (broken_ || !queue->may_be_busy()) continue;
            markers_.push_back(mark_queue(context, *queue));
            broken_ = !markers_.back();
        }
    }

    /// Covers one command.
    explicit Fence(const EventRef& command) : markers_{command} {}

    /// True if a marker could not be had or has failed, so that the fence never passes.
    bool broken() const noexcept { return broken_; }

    bool passed() noexcept {
        while (!broken_ && !markers_.empty() && status_of(markers_.back()->handle.get()) <= CL_COMPLETE) {
            broken_ = wait_for(markers_.back()->handle.get(), false) != CL_SUCCESS;
            markers_.pop_back();
        }
        return markers_.empty() && !broken_;
    }

private:
    List<EventRef> markers_;
    bool broken_ = false;
};

}  // namespace detail
CLWRAP_IMPL_END
