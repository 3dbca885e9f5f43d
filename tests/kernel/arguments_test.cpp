#include <cfloat>
#include <complex>

#include "support/support.hpp"

namespace {

struct Pair {
    float a, b;
};
struct Trio {
    float a, b, c;
};
enum class Mode : short { off, on = 5 };

const Program& typed_program() {
    static const Program program(shared_context(), R"(
        typedef float real;
        typedef real real_again;
        typedef unsigned int count;
        typedef float3 point;
        typedef struct { float a, b; } Pair;
        struct Large { int values[600]; };
        enum Colour { red, green };
        kernel void numbers(char c, uchar uc, short s, uint u, long l, ulong ul, global long* o) {
            o[0] = c; o[1] = uc; o[2] = s; o[3] = u; o[4] = l; o[5] = ul;
        }
        kernel void reals(float f, real_again r, count n, global real* o) { o[0] = f; o[1] = r; o[2] = n; }
        kernel void vectors(float3 v, int2 w, Pair p, enum Colour c, global float* o) { *o = v.z + w.y + p.b + c; }
        kernel void floats(global float* p) { if (p) *p = 1; }
        kernel void quads(global float4* p) {}
        kernel void points(global point* p) {}
        kernel void ints(constant int* p) {}
        kernel void halves(global half* p) {}
        kernel void pairs(global Pair* p) {}
        kernel void large(global struct Large* p) {}
        kernel void anything(global void* p) {}
        kernel void scratch(local real* s, global float* o) {
            s[get_local_id(0)] = get_local_id(0); barrier(CLK_LOCAL_MEM_FENCE); o[get_global_id(0)] = s[3];
        }
        #define real int
    )");
    return program;
}

template <class T>
bool takes_buffer_of(const char* kernel) {
    try {
        typed_program().kernel(kernel)(0, Buffer<T>(shared_context(), 4));
    } catch (const ArgumentError&) {
        return false;
    }
    return true;
}

}  // namespace

TEST_CASE("integers are converted exactly where they fit") {
    const Kernel numbers = typed_program().kernel("numbers");
    std::vector<cl_long> o(6);
    numbers(1, -128, 255L, Mode::on, 4294967295LL, INT_MIN, 'a', out(o));
    CHECK(o == std::vector<cl_long>{-128, 255, 5, 4294967295, INT_MIN, 97});
    numbers(1, 127ULL, std::byte{3}, -32768LL, short{1}, LLONG_MIN, LLONG_MAX, out(o));
    CHECK(o == std::vector<cl_long>{127, 3, -32768, 1, LLONG_MIN, LLONG_MAX});
    CHECK_NAMES(MESSAGE_OF(ArgumentError, numbers(1, 128, 0, 0, 0, 0, 0, out(o))), "'c'", "128 does not fit");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, numbers(1, -129, 0, 0, 0, 0, 0, out(o))), "-129");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, numbers(1, 0, 0, 0, -1, 0, 0, out(o))), "'u'", "-1");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, numbers(1, 0, 0, 0, 0, ULLONG_MAX, 0, out(o))), "'l'",
                "18446744073709551615");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, numbers(1, 0, 0, 2.0, 0, 0, 0, out(o))), "'s'", "short", "double");
}

TEST_CASE("floating parameters take what converts without harm, through typedefs too") {
    const Kernel reals = typed_program().kernel("reals");
    std::vector<float> o(3);
    reals(1, 1LL << 40, 0.1, 7, out(o));
    CHECK(o == std::vector<float>{0x1p40f, 0.1f, 7});
    reals(1, -HUGE_VAL, double(FLT_MAX), 0, out(o));
    CHECK(o[0] == -HUGE_VALF);
    CHECK(o[1] == FLT_MAX);
    reals(1, 0.5L, -16777216, 0, out(o));
    CHECK(o[0] == 0.5f);
    CHECK(o[1] == -16777216);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, reals(1, 16777217, 0, 0, out(o))), "'f'", "16777217 has no exact value");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, reals(1, 0, 1e39, 0, out(o))), "'r'", "real_again (float)",
                "1e+39 overflows");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, reals(1, 0, 0, 1.5f, out(o))), "'n'", "count (uint)");
}

