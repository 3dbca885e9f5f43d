#pragma once

#include "common.hpp"

inline void errors() {
    CHECK_IS(std::string_view, "CL_INVALID_VALUE", error_name(CL_INVALID_VALUE));
    CHECK(error_name(-12345) == "CL_UNKNOWN_ERROR");
    CHECK(error_message(-12345).find("-12345") != std::string::npos);
    const Error error(CL_INVALID_VALUE, "mine");
    const std::runtime_error& base = error;
    CHECK(error.code() == CL_INVALID_VALUE && std::string(base.what()) == "mine");
    CHECK_THROWS(Error, throw NoDeviceError(-1, "mine"));
    CHECK_THROWS(Error, throw ArgumentError(-1, "mine"));
    CHECK_THROWS(Error, throw UnsupportedError(-1, "mine"));
    static_assert(std::is_base_of_v<Error, BuildError>);
}

inline void spans() {
    constexpr span<int> none;
    static_assert(none.empty() && none.data() == nullptr);
    Ints values{1, 2, 3};
    const span all(values);
    const span first(values.data(), 2);
    const int fixed[] = {4, 5};
    static_assert(std::is_same_v<decltype(all), const span<int>>);
    static_assert(std::is_same_v<decltype(first), const span<int>>);
    static_assert(std::is_same_v<decltype(span(fixed)), span<const int>>);
    all[0] = 7;
    const span<const int> read_only = all;
    CHECK(std::accumulate(read_only.begin(), read_only.end(), 0) == 12 && first.size() == 2 && span(fixed)[1] == 5);
}

inline void device_facts(const Device& device) {
    check_native(device, clRetainDevice);
    CHECK(device == Device::retain(device.native()) && !(device != Device::retain(device.native())));
    CHECK_IS(std::string, device.info<std::string>(CL_DEVICE_NAME), device.name());
    CHECK_IS(std::string, device.info<std::string>(CL_DEVICE_VENDOR), device.vendor());
    CHECK_IS(std::string, device.info<std::string>(CL_DEVICE_VERSION), device.version());
    CHECK_IS(std::string, device.info<std::string>(CL_DRIVER_VERSION), device.driver_version());
    CHECK_IS(unsigned, device.info<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS), device.compute_units());
    CHECK_IS(std::uint64_t, device.info<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE), device.global_memory());
    CHECK_IS(std::uint64_t, device.info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE), device.local_memory());
    CHECK_IS(std::uint64_t, device.info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE), device.max_allocation());
    CHECK_IS(std::size_t, device.info<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE), device.max_work_group_size());
    CHECK_IS(Sizes, device.info<Sizes>(CL_DEVICE_MAX_WORK_ITEM_SIZES), device.max_work_item_sizes());
    CHECK_IS(std::size_t, device.info<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8, device.slice_alignment());
    CHECK_IS(bool, device.info<bool>(CL_DEVICE_HOST_UNIFIED_MEMORY), device.shares_host_memory());
    CHECK_IS(bool, device.info<bool>(CL_DEVICE_IMAGE_SUPPORT), device.supports_images());
    CHECK_IS(bool, device.has_extension("cl_khr_fp64"), device.supports_fp64());
    CHECK_IS(bool, device.has_extension("cl_khr_fp16"), device.supports_fp16());
    for (const std::string& extension : device.extensions()) CHECK(device.has_extension(extension));
    CHECK(!device.has_extension("cl_khr") && printed(device).find(device.name()) != std::string::npos);
    CHECK_THROWS(ArgumentError, device.info<char>(CL_DEVICE_GLOBAL_MEM_SIZE));

    const Platform platform = Platform::of(device);
    CHECK(platform == Platform::retain(platform.native()) && !(platform != Platform::adopt(platform.native())));
    CHECK_IS(std::string, device.platform_name(), platform.name());
    CHECK_IS(std::string, platform.info<std::string>(CL_PLATFORM_VENDOR), platform.vendor());
    CHECK_IS(std::string, platform.info<std::string>(CL_PLATFORM_VERSION), platform.version());
    CHECK(!platform.has_extension("cl_khr"));
    if (available(platform.has_extension("cl_khr_icd"), "cl_khr_icd")) {
        const char* const name = "clIcdGetPlatformIDsKHR";
        using Function = cl_int (*)(cl_uint, cl_platform_id*, cl_uint*);
        if (void* const address = clGetExtensionFunctionAddressForPlatform(platform.native(), name)) {
            CHECK(reinterpret_cast<void*>(platform.extension_function<Function>(name)) == address);
        } else {
            CHECK_THROWS(UnsupportedError, platform.extension_function<Function>(name));
        }
    }
    const auto holds = [](const auto& list, const auto& wanted) {
        for (const auto& item : list) {
            if (item == wanted) return true;
        }
        return false;
    };
    CHECK(holds(platforms(), platform) && holds(devices(), device) && holds(platform.devices(), device));
    CHECK(holds(devices(DeviceType::any), device));
    for (const DeviceType type : {DeviceType::cpu, DeviceType::gpu, DeviceType::accelerator, DeviceType::custom})
        CHECK(holds(devices(type), device) == (type == device.type()) &&
              holds(platform.devices(type), device) == (type == device.type()));
}

