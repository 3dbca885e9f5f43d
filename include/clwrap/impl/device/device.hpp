#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

#include "clwrap/impl/base/handle.hpp"
#include "clwrap/impl/base/info.hpp"
#include "clwrap/impl/base/shared.hpp"

CLWRAP_NAMESPACE_BEGIN

/// The kinds of device.
enum class DeviceType {
    any,          ///< Every kind.
    cpu,          ///< The host's processor.
    gpu,          ///< A graphics processor, discrete or integrated.
    accelerator,  ///< Another processor that runs OpenCL C.
    custom,       ///< A device with built-in kernels only.
};

namespace detail {

inline const char* device_type_name(DeviceType type) noexcept {
    constexpr const char* names[] = {"any", "cpu", "gpu", "accelerator", "custom"};
    return names[static_cast<int>(type)];
}

// Oclgrind claims every type at once. It runs on the host, so the CPU bit decides.
inline DeviceType device_type_of(cl_device_type bits) noexcept {
    if ((bits & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;
    if ((bits & CL_DEVICE_TYPE_GPU) != 0) return DeviceType::gpu;
    return (bits & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? DeviceType::accelerator : DeviceType::custom;
}

/// 120 for "OpenCL 1.2 ..." or "OpenCL C 1.2 ..."; 0 if there is no such number.
inline int version_number(std::string_view text) noexcept {
    const std::size_t dot = text.find('.');
    if (dot == npos || dot == 0 || dot + 1 == text.size() || !is_digit(text[dot - 1]) || !is_digit(text[dot + 1]))
        return 0;
    return (text[dot - 1] - '0') * 100 + (text[dot + 1] - '0') * 10;
}

/// What picks, launches and messages need to know of a device, asked once.
struct DeviceState final : Counted {
    static constexpr const char* kind = "Device";

    explicit DeviceState(cl_device_id native) : id(native) {
        InfoReader reader(id);
        name = reader.text(CL_DEVICE_NAME);
        vendor = reader.text(CL_DEVICE_VENDOR);
        version = reader.text(CL_DEVICE_VERSION);
        driver_version = reader.text(CL_DRIVER_VERSION);
        extensions = reader.text(CL_DEVICE_EXTENSIONS);
        platform = reader.value<cl_platform_id>(CL_DEVICE_PLATFORM);
        type = device_type_of(reader.value<cl_device_type>(CL_DEVICE_TYPE));
        available = reader.value<cl_uint>(CL_DEVICE_AVAILABLE) != CL_FALSE;
        compute_units = reader.value<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS);
        global_memory = reader.value<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE);
        local_memory = reader.value<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
        max_allocation = reader.value<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
        max_group = reader.value<std::size_t>(CL_DEVICE_MAX_WORK_GROUP_SIZE);
        alignment = reader.value<cl_uint>(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
        if (alignment == 0) alignment = 1;
        reader.bytes(CL_DEVICE_MAX_WORK_ITEM_SIZES).copy(reinterpret_cast<char*>(max_items), sizeof max_items);
        status = reader.status();
        // Deprecated or optional, so a refusal is no fault of the device.
        shares_memory = reader.value<cl_uint>(CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
        fp64 = reader.value<cl_ulong>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0 || has_word(extensions, "cl_khr_fp64");
        if (status == CL_SUCCESS) platform_name = InfoReader(platform).text(CL_PLATFORM_NAME);
 quirks = {is_pocl(), contains(vendor, "NVIDIA"), is_rusticl(), type == DeviceType::gpu && starts_with(platform_name, "Intel")};
    }

    bool is_oclgrind() const noexcept { return starts_with(name, "Oclgrind"); }
    bool is_rusticl() const noexcept { return equal(platform_name, "rusticl"); }
    bool is_pocl() const noexcept { return contains(platform_name, "Portable Computing Language"); }
    bool is_intel_cpu() const noexcept { return type == DeviceType::cpu && starts_with(platform_name, "Intel(R)"); }
    bool is_discrete_gpu() const noexcept { return type == DeviceType::gpu && !shares_memory; }
    std::string description() const {
        return join({name, " (", device_type_name(type), ", ", platform_name, ")"});
    }

    struct { bool linker_needs_argument_info_flag, argument_info_breaks_parameterless_kernels, gives_no_warnings, guesses_types_without_source; } quirks{};
    cl_device_id id;
    Handle<cl_device_id> sub_device;  // Root devices are not counted, and a 1.1 driver has no call to do so.
    cl_platform_id platform;
    cl_int status;  // Of the queries above.
    std::string name, vendor, version, driver_version, extensions, platform_name;
    DeviceType type;
    bool available, shares_memory, fp64;
    cl_uint compute_units;
    std::uint64_t global_memory, local_memory, max_allocation;
    std::size_t max_group, max_items[3] = {1, 1, 1};
    std::size_t alignment;  // Of a sub-buffer, in bytes.
};

inline UnsupportedError unsupported(const DeviceState& device, Pieces feature) {
    return {CL_INVALID_OPERATION, join({"device '", device.name, "' does not support ", join(feature)})};
}

inline Ref<DeviceState> wrap_device(cl_device_id native, bool adopt) {
    require_native(native);
    const bool counted = InfoReader(native).value<cl_device_id>(CL_DEVICE_PARENT_DEVICE) != nullptr;
    Handle<cl_device_id> sub_device;
    if (counted) sub_device = adopt ? adopted(native) : retained(native);
    Ref<DeviceState> state = new DeviceState(native);
    state->sub_device = std::move(sub_device);
    check(state->status, "querying a device");
    return state;
}

}  // namespace detail

/// One OpenCL device, or a part of one.
class Device : public detail::Shared<detail::DeviceState> {
public:
    /// An empty object, to assign to later.
    Device() noexcept = default;
    /// Wraps `native`, and adds a reference if it is a sub-device.
    static Device retain(cl_device_id native) { return Device(detail::wrap_device(native, false)); }
    /// Wraps `native`, and takes over the caller's reference if it is a sub-device.
    static Device adopt(cl_device_id native) { return Device(detail::wrap_device(native, true)); }
    /// The OpenCL handle.
    cl_device_id native() const { return state().id; }

    /// The product name.
    std::string name() const { return state().name; }
    /// The maker's name.
    std::string vendor() const { return state().vendor; }
    /// The OpenCL version as the driver words it.
    std::string version() const { return state().version; }
    /// The driver's own version.
    std::string driver_version() const { return state().driver_version; }
    /// The name of the device's platform. `Platform::of(device)` gives the platform itself.
    std::string platform_name() const { return state().platform_name; }
    /// The kind of device; never `any`.
    DeviceType type() const { return state().type; }
    /// The number of cores or multiprocessors.
    unsigned compute_units() const { return state().compute_units; }
    /// Bytes of global memory.
    std::uint64_t global_memory() const { return state().global_memory; }
    /// Bytes of local memory for one work-group.
    std::uint64_t local_memory() const { return state().local_memory; }
    /// Bytes in the largest buffer that the driver promises. Some grant more.
    std::uint64_t max_allocation() const { return state().max_allocation; }
    /// The most work-items in a group.
    std::size_t max_work_group_size() const { return state().max_group; }
    /// The most work-items in a group, along each of three dimensions.
    std::vector<std::size_t> max_work_item_sizes() const { return {state().max_items, state().max_items + 3}; }
    /// Bytes to which a slice must be aligned to be a kernel argument.
    std::size_t slice_alignment() const { return state().alignment; }
    /// Whether host and device use the same memory.
    bool shares_host_memory() const { return state().shares_memory; }
    /// The names of all extensions.
    std::vector<std::string> extensions() const {
        std::vector<std::string> names;
        for (std::string_view rest = state().extensions; !rest.empty();) {
            const std::string_view next = detail::take_until(rest, ' ');
            if (!next.empty()) names.emplace_back(next);
        }
        return names;
    }
    /// Whether the device lists exactly this extension.
    bool has_extension(std::string_view extension) const { return detail::has_word(state().extensions, extension); }
    /// Whether kernels can use `double`.
    bool supports_fp64() const { return state().fp64; }
    /// Whether kernels can compute with `half`.
    bool supports_fp16() const { return has_extension("cl_khr_fp16"); }
    /// Whether there are images and samplers.
    bool supports_images() const { return info<bool>(CL_DEVICE_IMAGE_SUPPORT); }
    /// Whether programs can be made from SPIR-V.
    bool supports_spirv() const {
        return detail::contains(optional().text(detail::newer::device_il_version), "SPIR-V");
    }
    /// Whether work-groups have sub-groups.
    bool supports_sub_groups() const {
        return optional().value<cl_uint>(detail::newer::device_max_sub_groups) != 0 ||
               has_extension("cl_khr_subgroups");
    }
    /// Any other `CL_DEVICE_...` value, as a number, a struct, `bool`, `std::string` or `std::vector`.
    /// Throws ArgumentError if `T` has the wrong size.
    template <class T>
    T info(cl_device_info what) const {
        return detail::query<T>(native(), what);
    }

    /// As many sub-devices of `units` compute units as fit. Throws UnsupportedError if the device cannot be split so.
    std::vector<Device> split_equally(unsigned units) const {
        return split("equally", {CL_DEVICE_PARTITION_EQUALLY, static_cast<Property>(units), 0});
    }
    /// One sub-device for each number of compute units. Fails as split_equally() does.
    std::vector<Device> split_by_counts(const std::vector<unsigned>& units) const {
        std::vector<Property> properties(units.size() + 3, 0);
        properties[0] = CL_DEVICE_PARTITION_BY_COUNTS;
        for (std::size_t i = 0; i < units.size(); ++i) properties[i + 1] = static_cast<Property>(units[i]);
        return split("by counts", properties);
    }
    /// One sub-device for each `CL_DEVICE_AFFINITY_DOMAIN_...`, such as a NUMA node. Fails as split_equally() does.
    std::vector<Device> split_by_affinity(cl_device_affinity_domain domain) const {
        return split("by affinity", {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, static_cast<Property>(domain), 0});
    }

    /// Whether both are the same device.
    friend bool operator==(const Device& a, const Device& b) { return a.native() == b.native(); }
    /// Whether they are different devices.
    friend bool operator!=(const Device& a, const Device& b) { return !(a == b); }
    /// Prints the name, the type and the platform.
    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Device& device) {
        return out << device.state().description();
    }

private:
    friend struct detail::Internals;
    using Property = cl_device_partition_property;
    explicit Device(detail::Ref<detail::DeviceState> state) noexcept : Shared(std::move(state)) {}

    // A driver refuses the queries of versions after its own, which reads as zero or empty.
    detail::InfoReader optional() const { return detail::InfoReader(native()); }

    std::vector<Device> split(const char* how, const std::vector<Property>& properties) const {
        bool offered = false;
        for (const Property way : info<std::vector<Property>>(CL_DEVICE_PARTITION_PROPERTIES))
            offered = offered || way == properties[0];
        if (!offered) detail::throw_or_abort(detail::unsupported(state(), {"being split ", how}));
        cl_uint count = 0;
        cl_int code = detail::driver().CreateSubDevices(native(), properties.data(), 0, nullptr, &count);
        std::vector<cl_device_id> ids(count);
        if (code == CL_SUCCESS)
            code = detail::driver().CreateSubDevices(native(), properties.data(), count, ids.data(), nullptr);
        if (code != CL_SUCCESS) {
            detail::throw_driver_error(code, {"splitting the ", compute_units(), " compute units of '", name(), "' ", how});
        }
        std::vector<detail::Handle<cl_device_id>> handles(ids.begin(), ids.end());
        std::vector<Device> parts;
        for (detail::Handle<cl_device_id>& handle : handles) {
            parts.push_back(Device(new detail::DeviceState(handle.get())));
            parts.back().state().sub_device = std::move(handle);
            detail::check(parts.back().state().status, "querying a sub-device");
        }
        return parts;
    }
};

CLWRAP_NAMESPACE_END
