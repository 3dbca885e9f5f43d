#pragma once

#include "common.hpp"

inline void image_shapes(const Context& context) {
    const auto is = [&](const ImageShape& shape, ImageType type, const Sizes& sizes) {
        const Image<int> image(context, shape);
        return image.type() == type && Sizes{image.width(), image.height(), image.depth(), image.size()} == sizes;
    };
    CHECK(is(2, ImageType::image1d, {2, 1, 1, 2}));
    CHECK(is({2, 3U}, ImageType::image2d, {2, 3, 1, 6}));
    CHECK(is({2, 3, 4}, ImageType::image3d, {2, 3, 4, 24}));
    CHECK(is(ImageShape::array(2, 3), ImageType::image1d_array, {2, 3, 1, 6}));
    CHECK(is(ImageShape::array(2, 3, 4), ImageType::image2d_array, {2, 3, 4, 24}));
    static_assert(static_cast<int>(ImageType::image2d) == CL_MEM_OBJECT_IMAGE2D);
    CHECK_THROWS(ArgumentError, ImageShape(-1));
}

inline void making_images(const Context& context) {
    static_assert(ImageFormat::of<cl_float4>() == ImageFormat{CL_RGBA, CL_FLOAT});
    static_assert(ImageFormat::normalized<cl_uchar4>() != ImageFormat::of<cl_uchar4>());
    static_assert(ImageFormat::normalized<cl_uchar>().order == CL_R);
    static_assert(ImageFormat::normalized<cl_uchar>().type == CL_UNORM_INT8);
    static_assert(std::is_same_v<Image<int>::value_type, int>);
    const ImageFormat format = ImageFormat::of<int>();
    CHECK(format.order == CL_R && format.type == CL_SIGNED_INT32);
    CHECK(image_formats(context) == image_formats(context, ImageType::image2d, Access::read_write));
    CHECK(!image_formats(context, ImageType::image3d).empty());

    const Ints host{1, 2, 3, 4};
    const Image deduced(context, {2, 2}, host);
    const Image read_only(context, {2, 2}, host, format, Access::read_only);
    static_assert(std::is_same_v<decltype(deduced), const Image<int>>);
    check_native(deduced, clRetainMemObject);
    CHECK(deduced.to_vector() == host && deduced.format() == format && deduced.context() == context);
    CHECK(deduced.info<std::size_t>(CL_IMAGE_WIDTH) == 2 && Image(context, 4, host, format).to_vector() == host);
    for (const Image<int>& image : {read_only, Image<int>(context, {2, 2}, format, Access::read_only),
                                    *Image<int>::try_create(context, {2, 2}, format, Access::read_only)})
        CHECK((image.info<cl_mem_flags>(CL_MEM_FLAGS) & CL_MEM_READ_ONLY) != 0);
    CHECK(Image<int>::try_create(context, {2, 2}) && !Image<int>::try_create(context, {1 << 30, 1}, format));
    CHECK_THROWS(ArgumentError, Image<char>(context, {2, 2}, format));

    const Buffer<int> buffer(context, host);
    for (const Image<int>& line : {Image<int>::on_buffer(buffer), Image<int>::on_buffer(buffer, format),
                                   Image<int>::on_buffer(buffer, format, Access::read_only)})
        CHECK(line.type() == ImageType::image1d_buffer && line.to_vector() == host);
    const Buffer<int> rows(context, Ints(512, 7));
    try {
        for (const Image<int>& picture :
             {Image<int>::on_buffer(rows, 256, 2), Image<int>::on_buffer(rows, 256, 2, format),
              Image<int>::on_buffer(rows, 256, 2, format, Access::read_only)})
            CHECK(picture.height() == 2 && picture.to_vector() == Ints(512, 7));
    } catch (const UnsupportedError&) {
        CHECK(!available(context.device().has_extension("cl_khr_image2d_from_buffer"), "2D images on buffers"));
    }
}

