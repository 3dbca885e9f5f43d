#pragma once

#include <array>
#include <complex>

#include "../../1.0/programs/common.hpp"

struct Vec2 {
    Vec2(float first, float second) : x(first), y(second) {}
    Vec2(const Vec2& other) : x(other.x), y(other.y) {}
    float x, y;
};
template <>
struct clwrap::is_device_copyable<Vec2> : std::true_type {};

inline void own_types(const Context& context) {
    const Kernel sum = Program(context, R"(
        typedef struct { float x, y; } Vec2;
        kernel void sum(float2 number, float3 point, Vec2 own, global const uchar* bytes, global float* total) {
            *total += number.y + point.z + own.y + bytes[0];
        })")
                           .kernel();
    const Ints any{0x08080808};
    float total = 16;
    sum(1, std::complex<float>(0, 1), std::array<float, 3>{0, 0, 2}, Vec2(0, 4), in(as_bytes(any)), inout(total));
    CHECK(total == 31);
}

inline void bindings_and_sizes(const Context& context) {
    const Kernel scale = Program(context, scale_code).kernel();
    const Buffer<int> a(context, 4, 1), b(context, 4, 1);
    const Binding even = scale.bind(a);
    even.set("factor", 2);
    const Binding odd = even.clone();
    odd.set(0, b).set(1, 3);
    const std::array<std::size_t, 1> one{1}, two{2};
    even(two);
    odd(Launch::groups(one).local(two).offset(two));
    CHECK(a.to_vector() == Ints{2, 2, 1, 1} && b.to_vector() == Ints{1, 1, 3, 3});
}

/// Launches without a local size, often enough for clwrap to try some. Each must run exactly once.
inline void repeated_launches(const Context& context) {
    const Kernel count = Program(context, "kernel void count(global int* x) { ++x[get_global_id(0)]; }").kernel();
    const Buffer<int> data(context, 4099, 0);
    for (int frame = 0; frame < 200; ++frame) {
        count(data.size(), data);
        if (frame % 10 == 9) context.finish();
    }
    CHECK(data.to_vector() == Ints(4099, 200));
}

inline const char* const copy_code =
    "kernel void copy(global const int* x, global int* y) { y[get_global_id(0)] = x[get_global_id(0)]; }";

/// The context must have the checker, which refuses these launches before they change anything.
inline void overruns(const Context& context) {
    const Kernel copy = Program(context, copy_code).kernel();
    const Buffer<int> four(context, 4, 1), five(context, 5, 2);
    CHECK_THROWS(Error, copy(5, five, four));
    CHECK_THROWS(Error, copy(5, four, five));
    CHECK(four.to_vector() == Ints(4, 1) && five.to_vector() == Ints(5, 2));
}

/// The checker warns of this launch.
inline void read_unwritten_memory(const Context& context) {
    Program(context, copy_code).kernel()(5, Buffer<int>(context, 5), Buffer<int>(context, 5));
}
