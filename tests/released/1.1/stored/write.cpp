// How files/ and added_to_1.0/ were written: by this program, built against release 1.1 and run in 1.0/stored/sources/
// on that release's test driver. Its arguments are the two folders. The second then held a copy of the files of
// release 1.0, which were taken out afterwards. No later release builds it.
//
// The test driver has no compiler, and calls every parameter an int. Where a case has types of its own, the three
// functions below stand in front of it and answer as a compiler would, so that the entry holds types that were probed.
#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "cases.hpp"
#include "test_driver/control.hpp"

static std::string current_case;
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
    const char* type = nullptr;
    if (current_case == "typedefs") type = index == 0 ? "cell*" : "amount";
    if (current_case == "large_struct" && index == 0) type = "table*";
    if (type != nullptr && what == CL_KERNEL_ARG_TYPE_NAME) return answer(type, std::strlen(type) + 1, value, needed);
    return NEXT(clGetKernelArgInfo)(kernel, index, what, room, value, needed);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, std::size_t room,
                                void* value, std::size_t* needed) {
    using released_1_1::large_struct_bytes;
    const std::size_t is_int[] = {sizeof(int) + 1, 5 * 8 + 1, 1};  // The size, and the fifth of the probe's scalars.
    const std::size_t is_table[] = {large_struct_bytes % 32768 + 1, 1, large_struct_bytes / 32768 + 1};
    if (probing && what == CL_KERNEL_COMPILE_WORK_GROUP_SIZE)
        return answer(current_case == "large_struct" ? is_table : is_int, sizeof is_int, value, needed);
    return NEXT(clGetKernelWorkGroupInfo)(kernel, device, what, room, value, needed);
}

/// On this device a launch takes longer the wider and the smaller its groups are.
static std::uint64_t launch_time(const test_driver::LaunchedRange& range) {
    const auto items = static_cast<double>(range.size[0] * range.size[1]);
    const auto width = static_cast<double>(range.local[0]), height = static_cast<double>(range.local[1]);
    return static_cast<std::uint64_t>(items *
                                      (width == 0 ? 1 : std::min(std::sqrt(width) / 8, 1.0) * 128 / (width * height))) +
           1;
}

static void write(const released_1_1::Case& each, const std::filesystem::path& folder) {
    current_case = each.name;
    const clwrap::Context context;
    const clwrap::Kernel scale = build(each, context, folder / each.name);
    if (each.name == "large_struct") return;
    tune(each, context, folder / each.name);

    const clwrap::Buffer<int> data(context, 1);
    test_driver::control().launch_time = launch_time;
    for (const clwrap::Launch& launch : {released_1_1::even_launch(), released_1_1::odd_launch()}) {
        for (int i = 1; i <= 20000; ++i) {
            scale(launch, data, 1);
            if (i % 10 == 0) context.finish();
        }
    }
    test_driver::control().launch_time = nullptr;
}

int main(int argc, char** argv) {
    static_assert(CLWRAP_VERSION == 10100);
    if (argc != 3) return 2;
    for (const released_1_1::Case& each : released_1_1::cases()) write(each, argv[1]);
    for (const released_1_1::Case& each : released_1_0::cases()) write(each, argv[2]);
}
