#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <type_traits>

#include "clwrap/impl/base/shared.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Up to three sizes, the one that varies fastest in memory first.
struct Triple {
    std::size_t at[3];

    std::string text(std::size_t dimensions) const {
        std::string out;
        for (std::size_t i = 0; i < dimensions; ++i) append_item(out, " x ", {at[i]});
        return out;
    }
    bool has_zero() const noexcept { return at[0] == 0 || at[1] == 0 || at[2] == 0; }
    /// The product, or SIZE_MAX if that overflows.
    std::size_t product() const noexcept {
        if (has_zero()) return 0;
        if (at[1] > SIZE_MAX / at[0] || at[2] > SIZE_MAX / (at[0] * at[1])) return SIZE_MAX;
        return at[0] * at[1] * at[2];
    }
    bool operator==(const Triple& other) const noexcept {
        return at[0] == other.at[0] && at[1] == other.at[1] && at[2] == other.at[2];
    }
};

/// An integer, or a constant of an enum that converts to one.
template <class T>
inline constexpr bool is_size = (std::is_integral_v<T> && !std::is_same_v<T, bool>) ||
                                (std::is_enum_v<T> && std::is_convertible_v<T, int>);

template <class... Sizes>
using IfSizes = std::enable_if_t<sizeof...(Sizes) >= 1 && sizeof...(Sizes) <= 3 && (is_size<Sizes> && ...), int>;

/// `given`, unless it is negative or too large. `owner` and `what` name it in the message.
template <class Size>
std::size_t checked_size(Size given, cl_int code, const char* owner, const char* what) {
    using Integer = decltype(+given);
    const Integer size = +given;
    if constexpr (std::is_signed_v<Integer>) {
        if (size < 0) throw_argument_error(code, {owner, what, " cannot be negative, but got ", static_cast<long long>(size)});
    }
    if constexpr (sizeof(Integer) > sizeof(std::size_t)) {
        if (size > static_cast<Integer>(SIZE_MAX)) throw_argument_error(code, {owner, what, " does not fit a size_t"});
    }
    return static_cast<std::size_t>(size);
}

/// checked_size() of each, and `unused_axes` for the rest.
template <class... Sizes>
Triple checked_sizes(std::size_t unused_axes, cl_int code, const char* owner, const char* what, Sizes... sizes) {
    Triple result{{unused_axes, unused_axes, unused_axes}};
    std::size_t axis = 0;
    ((result.at[axis++] = checked_size(sizes, code, owner, what)), ...);
    return result;
}

/// A coordinate or a size in braces, where an `int` would not convert to a `size_t`.
struct Coordinate {
    template <class Size, IfSizes<Size> = 0>
    Coordinate(Size given) : value(checked_size(given, CL_INVALID_VALUE, "a block's ", "coordinate or size")) {}
    std::size_t value;
};

struct BlockLayout {
    enum class Axes { grid, row_major, column_major };

    Axes axes = Axes::grid;
    std::size_t dimensions = 1;
    Triple whole{{1, 1, 1}};
    Triple origin{{0, 0, 0}};
    Triple extent{{1, 1, 1}};

    /// In the order in which the user gave it.
    std::string text(const Triple& sizes) const {
        return axes == Axes::row_major ? Triple{{sizes.at[1], sizes.at[0], 1}}.text(2) : sizes.text(dimensions);
    }

    /// For two parts of one whole.
    bool overlaps(const BlockLayout& other) const noexcept {
        for (std::size_t i = 0; i < 3; ++i) {
            if (origin.at[i] >= other.origin.at[i] + other.extent.at[i] ||
                other.origin.at[i] >= origin.at[i] + extent.at[i])
                return false;
        }
        return true;
    }

    void require_inside(std::size_t elements, const char* holder) const {
        if (whole.product() > elements)
            throw_argument_error(CL_INVALID_VALUE,
                   {"a block of a ", text(whole), " whole does not fit ", holder, " of ", elements, " elements"});
    }
};

inline void require_matching(const BlockLayout& from, const BlockLayout& to) {
    if (from.axes != to.axes && from.axes != BlockLayout::Axes::grid && to.axes != BlockLayout::Axes::grid) {
        throw_argument_error(CL_INVALID_VALUE,
               {"a block cannot move between a row-major and a column-major matrix; that would be a transposition"});
    }
    if (!(from.extent == to.extent))
        throw_argument_error(CL_INVALID_VALUE,
               {"a block of ", from.text(from.extent), " cannot move into one of ", to.text(to.extent)});
}

}  // namespace detail

/// A rectangular part of a matrix, a grid or an image that is stored without gaps. Sizes count elements.
///
/// `Block::row_major(100, 200).part({10, 20}, {3, 4})` is 3 rows and 4 columns, from row 10 and column 20.
class Block {
public:
    /// All of a matrix whose rows are contiguous. Its coordinates are {row, column}.
    static Block row_major(std::size_t rows, std::size_t columns) noexcept {
        return {Axes::row_major, 2, {{columns, rows, 1}}};
    }
    /// All of a matrix whose columns are contiguous, as in Eigen and BLAS. Its coordinates are {row, column}.
    static Block column_major(std::size_t rows, std::size_t columns) noexcept {
        return {Axes::column_major, 2, {{rows, columns, 1}}};
    }
    /// All of a line. Its coordinate is {x}.
    static Block grid(std::size_t width) noexcept { return {Axes::grid, 1, {{width, 1, 1}}}; }
    /// All of a picture, where `width` is the pitch. Its coordinates are {x, y}.
    static Block grid(std::size_t width, std::size_t height) noexcept { return {Axes::grid, 2, {{width, height, 1}}}; }
    /// All of a volume. Its coordinates are {x, y, z}.
    static Block grid(std::size_t width, std::size_t height, std::size_t depth) noexcept {
        return {Axes::grid, 3, {{width, height, depth}}};
    }

    /// The part of this block that starts at `origin` and has `size`. Throws ArgumentError unless it lies inside.
    Block part(std::initializer_list<detail::Coordinate> origin, std::initializer_list<detail::Coordinate> size) const {
        if (origin.size() != layout_.dimensions || size.size() != layout_.dimensions) {
            detail::throw_argument_error(CL_INVALID_VALUE, {"a part of a block of ", layout_.text(layout_.extent), " needs ",
                                              layout_.dimensions, " coordinates and sizes"});
        }
        Block result = *this;
        for (std::size_t given = 0; given < layout_.dimensions; ++given) {
            const std::size_t axis = layout_.axes == Axes::row_major ? 1 - given : given;
            const std::size_t first = origin.begin()[given].value;
            const std::size_t count = size.begin()[given].value;
            if (first > layout_.extent.at[axis] || count > layout_.extent.at[axis] - first) {
                detail::throw_argument_error(CL_INVALID_VALUE,
                               {"a part of size ", count, " from ", first, " along coordinate ", given,
                                " goes past the end of a block of ", layout_.text(layout_.extent)});
            }
            result.layout_.origin.at[axis] += first;
            result.layout_.extent.at[axis] = count;
        }
        return result;
    }

private:
    friend struct detail::Internals;
    using Axes = detail::BlockLayout::Axes;

    Block(Axes axes, std::size_t dimensions, const detail::Triple& whole) noexcept
        : layout_{axes, dimensions, whole, {{0, 0, 0}}, whole} {}
    const detail::BlockLayout& state() const noexcept { return layout_; }

    detail::BlockLayout layout_;
};

CLWRAP_NAMESPACE_END