TEST_CASE("numbers become halves with correct rounding") {
    const auto half = [](double value) -> int { return to_half(static_cast<float>(value)); };
    CHECK(std::vector<int>{half(0), half(1), half(-2), half(65504), half(65520), half(0x1p-24), half(0x1p-14),
                           half(0.1), half(2047.5), half(HUGE_VAL)} ==
          std::vector<int>{0, 0x3C00, 0xC000, 0x7BFF, 0x7C00, 1, 0x400, 0x2E66, 0x6800, 0x7C00});
    SKIP_UNLESS(shared_context().device().supports_fp16() && running_on("Intel(R) OpenCL"), "no half arithmetic");
    std::vector<float> o(1);
    const Kernel add = kernel_from("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void f(half a, half b, "
                                   "global float* o) { *o = a + b; }");
    add(1, 1.5, cl_half{0x3C00}, out(o));
    CHECK(o[0] == 2.5f);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, add(1, 65520.0, 0, out(o))), "65520 overflows");
}

TEST_CASE("vectors, structs and enums go by value") {
    const Kernel vectors = typed_program().kernel("vectors");
    std::vector<float> o(1);
    vectors(1, cl_float3{{0, 0, 1}}, cl_uint2{{0, 20}}, Pair{0, 300}, 1, out(o));
    CHECK(o[0] == 322);
    vectors(1, cl_float3{{0, 0, 2}}, cl_uint2{{0, 30}}, Pair{0, 400}, 0, out(o));
    CHECK(o[0] == 432);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, vectors(1, Trio{}, cl_int2{}, Pair{}, 0, out(o))), "'v'", "float3",
                "12 bytes");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, vectors(1, cl_float4{}, cl_float2{}, Pair{}, 0, out(o))), "'w'", "int2",
                "float2");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, vectors(1, 1.0f, cl_int2{}, Pair{}, 0, out(o))), "'v'");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, vectors(1, cl_float4{}, cl_int2{}, Trio{}, 0, out(o))), "'p'",
                "Pair (8 bytes)", "12 bytes");
}

TEST_CASE("buffers are accepted by the table, and refused outside it") {
    using Large = std::array<int, 600>;
    CHECK(takes_buffer_of<cl_float4>("floats"));
    CHECK(takes_buffer_of<Trio>("floats"));
    CHECK(takes_buffer_of<std::complex<float>>("floats"));
    CHECK(takes_buffer_of<std::byte>("floats"));
    CHECK(takes_buffer_of<float>("quads"));
    CHECK(takes_buffer_of<cl_float3>("points"));
    CHECK(takes_buffer_of<unsigned>("ints"));
    CHECK(takes_buffer_of<cl_half>("halves"));
    CHECK(takes_buffer_of<Pair>("pairs"));
    CHECK(takes_buffer_of<double>("pairs"));
    CHECK(takes_buffer_of<std::byte>("pairs"));
    CHECK(takes_buffer_of<Large>("large"));
    CHECK(takes_buffer_of<Trio>("anything"));
    CHECK_FALSE(takes_buffer_of<int>("floats"));
    CHECK_FALSE(takes_buffer_of<char>("floats"));
    CHECK_FALSE(takes_buffer_of<Trio>("quads"));
    CHECK_FALSE(takes_buffer_of<float>("points"));
    CHECK_FALSE(takes_buffer_of<Trio>("points"));
    CHECK_FALSE(takes_buffer_of<long long>("ints"));
    CHECK_FALSE(takes_buffer_of<float>("halves"));
    CHECK_FALSE(takes_buffer_of<float>("pairs"));
    CHECK_FALSE(takes_buffer_of<Pair>("large"));
    CHECK_NOTHROW(typed_program().kernel("floats").enqueue(1, nullptr).wait());
}

