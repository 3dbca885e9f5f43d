#pragma once

#include "clwrap/impl/kernel/kernel_state.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// What an Operation of Kind::launch runs.
struct KernelLaunch {
    KernelState& kernel;
    const LaunchGeometry& geometry;
    Range range;
    Arguments arguments;  // With a buffer in the place of each marked host range.
    Arguments given;      // As the user passed them.

    span<const HostUse> shared_memory{};  // The allocations of shared virtual memory that the arguments name.
    Shape shape{};                        // Once it is enqueued: how clwrap has divided it.
    // What one observer tells the later ones.
    bool is_in_bounds = false;  // It is known to write nothing outside its arguments.
    bool may_wait = true;       // The host may wait for it.

    bool may_choose_groups() const noexcept {
        return !range.has_local && (geometry.independent || kernel.facts.notices_groups.empty());
    }
    bool may_split() const noexcept {
        return may_choose_groups() && (geometry.independent || !kernel.facts.notices_range);
    }
};

}  // namespace detail
CLWRAP_COMMAND_END
