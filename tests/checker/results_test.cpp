#include "checked.hpp"

TEST_CASE_METHOD(Checked, "checker: a result that depends on unwritten memory names the argument, once") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel floats = kernel("floats");
    const Buffer<float> x = numbers<float>();
    for (int i = 0; i < 3; ++i) floats(n, x, Buffer<float>(context, n), how::accumulate, 0, 0);
    CHECK_NAMES(warning(), "floats(", "argument 1 'y'", "nothing has written");
    floats(n, Buffer<float>(context, n), x, how::least, 0, 0);
    CHECK_NAMES(warning(), "argument 0 'x'", "nothing has written");

    std::vector<float> y(n);
    Checked other;
    other.kernel("floats")(n, other.numbers<float>(), out(y), how::zero_times_old, 0, 0);
    CHECK_NAMES(other.warning(), "argument 1 'y'", "nothing has written", "inout()");
    kernel("ints")(n, numbers(), Buffer<int>(context, n), how::accumulate, 0, 0);
    CHECK_NAMES(warning(), "argument 1 'y'", "nothing has written");
}

TEST_CASE_METHOD(Checked, "checker: adding to unwritten memory draws one warning, with a work-item that does it") {
    SKIP_ON_SLOW_DRIVERS();
    SECTION("the first work-item adds nothing") {
        std::vector<int> y(n);
        kernel("ints")(n, Buffer<int>(context, counting(n)), out(y), how::accumulate, 0, 0);
        CHECK_NAMES(warning(), "'y'", "nothing has written", "work-item (1)");
    }
    SECTION("the last work-item has the first element") {
        std::vector<int> places = counting(n);
        std::reverse(places.begin(), places.end());
        kernel("scatter")(n, in(places), Buffer<int>(context, n));
        CHECK_NAMES(warning(), "'y'", "element 0", "work-item (255)");
    }
}

TEST_CASE_METHOD(Checked, "checker: what is unwritten is known by the element, through kernels, copies and pools") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel ints = kernel("ints");
    const BufferPool pool(context, 1 << 20);
    pool.allocate<int>(n).fill(0).wait();
    const Buffer<int> x = pool.allocate<int>(n), y = numbers();
    CHECK(pool.statistics().hits == 1);
    SECTION("a write leaves out the last") { x.write(counting(n - 1)); }
    SECTION("a copy brings the gap along") {
        const Buffer<int> part(context, n);
        part.write(counting(n - 1));
        part.copy_to(x);
    }
    SECTION("a kernel writes every other element") { kernel("put")(n / 2, x, 1, 2, 0); }
    ints(1, x, y, how::copy, n - 2, 0);
    CHECK(warnings().empty());
    ints(1, x, y, how::copy, n - 1, 0);
    CHECK_NAMES(warning(), "'x'", "nothing has written");
}

TEST_CASE_METHOD(Checked, "checker: every way to give memory contents counts") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel ints = kernel("ints");
    const Buffer<int> y = numbers();
    const auto read_after = [&](const auto& write) {
        const Buffer<int> x(context, n);
        write(x);
        ints(n, x, y, how::copy, 0, 0);
        CHECK(warnings().empty());
    };
    const Block square = Block::grid(16, 16);
    read_after([](const Buffer<int>& x) { x.fill(0); });
    read_after([](const Buffer<int>& x) { x.write_async(counting(n)).wait(); });
    read_after([&](const Buffer<int>& x) { y.copy_to(x); });
    read_after([](const Buffer<int>& x) { std::fill_n(x.map(MapMode::overwrite).data(), n, 1); });
    read_after([](const Buffer<int>& x) { std::fill_n(x.map().data(), n, 1); });
    read_after([&](const Buffer<int>& x) {
        x.write_block(counting(n), square.part({0, 0}, {8, 16}), square.part({0, 0}, {8, 16}));
        y.copy_block_to(x, square.part({0, 0}, {8, 16}), square.part({8, 0}, {8, 16}));
    });
    read_after([&](const Buffer<int>& x) {
        const int zero = 0;
        CHECK(clEnqueueFillBuffer(context.queue().native(), x.native(), &zero, sizeof zero, 0, x.size_bytes(), 0,
                                  nullptr, nullptr) == CL_SUCCESS);
    });
}

TEST_CASE_METHOD(Checked, "checker: an out() range that is partly written names the first element left out") {
    SKIP_ON_SLOW_DRIVERS();
    std::vector<int> y(4 * n);
    const Kernel put = kernel("put");
    put(n, inout(y), 7, 1, 0);
    CHECK(warnings().empty());
    put(n, out(y), 7, 1, 0);
    put(n, out(y), 7, 1, 0);
    CHECK_NAMES(warning(), "argument 0 'y'", "out()", "element 256");
    Checked other;
    other.kernel("put")(n, out(y), 7, 4, 0);
    CHECK_NAMES(other.warning(), "element 1,");
}

