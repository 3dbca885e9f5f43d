// Calls that wait for the device, beside other threads and behind user events that clwrap cannot see.
#include <atomic>
#include <future>
#include <list>
#include <thread>

#include "support/busy.hpp"
#include "support/native_gate.hpp"

namespace {

Kernel incrementing_kernel(const Context& context) {
    return kernel_from("kernel void add_one(global int* x) { x[get_global_id(0)] += 1; }", {}, context);
}

}  // namespace

TEST_CASE("a fill on another queue does not overtake a blocking read that another thread has begun", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    const Context context;
    const Kernel slow = writes_seven_slowly(context);
    const Buffer<cl_uint> busy(context, 1, 0), data(context, 1 << 20, 1);
    const Queue other = context.make_queue();
    for (cl_uint round = 1; round <= 4; ++round) {
        slow(1, busy);
        std::future<std::vector<cl_uint>> read = std::async(std::launch::async, [&] { return data.to_vector(); });
        std::this_thread::sleep_for(std::chrono::milliseconds(round));
        data.fill(round + 1, on(other));
        const std::vector<cl_uint> seen = read.get();
        CHECK((seen[0] == round || seen[0] == round + 1));
        CHECK((seen == std::vector<cl_uint>(seen.size(), seen[0])));
        other.finish();
    }
}

TEST_CASE("a blocking read does not keep the thread that will end its user event from enqueueing", "[threads]") {
    SKIP_UNLESS_QUEUES_CAN_BE_HELD();
    SKIP_UNLESS(!running_on("rusticl"), "threads cannot share a blocked queue");
    const Context context;
    const Buffer<int> data(context, 4, 1);
    const Queue queue = GENERATE(false, true) ? context.make_queue() : context.queue();
    for (int round = 1; round <= 2; ++round) {
        NativeGate gate(context, context.queue());
        std::future<std::vector<int>> read = std::async(std::launch::async, [&] { return data.to_vector(); });
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        data.fill(round + 1, on(queue));
        gate.open();
        const std::vector<int> seen = read.get();
        CHECK((seen == std::vector<int>(4, round) || seen == std::vector<int>(4, round + 1)));
        CHECK(data.get(3) == round + 1);
    }
}

TEST_CASE("a call behind a command that cannot overtake does not keep the thread that will end the user event",
          "[threads][no_overtaking]") {
    const ScopedVariable force("CLWRAP_STAGING", "force");
    const Context context;
    SKIP_UNLESS(offers_out_of_order(context.device()) && !running_on("Oclgrind") && !under_checker(),
                "no out-of-order queues with threads, or the checker makes calls wait");
    const bool is_native = GENERATE(false, true);
    const Queue out_of_order = context.make_queue(QueueOptions().out_of_order()), other = context.make_queue();
    const Buffer<int> data(context, 20000), unrelated(context, 1), passed_on(context, 1);
    const std::vector<int> values = counting(data.size());
    const UserEvent start = context.make_user_event(), gate = context.make_user_event();
    const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(50)); };

    // The write has found its queue idle, and now waits for the fill.
    data.fill(1, on(other).after(start));
    std::future<void> call = std::async(std::launch::async, [&] { is_native ? void() : data.write(values); });
    pause();
    // No user event is on the lists of the last two. Yet they may wait for `gate`, and so may the default queue.
    unrelated.fill(0, on(out_of_order).after(gate));
    passed_on.fill(1, on(out_of_order));
    passed_on.fill(2);
    start.complete();
    const auto finish = [](cl_command_queue queue, cl_mem /*memory*/) { return clFinish(queue); };
    if (is_native) call = std::async(std::launch::async, [&] { context.queue().run_native("finish", finish, data); });
    pause();

    data.fill(9, on(other));
    gate.complete();
    call.get();
    const std::vector<int> seen = data.to_vector();
    CHECK((seen == std::vector<int>(data.size(), 9) || (!is_native && seen == values)));
    CHECK(passed_on.get(0) == 2);
}

