#pragma once

#include <cstddef>
#include <utility>

#include "clwrap/impl/memory/host_allocation.hpp"
#include "clwrap/impl/memory/staging/limits.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A lane's pinned memory. Each piece lies after the last, and at the end they start again from the beginning. A device
/// is slow to write to memory that a processor has in its cache, so this leaves each place unused for as long as it
/// can.
class PinnedRing {
public:
    /// Its bytes; 0 until it has grown.
    std::size_t size() const noexcept { return memory_ ? memory_->bytes : 0; }
    std::size_t largest_piece() const noexcept { return size() / (2 * StagingLimits::slot_count); }

    /// A place for a piece of at most largest_piece() bytes. It overlaps none of the last `slot_count` places.
    char* next_place(std::size_t bytes) noexcept {
        const std::size_t aligned = (bytes + alignment - 1) / alignment * alignment;
        if (used_ + aligned > size()) used_ = 0;
        return memory_->first + std::exchange(used_, used_ + aligned);
    }

    /// Goes over to new memory of `size` bytes, or on failure stays as it is. No piece may be under way.
    void grow(ContextState& context, cl_command_queue idle_queue, std::size_t size) {
        const Ref<HostAllocation> larger = new HostAllocation(context);
        if (larger->open_pinned(size, idle_queue) != CL_SUCCESS) return;
        memory_ = larger;
        used_ = 0;
    }

private:
    static constexpr std::size_t alignment = 256;

    Ref<HostAllocation> memory_;
    std::size_t used_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
