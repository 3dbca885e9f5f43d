#include <atomic>
#include <future>
#include <thread>

#include "support/busy.hpp"

TEST_CASE("a user event holds commands up until it is completed") {
    const Context context;
    const Buffer<int> buffer(context, counting(4));
    const Queue other = context.make_queue(QueueOptions().manual_order());
    const UserEvent gate = context.make_user_event();
    const Event filled = buffer.fill(7, on(other).after(gate));
    CHECK_FALSE(filled.is_complete());
    CHECK(buffer.to_vector() == counting(4));
    gate.complete();
    CHECK(buffer.to_vector(after(filled)) == std::vector<int>(4, 7));
    CHECK(filled.is_complete());
    CHECK_NAMES(MESSAGE_OF(Error, gate.complete()), "already");
    CHECK_THROWS_AS(context.make_user_event().fail(1), ArgumentError);
}

TEST_CASE("events order commands across queues without a flush") {
    const Context& context = shared_context();
    const Queue first = context.make_queue(), second = context.make_queue();
    const Buffer<float> x(context, 1024), y(context, 1024);
    const std::vector<Event> filled{x.fill(2, on(first)), y.fill(1, on(first))};
    const Event done = saxpy().enqueue(Launch(1024).on(second).after(filled), 3, x, y);
    wait({first.marker({done}), second.barrier()});
    CHECK(y.to_vector() == std::vector<float>(1024, 7));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, x.fill(0, on(Context().queue()))), "another context");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, x.fill(0, after(Context().queue().marker()))), "another context");
}

TEST_CASE("an out-of-order queue follows wait lists and barriers") {
    const Context& context = shared_context();
    const bool offered = offers_out_of_order(context.device());
    if (!offered) CHECK_THROWS_AS(context.make_queue(QueueOptions().out_of_order()), UnsupportedError);
    SKIP_UNLESS(offered, "no out-of-order queues");
    const Queue queue = context.make_queue(QueueOptions().out_of_order());
    CHECK(queue.is_out_of_order());
    const std::size_t prime = 16411;
    const Buffer<float> x(context, prime);
    std::vector<float> y(prime, 1);
    x.fill(2, on(queue));
    queue.barrier();
    saxpy()(Launch(prime).on(queue), 3, x, inout(y));
    CHECK(y == std::vector<float>(prime, 7));
}

TEST_CASE("a callback runs once, also behind an event that fails") {
    SKIP_UNLESS(!under_wine(), "Wine 8 has no clSetEventCallback");
    const Context context;
    const Buffer<int> buffer(context, 4);
    for (const cl_int outcome : {CL_COMPLETE, -77}) {
        const UserEvent gate = context.make_user_event();
        const Event filled = buffer.fill(1, on(context.make_queue()).after(gate));
        const auto status = std::make_shared<std::promise<cl_int>>();
        std::future<cl_int> seen = status->get_future();
        filled.on_complete([status](cl_int code) { status->set_value(code); });
        if (outcome == CL_COMPLETE) {
            gate.complete();
            filled.wait();
        } else {
            gate.fail(outcome);
        }
        REQUIRE(seen.wait_for(std::chrono::seconds(60)) == std::future_status::ready);
        CHECK(seen.get() == outcome);
    }
}

TEST_CASE("a user event that is dropped fails what waits for it") {
    const Context context;
    const Buffer<int> buffer(context, counting(4));
    const Event filled = buffer.fill(9, after(context.make_user_event()));
    CHECK_THROWS_AS(context.finish(), Error);
    CHECK_THROWS_AS(filled.wait(), Error);
    CHECK_NOTHROW(context.finish());
}

TEST_CASE("a queue keeps its order past a failed command") {
    const Context context;
    const Kernel slow = writes_seven_slowly(context);
    const Buffer<int> result(context, std::vector<int>{0}), other(context, 1);
    slow(1, result);
    const Event dropped = other.fill(0, after(context.make_user_event()));
    CHECK_THROWS_AS(dropped.wait(), Error);
    CHECK(result.to_vector()[0] == 7);
}

