// Programs and kernels. Whatever its text, a program holds the one kernel that control.hpp describes.
#include <array>

#include "commands.hpp"

namespace test_driver {
namespace {

constexpr char binary[] = "test binary";

bool fails_on(cl_device_id device) { return control().second_device_fails_builds && device->index == 1; }

cl_int build_program(cl_program program, cl_uint /*count*/, const cl_device_id* /*devices*/, const char* options,
                     void(CL_CALLBACK* /*callback*/)(cl_program, void*), void* /*data*/) {
    if (const cl_int code = enter("clBuildProgram")) return code;
    program->has_argument_info = control().gives_argument_info && !program->from_binary &&
                                 std::strstr(options, "-cl-kernel-arg-info") != nullptr;
    program->assembler_failed = control().has_parameterless_kernel && program->has_argument_info &&
                                program->source.find("#define idle(") == std::string::npos;
    if (program->assembler_failed) return CL_BUILD_PROGRAM_FAILURE;
    return std::any_of(program->context->devices.begin(), program->context->devices.end(), fails_on)
               ? CL_BUILD_PROGRAM_FAILURE
               : CL_SUCCESS;
}

cl_int get_program_info(cl_program program, cl_program_info name, std::size_t room, void* value, std::size_t* needed) {
    const Answer answer{room, value, needed};
    const std::vector<cl_device_id>& devices = program->context->devices;
    switch (name) {
        case CL_PROGRAM_NUM_KERNELS: return answer(std::size_t{control().has_parameterless_kernel ? 2U : 1U});
        case CL_PROGRAM_KERNEL_NAMES: return answer.text(control().has_parameterless_kernel ? "scale;idle" : "scale");
        case CL_PROGRAM_NUM_DEVICES: return answer(static_cast<cl_uint>(devices.size()));
        case CL_PROGRAM_DEVICES: return answer.bytes(devices.data(), devices.size() * sizeof(cl_device_id));
        case CL_PROGRAM_BINARY_SIZES:
            return answer.bytes(std::vector<std::size_t>(devices.size(), sizeof binary - 1).data(),
                                devices.size() * sizeof(std::size_t));
        case CL_PROGRAM_BINARIES:
            for (std::size_t i = 0; i < devices.size(); ++i)
                std::memcpy(static_cast<char**>(value)[i], binary, sizeof binary - 1);
            return enter("query");
        default: return CL_INVALID_VALUE;
    }
}

cl_int get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, std::size_t room, void* value,
                         std::size_t* needed) {
    const Answer answer{room, value, needed};
    if (!kernel->has_argument_info && !kernel->has_opaque_types) return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
    if (kernel->has_opaque_types && name == CL_KERNEL_ARG_TYPE_NAME)
        return answer.text(index == 0 ? "__opaque_ptr;8" : "__opaque_var;4");
    if (kernel->has_opaque_types && name == CL_KERNEL_ARG_ACCESS_QUALIFIER && index == 0)
        return answer(CL_KERNEL_ARG_ACCESS_READ_WRITE);
    switch (name) {
        case CL_KERNEL_ARG_NAME: return answer.text(index == 0 ? "data" : "factor");
        case CL_KERNEL_ARG_TYPE_NAME: return answer.text(index == 0 ? "int*" : "int");
        case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
            return answer(index == 0 ? CL_KERNEL_ARG_ADDRESS_GLOBAL : CL_KERNEL_ARG_ADDRESS_PRIVATE);
        case CL_KERNEL_ARG_ACCESS_QUALIFIER: return answer(CL_KERNEL_ARG_ACCESS_NONE);
        default: return answer(cl_ulong{0});
    }
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
    if (const cl_int code = enter("clSetKernelArg")) return code;
    if (size != (index == 0 ? sizeof(cl_mem) : sizeof(int))) return CL_INVALID_ARG_SIZE;
    if (index == 0) {
        cl_mem buffer = value != nullptr ? *static_cast<const cl_mem*>(value) : nullptr;
        if (buffer == nullptr && control().refuses_null_buffers) return CL_INVALID_MEM_OBJECT;
        kernel->data = buffer;
    } else {
        std::memcpy(&kernel->factor, value, size);
    }
    ++control().arguments_set;
    return CL_SUCCESS;
}

bool is_shared_memory(cl_context context, const void* address) {
    return std::any_of(context->shared_memory.begin(), context->shared_memory.end(), [&](const auto& entry) {
        return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(entry.first) <
               entry.second.size();
    });
}

/// Moves the clock on as Control::launch_time says. Returns false for a launch that is to be refused.
bool spend_scripted_time(cl_command_queue queue, cl_uint dimensions, const std::size_t* offset, const std::size_t* size,
                         const std::size_t* local, const cl_event* event) {
    LaunchedRange range;
    range.has_event = event != nullptr;
    std::copy_n(size, dimensions, range.size.begin());
    if (offset != nullptr) std::copy_n(offset, dimensions, range.offset.begin());
    if (local != nullptr) {
        range.local.fill(1);
        std::copy_n(local, dimensions, range.local.begin());
    }
    range.has_timestamps = (queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0;
    const std::uint64_t time = control().launch_time(range);
    control().clock += time;
    return time != 0;
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* size, const std::size_t* local, cl_uint count, const cl_event* waits,
              cl_event* event) {
    if (const cl_int code = enter("clEnqueueNDRangeKernel")) return code;
    if (size[0] == 0) return CL_INVALID_GLOBAL_WORK_SIZE;
    if (local != nullptr && (size[0] % local[0] != 0 || local[0] > control().kernel_group_limit))
        return CL_INVALID_WORK_GROUP_SIZE;
    cl_mem buffer = kernel->data;
    if (control().svm_parameter_takes_no_buffer && buffer != nullptr && kernel->shared_data != nullptr)
        return CL_INVALID_KERNEL_ARGS;
    if (const cl_int code = buffer != nullptr ? buffer->make_resident() : CL_SUCCESS) return code;
    for (const void* address : kernel->reached) {
        if (address != nullptr && !is_shared_memory(kernel->context, address)) ++control().stale_svm_pointers;
    }
    const std::uint64_t start = control().clock;
    if (control().launch_time && !spend_scripted_time(queue, dimensions, offset, size, local, event))
        return CL_OUT_OF_RESOURCES;
    ++control().launches;
    int* const data = buffer != nullptr ? reinterpret_cast<int*>(buffer->bytes) : kernel->shared_data;
    const std::size_t first = offset != nullptr ? offset[0] : 0;
    const std::size_t end = std::min(first + size[0], buffer != nullptr ? buffer->size / sizeof(int) : SIZE_MAX);
    const cl_int code = submit({queue, count, waits, event, CL_FALSE, CL_COMMAND_NDRANGE_KERNEL},
                               [=, held = HeldMemory(buffer), factor = kernel->factor] {
                                   for (std::size_t i = first; i < end; ++i) data[i] *= factor;
                               });
    const bool is_timed = (queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0;
    if (code == CL_SUCCESS && event != nullptr && control().launch_time && is_timed) {
        (*event)->start = start;
        (*event)->end = control().clock;
    }
    return code;
}

}  // namespace

void add_program_calls(cl_icd_dispatch& table) {
    table.clCreateProgramWithSource = [](cl_context context, cl_uint, const char** texts, const std::size_t* sizes,
                                         cl_int* code) -> cl_program {
        if (!succeeds(enter("clCreateProgramWithSource"), code)) return nullptr;
        auto* const program = make_in<_cl_program>(context);
        program->source.assign(texts[0], sizes != nullptr ? sizes[0] : std::strlen(texts[0]));
        return program;
    };
    table.clCreateProgramWithBinary = [](cl_context context, cl_uint, const cl_device_id*, const std::size_t* sizes,
                                         const unsigned char** binaries, cl_int*, cl_int* code) -> cl_program {
        const bool valid = !control().rejects_binaries && std::string(binaries[0], binaries[0] + sizes[0]) == binary;
        if (!succeeds(valid ? enter("clCreateProgramWithBinary") : CL_INVALID_BINARY, code)) return nullptr;
        auto* const program = make_in<_cl_program>(context);
        program->from_binary = true;
        return program;
    };
    table.clBuildProgram = build_program;
    table.clGetProgramInfo = get_program_info;
    table.clGetProgramBuildInfo = [](cl_program program, cl_device_id device, cl_program_build_info name,
                                     std::size_t room, void* value, std::size_t* needed) {
        const Answer answer{room, value, needed};
        if (name == CL_PROGRAM_BUILD_STATUS) return answer(fails_on(device) ? CL_BUILD_ERROR : CL_BUILD_SUCCESS);
        if (program->assembler_failed) return answer.text("ptxas fatal: syntax error\n");
        return answer.text(fails_on(device) ? "<source>:1:1: error: this device cannot do it\n" : "");
    };
    table.clReleaseProgram = release;
    table.clCreateKernel = [](cl_program program, const char* name, cl_int* code) -> cl_kernel {
        if (!succeeds(enter("clCreateKernel"), code)) return nullptr;
        auto* const kernel = make_in<_cl_kernel>(program->context);
        kernel->program = share(program);
        kernel->is_idle = std::strcmp(name, "idle") == 0;
        kernel->has_argument_info = program->has_argument_info;
        kernel->has_opaque_types = program->from_binary && control().binaries_have_opaque_types;
        return kernel;
    };
    table.clGetKernelInfo = [](cl_kernel kernel, cl_kernel_info name, std::size_t room, void* value,
                               std::size_t* needed) {
        const Answer answer{room, value, needed};
        if (name == CL_KERNEL_PROGRAM) return answer(kernel->program);
        if (name == CL_KERNEL_NUM_ARGS) return answer(cl_uint{kernel->is_idle ? 0U : 2U});
        return answer.text(kernel->is_idle ? "idle" : "scale");
    };
    table.clGetKernelArgInfo = get_argument_info;
    table.clGetKernelWorkGroupInfo = [](cl_kernel, cl_device_id, cl_kernel_work_group_info name, std::size_t room,
                                        void* value, std::size_t* needed) {
        const Answer answer{room, value, needed};
        if (name == CL_KERNEL_COMPILE_WORK_GROUP_SIZE) return answer(std::array<std::size_t, 3>{});
        return name == CL_KERNEL_WORK_GROUP_SIZE ? answer(control().kernel_group_limit) : answer(cl_ulong{0});
    };
    table.clSetKernelArg = set_argument;
    table.clSetKernelArgSVMPointer = [](cl_kernel kernel, cl_uint, const void* address) {
        kernel->data = nullptr;
        kernel->shared_data = static_cast<int*>(const_cast<void*>(address));
        return enter("clSetKernelArgSVMPointer");
    };
    table.clSetKernelExecInfo = [](cl_kernel kernel, cl_kernel_exec_info, std::size_t size, const void* value) {
        if (size == 0 || value == nullptr) return CL_INVALID_VALUE;
        const auto* const first = static_cast<const void* const*>(value);
        kernel->reached.assign(first, first + size / sizeof(void*));
        return enter("clSetKernelExecInfo");
    };
    table.clEnqueueNDRangeKernel = launch;
    table.clRetainKernel = retain;
    table.clReleaseKernel = release;
}

}  // namespace test_driver
