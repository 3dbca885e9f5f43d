// What other vendors' drivers do, acted out.
#include "vendors.hpp"

#include "fixture.hpp"

TEST_CASE_METHOD(OnTestDriver, "what blocks has taken effect for every queue, though the driver returns early") {
    test_driver::pose_as(test_driver::intel_cpu);
    driver.works_only_when_awaited = driver.blocking_writes_return_early = driver.has_out_of_order_queues = true;
    const Context context(ContextOptions().collect_profile(GENERATE(false, true)));
    const Queue other = context.make_queue();
    const std::vector<int> values = counting(8, 1);
    SECTION("a write") {
        const Buffer<int> data(context, 8);
        data.write(values);
        CHECK(data.to_vector(on(other)) == values);
    }
    SECTION("a buffer's constructor") { CHECK(Buffer<int>(context, values).to_vector(on(other)) == values); }
    SECTION("an image's constructor") { CHECK(Image<int>(context, 8, values).to_vector(on(other)) == values); }
    SECTION("a marked range on an out-of-order queue") {
        std::vector<int> data = values;
        kernel_from(scale_code, {}, context)(Launch(8).on(context.make_queue(QueueOptions().out_of_order())),
                                             inout(data), 2);
        CHECK(data == std::vector<int>{2, 4, 6, 8, 10, 12, 14, 16});
    }
}

TEST_CASE_METHOD(OnTestDriver, "a binary whose types the driver hides takes buffers and numbers") {
    test_driver::pose_as(test_driver::intel_gpu);
    driver.binaries_have_opaque_types = true;
    const Context context;
    const Buffer<int> data(context, counting(2));
    Program::from_binaries(context, Program(context, scale_code).binaries()).kernel()(2, data, 3);
    CHECK(data.to_vector() == std::vector<int>{0, 3});
}

TEST_CASE_METHOD(OnTestDriver, "a local size may reach the kernel's limit where that is above the device's") {
    test_driver::pose_as(test_driver::amd);
    driver.kernel_group_limit = driver.max_items_in_a_row = 1024;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, std::vector<int>(2048, 1));
    scale(Launch(2048).local(1024), data, 2);
    CHECK(data.to_vector() == std::vector<int>(2048, 2));
    CHECK_NAMES(MESSAGE_OF(ArgumentError, scale(Launch(1024, 2).local(1024, 2), data, 2)), "1024 x 2", "limit");
    CHECK(driver.launches == 1);
}

TEST_CASE_METHOD(OnTestDriver, "an empty launch checks its arguments and sets none") {
    driver.refuses_null_buffers = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> nothing(context, 0), data(context, {1});
    std::vector<int> none;
    CHECK_NOTHROW(scale(0, nothing, 2));
    CHECK_NOTHROW(scale(0, inout(none), 2));
    CHECK_NOTHROW(scale.bind(nothing, 2)(0));
    CHECK_NOTHROW(scale.enqueue(0, data, 3).wait());
    CHECK(driver.arguments_set == 0);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, scale(0, Buffer<float>(context, 0), 2)), "'data'", "float");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, scale(0, data, 1LL + INT_MAX)), "'factor'");
    scale(1, data, 3);
    scale(0, data, 5);
    scale(1, data, 5);
    CHECK(data.to_vector()[0] == 15);
}

TEST_CASE_METHOD(OnTestDriver,
                 "freed shared memory does not stay in a kernel's list, though an empty list is refused") {
    test_driver::pose_as(test_driver::amd);
    test_driver::offer_shared_memory();
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, {1});
    {
        SvmVector<int> direct(context, {1}), reached(context, {1});
        scale(1, svm(direct.data(), {reached.data()}), 2);
        CHECK(direct[0] == 2);
    }
    context.finish();
    scale(1, data, 3);
    scale(1, data, 3);
    CHECK(data.to_vector()[0] == 9);
    CHECK(driver.stale_svm_pointers == 0);
}

TEST_CASE_METHOD(OnTestDriver, "on PoCL, what a command waits for stays alive for as long as the command can fail") {
    test_driver::pose_as(test_driver::pocl);
    const Context context;
    const Buffer<int> earlier(context, 1), later(context, 1);
    const UserEvent gate = context.make_user_event();
    cl_event native = nullptr;
    {
        const Event filled = earlier.fill(1, on(context.make_queue(QueueOptions().manual_order())));
        filled.wait();
        native = filled.native();
        REQUIRE(clRetainEvent(native) == CL_SUCCESS);
        later.fill(2, after(gate, filled));
    }
    const auto other_references = [&] {
        cl_uint count = 0;
        REQUIRE(clGetEventInfo(native, CL_EVENT_REFERENCE_COUNT, sizeof count, &count, nullptr) == CL_SUCCESS);
        return count - 1;
    };
    CHECK(other_references() == 1);
    gate.complete();
    CHECK(other_references() == 0);
    clReleaseEvent(native);
}

