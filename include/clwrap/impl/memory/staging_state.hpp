#pragma once

#include <atomic>
#include <mutex>

#include "clwrap/impl/memory/host_allocation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A context's bounded pinned area, which one staged transfer uses at a time.
struct StagingState {
    std::mutex mutex;
    Ref<HostAllocation> area;
    std::atomic<bool> unavailable{false};
};

}  // namespace detail
CLWRAP_IMPL_END
