#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>

#include "clwrap/impl/tools/checker/rehearsal.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Finds a work-item or work-group that a fault comes from, by running ever smaller parts of a rehearsed launch and
/// watching a few bytes.
class Narrowing {
public:
    using Variation = Rehearsal::Variation;
    using Spot = Rehearsal::Spot;

    /// If `whole` has a local size, the search ends at a group. With `keeps_earlier`, each part runs after all that
    /// come before it, as for a kernel with atomics, whose work-items may count or wait for the earlier ones.
    Narrowing(Rehearsal& rehearsal, const Range& whole, bool keeps_earlier)
        : rehearsal_(rehearsal), whole_(whole), keeps_earlier_(keeps_earlier), parts_(1, whole) {}

    /// One that changes `spot` in a run with `variation`.
    std::optional<Range> writer_of(const Spot& spot, const Variation& variation) {
        const std::string untouched = rehearsal_.sample(spot, variation, {});
        return narrow([&] { return rehearsal_.sample(spot, variation, parts_) != untouched; });
    }

    /// One after which `spot` holds a number that is a NaN.
    std::optional<Range> writer_of_nan(const Spot& spot) {
        return narrow([&] {
            const std::string bytes = rehearsal_.sample(spot, {}, parts_);
            return rehearsal_.is_nan(bytes);
        });
    }

    /// One whose result at `spot` depends on the fillings that `variation` puts in `suspects`.
    std::optional<Range> reader_of(const Rehearsal::Cleared& suspects, const Spot& spot, const Variation& variation) {
        // The spot may be among the suspects, and then differs even where no work-item touches it.
        const std::string filled = rehearsal_.sample(spot, variation, {});
        const std::string cleared = rehearsal_.sample(spot, variation, {}, suspects);
        return narrow([&] {
            const std::string with = rehearsal_.sample(spot, variation, parts_);
            const std::string without = rehearsal_.sample(spot, variation, parts_, suspects);
            return with != without && (with != filled || without != cleared);
        });
    }

    /// The start of an element among `suspects` that this result depends on, or npos. The search starts at the first
    /// of them, or with `backwards` at the last. It is quick after reader_of(), whose part it runs.
    std::size_t element_read(const Rehearsal::Cleared& suspects, std::size_t size, bool backwards, const Spot& spot,
                             const Variation& variation) {
        const std::size_t first = suspects.bytes.runs().front().first, end = suspects.bytes.runs().back().end;
        const std::size_t count = (end - first + size - 1) / size;
        const auto result_with = [&](std::size_t filled) {
            const std::size_t bytes = (std::min)(filled * size, end - first);
            const ByteSet kept = backwards ? ByteSet(end - bytes, end) : ByteSet(first, first + bytes);
            return rehearsal_.sample(spot, variation, parts_, {suspects.region, suspects.bytes.without(kept)});
        };
        const std::string without_any = result_with(0);
        // With `too_few` filled elements the result stays, and with `enough` it changes.
        std::size_t too_few = 0, enough = 1;
        for (; result_with(enough) == without_any; enough = (std::min)(enough * 16, count)) {
            if (enough == count) return npos;
            too_few = enough;
        }
        while (enough - too_few > 1) {
            const std::size_t middle = (too_few + enough) / 2;
            (result_with(middle) == without_any ? too_few : enough) = middle;
        }
        return backwards ? end - (std::min)(enough * size, end) : first + too_few * size;
    }

private:
    /// `shows` runs `parts_`. Afterwards those are the smallest that show the fault, or else the whole launch.
    std::optional<Range> narrow(FunctionRef<bool()> shows) {
        for (cl_uint axis = whole_.dimensions; axis-- > 0;) {
            const std::size_t step = whole_.has_local ? whole_.local.at[axis] : 1;
            while (parts_.back().global.at[axis] > step) {
                Range rest = parts_.back();
                const std::size_t cut = parts_.back().global.at[axis] = rest.global.at[axis] / step / 2 * step;
                if (shows()) continue;
                rest.offset.at[axis] += cut;
                rest.global.at[axis] -= cut;
                if (!keeps_earlier_) parts_.pop_back();
                parts_.push_back(rest);
            }
        }
        if (shows() && rehearsal_.status() == CL_SUCCESS) return parts_.back();
        parts_.assign(1, whole_);
        return std::nullopt;
    }

    Rehearsal& rehearsal_;
    const Range whole_;
    const bool keeps_earlier_;
    List<Range> parts_;  // The last is the one under suspicion.
};

}  // namespace detail
CLWRAP_IMPL_END
