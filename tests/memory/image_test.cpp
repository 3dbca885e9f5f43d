#include "support/support.hpp"

namespace {

const ImageFormat rgba8 = ImageFormat::of<cl_uchar4>();

const Program& image_program() {
    static const Program program(shared_context(), R"(
        kernel void line(read_only image1d_t i, global uint* o) { *o = read_imageui(i, 3).x; }
        kernel void lines(read_only image1d_array_t i, global uint* o) { *o = read_imageui(i, (int2)(3, 1)).x; }
        kernel void picture(read_only image2d_t i, global uint* o) { *o = read_imageui(i, (int2)(3, 1)).x; }
        kernel void pictures(read_only image2d_array_t i, global uint* o) { *o = read_imageui(i, (int4)(3, 1, 1, 0)).x; }
        kernel void volume(read_only image3d_t i, global uint* o) { *o = read_imageui(i, (int4)(3, 1, 1, 0)).x; }
        kernel void blend(read_only image2d_t i, sampler_t s, write_only image2d_t o) {
            write_imagef(o, (int2)(0, 0), read_imagef(i, s, (float2)(1.0f, 0.5f)));
        })");
    return program;
}

/// A pixel is a uint, whose lowest byte is its red.
cl_uint red_of(const char* kernel, const Image<cl_uint>& image) {
    std::vector<cl_uint> result(1);
    image_program().kernel(kernel)(1, image, out(result));
    return result[0];
}

}  // namespace

TEST_CASE("every kind of image reaches a kernel") {
    const Context& context = shared_context();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const auto check = [&](const char* kernel, const ImageShape& shape, std::size_t pixels, cl_uint expected) {
        INFO(kernel);
        const Image<cl_uint> image(context, shape, counting<cl_uint>(pixels), rgba8);
        CHECK(red_of(kernel, image) == expected);
        CHECK(Image<cl_uint>::retain(image.native()).to_vector() == counting<cl_uint>(pixels));
    };
    check("line", 4, 4, 3);
    check("lines", ImageShape::array(4, 2), 8, 7);
    check("picture", {4, 3}, 12, 7);
    check("pictures", ImageShape::array(4, 3, 2), 24, 19);
    check("volume", {4, 3, 2}, 24, 19);
}

TEST_CASE("images lie on buffers") {
    const Context& context = shared_context();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Buffer<cl_uint> buffer(context, counting<cl_uint>(2048));
    const auto line = Image<cl_uint>::on_buffer(buffer, rgba8);
    std::vector<cl_uint> result(1);
    kernel_from("kernel void f(read_only image1d_buffer_t i, global uint* o) { *o = read_imageui(i, 5).x; }")(
        1, line, out(result));
    CHECK(result[0] == 5);
    const Buffer<cl_uint> part = buffer.slice(1024, 16);
    if (running_on("rusticl"))
        CHECK_NAMES(MESSAGE_OF(UnsupportedError, Image<cl_uint>::on_buffer(part, rgba8)), "on a slice");
    SKIP_UNLESS(!running_on("rusticl"), "rusticl 22.3 has no images on sub-buffers");
    CHECK(Image<cl_uint>::on_buffer(part, rgba8).to_vector() == counting<cl_uint>(16, 1024));
    const bool has_2d = context.device().has_extension("cl_khr_image2d_from_buffer");
    if (!has_2d)
        CHECK_NAMES(MESSAGE_OF(UnsupportedError, Image<cl_uint>::on_buffer(buffer, 1024, 2, rgba8)),
                    "2D images on a buffer");
    SKIP_UNLESS(has_2d, "no 2D images on buffers");
    if (context.device().info<cl_uint>(CL_DEVICE_IMAGE_PITCH_ALIGNMENT) > 1)
        CHECK_NAMES(MESSAGE_OF(ArgumentError, Image<cl_uint>::on_buffer(buffer, 1023, 2, rgba8)), "width 1023",
                    "multiple");
    buffer.fill(77, 1027, 1);
    CHECK(red_of("picture", Image<cl_uint>::on_buffer(buffer, 1024, 2, rgba8)) == 77);
}

TEST_CASE("images are written, filled, copied and mapped in blocks") {
    const Context& context = shared_context();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Image<cl_uint> image(context, {4, 3}, rgba8), twin(context, {4, 3}, rgba8);
    image.fill(1);
    image.fill(2, image.block().part({0, 2}, {2, 1}));
    image.write_block(counting<cl_uint>(15), Block::grid(5, 3).part({3, 1}, {2, 2}),
                      image.block().part({1, 0}, {2, 2}));
    const std::vector<cl_uint> expected{1, 8, 9, 1, 1, 13, 14, 1, 2, 2, 1, 1};
    image.copy_to(twin);
    CHECK(twin.to_vector() == expected);
    const Buffer<cl_uint> buffer(context, 12);
    image.copy_to(buffer);
    CHECK(buffer.to_vector() == expected);
    buffer.fill(5);
    twin.copy_from(buffer);
    image.copy_block_to(twin, image.block().part({2, 1}, {1, 1}), twin.block().part({3, 1}, {1, 1}));
    {
        const Mapping<cl_uint> view = twin.map(twin.block().part({2, 1}, {2, 2}));
        CHECK(view(1, 0) == 14);
        CHECK(view(0, 0) == 5);
        CHECK(view.row_pitch() >= 2);
        view(1, 1) = 99;
    }
    std::vector<cl_uint> padded(6, 0);
    twin.read_block(padded, twin.block().part({2, 1}, {2, 2}), Block::grid(3, 2).part({0, 0}, {2, 2}));
    CHECK(padded == std::vector<cl_uint>{5, 14, 0, 5, 99, 0});
}

