#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "clwrap/impl/analysis/telling_names.hpp"
#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/device/device_state.hpp"
#include "clwrap/impl/program/flags.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// An entry of the lists that a device of OpenCL 3.0 gives.
struct NameAndVersion {
    cl_uint version;
    char name[64];
};

inline List<NameAndVersion> listed_by(const DeviceState& device, cl_uint query) {
    const std::string bytes = InfoReader(device.id).bytes(query);
    List<NameAndVersion> entries(bytes.size() / sizeof(NameAndVersion));
    if (!entries.empty()) std::memcpy(entries.data(), bytes.data(), entries.size() * sizeof(NameAndVersion));
    return entries;
}

inline bool compiles_language(const DeviceState& device, int version) {
    // A 3.0 device lists its versions, and may leave out 2.0. An older one has all up to its own.
    const List<NameAndVersion> listed = listed_by(device, newer::device_c_all_versions);
    if (listed.empty()) return version <= version_number(InfoReader(device.id).text(CL_DEVICE_OPENCL_C_VERSION));
    const auto is_it = [&](const NameAndVersion& entry) {
        return static_cast<int>((entry.version >> 22) * 100 + (entry.version >> 12 & 0x3FF) * 10) == version;
    };
    return listed.find_if(is_it) != nullptr;
}

/// The optional parts of OpenCL C 3.0 that a device has, such as `__opencl_c_subgroups`, separated by spaces.
inline std::string language_features(const DeviceState& device) {
    constexpr cl_uint device_c_features = 0x106F;
    std::string names;
    for (const NameAndVersion& entry : listed_by(device, device_c_features)) {
        std::string_view name(entry.name, sizeof entry.name);
        append_item(names, " ", {take_until(name, '\0')});
    }
    return names;
}

/// Why the compiler does not know a built-in `name`, if that is for want of a newer language or of a feature; else
/// empty.
inline std::string why_unknown(std::string_view name, const DeviceState& device, std::string_view flags) {
    struct Need {
        std::string_view patterns;
        std::string_view feature;  // Empty if every newer language has it. An extension needs no newer language.
    };
    constexpr Need needs[] = {
        {"work_group_barrier get_global_linear_id get_local_linear_id get_enqueued_local_size ctz atomic_int "
         "atomic_uint atomic_float atomic_flag* atomic_init atomic_work_item_fence memory_order* memory_scope*",
         ""},
        {"atomic_fetch_* atomic_load atomic_store atomic_exchange atomic_compare_exchange_*",
         "__opencl_c_atomic_order_seq_cst"},
        {"work_group_all work_group_any work_group_broadcast work_group_reduce_* work_group_scan_*",
         "__opencl_c_work_group_collective_functions"},
        {"to_global to_local to_private get_fence generic __generic", "__opencl_c_generic_address_space"},
        {"enqueue_kernel get_default_queue queue_t ndrange_*", "__opencl_c_device_enqueue"},
        {"pipe read_pipe write_pipe reserve_id_t", "__opencl_c_pipes"},
        {"sub_group_shuffle_up sub_group_shuffle_down", "cl_khr_subgroup_shuffle_relative"},
        {"sub_group_shuffle*", "cl_khr_subgroup_shuffle"},
        {"sub_group_ballot* sub_group_broadcast_first", "cl_khr_subgroup_ballot"},
        {"sub_group_all sub_group_any sub_group_barrier sub_group_broadcast sub_group_reduce_* sub_group_scan_* "
         "get_sub_group_* get_num_sub_groups get_max_sub_group_size",
         "__opencl_c_subgroups"},
        {"intel_sub_group_*", "cl_intel_subgroups"},
        {"half half2 half3 half4 half8 half16 convert_half*", "cl_khr_fp16"},
        {"double double2 double3 double4 double8 double16 convert_double*", "cl_khr_fp64"},
    };
    const bool has_3 = compiles_language(device, 300), has_2 = compiles_language(device, 200);
    const bool is_explicit_atomic = starts_with(name, "atomic_") && ends_with(name, "_explicit");
    for (const Need& need : needs) {
        if (!is_explicit_atomic && !matches_any(need.patterns, name)) continue;
        const bool is_extension = starts_with(need.feature, "cl_");
        const bool has_feature = is_extension ? has_word(device.extensions, need.feature)
                                 : has_3 ? need.feature.empty() || has_word(language_features(device), need.feature)
                                         : has_2;
        // NVIDIA builds some functions under 3.0 without listing their feature, so the language is named in any case.
        std::string wanted;
        if (!is_extension && is_opencl_c_1(flags) && (has_2 || has_3))
            wanted = join({"a newer OpenCL C, from BuildOptions().language_version(", has_3 ? 3 : 2, ", 0)"});
        if (!has_feature)
            append_item(
                wanted, ", and ",
                {need.feature.empty() ? "OpenCL C 2.0" : need.feature, ", a feature that '", device.name, "' lacks"});
        return wanted.empty() ? wanted : join({"'", name, "' needs ", wanted});
    }
    return {};
}

}  // namespace detail
CLWRAP_IMPL_END
