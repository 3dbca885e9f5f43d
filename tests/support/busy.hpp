#pragma once

#include "support/support.hpp"

/// Oclgrind would take many seconds for each of these kernels.
inline bool may_be_simulated() { return running_on("Oclgrind") || under_checker(); }

/// A kernel that works for some milliseconds, and only then writes 42 to the first of its two `int`s.
inline Kernel slow_kernel(const Context& context) {
    return kernel_from(R"(
        kernel void slow(global int* data) {
            float sum = data[1];
            for (int i = 0; i < ROUNDS; ++i) sum = sum * 0.5f + 1;
            data[0] = sum * 21;
        })",
                       BuildOptions().define("ROUNDS", may_be_simulated() ? 100 : 1000000), context);
}

/// Writes 7 after a while, so that a wait that is too short shows.
inline Kernel writes_seven_slowly(const Context& context) {
    return kernel_from("kernel void f(global uint* o) { uint x = 1; for (int i = 0; i < N; ++i) x = (x ^ x >> 7) * "
                       "2654435761u; *o = x ? 7 : 0; }",
                       BuildOptions().define("N", may_be_simulated() ? 100 : 20000000), context);
}
