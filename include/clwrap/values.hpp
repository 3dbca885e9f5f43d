#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <type_traits>
#include <vector>

#include "clwrap/detail/element.hpp"

CLWRAP_NAMESPACE_BEGIN

/// Whether the bytes of a `T` may travel to a device and back. It holds for trivially copyable types and for Eigen's
/// vectors and matrices of fixed size. Specialise it as `std::true_type` for a type of your own that has a copy
/// constructor, but holds no pointer.
template <class T>
// NOLINTNEXTLINE(readability-identifier-naming): named as the standard's traits are
struct is_device_copyable : std::bool_constant<std::is_trivially_copyable_v<T> || detail::is_fixed_eigen_matrix<T>> {};

/// An array's bytes may travel if those of its elements may.
template <class T, std::size_t count>
struct is_device_copyable<std::array<T, count>> : is_device_copyable<T> {};

/// The half nearest to `value`. What is too large for one becomes an infinity.
cl_half to_half(float value) noexcept;
/// The value of a half, exactly.
float from_half(cl_half bits) noexcept;

namespace detail {

template <class T>
inline constexpr bool is_copyable = is_device_copyable<std::remove_cv_t<T>>::value;

/// Nothing converts to it, so a list of these matches `{}` alone.
enum class NoElement {};

/// A `T` to read into. One without a default constructor is copied from zeros, which is safe as its bytes may travel.
template <class T>
T blank() {
    if constexpr (std::is_default_constructible_v<T>) {
        return T();
    } else {
        alignas(T) const unsigned char zeros[sizeof(T)] = {};
        return *std::launder(reinterpret_cast<const T*>(zeros));
    }
}

/// `count` of them.
template <class T>
std::vector<T> blanks(std::size_t count) {
    if constexpr (std::is_default_constructible_v<T>) {
        return std::vector<T>(count);
    } else {
        return std::vector<T>(count, blank<T>());
    }
}

/// Gives the one error that says why a `T` cannot lie in device memory, and returns whether it can.
template <class T>
constexpr bool check_element() noexcept {
    static_assert(!std::is_pointer_v<T>,
                  "clwrap: a host pointer means nothing to a kernel; use indices, or an SvmVector");
    static_assert(is_copyable<T>, "clwrap: this type is not trivially copyable; if its bytes may travel all the same, "
                                  "specialise clwrap::is_device_copyable for it");
    return !std::is_pointer_v<T> && is_copyable<T>;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
