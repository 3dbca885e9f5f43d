#pragma once

#include <cstdint>
#include <cstring>
#include <string>

#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// Values as OpenCL C, exactly and with their type, in every locale.

/// A hexadecimal floating literal. A float is exact as a double, so one routine serves both.
inline std::string floating_literal(double value, bool single) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    const bool negative = bits >> 63 != 0;
    const auto exponent = static_cast<int>(bits >> 52 & 0x7FF);
    const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52) - 1);
    if (exponent == 0x7FF)
        return join({"(", single ? "" : "(double)", negative ? "-" : "", fraction != 0 ? "NAN" : "INFINITY", ")"});
    std::string digits = hexadecimal(fraction, 13);
    while (digits.size() > 1 && digits.back() == '0') digits.pop_back();
    const int power = exponent != 0 ? exponent - 1023 : fraction != 0 ? -1022 : 0;
    return join({negative ? "(-" : "", exponent != 0 ? "0x1." : "0x0.", digits, "p", power, single ? "f" : "",
                 negative ? ")" : ""});
}

/// Without a cast, so that it also works in `#if`. Types narrower than int become int, as in any expression.
inline std::string integer_literal(std::uint64_t bits, bool is_signed, std::size_t size) {
    const char* const suffix = size < 4 ? "" : size == 4 ? (is_signed ? "" : "U") : (is_signed ? "L" : "UL");
    if (!is_signed || bits >> 63 == 0) return join({bits, suffix});
    const std::uint64_t magnitude = 0 - bits;
    // The magnitude of the lowest value does not fit its own type.
    if (size >= 4 && magnitude == std::uint64_t{1} << (8 * size - 1))
        return join({"(-", magnitude - 1, suffix, " - 1)"});
    return join({"(-", magnitude, suffix, ")"});
}

}  // namespace detail
CLWRAP_IMPL_END
