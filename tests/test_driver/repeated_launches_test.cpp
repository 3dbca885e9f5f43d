// A repeated launch only moves on the records that the last one has left, which must still be those of its own bytes.
#include "fixture.hpp"
#include "vendors.hpp"

namespace {

struct WithoutEvents : OnTestDriver {
    WithoutEvents() {
        test_driver::pose_as(test_driver::pocl);
        driver.works_only_when_awaited = true;
    }

    static Kernel scale_in(const Context& context) { return kernel_from(scale_code, {}, context); }
};

}  // namespace

TEST_CASE_METHOD(WithoutEvents, "a repeated launch is recorded on its own bytes, after a slice has been launched on") {
    const Context context;
    const Kernel scale = scale_in(context);
    const Buffer<int> data(context, 100, 1);
    scale(100, data, 2);
    context.finish();
    scale(100, data.slice(0, 80), 1);
    scale(100, data, 3);
    CHECK(data.get(99, on(context.make_queue())) == 6);
}

TEST_CASE_METHOD(WithoutEvents, "each argument of a command has a record of its own") {
    const Context context;
    const Buffer<int> data(context, 100, 1);
    for (int round = 2; round < 5; ++round) {
        const auto fills = [&](cl_command_queue queue, cl_mem whole, cl_mem) {
            return clEnqueueFillBuffer(queue, whole, &round, sizeof round, 0, 400, 0, nullptr, nullptr);
        };
        context.queue().run_native("fill", fills, data, data.slice(0, 80));
        CHECK(data.get(99, on(context.make_queue())) == round);
        context.finish();
    }
}

TEST_CASE_METHOD(WithoutEvents, "a repeated launch that is refused leaves nothing for a blocked command to take over") {
    const Context context;
    const Kernel scale = scale_in(context);
    const Buffer<int> data(context, 4, 1), apart(context, 4, 1);
    scale(4, data, 2);
    scale(4, data, 3);
    CHECK_THROWS_AS(scale(4, data, 1.5), ArgumentError);
    const UserEvent gate = context.make_user_event();
    apart.fill(0, after(gate));
    CHECK(data.get(0, on(context.make_queue())) == 6);
    gate.complete();
}
