// Queues and their times on drivers that are not to be had.
#include "fixture.hpp"
#include "objects.hpp"
#include "vendors.hpp"

TEST_CASE_METHOD(OnTestDriver, "a device that cannot time commands gets a plain queue") {
    driver.has_profiling = false;
    LoggedContext logged;
    const Kernel scale = kernel_from(scale_code, {}, logged.context);
    const Buffer<int> data(logged.context, {1});
    for (int i = 0; i < 21; ++i) scale(1 << 20, data, -1);
    CHECK(driver.events_made == 0);
    CHECK(data.get(0) == -1);
    CHECK(logged.count("not tuned, because the driver gives no times") == 1);
    CHECK_NAMES(MESSAGE_OF(UnsupportedError, Context(ContextOptions().profiling())), "timing its commands");
}

TEST_CASE_METHOD(OnTestDriver, "no null entry of a driver's table is called") {
    test_driver::pose_as(GENERATE(test_driver::pocl_on_cuda, test_driver::nvidia));
    const auto entry = std::exchange(test_driver::dispatch_table()->clSetCommandQueueProperty, nullptr);
    CHECK(Buffer<int>(Context(), {3}).get(0) == 3);
    test_driver::dispatch_table()->clSetCommandQueueProperty = entry;
}

TEST_CASE_METHOD(OnTestDriver, "another driver for an NVIDIA card does not get NVIDIA's work-arounds") {
    test_driver::pose_as(test_driver::pocl_on_cuda);
    driver.failing_function = "clSetCommandQueueProperty";
    const Context context;
    CHECK(context.queue().native()->properties == 0);
}

TEST_CASE_METHOD(OnTestDriver, "on AMD a command fails behind a failed one of its own queue") {
    test_driver::pose_as(test_driver::amd);
    driver.ignores_failures_in_own_queue = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, {1});
    const UserEvent gate = context.make_user_event();
    const Event first = scale.enqueue(Launch(1).after(gate), data, 2);
    scale(Launch(1).after(first), data, 3);
    scale(1, data, 5);
    gate.fail();
    CHECK_THROWS_AS(context.finish(), Error);
    CHECK(data.get(0) == 1);
}

TEST_CASE_METHOD(OnTestDriver, "the ticks of Apple silicon become nanoseconds") {
    test_driver::pose_as(test_driver::apple_silicon);
    driver.nanoseconds_per_command = 24'000;
    const Context context(ContextOptions().collect_profile());
    CHECK(Buffer<int>(context, 1).fill(1).duration() == std::chrono::milliseconds(1));
    CHECK(context.profile().rows.at(0).total == std::chrono::milliseconds(1));
}

TEST_CASE_METHOD(OnTestDriver, "a kernel whose handle was taken sets its arguments again, and is as quick otherwise") {
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, {1}), other(context, {1});
    scale(1, data, short{2});
    cl_kernel native = scale.native();
    cl_mem others = other.native();
    for (int i = 0; i < 3; ++i) {
        const int factor = 100;
        clSetKernelArg(native, 0, sizeof(cl_mem), &others);
        clSetKernelArg(native, 1, sizeof factor, &factor);
        const long calls = driver.calls;
        scale(1, data, short{2});
        CHECK(driver.calls == calls + 3);
    }
    CHECK(data.get(0) == 16);
    CHECK(other.get(0) == 1);
}
