// examples/saxpy.cpp on CLHPP, to compare how long the two take to compile.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <cstdio>

int main() {
    std::vector<float> x(1'000'003, 1.0f), y(x.size(), 2.0f);
    const cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    cl::CommandQueue queue(context);
    const cl::Program program(context,
                              "kernel void saxpy(float a, global const float* x, global float* y) { "
                              "y[get_global_id(0)] += a * x[get_global_id(0)]; }",
                              true);
    const cl::Buffer device_x(context, x.begin(), x.end(), true), device_y(context, y.begin(), y.end(), false);
    cl::KernelFunctor<float, cl::Buffer, cl::Buffer>(program, "saxpy")(cl::EnqueueArgs(queue, cl::NDRange(x.size())), 3,
                                                                       device_x, device_y);
    cl::copy(queue, device_y, y.begin(), y.end());
    std::printf("y[0] = %g on %s\n", y[0], context.getInfo<CL_CONTEXT_DEVICES>()[0].getInfo<CL_DEVICE_NAME>().c_str());
    return y == std::vector<float>(x.size(), 5.0f) ? 0 : 1;
}
