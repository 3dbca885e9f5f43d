// Launches with four changing arguments through the C API and through clwrap, for callgrind to count; see run.sh.
#include <clwrap/clwrap.hpp>

namespace {

constexpr int launches = 1000;

struct Work {
    clwrap::Context context;
    clwrap::Program program{context,
                            "kernel void add(int a, int b, global const int* x, global int* y) { *y = *x + a - b; }"};
    clwrap::Kernel ours = program.kernel(), plain = program.kernel();
    clwrap::Buffer<int> buffers[2] = {{context, std::vector<int>(1)}, {context, std::vector<int>(1)}};
};

}  // namespace

extern "C" __attribute__((noinline)) cl_int through_c(cl_command_queue queue, cl_kernel kernel, const cl_mem* buffers) {
    cl_int code = CL_SUCCESS;
    for (int b = 0; b < launches; ++b) {
        const int a = b + 1;
        const std::size_t size = 1;
        code |= clSetKernelArg(kernel, 0, sizeof a, &a) | clSetKernelArg(kernel, 1, sizeof b, &b);
        code |= clSetKernelArg(kernel, 2, sizeof(cl_mem), &buffers[b % 2]) |
                clSetKernelArg(kernel, 3, sizeof(cl_mem), &buffers[1 - b % 2]);
        code |= clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr);
    }
    return code;
}

extern "C" __attribute__((noinline)) void through_clwrap(const clwrap::Kernel& kernel,
                                                         const clwrap::Buffer<int>* buffers) {
    for (int b = 0; b < launches; ++b) kernel(1, b + 1, b, buffers[b % 2], buffers[1 - b % 2]);
}

int main() {
    const Work work;
    const cl_mem natives[] = {work.buffers[0].native(), work.buffers[1].native()};
    work.ours(1, 0, 0, work.buffers[0], work.buffers[1]);
    const cl_int code = through_c(work.context.queue().native(), work.plain.native(), natives);
    through_clwrap(work.ours, work.buffers);
    return code == CL_SUCCESS && work.buffers[0].to_vector()[0] == 2 * launches ? 0 : 1;
}
