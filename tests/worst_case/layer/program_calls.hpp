#pragma once

// Programs. One build of PoCL's serves both devices.

#include "calls.hpp"

namespace worst_case {

struct Program : Object {
    using Native = cl_program;
    static constexpr const char* name = "program";
    static constexpr cl_int invalid = CL_INVALID_PROGRAM;
    ~Program() override {
        if (inner != nullptr) pocl().clReleaseProgram(inner);
    }

    std::shared_ptr<Context> context;
    std::vector<cl_device_id> devices;
    cl_program inner = nullptr;
};

using BuildCallback = void (*)(cl_program, void*);

/// PoCL crashes if it compiles a kernel after the static objects of its compiler have gone. It makes those as it needs
/// them, so after each build and first launch this asks anew that pending commands run before they go.
inline void drain_before_compiler_ends() {
    std::atexit([] {
        const std::lock_guard<std::mutex> lock(layer_mutex);
        scheduler().drain();
    });
}

/// Returns the code of `build`, during which other threads may use the layer.
template <class Build>
cl_int run_compiler(BuildCallback callback, Build build) {
    require(callback == nullptr, CL_INVALID_OPERATION);  // No test builds in the background.
    cl_int code = CL_SUCCESS;
    {
        const Unlocked unlocked;
        code = build();
    }
    scheduler().note_progress();
    drain_before_compiler_ends();
    return code;
}

inline std::shared_ptr<Program> new_program(cl_context context, cl_uint count, const cl_device_id* devices) {
    auto program = std::make_shared<Program>();
    program->context = get<Context>(context);
    program->devices = program->context->devices;
    if (count != 0) program->devices.assign(devices, devices + count);
    return program;
}

inline std::vector<cl_program> inner_programs(cl_uint count, const cl_program* programs) {
    std::vector<cl_program> inner;
    for (cl_uint i = 0; i < count; ++i) inner.push_back(get<Program>(programs[i])->inner);
    return inner;
}

inline cl_program create_from_source(cl_context context, cl_uint count, const char** texts, const std::size_t* lengths,
                                     cl_int*) {
    const auto program = new_program(context, 0, nullptr);
    program->inner = created(pocl().clCreateProgramWithSource, pocl().context, count, texts, lengths);
    return publish(program, program->context);
}

inline cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const std::size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int*) {
    require(count != 0 && devices != nullptr, CL_INVALID_VALUE);
    const auto program = new_program(context, count, devices);
    program->inner =
        created(pocl().clCreateProgramWithBinary, pocl().context, 1U, &pocl().device, lengths, binaries, statuses);
    if (statuses != nullptr) std::fill_n(statuses, count, CL_SUCCESS);
    return publish(program, program->context);
}

inline void build_program(cl_program given, cl_uint, const cl_device_id*, const char* options, BuildCallback callback,
                          void*) {
    cl_program inner = get<Program>(given)->inner;
    check(run_compiler(callback, [&] { return pocl().clBuildProgram(inner, 0, nullptr, options, nullptr, nullptr); }));
}

inline void compile_program(cl_program given, cl_uint, const cl_device_id*, const char* options, cl_uint header_count,
                            const cl_program* headers, const char** names, BuildCallback callback, void*) {
    cl_program inner = get<Program>(given)->inner;
    const std::vector<cl_program> inner_headers = inner_programs(header_count, headers);
    check(run_compiler(callback, [&] {
        return pocl().clCompileProgram(inner, 0, nullptr, options, header_count,
                                       header_count != 0 ? inner_headers.data() : nullptr, names, nullptr, nullptr);
    }));
}

inline cl_program link_program(cl_context context, cl_uint device_count, const cl_device_id* devices,
                               const char* options, cl_uint count, const cl_program* parts, BuildCallback callback,
                               void*, cl_int*) {
    const auto program = new_program(context, device_count, devices);
    const std::vector<cl_program> inner_parts = inner_programs(count, parts);
    // PoCL forgets that the parts were compiled with this flag.
    const std::string all_options = std::string(options != nullptr ? options : "") + " -cl-kernel-arg-info";
    check(run_compiler(callback, [&] {
        cl_int code = CL_SUCCESS;
        program->inner = pocl().clLinkProgram(pocl().context, 0, nullptr, all_options.c_str(), count,
                                              inner_parts.data(), nullptr, nullptr, &code);
        return code;
    }));
    return publish(program, program->context);
}

inline void get_program_info(cl_program given, cl_program_info name, std::size_t room, void* value,
                             std::size_t* needed) {
    const auto program = get<Program>(given);
    const Answer answer{room, value, needed};
    const std::size_t count = program->devices.size();
    switch (name) {
        case CL_PROGRAM_REFERENCE_COUNT: return answer.one(program->references);
        case CL_PROGRAM_CONTEXT: return answer.one(native(program->context));
        case CL_PROGRAM_NUM_DEVICES: return answer.one(static_cast<cl_uint>(count));
        case CL_PROGRAM_DEVICES: return answer.list(program->devices);
        case CL_PROGRAM_BINARY_SIZES: {
            std::size_t size = 0;
            check(pocl().clGetProgramInfo(program->inner, name, sizeof size, &size, nullptr));
            return answer.list(std::vector<std::size_t>(count, size));
        }
        case CL_PROGRAM_BINARIES:
            require(value == nullptr || room >= count * sizeof(char*), CL_INVALID_VALUE);
            if (needed != nullptr) *needed = count * sizeof(char*);
            for (std::size_t i = 0; value != nullptr && i < count; ++i) {
                char** const binary = static_cast<char**>(value) + i;
                if (*binary != nullptr)
                    check(pocl().clGetProgramInfo(program->inner, name, sizeof(char*), binary, nullptr));
            }
            return;
        default: check(pocl().clGetProgramInfo(program->inner, name, room, value, needed));
    }
}

inline void get_build_info(cl_program program, cl_device_id device, cl_program_build_info name, std::size_t room,
                           void* value, std::size_t* needed) {
    get<Device>(device);
    check(pocl().clGetProgramBuildInfo(get<Program>(program)->inner, pocl().device, name, room, value, needed));
}

inline void add_program_calls() {
    WORST_CASE_CALL(clCreateProgramWithSource, create_from_source);
    WORST_CASE_CALL(clCreateProgramWithBinary, create_from_binary);
    WORST_CASE_CALL(clBuildProgram, build_program);
    WORST_CASE_CALL(clCompileProgram, compile_program);
    WORST_CASE_CALL(clLinkProgram, link_program);
    WORST_CASE_CALL(clGetProgramInfo, get_program_info);
    WORST_CASE_CALL(clGetProgramBuildInfo, get_build_info);
    WORST_CASE_CALL(clRetainProgram, retain<Program>);
    WORST_CASE_CALL(clReleaseProgram, release<Program>);
}

}  // namespace worst_case
