// What a context keeps, and what it waits for, while the device is far behind.
#include "fixture.hpp"
#include "vendors.hpp"

namespace {

/// A vector that counts the bytes of all its kind.
struct CountedVector : std::vector<char> {
    explicit CountedVector(std::size_t bytes) : std::vector<char>(bytes) { alive += bytes; }
    CountedVector(CountedVector&& other) noexcept = default;
    ~CountedVector() { alive -= size(); }
    static inline std::size_t alive = 0;
};

cl_command_queue native_queue_in(const Context& context) {
    const cl_queue_properties none[] = {0};
    return clCreateCommandQueueWithProperties(context.native(), context.device().native(), none, nullptr);
}

}  // namespace

TEST_CASE_METHOD(OnTestDriver, "a producer that is ahead of the device holds a bounded number of temporaries") {
    driver.works_only_when_awaited = true;
    const Context context;
    const std::size_t limit = std::min<std::size_t>(context.device().global_memory() / 8, 256 << 20), each = limit / 16;
    const Buffer<char> buffer(context, each);
    std::size_t most = 0;
    for (int round = 0; round < 48; ++round) {
        static_cast<void>(buffer.write_async(CountedVector(each)).event());
        most = std::max(most, CountedVector::alive);
    }
    CHECK(most <= limit + 3 * each);
    CHECK(most >= 4 * each);
    context.finish();
    CHECK(CountedVector::alive == 0);
}

// The fixture checks that nothing of the driver's is left.
TEST_CASE_METHOD(OnTestDriver, "a pinned vector that is handed over does not keep its context") {
    driver.works_only_when_awaited = true;
    const Context context;
    const Buffer<int> buffer(context, 4);
    SECTION("to a transfer") { static_cast<void>(buffer.write_async(PinnedVector<int>(context, 4, 7)).event()); }
    SECTION("to a buffer") { Buffer<int>::borrow(context, PinnedVector<int>(context, 4, 7)).copy_to(buffer); }
    CHECK(driver.live_objects > 0);
}

TEST_CASE_METHOD(OnTestDriver, "queues that were once the default go") {
    const Context context;
    const Buffer<int> buffer(context, 1, 0);
    const auto objects_after = [&](int calls) {
        for (int call = 0; call < calls; ++call) {
            cl_command_queue native = native_queue_in(context);
            Context::retain(context.native(), ContextOptions().default_queue(native));
            buffer.fill(call);
            clReleaseCommandQueue(native);
        }
        return driver.live_objects;
    };
    const long early = objects_after(100);
    CHECK(objects_after(400) <= early + 16);
    CHECK(buffer.get(0) == 399);
}

TEST_CASE_METHOD(OnTestDriver, "polling a busy queue adds no marker after the first") {
    const Context context;
    cl_event gate = clCreateUserEvent(context.native(), nullptr);
    REQUIRE(clEnqueueMarkerWithWaitList(context.queue().native(), 1, &gate, nullptr) == CL_SUCCESS);
    CHECK_FALSE(context.finish_for(std::chrono::seconds(0)));
    const long events = driver.events_made;
    for (int poll = 0; poll < 100; ++poll) CHECK_FALSE(context.finish_for(std::chrono::seconds(0)));
    CHECK(driver.events_made == events);
    clSetUserEventStatus(gate, CL_COMPLETE);
    clReleaseEvent(gate);
    CHECK(context.finish_for(std::chrono::seconds(0)));
}

TEST_CASE_METHOD(OnTestDriver,
                 "a command waits only for the last of a queue's commands on its bytes, however many are pending") {
    driver.works_only_when_awaited = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Queue other = context.make_queue();
    constexpr std::size_t appends = 500;
    const Buffer<int> log(context, appends, 0);
    const long before = driver.wait_list_entries;
    for (std::size_t i = 0; i < appends; ++i) {
        log.fill(1, i, 1);
        scale(Launch(1).on(other), in(log), 1);
    }
    CHECK(driver.wait_list_entries - before <= 2 * static_cast<long>(appends));
    CHECK(log.to_vector() == std::vector<int>(appends, 1));
}

TEST_CASE_METHOD(OnTestDriver, "a launch with small inputs does not wait, and the memory for their copies is bounded") {
    test_driver::pose_as(GENERATE(test_driver::nvidia, test_driver::pocl));
    driver.works_only_when_awaited = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    std::vector<int> table(GENERATE(16U, 16384U));
    for (int launch = 0; launch < 8; ++launch) scale(1, in(table), 1);
    CHECK(driver.host_waits == 0);
    driver.memory_limit = 64 << 20;
    const long objects = driver.live_objects;
    for (int launch = 0; launch < 3000; ++launch) scale(1, in(table), 1);
    CHECK(driver.live_objects < objects + 3000);
    context.finish();
    CHECK(driver.live_objects < objects + 16);
}

TEST_CASE_METHOD(OnTestDriver, "a guest that sends all to its host's queue launches without events") {
    const Context context;
    cl_command_queue native = native_queue_in(context);
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, 1, 1);
    const bool as_default = GENERATE(false, true);
    if (as_default) Context::retain(context.native(), ContextOptions().default_queue(native));
    const Launch launch = as_default ? Launch(1) : Launch(1).on(Queue::retain(native));
    const long events = driver.events_made;
    for (int i = 0; i < 11; ++i) scale(launch, data, -1);
    CHECK(driver.events_made == events);
    CHECK(data.get(0) == -1);
    clReleaseCommandQueue(native);
}

TEST_CASE_METHOD(OnTestDriver, "wait lists stay short on an out-of-order queue, however many commands are pending") {
    test_driver::pose_as(test_driver::nvidia);
    driver.works_only_when_awaited = driver.has_out_of_order_queues = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Queue queue = context.make_queue(QueueOptions().out_of_order());
    constexpr std::size_t appends = 500;
    const Buffer<int> log(context, appends, 0);
    for (std::size_t i = 0; i < appends; ++i) {
        log.fill(1, i, 1, on(queue));
        scale(Launch(1).on(queue), in(log), 1);
    }
    CHECK(driver.wait_list_entries <= 64 * static_cast<long>(appends));
    CHECK(log.to_vector() == std::vector<int>(appends, 1));
}

TEST_CASE_METHOD(OnTestDriver, "fills by doubling that are pending at once each keep their own pattern") {
    test_driver::pose_as(test_driver::nvidia);
    driver.works_only_when_awaited = true;
    const Context context;
    using Three = std::array<int, 3>;
    std::vector<Buffer<Three>> buffers;
    while (buffers.size() < 6) buffers.emplace_back(context, 100);
    for (std::size_t i = 0; i < buffers.size(); ++i) buffers[i].fill({static_cast<int>(i), 1, 2});
    for (std::size_t i = 0; i < buffers.size(); ++i) CHECK(buffers[i].get(99)[0] == static_cast<int>(i));
}

TEST_CASE_METHOD(OnTestDriver, "commands behind many wrapped user events each cost the same") {
    test_driver::pose_as(test_driver::nvidia);
    const auto cost_of = [&](std::size_t count) {
        const Context context;
        const Buffer<int> data(context, 1);
        std::vector<UserEvent> gates;
        const long before = driver.calls;
        while (gates.size() < count)
            data.fill(1, after(gates.emplace_back(UserEvent::adopt(clCreateUserEvent(context.native(), nullptr)))));
        for (const UserEvent& gate : gates) gate.complete();
        return driver.calls - before;
    };
    CHECK(cost_of(400) <= 5 * cost_of(100));
}
