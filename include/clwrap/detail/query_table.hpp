#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail::queries {

// clang-format off
/// The type of a query's answer: its position in the list of AnswerType, below.
enum Answer {
    unknown, i32, u32, u64, size, pointer, triple, format, platform, device, context, queue, memory, program,
    text, bytes, sizes, u64s, intptrs, devices, versions
};

struct Query {
    cl_uint number;
    Answer answer;
    const char* name;  // Without "CL_".
};

/// The queries of OpenCL 3.0 that info() can ask. They are given by number, since older headers lack the newer names.
inline constexpr Query table[] = {
    {0x0900, text, "PLATFORM_PROFILE"}, {0x0901, text, "PLATFORM_VERSION"}, {0x0902, text, "PLATFORM_NAME"},
    {0x0903, text, "PLATFORM_VENDOR"}, {0x0904, text, "PLATFORM_EXTENSIONS"},
    {0x0905, u64, "PLATFORM_HOST_TIMER_RESOLUTION"}, {0x0906, u32, "PLATFORM_NUMERIC_VERSION"},
    {0x0907, versions, "PLATFORM_EXTENSIONS_WITH_VERSION"},
    {0x1000, u64, "DEVICE_TYPE"}, {0x1001, u32, "DEVICE_VENDOR_ID"}, {0x1002, u32, "DEVICE_MAX_COMPUTE_UNITS"},
    {0x1003, u32, "DEVICE_MAX_WORK_ITEM_DIMENSIONS"}, {0x1004, size, "DEVICE_MAX_WORK_GROUP_SIZE"},
    {0x1005, sizes, "DEVICE_MAX_WORK_ITEM_SIZES"}, {0x1006, u32, "DEVICE_PREFERRED_VECTOR_WIDTH_CHAR"},
    {0x1007, u32, "DEVICE_PREFERRED_VECTOR_WIDTH_SHORT"}, {0x1008, u32, "DEVICE_PREFERRED_VECTOR_WIDTH_INT"},
    {0x1009, u32, "DEVICE_PREFERRED_VECTOR_WIDTH_LONG"}, {0x100A, u32, "DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT"},
    {0x100B, u32, "DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE"}, {0x100C, u32, "DEVICE_MAX_CLOCK_FREQUENCY"},
    {0x100D, u32, "DEVICE_ADDRESS_BITS"}, {0x100E, u32, "DEVICE_MAX_READ_IMAGE_ARGS"},
    {0x100F, u32, "DEVICE_MAX_WRITE_IMAGE_ARGS"}, {0x1010, u64, "DEVICE_MAX_MEM_ALLOC_SIZE"},
    {0x1011, size, "DEVICE_IMAGE2D_MAX_WIDTH"}, {0x1012, size, "DEVICE_IMAGE2D_MAX_HEIGHT"},
    {0x1013, size, "DEVICE_IMAGE3D_MAX_WIDTH"}, {0x1014, size, "DEVICE_IMAGE3D_MAX_HEIGHT"},
    {0x1015, size, "DEVICE_IMAGE3D_MAX_DEPTH"}, {0x1016, u32, "DEVICE_IMAGE_SUPPORT"},
    {0x1017, size, "DEVICE_MAX_PARAMETER_SIZE"}, {0x1018, u32, "DEVICE_MAX_SAMPLERS"},
    {0x1019, u32, "DEVICE_MEM_BASE_ADDR_ALIGN"}, {0x101A, u32, "DEVICE_MIN_DATA_TYPE_ALIGN_SIZE"},
    {0x101B, u64, "DEVICE_SINGLE_FP_CONFIG"}, {0x101C, u32, "DEVICE_GLOBAL_MEM_CACHE_TYPE"},
    {0x101D, u32, "DEVICE_GLOBAL_MEM_CACHELINE_SIZE"}, {0x101E, u64, "DEVICE_GLOBAL_MEM_CACHE_SIZE"},
    {0x101F, u64, "DEVICE_GLOBAL_MEM_SIZE"}, {0x1020, u64, "DEVICE_MAX_CONSTANT_BUFFER_SIZE"},
    {0x1021, u32, "DEVICE_MAX_CONSTANT_ARGS"}, {0x1022, u32, "DEVICE_LOCAL_MEM_TYPE"},
    {0x1023, u64, "DEVICE_LOCAL_MEM_SIZE"}, {0x1024, u32, "DEVICE_ERROR_CORRECTION_SUPPORT"},
    {0x1025, size, "DEVICE_PROFILING_TIMER_RESOLUTION"}, {0x1026, u32, "DEVICE_ENDIAN_LITTLE"},
    {0x1027, u32, "DEVICE_AVAILABLE"}, {0x1028, u32, "DEVICE_COMPILER_AVAILABLE"},
    {0x1029, u64, "DEVICE_EXECUTION_CAPABILITIES"}, {0x102A, u64, "DEVICE_QUEUE_PROPERTIES"},
    {0x102B, text, "DEVICE_NAME"}, {0x102C, text, "DEVICE_VENDOR"}, {0x102D, text, "DRIVER_VERSION"},
    {0x102E, text, "DEVICE_PROFILE"}, {0x102F, text, "DEVICE_VERSION"}, {0x1030, text, "DEVICE_EXTENSIONS"},
    {0x1031, platform, "DEVICE_PLATFORM"}, {0x1032, u64, "DEVICE_DOUBLE_FP_CONFIG"},
    {0x1033, u64, "DEVICE_HALF_FP_CONFIG"}, {0x1034, u32, "DEVICE_PREFERRED_VECTOR_WIDTH_HALF"},
    {0x1035, u32, "DEVICE_HOST_UNIFIED_MEMORY"}, {0x1036, u32, "DEVICE_NATIVE_VECTOR_WIDTH_CHAR"},
    {0x1037, u32, "DEVICE_NATIVE_VECTOR_WIDTH_SHORT"}, {0x1038, u32, "DEVICE_NATIVE_VECTOR_WIDTH_INT"},
    {0x1039, u32, "DEVICE_NATIVE_VECTOR_WIDTH_LONG"}, {0x103A, u32, "DEVICE_NATIVE_VECTOR_WIDTH_FLOAT"},
    {0x103B, u32, "DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE"}, {0x103C, u32, "DEVICE_NATIVE_VECTOR_WIDTH_HALF"},
    {0x103D, text, "DEVICE_OPENCL_C_VERSION"}, {0x103E, u32, "DEVICE_LINKER_AVAILABLE"},
    {0x103F, text, "DEVICE_BUILT_IN_KERNELS"}, {0x1040, size, "DEVICE_IMAGE_MAX_BUFFER_SIZE"},
    {0x1041, size, "DEVICE_IMAGE_MAX_ARRAY_SIZE"}, {0x1042, device, "DEVICE_PARENT_DEVICE"},
    {0x1043, u32, "DEVICE_PARTITION_MAX_SUB_DEVICES"}, {0x1044, intptrs, "DEVICE_PARTITION_PROPERTIES"},
    {0x1045, u64, "DEVICE_PARTITION_AFFINITY_DOMAIN"}, {0x1046, intptrs, "DEVICE_PARTITION_TYPE"},
    {0x1047, u32, "DEVICE_REFERENCE_COUNT"}, {0x1048, u32, "DEVICE_PREFERRED_INTEROP_USER_SYNC"},
    {0x1049, size, "DEVICE_PRINTF_BUFFER_SIZE"}, {0x104A, u32, "DEVICE_IMAGE_PITCH_ALIGNMENT"},
    {0x104B, u32, "DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT"}, {0x104C, u32, "DEVICE_MAX_READ_WRITE_IMAGE_ARGS"},
    {0x104D, size, "DEVICE_MAX_GLOBAL_VARIABLE_SIZE"}, {0x104E, u64, "DEVICE_QUEUE_ON_DEVICE_PROPERTIES"},
    {0x104F, u32, "DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE"}, {0x1050, u32, "DEVICE_QUEUE_ON_DEVICE_MAX_SIZE"},
    {0x1051, u32, "DEVICE_MAX_ON_DEVICE_QUEUES"}, {0x1052, u32, "DEVICE_MAX_ON_DEVICE_EVENTS"},
    {0x1053, u64, "DEVICE_SVM_CAPABILITIES"}, {0x1054, size, "DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE"},
    {0x1055, u32, "DEVICE_MAX_PIPE_ARGS"}, {0x1056, u32, "DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS"},
    {0x1057, u32, "DEVICE_PIPE_MAX_PACKET_SIZE"}, {0x1058, u32, "DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT"},
    {0x1059, u32, "DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT"}, {0x105A, u32, "DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT"},
    {0x105B, text, "DEVICE_IL_VERSION"}, {0x105C, u32, "DEVICE_MAX_NUM_SUB_GROUPS"},
    {0x105D, u32, "DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS"}, {0x105E, u32, "DEVICE_NUMERIC_VERSION"},
    {0x1060, versions, "DEVICE_EXTENSIONS_WITH_VERSION"}, {0x1061, versions, "DEVICE_ILS_WITH_VERSION"},
    {0x1062, versions, "DEVICE_BUILT_IN_KERNELS_WITH_VERSION"}, {0x1063, u64, "DEVICE_ATOMIC_MEMORY_CAPABILITIES"},
    {0x1064, u64, "DEVICE_ATOMIC_FENCE_CAPABILITIES"}, {0x1065, u32, "DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT"},
    {0x1066, versions, "DEVICE_OPENCL_C_ALL_VERSIONS"}, {0x1067, size, "DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"},
    {0x1068, u32, "DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT"},
    {0x1069, u32, "DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT"}, {0x106F, versions, "DEVICE_OPENCL_C_FEATURES"},
    {0x1070, u64, "DEVICE_DEVICE_ENQUEUE_CAPABILITIES"}, {0x1071, u32, "DEVICE_PIPE_SUPPORT"},
    {0x1072, text, "DEVICE_LATEST_CONFORMANCE_VERSION_PASSED"},
    {0x1080, u32, "CONTEXT_REFERENCE_COUNT"}, {0x1081, devices, "CONTEXT_DEVICES"},
    {0x1082, intptrs, "CONTEXT_PROPERTIES"}, {0x1083, u32, "CONTEXT_NUM_DEVICES"},
    {0x1090, context, "QUEUE_CONTEXT"}, {0x1091, device, "QUEUE_DEVICE"}, {0x1092, u32, "QUEUE_REFERENCE_COUNT"},
    {0x1093, u64, "QUEUE_PROPERTIES"}, {0x1094, u32, "QUEUE_SIZE"}, {0x1095, queue, "QUEUE_DEVICE_DEFAULT"},
    {0x1098, u64s, "QUEUE_PROPERTIES_ARRAY"},
    {0x1100, u32, "MEM_TYPE"}, {0x1101, u64, "MEM_FLAGS"}, {0x1102, size, "MEM_SIZE"},
    {0x1103, pointer, "MEM_HOST_PTR"}, {0x1104, u32, "MEM_MAP_COUNT"}, {0x1105, u32, "MEM_REFERENCE_COUNT"},
    {0x1106, context, "MEM_CONTEXT"}, {0x1107, memory, "MEM_ASSOCIATED_MEMOBJECT"}, {0x1108, size, "MEM_OFFSET"},
    {0x1109, u32, "MEM_USES_SVM_POINTER"}, {0x110A, u64s, "MEM_PROPERTIES"},
    {0x1110, format, "IMAGE_FORMAT"}, {0x1111, size, "IMAGE_ELEMENT_SIZE"}, {0x1112, size, "IMAGE_ROW_PITCH"},
    {0x1113, size, "IMAGE_SLICE_PITCH"}, {0x1114, size, "IMAGE_WIDTH"}, {0x1115, size, "IMAGE_HEIGHT"},
    {0x1116, size, "IMAGE_DEPTH"}, {0x1117, size, "IMAGE_ARRAY_SIZE"}, {0x1118, memory, "IMAGE_BUFFER"},
    {0x1119, u32, "IMAGE_NUM_MIP_LEVELS"}, {0x111A, u32, "IMAGE_NUM_SAMPLES"},
    {0x1150, u32, "SAMPLER_REFERENCE_COUNT"}, {0x1151, context, "SAMPLER_CONTEXT"},
    {0x1152, u32, "SAMPLER_NORMALIZED_COORDS"}, {0x1153, u32, "SAMPLER_ADDRESSING_MODE"},
    {0x1154, u32, "SAMPLER_FILTER_MODE"}, {0x1158, u64s, "SAMPLER_PROPERTIES"},
    {0x1160, u32, "PROGRAM_REFERENCE_COUNT"}, {0x1161, context, "PROGRAM_CONTEXT"},
    {0x1162, u32, "PROGRAM_NUM_DEVICES"}, {0x1163, devices, "PROGRAM_DEVICES"}, {0x1164, text, "PROGRAM_SOURCE"},
    {0x1165, sizes, "PROGRAM_BINARY_SIZES"}, {0x1166, unknown, "PROGRAM_BINARIES"},
    {0x1167, size, "PROGRAM_NUM_KERNELS"}, {0x1168, text, "PROGRAM_KERNEL_NAMES"}, {0x1169, bytes, "PROGRAM_IL"},
    {0x116A, u32, "PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT"}, {0x116B, u32, "PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT"},
    {0x1190, text, "KERNEL_FUNCTION_NAME"}, {0x1191, u32, "KERNEL_NUM_ARGS"}, {0x1192, u32, "KERNEL_REFERENCE_COUNT"},
    {0x1193, context, "KERNEL_CONTEXT"}, {0x1194, program, "KERNEL_PROGRAM"}, {0x1195, text, "KERNEL_ATTRIBUTES"},
    {0x11B0, size, "KERNEL_WORK_GROUP_SIZE"}, {0x11B1, triple, "KERNEL_COMPILE_WORK_GROUP_SIZE"},
    {0x11B2, u64, "KERNEL_LOCAL_MEM_SIZE"}, {0x11B3, size, "KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"},
    {0x11B4, u64, "KERNEL_PRIVATE_MEM_SIZE"}, {0x11B5, triple, "KERNEL_GLOBAL_WORK_SIZE"},
    {0x11D0, queue, "EVENT_COMMAND_QUEUE"}, {0x11D1, u32, "EVENT_COMMAND_TYPE"}, {0x11D2, u32, "EVENT_REFERENCE_COUNT"},
    {0x11D3, i32, "EVENT_COMMAND_EXECUTION_STATUS"}, {0x11D4, context, "EVENT_CONTEXT"},
    {0x1280, u64, "PROFILING_COMMAND_QUEUED"}, {0x1281, u64, "PROFILING_COMMAND_SUBMIT"},
    {0x1282, u64, "PROFILING_COMMAND_START"}, {0x1283, u64, "PROFILING_COMMAND_END"},
    {0x1284, u64, "PROFILING_COMMAND_COMPLETE"},
};
// clang-format on

/// The row of the table; without one, a row whose name is null.
constexpr Query find(cl_uint number) noexcept {
    for (const Query& query : table) {
        if (query.number == number) return query;
    }
    return {number, unknown, nullptr};
}

template <int position, class First, class... Rest>
struct TypeAt : TypeAt<position - 1, Rest...> {};
template <class First, class... Rest>
struct TypeAt<0, First, Rest...> {
    using Type = First;
};

#ifdef CL_VERSION_3_0
using Versions = std::vector<cl_name_version>;
#else
using Versions = void;
#endif

template <Answer answer>
using AnswerType = typename TypeAt<answer, void, std::int32_t, std::uint32_t, std::uint64_t, std::size_t, void*,
                                   std::array<std::size_t, 3>, cl_image_format, cl_platform_id, cl_device_id,
                                   cl_context, cl_command_queue, cl_mem, cl_program, std::string,
                                   std::vector<unsigned char>, std::vector<std::size_t>, std::vector<std::uint64_t>,
                                   std::vector<std::intptr_t>, std::vector<cl_device_id>, Versions>::Type;

}  // namespace detail::queries
CLWRAP_NAMESPACE_END
