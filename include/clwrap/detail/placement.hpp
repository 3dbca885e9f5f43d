#pragma once

#include <vector>

#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/states.hpp"
#include "clwrap/fwd.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A queue, with the context that it belongs to.
struct QueueParts {
    Ref<ContextState> context;
    Ref<QueueState> queue;
};

/// Where a command goes, and what it waits for.
struct Placement {
    QueueParts on;  // Empty for the default queue.
    std::vector<Event> waits;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
