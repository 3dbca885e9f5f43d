#pragma once

#include <cstddef>
#include <initializer_list>

#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/sizes.hpp"

CLWRAP_NAMESPACE_BEGIN

/// A rectangular part of a matrix, a grid or an image that is stored without gaps. Sizes count elements.
///
/// `Block::row_major(100, 200).part({10, 20}, {3, 4})` is 3 rows and 4 columns, from row 10 and column 20.
class Block {
public:
    /// All of a matrix whose rows are contiguous. Its coordinates are {row, column}.
    static Block row_major(std::size_t rows, std::size_t columns) noexcept;
    /// All of a matrix whose columns are contiguous, as in Eigen and BLAS. Its coordinates are {row, column}.
    static Block column_major(std::size_t rows, std::size_t columns) noexcept;
    /// All of a line. Its coordinate is {x}.
    static Block grid(std::size_t width) noexcept;
    /// All of a picture, where `width` is the pitch. Its coordinates are {x, y}.
    static Block grid(std::size_t width, std::size_t height) noexcept;
    /// All of a volume. Its coordinates are {x, y, z}.
    static Block grid(std::size_t width, std::size_t height, std::size_t depth) noexcept;

    /// The part of this block that starts at `origin` and has `size`. Throws ArgumentError unless it lies inside.
    Block part(std::initializer_list<detail::Coordinate> origin, std::initializer_list<detail::Coordinate> size) const;

    /// @private
    operator const detail::BlockLayout&() const noexcept { return layout_; }

private:
    friend struct detail::Internals;
    using Axes = detail::BlockLayout::Axes;

    Block(Axes axes, std::size_t dimensions, const detail::Triple& whole) noexcept
        : layout_{axes, dimensions, whole, {{0, 0, 0}}, whole} {}

    detail::BlockLayout layout_;
};

CLWRAP_NAMESPACE_END
