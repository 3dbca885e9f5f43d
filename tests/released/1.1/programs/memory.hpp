#pragma once

#include "../../1.0/programs/common.hpp"

inline void single_elements(const Context& context) {
    const Buffer<float> a(context, 10, -1.0f), fixed(context, 2, 3.0f, Access::read_only);
    a.set(7, a.get(3) + 3);
    a.set(0, fixed.get(1, on(context.queue())), on(context.queue()));
    CHECK(a.get(7) == 2 && a.get(0) == 3 && a.get(9) == -1);
    CHECK_THROWS(ArgumentError, a.get(10));
    CHECK(Buffer<int>(context, 2, {}).to_vector() == Ints{0, 0});
}

inline void handed_over_containers(const Context& context) {
    const auto owning = Buffer<int>::borrow(context, Ints{1, 2});
    CHECK(owning.to_vector() == Ints{1, 2});

    const Queue other = context.make_queue();
    const UserEvent ready = context.make_user_event();
    const Event written = owning.write_async(Ints{3, 4}, after(ready));  // Does not wait, since it owns its data.
    ready.complete();
    Ints back(2);
    owning.read_async(back, on(other).after(written)).wait();
    CHECK(back == Ints{3, 4});
}

inline void blocks_and_frames(const Context& context) {
    const Buffer<int> a(context, 6, 0);
    const Block whole = Block::row_major(2, 3), column = whole.part({0, 1}, {2, 1});
    Ints two{7, 8};
    a.write_block_async(two, Block::row_major(2, 1), column).wait();
    CHECK(a.to_vector() == Ints{0, 7, 0, 0, 8, 0});
    a.read_block_async(two, whole.part({1, 0}, {1, 2}), Block::row_major(1, 2)).wait();
    CHECK(two == Ints{0, 8});

    // Two rows of three, each with one element of padding.
    const std::size_t row_bytes = 4 * sizeof(int);
    const Ints frame{1, 2, 3, -1, 4, 5, 6, -1}, padded{1, 2, 3, 9, 4, 5, 6, 9};
    Ints back(8, 9);
    a.write_block(pitched(frame, row_bytes), Block::grid(3, 2));
    a.read_block(pitched(back, row_bytes), Block::grid(3, 2));
    CHECK(a.to_vector() == Ints{1, 2, 3, 4, 5, 6} && back == padded);
    a.fill(0);
    back.assign(8, 9);
    a.write_block_async(pitched(frame, row_bytes, row_bytes), Block::grid(3, 1, 2)).wait();
    a.read_block_async(pitched(back, row_bytes), Block::grid(3, 2)).wait();
    CHECK(back == padded);

    if (!available(context.device().supports_images(), "images")) return;
    const Image<int> image(context, {3, 2});
    back.assign(8, 9);
    image.write_async(pitched(frame, row_bytes)).wait();
    image.read(pitched(span(back.data(), back.size()), row_bytes));
    CHECK(back == padded);
    image.write_block_async(two, Block::grid(1, 2), image.block().part({0, 0}, {1, 2})).wait();
    Ints pixels(6);
    image.read_async(pixels).wait();
    CHECK(pixels == Ints{0, 2, 3, 8, 5, 6});
    image.write(pitched(frame, row_bytes));
    image.read_block_async(two, image.block().part({2, 0}, {1, 2}), Block::grid(1, 2)).wait();
    CHECK(two == Ints{3, 6});
}

inline void halves() {
    CHECK(to_half(1.5f) == 0x3E00 && from_half(0xC000) == -2 && std::isinf(from_half(to_half(1e9f))));
    static_assert(ImageFormat::half<cl_half>() == ImageFormat{CL_R, CL_HALF_FLOAT});
}
