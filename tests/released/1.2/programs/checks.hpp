#pragma once

#include "../../1.0/programs/common.hpp"

inline Kernel faulty(const Context& context, const char* name) {
    return Program(context, R"(
        #include <assert.h>
        #define i get_global_id(0)
        kernel void clear(global float* y) { y[i] = 0; }
        kernel void root(global float* y) { y[i] = sqrt(y[i]); }
        kernel void expect(global float* y) { assert(y[i] > 0); y[i] = 1; })")
        .kernel(name);
}

inline void assertions_cost_nothing(const Context& unchecked) {
    const Buffer<float> y(unchecked, 1, -1.0f);
    faulty(unchecked, "expect")(1, y);
    CHECK(y.get(0) == 1);
}

/// The context must have the checker, which refuses these launches before they change anything.
inline void checker_refuses(const Context& context) {
    const Buffer<float> y(context, 1, -1.0f);
    CHECK_THROWS(Error, faulty(context, "expect")(1, y));
    CHECK_THROWS(Error, faulty(context, "clear")(1, in(y)));
    CHECK(y.get(0) == -1);
}

inline void refuses_first_nan(const Context& context) {
    const Buffer<float> y(context, 1, -1.0f);
    CHECK_THROWS(Error, faulty(context, "root")(1, y));
    CHECK(y.get(0) == -1);
}

/// The checker would only warn that nothing has written the buffer.
inline void warning_throws(const Context& context) {
    CHECK_THROWS(Error, Program(context, scale_code).kernel()(1, Buffer<int>(context, 1), 3));
}

inline void names_in_the_profile() {
    const Context context(ContextOptions().collect_profile());
    const Buffer<int> data(context, 2);
    data.name("halo");
    data.write(Ints{1, 2}, on(context.make_queue(QueueOptions().name("upload"))));
    CHECK(context.profile().table().find("upload") != std::string::npos);
}
