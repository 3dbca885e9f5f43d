// What a context keeps of buffers that have gone.
#include "fixture.hpp"
#include "vendors.hpp"

TEST_CASE_METHOD(OnTestDriver, "a loop of temporaries stops allocating") {
    test_driver::pose_as(GENERATE(test_driver::pocl, test_driver::nvidia));
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> results(context, 100);
    const bool waits = GENERATE(false, true);
    for (int round = 0; round < 100; ++round) {
        if (round == 10) driver.failing_function = "clCreateBuffer";
        const Buffer<int> temporary(context, 1);
        temporary.fill(round);
        scale(1, temporary, 1);
        temporary.copy_to(results, static_cast<std::size_t>(round));
        if (waits) context.finish();
    }
    CHECK(results.to_vector() == counting(100));
}

TEST_CASE_METHOD(OnTestDriver, "a temporary that is made from a host range holds that range") {
    test_driver::pose_as(test_driver::nvidia);
    driver.works_only_when_awaited = true;
    const Context context;
    const Queue other = context.make_queue(QueueOptions().manual_order());
    for (int round = 0; round < 5; ++round)
        CHECK(Buffer<int>(context, counting(4, round)).to_vector(on(other)) == counting(4, round));
    CHECK(BufferPool::of(context).statistics().hits == (context.device().shares_host_memory() ? 0 : 3));
}

TEST_CASE_METHOD(OnTestDriver, "memory is kept only for sizes that come again, and within the limit") {
    const Context context(ContextOptions().pool_limit(10000));
    const auto idle_after_ten = [&] {
        {
            std::vector<Buffer<int>> alive(10);
            for (Buffer<int>& each : alive) each = Buffer<int>(context, 1000);
        }
        return BufferPool::of(context).statistics().idle_bytes;
    };
    CHECK(idle_after_ten() == 0);
    CHECK(idle_after_ten() == 8000);
}

TEST_CASE_METHOD(OnTestDriver, "memory is not reused while other code or a pending command may reach it") {
    driver.works_only_when_awaited = true;
    const Context context;
    const Queue other = context.make_queue(QueueOptions().manual_order());
    const Buffer<int> copy(context, 2);
    Buffer<int>(context, 1).fill(0).wait();
    Buffer<int> first(context, 1), wrapped;
    first.fill(1).wait();
    SECTION("through its handle") { wrapped = Buffer<int>::retain(first.native()); }
    SECTION("on another queue") { first.copy_to(copy, on(other)); }
    first = {};
    Buffer<int>(context, 1).fill(2).wait();
    if (wrapped) wrapped.copy_to(copy);
    context.finish();
    CHECK(copy.get(0) == 1);
}

TEST_CASE_METHOD(OnTestDriver, "kept memory is given back before an allocation fails") {
    driver.memory_limit = 10000;
    driver.allocates_at_first_use = GENERATE(false, true);
    const Context context;
    for (int round = 0; round < 2; ++round) Buffer<int>(context, 2000).fill(0).wait();
    REQUIRE(BufferPool::of(context).statistics().idle_bytes == 8000);
    SECTION("of a buffer") { CHECK(Buffer<int>(context, 2001, 7).get(2000) == 7); }
    SECTION("of pinned memory") { CHECK(PinnedVector<int>(context, 2000, 7).back() == 7); }
}

TEST_CASE_METHOD(OnTestDriver, "dropped buffers that pending commands use are bounded") {
    driver.works_only_when_awaited = true;
    const Context context(ContextOptions().pool_limit(GENERATE(0U, 1U << 30)));
    const Kernel scale = kernel_from(scale_code, {}, context);
    const std::size_t limit = std::min<std::size_t>(context.device().global_memory() / 8, 256 << 20);
    const std::size_t each = limit / 16;
    // The driver's own limit is far away, so that it is not its refusal that makes clwrap wait.
    driver.memory_limit = SIZE_MAX;
    const long objects_before = driver.live_objects;
    long most_objects = 0;
    for (int round = 0; round < 64; ++round) {
        scale(1, Buffer<int>(context, each / sizeof(int)), 1);
        most_objects = std::max(most_objects, driver.live_objects - objects_before);
    }
    // A pending launch is two objects, with its buffer.
    CHECK(most_objects <= 2 * 24 + 8);
    CHECK(most_objects >= 2 * 4);
}

TEST_CASE_METHOD(OnTestDriver, "an allocation does not wait for dropped buffers behind an open user event") {
    const Context context;
    const UserEvent gate = context.make_user_event();
    const Buffer<int> result(context, {1});
    // Each small buffer counts as a quarter of a mebibyte.
    for (int round = 0; round < 2000; ++round) Buffer<int>(context, {round}).copy_to(result, after(gate));
    CHECK(driver.host_waits == 0);
    gate.complete();
    CHECK(result.get(0) == 1999);
}

TEST_CASE_METHOD(OnTestDriver, "a loop that makes a buffer from a small table soon needs no new one, and few markers") {
    test_driver::pose_as(test_driver::nvidia);
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    long events = 0;
    for (int round = 0; round < 400; ++round) {
        if (round == 100) driver.failing_function = "clCreateBuffer";
        if (round == 100) events = driver.events_made;
        scale(1, Buffer<int>(context, counting(4, round)), 1);
    }
    CHECK(driver.events_made - events < 30);
}
