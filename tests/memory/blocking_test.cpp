#include <future>
#include <thread>

#include "support/busy.hpp"

TEST_CASE("what blocks has taken effect for every queue when it returns") {
    const Context context(ContextOptions().collect_profile(GENERATE(false, true)));
    const Queue other = context.make_queue();
    const Kernel slow = slow_kernel(context);
    const Buffer<int> unrelated(context, {0, 0}), buffer(context, std::vector<int>(64));
    const auto stale_results_of = [&](const auto& write_and_read) {
        int stale = 0;
        for (int round = 1; round <= 4; ++round) {
            const std::vector<int> values = counting(64, round);
            buffer.fill(0).wait();
            slow(1, unrelated);
            stale += write_and_read(values) != values;
            context.finish();
        }
        return stale;
    };
    const auto after_write = [&](const std::vector<int>& values) {
        buffer.write(values);
        return buffer.to_vector(on(other));
    };
    const auto after_block = [&](const std::vector<int>& values) {
        buffer.write_block(values, Block::row_major(8, 8), Block::row_major(8, 8));
        return buffer.to_vector(on(other));
    };
    const auto after_unmapping = [&](const std::vector<int>& values) {
        Mapping<int> mapping = buffer.map(MapMode::overwrite);
        std::copy(values.begin(), values.end(), mapping.begin());
        slow(1, unrelated);
        mapping = {};
        return buffer.to_vector(on(other));
    };
    const auto after_making_buffer = [&](const std::vector<int>& values) {
        return Buffer<int>(context, values).to_vector(on(other));
    };
    const auto after_making_image = [&](const std::vector<int>& values) {
        return Image<int>(context, {8, 8}, values).to_vector(on(other));
    };
    CHECK(stale_results_of(after_write) == 0);
    CHECK(stale_results_of(after_block) == 0);
    CHECK(stale_results_of(after_unmapping) == 0);
    CHECK(stale_results_of(after_making_buffer) == 0);
    SKIP_UNLESS(context.device().supports_images(), "no images");
    CHECK(stale_results_of(after_making_image) == 0);
}

TEST_CASE("a marked range is in place before its kernel starts on an out-of-order queue") {
    const Context& context = shared_context();
    SKIP_UNLESS(offers_out_of_order(context.device()), "no out-of-order queues");
    const Queue unordered = context.make_queue(QueueOptions().out_of_order());
    const Kernel copy =
        kernel_from("kernel void copy(global int* a, global int* b) { b[get_global_id(0)] = a[get_global_id(0)]; }");
    int wrong = 0;
    for (int round = 1; round <= 200; ++round) {
        std::vector<int> x(64, round), y(64);
        copy(Launch(64).on(unordered), in(x), out(y));
        wrong += y != x;
    }
    CHECK(wrong == 0);
}

TEST_CASE("the data of a dropped transfer arrives, though its queue was held up unseen") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind spins when a queue that is held up is flushed");
    const Context context;
    const Buffer<int> data(context, 1024), copied(context, 1024);
    // Through the C API, so that to clwrap the queue is merely busy.
    cl_event hold = clCreateUserEvent(context.native(), nullptr);
    REQUIRE(clEnqueueMarkerWithWaitList(context.queue().native(), 1, &hold, nullptr) == CL_SUCCESS);
    std::promise<void> returned;
    bool returned_while_held = false;
    std::thread releaser([&] {
        returned_while_held = returned.get_future().wait_for(std::chrono::seconds(10)) == std::future_status::ready;
        clSetUserEventStatus(hold, CL_COMPLETE);
    });
    const Order order = after(data.write_async(counting(1024)));
    const std::vector<int> in_the_freed_place(1024, -1);
    returned.set_value();
    releaser.join();
    data.copy_to(copied, order);
    CHECK(returned_while_held);
    CHECK(copied.to_vector() == counting(1024));
    clReleaseEvent(hold);
}

TEST_CASE("a borrowed buffer waits for its commands when it goes, also behind user events") {
    // Static, so that a failure here is not a write to freed memory too.
    alignas(4096) static int host[1024];
    host[0] = 0;
    const LoggedContext logged;
    const Context& context = logged.context;
    const Kernel slow = slow_kernel(context);
    const Buffer<int> unrelated(context, {0, 0});
    const UserEvent gate = context.make_user_event();
    auto borrowed = Buffer<int>::borrow(context, host);
    slow(Launch(1).after(gate), borrowed);

    SECTION("and not for a later command that another holds up") {
        const UserEvent later = context.make_user_event();
        unrelated.fill(0, after(later));
        gate.complete();
        borrowed = {};
        CHECK(host[0] == 42);
        later.complete();
    }
    SECTION("that another thread completes") {
        SKIP_UNLESS(!running_on("Oclgrind"), "only one thread may use Oclgrind");
        std::thread other([&] {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
            gate.complete();
        });
        borrowed = {};
        const int seen = host[0];
        other.join();
        CHECK(seen == 42);
    }
    context.finish();
    CHECK(logged.count("borrowed") == 0);
}

TEST_CASE("an exception past a borrowed buffer fails the user event that would have kept it waiting") {
    alignas(4096) static int host[1024];
    const Context context;
    const Kernel slow = slow_kernel(context);
    const UserEvent gate = context.make_user_event();
    const auto interrupted = [&] {
        const auto borrowed = Buffer<int>::borrow(context, host);
        slow(Launch(1).after(gate), borrowed);
        throw std::runtime_error("before the event is completed");
    };
    CHECK_THROWS_AS(interrupted(), std::runtime_error);
    REQUIRE(gate.status() < 0);
    CHECK_THROWS_AS(context.finish(), Error);
    CHECK(host[0] == 0);
}
