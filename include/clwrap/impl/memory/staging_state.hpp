#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "clwrap/impl/base/processors.hpp"
#include "clwrap/impl/memory/staging/stager.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What a context keeps for staging: nothing, until it has moved enough data to make a Stager worth its cost.
class StagingState {
public:
    /// The Stager, for a transfer of `bytes`; null if there is none, or none yet.
    Stager* stager(ContextState& context, const StagingLimits& limits, std::size_t bytes) {
        if (Stager* const ready = ready_.load()) return ready;
        if (!limits.is_worth_setup(moved_.fetch_add(bytes), bytes) || tried_.exchange(true)) return nullptr;
        const std::size_t threads = limits.helpers_for(usable_processors());
        if (threads == 0) return nullptr;
        const Ref<Stager> made = new Stager(context, limits);
        if (!made->start(threads)) {
            context.log.write(LogLevel::warning, {"transfers are not staged, for lack of threads"});
            return nullptr;
        }
        owned_ = made;
        ready_ = made.get();
        context.log.write(LogLevel::debug, {"transfers are staged from now on, with ", threads, " copying threads"});
        return made.get();
    }

private:
    std::atomic<std::uint64_t> moved_{0};
    std::atomic<bool> tried_{false};
    std::atomic<Stager*> ready_{nullptr};
    Ref<Stager> owned_;
};

}  // namespace detail
CLWRAP_IMPL_END
