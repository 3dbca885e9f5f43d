#include <cmath>
#include <complex>
#include <cstring>
#include <limits>
#ifdef CLWRAP_TEST_EIGEN
#include <Eigen/Core>
#endif

#include "support/support.hpp"

namespace {

/// As a graphics library writes it: not trivially copyable, and without a default constructor.
struct Point {
    Point(float first, float second) : x(first), y(second) {}
    Point(const Point& other) : x(other.x), y(other.y) {}
    Point& operator=(const Point&) = default;
    float x, y;
};

std::uint32_t bits_of(float value) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return bits;
}

bool is_half_nan(unsigned bits) { return (bits & 0x7FFF) > 0x7C00; }

}  // namespace

template <>
struct clwrap::is_device_copyable<Point> : std::true_type {};

static_assert(is_device_copyable<cl_float4>::value);
static_assert(is_device_copyable<std::array<Point, 2>>::value);
static_assert(!is_device_copyable<std::string>::value);
static_assert(!is_device_copyable<std::array<std::string, 2>>::value);

TEST_CASE("a type that is declared device-copyable travels every way") {
    const Kernel shift = kernel_from(R"(
        typedef struct { float x, y; } Point;
        kernel void shift(global Point* points, Point by) {
            points[get_global_id(0)].x += by.x;
            points[get_global_id(0)].y += by.y;
        })");
    std::vector<Point> points{{1, 2}, {3, 4}};
    shift(2, inout(points), Point(10, 20));
    CHECK(points[1].y == 24);
    shift(1, inout(points[0]), Point(1, 1));
    CHECK(points[0].x == 12);

    const Buffer buffer(shared_context(), points);
    buffer.set(0, {5, 6});
    shift.bind(buffer, Point(100, 200))(2);
    CHECK(buffer.get(0).y == 206);
    buffer.read(points);
    CHECK(points[1].x == 113);
    CHECK(Buffer<Point>(shared_context(), 3, {7, 8}).to_vector().at(2).y == 8);
}

TEST_CASE("a std::complex counts as a vector of two") {
    const Kernel turn = kernel_from(R"(
        kernel void turn(global float2* z, float2 w) {
            float2 v = z[get_global_id(0)];
            z[get_global_id(0)] = (float2)(v.x * w.x - v.y * w.y, v.x * w.y + v.y * w.x);
        })");
    using Complex = std::complex<float>;
    std::vector<Complex> values{{1, 2}, {3, -4}};
    turn(2, inout(values), Complex(0, 1));
    CHECK(values == std::vector<Complex>{{-2, 1}, {4, 3}});
    const Buffer buffer(shared_context(), values);
    turn(2, buffer, Complex(2, 0));
    CHECK(buffer.get(1) == Complex(8, 6));

    std::vector<std::complex<double>> wide(2);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, turn(2, inout(wide), Complex())), "argument 0 'z'", "float2", "double2");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, turn(2, buffer, wide[0])), "argument 1 'w'", "double2", "pass a cl_float2");
}

TEST_CASE("a std::array by value is a vector or a struct") {
    const Kernel sum = kernel_from(R"(
        typedef struct { int at[5]; } Five;
        kernel void sum(float4 four, float3 three, Five five, global float* result) {
            *result = four.w + three.z + five.at[4];
        })");
    const std::array<float, 4> four{1, 2, 3, 4};
    const std::array<float, 3> three{10, 20, 30};
    const std::array<int, 5> five{100, 200, 300, 400, 500};
    float result = 0;
    sum(1, four, three, five, out(result));
    CHECK(result == 534);
    sum.bind(four, std::array<float, 3>{0, 0, 60}, five, out(result))(1);
    CHECK(result == 564);
    sum(1, four, four, five, out(result));
    CHECK(result == 507);

    CHECK_NAMES(MESSAGE_OF(ArgumentError, sum(1, three, three, five, out(result))), "argument 0 'four'", "float[3]",
                "pass a cl_float4");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, sum(1, std::array<int, 4>{}, three, five, out(result))), "argument 0 'four'",
                "int4");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, sum(1, four, three, four, out(result))), "argument 2 'five'", "20 bytes");
}

