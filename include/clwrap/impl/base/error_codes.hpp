#pragma once

#include <string>
#include <string_view>

#include "clwrap/error.hpp"
#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

struct ErrorCode {
    cl_int code;
    const char* name;
    const char* meaning;
};

// Where a vendor and Khronos share a number, the Khronos name stands.
inline constexpr ErrorCode error_codes[] = {
    {0, "CL_SUCCESS", "no error"},
    {-1, "CL_DEVICE_NOT_FOUND", "no device of the requested type exists"},
    {-2, "CL_DEVICE_NOT_AVAILABLE", "the device is busy or switched off"},
    {-3, "CL_COMPILER_NOT_AVAILABLE", "the driver has no compiler for this device"},
    {-4, "CL_MEM_OBJECT_ALLOCATION_FAILURE", "the device has no memory left for a buffer or image"},
    {-5, "CL_OUT_OF_RESOURCES", "the device ran out of resources, or a kernel touched memory that is not its own"},
    {-6, "CL_OUT_OF_HOST_MEMORY", "the driver ran out of host memory"},
    {-7, "CL_PROFILING_INFO_NOT_AVAILABLE", "the command was not timed, or has not finished"},
    {-8, "CL_MEM_COPY_OVERLAP", "the source and destination of a copy overlap"},
    {-9, "CL_IMAGE_FORMAT_MISMATCH", "the two images have different formats"},
    {-10, "CL_IMAGE_FORMAT_NOT_SUPPORTED", "the device does not support this image format"},
    {-11, "CL_BUILD_PROGRAM_FAILURE", "the program did not build"},
    {-12, "CL_MAP_FAILURE", "the memory could not be mapped to the host"},
    {-13, "CL_MISALIGNED_SUB_BUFFER_OFFSET", "a sub-buffer starts at an offset that the device cannot align"},
    {-14, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", "an event that the command waited for has failed"},
    {-15, "CL_COMPILE_PROGRAM_FAILURE", "the program did not compile"},
    {-16, "CL_LINKER_NOT_AVAILABLE", "the driver has no linker for this device"},
    {-17, "CL_LINK_PROGRAM_FAILURE", "the program did not link"},
    {-18, "CL_DEVICE_PARTITION_FAILED", "the device could not be split this way"},
    {-19, "CL_KERNEL_ARG_INFO_NOT_AVAILABLE", "the driver kept no information on the kernel's parameters"},
    {-30, "CL_INVALID_VALUE", "a value passed to the driver is out of range"},
    {-31, "CL_INVALID_DEVICE_TYPE", "the device type is unknown"},
    {-32, "CL_INVALID_PLATFORM", "the platform handle is not valid"},
    {-33, "CL_INVALID_DEVICE", "the device is not valid, or not part of this context"},
    {-34, "CL_INVALID_CONTEXT", "the context is not valid, or the objects belong to different contexts"},
    {-35, "CL_INVALID_QUEUE_PROPERTIES", "the device does not support these queue properties"},
    {-36, "CL_INVALID_COMMAND_QUEUE", "the queue is not valid, often after a kernel has crashed"},
    {-37, "CL_INVALID_HOST_PTR", "the host pointer does not agree with the memory flags"},
    {-38, "CL_INVALID_MEM_OBJECT", "the buffer or image is not valid"},
    {-39, "CL_INVALID_IMAGE_FORMAT_DESCRIPTOR", "the image format is malformed"},
    {-40, "CL_INVALID_IMAGE_SIZE", "the device does not support an image of this size"},
    {-41, "CL_INVALID_SAMPLER", "the sampler is not valid"},
    {-42, "CL_INVALID_BINARY", "the binary is damaged, or was made for another device"},
    {-43, "CL_INVALID_BUILD_OPTIONS", "the compiler does not accept the build options"},
    {-44, "CL_INVALID_PROGRAM", "the program is not valid"},
    {-45, "CL_INVALID_PROGRAM_EXECUTABLE", "the program has not been built for this device"},
    {-46, "CL_INVALID_KERNEL_NAME", "the program has no kernel of this name"},
    {-47, "CL_INVALID_KERNEL_DEFINITION", "the kernel's parameters differ between devices"},
    {-48, "CL_INVALID_KERNEL", "the kernel is not valid"},
    {-49, "CL_INVALID_ARG_INDEX", "the kernel has no parameter at this index"},
    {-50, "CL_INVALID_ARG_VALUE", "an argument's value does not suit its parameter"},
    {-51, "CL_INVALID_ARG_SIZE", "an argument's size differs from its parameter's"},
    {-52, "CL_INVALID_KERNEL_ARGS", "not all arguments of the kernel are set"},
    {-53, "CL_INVALID_WORK_DIMENSION", "a launch needs 1 to 3 dimensions"},
    {-54, "CL_INVALID_WORK_GROUP_SIZE", "the local size does not suit the global size, the kernel or the device"},
    {-55, "CL_INVALID_WORK_ITEM_SIZE", "the local size is too large in one dimension"},
    {-56, "CL_INVALID_GLOBAL_OFFSET", "the global offset is out of range"},
    {-57, "CL_INVALID_EVENT_WAIT_LIST", "the wait list holds something that is not an event"},
    {-58, "CL_INVALID_EVENT", "the event is not valid"},
    {-59, "CL_INVALID_OPERATION", "the operation is not possible on this object or device now"},
    {-60, "CL_INVALID_GL_OBJECT", "the OpenGL object is not valid"},
    {-61, "CL_INVALID_BUFFER_SIZE", "the buffer size is zero or above the device's limit"},
    {-62, "CL_INVALID_MIP_LEVEL", "the mipmap level is not valid"},
    {-63, "CL_INVALID_GLOBAL_WORK_SIZE", "the global size is zero or too large"},
    {-64, "CL_INVALID_PROPERTY", "a property is unknown, repeated or has a bad value"},
    {-65, "CL_INVALID_IMAGE_DESCRIPTOR", "the image's dimensions or pitches are malformed"},
    {-66, "CL_INVALID_COMPILER_OPTIONS", "the compiler does not accept the options"},
    {-67, "CL_INVALID_LINKER_OPTIONS", "the linker does not accept the options"},
    {-68, "CL_INVALID_DEVICE_PARTITION_COUNT", "the device cannot be split into these counts"},
    {-69, "CL_INVALID_PIPE_SIZE", "the pipe's packet size or count is out of range"},
    {-70, "CL_INVALID_DEVICE_QUEUE", "the device-side queue is not valid"},
    {-71, "CL_INVALID_SPEC_ID", "the program has no specialisation constant with this id"},
    {-72, "CL_MAX_SIZE_RESTRICTION_EXCEEDED", "a size is above a limit that the kernel declares"},
    {-1000, "CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR", "the OpenGL context or share group is not valid"},
    {-1001, "CL_PLATFORM_NOT_FOUND_KHR", "no OpenCL driver is installed"},
    {-1002, "CL_INVALID_D3D10_DEVICE_KHR", "the Direct3D 10 device is not valid"},
    {-1003, "CL_INVALID_D3D10_RESOURCE_KHR", "the Direct3D 10 resource is not valid"},
    {-1004, "CL_D3D10_RESOURCE_ALREADY_ACQUIRED_KHR", "the Direct3D 10 resource is already acquired"},
    {-1005, "CL_D3D10_RESOURCE_NOT_ACQUIRED_KHR", "the Direct3D 10 resource has not been acquired"},
    {-1006, "CL_INVALID_D3D11_DEVICE_KHR", "the Direct3D 11 device is not valid"},
    {-1007, "CL_INVALID_D3D11_RESOURCE_KHR", "the Direct3D 11 resource is not valid"},
    {-1008, "CL_D3D11_RESOURCE_ALREADY_ACQUIRED_KHR", "the Direct3D 11 resource is already acquired"},
    {-1009, "CL_D3D11_RESOURCE_NOT_ACQUIRED_KHR", "the Direct3D 11 resource has not been acquired"},
    {-1010, "CL_INVALID_DX9_MEDIA_ADAPTER_KHR", "the DirectX 9 adapter is not valid"},
    {-1011, "CL_INVALID_DX9_MEDIA_SURFACE_KHR", "the DirectX 9 surface is not valid"},
    {-1012, "CL_DX9_MEDIA_SURFACE_ALREADY_ACQUIRED_KHR", "the DirectX 9 surface is already acquired"},
    {-1013, "CL_DX9_MEDIA_SURFACE_NOT_ACQUIRED_KHR", "the DirectX 9 surface has not been acquired"},
    {-1057, "CL_DEVICE_PARTITION_FAILED_EXT", "the device could not be split this way"},
    {-1058, "CL_INVALID_PARTITION_COUNT_EXT", "the device cannot be split into these counts"},
    {-1059, "CL_INVALID_PARTITION_NAME_EXT", "a compute unit named for the split does not exist"},
    {-1092, "CL_EGL_RESOURCE_NOT_ACQUIRED_KHR", "the EGL resource has not been acquired"},
    {-1093, "CL_INVALID_EGL_OBJECT_KHR", "the EGL object is not valid"},
    {-1094, "CL_INVALID_ACCELERATOR_INTEL", "the accelerator is not valid"},
    {-1095, "CL_INVALID_ACCELERATOR_TYPE_INTEL", "the accelerator type is unknown"},
    {-1096, "CL_INVALID_ACCELERATOR_DESCRIPTOR_INTEL", "the accelerator's description is malformed"},
    {-1097, "CL_ACCELERATOR_TYPE_NOT_SUPPORTED_INTEL", "the device does not support this accelerator type"},
    {-1098, "CL_INVALID_VA_API_MEDIA_ADAPTER_INTEL", "the VA-API adapter is not valid"},
    {-1099, "CL_INVALID_VA_API_MEDIA_SURFACE_INTEL", "the VA-API surface is not valid"},
    {-1100, "CL_VA_API_MEDIA_SURFACE_ALREADY_ACQUIRED_INTEL", "the VA-API surface is already acquired"},
    {-1101, "CL_VA_API_MEDIA_SURFACE_NOT_ACQUIRED_INTEL", "the VA-API surface has not been acquired"},
    {-1106, "CL_PIPE_FULL_INTEL", "the pipe is full"},
    {-1107, "CL_PIPE_EMPTY_INTEL", "the pipe is empty"},
    {-1108, "CL_COMMAND_TERMINATED_ITSELF_WITH_FAILURE_ARM", "the kernel ended itself with a failure"},
    {-1121, "CL_CONTEXT_TERMINATED_KHR", "the context has been terminated"},
    {-1122, "CL_ERROR_RESERVED0_IMG", "a failure that the vendor has reserved"},
    {-1123, "CL_ERROR_RESERVED1_IMG", "a failure that the vendor has reserved"},
    {-1124, "CL_ERROR_RESERVED2_IMG", "a failure that the vendor has reserved"},
    {-1125, "CL_ERROR_RESERVED3_IMG", "a failure that the vendor has reserved"},
    {-1126, "CL_CANCELLED_IMG", "the command was cancelled"},
    {-1127, "CL_PAGE_FAULT_IMG", "the command touched unmapped memory"},
    {-1128, "CL_SAFETY_FAULT_IMG", "the command tripped a safety check of the device"},
    {-1129, "CL_GENERAL_FAULT_IMG", "the command caused a device fault"},
    {-1130, "CL_ECC_UNRECOVERED_IMG", "the device met a memory error that it could not correct"},
    {-1138, "CL_INVALID_COMMAND_BUFFER_KHR", "the command buffer is not valid"},
    {-1139, "CL_INVALID_SYNC_POINT_WAIT_LIST_KHR", "the list of synchronisation points is not valid"},
    {-1140, "CL_INCOMPATIBLE_COMMAND_QUEUE_KHR", "the queue does not suit the command buffer"},
    {-1141, "CL_INVALID_MUTABLE_COMMAND_KHR", "the mutable command is not valid"},
    {-1142, "CL_INVALID_SEMAPHORE_KHR", "the semaphore is not valid"},
};

inline const ErrorCode* find_error_code(cl_int code) noexcept {
    for (const ErrorCode& entry : error_codes) {
        if (entry.code == code) return &entry;
    }
    return nullptr;
}

}  // namespace detail

CLWRAP_API std::string_view error_name(cl_int code) noexcept {
    const detail::ErrorCode* entry = detail::find_error_code(code);
    return entry != nullptr ? entry->name : "CL_UNKNOWN_ERROR";
}

CLWRAP_API std::string error_message(cl_int code) {
    const detail::ErrorCode* entry = detail::find_error_code(code);
    return detail::join(
        {error_name(code), " (", code, "): ", entry != nullptr ? entry->meaning : "a code of the driver's own"});
}

CLWRAP_IMPL_END
