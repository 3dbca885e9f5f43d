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
    StagingState() = default;
    StagingState(const StagingState&) = delete;
    StagingState& operator=(const StagingState&) = delete;
    ~StagingState() {
        // The child of a fork has none of the threads. Their references are never given up, so it touches nothing.
        if (owned_ && !ContextState::is_in_forked_child()) owned_->stop();
    }

    /// The Stager, for a transfer of `bytes` on `device`; null if there is none, or none yet.
    Stager* stager(ContextState& context, const DeviceState& device, const StagingLimits& limits, std::size_t bytes) {
        if (Stager* const ready = ready_.load()) return ready;
        if (!limits.is_worth_setup(moved_.fetch_add(bytes), bytes) || tried_.exchange(true)) return nullptr;
        const std::size_t cpus = limits.forced ? StagingLimits::fewest_cpus : usable_processors();
        if (cpus < StagingLimits::fewest_cpus) return nullptr;
        const std::size_t threads = cpus - 1 < StagingLimits::most_threads ? cpus - 1 : StagingLimits::most_threads;
        const Ref<Stager> made = new Stager(retained(context.handle.get()), device.id, limits);
        const cl_int code = made->start(threads);
        if (code != CL_SUCCESS) {
            made->stop();
            context.log.write(LogLevel::warning, {"transfers are not staged, for lack of pinned memory or threads: ",
                                                  error_message(code)});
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
