#pragma once

#include <atomic>

#include "clwrap/detail/config.hpp"

#ifdef _WIN32
// Declared here because <windows.h> would give every user its macros.
struct HINSTANCE__;
extern "C" {
__declspec(dllimport) HINSTANCE__* __stdcall LoadLibraryA(const char*);
__declspec(dllimport) int __stdcall GetModuleHandleExA(unsigned long, const char*, HINSTANCE__**);
#ifdef _WIN64
__declspec(dllimport) long long(__stdcall* __stdcall GetProcAddress(HINSTANCE__*, const char*))();
#else
__declspec(dllimport) int(__stdcall* __stdcall GetProcAddress(HINSTANCE__*, const char*))();
#endif
}
#else
#include <dlfcn.h>
#endif

CLWRAP_IMPL_BEGIN
namespace detail {

using AnyFunction = void (*)();

/// Where the OpenCL library is looked for under CLWRAP_DYNAMIC_LOAD.
inline constexpr const char* opencl_library_names[] = {
#if defined(_WIN32)
    "OpenCL.dll",
#elif defined(__APPLE__)
    "/System/Library/Frameworks/OpenCL.framework/OpenCL",
#elif defined(__ANDROID__)
    // Android has no loader, so each vendor's driver is the library.
    "libOpenCL.so",
    "libOpenCL-pixel.so",
    "libGLES_mali.so",
    "libPVROCL.so",
    sizeof(void*) == 8 ? "/vendor/lib64/libOpenCL.so" : "/vendor/lib/libOpenCL.so",
    sizeof(void*) == 8 ? "/vendor/lib64/egl/libGLES_mali.so" : "/vendor/lib/egl/libGLES_mali.so",
#else
    "libOpenCL.so.1",
    "libOpenCL.so",
#endif
};

#ifdef _WIN32

inline void* open_library(const char* name) noexcept { return LoadLibraryA(name); }
inline const char* library_problem() noexcept { return "it could not be loaded"; }
inline void* linked_library() noexcept { return open_library(opencl_library_names[0]); }
inline AnyFunction find_symbol(void* library, const char* name) noexcept {
    return reinterpret_cast<AnyFunction>(GetProcAddress(static_cast<HINSTANCE__*>(library), name));
}

inline void pin_library(AnyFunction code) noexcept {
    constexpr unsigned long pin = 1, from_address = 4;
    HINSTANCE__* library = nullptr;
    GetModuleHandleExA(pin | from_address, reinterpret_cast<const char*>(code), &library);
}

#else

inline void* open_library(const char* name) noexcept { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }
inline const char* library_problem() noexcept {
    const char* problem = dlerror();
    return problem != nullptr ? problem : "it could not be loaded";
}
inline void* linked_library() noexcept { return RTLD_DEFAULT; }
inline AnyFunction find_symbol(void* library, const char* name) noexcept {
    return reinterpret_cast<AnyFunction>(dlsym(library, name));
}

inline void pin_library(AnyFunction code) noexcept {
    Dl_info library{};
    if (dladdr(reinterpret_cast<const void*>(code), &library) == 0) return;
    if (dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) dlerror();
}

#endif

/// Keeps the shared library that holds `code` loaded until the process ends. For the executable it changes nothing.
inline void keep_library_loaded(AnyFunction code) noexcept {
    // Asking the system takes far longer than a command, so the last few answers are remembered.
    static std::atomic<AnyFunction> kept[16];
    static std::atomic<unsigned> next;
    for (const std::atomic<AnyFunction>& earlier : kept) {
        if (earlier.load() == code) return;
    }
    pin_library(code);
    kept[next++ % 16] = code;
}

}  // namespace detail
CLWRAP_IMPL_END
