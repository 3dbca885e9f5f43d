#pragma once

// Kernels and launches. A launch takes a copy of the arguments, and PoCL gets it only when it is to run.

#include "image_calls.hpp"
#include "program_calls.hpp"
#include "svm_calls.hpp"

namespace worst_case {

struct Argument {
    std::function<cl_int(cl_kernel)> set;  // Sets it on a kernel of PoCL's.
    // A kernel retains nothing.
    bool is_object = false, is_svm = false;
    std::weak_ptr<Object> object;
    std::weak_ptr<SvmBlock> svm;
};

struct Kernel : Object {
    using Native = cl_kernel;
    static constexpr const char* name = "kernel";
    static constexpr cl_int invalid = CL_INVALID_KERNEL;
    ~Kernel() override {
        for (cl_kernel each : {inner, launched}) {
            if (each != nullptr) pocl().clReleaseKernel(each);
        }
    }

    template <class Value>
    Value group_info(cl_kernel_work_group_info what) const {
        Value value{};
        check(pocl().clGetKernelWorkGroupInfo(inner, pocl().device, what, sizeof value, &value, nullptr));
        return value;
    }

    std::shared_ptr<Program> program;
    cl_kernel inner = nullptr;     // It has the caller's arguments, checks them, and answers queries.
    cl_kernel launched = nullptr;  // It has those of the launch that is running.
    std::vector<Argument> arguments;
    bool has_run = false;
};

inline cl_kernel create_kernel(cl_program program, const char* name, cl_int*) {
    const auto kernel = std::make_shared<Kernel>();
    kernel->program = get<Program>(program);
    kernel->inner = created(pocl().clCreateKernel, kernel->program->inner, name);
    kernel->launched = created(pocl().clCreateKernel, kernel->program->inner, name);
    cl_uint count = 0;
    check(pocl().clGetKernelInfo(kernel->inner, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr));
    kernel->arguments.resize(count);
    return publish(kernel, kernel->program);
}

inline void get_kernel_info(cl_kernel given, cl_kernel_info name, std::size_t room, void* value, std::size_t* needed) {
    const auto kernel = get<Kernel>(given);
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_KERNEL_REFERENCE_COUNT: return answer.one(kernel->references);
        case CL_KERNEL_CONTEXT: return answer.one(native(kernel->program->context));
        case CL_KERNEL_PROGRAM: return answer.one(native(kernel->program));
        default: check(pocl().clGetKernelInfo(kernel->inner, name, room, value, needed));
    }
}

inline void get_argument_info(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, std::size_t room, void* value,
                              std::size_t* needed) {
    check(pocl().clGetKernelArgInfo(get<Kernel>(kernel)->inner, index, name, room, value, needed));
}

inline void get_group_info(cl_kernel kernel, cl_device_id, cl_kernel_work_group_info name, std::size_t room,
                           void* value, std::size_t* needed) {
    check(pocl().clGetKernelWorkGroupInfo(get<Kernel>(kernel)->inner, pocl().device, name, room, value, needed));
}

inline void keep_argument(Kernel& kernel, cl_uint index, Argument argument) {
    check(argument.set(kernel.inner));
    kernel.arguments.at(index) = std::move(argument);
}

/// A value is taken for a memory object or a sampler if it has the bits of a handle.
inline void set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
    Bytes bytes;
    if (value != nullptr) bytes.assign(static_cast<const char*>(value), static_cast<const char*>(value) + size);
    void* handle = nullptr;
    if (bytes.size() == sizeof handle) std::memcpy(&handle, value, sizeof handle);
    Argument argument;
    if (handles().all.count(handle) != 0) {
        argument.is_object = true;
        argument.object = static_cast<Handle*>(handle)->object;
        void* inner = nullptr;
        if (const auto sampler = std::dynamic_pointer_cast<Sampler>(argument.object.lock())) {
            inner = sampler->inner;
        } else {
            inner = get<Memory>(static_cast<cl_mem>(handle))->inner;
        }
        std::memcpy(bytes.data(), &inner, sizeof inner);
    }
    argument.set = [=](cl_kernel inner) {
        return pocl().clSetKernelArg(inner, index, size, bytes.empty() ? nullptr : bytes.data());
    };
    keep_argument(*get<Kernel>(kernel), index, std::move(argument));
}

inline void set_svm_argument(cl_kernel kernel, cl_uint index, const void* pointer) {
    Argument argument;
    argument.svm = svm_block_at(pointer);
    argument.is_svm = !argument.svm.expired();
    argument.set = [=](cl_kernel inner) { return pocl().clSetKernelArgSVMPointer(inner, index, pointer); };
    keep_argument(*get<Kernel>(kernel), index, std::move(argument));
}

