// The single header, with its conversions, run-time loading and an older target, and without exceptions.
// It ends with 3 if there is no device.
#define CL_TARGET_OPENCL_VERSION 120
#define CLWRAP_WITH_CLHPP
#include <single/clwrap.hpp>

#include "check.hpp"

#ifndef CLWRAP_DYNAMIC_LOAD
#error "clwrap::dynamic defines CLWRAP_DYNAMIC_LOAD"
#endif
static_assert(CLWRAP_VERSION >= 10000);

int main() {
    const clwrap::Result<clwrap::Context> context = clwrap::Context::try_create();
    if (!context) return clwrap::devices().empty() && clwrap::platforms().empty() ? 3 : 1;
    const char* const code = "kernel void scale(global int* x, int factor) { x[get_global_id(0)] *= factor; }";
    Ints x{14};
    clwrap::Program(*context, code).kernel()(1, clwrap::inout(x), 3);
    CHECK(x[0] == 42 && !clwrap::Program::try_build(*context, "oops"));
    CHECK(clwrap::Tuner(*context, code, "scale").define("N", {2}).run(1, clwrap::inout(x), 1).candidate["N"] == 2);
    CHECK(clwrap::from_clhpp(clwrap::to_clhpp(*context)) == *context);
    return failures == 0 ? 0 : 1;
}
