// A program on CLHPP that takes up clwrap for one kernel, on its own queue and buffer.
#define CL_HPP_CL_1_2_DEFAULT_BUILD  // Or CLHPP asks for OpenCL C 2.0, which PoCL 5 refuses.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <clwrap/clhpp.hpp>

namespace {

// The new part. Nothing is copied, and the launch is checked against the kernel's signature.
void scale(const cl::Context& context, const cl::CommandQueue& queue, const cl::Buffer& values, std::size_t count) {
    const clwrap::Program program(clwrap::from_clhpp(context),
                                  "kernel void scale(global float* x, float a) { x[get_global_id(0)] *= a; }");
    program.kernel()(clwrap::Launch(count).on(clwrap::from_clhpp(queue)), values, 3);
}

}  // namespace

int main() {
    const cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    cl::CommandQueue queue(context);
    std::vector<float> host(1000);
    const cl::Buffer values(context, CL_MEM_READ_WRITE, host.size() * sizeof(float));
    const cl::Program program(context, "kernel void count(global float* x) { x[get_global_id(0)] = get_global_id(0); }",
                              true);
    cl::KernelFunctor<cl::Buffer>(program, "count")(cl::EnqueueArgs(queue, cl::NDRange(host.size())), values);

    scale(context, queue, values, host.size());

    cl::copy(queue, values, host.begin(), host.end());
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < host.size(); ++i) wrong += host[i] != static_cast<float>(3 * i) ? 1U : 0U;
    std::printf("%zu of %zu values are wrong\n", wrong, host.size());
    return wrong == 0 ? 0 : 1;
}
