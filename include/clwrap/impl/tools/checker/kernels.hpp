#pragma once

#include "clwrap/detail/config.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The checker's own kernels. `V` is a vector of uints, which one work-item handles.
///
/// From vector `start` on, a working copy is `front` vectors of padding, `count` vectors of data, and padding up to
/// `total`. The bytes of the last data vector that are set in `outside` belong to the padding. `varied` has all bits
/// set in the bytes of the data that get a filling in place of their contents; `touched` collects those of them that
/// the kernel has changed. The first `skipped` vectors of the data are passed over. The three bits of `noisy` say in
/// which of the fillings `before`, `after` and `inside` the bits of `noise` vary with the position.
/// `layout` has `period` bytes, and is that of layout_of(). The first four numbers of `found` start as UINT_MAX.
inline constexpr const char* checker_source = R"(
#define NONZERO(x) (((((((x) & 0x7F7F7F7Fu) + 0x7F7F7F7Fu) | (x)) & 0x80808080u) >> 7) * 255u)
#define ANY(x) any((x) != (V)(0))
#define SIZE ((uint)sizeof(V))
#define LOWER(slot, value) if ((value) < found[slot]) atomic_min(found + (slot), value)
#define COPY global V* work, global const V* input, global const V* varied, uint has_varied, uint start, uint front, \
             uint count, uint total, V outside, V before, V after, V inside, V noise, uint noisy, uint skipped
#define ADD_NOISE(v) if (noisy) { \
    V bits = ((V)(v * SIZE) + LANES) * 0x9E3779B1u; \
    bits = (bits ^ bits >> 15) * 0x85EBCA6Bu; \
    bits = (bits ^ bits >> 16) & noise; \
    if (noisy & 1) before ^= bits; \
    if (noisy & 2) after ^= bits; \
    if (noisy & 4) inside ^= bits; }
typedef union { V all; uchar at[sizeof(V)]; } Bytes;

kernel void prepare(COPY) {
    uint v = get_global_id(0);
    if (v >= front) v += skipped;
    if (v >= total) return;
    uint d = v - front;
    ADD_NOISE(v)
    V value = v < front ? before : after;
    if (d < count) value = has_varied ? bitselect(input[d], inside, varied[d]) : input[d];
    work[start + v] = d == count - 1 ? bitselect(value, after, outside) : value;
}

// Finds the nearest stray write before (0) and after (1) the data, and the first byte that differs from `reference` (2).
// A varied byte that neither run has changed does not count, nor does padding within a struct.
kernel void inspect(COPY, global const V* reference, global V* touched, uint only_changed, global const uchar* layout,
                    uint period, volatile global uint* found) {
    uint v = get_global_id(0);
    if (v >= front) v += skipped;
    if (v >= total) return;
    uint d = v - front;
    ADD_NOISE(v)
    V now = work[start + v], padding = d >= count ? (V)(~0u) : d == count - 1 ? outside : (V)(0);
    Bytes bytes;
    if (d >= count - 1) {
        bytes.all = (now ^ (v < front ? before : after)) & padding;
        for (uint i = 0, n = ANY(bytes.all) ? SIZE : 0; i < n; ++i) {
            if (bytes.at[i] && v < front) LOWER(0, (front - v) * SIZE - i);
            if (bytes.at[i] && v >= front) LOWER(1, (d - count + 1) * SIZE + i);
        }
    }
    if (d >= count) return;
    V differs = (now ^ reference[d]) & ~padding;
    if (has_varied) {
        V changed = NONZERO(now ^ bitselect(input[d], inside, varied[d]));
        touched[d] |= changed & varied[d];
        differs &= only_changed ? changed : changed | NONZERO(reference[d] ^ (input[d] & ~varied[d]));
    } else if (only_changed) {
        differs &= NONZERO(now ^ input[d]);
    }
    if (!ANY(differs) || d * SIZE > found[2]) return;
    bytes.all = differs;
    for (uint i = 0; i < SIZE; ++i) {
        if (bytes.at[i] && layout[(d * SIZE + i) % period]) LOWER(2, d * SIZE + i);
    }
}

V written(global const V* input, global const V* reference, global const V* varied, global const V* touched,
          uint has_varied, uint count, V outside, uint grain, uint d) {
    if (d >= count) return (V)(0);
    V bits = input[d] ^ reference[d];
    if (has_varied) bits = (bits & ~varied[d]) | touched[d];
    if (d == count - 1) bits &= ~outside;
    if (grain == 8) { bits.even |= bits.odd; bits.odd = bits.even; }
    return grain >= 4 ? AS_V(bits != (V)(0)) : NONZERO(bits);
}

// Lists where runs of written bytes start and end. Finds the first start (0) and the first end (1), and counted down
// from UINT_MAX, the last end (2) and the number of edges (3). From 4 on come the edges, while there is room.
kernel void list_edges(COPY, global const V* reference, global const V* touched, uint grain, uint room, volatile global uint* found) {
    uint d = get_global_id(0);
    if (d > count) return;
    Bytes bytes, earlier;
    bytes.all = written(input, reference, varied, touched, has_varied, count, outside, grain, d);
    earlier.all = written(input, reference, varied, touched, has_varied, count, outside, grain, d - 1);
    uchar last = earlier.at[SIZE - 1];
    if (!ANY(bytes.all ^ (V)(last ? ~0u : 0u))) return;
    for (uint i = 0; i < SIZE; last = bytes.at[i], i += grain >= 4 ? 4 : 1) {
        if (bytes.at[i] == last) continue;
        LOWER(last ? 1 : 0, d * SIZE + i);
        LOWER(2, UINT_MAX - (d * SIZE + i));
        uint slot = UINT_MAX - found[3] > room ? room : UINT_MAX - atomic_dec(found + 3);
        if (slot < room) found[4 + slot] = d * SIZE + i;
    }
}

// Finds the first byte of the first NaN (0) in so many `elements`.
kernel void find_nan(COPY, uint elements, global const uchar* layout, uint period, volatile global uint* found) {
    for (uint i = 0, element = get_global_id(0); i < period && element < elements; i += max(layout[i], (uchar)1)) {
        global const uchar* bytes = (global const uchar*)(work + start + front) + element * period + i;
        uint width = layout[i], top = 0, rest = 0;
        for (uint k = 0; k < width; ++k) {
            if (k + 4 < width) rest |= bytes[k];
            else top |= (uint)bytes[k] << 8 * (k + 4 - width);
        }
        uint infinity = width == 2 ? 0x7C000000u : width == 4 ? 0x7F800000u : 0x7FF00000u;
        if (width > 1 && ((top & 0x7FFFFFFFu) | (rest != 0)) > infinity) LOWER(0, element * period + i);
    }
}

kernel void look_around(global ulong* found) {
    if ((get_global_id(0) | get_global_id(1) | get_global_id(2)) != 0) return;
    for (uint d = 0; d < 3; ++d) found[d] = get_local_size(d);
    found[3] = (size_t)found;
}

kernel void fill_local(volatile local uint* memory, uint count, uint value) {
    for (uint i = get_local_id(0); i < count; i += get_local_size(0)) memory[i] = value;
}
)";

}  // namespace detail
CLWRAP_IMPL_END