TEST_CASE("a sampler blends normalized pixels") {
    const Context& context = shared_context();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const std::vector<cl_uchar4> pixels{{{0, 0, 0, 0}}, {{255, 255, 255, 255}}};
    const Image<cl_uchar4> source(context, {2, 1}, pixels, ImageFormat::normalized<cl_uchar4>(), Access::read_only);
    const Image<cl_float4> target(context, {1, 1});
    const Kernel blend = image_program().kernel("blend");
    const UserEvent gate = context.make_user_event();
    blend(Launch(1).after(gate), source, Sampler::retain(Sampler(context, Filter::linear).native()), target);
    const Sampler successor(context);
    gate.complete();
    CHECK(std::abs(target.to_vector()[0].s[1] - 0.5f) < 0.01f);
}

TEST_CASE("mistakes with images are named") {
    const Context& context = shared_context();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Image<cl_uint> readable(context, {4, 3}, rgba8, Access::read_only);
    const Kernel blend = image_program().kernel("blend");
    const Sampler sampler(context);
    CHECK(blend.signature().to_string() == "blend(read_only image2d_t i, sampler_t s, write_only image2d_t o)");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, red_of("volume", readable)), "'i'", "needs an image3d_t", "got an image2d_t");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, blend(1, readable, sampler, readable)), "'o'", "Access::read_only");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, blend(1, readable, 0, readable)), "'s' needs a sampler");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, blend(1, Buffer<int>(context, 1), sampler, readable)),
                "'i' needs an image2d_t");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, readable.write(counting<cl_uint>(11))), "4 x 3", "11");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Image<cl_ushort>(context, {4, 3}, rgba8)), "CL_RGBA CL_UNSIGNED_INT8",
                "4 bytes");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Image<cl_uchar4>(context, {1 << 30, 3})), "1073741824 x 3");
    CHECK_NAMES(MESSAGE_OF(UnsupportedError, Image<cl_uint>(context, {4, 3}, ImageFormat{CL_RGB, CL_SIGNED_INT32})),
                "CL_RGB CL_SIGNED_INT32", context.device().name());
    CHECK_THROWS_AS(Sampler(context, Filter::nearest, Addressing::repeat), ArgumentError);
    const std::vector<ImageFormat> formats = image_formats(context);
    CHECK(std::count(formats.begin(), formats.end(), rgba8) >= 1);
}

TEST_CASE("a part of an image is no host range, and is not copied onto itself") {
    const Context& context = shared_context();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    int side = 4;
    const Image image(context, {side, side}, counting<cl_uint>(16), rgba8);
    const Block middle = image.block().part({side / 4, side / 4}, {side / 2, side / 2});
    {
        const Mapping<cl_uint> part = image.map(middle, MapMode::read);
        if (part.row_pitch() != 2) CHECK_NAMES(MESSAGE_OF(ArgumentError, part.end()), "gaps", "mapping(x, y, z)");
        CHECK(part(1) == 6);
        CHECK(part(1, 1) == 10);
    }
    CHECK(image.map(image.block().part({1, 1}, {2, 1}), MapMode::read).size() == 2);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, image.copy_block_to(image, middle, image.block().part({2, 2}, {2, 2}))),
                "overlaps");
    image.copy_block_to(image, image.block().part({0, 0}, {2, 2}), image.block().part({2, 0}, {2, 2}));
    CHECK(image.map(on(context.queue()))(3, 1) == 5);
    side = -1;
    CHECK_NAMES(MESSAGE_OF(ArgumentError, ImageShape(4, side)), "negative", "-1");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, image.block().part({side, 0}, {1, 1})), "negative", "-1");
}

TEST_CASE("images are copied to and from slices that a kernel has had, also if they lie on a buffer") {
    const Context& context = shared_context();
    SKIP_UNLESS(context.device().supports_images(), "no images");
    const Image<cl_uint> image = GENERATE(false, true) ? Image<cl_uint>::on_buffer(Buffer<cl_uint>(context, 64), rgba8)
                                                       : Image<cl_uint>(context, {8, 8}, rgba8);
    const Buffer<cl_uint> both(context, 4096, 0), from = both.slice(1024, 64), to = both.slice(2048, 64);
    const Kernel count = kernel_from("kernel void f(global uint* x, uint n) { x[get_global_id(0)] = n; }");
    count(64, from, 7U);
    count(64, to, 0U);
    image.copy_from(from);
    image.copy_to(to);
    CHECK(to.to_vector() == std::vector<cl_uint>(64, 7));
    image.fill(9U);
    CHECK(image.to_vector() == std::vector<cl_uint>(64, 9));
}
