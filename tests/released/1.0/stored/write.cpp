// How files/ was written: by this program, built against release 1.0 and run in sources/ on the test driver, with the
// folder to write to as its argument. No later release builds it.
//
// The test driver has no compiler, and calls every parameter an int. For typedefs.cl, the three functions below stand
// in front of it and answer as a compiler would, so that the entry holds types that were probed.
#include <dlfcn.h>

#include <cstring>

#include "cases.hpp"

static bool has_typedefs = false;
static bool probing = false;

#define NEXT(function) reinterpret_cast<decltype(&function)>(dlsym(RTLD_NEXT, #function))

static cl_int answer(const void* bytes, std::size_t size, void* value, std::size_t* needed) {
    if (value != nullptr) std::memcpy(value, bytes, size);
    if (needed != nullptr) *needed = size;
    return CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* code) {
    probing = std::strstr(name, "probe") != nullptr;
    return NEXT(clCreateKernel)(program, name, code);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, std::size_t room, void* value,
                          std::size_t* needed) {
    const char* const type = index == 0 ? "cell*" : "amount";
    if (has_typedefs && what == CL_KERNEL_ARG_TYPE_NAME) return answer(type, std::strlen(type) + 1, value, needed);
    return NEXT(clGetKernelArgInfo)(kernel, index, what, room, value, needed);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, std::size_t room,
                                void* value, std::size_t* needed) {
    const std::size_t is_int[] = {sizeof(int) + 1, 5 * 8 + 1, 1};  // The size, and the fifth of the probe's scalars.
    if (probing && what == CL_KERNEL_COMPILE_WORK_GROUP_SIZE) return answer(is_int, sizeof is_int, value, needed);
    return NEXT(clGetKernelWorkGroupInfo)(kernel, device, what, room, value, needed);
}

int main(int argc, char** argv) {
    static_assert(CLWRAP_VERSION == 10000);
    if (argc != 2) return 2;
    for (const released_1_0::Case& each : released_1_0::cases()) {
        has_typedefs = each.name == "typedefs";
        const std::filesystem::path folder = std::filesystem::path(argv[1]) / each.name;
        const clwrap::Context context;
        build(each, context, folder);
        tune(each, context, folder);
    }
}
