#pragma once

// What the manual takes as given.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <clwrap/clhpp.hpp>
#include <clwrap/tune.hpp>
#include <iostream>

#include "kernels.hpp"

using namespace clwrap;

/// Only fragments see these; see extract.cmake.
struct Variables {
    Context context;
    Queue queue;
    Event event;
    Program program;
    Kernel kernel;
    Buffer<float> a, b, c;
    std::vector<float> x, y;
    std::size_t n, width, height;
    const char* code;
};