TEST_CASE("a std::array is a launch size") {
    const Kernel sizes = kernel_from(R"(
        kernel void sizes(global int* o) {
            if (get_group_id(0) + get_group_id(1) + get_local_id(0) + get_local_id(1) != 0) return;
            for (int d = 0; d < 2; ++d)
                o[d] = get_global_size(d), o[2 + d] = get_local_size(d), o[4 + d] = get_global_id(d);
        })");
    const std::array<int, 2> size{6, 4};
    const std::array<std::size_t, 2> group{3, 2};
    std::array<int, 6> seen{};
    sizes(Launch(size).local(group).offset(std::array<unsigned, 2>{7, 9}), out(seen));
    CHECK(seen == std::array<int, 6>{6, 4, 3, 2, 7, 9});
    sizes(Launch::groups(size).local(group), out(seen));
    CHECK(seen == std::array<int, 6>{18, 8, 3, 2, 0, 0});
    sizes(size, out(seen));
    CHECK(seen[1] == 4);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Launch(std::array<int, 3>{1, -2, 3})), "cannot be negative", "-2");
}

TEST_CASE("Eigen's fixed vectors are values and elements") {
#ifdef CLWRAP_TEST_EIGEN
    static_assert(is_device_copyable<Eigen::Matrix4f>::value && !is_device_copyable<Eigen::VectorXf>::value);
    const Program program(shared_context(), R"(
        kernel void wide(global float4* v, float4 by) { v[get_global_id(0)] += by; }
        kernel void packed(global float* v, float3 by) {
            vstore3(vload3(get_global_id(0), v) + by, get_global_id(0), v);
        }
        kernel void padded(global float3* v) {}
        kernel void corner(float16 m, global float* o) { *o = m.sc; })");
    std::vector<Eigen::Vector4f> fours(3, Eigen::Vector4f(1, 2, 3, 4));
    program.kernel("wide")(3, inout(fours), Eigen::Vector4f(10, 20, 30, 40));
    CHECK(fours[2] == Eigen::Vector4f(11, 22, 33, 44));

    const Buffer<Eigen::Vector3f> threes(shared_context(), 5, Eigen::Vector3f(1, 2, 3));
    program.kernel("packed")(5, threes, Eigen::Vector3f(1, 1, 2));
    CHECK(threes.get(4) == Eigen::Vector3f(2, 3, 5));

    Eigen::Matrix4f matrix = Eigen::Matrix4f::Zero();
    matrix(0, 3) = 9;
    float corner = 0;
    program.kernel("corner")(1, matrix, out(corner));
    CHECK(corner == 9);

    CHECK_NAMES(MESSAGE_OF(ArgumentError, program.kernel("padded")(5, threes)), "float[3]", "vload3");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, program.kernel("wide")(3, inout(fours), Eigen::Vector4i(1, 2, 3, 4))),
                "argument 1 'by'", "int4");
#else
    SKIP_UNLESS(false, "Eigen is not installed");
#endif
}

TEST_CASE("from_half and to_half agree with the device on every half") {
    const std::vector<cl_half> halves = counting<cl_half>(65536);
    std::vector<float> on_device(halves.size());
    kernel_from("kernel void widen(global const half* h, global float* f) {"
                "    f[get_global_id(0)] = vload_half(get_global_id(0), h); }")(halves.size(), in(halves),
                                                                                out(on_device));
    std::size_t wrong = 0, nans = 0;
    for (const cl_half bits : halves) {
        const float value = from_half(bits);
        nans += std::isnan(value) ? 1U : 0U;
        const bool right = is_half_nan(bits) ? std::isnan(on_device[bits]) && is_half_nan(to_half(value))
                                             : bits_of(value) == bits_of(on_device[bits]) && to_half(value) == bits;
        wrong += right ? 0U : 1U;
    }
    CHECK(wrong == 0);
    CHECK(nans == 2 * 1023);
}

TEST_CASE("to_half rounds to the nearest, and a tie to the even one") {
    std::size_t wrong = 0;
    for (cl_half low = 0; low < 0x7C00; ++low) {
        const auto high = static_cast<cl_half>(low + 1);
        const float middle = (from_half(low) + (high == 0x7C00 ? 65536 : from_half(high))) / 2;
        const bool right =
            to_half(std::nextafter(middle, 0.0f)) == low && to_half(std::nextafter(middle, 1e9f)) == high &&
            to_half(middle) == (low % 2 == 0 ? low : high) && to_half(-middle) == (to_half(middle) | 0x8000);
        wrong += right ? 0U : 1U;
    }
    CHECK(wrong == 0);
    CHECK(to_half(1.5f) == 0x3E00);
    CHECK(to_half(std::numeric_limits<float>::lowest()) == 0xFC00);
    CHECK(to_half(std::numeric_limits<float>::denorm_min()) == 0);
}

