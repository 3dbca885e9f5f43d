// The work-item of a finding, which needs nothing installed.
#include "checked.hpp"

TEST_CASE_METHOD(Checked, "checker: a finding names a guilty work-item, and a stray read its offset") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel ints = kernel("ints");
    const Buffer<int> x = numbers(), y = numbers();
    CHECK_NAMES(MESSAGE_OF(Error, ints(n, x, y, how::copy, 0, 3)), "at offset 256;", "\n  work-item (253)\n",
                "the line is not known, because ");
    CHECK_NAMES(MESSAGE_OF(Error, ints(n, x, y, how::copy, 0, -3)), "at offset -1;", "work-item (2)");
    CHECK_NAMES(MESSAGE_OF(Error, ints(n, x, y, how::sum, 8, 0)), "read past its end, at offset 256;",
                "work-item (248)");
    CHECK_NAMES(MESSAGE_OF(Error, ints(n, x, y, how::sum, 3000, 0)), "at offset 3000;", "work-item (0)");
    CHECK_NAMES(MESSAGE_OF(Error, ints(Launch(100).offset(20), x, y, how::sum, -27, 0)), "at offset -7;",
                "work-item (20)");

    const Buffer<int> gappy(context, n);
    gappy.fill(1, 0, 77);
    gappy.fill(1, 78, n - 78);
    ints(n - 5, gappy, y, how::copy, 5, 0);
    CHECK_NAMES(warning(), "as on element 77;", "work-item (72)");

    std::vector<int> places = counting(n);
    places[131] = 300;
    CHECK_NAMES(MESSAGE_OF(Error, kernel("scatter")(n, in(places), y)), "at offset 300;", "work-item (131)");
    CHECK_NAMES(MESSAGE_OF(Error, kernel("rows")({16, 16}, numbers<float>(), numbers<float>(n - 13), 16, 0, 0)),
                "at offset 243;", "work-item (3, 15)");
}

TEST_CASE_METHOD(Checked, "checker: a kernel that asks for group ids gets its group named, and its halves run apart") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel chain = kernel_from(R"(
        kernel void chain(global int* y, int from, int to) {
            int g = get_group_id(0);
            if (get_local_id(0) == 0) y[g + to] = y[g + from] + get_num_groups(0);
        })",
                                     {}, context);
    const Buffer<int> y = numbers(9);
    CHECK_NAMES(MESSAGE_OF(Error, chain(Launch(n).local(32), y, 0, 4)), "at offset 9;", "work-group (5)");
    chain(Launch(n).local(32), y, 0, 0);
    CHECK(warnings().empty());
    CHECK(y.get(0) == 9);
    chain(Launch(64).local(32), y, 1, 0);
    CHECK_NAMES(warning(), "race", "work-group (");
}

TEST_CASE_METHOD(Checked, "checker: the work-item is found in a kernel with atomics") {
    SKIP_ON_SLOW_DRIVERS();
    std::vector<int> x(n, 1);
    x[200] = 3;
    int count = 4, sum = 0;
    CHECK_NAMES(MESSAGE_OF(Error, kernel("append")(n, in(x), numbers(4), inout(count), inout(sum), 0)), "'list'",
                "work-item (200)");
}

TEST_CASE_METHOD(Checked, "checker: a buffer in in() is not written, unless it is also passed for writing") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel ints = kernel("ints");
    const Buffer<int> x = numbers(), y = numbers();
    y.name("table");
    CHECK_NAMES(MESSAGE_OF(Error, ints(n - 9, x, in(y), how::sum, 0, 9)), "argument 1 'y' ('table') is marked in()",
                "element 9;", "work-item (0)");
    CHECK(y.to_vector() == counting(n, 1));
    ints(n, in(y), y, how::sum, 0, 0);
    CHECK(y.get(2) == 6);
}

TEST_CASE_METHOD(Checked, "checker: large private arrays get groups that they fit in") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel tally = kernel_from(R"(
        kernel void tally(global int* y, int to) {
            int i = get_global_id(0), h[65536];
            for (int k = 0; k < 4; ++k) h[y[k] * 9000] = k;
            y[4 + i + to] = h[y[i % 4] * 9000];
        })",
                                     {}, context);
    SKIP_UNLESS(context.device().type() == DeviceType::cpu, "only a CPU has room for such arrays");
    const int prime = 4099;  // The driver runs it in groups of one, but would run half of it in large ones.
    const Buffer<int> y = numbers(prime + 4);
    tally(prime, y, 0);
    CHECK(y.get(7) == 3);
    CHECK_NAMES(MESSAGE_OF(Error, tally(prime, y, 1)), "work-item (4098)");
}
