#include "checked.hpp"

TEST_CASE_METHOD(Checked, "checker: a write outside is named with its side and offset, and changes nothing") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel put = kernel("put");
    const Buffer<int> y = numbers();
    CHECK_NAMES(MESSAGE_OF(Error, put(n, y, 7, 1, 1)), "put(", "argument 0 'y'", "past its end", "offset 256");
    CHECK_NAMES(MESSAGE_OF(Error, put.enqueue(n, y, 7, 1, -1)), "before its start", "offset -1");
    CHECK_NAMES(MESSAGE_OF(Error, put.bind(y, 7, 0, 5000)(n)), "past its end", "offset 5000");
    CHECK_NAMES(MESSAGE_OF(Error, put(n, y, 7, 0, -5000)), "before its start", "offset -5000");
    CHECK(y.to_vector() == counting(n, 1));
    put(n, y, 7, 1, 0);
    CHECK(y.to_vector() == std::vector<int>(n, 7));
}

TEST_CASE_METHOD(Checked, "checker: a write outside is found whatever value it writes") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel put = kernel("put");
    const Buffer<int> y = numbers();
    for (const cl_uint bits : {0U, 0xFFFFFFFFU, 0x7F7F7F7FU, 0xA5A5A5A5U, 0x80808080U, 0xFEFEFEFEU, 0x7FC00000U})
        CHECK_NAMES(MESSAGE_OF(Error, put(n, y, static_cast<int>(bits), 0, n)), "offset 256");
}

TEST_CASE_METHOD(Checked, "checker: a write outside is found in every kind of buffer") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel put = kernel("put");
    const std::size_t step = context.device().slice_alignment();
    const Buffer<int> whole = numbers(2 * step + n), owner = numbers();
    std::vector<int> host = counting(n, 1);
    const BufferPool pool(context, 1 << 20);
    const Buffer<int> pooled = pool.allocate<int>(n);
    pooled.write(host);
    const Buffer<int> wrapped = Buffer<int>::adopt(
        clCreateBuffer(context.native(), CL_MEM_COPY_HOST_PTR, n * sizeof(int), host.data(), nullptr));
    for (const Buffer<int>& y : {whole.slice(step, n), Buffer<int>::borrow(context, counting(n, 1)), pooled, wrapped,
                                 Buffer<int>::retain(owner.native())}) {
        const std::vector<int> before = y.to_vector();
        CHECK_NAMES(MESSAGE_OF(Error, put(n, y, 7, 1, 3)), "past its end", "offset 256");
        CHECK_NAMES(MESSAGE_OF(Error, put(n, y, 7, 1, -3)), "before its start", "offset -1");
        CHECK(y.to_vector() == before);
    }
    CHECK(whole.to_vector() == counting(whole.size(), 1));
    CHECK_NAMES(MESSAGE_OF(Error, put(n, inout(host), 7, 1, 1)), "offset 256");
    CHECK_NAMES(MESSAGE_OF(Error, put(n, out(host), 7, 1, -1)), "offset -1");
    CHECK(host == counting(n, 1));
}

TEST_CASE_METHOD(Checked, "checker: a write is found as far out as the launch reaches") {
    SKIP_ON_SLOW_DRIVERS();
    const std::size_t count = 1 << 16;
    const Buffer<float> y(context, count, 2.0F);
    CHECK_NAMES(MESSAGE_OF(Error, kernel("wide")(count, y.as<cl_float16>())), "past its end", "offset 4096");
    CHECK(y.to_vector() == std::vector<float>(count, 2.0F));
    CHECK_NAMES(MESSAGE_OF(Error, kernel("put")(4 * count, numbers(4 * count), 7, 16, 0)), "past its end");
    CHECK_NAMES(MESSAGE_OF(Error, kernel("put")(4 * count, numbers(4 * count), 7, -1, 0)), "offset -1");
    CHECK_NAMES(MESSAGE_OF(Error, kernel("put")(Launch(n).offset(1 << 20), numbers(), 7, 1, 0)), "offset 1048576");
}