TEST_CASE_METHOD(Checked, "checker: work-items that update one element without atomics are a race") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel total = kernel("total");
    const Buffer<int> x = numbers(1 << 16), t(context, 1, 0);
    total(x.size(), x, t);
    total(x.size(), x, t);
    CHECK_NAMES(warning(), "total(", "argument 1 't'", "race");
}

TEST_CASE_METHOD(Checked, "checker: a stencil in place is a race") {
    SKIP_ON_SLOW_DRIVERS();
    const Buffer<int> x = numbers(n + 1);
    kernel("ints")(n, x, x, how::sum, 1, 0);
    CHECK_NAMES(warning(), "race");
}

TEST_CASE_METHOD(Checked, "checker: a missing barrier is a race") {
    SKIP_ON_SLOW_DRIVERS();
    const Buffer<int> x = numbers(1 << 14), y = numbers(1 << 14);
    kernel("reverse")(Launch(x.size()).local(128), x, y, local<int>(128));
    CHECK(warnings().empty());
    CHECK(y.get(0) == 128);
    kernel("hasty")(Launch(x.size()).local(128), x, y, local<int>(128));
    CHECK_NAMES(warning(), "hasty(", "argument 1 'y'", "race");
}

TEST_CASE_METHOD(Checked, "checker: appends and sums with atomics draw nothing") {
    SKIP_ON_SLOW_DRIVERS();
    const int count = 1 << 14;
    const Buffer<int> x = numbers(count), list(context, count), copy(context, count);
    int found = 0, sum = 0;
    kernel("append")(count, x, list, inout(found), inout(sum), 0);
    CHECK(found == count / 3);
    CHECK(sum == count / 2 * (count + 1));
    kernel("ints")(n, list, copy, how::copy, 0, 0);
    CHECK(copy.get(n - 1) % 3 == 0);
}

TEST_CASE_METHOD(Checked, "checker: one flag, partly used scratch memory and updates in place draw nothing") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel put = kernel("put"), ints = kernel("ints");
    int flag = 0;
    put(n, out(flag), 1, 0, 0);
    CHECK(flag == 1);
    const Buffer<int> scratch(context, 4 * n), y = numbers();
    put(n, scratch, 5, 1, 0);
    ints(n, scratch, y, how::accumulate, 0, 0);
    ints(n, y, y, how::sum, 0, 0);
    ints(n, scratch, scratch.slice(2 * n, n), how::sum, 0, 0);
    CHECK(y.get(0) == 12);
    CHECK(scratch.get(2 * n) == 10);
}

TEST_CASE_METHOD(Checked, "checker: results that equal a likely filling draw nothing") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel put = kernel("put"), ints = kernel("ints");
    std::vector<int> result(n);
    for (const cl_uint bits : {0U, 0xFFFFFFFFU, 0x7F7F7F7FU, 0xA5A5A5A5U, 0x80808080U, 0xFEFEFEFEU, 0x7FC00000U}) {
        const Buffer<int> fresh(context, n);
        put(n, fresh, static_cast<int>(bits), 1, 0);
        ints(n, fresh, out(result), how::copy, 0, 0);
        CHECK(result == std::vector<int>(n, static_cast<int>(bits)));
    }
}

TEST_CASE_METHOD(Checked, "checker: a dimension too many or too few is named") {
    SKIP_ON_SLOW_DRIVERS();
    const Buffer<float> x = numbers<float>(), y = numbers<float>();
    const Kernel put = kernel("put");
    put({n, 1}, numbers(), 1, 1, 0);
    kernel("rows")({n, 1}, x, y, n, 0, 0);
    kernel_from("kernel void any(global float* y) { y[get_global_id(1) * get_global_size(0) + get_global_id(0)] = 1; }",
                {}, y.context())(n, y);
    const Kernel flat = kernel_from(R"(
        kernel void flat(global float* y, int width, int height) {
            y[(get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0)] = 1;
        })",
                                    {}, context);
    flat(n, y, n, 1);
    flat({16, 16}, y, 16, 16);
    CHECK(warnings().empty());
    put({16, 16}, numbers(), 1, 1, 0);
    put({16, 16}, numbers(), 1, 1, 0);
    CHECK_NAMES(warning(), "put(", "dimension");
    kernel("rows")(n, x, y, 16, 0, 0);
    CHECK_NAMES(warning(), "rows(", "dimension");
}

TEST_CASE_METHOD(Checked, "checker: a gap is found among more written runs than are listed") {
    SKIP_ON_SLOW_DRIVERS();
    constexpr int runs = 40000;
    std::vector<int> y(std::size_t{2} * runs);
    kernel("put")(runs, out(y), 1, 2, 0);
    CHECK_NAMES(warning(), "'y'", "element 1,");
}
