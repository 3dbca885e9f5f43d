#include "support/support.hpp"

namespace {

constexpr unsigned char frame_padding = 0xEE;

/// Bytes as a camera lays them out: `row` of them count up from 1 in each row, and the last row has no padding.
std::vector<unsigned char> frame_of(std::size_t row, std::size_t rows, std::size_t row_pitch, std::size_t slices = 1,
                                    std::size_t slice_pitch = 0) {
    std::vector<unsigned char> frame((slices - 1) * slice_pitch + (rows - 1) * row_pitch + row, frame_padding);
    for (std::size_t i = 0; i < row * rows * slices; ++i)
        frame[i / row / rows * slice_pitch + i / row % rows * row_pitch + i % row] = static_cast<unsigned char>(i + 1);
    return frame;
}

std::vector<unsigned char> blank_like(const std::vector<unsigned char>& frame) {
    std::vector<unsigned char> blank(frame.size(), frame_padding);
    return blank;
}

std::vector<unsigned char> bytes_in(const Image<cl_uchar4>& image) {
    const std::vector<cl_uchar4> pixels = image.to_vector();
    const unsigned char* const first = pixels.front().s;
    return {first, first + 4 * pixels.size()};
}

}  // namespace

TEST_CASE("an image takes and gives pitched frames of any element type") {
    SKIP_UNLESS(shared_context().device().supports_images(), "no images");
    const bool asynchronous = GENERATE(false, true);
    const Queue queue = shared_context().make_queue();
    const Image<cl_uchar4> image(shared_context(), {5, 3});
    const std::vector<unsigned char> frame = frame_of(20, 3, 32);
    std::vector<unsigned char> back = blank_like(frame);
    if (asynchronous) {
        const Transfer up = image.write_async(pitched(frame, 32), on(queue));
        image.read_async(pitched(back, 32), after(up)).wait();
    } else {
        image.write(pitched(frame, 32), on(queue));
        image.read(pitched(span(back.data(), back.size()), 32));
    }
    CHECK(back == frame);
    CHECK(bytes_in(image) == counting<unsigned char>(60, 1));
}

TEST_CASE("a volume takes any slice pitch") {
    SKIP_UNLESS(shared_context().device().supports_images(), "no images");
    const std::size_t slice_pitch = GENERATE(0U, 32U, 48U, 52U);
    const bool layers = GENERATE(false, true);
    CAPTURE(slice_pitch, layers);
    const Image<cl_uchar4> image(shared_context(), layers ? ImageShape::array(3, 2, 4) : ImageShape(3, 2, 4));
    const std::vector<unsigned char> frame = frame_of(12, 2, 16, 4, slice_pitch == 0 ? 32 : slice_pitch);
    image.write_async(pitched(frame, 16, slice_pitch)).wait();
    CHECK(bytes_in(image) == counting<unsigned char>(96, 1));
    std::vector<unsigned char> back = blank_like(frame);
    image.read(pitched(back, 16, slice_pitch));
    CHECK(back == frame);
}

TEST_CASE("an image's asynchronous transfers take plain ranges and blocks") {
    SKIP_UNLESS(shared_context().device().supports_images(), "no images");
    const Image<int> image(shared_context(), {4, 3}, ImageFormat{CL_R, CL_SIGNED_INT32});
    const Block middle = image.block().part({1, 1}, {2, 2});
    std::vector<int> all(12), part(4), wide(5, -1);
    image.write_async(counting(12)).wait();
    image.read_block_async(part, middle, Block::grid(2, 2)).wait();
    CHECK(part == std::vector<int>{5, 6, 9, 10});
    image.read_block_async(pitched(wide, 12), middle).wait();
    CHECK(wide == std::vector<int>{5, 6, -1, 9, 10});

    const Transfer first = image.write_block_async(counting(4, 20), Block::grid(2, 2), middle);
    const Transfer second = image.write_block_async(pitched(wide, 12), image.block().part({0, 0}, {1, 2}));
    image.read_async(all).wait();
    CHECK(all == std::vector<int>{5, 1, 2, 3, 9, 20, 21, 7, 8, 22, 23, 11});
    CHECK_NAMES(MESSAGE_OF(ArgumentError, image.read_async(part)), "12 pixels", "the host range has 4");
}

