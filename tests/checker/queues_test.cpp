#include <thread>

#include "checked.hpp"

namespace {

struct TwoQueues : Checked {
    const Queue first = context.queue(), second = context.make_queue(QueueOptions().manual_order().name("second"));
    const Kernel put = kernel("put"), ints = kernel("ints");
    const Buffer<int> b = numbers(4 * n), y = numbers(), z = numbers();

    TwoQueues() { context.finish(); }
    Event write_on(const Queue& queue) { return put.enqueue(Launch(n).on(queue), b, ++value, 1, 0); }

    int value = 1000;
};

}  // namespace

TEST_CASE_METHOD(TwoQueues, "checker: a read that nothing orders after a launch names both, and their queues") {
    SKIP_ON_SLOW_DRIVERS();
    for (int i = 0; i < 3; ++i) {
        write_on(second);
        b.to_vector();
    }
    CHECK_NAMES(warning(), "put", "read", "the default queue", "on queue 'second'", "after(");
}

TEST_CASE_METHOD(TwoQueues, "checker: queues that are ordered by data need no events, and pass their order on") {
    SKIP_ON_SLOW_DRIVERS();
    const Queue third = context.make_queue(QueueOptions().out_of_order(offers_out_of_order(context.device())));
    write_on(third);
    write_on(third);
    CHECK(b.get(0) == value);
    write_on(third);
    const Event copied = ints.enqueue(n, b, y, how::copy, 0, 0);
    b.fill(0, on(second).after(copied));
    CHECK(warnings().empty());
    y.name("halo");
    context.finish();
    y.fill(1, on(third));
    y.get(0, on(second));
    CHECK_NAMES(warning(), "the read ('halo') on queue 'second'", "the fill ('halo') on queue ");
}

TEST_CASE_METHOD(TwoQueues, "checker: a write after a read, and after a write, need an order too") {
    SKIP_ON_SLOW_DRIVERS();
    ints(Launch(n).on(second), b, y, how::copy, 0, 0);
    b.fill(0);
    CHECK_NAMES(warning(), "ints", "fill", "after(");
    context.finish();
    b.fill(1, on(second));
    write_on(first);
    CHECK_NAMES(warning(), "put", "fill", "after(");
    context.finish();
    b.fill(1, on(second));
    ints(n, b, y, how::copy, 0, 0);
    CHECK_NAMES(warning(), "ints", "'x'", "fill", "after(");
}

TEST_CASE_METHOD(TwoQueues, "checker: every way to order two commands counts") {
    SKIP_ON_SLOW_DRIVERS();
    const auto read_after = [&](const Order& order) {
        CHECK(b.get(0, order) == value);
        CHECK(warnings().empty());
    };
    read_after(after(write_on(second)));
    write_on(second).wait();
    read_after({});
    wait({write_on(second)});
    read_after({});
    write_on(second);
    second.finish();
    read_after({});
    write_on(second);
    context.finish();
    read_after({});
    write_on(second);
    read_after(after(second.marker()));
    first.barrier({write_on(second)});
    read_after({});
    write_on(second);
    y.to_vector(on(second));
    read_after({});
    y.fill(0, after(write_on(second)));
    read_after({});
    const Event polled = write_on(second);
    while (!polled.is_complete()) std::this_thread::yield();
    read_after({});
    std::vector<int> host(n);
    ints(Launch(n).on(second).after(write_on(second)), b, out(host), how::copy, 0, 0);
    read_after({});
}

TEST_CASE_METHOD(TwoQueues, "checker: two readers, and disjoint parts on two queues, draw nothing") {
    SKIP_ON_SLOW_DRIVERS();
    ints(Launch(n).on(first), b, y, how::copy, 0, 0);
    ints(Launch(n).on(second), b, z, how::copy, 0, 0);
    b.to_vector();
    context.finish();
    put(Launch(n).on(first), b.slice(0, n), 1, 1, 0);
    put(Launch(n).on(second), b.slice(2 * n, n), 2, 1, 0);
    context.finish();
    put(Launch(n).on(first), b, 3, 1, 0);
    put(Launch(n).on(second), b, 4, 1, n);
    b.fill(5, 2 * n, n, on(context.make_queue())).wait();
    context.finish();
    CHECK(b.slice(n - 1, 2).to_vector() == std::vector<int>{3, 4});
    put(Launch(n).on(first), b, 6, 2, 0);
    put(Launch(n).on(second), b, 7, 2, 1);
    context.finish();
    const Block square = Block::grid(32, 32), left = square.part({0, 0}, {16, 32}),
                right = square.part({16, 0}, {16, 32});
    const Transfer one = b.write_block_async(counting(4 * n), left, left, on(first));
    const Transfer other = b.write_block_async(counting(4 * n), right, right, on(second));
    context.finish();
    CHECK(b.to_vector() == counting(4 * n));
}

TEST_CASE_METHOD(TwoQueues, "checker: a launch is not blamed for what it would do with later inputs") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel scatter = kernel("scatter");
    const Buffer<int> places(context, counting(n));
    scatter(Launch(n).on(second), places, b);
    const Transfer moved = places.write_async(counting(n, n), on(second));
    b.fill(0, n, n);
    context.finish();
    scatter(Launch(n).on(second), in(counting(n)), b);
    scatter(Launch(n).on(first), in(counting(n, n)), b);
    context.finish();
    CHECK(b.slice(n - 1, 2).to_vector() == std::vector<int>{n + 2, 1});
}

TEST_CASE_METHOD(TwoQueues, "checker: an out-of-order queue orders only through events and barriers") {
    SKIP_ON_SLOW_DRIVERS();
    SKIP_UNLESS(offers_out_of_order(context.device()), "no out-of-order queues");
    const Queue loose = context.make_queue(QueueOptions().out_of_order().manual_order());
    b.get(0, on(loose).after(write_on(loose)));
    write_on(loose);
    loose.barrier();
    b.get(0, on(loose));
    write_on(loose);
    b.get(0, on(loose).after(loose.marker()));
    CHECK(warnings().empty());
    write_on(loose);
    loose.marker();
    b.get(0, on(loose));
    CHECK_NAMES(warning(), "put", "read", "out-of-order", "after(");
}

TEST_CASE_METHOD(Checked, "checker: threads that launch one kernel on their own queues draw nothing") {
    SKIP_ON_SLOW_DRIVERS();
    const Kernel ints = kernel("ints");
    const Buffer<int> x = numbers();
    context.finish();
    std::array<int, 3> last{};
    std::vector<std::thread> threads;
    threads.reserve(last.size());
    for (int& result : last) {
        threads.emplace_back([&] {
            const Queue own = context.make_queue(QueueOptions().manual_order());
            const Buffer<int> y(context, counting(n));
            for (int i = 0; i < 5; ++i) ints(Launch(n).on(own), x, y, how::accumulate, 0, 0);
            result = y.get(1, on(own));
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(last == std::array<int, 3>{11, 11, 11});
}