TEST_CASE_METHOD(Checked, "checker: a row too many is found on either side of a picture") {
    SKIP_ON_SLOW_DRIVERS();
    const int width = 4096, height = 2;
    const Kernel rows = kernel("rows");
    const Buffer<float> x = numbers<float>(width * height), y(context, width * height, 0.0F);
    const Launch all(width, height);
    CHECK_NAMES(MESSAGE_OF(Error, rows(all, x, y, width, 0, 1)), "'y'", "wrote past its end", "offset 8192");
    CHECK_NAMES(MESSAGE_OF(Error, rows(all, x, y, width, 0, -1)), "'y'", "wrote before its start");
    CHECK_NAMES(MESSAGE_OF(Error, rows(all, x, y, width, 1, 0)), "'x'", "read", "past its end");
    CHECK_NAMES(MESSAGE_OF(Error, rows(all, x, y, width, -1, 0)), "'x'", "read", "before its start");
    CHECK(y.get(0) == 0);
    rows(all, x, y, width, 0, 0);
    CHECK(y.to_vector() == x.to_vector());
}

TEST_CASE_METHOD(Checked, "checker: a result that depends on a read outside names the argument and the side") {
    SKIP_ON_SLOW_DRIVERS();
    const auto try_all = [&](const Kernel& combine, const auto& x, const auto& y) {
        const auto before = y.to_vector();
        for (const int way : {how::sum, how::least, how::greatest, how::accumulate, how::copy}) {
            INFO(combine.name() << ", way " << way);
            CHECK_NAMES(MESSAGE_OF(Error, combine(n, x, y, way, 8, 0)), "argument 0 'x'", "read", "past its end");
            CHECK_NAMES(MESSAGE_OF(Error, combine(n, x, y, way, -1, 0)), "argument 0 'x'", "read", "before its start");
        }
        CHECK(y.to_vector() == before);
    };
    try_all(kernel("floats"), numbers<float>(), numbers<float>());
    try_all(kernel("ints"), numbers(), numbers());
}

TEST_CASE_METHOD(Checked, "checker: a read outside is found in slices and marked ranges, and beside atomics") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel ints = kernel("ints");
    const std::vector<int> host = counting(n);
    std::vector<int> y(n, 5);
    CHECK_NAMES(MESSAGE_OF(Error, ints(n, numbers(2 * n).slice(0, n), out(y), how::sum, 1, 0)), "'x'", "past its end");
    CHECK_NAMES(MESSAGE_OF(Error, ints(n, in(host), out(y), how::sum, -1, 0)), "'x'", "before its start");
    CHECK(y == std::vector<int>(n, 5));
    int count = 0, sum = 0;
    CHECK_NAMES(MESSAGE_OF(Error, kernel("append")(n, in(host), inout(y), inout(count), inout(sum), 1)), "'x'",
                "past its end");
}

TEST_CASE_METHOD(Checked, "checker: a read outside is found where it matters only with another, or beside a warning") {
    SKIP_ON_SLOW_DRIVERS();
    CHECK_NAMES(MESSAGE_OF(Error, kernel("product")(1, numbers(), numbers(), numbers(1), n)), "'a'", "past its end");
    const Buffer<float> x(context, n);
    x.fill(1, 1, n - 1);
    CHECK_NAMES(MESSAGE_OF(Error, kernel("floats")(n, x, numbers<float>(), how::greatest, 1, 0)), "past its end");
}

TEST_CASE_METHOD(Checked, "checker: memory that is for reading is not written, nor the other way round") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel ints = kernel("ints");
    const Buffer<int> fixed = numbers(n, Access::read_only), sink = numbers(n, Access::write_only);
    const std::vector<int> host(n, 9);
    CHECK_NAMES(MESSAGE_OF(Error, ints(n, numbers(), fixed, how::sum, 0, 0)), "argument 1 'y'", "read_only");
    CHECK_NAMES(MESSAGE_OF(Error, ints(n, numbers(), in(host), how::sum, 0, 0)), "argument 1 'y'", "in()");
    CHECK_NAMES(MESSAGE_OF(Error, ints(n, sink, numbers(), how::sum, 0, 0)), "argument 0 'x'", "write_only");
    CHECK_NAMES(MESSAGE_OF(Error, ints(n, fixed, sink, how::accumulate, 0, 0)), "argument 1 'y'", "write_only");
    CHECK(fixed.to_vector() == counting(n, 1));
    CHECK(sink.to_vector() == counting(n, 1));
    ints(n, fixed, sink, how::sum, 0, 0);
    CHECK(sink.get(3) == 8);
    kernel("put")(n, sink, 1, 0, 0);
    CHECK(sink.get(0) == 1);
    CHECK(sink.get(3) == 8);
}