TEST_CASE("a block of a buffer takes and gives pitched frames") {
    const std::size_t slice_pitch = GENERATE(21U, 23U);
    const bool asynchronous = GENERATE(false, true);
    const Buffer<unsigned char> whole(shared_context(), 3 + 6 * 4 * 3, 0), buffer = whole.slice(3, 6 * 4 * 3);
    const Block block = Block::grid(6, 4, 3).part({1, 1, 1}, {4, 3, 2});
    const std::vector<unsigned char> frame = frame_of(4, 3, 7, 2, slice_pitch);
    std::vector<unsigned char> back = blank_like(frame), expected(buffer.size(), 0);
    if (asynchronous) {
        const Transfer up = buffer.write_block_async(pitched(frame, 7, slice_pitch), block);
        buffer.read_block_async(pitched(back, 7, slice_pitch), block, on(shared_context().make_queue()).after(up))
            .wait();
    } else {
        buffer.write_block(pitched(frame, 7, slice_pitch), block);
        buffer.read_block(pitched(back, 7, slice_pitch), block);
    }
    CHECK(back == frame);
    for (std::size_t i = 0; i < 24; ++i)
        expected[(1 + i / 12) * 24 + (1 + i / 4 % 3) * 6 + 1 + i % 4] = static_cast<unsigned char>(i + 1);
    CHECK(buffer.to_vector() == expected);
}

TEST_CASE("an asynchronous block transfer returns before it runs, and owns a temporary") {
    const Context context;
    const Buffer<int> buffer(context, 6, 0);
    const UserEvent gate = context.make_user_event();
    const Block left = Block::row_major(2, 3).part({0, 0}, {2, 1}), right = Block::row_major(2, 3).part({0, 1}, {2, 2});
    const Event first = buffer.write_block_async(pitched(std::vector<int>{1, -1, 2}, 8), left, after(gate));
    const Event second = buffer.write_block_async(counting(4, 10), Block::row_major(2, 2), right);
    std::vector<int> back(6);
    const Transfer down = buffer.read_block_async(back, Block::row_major(2, 3), Block::row_major(2, 3));
    CHECK_FALSE(first.is_complete());
    gate.complete();
    down.wait();
    CHECK(second.is_complete());
    CHECK(back == std::vector<int>{1, 10, 11, 2, 12, 13});
}

TEST_CASE("a wrong pitch is refused before anything changes") {
    const Buffer<int> buffer(shared_context(), 24, 5);
    const Block picture = Block::grid(4, 3), volume = Block::grid(4, 3, 2);
    std::vector<int> frame(14, 1);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, buffer.write_block(pitched(frame, 5), picture)), "a row has 16 bytes",
                "row pitch of 5", "the pitch counts bytes");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, buffer.read_block(pitched(frame, 24), picture)), "4 x 3", "row pitch of 24",
                "a host range of 56 bytes");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, buffer.write_block_async(pitched(frame, 16, 40), volume)),
                "a slice has 48 bytes", "slice pitch of 40");
    for (const std::size_t huge : {SIZE_MAX, SIZE_MAX / 2 + 1, SIZE_MAX / 3 + 1}) {
        CHECK_THROWS_AS(buffer.write_block(pitched(frame, huge), picture), ArgumentError);
        CHECK_THROWS_AS(buffer.read_block_async(pitched(frame, 16, huge), volume), ArgumentError);
    }
    CHECK_NAMES(MESSAGE_OF(ArgumentError, buffer.write_block(pitched(counting(28), 16), Block::grid(4, 7))), "a buffer",
                "24");
    buffer.write_block(pitched(frame, 0), picture.part({0, 0}, {0, 3}));
    buffer.write_block_async(pitched(frame, 0), picture.part({0, 0}, {2, 0})).wait();
    CHECK(buffer.to_vector() == std::vector<int>(24, 5));
    CHECK(frame == std::vector<int>(14, 1));

    SKIP_UNLESS(shared_context().device().supports_images(), "no images");
    const Image<cl_uchar4> image(shared_context(), {2, 2});
    CHECK_NAMES(MESSAGE_OF(ArgumentError, image.write(pitched(frame, 10))), "row pitch of 10", "pixel's 4 bytes");
}

TEST_CASE("asynchronous and pitched transfers show in the profile, without their padding") {
    SKIP_UNLESS(shared_context().device().supports_images(), "no images");
    const Context context(ContextOptions().collect_profile());
    const Image<cl_uchar4> image(context, {5, 3});
    const Buffer<unsigned char> buffer(context, 24);
    std::vector<unsigned char> frame = frame_of(20, 3, 32);
    image.write_async(pitched(frame, 32), on(context.make_queue())).wait();
    image.write(pitched(frame, 32));
    image.read_async(pitched(frame, 32)).wait();
    buffer.write_block_async(pitched(frame, 7, 23), Block::grid(4, 3, 2)).wait();
    buffer.read_block_async(frame, Block::grid(4, 2), Block::grid(4, 2)).wait();

    std::string rows;
    for (const ProfileRow& row : context.profile().rows) {
        CHECK(row.activity == Activity::transfer);
        rows += row.name + ":" + std::to_string(row.count) + ":" + std::to_string(row.bytes) + " ";
    }
    CHECK_NAMES(rows, "image write:2:120 ", "image read:1:60 ", "block write:1:24 ", "block read:1:8 ");
}
