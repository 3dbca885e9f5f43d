#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/detail/element.hpp"
#include "clwrap/impl/tools/checker/number_set.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// How many fillings every launch gets. The first is all zeros, and `large_filling` has large positive numbers.
constexpr std::size_t filling_count = 4, large_filling = 2;

/// Further fillings, which show a read whose value is only tested for equality. `edge_filling` is for the padding, and
/// repeats the nearest element of the data.
constexpr std::size_t one_filling = 4, minus_one_filling = 5, edge_filling = 6;

/// How a run of a rehearsal differs from the first.
struct Variation {
    enum Part : unsigned {
        before = 1,
        after = 2,
        varied = 4,
        local_memory = 8,
        padding = 3,
        all_memory = 7,
        everything = 15
    };
    /// A launch that may run in parts is cut near its middle. Without a race, the order of the parts does not matter,
    /// and what one part writes, the whole launch writes too.
    enum Sequence { forwards, backwards, first_part_only };

    std::size_t filling = 0;
    unsigned parts = 0;         // Those that get the filling. The others get zeros.
    std::size_t region = npos;  // npos for all.
    Sequence sequence = forwards;
    bool inverted = false;  // All other parts of all regions get the filling.
    // Bytes of one region's copy, counted as WorkingCopy::origin() is, that get zeros all the same.
    std::size_t cleared_region = npos;
    const ByteSet* cleared = nullptr;

    Variation inverse() const noexcept { return {filling, parts, region, sequence, !inverted}; }
    Variation clearing(std::size_t in_region, const ByteSet& bytes) const noexcept {
        return {filling, parts, region, sequence, inverted, in_region, &bytes};
    }
    std::size_t filling_of(Part part, std::size_t of_region) const noexcept {
        return ((parts & part) != 0 && (region == npos || region == of_region)) != inverted ? filling : 0;
    }
};

/// The bits of 1 or -1. An unsigned integer gets 2 for the latter, since all ones would be an index far outside.
inline std::uint64_t bits_of_one(Scalar scalar, bool is_negative) noexcept {
    if (scalar > Scalar::f64 || is_signed_integer(scalar)) return is_negative ? ~std::uint64_t{0} : 1;
    if (is_integer(scalar)) return is_negative ? 2 : 1;
    const std::uint64_t one = scalar == Scalar::f16 ? 0x3C00 : scalar == Scalar::f32 ? 0x3F800000 : 0x3FF0000000000000;
    return is_negative ? one | std::uint64_t{1} << (8 * size_of(scalar) - 1) : one;
}

/// The bits of filling `variant` for one number of a type. `salt` makes it differ from that of another buffer, so that
/// copying from one padding to another shows, as does a NaN that reaches an output which is filled with NaNs.
///
/// No one value shows every read: `fmin` drops a NaN, and a small number vanishes in a sum. Integers stay small enough
/// to be an index within the padding. The harmless ones come first, since the first that changes a result ends the
/// search.
inline std::uint64_t filling_bits(Scalar scalar, std::size_t variant, std::uint64_t salt) noexcept {
    constexpr std::uint64_t reals[] = {0, ~std::uint64_t{0}, 0x7A7A7A7A7A7A7A7A,
                                       0xFAFAFAFAFAFAFAFA};  // NaN, huge, -huge.
    if (variant == 0) return 0;
    if (variant >= filling_count) return bits_of_one(scalar, variant == minus_one_filling);
    if (scalar > Scalar::f64) return variant == 1 ? 1 + salt % 4 : reals[variant - 1] ^ salt % 64;
    if (!is_integer(scalar)) return reals[variant] ^ salt % 64;
    const std::uint64_t large = (size_of(scalar) == 1 ? 127 : 16383) - salt % 64;
    return variant == 1 ? 1 : variant == 2 ? large : is_signed_integer(scalar) ? 0 - large : 255;
}

/// `size` bytes that repeat the lowest `each` bytes of `bits`.
inline std::string repeated(std::uint64_t bits, std::size_t each, std::size_t size) {
    std::string bytes(size, '\0');
    for (std::size_t i = 0; i < size; ++i) bytes[i] = static_cast<char>(bits >> (8 * (i % each)));
    return bytes;
}

inline std::size_t filled_size(Scalar scalar) noexcept { return scalar > Scalar::f64 ? 4 : size_of(scalar); }

/// `size` bytes of a filling. Kernels cast `char*` to anything, and four ones in a row would be an index far outside.
/// So the first filling has a one in every fourth byte only.
inline std::string filling(Scalar scalar, std::size_t variant, std::uint64_t salt, std::size_t size) {
    return repeated(filling_bits(scalar, variant, salt),
                    variant == 1 && filled_size(scalar) == 1 ? 4 : filled_size(scalar), size);
}

/// In one filling the low bits differ from number to number, so that those do not cancel, as in `x[i + 1] - x[i]`.
inline bool has_noise(Scalar scalar, std::size_t variant) noexcept {
    return variant == (scalar > Scalar::f64 ? 3 : large_filling);
}
inline std::string noisy_bits(Scalar scalar, std::size_t size) {
    return repeated(filled_size(scalar) == 1 ? 0x0F : 0xFF, filled_size(scalar), size);
}

}  // namespace detail
CLWRAP_IMPL_END
