#pragma once

#include "clwrap/detail/namespace.hpp"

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
