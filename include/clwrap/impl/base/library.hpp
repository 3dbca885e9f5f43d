#pragma once

#include <cstdint>

#include "clwrap/impl/base/config.hpp"

#ifdef _WIN32
// Declared here because <windows.h> would give every user its macros.
struct HINSTANCE__;
extern "C" {
__declspec(dllimport) HINSTANCE__* __stdcall LoadLibraryA(const char*);
__declspec(dllimport) std::intptr_t(__stdcall* __stdcall GetProcAddress(HINSTANCE__*, const char*))();
}
#else
#include <dlfcn.h>
#endif

CLWRAP_NAMESPACE_BEGIN
namespace detail {

using AnyFunction = void (*)();

#ifdef _WIN32
inline constexpr const char* opencl_library_names[] = {"OpenCL.dll"};

inline void* open_library(const char* name) noexcept { return LoadLibraryA(name); }
inline const char* library_problem() noexcept { return "it could not be loaded"; }
inline void* linked_library() noexcept { return open_library(opencl_library_names[0]); }
inline AnyFunction find_symbol(void* library, const char* name) noexcept {
    return reinterpret_cast<AnyFunction>(GetProcAddress(static_cast<HINSTANCE__*>(library), name));
}
#else
#ifdef __APPLE__
inline constexpr const char* opencl_library_names[] = {"/System/Library/Frameworks/OpenCL.framework/OpenCL"};
#else
inline constexpr const char* opencl_library_names[] = {"libOpenCL.so.1", "libOpenCL.so"};
#endif

inline void* open_library(const char* name) noexcept { return dlopen(name, RTLD_NOW | RTLD_LOCAL); }
inline const char* library_problem() noexcept {
    const char* problem = dlerror();
    return problem != nullptr ? problem : "it could not be loaded";
}
inline void* linked_library() noexcept { return RTLD_DEFAULT; }
inline AnyFunction find_symbol(void* library, const char* name) noexcept {
    return reinterpret_cast<AnyFunction>(dlsym(library, name));
}
#endif

}  // namespace detail
CLWRAP_NAMESPACE_END
