#pragma once

// How a test steers the test driver. The test links the same library that the loader opens, and so shares this state.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace test_driver {

/// There are always three platforms, because the loader lists them once: "First platform", which has no device,
/// "Test platform", which has the devices, and "Twin platform", which may list the first of those again.
struct Control {
    enum class Devices { none, cpu, two_gpus, one_of_each };
    enum class Padding { one_nul, no_nul, many_nuls };

    Devices devices = Devices::cpu;
    bool first_platform_fails = false;
    bool twin_lists_first_device = false;
    bool gpus_share_a_name = false;
    std::string version = "OpenCL 1.2 test";
    std::string driver_version = "1";
    Padding padding = Padding::one_nul;

    bool gives_argument_info = true;
    bool second_device_fails_builds = false;
    bool rejects_binaries = false;
    std::size_t memory_limit = std::size_t{1} << 30;
    bool allocates_at_first_use = false;

    /// The call that fails with `failure`: the one with this number, from 1, or each of this name. Releases never do.
    long failing_call = 0;
    std::string failing_function;
    int failure = -6;

    long calls = 0;
    long live_objects = 0;
    long launches = 0;
    long arguments_set = 0;
    long queries = 0;
    long events_made = 0;
    std::vector<std::intptr_t> context_properties;
};

Control& control();

/// Sends `message` to the callback of the newest context.
void notify(const char* message);

/// The driver has no compiler. Every program holds this kernel, which multiplies each element.
inline const char* const scale_code = "kernel void scale(global int* data, int factor) {}";

}  // namespace test_driver
