#pragma once

#include <cstddef>

#include "clwrap/impl/runtime/operation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline bool is_empty(const MemoryRegion& region) noexcept { return region.bytes * region.rows * region.slices == 0; }

/// The byte after the last one of a region that is not empty.
inline std::size_t end_of(const MemoryRegion& region) noexcept {
    return region.offset + (region.slices - 1) * region.slice_pitch + (region.rows - 1) * region.row_pitch +
           region.bytes;
}

inline bool has_gaps(const MemoryRegion& region) noexcept {
    return end_of(region) - region.offset != region.bytes * region.rows * region.slices;
}

/// Whether two regions have a byte in common.
inline bool regions_overlap(const MemoryRegion& a, const MemoryRegion& b) noexcept {
    if (a.offset >= end_of(b) || b.offset >= end_of(a)) return false;
    if (!has_gaps(a) && !has_gaps(b)) return true;
    const auto start_of_row = [](const MemoryRegion& region, std::size_t row) {
        return region.offset + row % region.rows * region.row_pitch + row / region.rows * region.slice_pitch;
    };
    for (std::size_t i = 0, k = 0; i < a.rows * a.slices && k < b.rows * b.slices;) {
        const std::size_t in_a = start_of_row(a, i), in_b = start_of_row(b, k);
        if (in_a < in_b + b.bytes && in_b < in_a + a.bytes) return true;
        ++(in_a < in_b ? i : k);
    }
    return false;
}

/// Whether `outer` surely holds every byte of `inner`. One with gaps is only known to hold its equal.
inline bool region_covers(const MemoryRegion& outer, const MemoryRegion& inner) noexcept {
    if (!has_gaps(outer)) return outer.offset <= inner.offset && end_of(inner) <= end_of(outer);
    return outer.offset == inner.offset && outer.bytes == inner.bytes && outer.rows == inner.rows &&
           outer.row_pitch == inner.row_pitch && outer.slices == inner.slices && outer.slice_pitch == inner.slice_pitch;
}

}  // namespace detail
CLWRAP_IMPL_END
