// A file of a larger program that gets its kernel and buffers from another, to see how long it takes to compile.
#include <clwrap/clwrap.hpp>

std::vector<float> launch_and_read(const clwrap::Kernel& saxpy, const clwrap::Buffer<float>& x,
                                   const clwrap::Buffer<float>& y) {
    saxpy(x.size(), 3.0f, x, y);
    return y.to_vector();
}