TEST_CASE("blocking and asynchronous transfers of more threads than lanes share a queue", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    const ScopedVariable force("CLWRAP_STAGING", "force");
    const Context context;
    std::atomic<int> wrong{0};
    std::list<std::thread> threads;
    for (int number = 0; number < 6; ++number) {
        threads.emplace_back([&, number] {
            const Buffer<int> buffer(context, 20000);
            for (int round = 0; round < 10; ++round) {
                const std::vector<int> values = counting(buffer.size(), number * 100 + round);
                number == 0 ? buffer.write_async(values).wait() : buffer.write(values);
                if (buffer.to_vector() != values) ++wrong;
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    CHECK(wrong == 0);
}

TEST_CASE("making a buffer with contents waits for no queue of the user's") {
    SKIP_UNLESS_QUEUES_CAN_BE_HELD();
    const ScopedVariable staging("CLWRAP_STAGING", GENERATE("force", "on"));
    const Context context(GENERATE(ContextOptions(), ContextOptions().guard_zones()));
    const Queue other = context.make_queue();
    const std::vector<int> values = counting(4 << 20);
    const NativeGate gate(context, context.queue());
    CHECK(Buffer<int>(context, values).get(values.size() - 1, on(other)) == values.back());
    CHECK(Buffer<int>(context, 100, 7).get(99, on(other)) == 7);
}

TEST_CASE("a command on another queue waits for a launch, and not for what that queue has got since") {
    SKIP_UNLESS_QUEUES_CAN_BE_HELD();
    const Context context;
    const Kernel add_one = incrementing_kernel(context);
    const Buffer<int> data(context, 64, 0), later(context, 64, 0);
    const bool is_made_first = GENERATE(false, true), is_awaited = GENERATE(false, true);
    Queue other = is_made_first ? context.make_queue() : Queue();
    for (int i = 0; i < 300; ++i) add_one(64, data);
    if (is_awaited) context.finish();
    const NativeGate gate(context, context.queue());
    add_one(64, later);
    if (!other) other = context.make_queue();
    CHECK(data.get(0, on(other)) == 300);
}

TEST_CASE("launches on a queue whose handle the user has stay exact beside another queue") {
    SKIP_UNLESS_QUEUES_CAN_BE_HELD();
    const Context context;
    const Kernel add_one = incrementing_kernel(context);
    const Buffer<int> data(context, 64, 0);
    const Queue other = context.make_queue();
    context.queue().native();
    for (int i = 0; i < 300; ++i) add_one(64, data);
    const NativeGate gate(context, context.queue());
    CHECK(data.get(0, on(other)) == 300);
}

TEST_CASE("polls without a time limit see the end of the work") {
    const Context context;
    const Buffer<cl_uint> result(context, 1, 0);
    if (GENERATE(false, true)) context.queue().native();
    writes_seven_slowly(context)(1, result);
    const auto start = std::chrono::steady_clock::now();
    while (!context.finish_for(std::chrono::seconds(0))) {
        REQUIRE(std::chrono::steady_clock::now() - start < std::chrono::seconds(120));
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    CHECK(result.get(0) == 7);
}

TEST_CASE("a launch with small inputs returns though its queue is held, and has taken their values") {
    SKIP_UNLESS_QUEUES_CAN_BE_HELD();
    const Context context;
    const Kernel keep = kernel_from(
        "kernel void keep(global const int* x, global int* y, int i) { y[i] = x[0] + x[15]; }", {}, context);
    const Buffer<int> results(context, 40, 0);
    std::vector<int> table(GENERATE(16U, 4096U));
    NativeGate gate(context, context.queue());
    for (int i = 0; i < 40; ++i) {
        table[0] = i;
        keep(1, in(table), results, i);
    }
    table[0] = -1;
    gate.open();
    CHECK(results.to_vector() == counting(40));
}

TEST_CASE("a callback may drop a pending transfer, allocate pinned memory, and wait for another callback") {
    SKIP_UNLESS(!under_wine() && !running_on("Oclgrind"), "no callbacks on threads of their own");
    const Context context;
    const Buffer<int> data(context, 1000, 0);
    const UserEvent first = context.make_user_event(), second = context.make_user_event();
    std::vector<int> found(1000);
    std::promise<int> outcome;
    const Event ready = data.fill(5, after(first));
    context.queue().flush();  // rusticl reports the commands of one flush together.
    auto pending = std::make_shared<Transfer>(data.read_async(found, after(second)));
    ready.on_complete([&, pending = std::move(pending)]() mutable {
        const PinnedVector<int> pinned(context, 100, 2);
        Buffer<int>(context, 1).fill(0, on(context.make_queue())).on_complete([&] { second.complete(); });
        pending.reset();
        outcome.set_value(found.back() + pinned.back());
    });
    first.complete();
    std::future<int> result = outcome.get_future();
    REQUIRE(result.wait_for(std::chrono::seconds(120)) == std::future_status::ready);
    CHECK(result.get() == 7);
}

TEST_CASE("each thread's commands go to the default queue that it has named", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    const Context context;
    std::atomic<int> strayed{0};
    const auto work = [&] {
        const Queue own = context.make_queue();
        const Buffer<int> data(context, 1);
        for (int call = 0; call < repetitions(400); ++call) {
            const Context guest = Context::retain(context.native(), ContextOptions().default_queue(own.native()));
            std::this_thread::yield();
            if (data.fill(call).info<CL_EVENT_COMMAND_QUEUE>() != own.native() || guest.queue() != own) ++strayed;
        }
        own.finish();
    };
    std::thread other(work);
    work();
    other.join();
    CHECK(strayed == 0);
    const Queue last = context.queue();
    Context::retain(context.native(), ContextOptions().default_queue(last.native()));
    CHECK(std::async(std::launch::async, [&] { return context.queue() == last; }).get());
}

TEST_CASE("a map that still waits for its event refuses no command of the thread that ends it", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    const Context context;
    const Buffer<int> data(context, 4, 0);
    const UserEvent ready = context.make_user_event();
    std::future<int> seen = std::async(std::launch::async, [&] { return data.map(after(ready))[3]; });
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    CHECK_NOTHROW(data.fill(7));
    ready.complete();
    CHECK(seen.get() == 7);
}

TEST_CASE("a new default queue does not come to wait for a user event that holds up the last one") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind cannot mark a queue whose handle the user has");
    const Context context;
    const Buffer<int> held(context, 1, 0), apart(context, 1, 3);
    const Queue next = context.make_queue();
    const UserEvent gate = context.make_user_event();
    held.fill(7, after(gate));
    Context::retain(context.native(), ContextOptions().default_queue(next.native()));
    CHECK(apart.get(0) == 3);
    gate.complete();
    CHECK(held.get(0) == 7);
}

TEST_CASE("a launch that is refused does not leave its queue waiting for its user event") {
    SKIP_UNLESS_QUEUES_CAN_BE_HELD();
    const Context context;
    const Buffer<int> data(context, 1, 5);
    const UserEvent gate = context.make_user_event();
    CHECK_THROWS_AS(incrementing_kernel(context)(Launch(1).after(gate), Buffer<int>()), ArgumentError);
    CHECK(data.get(0) == 5);
    gate.fail();
    CHECK_NOTHROW(context.finish());
}

TEST_CASE("a buffer can be sliced for a kernel while a command on it waits for a user event") {
    SKIP_UNLESS_QUEUES_CAN_BE_HELD();
    const Context context;
    const Buffer<int> data(context, 4096);
    const UserEvent gate = context.make_user_event();
    data.fill(1, after(gate));
    incrementing_kernel(context)(1024, data.slice(1024, 1024));
    gate.complete();
    CHECK(data.get(1024) == 2);
}
