// Slices as arguments, wherever they start.
#include "support/support.hpp"

namespace {

Kernel adds_neighbours(const Context& context = shared_context()) {
    return kernel_from(R"(
        kernel void add(global int* a, global int* b, int count) {
            for (int i = 0; i < count; ++i) b[i] += a[i];
        })",
                       {}, context);
}

}  // namespace

TEST_CASE("a slice is an argument wherever it starts, and only its own elements change") {
    const std::size_t first = GENERATE(1U, 3U, 1001U);
    const Buffer<float> arena(shared_context(), counting<float>(4000));
    std::vector<float> expected = counting<float>(4000);
    Binding bound = saxpy().bind(2, arena.slice(first, 100), arena.slice(2000 + first, 100));
    for (int round = 0; round < 2; ++round) {
        saxpy()(100, 2, arena.slice(first, 100), arena.slice(2000 + first, 100));
        bound(100);
    }
    for (std::size_t i = first; i < first + 100; ++i) expected[2000 + i] += 8 * expected[i];
    CHECK(arena.to_vector() == expected);
}

TEST_CASE("slices that are not aligned keep their order on several queues") {
    const Context& context = shared_context();
    const Queue other = context.make_queue(QueueOptions().out_of_order(offers_out_of_order(context.device())));
    const Buffer<float> arena(context, 303, 1);
    const Buffer<float> a = arena.slice(1, 100), b = arena.slice(101, 100), c = arena.slice(201, 100);
    for (int round = 0; round < 10; ++round) {
        saxpy()(100, 1, a, b);
        saxpy()(Launch(100).on(other), 1, b, c);
    }
    CHECK(arena.slice(200, 3).to_vector() == std::vector<float>{11, 66, 66});
    CHECK(arena.get(301) == 1);
}

TEST_CASE("overlapping slices see each other's writes, or the launch says why they cannot") {
    const Kernel add = adds_neighbours();
    const std::size_t step = shared_context().device().slice_alignment() / sizeof(int);
    const Buffer<int> arena(shared_context(), 4 * step + 1, 1);
    SECTION("the same slice twice") {
        add(1, arena.slice(1, 4), arena.slice(1, 4), 4);
        CHECK(arena.slice(0, 6).to_vector() == std::vector<int>{1, 2, 2, 2, 2, 1});
    }
    SECTION("a whole number of alignments apart") {
        add(1, arena.slice(1, 3 * step), arena.slice(1 + step, 3 * step), 3 * step);
        CHECK(arena.get(4 * step) == 4);
    }
    SECTION("both only read") {
        const Buffer<float> x(shared_context(), counting<float>(8)), y(shared_context(), 4, 0);
        kernel_from(
            "kernel void f(global const float* a, global const float* b, global float* y) { y[0] = a[0] * b[0]; }")(
            1, x.slice(2, 4), x.slice(3, 4), y);
        CHECK(y.get(0) == 6);
    }
    SECTION("any other distance") {
        CHECK_NAMES(MESSAGE_OF(ArgumentError, add(1, arena.slice(1, 4), arena.slice(2, 4), 4)), "'a'", "byte 4",
                    "overlaps argument 1");
        CHECK_NAMES(MESSAGE_OF(ArgumentError, add(1, arena, arena.slice(2, 4), 4)), "'b'", "overlaps argument 0");
        CHECK(arena.to_vector() == std::vector<int>(arena.size(), 1));
    }
}

TEST_CASE("the debug log names each copy of a slice, and an aligned one has none") {
    const LoggedContext logged;
    const Kernel kernel = kernel_from(saxpy_code, {}, logged.context);
    const Buffer<float> x(logged.context, 1024, 1), y(logged.context, 1024, 1);
    const Buffer<float> bias = y.slice(3, 8);
    bias.name("bias");
    kernel(8, 1, x.slice(1, 8), bias);
    CHECK(logged.count("'x' is a slice, which is not aligned, so its 32 bytes are copied to a temporary\n") == 1);
    CHECK(logged.count(
              "'y' is the slice 'bias', which is not aligned, so its 32 bytes are copied to a temporary and back\n") ==
          1);
    kernel(8, 1, x.slice(logged.context.device().slice_alignment() / sizeof(float), 8), y);
    CHECK(logged.count("not aligned") == 2);
}

TEST_CASE("a slice knows its offset, and has a name of its own") {
    const Context context(GENERATE(ContextOptions(), ContextOptions().guard_zones()));
    const Buffer<int> arena(context, 100, 0);
    arena.name("arena");
    const Buffer<int> bias = arena.slice(10, 20), other = arena.slice(50, 20);
    bias.name("bias");
    CHECK(arena.offset() == 0);
    CHECK(bias.slice(5, 2).offset() == 15);
    CHECK(bias.as_bytes().offset() == 40);
    const auto message_for = [](const Buffer<int>& buffer) {
        return MESSAGE_OF(ArgumentError, buffer.copy_to(buffer));
    };
    CHECK_NAMES(message_for(bias), "'bias'");
    CHECK_NAMES(message_for(bias.slice(1, 2)), "'bias'");
    CHECK_NAMES(message_for(other), "'arena'");
    CHECK_NAMES(message_for(arena), "'arena'");
}
