#pragma once

// How a test steers the test driver. The test links the same library that the loader opens, and so shares this state.

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace test_driver {

/// What one clEnqueueNDRangeKernel was given. The local size is all zeros if it is left to the driver.
struct LaunchedRange {
    std::array<std::size_t, 3> offset{0, 0, 0}, size{1, 1, 1}, local{0, 0, 0};
    bool has_event = false;
    bool has_timestamps = false;
};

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
    /// Of the platform that has the devices. clwrap's quirks go by these.
    std::string platform_name = "Test platform";
    std::string platform_version = "OpenCL 1.2 test";
    std::string vendor = "Test vendor";

    /// Beside those that it always has. It answers the queries of Khronos, NVIDIA and AMD for a PCI address, and has
    /// cl_khr_create_command_queue, if they are named here.
    std::string more_extensions;
    /// The first device's 16 bytes, if not empty. Each further device adds 1 to the last of them.
    std::vector<unsigned char> uuid;
    /// The first device lies at 3b:1c.5 in this domain, and each further one on the next bus.
    unsigned pci_domain = 0;

    bool has_out_of_order_queues = false;
    bool has_profiling = true;
    bool has_svm = false;
    /// The one limit that a launch is held to. The device reports 256, whatever this is.
    std::size_t kernel_group_limit = 128;
    std::size_t max_items_in_a_row = 256;
    std::uint64_t nanoseconds_per_command = 1;
    /// If set, gives the nanoseconds of each launch, or 0 to refuse it. Launches then follow one another on `clock`.
    std::function<std::uint64_t(const LaunchedRange&)> launch_time;
    std::uint64_t clock = 0;

    /// Acts as a busy device: a command stays pending until the host waits for it, or keeps asking for its status.
    bool works_only_when_awaited = false;
    /// As Intel's CPU runtime: a blocking write of a buffer or an image returns once the host's bytes are copied aside.
    bool blocking_writes_return_early = false;
    /// As Mesa 25: once a command has failed, so does every later one of its queue.
    bool failure_ends_queue = false;
    /// As AMD: a failed event on a command's wait list fails it only if it is of another queue.
    bool ignores_failures_in_own_queue = false;
    /// As clvk.
    bool refuses_null_buffers = false;
    /// As Intel's GPU runtime for a binary without names: programs from binaries have types like `__opaque_ptr;8`.
    bool binaries_have_opaque_types = false;
    /// As NVIDIA: the sub-buffers of a buffer that has not been on the device get memory of their own.
    bool sub_buffers_need_resident_parent = false;
    /// As NVIDIA: a write takes the host's bytes within the call, whatever it waits for.
    bool writes_read_host_at_once = false;
    /// As NVIDIA: a kernel that has been given shared virtual memory no longer launches with a buffer.
    bool svm_parameter_takes_no_buffer = false;
    /// Programs also hold `kernel void idle(void)`. As on NVIDIA, that fails a build with `-cl-kernel-arg-info`, unless
    /// a macro has given it a parameter.
    bool has_parameterless_kernel = false;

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
    long queues_made = 0;
    long wait_list_entries = 0;
    /// Waits of the host for a command that had not ended.
    long host_waits = 0;
    /// Transfers, fills, copies, maps and unmaps, once for each buffer that they name.
    long uses_of_whole_buffers = 0;
    long uses_of_sub_buffers = 0;
    /// Sub-buffers that were freed while a newer one overlapped them, which crashes NVIDIA's driver.
    long sub_buffers_freed_early = 0;
    /// Freed addresses in a kernel's list of shared memory when it was launched. As on AMD, an empty list is refused.
    long stale_svm_pointers = 0;
    std::vector<std::intptr_t> context_properties;
    /// Of the newest queue that was made with a list of them.
    std::vector<std::uint64_t> queue_properties;
};

Control& control();

/// Sends `message` to the callback of the newest context.
void notify(const char* message);

/// The driver has no compiler. Every program holds this kernel, which multiplies each element that exists.
inline const char* const scale_code = "kernel void scale(global int* data, int factor) {}";

}  // namespace test_driver
