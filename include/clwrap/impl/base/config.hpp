#pragma once

#if __cplusplus < 201703L && (!defined(_MSVC_LANG) || _MSVC_LANG < 201703L)
#error "clwrap needs C++17 or later; compile with -std=c++17"
#endif

/// The release of clwrap, as major * 10000 + minor * 100 + patch.
#define CLWRAP_VERSION 10000

// The OpenCL headers print a note when no target is set. CLHPP's target comes first, so that either may be included
// first.
#ifndef CL_TARGET_OPENCL_VERSION
#ifdef CL_HPP_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#else
#define CL_TARGET_OPENCL_VERSION 300
#endif
#endif

#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#ifndef CL_VERSION_1_2
#error "clwrap needs CL_TARGET_OPENCL_VERSION to be 120 or higher"
#endif

#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
#define CLWRAP_DETAIL_EXCEPTIONS 1
#else
#define CLWRAP_DETAIL_EXCEPTIONS 0
#endif

// Each configuration has its own inline namespace, so that passing an object between two of them fails to link.
#if defined(CLWRAP_DYNAMIC_LOAD) && CLWRAP_DETAIL_EXCEPTIONS
#define CLWRAP_DETAIL_ABI dynamic
#elif defined(CLWRAP_DYNAMIC_LOAD)
#define CLWRAP_DETAIL_ABI dynamic_aborting
#elif CLWRAP_DETAIL_EXCEPTIONS
#define CLWRAP_DETAIL_ABI linked
#else
#define CLWRAP_DETAIL_ABI linked_aborting
#endif

/// All of clwrap. Nothing in `clwrap::detail` is public.
namespace clwrap {}

#define CLWRAP_NAMESPACE_BEGIN \
    namespace clwrap {         \
    inline namespace CLWRAP_DETAIL_ABI {
#define CLWRAP_NAMESPACE_END \
    }                        \
    }

#if defined(__GNUC__)
#define CLWRAP_INLINE __attribute__((always_inline)) inline
#else
#define CLWRAP_INLINE inline
#endif
#define CLWRAP_API inline
