#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/base/environment.hpp"
#include "clwrap/impl/base/library.hpp"

// OpenCL 1.2 only: one import of a newer function would keep a program from starting on an older loader.
// clang-format off
#define CLWRAP_DETAIL_DRIVER_CALLS(X)                                                                                 \
    X(GetPlatformIDs) X(GetPlatformInfo) X(GetExtensionFunctionAddressForPlatform)                                    \
    X(GetDeviceIDs) X(GetDeviceInfo) X(CreateSubDevices) X(RetainDevice) X(ReleaseDevice)                             \
    X(CreateContext) X(GetContextInfo) X(RetainContext) X(ReleaseContext)                                             \
    X(CreateCommandQueue) X(GetCommandQueueInfo) X(RetainCommandQueue) X(ReleaseCommandQueue) X(Flush) X(Finish)      \
    X(CreateUserEvent) X(SetUserEventStatus) X(GetEventInfo) X(GetEventProfilingInfo) X(SetEventCallback)             \
    X(WaitForEvents) X(RetainEvent) X(ReleaseEvent) X(EnqueueMarkerWithWaitList) X(EnqueueBarrierWithWaitList)        \
    X(CreateBuffer) X(CreateSubBuffer) X(GetMemObjectInfo) X(RetainMemObject) X(ReleaseMemObject)                     \
    X(EnqueueReadBuffer) X(EnqueueWriteBuffer) X(EnqueueCopyBuffer) X(EnqueueFillBuffer) X(EnqueueMapBuffer)          \
    X(EnqueueReadBufferRect) X(EnqueueWriteBufferRect) X(EnqueueCopyBufferRect)                                       \
    X(EnqueueUnmapMemObject) X(EnqueueMigrateMemObjects) X(SetMemObjectDestructorCallback)                            \
    X(CreateImage) X(GetImageInfo) X(GetSupportedImageFormats) X(EnqueueReadImage) X(EnqueueWriteImage)               \
    X(EnqueueCopyImage) X(EnqueueCopyBufferToImage) X(EnqueueCopyImageToBuffer) X(EnqueueMapImage)                    \
    X(CreateSampler) X(GetSamplerInfo) X(RetainSampler) X(ReleaseSampler)                                             \
    X(CreateProgramWithSource) X(CreateProgramWithBinary) X(BuildProgram) X(CompileProgram) X(LinkProgram)            \
    X(GetProgramInfo) X(GetProgramBuildInfo) X(RetainProgram) X(ReleaseProgram)                                       \
    X(CreateKernel) X(GetKernelInfo) X(GetKernelArgInfo) X(GetKernelWorkGroupInfo) X(SetKernelArg)                    \
    X(EnqueueNDRangeKernel) X(RetainKernel) X(ReleaseKernel)
// clang-format on

// clCreateCommandQueue and clCreateSampler are deprecated from 2.0 on, yet are all that 1.2 has.
#if defined(__GNUC__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#elif defined(_MSC_VER)
#pragma warning(push)
#pragma warning(disable : 4996)
#endif

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// The one table of driver calls: `driver().Finish(queue)` is `clFinish(queue)`.
struct Driver {
#define CLWRAP_DETAIL_MEMBER(name) decltype(&::cl##name) name;  // NOLINT(bugprone-macro-parentheses): a declarator
    CLWRAP_DETAIL_DRIVER_CALLS(CLWRAP_DETAIL_MEMBER)
#undef CLWRAP_DETAIL_MEMBER
};

#ifdef CLWRAP_DYNAMIC_LOAD

struct LoadedDriver {
    Driver calls{};
    void* library = nullptr;
    std::string problem;
};

inline bool load_driver(const char* path, LoadedDriver& loaded) {
    void* const library = open_library(path);
    if (library == nullptr) {
        append_item(loaded.problem, "; ", {path, " (", library_problem(), ")"});
        return false;
    }
    const char* missing = nullptr;
    const auto find = [&](const char* name) {
        const AnyFunction function = find_symbol(library, name);
        if (function == nullptr && missing == nullptr) missing = name;
        return function;
    };
#define CLWRAP_DETAIL_LOAD(name) loaded.calls.name = reinterpret_cast<decltype(&::cl##name)>(find("cl" #name));
    CLWRAP_DETAIL_DRIVER_CALLS(CLWRAP_DETAIL_LOAD)
#undef CLWRAP_DETAIL_LOAD
    if (missing != nullptr) {
        append_item(loaded.problem, "; ", {path, " (it lacks ", missing, ")"});
        return false;
    }
    loaded.library = library;
    loaded.problem.clear();
    return true;
}

inline const LoadedDriver* load_driver() {
    auto* const loaded = new LoadedDriver;
    const Variable chosen("CLWRAP_LIBRARY");
    if (chosen.is_other()) {
        load_driver(chosen.text.c_str(), *loaded);
        return loaded;
    }
    for (const char* name : opencl_library_names) {
        if (load_driver(name, *loaded)) break;
    }
    return loaded;
}

// Never freed or closed: objects with static storage use it until the process ends.
inline const LoadedDriver& loaded_driver() {
    static const LoadedDriver* const loaded = load_driver();
    return *loaded;
}

inline const Driver& driver() { return loaded_driver().calls; }
inline void* driver_library() { return loaded_driver().library; }
/// What was tried in vain to open the OpenCL library; empty when driver() may be used.
inline std::string_view driver_problem() { return loaded_driver().problem; }

#else

#define CLWRAP_DETAIL_ADDRESS(name) &::cl##name,
inline constexpr Driver linked_driver{CLWRAP_DETAIL_DRIVER_CALLS(CLWRAP_DETAIL_ADDRESS)};
#undef CLWRAP_DETAIL_ADDRESS

constexpr const Driver& driver() noexcept { return linked_driver; }
inline void* driver_library() noexcept { return linked_library(); }
constexpr std::string_view driver_problem() noexcept { return {}; }

#endif

/// Constants of extensions and of versions after 1.2, which the OpenCL headers hide at lower targets.
namespace newer {
constexpr cl_int platform_not_found = -1001;
constexpr cl_uint device_svm_capabilities = 0x1053;
constexpr cl_uint device_il_version = 0x105B;
constexpr cl_uint device_max_sub_groups = 0x105C;
constexpr cl_uint device_c_all_versions = 0x1066;
constexpr cl_uint program_variable_bytes = 0x1185;
constexpr cl_uint device_uuid = 0x106A;
constexpr cl_uint device_pci_bus_info = 0x410F;
constexpr cl_uint device_pci_bus_nvidia = 0x4008;
constexpr cl_uint device_pci_slot_nvidia = 0x4009;
constexpr cl_uint device_pci_domain_nvidia = 0x400A;
constexpr cl_uint device_topology_amd = 0x4037;
constexpr cl_uint device_image_pitch_alignment = 0x104A;
constexpr cl_uint kernel_svm_pointers = 0x11B6;
constexpr cl_uint kernel_sub_group_size = 0x2033;
constexpr cl_uint kernel_sub_group_count = 0x2034;
constexpr cl_bitfield svm_coarse_buffer = 1;
constexpr cl_bitfield svm_fine_buffer = 2;
constexpr cl_bitfield svm_atomics = 8;
constexpr cl_bitfield memory_svm_fine = 1 << 10;
constexpr cl_bitfield memory_svm_atomics = 1 << 11;
}  // namespace newer

}  // namespace detail
CLWRAP_NAMESPACE_END

#if defined(__GNUC__)
#pragma GCC diagnostic pop
#elif defined(_MSC_VER)
#pragma warning(pop)
#endif
