#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/base/handle.hpp"
#include "clwrap/impl/base/info.hpp"
#include "clwrap/impl/device/quirks.hpp"

CLWRAP_IMPL_BEGIN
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
        queue_properties = reader.value<cl_ulong>(CL_DEVICE_QUEUE_PROPERTIES);
        status = reader.status();

        // Deprecated or optional, so a refusal is no fault of the device.
        shares_memory = reader.value<cl_uint>(CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
        fp64 = reader.value<cl_ulong>(CL_DEVICE_DOUBLE_FP_CONFIG) != 0 || has_word(extensions, "cl_khr_fp64");
        if (status == CL_SUCCESS) platform_name = InfoReader(platform).text(CL_PLATFORM_NAME);
        quirks = quirks_of({platform_name, vendor, name, driver_version, type});
    }

    bool is_discrete_gpu() const noexcept { return type == DeviceType::gpu && !shares_memory; }
    /// Whether its queues can time commands, and the times are true.
    bool gives_times() const noexcept {
        return (queue_properties & CL_QUEUE_PROFILING_ENABLE) != 0 && !quirks.has_false_timestamps;
    }
    std::string description() const { return join({name, " (", device_type_name(type), ", ", platform_name, ")"}); }

    cl_device_id id;
    Handle<cl_device_id> sub_device;  // Root devices are not counted, and a 1.1 driver has no call to do so.
    cl_platform_id platform;
    cl_int status;  // Of the queries above.
    std::string name, vendor, version, driver_version, extensions, platform_name;
    DeviceType type;
    Quirks quirks;
    bool available, shares_memory, fp64;
    cl_uint compute_units;
    cl_command_queue_properties queue_properties;  // That its queues may have.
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

/// A UUID as 32 lower-case digits with the usual hyphens; empty if the driver gives none.
inline std::string uuid_of(const DeviceState& device) {
    if (!has_word(device.extensions, "cl_khr_device_uuid")) return {};
    const std::string bytes = InfoReader(device.id).bytes(newer::device_uuid);
    // Some drivers give all zeros, which identifies nothing.
    if (bytes.find_first_not_of('\0') == npos) return {};
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        append(text, {i == 4 || i == 6 || i == 8 || i == 10 ? "-" : "",
                      hexadecimal(static_cast<unsigned char>(bytes[i]), 2)});
    return lowered(text);
}

/// Such as "0000:3b:00.0"; empty if the driver gives none.
inline std::string pci_address_of(const DeviceState& device) {
    struct Address {
        cl_uint domain, bus, device, function;
    } at{};
    InfoReader reader(device.id);
    if (has_word(device.extensions, "cl_khr_pci_bus_info")) {
        at = reader.value<Address>(newer::device_pci_bus_info);
    } else if (has_word(device.extensions, "cl_nv_device_attribute_query")) {
        const auto slot = reader.value<cl_uint>(newer::device_pci_slot_nvidia);
        // Older drivers do not tell the domain.
        at = {InfoReader(device.id).value<cl_uint>(newer::device_pci_domain_nvidia),
              reader.value<cl_uint>(newer::device_pci_bus_nvidia), slot >> 3, slot & 7};
    } else if (has_word(device.extensions, "cl_amd_device_attribute_query")) {
        struct Topology {
            cl_uint kind;
            cl_uchar unused[17], bus, device, function;
        };
        constexpr cl_uint pci_express = 1;
        const auto topology = reader.value<Topology>(newer::device_topology_amd);
        if (topology.kind != pci_express) return {};
        at = {0, topology.bus, topology.device, topology.function};
    } else {
        return {};
    }
    if (reader.status() != CL_SUCCESS) return {};
    return lowered(join({hexadecimal(at.domain, at.domain > 0xFFFF ? 8 : 4), ":", hexadecimal(at.bus, 2), ":",
                         hexadecimal(at.device, 2), ".", hexadecimal(at.function, 1)}));
}

}  // namespace detail
CLWRAP_IMPL_END
