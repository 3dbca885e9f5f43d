// The faults of NVIDIA's driver that clwrap works round, acted out.
#include "fixture.hpp"
#include "support/random_program.hpp"
#include "vendors.hpp"

TEST_CASE_METHOD(OnTestDriver, "overlapping slices of a buffer that has never been on the device share their data") {
    test_driver::pose_as(test_driver::nvidia);
    driver.allocates_at_first_use = driver.sub_buffers_need_resident_parent = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    std::vector<int> host(8, 1);
    const auto whole = Buffer<int>::borrow(context, host);
    scale(2, whole.slice(0, 2), 2);
    scale(4, whole.slice(0, 4), 3);
    CHECK(whole.to_vector() == std::vector<int>{6, 6, 3, 3, 1, 1, 1, 1});
}

TEST_CASE_METHOD(OnTestDriver, "overlapping slices go in any order, and their sub-buffers newest first") {
    test_driver::pose_as(test_driver::nvidia);
    driver.works_only_when_awaited = GENERATE(false, true);  // A pending command keeps its sub-buffer.
    const Context context(GENERATE(ContextOptions(), ContextOptions().guard_zones()));
    const Kernel scale = kernel_from(scale_code, {}, context);
    const std::size_t unit = context.device().slice_alignment() / sizeof(int), alive = GENERATE(1U, 2U, 8U, 200U);
    std::vector<int> model = counting(24 * unit);
    Buffer<int> whole(context, model);
    const auto use = [&](std::size_t first, std::size_t units) {
        Buffer<int> slice = whole.slice(first * unit, units * unit);
        scale(slice.size(), slice, -1);
        for (std::size_t i = 0; i < slice.size(); ++i) model[first * unit + i] *= -1;
        return slice;
    };
    use(0, 1);
    const long objects = driver.live_objects;
    std::vector<Buffer<int>> slices(alive);
    std::mt19937 random(1);
    for (int step = 0; step < 600; ++step) slices[random() % alive] = use(random() % 16, 1 + random() % 8);
    slices.clear();
    CHECK(whole.to_vector() == model);
    whole = {};
    CHECK(driver.sub_buffers_freed_early == 0);
    CHECK(driver.live_objects < objects);
}

TEST_CASE_METHOD(OnTestDriver, "all wrappers of one handle free their sub-buffers newest first") {
    test_driver::pose_as(test_driver::nvidia);
    driver.works_only_when_awaited = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const std::size_t unit = context.device().slice_alignment() / sizeof(int), calls = 300;
    cl_mem native =
        clCreateBuffer(context.native(), CL_MEM_READ_WRITE, (calls + 1) * unit * sizeof(int), nullptr, nullptr);
    Buffer<int>::retain(native).fill(1);
    for (std::size_t call = 0; call < calls; ++call) {
        scale(unit, Buffer<int>::retain(native).slice(call * unit, 2 * unit), 2);
        if (call % 7 == 0) Buffer<int>(context, 1).fill(0).wait();
    }
    CHECK(Buffer<int>::adopt(native).slice(0, calls * unit).to_vector() == std::vector<int>(calls * unit, 2));
    context.finish();
    CHECK(driver.sub_buffers_freed_early == 0);
}

TEST_CASE_METHOD(OnTestDriver, "a sliding window leaves few sub-buffers behind") {
    test_driver::pose_as(test_driver::nvidia);
    driver.works_only_when_awaited = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const std::size_t unit = context.device().slice_alignment() / sizeof(int), steps = 2000;
    const Buffer<int> whole(context, (steps + 1) * unit, 1);
    const long objects = driver.live_objects;
    for (std::size_t step = 0; step < steps; ++step) {
        scale(unit, whole.slice(step * unit, 2 * unit), 2);
        REQUIRE(driver.live_objects < objects + 200);
    }
    CHECK(whole.slice(0, steps * unit).to_vector() == std::vector<int>(steps * unit, 2));
    CHECK(driver.sub_buffers_freed_early == 0);
}

TEST_CASE_METHOD(OnTestDriver, "sub-buffers go newest first also where a user event holds their commands up") {
    test_driver::pose_as(test_driver::nvidia);
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const std::size_t unit = context.device().slice_alignment() / sizeof(int), steps = GENERATE(3U, 200U);
    const Buffer<int> result(context, steps * unit);
    // From the second round on the buffer is a temporary, whose memory may serve the next.
    for (int round = 0; round < 4; ++round) {
        const UserEvent gate = context.make_user_event();
        Buffer<int> whole(context, (steps + 1) * unit);
        whole.fill(round, after(gate));
        for (std::size_t step = 0; step < steps; ++step) scale(unit, whole.slice(step * unit, 2 * unit), 2);
        whole.slice(0, steps * unit).copy_to(result);
        whole = {};
        const long objects = driver.live_objects;
        gate.complete();
        CHECK(result.to_vector() == std::vector<int>(steps * unit, 2 * round));
        CHECK(driver.live_objects < objects - static_cast<long>(steps));
    }
    CHECK(driver.sub_buffers_freed_early == 0);
}

TEST_CASE_METHOD(OnTestDriver,
                 "a write from a vector follows a read into it, though the driver takes the bytes at once") {
    test_driver::pose_as(test_driver::nvidia);
    driver.writes_read_host_at_once = driver.works_only_when_awaited = true;
    const Context context;
    const Buffer<int> from(context, {1, 2}), to(context, {0, 0});
    const Queue queue = GENERATE(false, true) ? context.make_queue() : context.queue();
    std::vector<int> host(2);
    const Transfer down = from.read_async(host);
    SECTION("asynchronous") { to.write_async(host, on(queue)).wait(); }
    SECTION("blocking") { to.write(host, on(queue)); }
    CHECK(to.to_vector() == std::vector<int>{1, 2});
}

TEST_CASE_METHOD(OnTestDriver, "random programs keep their order on a driver with NVIDIA's faults") {
    test_driver::pose_as(test_driver::nvidia);
    driver.writes_read_host_at_once = driver.works_only_when_awaited = driver.has_out_of_order_queues = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    for (unsigned seed = 0; seed < 20; ++seed) {
        CAPTURE(seed);
        const std::vector<Queue> queues{context.queue(), context.make_queue(),
                                        context.make_queue(QueueOptions().out_of_order())};
        REQUIRE(RandomProgram(scale, {}, queues, seed).run(400));
    }
}

TEST_CASE_METHOD(OnTestDriver, "a parameter takes a buffer after shared virtual memory") {
    test_driver::pose_as(test_driver::nvidia);
    test_driver::offer_shared_memory();
    driver.svm_parameter_takes_no_buffer = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> buffer(context, {1});
    SvmVector<int> shared(context, 1);
    shared[0] = 1;
    for (int round = 0; round < 2; ++round) {
        scale(1, shared, 2);
        scale(1, buffer, 2);
        scale(1, buffer, 2);
    }
    CHECK(shared[0] == 4);
    CHECK(buffer.get(0) == 16);
}

TEST_CASE_METHOD(OnTestDriver, "a kernel without parameters costs its neighbours none of their checks") {
    test_driver::pose_as(test_driver::nvidia);
    driver.has_parameterless_kernel = true;
    const Context context;
    const Program program(context, scale_code + "\nkernel void idle(void) {}"s);
    CHECK(program.kernel("idle").signature().parameters.empty());
    const Buffer<int> data(context, {2});
    program.kernel("scale")(1, data, 3);
    CHECK(data.get(0) == 6);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, program.kernel("scale")(1, Buffer<float>(context, 1), 3)), "'data'", "float");
}
