#pragma once

#include <cstddef>

#include "clwrap/impl/runtime/operation.hpp"

CLWRAP_COMMAND_BEGIN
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

/// Some neighbouring bytes, or columns of bytes.
struct Interval {
    std::size_t first, end;
    bool overlaps(const Interval& other) const noexcept { return first < other.end && other.first < end; }
};

/// The columns that hold a region, if memory is seen as rows of `pitch` bytes. With 0 it is one row. Columns of a
/// matrix lie in the same range of bytes, and this tells them apart.
inline Interval columns_of(const MemoryRegion& region, std::size_t pitch) noexcept {
    if (pitch == 0) return {region.offset, end_of(region)};
    const bool has_that_pitch =
        (region.rows == 1 || region.row_pitch % pitch == 0) && (region.slices == 1 || region.slice_pitch % pitch == 0);
    const std::size_t first = region.offset % pitch;
    const std::size_t width = has_that_pitch ? region.bytes : end_of(region) - region.offset;
    return width <= pitch - first ? Interval{first, first + width} : Interval{0, pitch};
}

/// The pitch at which columns_of() describes a region best.
inline std::size_t pitch_of(const MemoryRegion& region) noexcept {
    return !has_gaps(region)                                     ? 0
           : region.rows > 1 && region.row_pitch != region.bytes ? region.row_pitch
                                                                 : region.slice_pitch;
}

/// Whether two regions have a byte in common.
inline bool regions_overlap(const MemoryRegion& a, const MemoryRegion& b) noexcept {
    if (a.offset >= end_of(b) || b.offset >= end_of(a)) return false;
    if (!has_gaps(a) && !has_gaps(b)) return true;
    const std::size_t pitch = pitch_of(has_gaps(a) ? a : b);
    if (!columns_of(a, pitch).overlaps(columns_of(b, pitch))) return false;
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

inline bool is_same_region(const MemoryRegion& a, const MemoryRegion& b) noexcept {
    return a.offset == b.offset && a.bytes == b.bytes && a.rows == b.rows && a.row_pitch == b.row_pitch &&
           a.slices == b.slices && a.slice_pitch == b.slice_pitch;
}

/// Whether `outer` surely holds every byte of `inner`. One with gaps is only known to hold its equal.
inline bool region_covers(const MemoryRegion& outer, const MemoryRegion& inner) noexcept {
    return has_gaps(outer) ? is_same_region(outer, inner)
                           : outer.offset <= inner.offset && end_of(inner) <= end_of(outer);
}

}  // namespace detail
CLWRAP_COMMAND_END
