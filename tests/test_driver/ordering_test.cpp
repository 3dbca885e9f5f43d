// Order by data on a driver that runs a command only when it must, and counts the waits.
#include "allocation_count.hpp"
#include "fixture.hpp"
#include "support/random_program.hpp"
#include "vendors.hpp"

namespace {

struct OnTwoQueues : OnTestDriver {
    OnTwoQueues() { driver.works_only_when_awaited = true; }

    /// How many events the driver was told to wait for during `work`.
    template <class Work>
    long waits_in(Work work) {
        const long before = driver.wait_list_entries;
        work();
        return driver.wait_list_entries - before;
    }

    Context context;
    Kernel scale = kernel_from(scale_code, {}, context);
    Buffer<int> a{context, 64, 1}, b{context, 64, 1};
    Queue other = context.make_queue();
};

}  // namespace

TEST_CASE_METHOD(OnTestDriver, "random programs are right with order by data, and wrong with manual order") {
    driver.works_only_when_awaited = driver.has_out_of_order_queues = true;
    const bool manual = GENERATE(false, true);
    int right = 0;
    for (unsigned seed = 0; seed < 30; ++seed) {
        const Context context;
        std::vector<Queue> queues;
        while (queues.size() < 2 + seed % 3)
            queues.push_back(context.make_queue(QueueOptions().manual_order(manual).out_of_order(queues.size() == 2)));
        right += RandomProgram(kernel_from(scale_code, {}, context), {}, queues, seed).run(1000) ? 1 : 0;
    }
    CHECK(right == (manual ? 0 : 30));
}

TEST_CASE_METHOD(OnTwoQueues, "commands without a conflict get no wait") {
    std::vector<int> host(64);
    const auto launch_both = [&](const auto& first, const auto& second) {
        return waits_in([&] {
            scale(32, first, 1);
            scale(Launch(32).on(other), second, 1);
        });
    };
    SECTION("other buffers") { CHECK(launch_both(a, b) == 0); }
    SECTION("disjoint slices") { CHECK(launch_both(a.slice(0, 32), a.slice(32, 32)) == 0); }
    SECTION("two readers") { CHECK(launch_both(in(a), in(a)) == 0); }
    SECTION("a read-only buffer") {
        const Buffer<int> table(context, host, Access::read_only);
        CHECK(launch_both(table, table) == 0);
    }
    SECTION("but a reader and a writer do") { CHECK(launch_both(in(a), a) == 1); }
    SECTION("as do slices that overlap") { CHECK(launch_both(a.slice(0, 36), a.slice(32, 32)) == 1); }
    SECTION("manual order on either side") {
        const Queue manual = context.make_queue(QueueOptions().manual_order());
        CHECK(waits_in([&] {
                  a.fill(1);
                  a.fill(2, on(manual));
                  b.fill(1, on(manual));
                  b.fill(2);
              }) == 0);
    }
    SECTION("transfers from one vector") {
        const Transfer first = a.write_async(host);
        Transfer second;
        CHECK(waits_in([&] { second = b.write_async(host, on(other)); }) == 0);
    }
}

TEST_CASE_METHOD(OnTwoQueues, "a command waits once, and for no more than the command that it conflicts with") {
    scale(64, a, 2);
    scale(64, a, 3);
    scale(64, b, 5);
    const Event last = context.queue().marker();
    CHECK(waits_in([&] {
              for (int i = 0; i < 3; ++i) scale(Launch(64).on(other), in(a), 1);
          }) == 1);
    CHECK(a.get(0, on(other)) == 6);
    CHECK(last.status() != CL_COMPLETE);
}

TEST_CASE_METHOD(OnTwoQueues, "an event that the user gives is not added again") {
    const Event filled = a.fill(3);
    CHECK(waits_in([&] { scale(Launch(64).on(other).after(filled), a, 2); }) == 1);
}

TEST_CASE_METHOD(OnTwoQueues, "a queue that has all the work again launches without events or allocations") {
    a.fill(1, on(other));
    context.finish();
    driver.works_only_when_awaited = false;
    for (int i = 0; i < 100; ++i) scale(64, i % 2 == 0 ? a : b, 1);
    const long events = driver.events_made, allocated = allocation_count();
    for (int i = 0; i < 100; ++i) scale(64, i % 2 == 0 ? a : b, 1);
    CHECK(allocation_count() == allocated);
    CHECK(driver.events_made == events);

    driver.works_only_when_awaited = true;
    const Buffer<int> fresh(context, std::vector<int>(64, 1)), unused(context, std::vector<int>(64, 1));
    scale(64, fresh, 7);
    CHECK(waits_in([&] { unused.fill(0, on(other)); }) == 0);
    CHECK(fresh.get(0, on(other)) == 7);
}

TEST_CASE_METHOD(OnTwoQueues, "two busy queues that share nothing stop taking events") {
    for (int round = 0; round < 2; ++round) {
        driver.events_made = 0;
        for (int i = 0; i < 300; ++i) {
            scale(64, a, -1);
            scale(Launch(64).on(other), b, -1);
        }
    }
    CHECK(driver.events_made == 0);
    scale(64, a, 9);
    CHECK(a.get(0, on(other)) == 9);
}

TEST_CASE_METHOD(OnTwoQueues, "two busy queues that share nothing launch without allocations, and stay in order") {
    const Kernel second = kernel_from(scale_code, {}, context);
    const Buffer<int> c(context, 64, 1), d(context, 64, 1);
    const auto run_both = [&](int rounds) {
        for (int i = 0; i < rounds; ++i) {
            scale(64, i % 2 == 0 ? a : c, -1);
            second(Launch(64).on(other), i % 2 == 0 ? b : d, -1);
        }
    };
    driver.works_only_when_awaited = false;
    run_both(400);
    context.finish();
    run_both(400);
    const long allocated = allocation_count();
    CHECK(waits_in([&] { run_both(100); }) == 0);
    CHECK(allocation_count() == allocated);

    context.finish();
    driver.works_only_when_awaited = true;
    SECTION("another queue follows a repeated launch") {
        scale(64, a, 7);
        CHECK(a.get(0, on(other)) == 7);
    }
    SECTION("a repeated launch follows another queue") {
        a.fill(3, on(other));
        scale(64, a, 7);
        CHECK(a.get(0) == 21);
    }
    SECTION("a launch on the other queue's buffer is no repeat") {
        second(Launch(64).on(other), b, 3);
        scale(64, b, 7);
        CHECK(b.get(0) == 21);
    }
    SECTION("a buffer that was only read is not taken for written") {
        const Buffer<int> table(context, std::vector<int>(64, 1));
        scale(64, in(table), 1);
        scale(64, a, 1);
        scale(64, table, 7);
        CHECK(table.get(0, on(other)) == 7);
    }
}

TEST_CASE_METHOD(OnTwoQueues, "what order by data keeps does not grow with the commands or the slices") {
    constexpr std::size_t slices = 10'000;
    driver.works_only_when_awaited = false;
    const Buffer<int> data(context, 4 * slices, 1);
    const Queue queues[] = {context.queue(), other};
    const auto cost_of_pass = [&](std::size_t shift) {
        const long before = driver.calls;
        long most_alive = 0;
        for (std::size_t i = 0; i < slices; ++i) {
            data.slice(4 * i, 4).fill(1, on(queues[(i + shift) % 2]));
            most_alive = std::max(most_alive, driver.live_objects);
        }
        CHECK(most_alive < 300);
        return driver.calls - before;
    };
    const long first = cost_of_pass(0);
    CHECK(cost_of_pass(1) <= first + first / 10);
}
