#include "fixture.hpp"

TEST_CASE_METHOD(OnTestDriver, "No device of the wanted type") {
    check_against_manual(MESSAGE_OF(NoDeviceError, Context(DeviceType::gpu)));
}

TEST_CASE_METHOD(OnTestDriver, "a first platform that is empty or fails is passed over") {
    CHECK(Context().device().name() == "Test CPU");
    driver.first_platform_fails = true;
    CHECK(Context().device().name() == "Test CPU");
    driver.devices = Control::Devices::none;
    CHECK(devices().empty());
    CHECK_NAMES(MESSAGE_OF(NoDeviceError, Context()), "no OpenCL driver has a device",
                "'First platform' failed: CL_OUT_OF_HOST_MEMORY");
}

TEST_CASE_METHOD(OnTestDriver, "devices are ranked, and CLWRAP_DEVICE overrides the rank") {
    driver.devices = Control::Devices::one_of_each;
    CHECK(names(Selector().all()) == "Test GPU|Test integrated GPU|Test accelerator|Test CPU|");
    CHECK(names(devices(DeviceType::accelerator)) == "Test accelerator|");
    const ScopedVariable narrowing("CLWRAP_DEVICE", "gpu:test:1");
    CHECK(Context().device().name() == "Test integrated GPU");
    CHECK(Selector(DeviceType::custom).or_else(Selector().min_memory(1)).pick().name() == "Test integrated GPU");
    CHECK_THROWS_AS(Selector().fp64().pick(), NoDeviceError);
}

TEST_CASE_METHOD(OnTestDriver, "one GPU on two platforms is listed once, and two equal GPUs twice") {
    driver.devices = Control::Devices::two_gpus;
    driver.gpus_share_a_name = driver.twin_lists_first_device = true;
    CHECK(devices().size() == 3);
    CHECK(names(Selector().all()) == "Test GPU|Test GPU|");
    CHECK(Selector().platform("twin").all().size() == 1);
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Context(devices())), "share a platform");
}

TEST_CASE_METHOD(OnTestDriver, "local ranks spread over the devices") {
    driver.devices = Control::Devices::two_gpus;
    CHECK(Selector().by_local_rank().pick().name() == "Test GPU A");
    const ScopedVariable job("SLURM_LOCALID", "3");
    CHECK(Selector().by_local_rank().pick().name() == "Test GPU B");
    for (const char* variable : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK"}) {
        const ScopedVariable rank(variable, "2");
        CHECK(Selector().by_local_rank().pick().name() == "Test GPU A");
    }
    const ScopedVariable broken("MPI_LOCALRANKID", "first");
    CHECK_NAMES(MESSAGE_OF(ArgumentError, Selector().by_local_rank().pick()), "MPI_LOCALRANKID", "first");
}

TEST_CASE_METHOD(OnTestDriver, "strings are clean however the driver ends them") {
    for (const Control::Padding padding : {Control::Padding::no_nul, Control::Padding::many_nuls}) {
        driver.padding = padding;
        const Context context;
        CHECK(context.device().name() == "Test CPU");
        CHECK(context.device().info<std::string>(CL_DEVICE_VENDOR) == "Test vendor");
        CHECK(context.device().extensions() == std::vector<std::string>{"cl_khr_icd", "cl_khr_device_uuid"});
        CHECK(kernel_from(scale_code, {}, context).signature().to_string() == "scale(global int* data, int factor)");
    }
}

TEST_CASE_METHOD(OnTestDriver, "what a 1.2 device lacks is named, whatever version it claims") {
    driver.version = "OpenCL 3.0 test";
    const Context context;
    CHECK_NAMES(MESSAGE_OF(UnsupportedError, SvmVector<int>(context, 1)), "'Test CPU'", "shared virtual memory");
    CHECK_NAMES(MESSAGE_OF(UnsupportedError, Program::from_spirv(context, counting(5))), "'Test CPU'", "SPIR-V");
    CHECK_NAMES(MESSAGE_OF(UnsupportedError, kernel_from(scale_code, {}, context).sub_group_size({1})), "sub-groups");
    CHECK_NAMES(MESSAGE_OF(UnsupportedError, context.device().split_by_affinity(CL_DEVICE_AFFINITY_DOMAIN_NUMA)),
                "by affinity");
    driver.version = "OpenCL 1.1 test";
    CHECK_NAMES(MESSAGE_OF(NoDeviceError, Context()), "has OpenCL 1.1 test, and clwrap needs 1.2");
}

TEST_CASE_METHOD(OnTestDriver, "the driver's notifications reach the log, and are harmless after the context") {
    std::ostringstream log;
    {
        const Context context(ContextOptions().log(log, LogLevel::warning));
        test_driver::notify("overheating");
    }
    test_driver::notify("too late");
    CHECK(log.str() == "clwrap warning: the driver reports: overheating\n");
}

TEST_CASE_METHOD(OnTestDriver, "extra context properties reach the driver") {
    const Context context(ContextOptions().property(0x2008, 77));
    CHECK(driver.context_properties ==
          std::vector<std::intptr_t>{0x2008, 77, CL_CONTEXT_PLATFORM,
                                     reinterpret_cast<std::intptr_t>(Platform::of(context.device()).native())});
}

TEST_CASE_METHOD(OnTestDriver, "Only one device fails to build") {
    driver.devices = Control::Devices::two_gpus;
    driver.second_device_fails_builds = true;
    const Result<Program> program = Program::try_build(Context(devices()), scale_code);
    check_against_manual(program.error().what());
    CHECK_NAMES(dynamic_cast<const BuildError&>(program.error()).log(), "Test GPU B", "cannot do it");
}
