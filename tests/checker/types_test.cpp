#include "checked.hpp"

namespace checked_types {

const char* const struct_code = R"(
    typedef struct { float mass; int id; } Item;
    typedef struct { float3 at; float mass; } Body;
    typedef struct { char tag; int value; } Padded;
    kernel void weigh(global Item* items, Item extra) { items[get_global_id(0)].mass += extra.mass; }
    kernel void drop(global Body* bodies) { bodies[get_global_id(0)].mass = 0; }
    kernel void label(global Padded* made, global const Padded* from) {
        int i = get_global_id(0);
        if (from) {
            made[i] = from[i];
        } else {
            made[i].tag = 1;
            made[i].value = i;
        }
    })";

const char* const image_code = R"(
    kernel void shade(read_only image2d_t from, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(to, at, read_imagef(from, at));
    }
    kernel void sample(read_only image2d_t from, global uint* y, int to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        y[at.y * 16 + at.x + to] = read_imageui(from, at).x;
    })";

struct Item {
    float mass;
    int id;
};
struct Swapped {
    int id;
    float mass;
};
struct Body {
    cl_float3 at;
    float mass;
};
struct alignas(32) AlignedBody {
    float x, y, z, mass;
};
struct ShortBody {
    float at[3];
    float mass;
};
struct Padded {
    char tag;
    int value;
};

}  // namespace checked_types

TEST_CASE_METHOD(Checked, "checker: a struct of the right size with other members is named") {
    SKIP_ON_SLOW_DRIVERS();
    using namespace checked_types;
    const Program program(context, struct_code);
    std::vector<Item> items(n);
    std::vector<Swapped> swapped(n);
    std::vector<Body> bodies(n);
    std::vector<AlignedBody> aligned(n);
    const Kernel weigh = program.kernel("weigh"), drop = program.kernel("drop");
    weigh(n, inout(items), Item{1, 2});
    drop(n, inout(bodies));
    CHECK(warnings().empty());
    weigh(n, inout(swapped), Item{1, 2});
    weigh(n, inout(swapped), Item{1, 2});
    check_against_debugging_page("A struct with other members", warning());
    weigh(n, inout(items), Swapped{1, 2});
    CHECK_NAMES(warning(), "argument 1 'extra'", "mass");
    drop(n, Buffer(context, aligned));
    CHECK_NAMES(warning(), "argument 0 'bodies'", "mass", "offset 16", "offset 12");
}

TEST_CASE("checker: a struct of the wrong size is told the kernel's members, by default") {
    using namespace checked_types;
    std::vector<ShortBody> bodies(4);
    const Kernel drop = Program(shared_context(), struct_code).kernel("drop");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, drop(4, inout(bodies))), "float3 at at offset 0", "float mass at offset 16");
}

TEST_CASE_METHOD(Checked, "checker: padding in structs draws nothing") {
    SKIP_ON_SLOW_DRIVERS();
    using namespace checked_types;
    const Kernel label = Program(context, struct_code).kernel("label");
    const Buffer<Padded> made(context, n);
    std::vector<Padded> host(n);
    label(n, out(host), nullptr);
    label(n, made, nullptr);
    label(n, out(host), made);
    CHECK(host[5].value == 5);
}

