#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clwrap/impl/device/device_state.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API Device Device::retain(cl_device_id native) { return Device(detail::wrap_device(native, false)); }

CLWRAP_API Device Device::adopt(cl_device_id native) { return Device(detail::wrap_device(native, true)); }

CLWRAP_API cl_device_id Device::native() const { return state().id; }

CLWRAP_API std::string Device::name() const { return state().name; }

CLWRAP_API std::string Device::vendor() const { return state().vendor; }

CLWRAP_API std::string Device::version() const { return state().version; }

CLWRAP_API std::string Device::driver_version() const { return state().driver_version; }

CLWRAP_API std::string Device::platform_name() const { return state().platform_name; }

CLWRAP_API std::string Device::uuid() const { return detail::uuid_of(state()); }

CLWRAP_API std::string Device::pci_address() const { return detail::pci_address_of(state()); }

CLWRAP_API DeviceType Device::type() const { return state().type; }

CLWRAP_API unsigned Device::compute_units() const { return state().compute_units; }

CLWRAP_API std::uint64_t Device::global_memory() const { return state().global_memory; }

CLWRAP_API std::uint64_t Device::local_memory() const { return state().local_memory; }

CLWRAP_API std::uint64_t Device::max_allocation() const { return state().max_allocation; }

CLWRAP_API std::size_t Device::max_work_group_size() const { return state().max_group; }

CLWRAP_API std::vector<std::size_t> Device::max_work_item_sizes() const {
    return {state().max_items, state().max_items + 3};
}

CLWRAP_API std::size_t Device::slice_alignment() const { return state().alignment; }

CLWRAP_API bool Device::shares_host_memory() const { return state().shares_memory; }

CLWRAP_API std::vector<std::string> Device::extensions() const {
    std::vector<std::string> names;
    for (std::string_view rest = state().extensions; !rest.empty();) {
        const std::string_view next = detail::take_until(rest, ' ');
        if (!next.empty()) names.emplace_back(next);
    }
    return names;
}

CLWRAP_API bool Device::has_extension(std::string_view extension) const {
    return detail::has_word(state().extensions, extension);
}

CLWRAP_API bool Device::supports_fp64() const { return state().fp64; }

CLWRAP_API bool Device::supports_fp16() const { return has_extension("cl_khr_fp16"); }

CLWRAP_API bool Device::supports_images() const { return info<bool>(CL_DEVICE_IMAGE_SUPPORT); }

CLWRAP_API bool Device::supports_spirv() const {
    // A driver refuses the queries of versions after its own, which the reader gives as empty or zero.
    return detail::contains(detail::InfoReader(native()).text(detail::newer::device_il_version), "SPIR-V");
}

CLWRAP_API bool Device::supports_sub_groups() const {
    return detail::InfoReader(native()).value<cl_uint>(detail::newer::device_max_sub_groups) != 0 ||
           has_extension("cl_khr_subgroups");
}

CLWRAP_API std::vector<Device> Device::split_equally(unsigned units) const {
    return split("equally", {CL_DEVICE_PARTITION_EQUALLY, static_cast<Property>(units), 0});
}

CLWRAP_API std::vector<Device> Device::split_by_counts(const std::vector<unsigned>& units) const {
    std::vector<Property> properties(units.size() + 3, 0);
    properties[0] = CL_DEVICE_PARTITION_BY_COUNTS;
    for (std::size_t i = 0; i < units.size(); ++i) properties[i + 1] = static_cast<Property>(units[i]);
    return split("by counts", properties);
}

CLWRAP_API std::vector<Device> Device::split_by_affinity(cl_device_affinity_domain domain) const {
    return split("by affinity", {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, static_cast<Property>(domain), 0});
}

CLWRAP_API std::string Device::description() const { return state().description(); }

CLWRAP_API std::vector<Device> Device::split(const char* how, const std::vector<Property>& properties) const {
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

CLWRAP_IMPL_END
