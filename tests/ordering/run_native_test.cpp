// Queue::run_native(), with commands of the C API in the place of a library's.
#include <future>
#include <stdexcept>
#include <thread>

#include "support/busy.hpp"
#include "support/native_gate.hpp"

namespace {

/// Sets the first `count` ints of `y` to those of `x`, in two commands of which the second needs the first.
struct CopyInTwoSteps {
    std::size_t count;
    void operator()(cl_command_queue queue, cl_mem x, cl_mem y) const {
        const int junk = -1;
        REQUIRE(clEnqueueFillBuffer(queue, y, &junk, sizeof junk, 0, count * 4, 0, nullptr, nullptr) == CL_SUCCESS);
        REQUIRE(clEnqueueCopyBuffer(queue, x, y, 0, 0, count * 4, 0, nullptr, nullptr) == CL_SUCCESS);
    }
};

}  // namespace

TEST_CASE("another library's commands are ordered by their data, on any queue and any slice") {
    const Context context(GENERATE(ContextOptions(), ContextOptions().guard_zones(), ContextOptions().check_strict()));
    const bool out_of_order = GENERATE(false, true);
    const std::size_t first = GENERATE(0U, 3U);
    SKIP_UNLESS(!out_of_order || offers_out_of_order(context.device()), "the device has no out-of-order queues");
    const Queue queue = context.make_queue(QueueOptions().out_of_order(out_of_order));
    const Buffer<int> x = Buffer<int>(context, 16).slice(first, 8), y = Buffer<int>(context, 16).slice(first, 8);
    const UserEvent gate = context.make_user_event();
    x.fill(7, after(gate));
    const Event done = queue.run_native("copy", CopyInTwoSteps{8}, in(x), y);
    x.fill(0);
    CHECK_FALSE(done.is_complete());
    gate.complete();
    CHECK(y.to_vector() == std::vector<int>(8, 7));
    done.wait();
    const Buffer<float> sum(context, 8, 0);
    CHECK_NOTHROW(
        kernel_from(saxpy_code, {}, context)(8, 1, y.as<float>(), sum));  // The checker takes `y` for written.
}

TEST_CASE("finish() and barriers of an out-of-order queue hold for another library's commands") {
    const Context context;
    SKIP_UNLESS(offers_out_of_order(context.device()), "the device has no out-of-order queues");
    const Queue queue = context.make_queue(QueueOptions().out_of_order().manual_order());
    const Buffer<cl_uint> x(context, 1, 0), y(context, 1, 0);
    writes_seven_slowly(context)(Launch(1).on(queue), x);
    queue.barrier();
    const Event done = queue.run_native("copy", CopyInTwoSteps{1}, in(x), y);
    queue.finish();
    CHECK(done.status() == CL_COMPLETE);
    CHECK(y.get(0) == 7);
}

TEST_CASE("readers and work on other bytes do not wait for another library's commands") {
    const Context context;
    const Queue held = context.make_queue();
    const Buffer<int> x(context, 4, 1), y(context, 4, 0), z(context, 4, 3);
    const UserEvent gate = context.make_user_event();
    y.fill(0, on(held).after(gate));
    held.run_native("copy", CopyInTwoSteps{4}, in(x), y);
    CHECK(x.get(0) + z.get(0) == 4);
    gate.complete();
    CHECK(y.get(3) == 1);
}

TEST_CASE("what the function has enqueued before it throws is still ordered") {
    const Context context;
    const Queue queue =
        context.make_queue(QueueOptions().out_of_order(GENERATE(false, true) && offers_out_of_order(context.device())));
    const Buffer<cl_uint> x(context, 1, 0), y = Buffer<cl_uint>(context, 2, 0).slice(GENERATE(0U, 1U), 1);
    writes_seven_slowly(context)(1, x);
    const auto copies_and_throws = [](cl_command_queue lent, cl_mem from, cl_mem to) {
        CopyInTwoSteps{1}(lent, from, to);
        throw std::logic_error("the library's own");
    };
    CHECK(MESSAGE_OF(std::logic_error, queue.run_native("copy", copies_and_throws, in(x), y)) == "the library's own");
    CHECK(y.get(0) == 7);
}

