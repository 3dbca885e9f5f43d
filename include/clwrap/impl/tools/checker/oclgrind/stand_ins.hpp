#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "clwrap/impl/program/languages.hpp"
#include "clwrap/impl/tools/checker/recorded_launch.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// Oclgrind runs OpenCL C 1.2 without halves or sub-groups, and oclgrind-kernel takes no images. The texts here go
// before the user's, and stand in for what it lacks.

/// Added text tells of an event by writing to one of these addresses, which Oclgrind then reports with its line.
enum class Signal : std::uint64_t {
    failed_assertion = 0xA55E27,
    barrier_without_local_fence,
    sampler_for_reals,     // It is used with integer coordinates.
    sampler_interpolates,  // In an image of integers.
    sampler_repeats,       // Without normalized coordinates.
    read_outside_image,
};

inline std::string signal_macros() {
    return join({"#define CLWRAP_SIGNAL(n) ((void)(*(volatile __global char*)(",
                 static_cast<std::uint64_t>(Signal::failed_assertion), R"(UL + n) = 0))
#define CLWRAP_KERNEL_ASSERT(holds, text) (holds ? (void)0 : CLWRAP_SIGNAL(0))
#define CLWRAP_INLINE static inline __attribute__((always_inline, nodebug, overloadable))
)"});
}

/// Gives every barrier the fence for local memory, and signals those that lacked it.
inline constexpr const char* fenced_barrier = R"(
#define barrier(flags) ((flags) & CLK_LOCAL_MEM_FENCE || get_local_id(0) + get_local_id(1) + get_local_id(2) ? (void)0 : CLWRAP_SIGNAL(1), barrier((flags) | CLK_LOCAL_MEM_FENCE))
)";

/// The macros by which a program chooses its code for `device`.
inline std::string device_macros(const DeviceState& device) {
    std::string text =
        join({"#undef cl_khr_fp16\n#undef cl_khr_fp64\n#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ ",
              version_number(device.version), "\n"});
    const std::string names = join({device.extensions, " ", language_features(device)});
    for (std::string_view rest = names; !rest.empty();) {
        const std::string_view name = take_until(rest, ' ');
        if (!name.empty() && leading_word(name) == name) append(text, {"#undef ", name, "\n#define ", name, " 1\n"});
    }
    return text;
}