TEST_CASE_METHOD(Checked, "checker: the wrong image function, and one image on both sides, are named") {
    SKIP_ON_SLOW_DRIVERS();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Program program(context, checked_types::image_code);
    const std::vector<cl_uchar4> pixels(n, {{1, 2, 3, 4}});
    const ImageFormat unit = ImageFormat::normalized<cl_uchar4>();
    const Image<cl_uchar4> integers(context, {16, 16}, pixels), from(context, {16, 16}, pixels, unit);
    const Image<cl_uchar4> to(context, {16, 16}, unit);
    std::vector<cl_uint> y(n);
    program.kernel("shade")({16, 16}, from, to);
    program.kernel("sample")({16, 16}, integers, out(y), 0);
    CHECK(warnings().empty());
    CHECK(to.to_vector()[9].s[2] == 3);
    CHECK(y == std::vector<cl_uint>(n, 1));
    CHECK_NAMES(MESSAGE_OF(Error, program.kernel("sample")({16, 16}, integers, out(y), 1)), "'y'", "offset 256");

    program.kernel("shade")({16, 16}, integers, to);
    check_against_debugging_page("The wrong function for an image", warning());
    program.kernel("shade")({16, 16}, from, integers);
    CHECK_NAMES(warning(), "argument 1 'to'", "write_imagef", "normalized");
    program.kernel("sample")({16, 16}, from, out(y), 0);
    CHECK_NAMES(warning(), "argument 0 'from'", "read_imageui", "ImageFormat::of");
    program.kernel("shade")({16, 16}, from, from);
    CHECK_NAMES(warning(), "'from'", "'to'", "same image");
}

TEST_CASE_METHOD(Checked, "checker: images that a helper reads, or that lie on a buffer, draw no false alarm") {
    SKIP_ON_SLOW_DRIVERS();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Program program(context, R"(
        uint whole(image2d_t picture) { return read_imageui(picture, (int2)(0, 0)).x; }
        kernel void two(image2d_t integers, image2d_t unused, write_only image2d_t to, global uint* y) {
            write_imagef(to, (int2)(0, 0), (float4)(1));
            *y = whole(integers);
        }
        kernel void line(image1d_buffer_t from, global uint* y) { y[0] = read_imageui(from, 5).x; })");
    const ImageFormat unit = ImageFormat::normalized<cl_uchar4>();
    const std::vector<cl_uchar4> pixel(1, {{9, 0, 0, 0}});
    const Image<cl_uchar4> integers(context, {1, 1}, pixel), fractions(context, {1, 1}, pixel, unit),
        to(context, {1, 1}, unit);
    cl_uint y = 0;
    program.kernel("two")(1, integers, fractions, to, out(y));
    CHECK(y == 9);

    const Buffer<cl_uint> buffer = numbers<cl_uint>();
    const auto line = Image<cl_uint>::on_buffer(buffer, ImageFormat::of<cl_uchar4>());
    program.kernel("line")(1, line, out(y));
    CHECK(y == 6);
    CHECK(warnings().empty());
    program.kernel("line")(1, line, buffer);
    CHECK_NAMES(warning(), "cannot be rehearsed", "shares its memory");
}

TEST_CASE_METHOD(Checked, "checker: a member that is named as padding may have any type, in a Binding too") {
    SKIP_ON_SLOW_DRIVERS();
    struct Cell {
        float value, filler;
    };
    const Kernel get = kernel_from("typedef struct { float value; int pad0; } Cell;"
                                   "kernel void get(Cell cell, global float* y) { *y = cell.value; }",
                                   {}, context);
    float y = 0;
    get.bind(Cell{2, 0}, out(y))(1);
    CHECK(y == 2);
}

TEST_CASE_METHOD(Checked, "checker: constant arguments above the device's limit are named with both sizes") {
    SKIP_ON_SLOW_DRIVERS();
    const auto limit = context.device().info<cl_ulong>(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    SKIP_UNLESS(limit <= 64 << 20, "the limit is too large to reach");
    const Kernel look_up = kernel("look_up");
    int y = 0;
    look_up(1, numbers(), out(y));
    CHECK(warnings().empty());
    try {
        look_up(1, numbers(limit / sizeof(int) + 1), out(y));
    } catch (const Error& refusal) {
        CHECK_NAMES(refusal.what(), "look_up(");
    }
    const std::string message = warning();
    check_against_debugging_page("Too much constant memory", message);
    CHECK_NAMES(message, "'table'", std::to_string(limit), std::to_string(limit + sizeof(int)));
}