TEST_CASE("local memory is typed") {
    const Kernel scratch = typed_program().kernel("scratch");
    std::vector<float> o(8);
    scratch(Launch::groups(2).local(4), local<float>(4), out(o));
    CHECK(o == std::vector<float>(8, 3));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, scratch(4, local<double>(4), out(o))), "'s'", "real (float)", "double");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, scratch(4, local<float>(4), local<float>(4))), "'o' needs a buffer");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, scratch(4, local<float>(SIZE_MAX), out(o))), "'s'", "local memory");
}

TEST_CASE("the signature is offered, with typedefs resolved") {
    const Signature signature = typed_program().kernel("reals").signature();
    CHECK(signature.to_string() == "reals(float f, real_again r, count n, global real* o)");
    CHECK(signature.parameters[3].space == AddressSpace::global);
    CHECK(signature.parameters[3].resolved == "float");
    CHECK(typed_program().kernel("large").signature().parameters[0].size == 2400);
    const Program shadowing(shared_context(), "kernel void scale(global int* p, int step) { *p = step; }");
    std::vector<int> o(1);
    shadowing.kernel().bind(out(o)).set("step", 4)(1);
    CHECK(o[0] == 4);
}

TEST_CASE("the compiler is asked about types once, and only where they are used") {
    const LoggedContext logged;
    const Program program(
        logged.context,
        "typedef int A;\nkernel void plain(int a) {}\nkernel void one(A a) {}\nkernel void two(global A* a) {}");
    program.kernel("plain");
    CHECK(logged.count("probed") == 0);
    program.kernel("one");
    program.kernel("two");
    CHECK(logged.count("probed the type A: int") == 1);
}

TEST_CASE("what cannot be probed passes, and the rest is still checked") {
    const Kernel kernel = kernel_from(
        "struct Opaque;\ntypedef float real;\ntypedef float Row[3];\n"
        "kernel void f(global struct Opaque* p, global float (*m)[4], real a, global Row* o) { o[0][0] = a; }");
    const Buffer<float> any(shared_context(), 4);
    std::vector<float> o(3);
    kernel(1, any, any, 3, inout(o));
    CHECK(o[0] == 3);
    CHECK_THROWS_AS(kernel(1, 5, any, 3, out(o)), ArgumentError);
}

TEST_CASE("a kernel without parameters leaves its neighbours checked") {
    const Program program(shared_context(), "kernel void idle(void) {}\nkernel void still() {}\ntypedef float "
                                            "real;\nkernel void set(real a, global float* o) { *o = a; }");
    program.kernel("idle").enqueue(1).wait();
    std::vector<float> o(1);
    program.kernel("set")(1, 3, out(o));
    CHECK(o[0] == 3);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, program.kernel("still")(1, 1)), "takes 0 arguments");
}

TEST_CASE("every check has a way out") {
    const Kernel unchecked = kernel_from(saxpy_code, BuildOptions().check_arguments(false));
    const Buffer<int> ones(shared_context(), std::vector<int>(1, 0x3F800000));
    std::vector<float> y(1, 0);
    unchecked(1, 0x40000000, ones, inout(y));
    saxpy()(1, raw(0x40000000), ones.as_bytes(), inout(y));
    CHECK(y[0] == 4);
    CHECK_THROWS_AS(unchecked(1, 1.0f), ArgumentError);
}

TEST_CASE("an argument that was set behind clwrap's back is set again") {
    const Kernel kernel = kernel_from(saxpy_code);
    const Buffer<float> x(shared_context(), std::vector<float>(1, 1)), y(shared_context(), std::vector<float>(1, 0));
    kernel(1, 1.0f, x, y);
    const float other = 100;
    REQUIRE(clSetKernelArg(kernel.native(), 0, sizeof other, &other) == CL_SUCCESS);
    kernel(1, 1.0f, x, y);
    CHECK(y.to_vector()[0] == 2);
}

TEST_CASE("a binding keeps its arguments") {
    const Buffer<float> x(shared_context(), std::vector<float>(4, 1)), y(shared_context(), std::vector<float>(4, 0));
    const Binding step = saxpy().bind();
    step.set(0, 2).set("x", x);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, step(4)), "'y' has not been set");
    step.set(2, y)(4);
    saxpy()(4, 100, y, x.slice(0, 4).as<cl_float4>());
    x.fill(1);
    CHECK_THROWS_AS(step.set("a", x), ArgumentError);
    step.enqueue(4).wait();
    CHECK(y.to_vector() == std::vector<float>(4, 4));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, step.set("z", 1)), "no parameter 'z'", "float a");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, step.set(3, 1)), "no argument 3");
    CHECK_THROWS_AS(saxpy().bind(1, x, y, y), ArgumentError);
}

