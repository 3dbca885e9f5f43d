#include "fixture.hpp"

namespace {

/// Uses each kind of object, and returns what must be {6, 12, 18, 24, 30, 7, 5}.
std::vector<int> use_everything(const ContextOptions& options, const fs::path& cache) {
    const Context context(options);
    const Queue queue = context.make_queue();
    const Program program(context, scale_code, BuildOptions().cache(cache));
    const Kernel scale = program.kernel("scale");
    const BufferPool pool(context, 1 << 20);
    const Buffer<int> first(context, counting(4, 1)), second = pool.allocate<int>(8);
    const UserEvent gate = context.make_user_event();
    gate.complete();
    const Event copied = first.copy_to(second, 4, on(queue).after(gate, second.fill(0)));
    copied.on_complete([] {});
    scale.bind(second.slice(4, 4), 2).enqueue(Launch(4).after(queue.marker({copied}))).wait();
    PinnedVector<int> host(context, 5, 10);
    second.read_async(span(host.data(), 4), 4).wait();
    scale(5, inout(host), 3);
    std::vector<int> result(host.begin(), host.end());
    first.map()[0] = 7;
    result.push_back(first.to_vector()[0]);
    const Image<int> image(context, 2);
    const Sampler sampler(context);
    image.fill(5);
    result.push_back(image.to_vector()[1]);
    context.finish();
    return result;
}

}  // namespace

TEST_CASE_METHOD(OnTestDriver,
                 "whichever call fails, the run ends in an Error or the right result, and nothing leaks") {
    const std::vector<int> expected{6, 12, 18, 24, 30, 7, 5};
    const TemporaryFolder warm;
    for (const bool instrumented : {false, true}) {
        const ContextOptions options =
            ContextOptions().guard_zones(instrumented).collect_profile(instrumented).sleeping_waits(instrumented);
        long errors = 0;
        for (long call = 1;; ++call) {
            INFO("call " << call << (instrumented ? " with guards and a profile" : ""));
            const TemporaryFolder cold;
            driver = {};
            driver.devices = instrumented ? Control::Devices::two_gpus : Control::Devices::cpu;
            driver.failing_call = call;
            driver.failure = call % 2 == 0 ? CL_OUT_OF_HOST_MEMORY : -9999;
            try {
                const std::vector<int> result = use_everything(options, (instrumented ? warm : cold).path());
                REQUIRE(result == expected);
            } catch (const Error&) {
                REQUIRE(driver.calls >= call);
                ++errors;
            }
            REQUIRE(driver.live_objects == 0);
            if (driver.calls < call) break;
        }
        CHECK(errors > 50);
    }
}

TEST_CASE_METHOD(OnTestDriver, "An allocation that fails at first use") {
    driver.allocates_at_first_use = true;
    driver.memory_limit = 1000;
    const Buffer<int> buffer(Context(), 1024);
    check_against_manual(MESSAGE_OF(Error, buffer.write(counting(1024))));
}

TEST_CASE_METHOD(OnTestDriver, "A code that is not listed") {
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, counting(4));
    driver.failing_function = "clEnqueueNDRangeKernel";
    driver.failure = -9999;
    check_against_manual(MESSAGE_OF(Error, scale(4, data, 2)));
    driver.failing_function.clear();
    scale(4, data, 2);
    CHECK(data.to_vector() == std::vector<int>{0, 2, 4, 6});
}

TEST_CASE_METHOD(OnTestDriver, "when the device runs out, pools are emptied") {
    for (const bool lazily : {false, true}) {
        driver.allocates_at_first_use = lazily;
        driver.memory_limit = 10000;
        const Context context;
        const BufferPool pool(context, 1 << 20);
        pool.allocate<char>(8000).fill(0);
        CHECK(pool.statistics().idle_bytes >= 8000);
        const Buffer<int> other(context, 1000);
        other.fill(3);
        CHECK(other.to_vector() == std::vector<int>(1000, 3));
        CHECK(pool.statistics().idle_bytes == 0);
        CHECK_THROWS_AS(pool.allocate<char>(8000).fill(0), Error);
    }
}

TEST_CASE_METHOD(OnTestDriver, "without signatures, what is known is checked and the rest passes") {
    driver.gives_argument_info = false;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    std::vector<int> data = counting(2);
    scale(2, inout(data), 5);
    CHECK(data == std::vector<int>{0, 5});
    CHECK_FALSE(scale.signature().known);
    CHECK(MESSAGE_OF(ArgumentError, scale(2, inout(data))) ==
          "scale(2 parameters): takes 2 arguments, but got 1 after the launch size");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, scale(2, inout(data), 5.0)), "argument 1", "double", "CL_INVALID_ARG_SIZE");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, scale.bind().set("factor", 1)), "set it by index");
}
