// Refusals that the manual does not show. Each names what was wrong.
#include <clwrap/tune.hpp>

#include "support/support.hpp"

TEST_CASE("bad options are refused") {
    const Context& context = shared_context();
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Selector().where(nullptr, "luck")), "where");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, BuildOptions().language_version(120, 0)), "120");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Program(context, saxpy_code, BuildOptions().specialize(0, 1))), "SPIR-V",
                "define()");
    const auto tuner = [&] { return Tuner(context, saxpy_code, "saxpy"); };
    CHECK_NAMES(MESSAGE_OF(ArgumentError, tuner().define("TILE", {})), "'TILE'", "at least one");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, tuner().define("TILE", {1}).define("TILE", {2})), "'TILE'", "already");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, tuner().local_sizes({{1, 1, 1, 1}})), "3");
}

TEST_CASE("a launch with fewer dimensions than its kernel requires is refused") {
    const Kernel tiled = kernel_from("kernel __attribute__((reqd_work_group_size(2, 2, 1))) void f(global int* o) {}");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, tiled(4, nullptr)), "1 dimensions", "2 x 2 x 1");
}

TEST_CASE("memory of another context or shape is refused") {
    const Buffer<int> ours(shared_context(), 4);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, ours.copy_to(Buffer<int>(Context(), 4))), "destination", "another context");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Block::grid(4, 4).part({0}, {2})), "4 x 4", "2 coordinates");
}

TEST_CASE("an image in the wrong place is refused") {
    const Context& context = shared_context();
    SKIP_UNLESS(context.device().info<bool>(CL_DEVICE_IMAGE_SUPPORT), "no images");
    const Image<cl_float4> floats(context, {4, 4});
    const Buffer<float> buffer(context, 4);
    std::vector<cl_float4> host(64);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Buffer<float>::retain(floats.native())), "not a buffer");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Image<float>::retain(buffer.native())), "not an image");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, floats.read_block(host, Block::grid(8, 8), Block::grid(8, 8))), "8 x 8",
                "4 x 4");
    const Image<cl_uchar4> plain(context, {4, 4}), normalized(context, {4, 4}, ImageFormat{CL_RGBA, CL_UNORM_INT8});
    CHECK_NAMES(MESSAGE_OF(ArgumentError, plain.copy_to(normalized)), "cannot be copied", "UNORM_INT8");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, saxpy()(4, 1, floats, buffer)), "'x'", "an image");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, saxpy()(4, 1, Sampler(context), buffer)), "'x'", "a sampler");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, saxpy()(4, nullptr, buffer, buffer)), "'a'", "nullptr");
}
