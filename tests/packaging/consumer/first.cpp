#include <clwrap/clwrap.hpp>
#ifdef EMBEDDED
#include "kernels.hpp"
#else
static clwrap::Source kernels() { return "kernel void triple(global int* x) { *x *= 3; }"; }
#endif

bool has_no_parameters(const clwrap::Kernel& kernel);
clwrap::Device empty_device();

bool triples() {
    std::vector<int> x{14};
    const clwrap::Kernel kernel = clwrap::Program(clwrap::Context(), kernels()).kernel();
    kernel(1, clwrap::inout(x));
    return x[0] == 42 && !has_no_parameters(kernel) && !empty_device();
}
