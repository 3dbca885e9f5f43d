#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clwrap/detail/function_ref.hpp"
#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/states.hpp"
#include "clwrap/info.hpp"

CLWRAP_NAMESPACE_BEGIN

/// The kinds of device.
enum class DeviceType {
    any,          ///< Every kind.
    cpu,          ///< The host's processor.
    gpu,          ///< A graphics processor, discrete or integrated.
    accelerator,  ///< Another processor that runs OpenCL C.
    custom,       ///< A device with built-in kernels only.
};

/// One OpenCL device, or a part of one.
class Device : public detail::Shared<detail::DeviceState>, public InfoQueries<Device> {
public:
    /// An empty object, to assign to later.
    Device() noexcept = default;
    /// Wraps `native`, and adds a reference if it is a sub-device.
    static Device retain(cl_device_id native);
    /// Wraps `native`, and takes over the caller's reference if it is a sub-device.
    static Device adopt(cl_device_id native);
    /// The OpenCL handle.
    cl_device_id native() const;

    /// The product name.
    std::string name() const;
    /// The maker's name.
    std::string vendor() const;
    /// The OpenCL version as the driver words it.
    std::string version() const;
    /// The driver's own version.
    std::string driver_version() const;
    /// The name of the device's platform. `Platform::of(device)` gives the platform itself.
    std::string platform_name() const;
    /// The hardware's UUID, as in `"d5f1a0c2-77b3-4e19-8c60-0123456789ab"`; empty where the driver gives none.
    std::string uuid() const;
    /// The PCI domain, bus, device and function, as in `"0000:3b:00.0"`; empty where the driver gives none.
    std::string pci_address() const;
    /// The kind of device; never `any`.
    DeviceType type() const;
    /// The number of cores or multiprocessors.
    unsigned compute_units() const;
    /// Bytes of global memory.
    std::uint64_t global_memory() const;
    /// Bytes of local memory for one work-group.
    std::uint64_t local_memory() const;
    /// Bytes in the largest buffer that the driver promises. Some grant more.
    std::uint64_t max_allocation() const;
    /// The most work-items in a group.
    std::size_t max_work_group_size() const;
    /// The most work-items in a group, along each of three dimensions.
    std::vector<std::size_t> max_work_item_sizes() const;
    /// Bytes to which a slice must be aligned to be a kernel argument without a copy.
    std::size_t slice_alignment() const;
    /// Whether host and device use the same memory.
    bool shares_host_memory() const;
    /// The names of all extensions.
    std::vector<std::string> extensions() const;
    /// Whether the device lists exactly this extension.
    bool has_extension(std::string_view extension) const;
    /// Whether kernels can use `double`.
    bool supports_fp64() const;
    /// Whether kernels can compute with `half`.
    bool supports_fp16() const;
    /// Whether there are images and samplers.
    bool supports_images() const;
    /// Whether programs can be made from SPIR-V.
    bool supports_spirv() const;
    /// Whether work-groups have sub-groups.
    bool supports_sub_groups() const;

    /// As many sub-devices of `units` compute units as fit. Throws UnsupportedError if the device cannot be split so.
    std::vector<Device> split_equally(unsigned units) const;
    /// One sub-device for each number of compute units. Fails as split_equally() does.
    std::vector<Device> split_by_counts(const std::vector<unsigned>& units) const;
    /// One sub-device for each `CL_DEVICE_AFFINITY_DOMAIN_...`, such as a NUMA node. Fails as split_equally() does.
    std::vector<Device> split_by_affinity(cl_device_affinity_domain domain) const;

    /// Whether both are the same device.
    friend bool operator==(const Device& a, const Device& b) { return a.native() == b.native(); }
    /// Whether they are different devices.
    friend bool operator!=(const Device& a, const Device& b) { return !(a == b); }
    /// Prints the name, the type and the platform.
    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Device& device) {
        return out << device.description();
    }

private:
    friend struct detail::Internals;
    friend class InfoQueries<Device>;
    static constexpr cl_uint first_query = CL_DEVICE_TYPE, last_query = 0x107F;
    detail::InfoSource info_source() const { return native(); }

    using Property = cl_device_partition_property;
    explicit Device(detail::Ref<detail::DeviceState> state) noexcept : Shared(std::move(state)) {}

    std::string description() const;

    std::vector<Device> split(const char* how, const std::vector<Property>& properties) const;
};

/// One installed driver.
class Platform : public InfoQueries<Platform> {
public:
    /// Wraps `native`. Platforms are not counted, so this is the same as adopt().
    static Platform retain(cl_platform_id native);
    /// Wraps `native`.
    static Platform adopt(cl_platform_id native);
    /// The platform that `device` belongs to.
    static Platform of(const Device& device);
    /// The OpenCL handle.
    cl_platform_id native() const noexcept { return id_; }

    /// The driver's name.
    std::string name() const;
    /// The maker's name.
    std::string vendor() const;
    /// The OpenCL version as the driver words it.
    std::string version() const;
    /// Whether the platform lists exactly this extension.
    bool has_extension(std::string_view extension) const;
    /// The platform's devices of one type; empty if it has none, or fails.
    std::vector<Device> devices(DeviceType type = DeviceType::any) const;
    /// An extension's function, as the pointer type `Function`. Throws UnsupportedError if there is none.
    /// Some drivers give an address for anything, so ask Device::has_extension() first.
    template <class Function>
    Function extension_function(const std::string& function) const {
        return reinterpret_cast<Function>(extension_address(function));
    }

    /// Whether both are the same platform.
    friend bool operator==(const Platform& a, const Platform& b) noexcept { return a.id_ == b.id_; }
    /// Whether they are different platforms.
    friend bool operator!=(const Platform& a, const Platform& b) noexcept { return a.id_ != b.id_; }

private:
    friend class InfoQueries<Platform>;
    static constexpr cl_uint first_query = CL_PLATFORM_PROFILE, last_query = 0x09FF;
    detail::InfoSource info_source() const { return native(); }

    explicit Platform(cl_platform_id id) noexcept : id_(id) {}

    void* extension_address(const std::string& function) const;

    cl_platform_id id_;
};

/// Every installed platform; empty when there is no driver.
std::vector<Platform> platforms();

/// The devices of one type on all platforms, in the drivers' order. A platform that fails is passed over.
std::vector<Device> devices(DeviceType type = DeviceType::any);

/// One device's part of a range.
struct Share {
    Device device;       ///< The device that gets it.
    std::size_t offset;  ///< The first element.
    std::size_t count;   ///< The number of elements; may be 0.
};

/// Cuts `count` elements into one share a device, in proportion to `weights`, or equally without them.
///
/// Shares start at multiples of `alignment` elements. By default that is one at which a slice of any element type
/// is a kernel argument without a copy on all the devices. Throws ArgumentError without devices, or for unusable
/// weights.
std::vector<Share> partition(std::size_t count, const std::vector<Device>& devices, std::vector<double> weights = {},
                             std::size_t alignment = 0);

namespace detail {

std::vector<double> measure_weights(const std::vector<Device>& devices, FunctionRef<void(const Device&)> work);

}  // namespace detail

/// Weights for partition(), which sum to 1, from how fast each device does the same work.
///
/// `work(device)` must return when the work is done. It runs once to warm up, and the best of three more runs counts.
template <class Work>
std::vector<double> measure_weights(const std::vector<Device>& devices, Work&& work) {
    return detail::measure_weights(devices, [&](const Device& device) { work(device); });
}

CLWRAP_NAMESPACE_END
