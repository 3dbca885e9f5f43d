#pragma once

#include <cstddef>

#include "clwrap/impl/kernel/range.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// Given no local size, a driver picks one that divides the range, so a prime size runs one item to a group.

/// Whether the range is large, and no group of useful size divides it.
inline bool is_awkward(const Triple& size) noexcept {
    constexpr std::size_t worth_a_second_launch = 16384;
    constexpr std::size_t usual_group = 256;
    constexpr std::size_t useful_group = 64;
    const std::size_t items = size.product();
    if (items < worth_a_second_launch || items == SIZE_MAX) return false;
    std::size_t group = 1;
    for (const std::size_t extent : size.at) {
        std::size_t divisor = usual_group / group < extent ? usual_group / group : extent;
        while (extent % divisor != 0) --divisor;
        group *= divisor;
        // A group that is narrow in the first dimension wastes most of each memory access.
        if (&extent == size.at && divisor < 16 && extent > usual_group) return true;
    }
    return group < useful_group;
}

/// The caller holds the kernel's mutex.
inline bool should_split(KernelState& kernel, const Triple& size, bool independent) noexcept {
    if (size.at[0] % 64 == 0 || (kernel.traits.may_notice_groups && !independent)) return false;
    if (!(kernel.last_uneven_size == size)) {
        kernel.last_uneven_size = size;
        kernel.last_size_was_awkward = is_awkward(size);
    }
    return kernel.last_size_was_awkward;
}

/// Cuts `range` into a body of full groups, and a tail for each dimension with a remainder. Returns their number.
inline std::size_t split(const Range& range, const Triple& group, Range (&parts)[4]) noexcept {
    std::size_t count = 1;
    Range& body = parts[0] = range;
    for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
        const std::size_t remainder = range.global.at[axis] % group.at[axis];
        if (remainder == 0) continue;
        body.global.at[axis] -= remainder;
        Range& tail = parts[count++] = body;
        tail.offset.at[axis] += body.global.at[axis];
        tail.global.at[axis] = remainder;
    }
    body.local = group;
    body.has_local = true;
    return count;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
