#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>

#include "clwrap/detail/element.hpp"
#include "clwrap/impl/base/text.hpp"
#include "clwrap/values.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The bits of the half nearest to `value`.
inline std::uint16_t half_bits(double value) noexcept {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    const auto sign = static_cast<unsigned>(bits >> 48 & 0x8000);
    const double size = std::fabs(value);
    // Infinities and NaNs are told by their bits, which stays true under -ffast-math.
    if ((bits >> 52 & 0x7FF) == 0x7FF && bits << 12 != 0) return static_cast<std::uint16_t>(sign | 0x7E00);
    if ((bits >> 52 & 0x7FF) == 0x7FF || size >= 65520) return static_cast<std::uint16_t>(sign | 0x7C00);
    const int exponent = size < 0x1p-14 ? -14 : std::ilogb(size);
    // The leading 1 of the significand, and any carry from rounding, add to the exponent's field.
    const auto significand = static_cast<unsigned>(std::nearbyint(std::ldexp(size, 10 - exponent)));
    return static_cast<std::uint16_t>(sign | ((static_cast<unsigned>(exponent + 14) << 10) + significand));
}

inline double half_value(std::uint16_t bits) noexcept {
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    const std::uint64_t not_finite = std::uint64_t{0x7FF} << 52 | static_cast<std::uint64_t>(fraction) << 42;
    if (exponent == 31) std::memcpy(&size, &not_finite, sizeof size);
    return bits >> 15 != 0 ? -size : size;
}

/// A number of any scalar type. Its bytes lie at the start of a std::uint64_t, as in an Argument.
class Number {
public:
    Number(Scalar scalar, std::uint64_t bytes) noexcept : integer_(is_integer(scalar)) {
        const std::size_t size = scalar_sizes[static_cast<int>(scalar)];
        if (!integer_) {
            real_ = size == 2   ? half_value(load<std::uint16_t>(bytes))
                    : size == 4 ? static_cast<double>(load<float>(bytes))
                                : load<double>(bytes);
            return;
        }
        const std::uint64_t bits = size == 1   ? load<std::uint8_t>(bytes)
                                   : size == 2 ? load<std::uint16_t>(bytes)
                                   : size == 4 ? load<std::uint32_t>(bytes)
                                               : bytes;
        const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1);
        negative_ = is_signed_integer(scalar) && (bits & sign) != 0;
        magnitude_ = negative_ ? 2 * sign - bits : bits;
        real_ = negative_ ? -static_cast<double>(magnitude_) : static_cast<double>(magnitude_);
    }

    /// Stores the number as `target`. False if an integer does not fit or is not exact, or a real overflows.
    bool convert(Scalar target, std::uint64_t& bytes) const noexcept {
        const std::size_t size = scalar_sizes[static_cast<int>(target)];
        if (is_integer(target)) {
            const std::uint64_t sign = std::uint64_t{1} << (8 * size - 1);
            const std::uint64_t most = is_signed_integer(target) ? sign - (negative_ ? 0 : 1)
                                       : negative_               ? 0
                                                                 : 2 * sign - 1;
            const std::uint64_t bits = negative_ ? 0 - magnitude_ : magnitude_;
            bytes = size == 1   ? store(static_cast<std::uint8_t>(bits))
                    : size == 2 ? store(static_cast<std::uint16_t>(bits))
                    : size == 4 ? store(static_cast<std::uint32_t>(bits))
                                : bits;
            return integer_ && magnitude_ <= most;
        }
        if (integer_ && !fits_digits(size == 2 ? 11 : size == 4 ? 24 : 53)) return false;
        // The limits are half a step above the largest value, from where rounding gives infinity.
        if (size != 8 && is_finite() && std::fabs(real_) >= (size == 2 ? 65520.0 : 0x1.ffffffp127)) return false;
        bytes = size == 2 ? store(half_bits(real_)) : size == 4 ? store(static_cast<float>(real_)) : store(real_);
        return true;
    }

    std::string text() const {
        if (integer_) return join({negative_ ? "-" : "", magnitude_});
        char digits[32];
        std::snprintf(digits, sizeof digits, "%.9g", real_);
        for (char& c : digits) {
            if (c == '\0') break;
            if (c == ',') c = '.';
        }
        return digits;
    }

private:
    template <class T>
    static T load(std::uint64_t bytes) noexcept {
        T value;
        std::memcpy(&value, &bytes, sizeof value);
        return value;
    }
    template <class T>
    static std::uint64_t store(T value) noexcept {
        std::uint64_t bytes = 0;
        std::memcpy(&bytes, &value, sizeof value);
        return bytes;
    }

    // By the bits, which stays true under -ffast-math.
    bool is_finite() const noexcept { return (store(real_) >> 52 & 0x7FF) != 0x7FF; }

    bool fits_digits(unsigned digits) const noexcept {
        return magnitude_ == 0 || (magnitude_ / (magnitude_ & (0 - magnitude_))) >> digits == 0;
    }

    bool integer_;
    bool negative_ = false;
    std::uint64_t magnitude_ = 0;
    double real_ = 0;
};

}  // namespace detail

CLWRAP_API cl_half to_half(float value) noexcept { return detail::half_bits(static_cast<double>(value)); }
CLWRAP_API float from_half(cl_half bits) noexcept { return static_cast<float>(detail::half_value(bits)); }

CLWRAP_IMPL_END
