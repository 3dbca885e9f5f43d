#pragma once

// What the manual's snippets take as given.

#define CL_HPP_ENABLE_EXCEPTIONS
#include <clwrap/clhpp.hpp>
#include <clwrap/tune.hpp>
#include <iostream>

using namespace clwrap;

extern Context context;
extern Queue queue;
extern Event event;
extern Program program;
extern Kernel kernel;
extern Buffer<float> a, b, c;
extern std::vector<float> x, y;
extern std::size_t n, width, height;
extern const char* code;
Source kernels();
