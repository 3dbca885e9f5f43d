#include <array>
#include <cstring>

#include "support/support.hpp"

#ifdef CLWRAP_TEST_EIGEN
#include <Eigen/Core>
#endif

TEST_CASE("reads, writes, fills and copies on slices match a host model") {
    std::mt19937 random(3);
    std::vector<int> model = counting(1000);
    const Buffer whole(shared_context(), model);
    static_assert(std::is_same_v<decltype(whole), const Buffer<int>>);
    for (int round = 0; round < 200; ++round) {
        const std::size_t outer = random() % 300, inner = random() % 100, count = random() % 100;
        const Buffer<int> part = whole.slice(outer, 200).slice(inner, 100);
        const std::size_t offset = random() % (101 - count);
        const auto first = model.begin() + std::ptrdiff_t(outer + inner + offset);
        std::vector<int> values = counting(count, round * 1000);
        switch (random() % 4) {
            case 0:
                part.write(values, offset);
                std::copy(values.begin(), values.end(), first);
                break;
            case 1:
                part.fill(round, offset, count);
                std::fill_n(first, count, round);
                break;
            case 2:
                part.slice(offset, count).copy_to(whole, 600 + offset);
                std::copy_n(first, count, model.begin() + 600 + std::ptrdiff_t(offset));
                break;
            default: part.read(values, offset); REQUIRE(std::equal(values.begin(), values.end(), first));
        }
    }
    CHECK(whole.to_vector() == model);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, whole.slice(0, 10).copy_to(whole, 5)), "overlaps");
}

TEST_CASE("hundreds of short-lived, overlapping slices go to a kernel") {
    const Context& context = shared_context();
    const std::size_t unit = std::max<std::size_t>(8, context.device().slice_alignment() / sizeof(float));
    const Buffer<float> ones(context, std::vector<float>(14 * unit, 1));
    std::mt19937 random(1);
    for (int buffer = 0; buffer < 3; ++buffer) {
        std::vector<float> model(ones.size());
        const Buffer<float> whole(context, model);
        for (int round = 0; round < 200; ++round) {
            const std::size_t first = random() % 8 * unit, count = (1 + random() % 7) * unit;
            saxpy()(Launch(8).local(8), round, ones.slice(first, count), whole.slice(first, count));
            for (std::size_t i = 0; i < 8; ++i) model[first + i] += static_cast<float>(round);
        }
        CHECK((whole.to_vector() == model));
    }
}

template <std::size_t size>
void check_fill_of_size(std::size_t count) {
    using Element = std::array<unsigned char, size>;
    const Buffer<unsigned char> bytes(shared_context(), std::vector<unsigned char>(count * size + 2, 255));
    Element value;
    std::iota(value.begin(), value.end(), 1);
    bytes.slice(1, count * size).template as<Element>().fill(value);
    std::vector<unsigned char> expected(count * size + 2, 255);
    for (std::size_t i = 0; i < count * size; ++i) expected[1 + i] = value[i % size];
    CHECK((bytes.to_vector() == expected));
}

TEST_CASE("a fill works for any element size at any offset") {
    check_fill_of_size<1>(5);
    check_fill_of_size<3>(1);
    check_fill_of_size<4>(7);
    check_fill_of_size<12>(30011);
    check_fill_of_size<256>(1001);
}

TEST_CASE("a slice has a handle where the device can align it") {
    const std::size_t step = shared_context().device().slice_alignment();
    const Buffer<float> x(shared_context(), counting<float>(4 * step)),
        y(shared_context(), std::vector<float>(4 * step, 0));
    saxpy()(4, 1, x.slice(step, 2 * step).slice(step, 4), y.slice(step, 4));
    CHECK(y.slice(step - 1, 6).to_vector() ==
          std::vector<float>{0, float(2 * step), float(2 * step + 1), float(2 * step + 2), float(2 * step + 3), 0});
    CHECK(Buffer<float>::retain(x.slice(step, 8).native()).slice(1, 1).to_vector()[0] == float(step + 1));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, x.slice(1, 4).native()), "run_native", "byte 4",
                "alignment of " + std::to_string(step));
}

TEST_CASE("temporary slices are launched on between reads of their buffer") {
    const std::size_t step = shared_context().device().slice_alignment();
    const Buffer<float> x(shared_context(), {1}), y(shared_context(), std::vector<float>(4 * step, 0));
    const auto each = static_cast<std::size_t>(repetitions(1000));
    for (std::size_t round = 0; round < 3 * each; ++round) {
        saxpy()(1, 1, x, y.slice((1 + round % 3) * step, 1));
        if (round % 2 == 0) y.to_vector();
    }
    const std::vector<float> sums = y.to_vector();
    CHECK(sums[step] == static_cast<float>(each));
    CHECK(sums[2 * step] == static_cast<float>(each));
    CHECK(sums[3 * step] == static_cast<float>(each));
}

TEST_CASE("mappings and views share the memory") {
    const Buffer<float> buffer(shared_context(), counting<float>(8), Access::read_only);
    for (float& value : buffer.slice(1, 2).map()) value *= 10;
    CHECK(buffer.as<cl_float4>().to_vector().at(0).s[2] == 20);
    CHECK(buffer.as_bytes().size() == 32);
    const Mapping<float> view = buffer.map(MapMode::read);
    CHECK(std::vector<float>(view.begin(), view.end()) == std::vector<float>{0, 10, 20, 3, 4, 5, 6, 7});
    view.unmap();
    CHECK(view.size() == 0);
    CHECK((buffer.info<cl_mem_flags>(CL_MEM_FLAGS) & CL_MEM_READ_ONLY) != 0);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, buffer.slice(0, 3).as<double>()), "12 bytes", "8 bytes");
    CHECK(buffer.to_vector(after(buffer.migrate(after(buffer.migrate_to_host()))))[1] == 10);
}