TEST_CASE("borrowed memory is waited for while a user event is open") {
    const Context context;
    const Kernel slow = writes_seven_slowly(context);
    const UserEvent gate = context.make_user_event();
    std::vector<int> host(1024, 0);
    {
        const auto borrowed = Buffer<int>::borrow(context, host);
        slow(1, borrowed);
        context.queue().marker({gate});
    }
    CHECK(host[0] == 7);
    gate.complete();
}

TEST_CASE("an exception does not leave a transfer waiting for its user event") {
    const Context context;
    const Buffer<int> buffer(context, 4);
    const std::vector<int> host(4);
    const auto interrupted = [&] {
        const UserEvent gate = context.make_user_event();
        const Transfer transfer = buffer.write_async(host, after(gate));
        buffer.slice(0, 5);
        gate.complete();
    };
    CHECK_THROWS_AS(interrupted(), ArgumentError);
}

TEST_CASE("a barrier passes its user event on to an out-of-order queue") {
    const Context context(ContextOptions().guard_zones());
    SKIP_UNLESS(offers_out_of_order(context.device()), "no out-of-order queues");
    const Queue queue = context.make_queue(QueueOptions().out_of_order());
    const Buffer<float> x(context, std::vector<float>{1}), y(context, std::vector<float>{1});
    const Kernel kernel = kernel_from(saxpy_code, {}, context);
    const UserEvent good = context.make_user_event(), bad = context.make_user_event();
    queue.barrier({good});
    kernel(Launch(1).on(queue), 2, x, y);
    good.complete();
    queue.finish();
    CHECK(y.to_vector()[0] == 3);
    queue.barrier({bad});
    const Event filled = y.fill(0, on(queue));
    bad.fail(-77);
    CHECK_NAMES(MESSAGE_OF(Error, filled.wait()), "-77");
}

TEST_CASE("a blocking read waits for the barrier of its out-of-order queue", "[threads]") {
    const Context context;
    SKIP_UNLESS(offers_out_of_order(context.device()) && !running_on("Oclgrind"),
                "no out-of-order queues with threads");
    const Queue queue = context.make_queue(QueueOptions().out_of_order());
    const Buffer<int> data(context, counting(4));
    const UserEvent good = context.make_user_event();
    queue.barrier({data.fill(7, on(queue).after(good))});
    const auto opening = std::async(std::launch::async, [&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        good.complete();
    });
    CHECK(data.to_vector(on(queue)) == std::vector<int>(4, 7));
}

TEST_CASE("borrowed memory waits for the last of many commands behind user events") {
    const Context context;
    std::vector<int> host(1024, 0);
    {
        const auto borrowed = Buffer<int>::borrow(context, host);
        for (int value = 1; value <= 20; ++value) {
            const UserEvent gate = context.make_user_event();
            borrowed.fill(value, after(gate));
            gate.complete();
        }
    }
    CHECK(host == std::vector<int>(1024, 20));
}

TEST_CASE("profiling gives durations, of a split launch too") {
    const Context context(ContextOptions().profiling());
    const Kernel kernel = kernel_from(saxpy_code, {}, context);
    const std::size_t prime = 65537;
    const Buffer<float> x(context, std::vector<float>(prime, 1)), y(context, std::vector<float>(prime, 1));
    const Event whole = kernel.enqueue(prime, 1, x, y);
    const auto duration = static_cast<cl_ulong>(whole.duration().count());
    CHECK(kernel.enqueue(0, 1, x, y).duration().count() == 0);
    CHECK(y.to_vector() == std::vector<float>(prime, 2));
    SKIP_UNLESS(!running_on("rusticl"), "rusticl 22.3 gives no times");
    CHECK(duration > whole.info<cl_ulong>(CL_PROFILING_COMMAND_END) - whole.info<cl_ulong>(CL_PROFILING_COMMAND_START));
}

TEST_CASE("sleeping waits give the same results") {
    const Context context(ContextOptions().sleeping_waits());
    const Kernel kernel = kernel_from(saxpy_code, {}, context);
    const Buffer<float> x(context, std::vector<float>(1024, 1)), y(context, std::vector<float>(1024, 0));
    kernel.enqueue(1024, 1, x, y).wait();
    kernel(1024, 1, x, y);
    context.finish();
    kernel(1024, 1, x, y);
    CHECK(y.to_vector() == std::vector<float>(1024, 3));
}