TEST_CASE_METHOD(Checked, "checker: a mapped buffer is not used, unless both sides only read") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel ints = kernel("ints");
    const Buffer<int> x = numbers(), y(context, n, 0);
    for (const MapMode mode : {MapMode::read_write, MapMode::overwrite, MapMode::read}) {
        const Mapping<int> view = y.map(mode);
        CHECK_NAMES(MESSAGE_OF(Error, ints(n, x, y, how::sum, 0, 0)), "argument 1 'y'", "mapped");
        CHECK_NAMES(MESSAGE_OF(Error, y.fill(1)), "mapped");
        CHECK_NAMES(MESSAGE_OF(Error, x.copy_to(y)), "mapped");
    }
    {
        const Mapping<int> view = x.map();
        CHECK_NAMES(MESSAGE_OF(Error, ints(n, x, y, how::sum, 0, 0)), "argument 0 'x'", "mapped");
    }
    const Mapping<int> view = x.map(MapMode::read);
    ints(n, x, y, how::sum, 0, 0);
    CHECK(y.get(3) == 2 * view[3]);
    CHECK(x.get(3) == view[3]);
}

TEST_CASE_METHOD(Checked, "checker: one slice may be mapped while a kernel writes another") {
    SKIP_ON_SLOW_DRIVERS();
    const Buffer<int> whole = numbers(4 * n);
    const Mapping<int> view = whole.slice(2 * n, n).map();
    kernel("put")(n, whole.slice(0, n), 7, 1, 0);
    CHECK(whole.get(n - 1) == 7);
    CHECK(view[0] == 2 * n + 1);
}

TEST_CASE_METHOD(Checked, "checker: a value that is only tested for equality shows too") {
    SKIP_ON_SLOW_DRIVERS();
    const Program program(context, R"(
        #define EQUALS(name, T) kernel void name(global const T* x, global int* y, int from, int with_own, T key) { \
            int i = get_global_id(0); \
            y[i] = x[i + from] == (with_own ? x[i] : key); \
        }
        EQUALS(ints, int)
        EQUALS(floats, float))");
    const auto check = [&](const char* name, auto zero) {
        using T = decltype(zero);
        const Buffer<T> x(context, counting<T>(n, 5));
        const Kernel equals = program.kernel(name);
        std::vector<int> y(n);
        CHECK_NAMES(MESSAGE_OF(Error, equals(n, x, out(y), 1, 1, zero)), "'x'", "offset 256", "work-item (255)");
        CHECK_NAMES(MESSAGE_OF(Error, equals(n, x, out(y), -1, 1, zero)), "'x'", "offset -1", "work-item (0)");
        for (const T key : {zero - 1, zero, zero + 1})
            CHECK_NAMES(MESSAGE_OF(Error, equals(n, x, out(y), 1, 0, key)), "'x'", "a read past its end");
        equals(n, x, out(y), 0, 1, zero);
        CHECK(y == std::vector<int>(n, 1));
    };
    SECTION("outside") {
        check("ints", 0);
        check("floats", 0.0F);
    }
    SECTION("in unwritten memory") {
        std::vector<int> y(n / 2);
        program.kernel("ints")(n / 2, Buffer<int>(context, n), out(y), 0, 0, GENERATE(-1, 1));
        CHECK_NAMES(warning(), "'x'", "nothing has written");
    }
}

TEST_CASE_METHOD(Checked, "checker: a finding names all arguments that share the memory") {
    SKIP_ON_SLOW_DRIVERS();
    const Buffer<int> both = numbers();
    CHECK_NAMES(MESSAGE_OF(Error, kernel("product")(1, both, both, numbers(1), n)),
                "argument 0 'a' (sharing memory with argument 1 'b') has 256 elements");
}
