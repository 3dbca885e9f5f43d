// Puts AMD's compiler in front of a driver that has no GPU, when it is loaded with LD_PRELOAD; see systems.sh.
//
// Each program that is built from source is first compiled for a gfx1030, as AMD's runtime would have it done. That
// compiler decides whether the build succeeds, and gives the log, the names and types of the kernels' arguments, and
// their required group sizes, which is how clwrap's probes answer. The driver below still runs the kernels.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <amd_comgr/amd_comgr.h>
#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iterator>
#include <map>
#include <mutex>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace amd {

void require(amd_comgr_status_t status) {
    if (status == AMD_COMGR_STATUS_SUCCESS) return;
    std::fprintf(stderr, "a call of AMD's compiler failed with %d\n", static_cast<int>(status));
    std::abort();
}

struct Argument {
    std::string name, type;
};

struct Kernel {
    std::vector<Argument> arguments;
    std::array<std::size_t, 3> required_group{};
};

struct Build {
    bool succeeded = false;
    std::string log;
    std::map<std::string, Kernel> kernels;
};

// Nothing that the compiler returns is freed, since a process makes only a few hundred builds.

using Node = amd_comgr_metadata_node_t;

std::optional<Node> member(Node map, const char* key) {
    Node found{};
    if (amd_comgr_metadata_lookup(map, key, &found) != AMD_COMGR_STATUS_SUCCESS) return std::nullopt;
    return found;
}

std::vector<Node> elements(std::optional<Node> list) {
    std::size_t count = 0;
    if (list) require(amd_comgr_get_metadata_list_size(*list, &count));
    std::vector<Node> all(count);
    for (std::size_t i = 0; i < count; ++i) require(amd_comgr_index_list_metadata(*list, i, &all[i]));
    return all;
}

std::string text_of(std::optional<Node> node) {
    if (!node) return {};
    std::size_t size = 0;
    require(amd_comgr_get_metadata_string(*node, &size, nullptr));
    std::vector<char> text(size + 1);
    require(amd_comgr_get_metadata_string(*node, &size, text.data()));
    return text.data();
}

std::map<std::string, Kernel> kernels_in(amd_comgr_data_set_t linked) {
    amd_comgr_data_t executable{};
    Node metadata{};
    require(amd_comgr_action_data_get_data(linked, AMD_COMGR_DATA_KIND_EXECUTABLE, 0, &executable));
    require(amd_comgr_get_data_metadata(executable, &metadata));
    std::map<std::string, Kernel> kernels;
    for (const Node described : elements(member(metadata, "amdhsa.kernels"))) {
        Kernel& kernel = kernels[text_of(member(described, ".name"))];
        for (const Node argument : elements(member(described, ".args")))
            kernel.arguments.push_back({text_of(member(argument, ".name")), text_of(member(argument, ".type_name"))});
        std::size_t dimension = 0;
        for (const Node size : elements(member(described, ".reqd_workgroup_size")))
            kernel.required_group.at(dimension++) = std::stoul(text_of(size));
    }
    return kernels;
}

std::string log_in(amd_comgr_data_set_t output) {
    amd_comgr_data_t data{};
    std::size_t size = 0;
    require(amd_comgr_action_data_get_data(output, AMD_COMGR_DATA_KIND_LOG, 0, &data));
    require(amd_comgr_get_data(data, &size, nullptr));
    std::string log(size, '\0');
    require(amd_comgr_get_data(data, &size, log.data()));
    return log;
}

Build compile(const std::string& source, const std::string& given) {
    std::vector<std::string> options{
        "-O3",      "-cl-kernel-arg-info", "-D__OPENCL_VERSION__=200", "-D__IMAGE_SUPPORT__=1",
        "-include", AMD_OPENCL_HEADER};
    std::istringstream words(given);
    options.insert(options.end(), std::istream_iterator<std::string>(words), {});
    std::vector<const char*> pointers;
    pointers.reserve(options.size());
    for (const std::string& option : options) pointers.push_back(option.c_str());

    amd_comgr_data_t text{};
    amd_comgr_data_set_t input{};
    require(amd_comgr_create_data(AMD_COMGR_DATA_KIND_SOURCE, &text));
    require(amd_comgr_set_data(text, source.size(), source.data()));
    require(amd_comgr_set_data_name(text, "CompileSource"));
    require(amd_comgr_create_data_set(&input));
    require(amd_comgr_data_set_add(input, text));

    amd_comgr_action_info_t action{};
    const bool is_second = given.find("-cl-std=CL2") != std::string::npos;
    require(amd_comgr_create_action_info(&action));
    require(amd_comgr_action_info_set_isa_name(action, "amdgcn-amd-amdhsa--gfx1030"));
    require(amd_comgr_action_info_set_language(
        action, is_second ? AMD_COMGR_LANGUAGE_OPENCL_2_0 : AMD_COMGR_LANGUAGE_OPENCL_1_2));
    require(amd_comgr_action_info_set_logging(action, true));
    require(amd_comgr_action_info_set_option_list(action, pointers.data(), pointers.size()));

    Build build;
    for (const auto step :
         {AMD_COMGR_ACTION_COMPILE_SOURCE_WITH_DEVICE_LIBS_TO_BC, AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE,
          AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE}) {
        amd_comgr_data_set_t output{};
        require(amd_comgr_create_data_set(&output));
        build.succeeded = amd_comgr_do_action(step, action, input, output) == AMD_COMGR_STATUS_SUCCESS;
        build.log += log_in(output);
        if (!build.succeeded) return build;
        input = output;
        // The options are for the first step alone.
        require(amd_comgr_action_info_set_option_list(action, nullptr, 0));
    }
    build.kernels = kernels_in(input);
    return build;
}

