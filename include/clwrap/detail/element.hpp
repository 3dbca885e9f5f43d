#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

#include "clwrap/detail/config.hpp"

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
    std::uint8_t width = 1;           // Of a vector; 0 for a composite that is wider than any vector.
    bool composite = false;           // A host type that stands for a vector or a struct: an array, a complex number.
    std::uint32_t size = 1;

    constexpr bool is_built_in() const noexcept { return scalar <= Scalar::f64; }
    std::string name() const;
};

constexpr std::size_t size_of(Scalar scalar) noexcept { return scalar_sizes[static_cast<int>(scalar)]; }

constexpr Element built_in(Scalar scalar, std::size_t width) noexcept {
    return {scalar, static_cast<std::uint8_t>(width), false,
            static_cast<std::uint32_t>(size_of(scalar) * (width == 3 ? 4 : width))};
}

constexpr Element structure_of_size(std::size_t bytes) noexcept {
    return {Scalar::structure, 1, false, static_cast<std::uint32_t>(bytes)};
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

// Before version 13, GCC has the type in C++ only on x86.
#if defined(__FLT16_MAX__) && (defined(__clang__) || __GNUC__ >= 13 || defined(__SSE2__))
__extension__ using Float16 = _Float16;
template <class T>
inline constexpr bool is_float16 = std::is_same_v<T, Float16>;
#else
template <class T>
inline constexpr bool is_float16 = false;
#endif

template <class T, class = void>
inline constexpr bool is_fixed_eigen_matrix = false;
template <class T>
inline constexpr bool is_fixed_eigen_matrix<
    T, std::enable_if_t<std::is_same_v<T, typename T::PlainObject> && (T::SizeAtCompileTime > 0)>> =
    std::is_arithmetic_v<typename T::Scalar> &&
    sizeof(T) == static_cast<std::size_t>(T::SizeAtCompileTime) * sizeof(typename T::Scalar);

/// The type of which a composite is a plain run; void for any other type.
template <class T, class = void>
struct ComponentOf {
    using Type = void;
};
template <class T, std::size_t count>
struct ComponentOf<std::array<T, count>> {
    using Type = T;
};
template <class T>
struct ComponentOf<T, std::enable_if_t<is_fixed_eigen_matrix<T>>> {
    using Type = typename T::Scalar;
};
// A std::complex, known by its members so that <complex> need not be compiled.
template <class T>
struct ComponentOf<T,
                   std::enable_if_t<std::is_same_v<decltype(std::declval<const T&>().imag()), typename T::value_type> &&
                                    sizeof(T) == 2 * sizeof(typename T::value_type)>> {
    using Type = typename T::value_type;
};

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
    } else if constexpr (is_float16<T>) {
        return {Scalar::f16, 1, true, 2};
    } else if constexpr (!std::is_void_v<typename ComponentOf<T>::Type>) {
        constexpr Scalar scalar = element_of<typename ComponentOf<T>::Type>().scalar;
        if (scalar > Scalar::f64) return structure_of_size(sizeof(T));
        const std::size_t width = sizeof(T) / size_of(scalar);
        return {scalar, static_cast<std::uint8_t>(width <= 16 ? width : 0), true, sizeof(T)};
    } else {
        return structure_of_size(sizeof(T));
    }
}

}  // namespace detail
CLWRAP_NAMESPACE_END