TEST_CASE_METHOD(OnTestDriver, "a queue that a failed user event has ended says how to go on") {
    test_driver::pose_as(GENERATE(test_driver::unknown_vendor, test_driver::rusticl));
    driver.failure_ends_queue = true;
    const Context context;
    const Kernel scale = kernel_from(scale_code, {}, context);
    const Buffer<int> data(context, {1});
    const UserEvent gate = context.make_user_event();
    scale(Launch(1).after(gate), data, 2);
    gate.fail();
    CHECK_THROWS_AS(context.finish(), Error);
    CHECK_NAMES(MESSAGE_OF(Error, data.to_vector()), "make_queue");
    const Queue fresh = context.make_queue();
    scale(Launch(1).on(fresh), data, 3);
    CHECK(data.to_vector(on(fresh))[0] == 3);
}

TEST_CASE_METHOD(OnTestDriver, "a range past 32 bits is refused where the driver would cut it short") {
    constexpr std::uint64_t most = UINT32_MAX;
    for (const test_driver::Vendor& vendor : {test_driver::amd, test_driver::intel_gpu, test_driver::clvk}) {
        INFO(vendor.platform_name);
        test_driver::pose_as(vendor);
        const Context context;
        const Kernel scale = kernel_from(scale_code, {}, context);
        const Buffer<int> data(context, {1});
        scale(1, data, 1);
        const long before = driver.launches;
        for (const Launch& launch :
             {Launch(most + 1), Launch(most + 16), Launch(1, most + 1), Launch(4).offset(most - 3),
              Launch(most).local(64).round_up(), Launch::groups(1 << 26).local(64)})
            CHECK_NAMES(MESSAGE_OF(ArgumentError, scale(launch, data, 1)), "32 bits");
        CHECK_NAMES(MESSAGE_OF(ArgumentError, scale(most + 1, data, 1)), "32 bits");
        CHECK(driver.launches == before);
        CHECK_NOTHROW(scale(Launch(4).offset(most - 4), data, 1));
        CHECK_NOTHROW(scale({1 << 20, 1 << 20}, data, 1));
    }
    for (const test_driver::Vendor& vendor : {test_driver::nvidia, test_driver::intel_cpu, test_driver::pocl}) {
        INFO(vendor.platform_name);
        test_driver::pose_as(vendor);
        const Context context;
        CHECK_NOTHROW(kernel_from(scale_code, {}, context)(most + 1, Buffer<int>(context, {1}), 1));
    }
}

TEST_CASE_METHOD(OnTestDriver, "the local ranks of Flux, PALS and PMI spread over the devices") {
    driver.devices = Control::Devices::two_gpus;
    for (const char* variable : {"FLUX_TASK_LOCAL_ID", "PALS_LOCAL_RANKID", "PMI_LOCAL_RANK"}) {
        INFO(variable);
        const ScopedVariable job("SLURM_LOCALID", "0"), rank(variable, "3");
        CHECK(Selector().by_local_rank().pick().name() == "Test GPU B");
    }
}

TEST_CASE_METHOD(OnTestDriver, "commands on an aligned slice name a sub-buffer, and never the buffer around it") {
    const bool on_pocl = GENERATE(false, true);
    if (on_pocl) test_driver::pose_as(test_driver::pocl);
    const Context context;
    const Buffer<int> whole(context, std::vector<int>(16)), first = whole.slice(4, 4), second = whole.slice(8, 4);
    if (on_pocl) {
        // PoCL 7 crashes on short-lived sub-buffers, so it gets one only for a kernel.
        const Kernel scale = kernel_from(scale_code, {}, context);
        scale(4, first, 1);
        scale(4, second, 1);
    }
    driver.uses_of_whole_buffers = 0;
    first.fill(7);
    first.write(counting(2, 1), 1);
    first.write_async(counting(1, 3), 3).wait();
    first.copy_to(second);
    second.map()[0] = 9;
    CHECK(second.to_vector() == std::vector<int>{9, 1, 2, 3});
    CHECK(driver.uses_of_whole_buffers == 0);
    CHECK(driver.uses_of_sub_buffers >= 8);

    whole.slice(1, 2).fill(5);
    CHECK(whole.to_vector() == std::vector<int>{0, 5, 5, 0, 7, 1, 2, 3, 9, 1, 2, 3, 0, 0, 0, 0});
}
