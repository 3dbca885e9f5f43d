// An OpenCL driver that does the worst that the specification allows, while PoCL runs the kernels. See ../README.md.
#include "kernel_calls.hpp"
#include "queue_calls.hpp"

namespace worst_case {

inline const cl_icd_dispatch& filled_table() {
    static std::once_flag filled;
    std::call_once(filled, [] {
        for (const auto add : {add_platform_calls, add_queue_calls, add_memory_calls, add_buffer_calls, add_image_calls,
                               add_program_calls, add_svm_calls, add_kernel_calls})
            add();
    });
    return dispatch_table;
}

}  // namespace worst_case

extern "C" __attribute__((visibility("default"))) void* clGetExtensionFunctionAddress(const char* name) {
    const cl_icd_dispatch& table = worst_case::filled_table();
    if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(table.clGetPlatformIDs);
    return std::strcmp(name, "clGetPlatformInfo") == 0 ? reinterpret_cast<void*>(table.clGetPlatformInfo) : nullptr;
}