/// The builds so far, by text and options, and the last one of each program that is made from source.
struct Builds {
    std::mutex mutex;
    std::map<std::pair<std::string, std::string>, Build> by_text;
    std::map<cl_program, const Build*> by_program;
};

Builds& builds() {
    static auto* const all = new Builds;
    return *all;
}

/// Shows that the tests went through here.
__attribute__((destructor)) void report() {
    if (!builds().by_text.empty()) std::printf("AMD's compiler got %zu programs\n", builds().by_text.size());
}

const Build* build_of(cl_program program) {
    const std::lock_guard<std::mutex> lock(builds().mutex);
    return builds().by_program[program];
}

cl_program forget(cl_program program) {
    const std::lock_guard<std::mutex> lock(builds().mutex);
    builds().by_program.erase(program);
    return program;
}

template <class Query, class Object>
std::string text_from(Query query, Object object, cl_uint name) {
    std::size_t size = 0;
    query(object, name, 0, nullptr, &size);
    std::vector<char> text(size + 1);
    query(object, name, size, text.data(), nullptr);
    return text.data();
}

const Kernel* kernel_of(cl_kernel kernel) {
    cl_program program = nullptr;
    clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
    const Build* const build = build_of(program);
    if (build == nullptr) return nullptr;
    const auto found = build->kernels.find(text_from(clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
    return found != build->kernels.end() ? &found->second : nullptr;
}

cl_int answer(const void* bytes, std::size_t size, std::size_t room, void* value, std::size_t* needed) {
    if (needed != nullptr) *needed = size;
    if (value == nullptr) return CL_SUCCESS;
    if (room < size) return CL_INVALID_VALUE;
    std::memcpy(value, bytes, size);
    return CL_SUCCESS;
}

}  // namespace amd

// NOLINTBEGIN(readability-identifier-naming): OpenCL's names
#define BELOW(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* callback)(cl_program, void*), void* data) {
    const std::pair<std::string, std::string> key(amd::text_from(clGetProgramInfo, program, CL_PROGRAM_SOURCE),
                                                  options != nullptr ? options : "");
    {
        amd::Builds& builds = amd::builds();
        const std::lock_guard<std::mutex> lock(builds.mutex);
        builds.by_program.erase(program);
        if (!key.first.empty()) {
            if (builds.by_text.count(key) == 0) builds.by_text[key] = amd::compile(key.first, key.second);
            builds.by_program[program] = &builds.by_text[key];
            if (!builds.by_text[key].succeeded) return CL_BUILD_PROGRAM_FAILURE;
        }
    }
    return BELOW(clBuildProgram)(program, count, devices, options, callback, data);
}

// Separate compiling is left to the driver below. Its programs may get the handles of ones that have ended.
cl_int clCompileProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                        cl_uint header_count, const cl_program* headers, const char** names,
                        void(CL_CALLBACK* callback)(cl_program, void*), void* data) {
    return BELOW(clCompileProgram)(amd::forget(program), count, devices, options, header_count, headers, names,
                                   callback, data);
}

cl_program clLinkProgram(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                         cl_uint part_count, const cl_program* parts, void(CL_CALLBACK* callback)(cl_program, void*),
                         void* data, cl_int* code) {
    return amd::forget(BELOW(clLinkProgram)(context, count, devices, options, part_count, parts, callback, data, code));
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info name, std::size_t room,
                             void* value, std::size_t* needed) {
    const amd::Build* const build = amd::build_of(program);
    const cl_build_status failed = CL_BUILD_ERROR;
    if (build != nullptr && name == CL_PROGRAM_BUILD_LOG)
        return amd::answer(build->log.c_str(), build->log.size() + 1, room, value, needed);
    if (build != nullptr && name == CL_PROGRAM_BUILD_STATUS && !build->succeeded)
        return amd::answer(&failed, sizeof failed, room, value, needed);
    return BELOW(clGetProgramBuildInfo)(program, device, name, room, value, needed);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, std::size_t room, void* value,
                          std::size_t* needed) {
    const amd::Kernel* const compiled = amd::kernel_of(kernel);
    if (compiled == nullptr || (name != CL_KERNEL_ARG_NAME && name != CL_KERNEL_ARG_TYPE_NAME))
        return BELOW(clGetKernelArgInfo)(kernel, index, name, room, value, needed);
    const amd::Argument& argument = compiled->arguments.at(index);
    const std::string& text = name == CL_KERNEL_ARG_NAME ? argument.name : argument.type;
    return amd::answer(text.c_str(), text.size() + 1, room, value, needed);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, std::size_t room,
                                void* value, std::size_t* needed) {
    const amd::Kernel* const compiled = name == CL_KERNEL_COMPILE_WORK_GROUP_SIZE ? amd::kernel_of(kernel) : nullptr;
    if (compiled == nullptr) return BELOW(clGetKernelWorkGroupInfo)(kernel, device, name, room, value, needed);
    return amd::answer(compiled->required_group.data(), sizeof compiled->required_group, room, value, needed);
}
// NOLINTEND(readability-identifier-naming)
