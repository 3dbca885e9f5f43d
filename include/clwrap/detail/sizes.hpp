#pragma once

#include <cstddef>
#include <string>
#include <type_traits>

#include "clwrap/detail/pieces.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Up to three sizes, the one that varies fastest in memory first.
struct Triple {
    std::size_t at[3];

    /// Such as "640 x 480".
    std::string text(std::size_t dimensions) const;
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
        if (size < 0)
            throw_argument_error(code, {owner, what, " cannot be negative, but got ", static_cast<long long>(size)});
    }
    if constexpr (sizeof(Integer) > sizeof(std::size_t)) {
        if (size > static_cast<Integer>(SIZE_MAX)) throw_argument_error(code, {owner, what, " does not fit a size_t"});
    }
    return static_cast<std::size_t>(size);
}

/// checked_size() of each. The remaining axes get `padding`.
template <class... Sizes>
Triple checked_sizes(std::size_t padding, cl_int code, const char* owner, const char* what, Sizes... sizes) {
    Triple result{{padding, padding, padding}};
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

/// The state of a Block.
struct BlockLayout {
    enum class Axes { grid, row_major, column_major };

    Axes axes = Axes::grid;
    std::size_t dimensions = 1;
    Triple whole{{1, 1, 1}};
    Triple origin{{0, 0, 0}};
    Triple extent{{1, 1, 1}};
};

}  // namespace detail
CLWRAP_NAMESPACE_END