TEST_CASE("the function may wait for the device, and call clwrap on any queue") {
    const Context context;
    const Queue queue = context.make_queue(), other = context.make_queue();
    const Buffer<cl_uint> x(context, 1, 0), y(context, 1, 0);
    writes_seven_slowly(context)(1, x);
    const auto function = [&](cl_command_queue lent, cl_mem from, cl_mem to) {
        CopyInTwoSteps{1}(lent, from, to);
        CHECK(y.get(0, on(other)) == 7);
        y.fill(8, on(queue));
        REQUIRE(clFinish(lent) == CL_SUCCESS);
        cl_uint found = 0;
        REQUIRE(clEnqueueReadBuffer(lent, to, CL_TRUE, 0, 4, &found, 0, nullptr, nullptr) == CL_SUCCESS);
        CHECK(found == 8);
    };
    queue.run_native("both", function, in(x), y);
    CHECK(y.get(0) == 8);
}

TEST_CASE("no other thread's command comes between those of the function", "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind is not thread-safe");
    const Context context;
    const Buffer<int> x(context, 64, 7), y(context, 64, 7);
    const Queue queue = GENERATE(false, true) ? context.make_queue() : context.queue();
    std::future<int> torn = std::async(std::launch::async, [&] {
        int count = 0;
        for (int i = 0; i < repetitions(200); ++i) count += y.get(0, on(queue)) != 7 ? 1 : 0;
        return count;
    });
    while (torn.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        context.queue().run_native("copy", CopyInTwoSteps{64}, in(x), y).wait();
    CHECK(torn.get() == 0);
}

TEST_CASE("another library takes images, and its commands have their name in the profile and the log") {
    std::ostringstream log;
    const Context context(ContextOptions().collect_profile().log(log, LogLevel::debug));
    SKIP_UNLESS(context.device().supports_images() && !running_on("rusticl"), "no images, or no times");
    const Image<cl_int4> image(context, {4, 2});
    const Buffer<cl_int4> pixels(context, 8);
    const UserEvent gate = context.make_user_event();
    image.fill({{1, 2, 3, 4}}, after(gate));
    const auto flatten = [](cl_command_queue queue, cl_mem from, cl_mem to) {
        const std::size_t origin[3] = {}, size[3] = {4, 2, 1};
        return clEnqueueCopyImageToBuffer(queue, from, to, origin, size, 0, 0, nullptr, nullptr);
    };
    context.make_queue().run_native("flatten", flatten, in(image), pixels);
    gate.complete();
    CHECK(pixels.get(7).s[3] == 4);
    CHECK_NAMES(context.profile().table(), "flatten");
    CHECK_NAMES(log.str(), "flatten on queue 2 waits for the image fill on queue 1");
}

TEST_CASE("lent handles leave pools and guard zones at work") {
    SKIP_UNLESS(!running_on("Oclgrind"), "Oclgrind stops stray writes itself");
    const Context context(ContextOptions().guard_zones());
    const BufferPool pool(context, 1 << 20);
    const Buffer<int> x(context, 4, 1);
    for (int round = 0; round < 3; ++round) {
        context.queue().run_native("copy", CopyInTwoSteps{4}, in(x), pool.allocate<int>(4));
        context.finish();
    }
    CHECK(pool.statistics().hits == 2);

    const Kernel beyond = kernel_from("kernel void beyond(global int* x) { x[4] = 1; }", {}, context);
    const auto writes_too_far = [&](cl_command_queue queue, cl_mem memory) {
        const std::size_t one = 1;
        clSetKernelArg(beyond.native(), 0, sizeof(cl_mem), &memory);
        clEnqueueNDRangeKernel(queue, beyond.native(), 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
    };
    CHECK_NAMES(MESSAGE_OF(Error, context.queue().run_native("stray", writes_too_far, x)), "stray: argument 0",
                "offset 4");
}

TEST_CASE("run_native() names an argument that it cannot take, and does not call the function") {
    const auto never = [](cl_command_queue, cl_mem) { FAIL("the function was called"); };
    const Queue queue = shared_context().queue();
    CHECK_NAMES(MESSAGE_OF(ArgumentError, queue.run_native("sort", never, Buffer<int>())), "sort: argument 0", "empty");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, queue.run_native("sort", never, Buffer<int>(Context(), 1))),
                "another context");
    queue
        .run_native(
            "nothing", [](cl_command_queue, cl_mem none) { CHECK(none == nullptr); }, Buffer<int>(shared_context(), 0))
        .wait();
}

