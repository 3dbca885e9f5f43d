#include "support/support.hpp"

namespace {

const char* const visit_code = R"(
    kernel void visit(global int* cells, int w, int h, int first) {
        cells[((get_global_id(2) - first) * h + get_global_id(1) - first) * w + get_global_id(0) - first] += 1;
    })";

}  // namespace

TEST_CASE("sizes, local sizes, offsets and group counts reach the kernel") {
    const Kernel report = kernel_from(R"(kernel void report(global int* o) {
        if (get_global_id(0) != get_global_offset(0) || get_global_id(1) != get_global_offset(1) || get_global_id(2)) return;
        o[0] = get_work_dim(); o[1] = get_global_size(0); o[2] = get_global_size(1); o[3] = get_local_size(0); o[4] = get_global_id(1);
    })");
    const auto seen = [&](const Launch& launch) {
        std::vector<int> o(5);
        report(launch, out(o));
        return o;
    };
    CHECK(seen(Launch(10, short{7}).local(4, 2).round_up().offset(0, 8)) == std::vector<int>{2, 12, 8, 4, 8});
    CHECK(seen(Launch::groups(3U, 2L, 1).local(4, 2, 1)) == std::vector<int>{3, 12, 4, 4, 0});
    CHECK(seen({6, 5}).at(2) == 5);
    CHECK(seen(Launch(1000).round_up()).at(1) == 1024);
    CHECK(seen(65537).at(1) == 65537);
    // The kernel is not independent, which shows the split here, and which the checker would report.
    if (!under_checker()) CHECK(seen(Launch(65537).independent()).at(1) < 65537);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, seen({4, -2})), "negative", "-2");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, seen(Launch(4, 4).local(4))), "2 dimensions", "local size has 1");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, seen(Launch(4).local(0))), "no work-items");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, seen(Launch::groups(4))), "needs a local size");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, seen(Launch::groups(SIZE_MAX / 2).local(4))), "do not fit");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, seen(Launch(8).offset(SIZE_MAX - 2))), "do not fit");
}

TEST_CASE("a launch that differs from the one before in one part of its range is not taken for it") {
    const Kernel report = kernel_from(R"(kernel void report(global int* o) {
        if (get_global_id(0) != get_global_offset(0) || get_global_id(1) || get_global_id(2)) return;
        o[0] = get_work_dim(); o[1] = get_global_size(0); o[2] = get_local_size(0); o[3] = get_global_offset(0);
    })");
    const Buffer<int> o(shared_context(), 4);
    const auto seen = [&](const Launch& launch) {
        report(launch, o);
        report(launch, o);
        return o.to_vector();
    };
    CHECK(seen(Launch(8).local(2).offset(1)) == std::vector<int>{1, 8, 2, 1});
    CHECK(seen(Launch(8).local(2).offset(3)) == std::vector<int>{1, 8, 2, 3});
    CHECK(seen(Launch(8).local(4).offset(3)) == std::vector<int>{1, 8, 4, 3});
    CHECK(seen(Launch(8).local(4)) == std::vector<int>{1, 8, 4, 0});
    CHECK(seen(Launch(12).local(4)) == std::vector<int>{1, 12, 4, 0});
    CHECK(seen(Launch::groups(12).local(4)) == std::vector<int>{1, 48, 4, 0});
    CHECK(seen(Launch::groups(12, 1).local(4, 1)) == std::vector<int>{2, 48, 4, 0});
}

TEST_CASE("a required group size is used, and reported") {
    const Kernel kernel = kernel_from(R"(kernel __attribute__((reqd_work_group_size(4, 1, 1))) void f(global int* o) {
        local int s[100];
        s[get_local_id(0) * 33] = get_local_size(0); barrier(CLK_LOCAL_MEM_FENCE); o[get_global_id(0)] = s[99 - get_local_id(0) * 33];
    })");
    std::vector<int> o(8);
    kernel(Launch::groups(2), out(o));
    CHECK(o == std::vector<int>(8, 4));
    CHECK(kernel.required_work_group_size() == std::vector<std::size_t>{4, 1, 1});
    CHECK((kernel.local_memory() >= 400 || running_on("PoCL 5")));  // That version reports 0.
    CHECK(kernel.max_work_group_size() >= 4);
    CHECK(saxpy().required_work_group_size().empty());
}

TEST_CASE("split launches visit every id once") {
    SKIP_UNLESS(!running_on("Oclgrind"), "a split needs more work-items than Oclgrind runs in good time");
    const Context context(ContextOptions().collect_profile());
    const Kernel visit = kernel_from(visit_code, {}, context);
    const auto check = [&](int w, int h, int d, int first) {
        INFO(w << " x " << h << " x " << d);
        std::vector<int> cells(std::size_t(w) * std::size_t(h) * std::size_t(d), 0);
        visit(Launch(w, h, d).offset(first, first, first), inout(cells), w, h, first);
        CHECK(std::count(cells.begin(), cells.end(), 1) == w * h * d);
        CHECK_NAMES(context.profile().table(), "and a tail");
    };
    check(65537, 1, 1, 0);
    check(3, 65537, 1, 5);
    check(131101, 3, 2, 2);
    check(2, 3, 131101, 1);
}