inline void image_commands(const Context& context) {
    const Order order = on(context.queue());
    const Image<int> image(context, {2, 2}), other(context, {2, 2});
    const auto pixel = [&](int x, int y) { return image.block().part({x, y}, {1, 1}); };
    Ints host(4);
    image.write(Ints{1, 2, 3, 4});
    image.read(host, order);
    CHECK(host == Ints{1, 2, 3, 4});
    image.write(Ints{5, 6, 7, 8}, order);
    image.write_block(host, pixel(0, 0), pixel(1, 0));
    image.write_block(host, pixel(1, 0), pixel(0, 1), order);
    image.read(host);
    CHECK(host == Ints{5, 1, 2, 8});
    image.read_block(host, pixel(1, 1), pixel(0, 0));
    image.read_block(host, pixel(0, 0), pixel(1, 1), order);
    CHECK(host == Ints{8, 1, 2, 5});

    wait({image.fill(1), image.fill(2, pixel(1, 0)), image.fill(3, pixel(0, 1), order), other.fill(0, order)});
    image.copy_block_to(other, pixel(1, 0), pixel(0, 0)).wait();
    image.copy_block_to(other, pixel(0, 1), pixel(1, 1), order);
    CHECK(other.to_vector(order) == Ints{2, 0, 0, 3});
    const Buffer<int> buffer(context, 4), second(context, 4);
    wait({other.copy_to(buffer), image.copy_to(other), other.copy_to(second, order), image.copy_from(buffer)});
    CHECK(image.to_vector() == Ints{2, 0, 0, 3} && second.to_vector() == Ints{1, 2, 3, 1});
    image.copy_from(second, order);
    other.fill(0);
    image.copy_to(other, order);
    CHECK(other.to_vector() == Ints{1, 2, 3, 1});

    image.map()(1) += 10;
    image.map(order)(0, 1) += 10;
    image.map(pixel(1, 1))(0, 0, 0) += 20;
    image.map(pixel(0, 0), MapMode::overwrite)(0) = 9;
    CHECK(image.map(pixel(1, 1), MapMode::read, order)(0) == 21 && image.map(MapMode::read)(0) == 9);
    CHECK(image.to_vector() == Ints{9, 12, 13, 21});
    const Mapping<int> volume = Image(context, {1, 2, 2}, Ints{1, 2, 3, 4}).map(MapMode::read, order);
    CHECK(volume.data()[volume.row_pitch()] == 2 && volume.data()[volume.slice_pitch()] == 3 && volume(0, 1, 1) == 4);
}

inline void samplers(const Context& context) {
    const auto is = [](const Sampler& sampler, cl_uint filter, cl_uint addressing, bool normalized) {
        return sampler.info<cl_uint>(CL_SAMPLER_FILTER_MODE) == filter &&
               sampler.info<cl_uint>(CL_SAMPLER_ADDRESSING_MODE) == addressing &&
               sampler.info<bool>(CL_SAMPLER_NORMALIZED_COORDS) == normalized;
    };
    const Sampler plain(context);
    check_native(plain, clRetainSampler);
    CHECK(is(plain, CL_FILTER_NEAREST, CL_ADDRESS_CLAMP_TO_EDGE, false));
    CHECK(is(Sampler(context, Filter::linear), CL_FILTER_LINEAR, CL_ADDRESS_CLAMP_TO_EDGE, false));
    CHECK(is(Sampler(context, Filter::nearest, Addressing::none), CL_FILTER_NEAREST, CL_ADDRESS_NONE, false));
    CHECK(is(Sampler(context, Filter::nearest, Addressing::repeat, Coordinates::normalized), CL_FILTER_NEAREST,
             CL_ADDRESS_REPEAT, true));
    CHECK(is(Sampler(context, Filter::nearest, Addressing::clamp, Coordinates::pixels), CL_FILTER_NEAREST,
             CL_ADDRESS_CLAMP, false));
    static_assert(static_cast<int>(Addressing::mirrored_repeat) == CL_ADDRESS_MIRRORED_REPEAT);
    static_assert(static_cast<int>(Addressing::clamp_to_edge) == CL_ADDRESS_CLAMP_TO_EDGE);

    const Kernel sample = Program(context, R"(
        kernel void sample(read_only image2d_t image, sampler_t sampler, global int* result) {
            *result = read_imagei(image, sampler, (int2)(9, 0)).x;
        })")
                              .kernel();
    Ints result(1);
    sample(1, Image(context, {2, 1}, Ints{3, 4}), plain, out(result));
    CHECK(result[0] == 4 && sample.signature().parameters[0].access == Access::read_only);
}