/// What OpenCL C 2.0 and sub-groups add, for sub-groups of `sub_group_size`. A sub-group's barrier is that of the whole
/// group. The functions that combine the values of several work-items can only guess, and return the caller's own. With
/// `marks_guesses` Oclgrind takes such a value for unset, and so tells where it steers the kernel.
/// Its search for such values fails in the functions that give a second result through a pointer, so those are here
/// too.
inline std::string newer_built_ins(std::size_t sub_group_size, bool marks_guesses) {
    std::string text =
        join({"#define get_max_sub_group_size() ", sub_group_size, "u\n#define CLWRAP_GUESS(x, ...) ",
              marks_guesses
                  ? "({ char clwrap_unset __attribute__((uninitialized)); (__typeof__((x) + 0))((x) + clwrap_unset); })"
                  : "(x)",
              R"(
#define CLWRAP_ITEMS (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2))
#define get_enqueued_local_size get_local_size
#define get_local_linear_id() ((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0))
#define get_sub_group_id() ((uint)get_local_linear_id() / get_max_sub_group_size())
#define get_sub_group_local_id() ((uint)get_local_linear_id() % get_max_sub_group_size())
#define get_sub_group_size() min(get_max_sub_group_size(), CLWRAP_ITEMS - get_sub_group_id() * get_max_sub_group_size())
#define get_num_sub_groups() ((CLWRAP_ITEMS - 1) / get_max_sub_group_size() + 1)
#define get_enqueued_num_sub_groups get_num_sub_groups
#define work_group_barrier(flags, ...) barrier(flags)
#define sub_group_barrier(flags, ...) barrier(flags)
#define ctz(x) popcount((__typeof__(x))(~(x) & ((x) - 1)))
#define CLWRAP_SPLIT(x, p, stored, result) ({ __auto_type clwrap_x = (x); *(p) = stored(clwrap_x); result; })
#define sincos(x, p) CLWRAP_SPLIT(x, p, cos, sin(clwrap_x))
#define fract(x, p) CLWRAP_SPLIT(x, p, floor, clwrap_x - floor(clwrap_x))
#define modf(x, p) CLWRAP_SPLIT(x, p, trunc, clwrap_x - trunc(clwrap_x))
#define frexp(x, p) CLWRAP_SPLIT(x, p, 1 + ilogb, ldexp(clwrap_x, -1 - ilogb(clwrap_x)))
#define atomic_int int
#define atomic_uint uint
#define atomic_work_item_fence(flags, ...) mem_fence(flags)
#define atomic_init(p, value) (void)(*(p) = (value))
#define atomic_load(p, ...) atomic_or(p, 0)
#define atomic_store(p, value, ...) (void)atomic_xchg(p, value)
#define atomic_exchange(p, value, ...) atomic_xchg(p, value)
#define atomic_compare_exchange_strong(p, old, value, ...) ({ __auto_type clwrap_old = *(old); (*(old) = atomic_cmpxchg(p, clwrap_old, value)) == clwrap_old; })
#define atomic_compare_exchange_weak atomic_compare_exchange_strong
)"});
    for (const char* name : {"add", "sub", "and", "or", "xor", "min", "max"})
        append(text, {"#define atomic_fetch_", name, "(p, value, ...) atomic_", name,
                      "(p, value)\n#define atomic_fetch_", name, "_explicit atomic_fetch_", name, "\n"});
    for (const char* name : {"load", "store", "exchange", "compare_exchange_strong", "compare_exchange_weak"})
        append(text, {"#define atomic_", name, "_explicit atomic_", name, "\n"});
    for (const char* scope :
         {"work_group_", "sub_group_", "sub_group_non_uniform_", "sub_group_clustered_", "intel_sub_group_"}) {
        for (const char* name :
             {"any", "all", "broadcast", "broadcast_first", "shuffle", "shuffle_xor", "shuffle_up", "shuffle_down"})
            append(text, {"#define ", scope, name, " CLWRAP_GUESS\n"});
        for (const char* name : {"reduce_", "scan_inclusive_", "scan_exclusive_"}) {
            for (const char* operation : {"add", "mul", "min", "max"})
                append(text, {"#define ", scope, name, operation, " CLWRAP_GUESS\n"});
        }
    }
    return text;
}

/// Whether a program may call one of the functions that newer_built_ins() guesses at.
inline bool may_need_guesses(const Recipe& recipe) {
    for (const char* name : {"any", "all", "broadcast", "shuffle", "reduce", "scan", "non_uniform", "clustered"}) {
        if (recipe.mentions(join({"_group_", name}))) return true;
    }
    return false;
}

/// Makes shorts of halves. Their values are then wrong, but every access has the right address and size.
inline std::string halves_as_shorts() {
    std::string text;
    for (const char* space : {"__global", "__constant", "__local", "__private"})
        append(text, {"CLWRAP_INLINE ", space, " half* clwrap_halves(const ", space, " void* p) { return (", space,
                      " half*)p; }\n"});
    for (const char* width : {"", "2", "3", "4", "8", "16"}) {
        for (const char* start : {"", "as_", "convert_"})
            append(text, {"#undef ", start, "half", width, "\n#define ", start, "half", width, " ", start, "short",
                          width, "\n"});
        for (const char* aligned : {"_half", "a_half"}) {
            const std::string load = join({"vload", aligned, width});
            append(text, {"#define ", load, "(i, p) ", load, "(i, clwrap_halves(p))\n"});
            for (const char* rounding : {"", "_rte", "_rtz"}) {
                const std::string store = join({"vstore", aligned, width, rounding});
                append(text, {"#define ", store, "(x, i, p) ", store, "(x, i, clwrap_halves(p))\n"});
            }
        }
    }
    return text;
}

/// Images as structs that point to their pixels. The functions are inlined, so their accesses have the caller's line.
/// Oclgrind hides a sampler's bits, but gives equal samplers the same address, so they are found by comparing.
inline constexpr const char* image_stand_ins = R"(
typedef struct { ulong pixels; int4 size; int axes, order, type, channels, width; } clwrap_image;
#define CLWRAP_IMAGE(name, dim) typedef struct { clwrap_image all; } clwrap_##name; \
    CLWRAP_INLINE __typeof__(((int4)0).dim) get_image_dim(clwrap_##name image) { return select(image.all.size, 0, (int4)(0, 0, 0, -1)).dim; }
CLWRAP_IMAGE(image1d_t, x) CLWRAP_IMAGE(image1d_buffer_t, x) CLWRAP_IMAGE(image1d_array_t, x)
CLWRAP_IMAGE(image2d_t, xy) CLWRAP_IMAGE(image2d_array_t, xy) CLWRAP_IMAGE(image3d_t, xyzw)
CLWRAP_INLINE int4 clwrap_at(int at) { return (int4)(at, 0, 0, 0); }
CLWRAP_INLINE int4 clwrap_at(int2 at) { return (int4)(at, 0, 0); }
CLWRAP_INLINE int4 clwrap_at(int4 at) { return (int4)(at.xyz, 0); }
CLWRAP_INLINE __global uchar* clwrap_pixel(clwrap_image m, int4 at) {
    if (any(at < 0 || at >= m.size)) return 0;
    return (__global uchar*)(m.pixels + (((ulong)at.z * m.size.y + at.y) * m.size.x + at.x) * m.channels * m.width);
}
#define CLWRAP_HOLDS_INTEGERS(m) (m.type >= CLK_SIGNED_INT8 && m.type <= CLK_UNSIGNED_INT32)
CLWRAP_INLINE uint4 clwrap_load(clwrap_image m, int4 at, bool has_border) {
    __global uchar* p = clwrap_pixel(m, at);
    if (p == 0 && !has_border) CLWRAP_SIGNAL(5);
    uint4 v = (uint4)(0, 0, 0, m.channels == 4 ? 0 : CLWRAP_HOLDS_INTEGERS(m) ? 1 : as_uint(1.0f));
    for (int c = 0, unused = 32 - 8 * m.width; p != 0 && c < m.channels; ++c, p += m.width) {
        uint bits = m.width == 1 ? *p : m.width == 2 ? *(__global ushort*)p : *(__global uint*)p;
        int number = (int)(bits << unused) >> unused;
        v[c] = m.type <= CLK_SNORM_INT16 ? as_uint(fmax(number / (float)(INT_MAX >> unused), -1.0f))
             : m.type < CLK_SIGNED_INT8 ? as_uint(bits / (float)(UINT_MAX >> unused))
             : m.type <= CLK_SIGNED_INT32 ? number
             : m.type == CLK_HALF_FLOAT ? as_uint(vload_half(0, (__global half*)p)) : bits;
    }
    return m.order == CLK_BGRA ? v.zyxw : m.order == CLK_ARGB ? v.yzwx : m.order == CLK_A ? v.zzzx : m.order == CLK_RA ? v.xzzy
         : m.order == CLK_INTENSITY ? v.xxxx : m.order == CLK_LUMINANCE ? v.xxxw : v;
}
#define CLWRAP_ADDRESS_OF(sampler) (size_t)__builtin_astype(sampler, __constant char*)
#define CLWRAP_TRY(mode) { const sampler_t known = mode; if (CLWRAP_ADDRESS_OF(known) == CLWRAP_ADDRESS_OF(sampler)) return mode; }
#define CLWRAP_TRY_FIVE(mode) CLWRAP_TRY(mode | 2) CLWRAP_TRY(mode | 4) CLWRAP_TRY(mode) CLWRAP_TRY(mode | 6) CLWRAP_TRY(mode | 8)
static int clwrap_mode(sampler_t sampler) {
    CLWRAP_TRY_FIVE(16) CLWRAP_TRY_FIVE(32) CLWRAP_TRY_FIVE(33) CLWRAP_TRY_FIVE(17) CLWRAP_TRY_FIVE(0) CLWRAP_TRY_FIVE(1)
    return CLK_ADDRESS_CLAMP;
}
CLWRAP_INLINE uint4 clwrap_sample(clwrap_image m, sampler_t sampler, float4 at, bool is_integer) {
    int mode = clwrap_mode(sampler), edge = mode & 14;
    bool scales = mode & CLK_NORMALIZED_COORDS_TRUE, blends = mode & CLK_FILTER_LINEAR, repeats = edge >= CLK_ADDRESS_REPEAT;
    if (is_integer && (scales || blends || repeats)) CLWRAP_SIGNAL(2);
    else if (blends && CLWRAP_HOLDS_INTEGERS(m)) CLWRAP_SIGNAL(3);
    else if (repeats && !scales) CLWRAP_SIGNAL(4);
    int4 is_spatial = (int4)(0, 1, 2, 3) < m.axes, may_leave = is_spatial & -(edge == CLK_ADDRESS_CLAMP || edge == CLK_ADDRESS_NONE);
    float4 u = edge == CLK_ADDRESS_REPEAT ? at - floor(at) : repeats ? fabs(at - 2 * rint(at / 2)) : at;
    if (scales) u *= convert_float4(m.size);
    u = select(rint(at), blends ? u - 0.5f : u, is_spatial);
    float4 part = u - floor(u), sum = 0;
    for (int corner = 0; corner < 1 << m.axes; ++corner) {
        int4 up = (int4)corner >> (int4)(0, 1, 2, 3) & 1, i = convert_int4_sat(floor(u)) + up;
        if (edge == CLK_ADDRESS_REPEAT) i = select(i, (i + m.size) % m.size, is_spatial);
        uint4 pixel = clwrap_load(m, select(clamp(i, (int4)0, m.size - 1), i, may_leave), edge != CLK_ADDRESS_NONE || blends);
        if (!blends) return pixel;
        float4 weight = select(1 - part, part, -up);
        sum += as_float4(pixel) * weight.x * weight.y * weight.z;
    }
    return as_uint4(sum);
}
#define CLWRAP_READ(Integers, Reals, widened) \
    CLWRAP_INLINE uint4 clwrap_read(clwrap_image m, Integers at) { return clwrap_load(m, clwrap_at(at), false); } \
    CLWRAP_INLINE uint4 clwrap_read(clwrap_image m, sampler_t s, Integers at) { return clwrap_sample(m, s, convert_float4(clwrap_at(at)), true); } \
    CLWRAP_INLINE uint4 clwrap_read(clwrap_image m, sampler_t s, Reals at) { return clwrap_sample(m, s, (float4)widened, false); }
CLWRAP_READ(int, float, (at, 0, 0, 0)) CLWRAP_READ(int2, float2, (at, 0, 0)) CLWRAP_READ(int4, float4, (at.xyz, 0))
CLWRAP_INLINE void clwrap_write(clwrap_image m, int4 at, uint4 bits) {
    __global uchar* p = clwrap_pixel(m, at);
    for (int k = 0; p != 0 && k < m.channels * m.width; ++k) p[k] = bits[k / m.width] >> k % m.width * 8;
}
#define read_imagef(image, ...) as_float4(clwrap_read((image).all, __VA_ARGS__))
#define read_imagei(image, ...) as_int4(clwrap_read((image).all, __VA_ARGS__))
#define read_imageui(image, ...) clwrap_read((image).all, __VA_ARGS__)
#define read_imageh(...) convert_half4(read_imagef(__VA_ARGS__))
#define write_imagef(image, at, ...) clwrap_write((image).all, clwrap_at(at), as_uint4((float4)(__VA_ARGS__)))
#define write_imagei(image, at, ...) clwrap_write((image).all, clwrap_at(at), as_uint4((int4)(__VA_ARGS__)))
#define write_imageui(image, at, ...) clwrap_write((image).all, clwrap_at(at), __VA_ARGS__)
#define write_imageh(image, at, ...) write_imagef(image, at, convert_float4((half4)(__VA_ARGS__)))
#define get_image_width(image) (image).all.size.x
#define get_image_height(image) (image).all.size.y
#define get_image_depth(image) (image).all.size.z
#define get_image_array_size(image) (size_t)(image).all.size[(image).all.axes]
#define get_image_channel_order(image) (image).all.order
#define get_image_channel_data_type(image) (image).all.type
#define image1d_t clwrap_image1d_t
#define image1d_buffer_t clwrap_image1d_buffer_t
#define image1d_array_t clwrap_image1d_array_t
#define image2d_t clwrap_image2d_t
#define image2d_array_t clwrap_image2d_array_t
#define image3d_t clwrap_image3d_t
#define read_only
#define write_only
#define read_write
#define __read_only
#define __write_only
#define __read_write
)";

/// A value of one of those structs, for the image of `region`, whose first pixel is at `address`.
inline std::string image_value(const Region& region, std::string_view type, std::string_view address) {
    constexpr std::size_t widths[] = {1, 2, 1, 2, 2, 2, 4, 1, 2, 4, 1, 2, 4, 2};  // From CL_SNORM_INT8 on.
    const std::size_t kind = region.format.image_channel_data_type - CL_SNORM_INT8,
                      width = kind < std::size(widths) ? widths[kind] : 4;
    const ImageGeometry& shape = region.geometry;
    const bool has_layers = shape.type == ImageType::image1d_array || shape.type == ImageType::image2d_array;
    return join({"(",         type,
                 "){{",       address,
                 ", (int4)(", shape.size.at[0],
                 ", ",        shape.size.at[1],
                 ", ",        shape.size.at[2],
                 ", 1), ",    shape.dimensions - (has_layers ? 1 : 0),
                 ", ",        region.format.image_channel_order,
                 ", ",        region.format.image_channel_data_type,
                 ", ",        region.element.size / width,
                 ", ",        width,
                 "}}"});
}

/// The number by which OpenCL C would make `sampler`.
inline cl_uint sampler_value(cl_sampler sampler) {
    const auto ask = [&](cl_sampler_info what) { return InfoReader(sampler).value<cl_uint>(what); };
    return (ask(CL_SAMPLER_NORMALIZED_COORDS) != CL_FALSE ? 1 : 0) +
           (ask(CL_SAMPLER_ADDRESSING_MODE) - CL_ADDRESS_NONE) * 2 +
           (ask(CL_SAMPLER_FILTER_MODE) == CL_FILTER_LINEAR ? 32 : 16);
}

}  // namespace detail
CLWRAP_IMPL_END
