#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include "clwrap/impl/base/text.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// What an element is made of. Signed and unsigned of one size are neighbours, the signed one first.
enum class Scalar : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, f32, f64, structure, untyped };

inline constexpr const char* scalar_names[] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                               "long", "ulong", "half",  "float",  "double"};
inline constexpr std::size_t scalar_sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};

constexpr bool is_integer(Scalar scalar) noexcept { return scalar <= Scalar::u64; }
constexpr bool is_signed_integer(Scalar scalar) noexcept {
    return is_integer(scalar) && static_cast<int>(scalar) % 2 == 0;
}

/// The type of a value or a buffer's elements, in the terms that host and kernel share.
struct Element {
    Scalar scalar = Scalar::untyped;  // Raw bytes on the host; void or unknown in a kernel.
    std::size_t width = 1;
    std::size_t size = 1;

    constexpr bool is_built_in() const noexcept { return scalar <= Scalar::f64; }

    std::string name() const {
        if (!is_built_in()) return scalar == Scalar::untyped ? "bytes" : join({"a struct of ", size, " bytes"});
        const char* const base = scalar_names[static_cast<int>(scalar)];
        return width == 1 ? base : join({base, width});
    }
};

constexpr Element built_in(Scalar scalar, std::size_t width) noexcept {
    return {scalar, width, scalar_sizes[static_cast<int>(scalar)] * (width == 3 ? 4 : width)};
}

constexpr Element structure_of_size(std::size_t bytes) noexcept { return {Scalar::structure, 1, bytes}; }
/// The built-in number or vector type called `name`; untyped if there is none.
inline Element built_in_named(std::string_view name) noexcept {
    for (std::size_t i = 0; i < std::size(scalar_names); ++i) {
        if (name.empty() || name[0] != scalar_names[i][0] || !starts_with(name, scalar_names[i])) continue;
        const std::string_view suffix = name.substr(std::char_traits<char>::length(scalar_names[i]));
        std::size_t width = 1;
        if (suffix.empty() || (has_word("2 3 4 8 16", suffix) && parse_number(suffix, width)))
            return built_in(static_cast<Scalar>(i), width);
    }
    return {};
}

template <class T, class... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<T, Candidates> || ...);

#define CLWRAP_DETAIL_WIDTHS(base) base##2, base##4, base##8, base##16
template <class T>
inline constexpr bool is_cl_vector =
    is_one_of<T, CLWRAP_DETAIL_WIDTHS(cl_char), CLWRAP_DETAIL_WIDTHS(cl_uchar), CLWRAP_DETAIL_WIDTHS(cl_short),
              CLWRAP_DETAIL_WIDTHS(cl_ushort), CLWRAP_DETAIL_WIDTHS(cl_int), CLWRAP_DETAIL_WIDTHS(cl_uint),
              CLWRAP_DETAIL_WIDTHS(cl_long), CLWRAP_DETAIL_WIDTHS(cl_ulong), CLWRAP_DETAIL_WIDTHS(cl_float),
#ifndef __APPLE__
              CLWRAP_DETAIL_WIDTHS(cl_half),
#endif
              CLWRAP_DETAIL_WIDTHS(cl_double)>;
#undef CLWRAP_DETAIL_WIDTHS

template <class T>
constexpr Element element_of() noexcept {
    if constexpr (std::is_same_v<T, std::byte>) {
        return {};
    } else if constexpr (std::is_enum_v<T>) {
        return element_of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
        constexpr int rank = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
        return built_in(static_cast<Scalar>(2 * rank + (std::is_signed_v<T> ? 0 : 1)), 1);
    } else if constexpr (is_one_of<T, float, double, long double>) {
        static_assert(sizeof(T) <= 8, "clwrap: a kernel has no long double; use memory of double");
        return built_in(sizeof(T) == 4 ? Scalar::f32 : Scalar::f64, 1);
    } else if constexpr (is_cl_vector<T>) {
        using Component = std::remove_extent_t<decltype(T::s)>;
        return built_in(element_of<Component>().scalar, sizeof(T) / sizeof(Component));
    } else {
        return {Scalar::structure, 1, sizeof(T)};
    }
}

}  // namespace detail
CLWRAP_NAMESPACE_END
