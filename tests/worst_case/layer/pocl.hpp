#pragma once

// The driver underneath. It compiles programs, runs kernels and stores images, one command at a time on one queue. It
// never sees an event, a sub-buffer or a second device, which is where its own faults are.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <pthread.h>

#include "settings.hpp"

namespace worst_case {

/// Thrown to make the current call return `code`.
struct Refusal {
    cl_int code;
};

inline void require(bool condition, cl_int otherwise) {
    if (!condition) throw Refusal{otherwise};
}

inline void check(cl_int code) { require(code == CL_SUCCESS, code); }

/// Calls a function whose last parameter takes the error code.
template <class Function, class... Arguments>
auto created(Function function, Arguments... arguments) {
    cl_int code = CL_SUCCESS;
    const auto object = function(arguments..., &code);
    check(code);
    return object;
}

/// PoCL keeps the private arrays of a whole work-group on one stack. Threads that start in this scope have room for
/// them.
class LargeStacks {
public:
    LargeStacks() {
        pthread_getattr_default_np(&attributes_);
        pthread_attr_getstacksize(&attributes_, &usual_);
        set(std::size_t{512} << 20);
    }
    LargeStacks(const LargeStacks&) = delete;
    LargeStacks& operator=(const LargeStacks&) = delete;
    ~LargeStacks() {
        set(usual_);
        pthread_attr_destroy(&attributes_);
    }

private:
    void set(std::size_t bytes) {
        pthread_attr_setstacksize(&attributes_, bytes);
        pthread_setattr_default_np(&attributes_);
    }

    pthread_attr_t attributes_{};
    std::size_t usual_ = 0;
};

/// Its functions, and the objects that serve all of the layer's.
struct Pocl : cl_icd_dispatch {
    Pocl() : cl_icd_dispatch{} {
        const LargeStacks for_its_threads;
        const std::string name = variable("WORST_CASE_POCL", "libpocl.so.2");
        void* const library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (library == nullptr) fail_run(std::string("cannot open PoCL; set WORST_CASE_POCL: ") + dlerror());
        const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
        if (find == nullptr) fail_run(name + " is no OpenCL driver");
        reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
        static_cast<cl_icd_dispatch&>(*this) = **reinterpret_cast<cl_icd_dispatch**>(platform);
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr) != CL_SUCCESS)
            fail_run(name + " has no CPU device");
        context = created(clCreateContext, nullptr, 1U, &device, nullptr, nullptr);
        queue = created(clCreateCommandQueue, context, device, cl_command_queue_properties{0});
    }

    template <class Value>
    Value device_info(cl_device_info name) const {
        Value value{};
        check(clGetDeviceInfo(device, name, sizeof value, &value, nullptr));
        return value;
    }

    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
};

inline const Pocl& pocl() {
    static const auto* const only = new Pocl;
    return *only;
}

}  // namespace worst_case
