#include <atomic>
#include <thread>

#include "support/busy.hpp"

TEST_CASE("borrowed memory is waited for beside a blocked command of an out-of-order queue") {
    const Context context;
    SKIP_UNLESS(offers_out_of_order(context.device()) && !running_on("Oclgrind"),
                "no out-of-order queues that overtake");
    const Queue queue = context.make_queue(QueueOptions().out_of_order());
    const Kernel slow = writes_seven_slowly(context);
    const Buffer<int> unrelated(context, 1);
    const UserEvent open = context.make_user_event();
    unrelated.fill(0, on(queue).after(open));
    std::vector<cl_uint> host(1024, 0);
    // Not every driver lets a command overtake a blocked one, so another thread ends the event in time.
    std::thread other([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(300));
        open.complete();
    });
    slow(Launch(1).on(queue), Buffer<cl_uint>::borrow(context, host));
    const cl_uint seen = host[0];
    other.join();
    CHECK(seen == 7);
}

TEST_CASE("a buffer that owns its container keeps it for as long as its handle lives") {
    SKIP_UNLESS(!under_wine(), "Wine has no callbacks");
    const Context context;
    auto owner = Buffer<int>::borrow(context, std::vector<int>(1 << 20, 5));
    const auto wrapped = Buffer<int>::retain(owner.native());
    owner = {};
    context.finish();
    const std::vector<int> in_the_freed_place(1 << 20, 9);
    CHECK(wrapped.get(100000) == 5);
}

TEST_CASE("an exception leaves another thread's user event alone", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind") && !running_on("rusticl"), "threads cannot share a blocked queue");
    const Context context;
    UserEvent theirs;
    std::atomic<bool> made{false};
    bool completed = false;
    std::thread producer([&] {
        theirs = context.make_user_event();
        made = true;
        std::this_thread::sleep_for(std::chrono::milliseconds(200));
        try {
            theirs.complete();
            completed = true;
        } catch (const Error&) {
            completed = false;
        }
    });
    while (!made) std::this_thread::yield();
    std::vector<int> host(1024, 0);
    const auto interrupted = [&] {
        const auto borrowed = Buffer<int>::borrow(context, host);
        borrowed.fill(3, after(theirs));
        throw std::logic_error("unrelated");
    };
    CHECK_THROWS_AS(interrupted(), std::logic_error);
    producer.join();
    CHECK(completed);
    CHECK(host[0] == 3);
}

TEST_CASE("a context's finish waits for every queue before it reports a failure") {
    const Context context;
    const Queue other = context.make_queue();
    const Buffer<int> failed(context, 1), doomed(context, 1);
    failed.fill(0, after(context.make_user_event()));
    doomed.fill(0, on(other).after(context.make_user_event()));
    CHECK_THROWS_AS(context.finish(), Error);
    CHECK_NOTHROW(other.finish());
}

TEST_CASE("a callback may launch a Binding that another thread is launching", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind") && !running_on("rusticl") && !under_wine(), "no callbacks with threads");
    const Context context;
    const Buffer<int> count(context, 1, 0);
    const Binding add = kernel_from("kernel void f(global int* n) { atomic_inc(n); }", {}, context).bind(count);
    constexpr int rounds = 200;
    std::atomic<int> called{0};
    std::thread other([&] {
        for (int i = 0; i < rounds; ++i) {
            const UserEvent open = context.make_user_event();
            add(Launch(1).after(open));
            open.complete();
        }
    });
    for (int i = 0; i < rounds; ++i) {
        const UserEvent event = context.make_user_event();
        event.on_complete([&] {
            add(1);
            ++called;
        });
        event.complete();
    }
    other.join();
    while (called != rounds) std::this_thread::yield();
    CHECK(count.get(0) == 2 * rounds);
}
