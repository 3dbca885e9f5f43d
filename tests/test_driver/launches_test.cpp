#include "allocation_count.hpp"
#include "fixture.hpp"

TEST_CASE_METHOD(OnTestDriver, "a launch makes no event, asks nothing, and sets only what has changed") {
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, counting(4));
    scale(4, data, 2);
    const Control before = driver;
    scale(4, data, 2);
    scale(Launch(4).local(2), data, 3);
    scale(0, data, 3);
    CHECK(driver.calls - before.calls == 3);
    CHECK(driver.launches - before.launches == 2);
    CHECK(driver.arguments_set - before.arguments_set == 1);
    CHECK(driver.events_made == 0);
    CHECK(driver.queries == before.queries);
    CHECK(data.to_vector() == std::vector<int>{0, 12, 24, 36});
}

TEST_CASE_METHOD(OnTestDriver, "a launch allocates nothing") {
    const Context context;
    const Queue other = context.make_queue(QueueOptions().manual_order());
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> first(context, counting(4)), second(context, counting(4));
    Binding bound = scale.bind(first, 1);
    const auto allocations_of = [](auto launch) {
        launch();  // The first with these types checks them.
        const long before = allocation_count();
        launch();
        return allocation_count() - before;
    };
    CHECK(allocations_of([&] {
              scale(4, first, 2);
              scale(4, second, 3);
          }) == 0);
    CHECK(allocations_of([&] { scale(4, first, std::size_t{1}); }) == 0);
    CHECK(allocations_of([&] { scale(Launch(2).local(2).offset(2).on(other), first, 1); }) == 0);
    CHECK(allocations_of([&] { bound(4); }) == 0);
    CHECK(allocations_of([&] { scale.enqueue(4, first, 1); }) > 0);
}

TEST_CASE_METHOD(OnTestDriver, "a repeated launch is checked as the first one was") {
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, std::vector<int>(8, 1));
    scale(8, data, 2L);
    scale(8, data, 3L);
    CHECK_THROWS_AS(scale(8, data, 1L + INT_MAX), ArgumentError);
    CHECK_THROWS_AS(scale(8, Buffer<int>(Context(), 8), 3L), ArgumentError);
    CHECK_THROWS_AS(scale(8, Buffer<int>(), 3L), ArgumentError);
    scale(1, data.slice(1, 1), 3L);
    scale(4, data.slice(4, 4), 5);
    driver.failing_function = "clEnqueueNDRangeKernel";
    CHECK_NAMES(MESSAGE_OF(Error, scale(8, data, 7)), "the launch of 8 work-items");
    driver.failing_function = "clSetKernelArg";
    CHECK_NAMES(MESSAGE_OF(Error, scale(8, data, 9)), "'factor'");
    driver.failing_function.clear();
    scale(1, data, 9);
    CHECK(data.to_vector() == std::vector<int>{54, 18, 6, 6, 30, 30, 30, 30});
}

TEST_CASE_METHOD(OnTestDriver, "an awkward size runs as a body and a tail, and the kernel's own limit is explained") {
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, std::vector<int>(65537, 1));
    scale(65537, data, 2);
    CHECK(driver.launches == 2);
    CHECK((data.to_vector() == std::vector<int>(65537, 2)));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, scale(Launch(256).local(256), data, 2)), "local size 256",
                "this kernel's limit", "128");
}

TEST_CASE_METHOD(OnTestDriver, "a profile holds few events over many launches") {
    const Context context(ContextOptions().collect_profile());
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, 1);
    long most_alive = 0;
    for (int i = 0; i < 20000; ++i) {
        scale(1, data, 1);
        most_alive = std::max(most_alive, driver.live_objects);
    }
    CHECK(most_alive < 2000);
    CHECK(context.profile().rows.at(0).count == 20000);
}

TEST_CASE_METHOD(OnTestDriver, "a local size above the limit of one dimension names that dimension") {
    driver.max_items_in_a_row = 16;
    const Context context;
    CHECK_NAMES(MESSAGE_OF(ArgumentError,
                           kernel_from(scale_code, {}, context)(Launch(32).local(32), Buffer<int>(context, 32), 2)),
                "32 in dimension 0", "16");
}