TEST_CASE("a struct's bytes are not taken for a number, nor a number's for a struct") {
    const Program program(shared_context(), R"(
        typedef struct { float a, b; } Pair;
        kernel void number(long x, global long* o) { *o = x; }
        kernel void pair(Pair p, global float* o) { *o = p.b; }
        kernel void vector(float2 v, global float* o) { *o = v.y; })");
    std::vector<cl_long> whole(1);
    std::vector<float> second(1);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, program.kernel("number")(1, Pair{1, 2}, out(whole))), "'x'", "a struct of 8");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, program.kernel("pair")(1, 2.0, out(second))), "'p'", "double");
    program.kernel("number")(1, raw(std::array<cl_long, 1>{7}), out(whole));
    CHECK(whole[0] == 7);
    program.kernel("pair")(1, cl_float2{{1, 2}}, out(second));
    CHECK(second[0] == 2);
    program.kernel("vector")(1, std::complex<float>(3, 4), out(second));
    CHECK(second[0] == 4);
}

#ifndef __APPLE__  // Its headers lack the host types.
TEST_CASE("vectors of halves are not floats") {
    CHECK(takes_buffer_of<cl_half4>("halves"));
    CHECK_FALSE(takes_buffer_of<cl_half4>("floats"));
}
#endif

TEST_CASE("a pointer to an array takes what a pointer to its elements does") {
    const Program program(shared_context(), R"(
        typedef float4 Matrix[4];
        kernel void rows(global float (*p)[4]) {}
        kernel void matrices(global Matrix* p) {})");
    for (const char* name : {"rows", "matrices"}) {
        CHECK_NOTHROW(program.kernel(name)(0, Buffer<float>(shared_context(), 16)));
        CHECK_NOTHROW(program.kernel(name)(0, Buffer<cl_float4>(shared_context(), 4)));
        CHECK_THROWS_AS(program.kernel(name)(0, Buffer<int>(shared_context(), 16)), ArgumentError);
    }
}

TEST_CASE("typedefs are resolved beside void, without attributes, and in a wrapped program") {
    const std::string code = "typedef float real;\nkernel void f(real x, global float* o) { *o = x; }\n";
    const auto three_through = [](const Program& program) {
        std::vector<float> result(1);
        const volatile int three = 3;
        program.kernel("f")(1, three, out(result));
        return result[0];
    };
    const Context& context = shared_context();
    CHECK(three_through(Program(context, code + "typedef void V;\nkernel void g(global V* p) {}")) == 3);
    CHECK(three_through(Program(context, "#define __attribute__(x)\n" + code)) == 3);
    CHECK(three_through(Program::retain(Program(context, code).native())) == 3);
}

TEST_CASE("in() stays unchanged where the compiler is silent about a lost const", "[unchecked]") {
    const std::string code = "kernel void f(global const int* x, global int* y) { y = x; *y = 1; }";
    const std::string silenced = "#pragma clang diagnostic ignored \"-Wincompatible-pointer-types\"\n" + code;
    for (const Kernel& kernel :
         {kernel_from(code), kernel_from(code, BuildOptions().flag("-w")), kernel_from(silenced)}) {
        std::vector<int> x{5}, y{0};
        kernel(1, in(x), inout(y));
        CHECK(x[0] == 5);
    }
}

TEST_CASE("constants of an enum are sizes and indices") {
    enum { first, second, items = 4 };
    std::vector<int> ids(items);
    const Kernel kernel =
        kernel_from("kernel void f(int a, global int* o) { o[get_global_id(0)] = a + get_local_id(0); }");
    kernel.bind().set(first, 10).set(second, out(ids))(Launch(items).local(items));
    CHECK(ids == counting(4, 10));
}
