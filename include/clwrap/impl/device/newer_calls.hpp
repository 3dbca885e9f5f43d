#pragma once

#include <cstddef>

#include "clwrap/impl/device/device_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

using SetQueueProperty = cl_int CL_API_CALL(cl_command_queue, cl_bitfield, cl_bool, cl_bitfield*);

/// The driver's functions outside OpenCL 1.2, for one device. They are looked up, since importing one would keep a
/// program from starting on a loader that lacks it. Each is null where it cannot be had; only the device can say
/// whether it works.
class NewerDriver {
public:
    template <class Function>
    struct Call {
        explicit Call(AnyFunction found) noexcept : function(reinterpret_cast<Function*>(found)) {}
        Function* function;
    };

    explicit NewerDriver(const DeviceState& device) : device_(device) {}

private:
    /// `version` brought the function, and `position` is its place in a driver's dispatch table. A loader exports a
    /// function even if that entry is null, and then crashes in it. The table also serves where the loader is linked
    /// statically, and so has no symbols to look up.
    AnyFunction find(const char* name, int version, std::size_t position) const {
        const AnyFunction exported = find_symbol(driver_library(), name);
        if (version_number(device_.version) < version || !has_dispatch_table_) return exported;
        // By cl_khr_icd, every object of a driver starts with a pointer to the table.
        const AnyFunction entry = (*reinterpret_cast<const AnyFunction* const*>(device_.id))[position];
        return entry != nullptr && exported != nullptr ? exported : entry;
    }

    const DeviceState& device_;
    const bool has_dispatch_table_ = has_word(InfoReader(device_.platform).text(CL_PLATFORM_EXTENSIONS), "cl_khr_icd");
    using Events = const cl_event*;

public:
    Call<SetQueueProperty> SetCommandQueueProperty{find("clSetCommandQueueProperty", 100, 13)};
    Call<cl_command_queue CL_API_CALL(cl_context, cl_device_id, const cl_bitfield*, cl_int*)>
        CreateCommandQueueWithProperties{find("clCreateCommandQueueWithProperties", 200, 123)};
    Call<void * CL_API_CALL(cl_context, cl_bitfield, std::size_t, cl_uint)> SVMAlloc{find("clSVMAlloc", 200, 126)};
    Call<void CL_API_CALL(cl_context, void*)> SVMFree{find("clSVMFree", 200, 127)};
    Call<cl_int CL_API_CALL(cl_command_queue, cl_bool, cl_map_flags, void*, std::size_t, cl_uint, Events, cl_event*)>
        EnqueueSVMMap{find("clEnqueueSVMMap", 200, 131)};
    Call<cl_int CL_API_CALL(cl_command_queue, void*, cl_uint, Events, cl_event*)> EnqueueSVMUnmap{
        find("clEnqueueSVMUnmap", 200, 132)};
    Call<cl_int CL_API_CALL(cl_kernel, cl_uint, const void*)> SetKernelArgSVMPointer{
        find("clSetKernelArgSVMPointer", 200, 134)};
    Call<cl_int CL_API_CALL(cl_kernel, cl_uint, std::size_t, const void*)> SetKernelExecInfo{
        find("clSetKernelExecInfo", 200, 135)};
    Call<cl_program CL_API_CALL(cl_context, const void*, std::size_t, cl_int*)> CreateProgramWithIL{
        find("clCreateProgramWithIL", 210, 138)};
    Call<cl_int CL_API_CALL(cl_kernel, cl_device_id, cl_uint, std::size_t, const void*, std::size_t, void*,
                            std::size_t*)>
        GetKernelSubGroupInfo{find("clGetKernelSubGroupInfo", 210, 142)};
    Call<cl_int CL_API_CALL(cl_program, cl_uint, std::size_t, const void*)> SetProgramSpecializationConstant{
        find("clSetProgramSpecializationConstant", 220, 145)};
};

/// `call` on a device of at least `version`, and otherwise the function of the extension that came before it.
template <class Function>
Function* core_or_extension(NewerDriver::Call<Function> call, const DeviceState& device, int version,
                            const char* extension_function) {
    if (call.function != nullptr && version_number(device.version) >= version) return call.function;
    return reinterpret_cast<Function*>(
        driver().GetExtensionFunctionAddressForPlatform(device.platform, extension_function));
}

}  // namespace detail
CLWRAP_IMPL_END
