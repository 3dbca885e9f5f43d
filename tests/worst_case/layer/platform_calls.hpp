#pragma once

// One platform with two discrete GPUs, and contexts.

#include "calls.hpp"

namespace worst_case {

constexpr std::size_t sub_buffer_alignment = 512;

inline cl_platform_id the_platform() {
    static auto* const only = new Handle;
    return reinterpret_cast<cl_platform_id>(only);
}

inline const std::array<cl_device_id, 2>& the_devices() {
    static const std::array<cl_device_id, 2> both{publish(std::make_shared<Device>(), nullptr),
                                                  publish(std::make_shared<Device>(), nullptr)};
    return both;
}

inline void get_platform_ids(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    if (room != 0 && platforms != nullptr) platforms[0] = the_platform();
    if (count != nullptr) *count = 1;
}

/// The version stays PoCL's, since tests go by that for what its compiler lacks.
inline void get_platform_info(cl_platform_id, cl_platform_info name, std::size_t room, void* value,
                              std::size_t* needed) {
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_PLATFORM_NAME: return answer.text(settings().platform);
        case CL_PLATFORM_VENDOR: return answer.text(settings().vendor);
        case CL_PLATFORM_EXTENSIONS: return answer.text("cl_khr_icd");
        case CL_PLATFORM_ICD_SUFFIX_KHR: return answer.text("WORST");
        default: check(pocl().clGetPlatformInfo(pocl().platform, name, room, value, needed));
    }
}

inline void* get_extension_function(cl_platform_id, const char*) { return nullptr; }

inline void get_device_ids(cl_platform_id, cl_device_type type, cl_uint room, cl_device_id* devices, cl_uint* count) {
    require((type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)) != 0, CL_DEVICE_NOT_FOUND);
    const cl_uint found = type == CL_DEVICE_TYPE_DEFAULT ? 1 : 2;
    if (devices != nullptr) std::copy_n(the_devices().begin(), std::min(room, found), devices);
    if (count != nullptr) *count = found;
}

/// Those of PoCL's extensions that only add to the kernel language, and so need nothing of the layer.
inline std::string language_extensions() {
    std::istringstream all(pocl().device_info<std::array<char, 8192>>(CL_DEVICE_EXTENSIONS).data());
    std::string kept;
    for (std::string word; all >> word;) {
        for (const char* part : {"_atomics", "_fp", "_byte_addressable_store", "_3d_image_writes"}) {
            if (word.find(part) != std::string::npos) kept += word + " ";
        }
    }
    return kept;
}

inline void get_device_info(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                            std::size_t* needed) {
    get<Device>(device);
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_DEVICE_TYPE: return answer.one<cl_device_type>(CL_DEVICE_TYPE_GPU);
        case CL_DEVICE_NAME: return answer.text(settings().device);
        case CL_DEVICE_VENDOR: return answer.text(settings().vendor);
        case CL_DEVICE_VERSION: return answer.text("OpenCL 3.0 worst case");
        case CL_DEVICE_PLATFORM: return answer.one(the_platform());
        case CL_DEVICE_EXTENSIONS: return answer.text(language_extensions());
        case CL_DEVICE_IL_VERSION: return answer.text("");
        case CL_DEVICE_MEM_BASE_ADDR_ALIGN: return answer.one<cl_uint>(8 * sub_buffer_alignment);
        case CL_DEVICE_QUEUE_PROPERTIES:
            return answer.one<cl_bitfield>(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE);
        case CL_DEVICE_PARTITION_PROPERTIES: return answer.one<cl_device_partition_property>(0);
        case CL_DEVICE_VENDOR_ID:
        case CL_DEVICE_HOST_UNIFIED_MEMORY:
        case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        case CL_DEVICE_PARTITION_MAX_SUB_DEVICES: return answer.one<cl_uint>(0);
        default: check(pocl().clGetDeviceInfo(pocl().device, name, room, value, needed));
    }
}

inline void create_sub_devices(cl_device_id, const cl_device_partition_property*, cl_uint, cl_device_id*, cl_uint*) {
    throw Refusal{CL_INVALID_VALUE};
}

inline void keep_device(cl_device_id device) { get<Device>(device); }

inline cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                                 void (*)(const char*, const void*, std::size_t, void*), void*, cl_int*) {
    require(count != 0 && devices != nullptr, CL_INVALID_VALUE);
    const auto context = std::make_shared<Context>();
    for (cl_uint i = 0; i < count; ++i) {
        if (std::count(devices, devices + i, devices[i]) == 0)
            context->devices.push_back(native(get<Device>(devices[i])));
    }
    if (properties != nullptr) {
        const cl_context_properties* end = properties;
        for (; *end != 0; end += 2)
            require(*end == CL_CONTEXT_PLATFORM || *end == CL_CONTEXT_INTEROP_USER_SYNC, CL_INVALID_PROPERTY);
        context->properties.assign(properties, end + 1);
    }
    return publish(context, nullptr);
}

inline void get_context_info(cl_context given, cl_context_info name, std::size_t room, void* value,
                             std::size_t* needed) {
    const auto context = get<Context>(given);
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_CONTEXT_REFERENCE_COUNT: return answer.one(context->references);
        case CL_CONTEXT_NUM_DEVICES: return answer.one(static_cast<cl_uint>(context->devices.size()));
        case CL_CONTEXT_DEVICES: return answer.list(context->devices);
        case CL_CONTEXT_PROPERTIES: return answer.list(context->properties);
        default: throw Refusal{CL_INVALID_VALUE};
    }
}

inline void add_platform_calls() {
    WORST_CASE_CALL(clGetPlatformIDs, get_platform_ids);
    WORST_CASE_CALL(clGetPlatformInfo, get_platform_info);
    WORST_CASE_CALL(clGetExtensionFunctionAddressForPlatform, get_extension_function);
    WORST_CASE_CALL(clGetDeviceIDs, get_device_ids);
    WORST_CASE_CALL(clGetDeviceInfo, get_device_info);
    WORST_CASE_CALL(clCreateSubDevices, create_sub_devices);
    WORST_CASE_CALL(clRetainDevice, keep_device);
    WORST_CASE_CALL(clReleaseDevice, keep_device);
    WORST_CASE_CALL(clCreateContext, create_context);
    WORST_CASE_CALL(clGetContextInfo, get_context_info);
    WORST_CASE_CALL(clRetainContext, retain<Context>);
    WORST_CASE_CALL(clReleaseContext, release<Context>);
}

}  // namespace worst_case
