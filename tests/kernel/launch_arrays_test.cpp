#include "support/support.hpp"

TEST_CASE("a launch takes its sizes from an array, or from a span whose length is known at run time") {
    const Kernel kernel = kernel_from(R"(
        kernel void describe(global int* seen) {
            for (uint axis = 0; axis < 3; ++axis)
                if (get_global_id(axis) != get_global_offset(axis)) return;
            seen[0] = get_work_dim();
            seen[1] = get_global_size(0) * get_global_size(1) * get_global_size(2);
            seen[2] = get_local_size(0) * get_local_size(1) * get_local_size(2);
            seen[3] = get_global_offset(0) + get_global_offset(1) + get_global_offset(2);
        })");
    const auto seen_by = [&](const Launch& launch) {
        std::vector<int> seen(4);
        kernel(launch, inout(seen));
        return seen;
    };
    std::size_t sizes[] = {4, 6, 2};
    const std::size_t local_sizes[] = {2, 3, 1};
    const int firsts[] = {10, 20, 30};
    CHECK(seen_by(sizes)[1] == 48);
    CHECK(seen_by(Launch(sizes).local(local_sizes).offset(firsts)) == std::vector<int>{3, 48, 6, 60});
    CHECK(seen_by(Launch::groups(sizes).local(local_sizes)) == std::vector<int>{3, 288, 6, 0});

    const std::vector<int> expected[] = {{1, 4, 2, 10}, {2, 24, 6, 30}, {3, 48, 6, 60}};
    for (std::size_t count = 1; count <= 3; ++count) {
        CHECK(seen_by(Launch(span(sizes, count)).local(span(local_sizes, count)).offset(span(firsts, count))) ==
              expected[count - 1]);
    }
    CHECK(seen_by(Launch::groups(span(sizes, 2)).local(2, 1)) == std::vector<int>{2, 48, 2, 0});
}

TEST_CASE("a launch refuses a span of no sizes, of more than three, or with a negative one") {
    const int sizes[] = {1, 2, 3, -4};
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Launch(span(sizes, 0))), "1 to 3 dimensions", "its size has 0");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Launch::groups(span(sizes, 4))), "its size has 4");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Launch(1).local(span(sizes, 0))), "its local size has 0");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Launch(1).offset(span(sizes, 4))), "its offset has 4");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Launch(span(sizes + 2, 2))), "cannot be negative", "-4");
    // These are arguments of a launch whose size was forgotten.
    static_assert(!std::is_convertible_v<SvmVector<int>, Launch> && !std::is_convertible_v<const char(&)[3], Launch>);
}