TEST_CASE("marked ranges behave as copies", "[unchecked]") {
    const Program program(shared_context(), R"(
        kernel void spoil(global int* x, global int* o) { *o = *x; *x = -1; }
        kernel void shift(global const int* x, global int* o, int n) { for (int i = 1; i < n; ++i) o[i] = x[i - 1]; }
        kernel void wide(global const float4* x, global float4* o) { *o = *x * 2; })");
    std::vector<int> x = counting(64, 1), o(1);
    program.kernel("spoil")(1, in(x), out(o));
    CHECK(x[0] == 1);
    CHECK(o[0] == 1);
    program.kernel("shift")(1, in(x), inout(x), 64);
    CHECK(x[0] == 1);
    CHECK(x[1] == 1);
    CHECK(x[63] == 63);
    std::vector<float> unaligned = counting<float>(10);
    program.kernel("wide")(1, in(span(unaligned.data() + 1, 4)), out(span(unaligned.data() + 5, 4)));
    CHECK(unaligned == std::vector<float>{0, 1, 2, 3, 4, 2, 4, 6, 8, 9});
    x.assign(64, 7);
    for (const char* sly :
         {"kernel void f(global const int* x) { *(global int*)x = 0; }",
          "typedef global int* P;\nkernel void f(global const int* x) { *(P)x = 0; }",
          "#define P global int*\nkernel void f(global const int* x) { *(P)x = 0; }",
          "void clear(global int* p) { *p = 0; }\nkernel void f(global const int* x) { clear(x); }"}) {
        kernel_from(sly).enqueue(1, in(x)).wait();
        CHECK(x[0] == 7);
    }
    unaligned = counting<float>(10);
    kernel_from("#define P global float4*\nkernel void f(global float* x) { *(P)x *= 2; }")(
        1, inout(span(unaligned.data() + 1, 4)));
    CHECK(unaligned == std::vector<float>{0, 2, 4, 6, 8, 5, 6, 7, 8, 9});
}

TEST_CASE("marked ranges are not copied where memory is shared, and give the same on random data", "[unchecked]") {
    const Context context;
    const Kernel kernel = kernel_from(saxpy_code, {}, context);
    std::mt19937 random(6);
    for (int round = 0; round < 10; ++round) {
        const std::size_t count = 1 + random() % 5000, offset = random() % 7;
        std::vector<float> x(count + offset), y(count + offset);
        for (float& value : x) value = float(random() % 1000);
        const Buffer<float> device_x(context, span(x.data() + offset, count)),
            device_y(context, span(y.data() + offset, count));
        kernel(Launch(count).local(1), 3, device_x, device_y);
        kernel(Launch(count).local(1), 3, in(span(x.data() + offset, count)), inout(span(y.data() + offset, count)));
        CHECK((device_y.to_vector() == std::vector<float>(y.begin() + std::ptrdiff_t(offset), y.end())));
    }
    SKIP_UNLESS(!running_on("rusticl"), "rusticl gives no warnings, so in() is always copied");
    CHECK((BufferPool::of(context).statistics().misses == 0) == context.device().shares_host_memory());
}

TEST_CASE("a marked range is a copy beside a buffer that borrows the same memory", "[unchecked]") {
    std::vector<int> host(4, 1);
    const auto borrowed = Buffer<int>::borrow(shared_context(), host);
    kernel_from("kernel void f(global const int* old, global int* y) { y[0] = 5; y[1] = old[0]; }")(1, in(host),
                                                                                                    borrowed);
    CHECK(borrowed.to_vector() == std::vector<int>{5, 1, 1, 1});
}

TEST_CASE("sub-groups are reported") {
    const Device device = shared_context().device();
    if (!device.supports_sub_groups())
        CHECK_NAMES(MESSAGE_OF(UnsupportedError, saxpy().sub_group_size({64})), "sub-groups", device.name());
    SKIP_UNLESS(device.supports_sub_groups(), "no sub-groups");
    const Kernel kernel =
        kernel_from("kernel void f(global uint* o) { o[0] = get_max_sub_group_size(); o[1] = get_num_sub_groups(); }",
                    BuildOptions().language_version(3, 0));
    std::vector<cl_uint> o(2);
    kernel(Launch(64).local(64), out(o));
    CHECK(kernel.sub_group_size({64}) == o[0]);
    CHECK(kernel.sub_group_count({64}) == o[1]);
}

TEST_CASE("uneven groups pass where the program allows them") {
    SKIP_UNLESS(running_on("Intel(R) OpenCL"), "no uneven work-groups");
    std::vector<float> x(10, 1), y(10, 0);
    kernel_from(saxpy_code, BuildOptions().language_version(2, 0))(Launch(10).local(4), 1, in(x), inout(y));
    CHECK(y == x);
}

TEST_CASE("two ranges that both come back must not overlap") {
    const Kernel kernel = kernel_from("kernel void f(global int* a, global int* b) { *a = 1; *b = 2; }");
    std::vector<int> host(2, 0);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, kernel(1, inout(host), out(span(&host[1], 1)))), "'b'",
                "overlaps argument 0");
    CHECK(host == std::vector<int>{0, 0});
    kernel(1, inout(span(host.data(), 1)), out(span(&host[1], 1)));
    CHECK(host == std::vector<int>{1, 2});
}
