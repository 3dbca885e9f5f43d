#pragma once

#include <algorithm>
#include <cstddef>

#include "clwrap/impl/ordering/regions.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A set of whole numbers, kept as sorted runs.
class NumberSet {
public:
    NumberSet() = default;
    NumberSet(std::size_t first, std::size_t end) { add(first, end); }
    explicit NumberSet(const MemoryRegion& region) {
        for (std::size_t row = 0; row < region.rows * region.slices; ++row) {
            const std::size_t first =
                region.offset + row % region.rows * region.row_pitch + row / region.rows * region.slice_pitch;
            add(first, first + region.bytes);
        }
    }

    const List<Interval>& runs() const noexcept { return runs_; }
    bool empty() const noexcept { return runs_.empty(); }
    bool contains(std::size_t number) const noexcept {
        return runs_.find_if([&](const Interval& run) { return run.first <= number && number < run.end; }) != nullptr;
    }
    bool overlaps(const NumberSet& other) const { return !within(other).empty(); }

    /// Adds a run that starts no earlier than the last one.
    void add(std::size_t first, std::size_t end) {
        if (first >= end) return;
        if (empty() || runs_.back().end < first) runs_.push_back({first, end});
        runs_.back().end = (std::max)(runs_.back().end, end);
    }

    NumberSet with(const NumberSet& other) const { return combine(other, 0b1110); }
    NumberSet without(const NumberSet& other) const { return combine(other, 0b0010); }
    NumberSet within(const NumberSet& other) const { return combine(other, 0b1000); }

    /// The same set where `from` is called `to`. No member may lie before `from`.
    NumberSet moved(std::size_t from, std::size_t to) const {
        NumberSet result;
        for (const Interval& run : runs_) result.add(run.first - from + to, run.end - from + to);
        return result;
    }

private:
    /// Bit n of `wanted` says whether a number belongs to the result, where n is 1 if it is in this set, plus 2 if it
    /// is in `other`.
    NumberSet combine(const NumberSet& other, unsigned wanted) const {
        // Edge 2i is the start of run i, and edge 2i + 1 its end.
        const auto edge = [](const NumberSet& set, std::size_t i) {
            return i / 2 == set.runs_.size() ? SIZE_MAX : i % 2 == 0 ? set.runs_[i / 2].first : set.runs_[i / 2].end;
        };
        NumberSet result;
        for (std::size_t ours = 0, theirs = 0, at = 0;;) {
            const std::size_t next = (std::min)(edge(*this, ours), edge(other, theirs));
            if (next == SIZE_MAX) return result;
            if ((wanted >> (ours % 2 + theirs % 2 * 2) & 1) != 0) result.add(at, next);
            ours += edge(*this, ours) == next ? 1U : 0U;
            theirs += edge(other, theirs) == next ? 1U : 0U;
            at = next;
        }
    }

    List<Interval> runs_;
};

/// Offsets of bytes.
using ByteSet = NumberSet;

}  // namespace detail
CLWRAP_IMPL_END