TEST_CASE("a status that the function returns is thrown, unless it is 0") {
    enum class Status { good, bad = -1009 };
    const Queue queue = shared_context().queue();
    CHECK_NOTHROW(queue.run_native("sort", [](cl_command_queue) { return Status::good; }));
    CHECK_NAMES(MESSAGE_OF(Error, queue.run_native("sort", [](cl_command_queue) { return Status::bad; })), "sort",
                "status -1009");
    CHECK_NAMES(MESSAGE_OF(Error, queue.run_native("sort", [](cl_command_queue) { return CL_INVALID_VALUE; })),
                "CL_INVALID_VALUE");
}

TEST_CASE("a launch that the function has made is ordered again when it is repeated afterwards") {
    const Context context;
    const Queue queue = context.make_queue();
    const Kernel copy = kernel_from("kernel void copy(global const uint* x, global uint* y) { *y = *x; }", {}, context);
    const Kernel slow = writes_seven_slowly(context);
    const Buffer<cl_uint> x(context, 1, 0), y(context, 1, 0), z(context, 1, 0);
    for (int i = 0; i < repetitions(400); ++i) copy(1, z, y);  // Until launches go without events.
    const auto function = [&](cl_command_queue lent, cl_mem memory) {
        copy(1, x, y);
        context.queue().finish();
        const std::size_t one = 1;
        clSetKernelArg(slow.native(), 0, sizeof(cl_mem), &memory);
        return clEnqueueNDRangeKernel(lent, slow.native(), 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
    };
    queue.run_native("slow", function, x);
    copy(1, x, y);
    CHECK(y.get(0) == 7);
}

TEST_CASE("a function that waits behind a user event does not keep the thread that ends it from enqueueing",
          "[threads]") {
    SKIP_UNLESS(!running_on("Oclgrind") && !running_on("rusticl"), "threads cannot share a blocked queue");
    const Context context;
    const Buffer<int> x(context, 1, 0), y(context, 1, 0);
    const UserEvent gate = context.make_user_event();
    x.fill(7, after(gate));
    std::promise<void> has_begun;
    std::future<void> ender = std::async(std::launch::async, [&, begun = has_begun.get_future()] {
        begun.wait();
        x.copy_to(y, on(context.make_queue()));
        gate.complete();
    });
    const auto waits = [&](cl_command_queue lent, cl_mem) {
        has_begun.set_value();
        cl_event marker = nullptr;
        clEnqueueMarkerWithWaitList(lent, 0, nullptr, &marker);
        Event::adopt(marker).wait();
    };
    context.queue().run_native("wait", waits, x);
    ender.get();
    CHECK(y.get(0) == 7);
}

TEST_CASE("another thread's command behind a user event is not taken for one of the function's", "[threads]") {
    SKIP_UNLESS_QUEUES_CAN_BE_HELD();
    SKIP_UNLESS(!running_on("rusticl"), "threads cannot share a blocked queue");
    const Context context;
    const Queue queue = context.make_queue();
    const Buffer<int> x(context, 4, 42), y(context, 4, 0), other(context, 4);
    const UserEvent gate = context.make_user_event();
    std::future<void> fill;
    const auto copy = [&](cl_command_queue lent, cl_mem from, cl_mem to) {
        fill = std::async(std::launch::async, [&] { other.fill(1, on(queue).after(gate)); });
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        CopyInTwoSteps{4}(lent, from, to);
    };
    queue.run_native("copy", copy, in(x), y);
    fill.get();
    CHECK(y.get(3) == 42);
    gate.complete();
    CHECK(other.get(3) == 1);
}
