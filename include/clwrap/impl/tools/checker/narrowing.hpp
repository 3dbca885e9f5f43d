#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

#include "clwrap/impl/tools/checker/rehearsal.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Finds a work-item or work-group that a fault comes from, by running ever smaller parts of a rehearsed launch and
/// watching a few bytes.
class Narrowing {
public:
    /// If `whole` has a local size, the search ends at a group. Without `has_parts`, it can only run as a whole. With
    /// `keeps_earlier`, each part runs after all that come before it, as for a kernel with atomics, whose work-items
    /// may count or wait for the earlier ones.
    Narrowing(Rehearsal& rehearsal, const Range& whole, bool has_parts, bool keeps_earlier)
        : rehearsal_(rehearsal), whole_(whole), has_parts_(has_parts), keeps_earlier_(keeps_earlier), parts_{whole} {}

    const Range* guilty = nullptr;  // What the search has found, if anything.

    /// Looks for one that changes `spot` in a run with `variation`.
    void find_writer(const Spot& spot, const Variation& variation) {
        const std::string untouched = rehearsal_.sample(spot, variation, {});
        narrow([&] { return rehearsal_.sample(spot, variation, parts_) != untouched; });
    }

    /// Looks for one after which `spot` holds a number that is a NaN.
    void find_writer_of_nan(const Spot& spot) {
        narrow([&] { return is_nan(rehearsal_.sample(spot, {}, parts_)); });
    }

    /// Looks for one whose `result` depends on the fillings that `variation` puts in a `part` of a region. Returns an
    /// element of `size` bytes there that it reads, the nearest to the data.
    Spot find_reader(std::size_t region, Variation::Part part, std::size_t size, const Spot& result,
                     const Variation& variation) {
        const ByteSet suspects = rehearsal_.copies[region]->bytes_of(part);
        const Variation without = variation.clearing(region, suspects);
        // The result may be among the suspects, and then differs even where no work-item touches it.
        const std::string filled = rehearsal_.sample(result, variation, {});
        const std::string cleared = rehearsal_.sample(result, without, {});
        narrow([&] {
            const std::string one = rehearsal_.sample(result, variation, parts_);
            const std::string other = rehearsal_.sample(result, without, parts_);
            return one != other && (one != filled || other != cleared);
        });

        // Each run of suspects costs a command in every step of the search.
        if (suspects.runs().size() > 1024) return {region};
        const bool backwards = part == Variation::before;
        const std::size_t first = suspects.runs().front().first, end = suspects.runs().back().end;
        const std::size_t count = (end - first + size - 1) / size;
        const auto result_with = [&](std::size_t elements) {
            const std::size_t bytes = (std::min)(elements * size, end - first);
            const ByteSet kept = backwards ? ByteSet(end - bytes, end) : ByteSet(first, first + bytes);
            return rehearsal_.sample(result, variation.clearing(region, suspects.without(kept)), parts_);
        };
        const std::string without_any = result_with(0);
        // With `too_few` filled elements the result stays, and with `enough` it changes.
        std::size_t too_few = 0, enough = 1;
        for (; result_with(enough) == without_any; enough = (std::min)(enough * 16, count)) {
            if (enough == count) return {region};
            too_few = enough;
        }
        while (enough - too_few > 1) {
            const std::size_t middle = (too_few + enough) / 2;
            (result_with(middle) == without_any ? too_few : enough) = middle;
        }
        const std::size_t at = backwards ? end - (std::min)(enough * size, end) : first + too_few * size;
        return {region, static_cast<std::ptrdiff_t>(at - rehearsal_.copies[region]->origin()), size};
    }

private:
    /// `shows` runs `parts_`. Afterwards those are the smallest that show the fault, or else the whole launch.
    void narrow(FunctionRef<bool()> shows) {
        if (!has_parts_) return;
        for (cl_uint axis = whole_.dimensions; axis-- > 0;) {
            const std::size_t step = whole_.has_local ? whole_.local.at[axis] : 1;
            while (parts_.back().global.at[axis] > step) {
                const Range rest = cut_off(parts_.back(), axis, parts_.back().global.at[axis] / step / 2 * step);
                if (shows()) continue;
                if (!keeps_earlier_) parts_.pop_back();
                parts_.push_back(rest);
            }
        }
        if (shows() && rehearsal_.status() == CL_SUCCESS) guilty = &parts_.back();
        if (guilty == nullptr) parts_ = {whole_};
    }

    Rehearsal& rehearsal_;
    const Range whole_;
    const bool has_parts_, keeps_earlier_;
    List<Range> parts_;  // The last is the one under suspicion.
};

}  // namespace detail
CLWRAP_IMPL_END