/// PoCL's kernels reach all shared memory, whether it is named or not.
inline void set_exec_info(cl_kernel kernel, cl_kernel_exec_info, std::size_t, const void*) { get<Kernel>(kernel); }

struct Range {
    Range(cl_uint count, const std::size_t* given_offset, const std::size_t* given_global,
          const std::size_t* given_local)
        : dimensions(count), has_local(given_local != nullptr) {
        require(dimensions >= 1 && dimensions <= 3, CL_INVALID_WORK_DIMENSION);
        require(given_global != nullptr, CL_INVALID_GLOBAL_WORK_SIZE);
        std::copy_n(given_global, dimensions, global.begin());
        if (given_offset != nullptr) std::copy_n(given_offset, dimensions, offset.begin());
        if (has_local) std::copy_n(given_local, dimensions, local.begin());
    }

    void check_against(const Kernel& kernel) const {
        const auto required = kernel.group_info<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        require(required[0] == 0 || (has_local && local == required), CL_INVALID_WORK_GROUP_SIZE);
        require(local[0] * local[1] * local[2] <= kernel.group_info<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE),
                CL_INVALID_WORK_GROUP_SIZE);
        for (std::size_t axis = 0; axis < 3; ++axis)
            require(local[axis] != 0 && global[axis] % local[axis] == 0, CL_INVALID_WORK_GROUP_SIZE);
        require(kernel.group_info<cl_ulong>(CL_KERNEL_LOCAL_MEM_SIZE) <=
                    pocl().device_info<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE),
                CL_OUT_OF_RESOURCES);
    }

    cl_uint dimensions;
    bool has_local;
    Triple offset{}, global{1, 1, 1}, local{1, 1, 1};
};

inline void run_kernel(Kernel& kernel, const std::vector<Argument>& arguments, const Range& range) {
    for (const Argument& argument : arguments) {
        current_call = "a launch";
        if (argument.is_svm && argument.svm.expired()) report_released("block of shared virtual memory");
        check(argument.set(kernel.launched));
    }
    {
        const Unlocked unlocked;
        check(pocl().clEnqueueNDRangeKernel(pocl().queue, kernel.launched, range.dimensions, range.offset.data(),
                                            range.global.data(), range.has_local ? range.local.data() : nullptr, 0,
                                            nullptr, nullptr));
        check(pocl().clFinish(pocl().queue));
    }
    if (!std::exchange(kernel.has_run, true)) drain_before_compiler_ends();
}

inline void launch(cl_command_queue queue, cl_kernel given, cl_uint dimensions, const std::size_t* offset,
                   const std::size_t* global, const std::size_t* local, cl_uint count, const cl_event* waits,
                   cl_event* event) {
    const Command command(queue, CL_COMMAND_NDRANGE_KERNEL, {count, waits, event});
    const auto kernel = get<Kernel>(given);
    require(kernel->program->context == command.context(), CL_INVALID_CONTEXT);
    std::vector<std::shared_ptr<Object>> kept;
    for (const Argument& argument : kernel->arguments) {
        require(argument.set != nullptr, CL_INVALID_KERNEL_ARGS);
        if (!argument.is_object) continue;
        const std::shared_ptr<Object> object = argument.object.lock();
        if (!object || object->references == 0) report_released("argument");
        require(object != nullptr, CL_INVALID_KERNEL_ARGS);
        if (const auto memory = std::dynamic_pointer_cast<Memory>(object)) command.uses(memory->allocation);
        kept.push_back(object);
    }
    const Range range(dimensions, offset, global, local);
    range.check_against(*kernel);
    command.enqueue([kernel, kept, range, arguments = kernel->arguments] { run_kernel(*kernel, arguments, range); });
}

inline void add_kernel_calls() {
    WORST_CASE_CALL(clCreateKernel, create_kernel);
    WORST_CASE_CALL(clGetKernelInfo, get_kernel_info);
    WORST_CASE_CALL(clGetKernelArgInfo, get_argument_info);
    WORST_CASE_CALL(clGetKernelWorkGroupInfo, get_group_info);
    WORST_CASE_CALL(clSetKernelArg, set_argument);
    WORST_CASE_CALL(clSetKernelArgSVMPointer, set_svm_argument);
    WORST_CASE_CALL(clSetKernelExecInfo, set_exec_info);
    WORST_CASE_CALL(clEnqueueNDRangeKernel, launch);
    WORST_CASE_CALL(clRetainKernel, retain<Kernel>);
    WORST_CASE_CALL(clReleaseKernel, release<Kernel>);
}

}  // namespace worst_case