inline void sub_devices(const Device& device) {
    bool equally = false, by_counts = false, by_affinity = false;
    for (const auto way : device.info<std::vector<cl_device_partition_property>>(CL_DEVICE_PARTITION_PROPERTIES)) {
        equally = equally || way == CL_DEVICE_PARTITION_EQUALLY;
        by_counts = by_counts || way == CL_DEVICE_PARTITION_BY_COUNTS;
        by_affinity = by_affinity || way == CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
    }
    if (available(equally && device.compute_units() > 1, "splitting equally"))
        CHECK(device.split_equally(1).size() == device.compute_units());
    if (available(by_counts && device.compute_units() > 1, "splitting by counts"))
        CHECK(device.split_by_counts({1, 1}).at(1).compute_units() == 1);
    if (!by_affinity) CHECK_THROWS(UnsupportedError, device.split_by_affinity(CL_DEVICE_AFFINITY_DOMAIN_NUMA));
}

inline void selectors(const Device& device) {
    CHECK(Selector().pick() == device && Selector().all().at(0) == device && Selector::parse("").pick() == device);
    Selector exact = device.type();
    exact.vendor(device.vendor()).name(device.name()).platform(device.platform_name());
    exact.min_compute_units(1).min_memory(1).where([&](const Device& other) { return other == device; }, "is mine");
    if (device.supports_fp64()) exact.fp64().extension("cl_khr_fp64");
    CHECK(Selector(exact).index(0).pick() == device && Selector(exact).by_local_rank().pick() == device);
    CHECK(exact.explain().find(device.name()) != std::string::npos);

    Selector nothing = Selector().extension("no_such_extension");
    CHECK(nothing.all().empty());
    CHECK_THROWS(NoDeviceError, nothing.pick());
    const Result<Device> failed = nothing.try_pick();
    CHECK(!failed && !failed.has_value() && dynamic_cast<const NoDeviceError*>(&failed.error()) != nullptr);
    CHECK_THROWS(NoDeviceError, failed.value());
    const Result<Device> found = nothing.or_else(exact).try_pick();
    CHECK(found && found.has_value() && found.value() == device && *found == device && found->name() == device.name());
    CHECK(Selector::try_parse("gpu:nvidia:1") && !Selector::try_parse("gpu:a:b:c"));
    CHECK_THROWS(ArgumentError, Selector::parse("gpu:a:b:c"));
}

inline void shares(const Device& device) {
    const std::vector<Share> weighted = partition(100, {device, device}, {1, 3}, 5);
    CHECK(weighted.at(0).count == 25 && weighted.at(1).offset == 25 && weighted[1].device == device);
    CHECK(partition(1 << 20, {device, device}).at(1).offset == 1 << 19);
    CHECK(partition(1 << 20, {device, device}, {3, 1}).at(1).count == 1 << 18);
    CHECK_THROWS(ArgumentError, partition(1, {}));
    int runs = 0;
    const std::vector<double> weights = measure_weights({device}, [&](const Device&) { ++runs; });
    CHECK(weights.size() == 1 && std::abs(weights[0] - 1) < 1e-9 && runs == 4);
}