TEST_CASE("a _Float16 is a half") {
#ifdef __FLT16_MAX__
    __extension__ using Half = _Float16;
    const Kernel scale = kernel_from(R"(
        kernel void scale(global half* h, float by) {
            vstore_half(by * vload_half(get_global_id(0), h), get_global_id(0), h);
        })");
    std::vector<Half> halves{static_cast<Half>(1.5f), static_cast<Half>(-3)};
    scale(2, inout(halves), static_cast<Half>(0.5f));
    CHECK(static_cast<float>(halves[0]) == 0.75f);
    const Buffer buffer(shared_context(), halves);
    scale(2, buffer, 4);
    CHECK(static_cast<float>(buffer.get(1)) == -6);
    CHECK(buffer.as<cl_half>().get(0) == to_half(3));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, saxpy()(2, 1, buffer, buffer)), "a buffer of float, but got one of half");
#else
    SKIP_UNLESS(false, "the compiler has no _Float16");
#endif
}

TEST_CASE("an image of halves gives floats to a kernel") {
    // Apple's headers have no cl_half4.
    const Context& context = shared_context();
    constexpr ImageFormat format = ImageFormat::half<cl_ushort4>();
    static_assert(format == ImageFormat{CL_RGBA, CL_HALF_FLOAT});
#ifndef __APPLE__
    static_assert(format == ImageFormat::half<cl_half4>());
#endif
    static_assert(ImageFormat::half<cl_half>() == ImageFormat{CL_R, CL_HALF_FLOAT});
    const std::vector<ImageFormat> offered = image_formats(context);
    SKIP_UNLESS(std::count(offered.begin(), offered.end(), format) != 0, "no images of halves");

    const std::vector<cl_ushort4> pixels(6, cl_ushort4{{to_half(0.5f), to_half(-2), to_half(100), to_half(1)}});
    const Image source(context, {3, 2}, pixels, format);
    const Image<cl_ushort4> target(context, {3, 2}, format);
    kernel_from(R"(
        kernel void triple(read_only image2d_t source, write_only image2d_t target) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(target, at, 3 * read_imagef(source, at));
        })")({3, 2}, source, target);
    const cl_ushort4 last = target.to_vector().back();
    CHECK(from_half(last.s[0]) == 1.5f);
    CHECK(from_half(last.s[1]) == -6);
    CHECK(from_half(last.s[2]) == 300);
}

TEST_CASE("as_bytes passes any range to a byte pointer") {
    const Kernel copy = kernel_from(R"(
        kernel void copy(global const uchar* from, global char* to) { to[get_global_id(0)] = from[get_global_id(0)]; })");
    const std::vector<float> floats{1.5f, -2, 1e20f};
    std::array<float, 3> copied{};
    static_assert(std::is_same_v<decltype(as_bytes(floats)), span<const std::byte>>);
    CHECK(as_bytes(floats).size() == 12);
    copy(12, in(as_bytes(floats)), out(as_bytes(copied)));
    CHECK(std::equal(floats.begin(), floats.end(), copied.begin()));

    const Buffer<float> buffer(shared_context(), 3, 0);
    copy(4, in(as_bytes(span(floats.data() + 1, 1))), buffer.as_bytes());
    CHECK(buffer.to_vector() == std::vector<float>{-2, 0, 0});
    buffer.as_bytes().write(as_bytes(floats));
    CHECK(buffer.to_vector() == floats);
}

namespace derived {

struct Base {
    explicit Base(int given) : number(given) {}
    int number;
};
inline int transfer(int value) { return value + 1; }

struct Field : Base, Buffer<int> {
    explicit Field(const Context& context) : Base(1), Buffer<int>(context, 4, 5) {}
    int next() const { return transfer(Base::number); }
};

}  // namespace derived

TEST_CASE("a class that derives from a Buffer keeps its own usual names") {
    const derived::Field field(shared_context());
    CHECK(field.next() == 2);
    CHECK(field.get(3) == 5);
}
