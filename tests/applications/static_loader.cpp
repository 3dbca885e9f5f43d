// Stands in for an OpenCL loader that is linked statically: dlsym finds none of its functions. It has those of
// OpenCL 1.2, and each leads to the test driver.
#include "test_driver/objects.hpp"

namespace {

template <auto entry, class Returned, class... Parameters>
Returned forward(Parameters... arguments) {
    return (test_driver::dispatch_table()->*entry)(arguments...);
}

template <auto entry, class Returned, class... Parameters>
auto forwarder(Returned (* /*like*/)(Parameters...)) {
    return &forward<entry, Returned, Parameters...>;
}

}  // namespace

// An indirect function needs no list of parameters.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): declarators, with OpenCL's names
#define FORWARD(name)                                                        \
    extern "C" decltype(&cl##name) find_##name() {                           \
        return forwarder<&cl_icd_dispatch::cl##name>(decltype(&cl##name){}); \
    }                                                                        \
    extern "C" decltype(cl##name) cl##name __attribute__((ifunc("find_" #name)));

// clang-format off
FORWARD(GetPlatformIDs) FORWARD(GetPlatformInfo) FORWARD(GetExtensionFunctionAddressForPlatform) FORWARD(GetDeviceIDs)
FORWARD(GetDeviceInfo) FORWARD(CreateSubDevices) FORWARD(RetainDevice) FORWARD(ReleaseDevice) FORWARD(CreateContext)
FORWARD(GetContextInfo) FORWARD(RetainContext) FORWARD(ReleaseContext) FORWARD(CreateCommandQueue)
FORWARD(GetCommandQueueInfo) FORWARD(RetainCommandQueue) FORWARD(ReleaseCommandQueue) FORWARD(Flush) FORWARD(Finish)
FORWARD(CreateUserEvent) FORWARD(SetUserEventStatus) FORWARD(GetEventInfo) FORWARD(GetEventProfilingInfo)
FORWARD(SetEventCallback) FORWARD(WaitForEvents) FORWARD(RetainEvent) FORWARD(ReleaseEvent)
FORWARD(EnqueueMarkerWithWaitList) FORWARD(EnqueueBarrierWithWaitList) FORWARD(CreateBuffer) FORWARD(CreateSubBuffer)
FORWARD(GetMemObjectInfo) FORWARD(RetainMemObject) FORWARD(ReleaseMemObject) FORWARD(EnqueueReadBuffer)
FORWARD(EnqueueWriteBuffer) FORWARD(EnqueueCopyBuffer) FORWARD(EnqueueFillBuffer) FORWARD(EnqueueMapBuffer)
FORWARD(EnqueueReadBufferRect) FORWARD(EnqueueWriteBufferRect) FORWARD(EnqueueCopyBufferRect)
FORWARD(EnqueueUnmapMemObject) FORWARD(EnqueueMigrateMemObjects) FORWARD(SetMemObjectDestructorCallback)
FORWARD(CreateImage) FORWARD(GetImageInfo)
FORWARD(GetSupportedImageFormats) FORWARD(EnqueueReadImage) FORWARD(EnqueueWriteImage) FORWARD(EnqueueCopyImage)
FORWARD(EnqueueCopyBufferToImage) FORWARD(EnqueueCopyImageToBuffer) FORWARD(EnqueueMapImage) FORWARD(CreateSampler)
FORWARD(GetSamplerInfo) FORWARD(RetainSampler) FORWARD(ReleaseSampler) FORWARD(CreateProgramWithSource)
FORWARD(CreateProgramWithBinary) FORWARD(BuildProgram) FORWARD(CompileProgram) FORWARD(LinkProgram)
FORWARD(GetProgramInfo) FORWARD(GetProgramBuildInfo) FORWARD(RetainProgram) FORWARD(ReleaseProgram)
FORWARD(CreateKernel) FORWARD(GetKernelInfo) FORWARD(GetKernelArgInfo) FORWARD(GetKernelWorkGroupInfo)
FORWARD(SetKernelArg) FORWARD(EnqueueNDRangeKernel) FORWARD(RetainKernel) FORWARD(ReleaseKernel)
FORWARD(EnqueueFillImage)
    // clang-format on
    // NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)
