#include "support/support.hpp"

TEST_CASE("the default device is listed by its platform, and prints") {
    const Device device = shared_context().device();
    const std::vector<Device> all = devices();
    const std::vector<Device> own = Platform::of(device).devices(device.type());
    const std::vector<Platform> drivers = platforms();
    CHECK(std::count(all.begin(), all.end(), device) == 1);
    CHECK(std::count(own.begin(), own.end(), device) == 1);
    CHECK(std::count(drivers.begin(), drivers.end(), Platform::of(device)) == 1);
    CHECK(Device::retain(device.native()) == device);
    std::ostringstream printed;
    printed << device;
    CHECK_NAMES(printed.str(), device.name(), device.platform_name());
}

TEST_CASE("sub-devices run kernels") {
    const Device device = shared_context().device();
    const auto ways = device.info<std::vector<cl_device_partition_property>>(CL_DEVICE_PARTITION_PROPERTIES);
    const bool offered = std::count(ways.begin(), ways.end(), CL_DEVICE_PARTITION_EQUALLY) == 1;
    if (!offered) CHECK_NAMES(MESSAGE_OF(UnsupportedError, device.split_equally(1)), device.name(), "split equally");
    SKIP_UNLESS(offered && device.compute_units() >= 2, "the device cannot be split");
    CHECK(device.split_equally(1).size() == device.compute_units());
    CHECK_NAMES(MESSAGE_OF(Error, device.split_by_counts({100000})), "compute units of");
    const Context context(device.split_by_counts({1}).at(0));
    CHECK(context.device().compute_units() == 1);
    CHECK(result_of(Program(context, "kernel void f(global int* p) { *p = 7; }")) == 7);

    // Each is released while the driver may still be tidying up after its commands.
    for (int round = 0; round < 500; ++round) {
        const Buffer<int> cell(Context(device.split_by_counts({1}).at(0)), 1);
        cell.fill(round);
        REQUIRE(cell.to_vector()[0] == round);
    }
}

TEST_CASE("extension functions are looked up") {
    const Platform platform = Platform::of(shared_context().device());
    CHECK_NAMES(MESSAGE_OF(UnsupportedError, platform.extension_function<void (*)()>("clNoSuchFunction")),
                "clNoSuchFunction", platform.name());
    SKIP_UNLESS(running_on("Intel(R) OpenCL"), "the test uses a function of Intel's");
    using HostAlloc = void* (*)(cl_context, const cl_ulong*, std::size_t, cl_uint, cl_int*);
    cl_int code = -1;
    void* memory =
        platform.extension_function<HostAlloc>("clHostMemAllocINTEL")(shared_context().native(), nullptr, 64, 0, &code);
    CHECK(code == CL_SUCCESS);
    CHECK(platform.extension_function<cl_int (*)(cl_context, void*)>("clMemFreeINTEL")(shared_context().native(),
                                                                                       memory) == CL_SUCCESS);
}

TEST_CASE("partition gives aligned shares that cover the range") {
    const Device device = shared_context().device();
    const std::vector<Share> shares = partition(1000, {device, device, device}, {1, 0, 3}, 10);
    CHECK(shares[0].count == 250);
    CHECK(shares[1].count == 0);
    CHECK(shares[2].offset == 250);
    CHECK(shares[2].count == 750);
    CHECK(partition(1003, {device, device}, {1, 0}, 10)[0].count == 1003);
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        const std::size_t count = random() % 100000;
        std::size_t next = 0;
        for (const Share& share :
             partition(count, {device, device, device}, {double(random() % 5), 1, double(random() % 5)})) {
            REQUIRE(share.offset == next);
            REQUIRE((share.count == 0 || share.offset % device.slice_alignment() == 0));
            next += share.count;
        }
        REQUIRE(next == count);
    }
    for (const std::vector<double>& bad : {std::vector<double>{1}, {0, 0}, {-1, 2}, {NAN, 1}})
        CHECK_THROWS_AS(partition(9, {device, device}, bad), ArgumentError);
    CHECK_THROWS_AS(partition(9, {}), ArgumentError);

    int runs = 0;
    const std::vector<double> weights = measure_weights({device, device}, [&](const Device&) { ++runs; });
    CHECK(runs == 8);
    CHECK(std::abs(weights.at(0) + weights.at(1) - 1) < 1e-9);
}
