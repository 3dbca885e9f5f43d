// Three kinds of launch, each through the C API and through clwrap, for callgrind to count; see run.sh.
#include <clwrap/clwrap.hpp>

#define COUNTED extern "C" __attribute__((noinline))

namespace {

constexpr int launches = 1000;

/// Every argument changes from one launch to the next, and each launch adds 1.
__attribute__((always_inline)) inline cl_int launch_in_c(cl_command_queue queue, cl_kernel kernel,
                                                         const cl_mem* buffers, const std::size_t* local) {
    cl_int code = CL_SUCCESS;
    for (int b = 0; b < launches; ++b) {
        const int a = b + 1;
        const std::size_t size = 1;
        code |= clSetKernelArg(kernel, 0, sizeof a, &a) | clSetKernelArg(kernel, 1, sizeof b, &b);
        code |= clSetKernelArg(kernel, 2, sizeof(cl_mem), &buffers[b % 2]) |
                clSetKernelArg(kernel, 3, sizeof(cl_mem), &buffers[1 - b % 2]);
        code |= clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, local, 0, nullptr, nullptr);
    }
    return code;
}

}  // namespace

COUNTED cl_int c_plain(cl_command_queue queue, cl_kernel kernel, const cl_mem* buffers) {
    return launch_in_c(queue, kernel, buffers, nullptr);
}

COUNTED void clwrap_plain(const clwrap::Kernel& kernel, const clwrap::Buffer<int>* buffers) {
    for (int b = 0; b < launches; ++b) kernel(1, b + 1, b, buffers[b % 2], buffers[1 - b % 2]);
}

COUNTED cl_int c_local_size_and_queue(cl_command_queue queue, cl_kernel kernel, const cl_mem* buffers) {
    const std::size_t local = 1;
    return launch_in_c(queue, kernel, buffers, &local);
}

COUNTED void clwrap_local_size_and_queue(const clwrap::Kernel& kernel, const clwrap::Buffer<int>* buffers,
                                         const clwrap::Queue& queue) {
    for (int b = 0; b < launches; ++b)
        kernel(clwrap::Launch(1).local(1).on(queue), b + 1, b, buffers[b % 2], buffers[1 - b % 2]);
}

// The arguments stay set.
COUNTED cl_int c_binding(cl_command_queue queue, cl_kernel kernel) {
    cl_int code = CL_SUCCESS;
    const std::size_t size = 1;
    for (int i = 0; i < launches; ++i)
        code |= clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr);
    return code;
}

COUNTED void clwrap_binding(const clwrap::Binding& binding) {
    for (int i = 0; i < launches; ++i) binding(1);
}

int main() {
    constexpr auto code = "kernel void add(int a, int b, global const int* x, global int* y) { *y = *x + a - b; }";
    // C has a context of its own, since each launch takes an event once one of several queues has given its handle.
    const clwrap::Context context, in_c;
    const clwrap::Queue other = context.make_queue(), other_in_c = in_c.make_queue();
    const clwrap::Kernel ours = clwrap::Program(context, code).kernel(), plain = clwrap::Program(in_c, code).kernel();
    const std::vector<int> zero(1);
    const clwrap::Buffer<int> buffers[] = {{context, zero}, {context, zero}}, theirs[] = {{in_c, zero}, {in_c, zero}};
    const cl_mem natives[] = {theirs[0].native(), theirs[1].native()};
    // With two queues, launches take events until one queue has had all the work for a while.
    const auto settle = [&](const clwrap::Queue& queue) {
        context.finish();
        for (int i = 0; i < launches; ++i) ours(clwrap::Launch(1).on(queue), 0, 0, buffers[0], buffers[1]);
        context.finish();
    };

    settle(context.queue());
    clwrap_plain(ours, buffers);
    settle(other);
    clwrap_local_size_and_queue(ours, buffers, other);
    settle(context.queue());
    clwrap_binding(ours.bind(1, 0, buffers[0], buffers[0]));

    cl_int status = c_plain(in_c.queue().native(), plain.native(), natives);
    in_c.finish();
    status |= c_local_size_and_queue(other_in_c.native(), plain.native(), natives);
    in_c.finish();
    status |= c_binding(in_c.queue().native(), plain.native());
    const bool are_right = buffers[0].to_vector()[0] == 3 * launches && theirs[0].to_vector()[0] == 2 * launches;
    return status == CL_SUCCESS && are_right ? 0 : 1;
}