TEST_CASE("a borrowed buffer lives in the user's memory") {
    std::vector<float> host(1024, 1);
    const auto buffer = Buffer<float>::borrow(shared_context(), host);
    saxpy()(1024, 2, Buffer<float>(shared_context(), host), buffer);
    const Mapping<float> view = buffer.map();
    CHECK(view[1023] == 3);
    CHECK(view.data() == host.data());

    std::vector<float> returned(1024, 0);
    saxpy()(1024, 2, Buffer<float>(shared_context(), std::vector<float>(1024, 1)),
            Buffer<float>::borrow(shared_context(), returned));
    CHECK(returned == std::vector<float>(1024, 2));
}

TEST_CASE("pinned memory is a host range like any other") {
    PinnedVector<float> x(shared_context(), 1024, 2), y(shared_context());
    for (int i = 0; i < 1024; ++i) y.push_back(1);
    const Buffer<float> device(shared_context(), 1024);
    saxpy()(Launch(1024).after(device.write_async(x)), 3, device, inout(y));
    CHECK(std::count(y.begin(), y.end(), 7.0f) == 1024);
    CHECK_NAMES(MESSAGE_OF(Error, PinnedAllocator<float>(shared_context()).allocate(SIZE_MAX)), "pinned memory");
}

TEST_CASE("blocks of matrices move in one call") {
    const Buffer<int> whole(shared_context(), std::vector<int>(13, 0));
    const Buffer<int> matrix = whole.slice(1, 12);
    const std::vector<int> host = counting(20);
    const Block rows = Block::row_major(3, 4), columns = Block::column_major(4, 3);
    matrix.write_block(host, Block::row_major(4, 5).part({1, 2}, {2, 3}), rows.part({1, 1}, {2, 3}));
    CHECK(matrix.to_vector() == std::vector<int>{0, 0, 0, 0, 0, 7, 8, 9, 0, 12, 13, 14});
    std::vector<int> back(4);
    matrix.read_block(back, columns.part({2, 1}, {2, 2}), Block::column_major(2, 2));
    CHECK(back == std::vector<int>{8, 9, 13, 14});
    matrix.copy_block_to(matrix, rows.part({1, 1}, {2, 2}), rows.part({0, 0}, {2, 2}));
    CHECK(matrix.to_vector() == std::vector<int>{7, 8, 0, 0, 12, 13, 8, 9, 0, 12, 13, 14});
    const Buffer<int> column(shared_context(), 2);
    matrix.copy_block_to(column, Block::grid(2, 2, 3).part({1, 0, 1}, {1, 1, 2}), Block::grid(1, 1, 2));
    CHECK(column.to_vector() == std::vector<int>{13, 12});

    CHECK_NAMES(MESSAGE_OF(ArgumentError, rows.part({2, 0}, {2, 1})), "3 x 4");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, matrix.write_block(host, columns, rows)), "transposition");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, matrix.read_block(back, rows, rows)), "host range of 4");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, matrix.read_block(back, rows, Block::row_major(2, 2))), "3 x 4", "2 x 2");
}

TEST_CASE("Eigen matrices are host ranges, unless they have gaps") {
#ifdef CLWRAP_TEST_EIGEN
    const Eigen::MatrixXf x = Eigen::MatrixXf::Constant(4, 3, 2);
    Eigen::MatrixXf y = Eigen::MatrixXf::Identity(4, 3);
    saxpy()(x.size(), 3, in(x), inout(y));
    CHECK(y(0, 0) == 7);
    CHECK(y(3, 2) == 6);
    CHECK(Buffer(shared_context(), y.col(1)).to_vector() == std::vector<float>{6, 7, 6, 6});
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Buffer(shared_context(), y.block(0, 0, 2, 2))), "not contiguous");
    CHECK_THROWS_AS(in(y.row(1)), ArgumentError);
#else
    SKIP_UNLESS(false, "Eigen is not installed");
#endif
}

TEST_CASE("a list in braces gives elements, and never a count") {
    const Context& context = shared_context();
    const Buffer<int> one(context, {5}), two(context, {0, 3});
    CHECK(one.to_vector() == std::vector<int>{5});
    CHECK(two.to_vector(after({one.fill(1), one.fill(2)})) == std::vector<int>{0, 3});
}

TEST_CASE("memory that is not aligned for its vectors is refused") {
    const Context& context = shared_context();
    const Buffer<float> floats(context, counting<float>(64));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, floats.as_bytes().slice(1, 8).as<float>().map()), "alignment of 4");
    CHECK(floats.slice(4, 8).as<cl_float4>().map()[1].s[0] == 8);

    SKIP_UNLESS(context.device().info<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY), "the device has memory of its own");
    const Kernel doubles = kernel_from("kernel void f(global float8* x) { x[get_global_id(0)] *= 2; }");
    alignas(32) std::array<float, 24> host{};
    host.fill(1);
    doubles(1, Buffer<float>::borrow(context, span(host.data(), 8)));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, doubles(1, Buffer<float>::borrow(context, span(host.data() + 12, 8)))), "'x'",
                "32 bytes");
    CHECK(host[7] == 2);
    CHECK(host[12] == 1);
}
