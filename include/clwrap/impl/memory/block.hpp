#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "clwrap/block.hpp"
#include "clwrap/impl/base/error.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

CLWRAP_API std::string Triple::text(std::size_t dimensions) const {
    std::string out;
    for (std::size_t i = 0; i < dimensions; ++i) append_item(out, " x ", {at[i]});
    return out;
}

/// `sizes` of `block`, in the order in which the user gave them.
inline std::string block_text(const BlockLayout& block, const Triple& sizes) {
    return block.axes == BlockLayout::Axes::row_major ? Triple{{sizes.at[1], sizes.at[0], 1}}.text(2)
                                                      : sizes.text(block.dimensions);
}

/// For two parts of one whole.
inline bool overlap(const BlockLayout& a, const BlockLayout& b) noexcept {
    for (std::size_t i = 0; i < 3; ++i) {
        if (a.origin.at[i] >= b.origin.at[i] + b.extent.at[i] || b.origin.at[i] >= a.origin.at[i] + a.extent.at[i])
            return false;
    }
    return true;
}

inline void require_inside(const BlockLayout& block, std::size_t elements, std::string_view holder) {
    if (block.whole.product() > elements)
        throw_argument_error(CL_INVALID_VALUE, {"a block of a ", block_text(block, block.whole), " whole does not fit ",
                                                holder, " of ", elements, " elements"});
}

inline void require_matching(const BlockLayout& from, const BlockLayout& to) {
    if (from.axes != to.axes && from.axes != BlockLayout::Axes::grid && to.axes != BlockLayout::Axes::grid) {
        throw_argument_error(
            CL_INVALID_VALUE,
            {"a block cannot move between a row-major and a column-major matrix; that would be a transposition"});
    }
    if (!(from.extent == to.extent))
        throw_argument_error(CL_INVALID_VALUE, {"a block of ", block_text(from, from.extent),
                                                " cannot move into one of ", block_text(to, to.extent)});
}

}  // namespace detail

CLWRAP_API Block Block::row_major(std::size_t rows, std::size_t columns) noexcept {
    return {Axes::row_major, 2, {{columns, rows, 1}}};
}

CLWRAP_API Block Block::column_major(std::size_t rows, std::size_t columns) noexcept {
    return {Axes::column_major, 2, {{rows, columns, 1}}};
}

CLWRAP_API Block Block::grid(std::size_t width) noexcept { return {Axes::grid, 1, {{width, 1, 1}}}; }

CLWRAP_API Block Block::grid(std::size_t width, std::size_t height) noexcept {
    return {Axes::grid, 2, {{width, height, 1}}};
}

CLWRAP_API Block Block::grid(std::size_t width, std::size_t height, std::size_t depth) noexcept {
    return {Axes::grid, 3, {{width, height, depth}}};
}

CLWRAP_API Block Block::part(std::initializer_list<detail::Coordinate> origin,
                             std::initializer_list<detail::Coordinate> size) const {
    if (origin.size() != layout_.dimensions || size.size() != layout_.dimensions) {
        detail::throw_argument_error(CL_INVALID_VALUE,
                                     {"a part of a block of ", detail::block_text(layout_, layout_.extent), " needs ",
                                      layout_.dimensions, " coordinates and sizes"});
    }
    Block result = *this;
    for (std::size_t given = 0; given < layout_.dimensions; ++given) {
        const std::size_t axis = layout_.axes == Axes::row_major ? 1 - given : given;
        const std::size_t first = origin.begin()[given].value;
        const std::size_t count = size.begin()[given].value;
        if (first > layout_.extent.at[axis] || count > layout_.extent.at[axis] - first) {
            detail::throw_argument_error(
                CL_INVALID_VALUE, {"a part of size ", count, " from ", first, " along coordinate ", given,
                                   " goes past the end of a block of ", detail::block_text(layout_, layout_.extent)});
        }
        result.layout_.origin.at[axis] += first;
        result.layout_.extent.at[axis] = count;
    }
    return result;
}

CLWRAP_IMPL_END
