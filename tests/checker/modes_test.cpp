// assert(), and the words of CLWRAP_CHECK beside `all`.
#include <cmath>

#include "checked.hpp"

TEST_CASE_METHOD(Checked, "checker: a failed assert() throws with its file, line, condition and work-item") {
    SKIP_ON_SLOW_DRIVERS();
    const std::string code = R"(#include <assert.h>
        int halved(int value) { assert(value % 2 == 0); return value / 2; }
        kernel void place(global const int* x, global int* y, long at) {
            size_t i = get_global_id(1) * 16 + get_global_id(0);
            assert(at >= 0 && at < 256);
            y[i + at] = halved(x[i]);
        }
        kernel void grouped(global int* y) {
            assert(y[get_global_id(0)] != 70);
            barrier(CLK_LOCAL_MEM_FENCE);
        })";
    const Program program(context, Source::text(code, "faults.cl"));
    const Kernel place = program.kernel("place");
    const Buffer<int> x(context, n, 8), y = numbers();
    CHECK_NAMES(MESSAGE_OF(Error, place({16, 16}, x, y, cl_long{1} << 44)), "assert(at >= 0 && at < 256) has failed",
                line_of(code, "assert(at") + "work-item (");
    x.fill(7, 35, 1);
    CHECK_NAMES(MESSAGE_OF(Error, place({16, 16}, x, y, 0)), "assert(value % 2 == 0)", "faults.cl:2: work-item (3, 2)");
    CHECK_NAMES(MESSAGE_OF(Error, program.kernel("grouped")(Launch(n).local(32), y)), "faults.cl:9: work-item (69)");
    CHECK(y.to_vector() == counting(n, 1));
    x.fill(8);
    place({16, 16}, x, y, 0);
    CHECK(y.get(35) == 4);
    Program(context, code, BuildOptions().define("NDEBUG")).kernel("grouped")(Launch(n).local(32), numbers());
}

TEST_CASE("checker: the first launch that makes a NaN throws, and one that passes it on does not") {
    SKIP_ON_SLOW_DRIVERS();
    const char* const code = R"(
        typedef struct { int id; float3 at; } Point;
        kernel void root(global const float* x, global float* y, float a) {
            y[get_global_id(0)] = a * sqrt(x[get_global_id(0)]);
        }
        kernel void move(global Point* points, float by) {
            global Point* own = points + get_global_id(0);
            own->id = -1;
            own->at.y = get_global_id(0) == 5 ? by / by : by;
        })";
    Checked checked(ContextOptions().check_nan());
    const Program program(checked.context, code);
    const Kernel root = program.kernel("root");
    const Buffer<float> x = checked.numbers<float>(), y(checked.context, Checked::n);
    root(Checked::n, x, y, INFINITY);
    x.fill(-1, 41, 2);
    CHECK_NAMES(MESSAGE_OF(Error, root(Checked::n, x, y, 1)), "argument 1 'y' gets a NaN at element 41",
                "work-item (41)");
    CHECK(std::isinf(y.get(41)));
    root(Checked::n, x, y, NAN);
    root(Checked::n, y, x, 1);
    CHECK(std::isnan(x.get(0)));

    struct Point {
        cl_int id;
        cl_float3 at;
    };
    std::vector<Point> points(8, Point{0, {{0, 0, 0, NAN}}});
    program.kernel("move")(8, inout(points), 1);
    CHECK_NAMES(MESSAGE_OF(Error, program.kernel("move")(8, inout(points), 0)), "NaN at element 5", "work-item (5)");

    Checked plain;
    std::vector<float> result(1);
    Program(plain.context, code).kernel("root")(1, in(std::vector<float>{-1}), out(result), 1);
    CHECK(std::isnan(result[0]));
}

TEST_CASE("checker: the members of an anonymous union are no mismatch, and a NaN in one is found", "[.][once]") {
    struct Tagged {
        union {
            float real;
            int whole;
        };
        int tag;
    };
    Checked checked(ContextOptions().check_nan());
    const Kernel root = kernel_from(R"(
        typedef struct { union { float real; int whole; }; int tag; } Tagged;
        kernel void root(global Tagged* y, float x) { y[get_global_id(0)].real = sqrt(x); })",
                                    {}, checked.context);
    std::vector<Tagged> values(8);
    root(8, inout(values), 4);
    CHECK(values[7].real == 2);
    CHECK(checked.warnings().empty());
    CHECK_NAMES(MESSAGE_OF(Error, root(8, inout(values), -1)), "gets a NaN at element 0");
}

TEST_CASE("checker: of doubles, an infinity is no NaN, in a buffer or as a value", "[.][once]") {
    SKIP_ON_SLOW_DRIVERS();
    Checked checked(ContextOptions().check_nan());
    SKIP_UNLESS(checked.context.device().has_extension("cl_khr_fp64"), "no doubles");
    const Kernel scale = kernel_from("#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                                     "kernel void scale(global double2* y, double a) { y[get_global_id(0)] *= a; }",
                                     {}, checked.context);
    std::vector<cl_double2> y(8, cl_double2{{1, 2}});
    y[5].s[1] = 0;
    CHECK_NAMES(MESSAGE_OF(Error, scale(8, inout(y), -HUGE_VAL)), "NaN at element 5", "work-item (5)");
    scale(5, inout(y), HUGE_VAL);
    CHECK(std::isinf(y[4].s[0]));
    scale(8, inout(y), std::nan(""));
    CHECK(std::isnan(y[7].s[0]));
}

TEST_CASE("checker: under strict a warning throws each time, but not that of a launch without a rehearsal") {
    SKIP_ON_SLOW_DRIVERS();
    Checked checked(ContextOptions().check_strict());
    const Kernel ints = checked.kernel("ints");
    const Buffer<int> x(checked.context, Checked::n), y = checked.numbers();
    for (int again = 0; again < 2; ++again) {
        CHECK_NAMES(MESSAGE_OF(Error, ints(Checked::n, x, y, how::copy, 0, 0)), "nothing has written", "has not run",
                    "work-item (0)");
    }
    CHECK_NAMES(MESSAGE_OF(Error, checked.kernel("put")({16, 16}, y, 1, 1, 0)), "dimension");
    CHECK(y.to_vector() == counting(Checked::n, 1));
    x.fill(3, on(checked.context.make_queue(QueueOptions().manual_order())));
    CHECK_NAMES(MESSAGE_OF(Error, x.to_vector()), "nothing orders", "the read has not run");
    checked.context.finish();
    CHECK(checked.warnings().empty());
    ints(Checked::n, x, raw(y.native()), how::copy, 0, 0);
    CHECK_NAMES(checked.warning(), "cannot be rehearsed");
    CHECK(y.get(0) == 3);
}
