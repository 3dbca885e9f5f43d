// The README's program, which includes no standard header. That of release 1.1 is the same.
#include <clwrap/clwrap.hpp>

int main() {
    std::vector<float> x(1'000'003, 1.0f), y(x.size(), 2.0f);
    clwrap::Context context;
    clwrap::Program program(context, R"(
        kernel void saxpy(float a, global const float* x, global float* y) {
            size_t i = get_global_id(0);
            y[i] += a * x[i];
        })");
    program.kernel("saxpy")(x.size(), 3, clwrap::in(x), clwrap::inout(y));
    std::printf("y[0] = %g on %s\n", y[0], context.device().name().c_str());
    return y == std::vector<float>(x.size(), 5.0f) ? 0 : 1;
}
