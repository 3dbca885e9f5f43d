#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "clwrap/impl/kernel/kernel_facts.hpp"
#include "clwrap/impl/kernel/shape.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A range that is tuned, and the local sizes that it can take. A *wanted* local size need not divide the range, so one
/// serves ranges of many sizes.
struct TunedRange {
    static constexpr std::size_t full_group = 256;

    const KernelFacts* facts;
    const DeviceState* device;
    std::size_t device_index;
    std::size_t most;  // The kernel's largest group.
    cl_uint dimensions;
    Triple size;
    bool may_split;

    /// Whether each length differs by less than a quarter.
    bool is_near(const Triple& other) const noexcept {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::size_t longer = (std::max)(size.at[axis], other.at[axis]);
            if (longer - (std::min)(size.at[axis], other.at[axis]) > (longer - 1) / 4) return false;
        }
        return true;
    }

    std::size_t longest_along(std::size_t axis) const noexcept {
        return (std::min)(size.at[axis], device->max_items[axis]);
    }

    Shape by_rule() const noexcept { return may_split ? shape_by_rule(size, most, *device) : Shape(); }

    /// A wanted local size for a kernel with these KernelFacts::dimensions_along_memory. On a GPU it is small enough to
    /// give each compute unit four groups, since a unit runs that many side by side.
    CLWRAP_DETAIL_IMPL Triple guess(unsigned along_memory) const noexcept {
        const std::size_t enough_groups = device->type == DeviceType::cpu ? 1 : std::size_t{4} * device->compute_units;
        const std::size_t items = size.product();
        Triple wanted{{1, 1, 1}};
        while (2 * wanted.at[0] <= (std::min)(most, full_group) && wanted.at[0] * enough_groups < items)
            wanted.at[0] *= 2;
        // Tiles gain only where a loop reuses what it loads, and lose a little where their rows are not aligned.
        const std::size_t row_width = facts->may_loop || size.at[0] % 64 == 0 ? 64 : full_group;
        const std::size_t width = along_memory == 1 ? row_width : (along_memory & 1) != 0 ? 8 : 4;
        for (std::size_t turn = 0; turn < 12 && wanted.at[0] > width; ++turn) {
            const std::size_t axis = 1 + turn % 2;
            const bool gains = along_memory == 1 ? axis == 1 : (along_memory >> axis & 1) != 0;
            if (!gains || 2 * wanted.at[axis] > longest_along(axis)) continue;
            wanted.at[0] /= 2;
            wanted.at[axis] *= 2;
        }
        return wanted;
    }

    /// Groups that divide the range, if they come near `wanted`. Else a split if `tails_pay`, or the fixed rule's
    /// shape.
    Shape fit(const Triple& wanted, bool tails_pay) const noexcept {
        Triple whole{}, split{};
        // What the earlier dimensions have left unused goes to the later ones, and then to the longest.
        std::size_t room = 1, in_whole = 1, in_split = 1, longest = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            room *= wanted.at[axis];
            in_whole *= whole.at[axis] = divisor_along(axis, room / in_whole);
            in_split *= split.at[axis] = (std::min)(room / in_split, longest_along(axis));
            if (wanted.at[axis] > wanted.at[longest]) longest = axis;
        }
        const bool is_long = wanted.at[longest] >= 32;
        if (is_long && wanted.at[longest] != room && in_whole != room) {
            in_whole /= whole.at[longest];
            in_whole *= whole.at[longest] = divisor_along(longest, room / in_whole);
        }
        const bool is_near =
            2 * in_whole > in_split && 2 * whole.at[longest] >= (std::min)(split.at[longest], std::size_t{32});
        if (is_near && 4 * in_whole >= 3 * in_split) return {Shape::Kind::groups, whole};

        if (device->quirks.chooses_groups_along_rows && is_long && room == full_group && !facts->may_loop) {
            // The driver takes 4 us to find such a row itself, which a short kernel notices. If the kernel has too many
            // registers for it, the driver refuses, and the launch is made again.
            Triple row{{1, 1, 1}};
            row.at[longest] = divisor_along(longest, 2 * full_group);
            if (row.at[longest] < 64) row.at[longest] = divisor_along(longest, device->max_group);
            if (row.at[longest] > (is_near ? in_whole : 64)) return {Shape::Kind::groups, row};
        }
        if (is_near || (!may_split && 4 * in_whole >= in_split && tails_pay)) return {Shape::Kind::groups, whole};
        return may_split && tails_pay ? Shape{Shape::Kind::groups_and_tails, split} : by_rule();
    }

private:
    /// The largest length of a group, up to `limit`, that divides the range.
    std::size_t divisor_along(std::size_t axis, std::size_t limit) const noexcept {
        const std::size_t length = size.at[axis];
        limit = (std::min)(limit, longest_along(axis));
        if (length % limit == 0) return limit;
        std::size_t found = 1;
        for (std::size_t divisor = 2; divisor < limit && divisor * divisor <= length; ++divisor) {
            if (length % divisor != 0) continue;
            if (length / divisor < limit) return length / divisor;
            found = divisor;
        }
        return found;
    }
};

}  // namespace detail
CLWRAP_NAMESPACE_END
