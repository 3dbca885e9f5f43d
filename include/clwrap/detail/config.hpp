#pragma once

#include "clwrap/detail/namespace.hpp"

// The OpenCL headers print a note when no target is set, so clwrap sets one. CLHPP may be included later, and needs the
// C headers at its own target, which by default is the newest that they know.
#ifndef CL_TARGET_OPENCL_VERSION
#ifdef CL_HPP_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#else
#define CL_TARGET_OPENCL_VERSION 300
#define CLWRAP_DETAIL_CHOSE_TARGET
#ifndef __APPLE__
// Older headers complain of 310. Only this one tells whether it is known, and it has by then settled on 300.
#include <CL/cl_platform.h>
#ifdef CL_API_SUFFIX__VERSION_3_1
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 310
#define CL_VERSION_3_1 1
#endif
#endif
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
