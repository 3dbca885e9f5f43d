#pragma once

// The drivers that the test driver can pose as. It takes their names, and so gets clwrap's quirks for them.

#include "control.hpp"

namespace test_driver {

struct Vendor {
    const char* platform_name;
    const char* name;
    Control::Devices devices;
};

inline constexpr Vendor unknown_vendor{"Test platform", "Test vendor", Control::Devices::cpu};
inline constexpr Vendor pocl{"Portable Computing Language", "The pocl project", Control::Devices::cpu};
inline constexpr Vendor intel_cpu{"Intel(R) OpenCL", "Intel(R) Corporation", Control::Devices::cpu};
inline constexpr Vendor intel_gpu{"Intel(R) OpenCL Graphics", "Intel(R) Corporation", Control::Devices::two_gpus};
inline constexpr Vendor amd{"AMD Accelerated Parallel Processing", "Advanced Micro Devices, Inc.",
                            Control::Devices::two_gpus};
inline constexpr Vendor nvidia{"NVIDIA CUDA", "NVIDIA Corporation", Control::Devices::two_gpus};
inline constexpr Vendor rusticl{"rusticl", "Mesa/X.org", Control::Devices::cpu};
inline constexpr Vendor pocl_on_cuda{pocl.platform_name, nvidia.name, Control::Devices::two_gpus};
inline constexpr Vendor apple_silicon{"Apple", "Apple", Control::Devices::two_gpus};
inline constexpr Vendor clvk{"clvk", "Test vendor", Control::Devices::two_gpus};
inline constexpr Vendor on_direct3d{"OpenCLOn12", "Microsoft", Control::Devices::two_gpus};
inline constexpr Vendor all_vendors[] = {unknown_vendor, pocl, intel_cpu, intel_gpu, amd, nvidia, rusticl};

/// Holds for the contexts that are made from here on.
inline void pose_as(const Vendor& vendor) {
    control().platform_name = vendor.platform_name;
    control().vendor = vendor.name;
    control().devices = vendor.devices;
}

inline void offer_shared_memory() {
    control().version = control().platform_version = "OpenCL 2.0 test";
    control().has_svm = true;
}

}  // namespace test_driver
