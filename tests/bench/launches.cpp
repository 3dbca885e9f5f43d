#include "comparison.hpp"
// clang-format off: after the OpenCL target is set
#include <boost/compute/core.hpp>
// clang-format on

namespace {

void launch_with_four_arguments(benchmark::State& state) {
    namespace compute = boost::compute;
    constexpr int batch = 500;
    const char* const code = "kernel void add(int a, int b, global const int* x, global int* y) { size_t i = "
                             "get_global_id(0); y[i] = x[i] + a - b; }";
    // One queue for all ways, since two queues of a GPU differ by more than the libraries do.
    const Context context(bench_context().device());
    cl_command_queue shared_queue = context.queue().native();
    const Kernel ours = Program(context, code).kernel();
    const Buffer<int> buffers[] = {{context, std::vector<int>(64)}, {context, std::vector<int>(64)}};
    const cl::Buffer hpp[] = {to_clhpp(buffers[0]), to_clhpp(buffers[1])};
    const compute::buffer boost_buffers[] = {compute::buffer(hpp[0]()), compute::buffer(hpp[1]())};
    cl::Kernel plain = plain_kernel(code, "add", context);
    cl::CommandQueue queue(shared_queue, true);
    cl::KernelFunctor<int, int, cl::Buffer, cl::Buffer> functor(plain);
    compute::kernel boost_kernel(plain());
    compute::command_queue boost_queue(shared_queue);

    // Every argument changes from one launch to the next, and each launch adds 1.
    int launches = 0;
    const auto batch_of = [&](auto launch) {
        return [&, launch] {
            for (int i = 0; i < batch; ++i) launch(i + 1, i, i % 2, 1 - i % 2);
            ok(clFinish(shared_queue));
            launches += batch;
        };
    };
    compare_ways(state,
                 {{"C", batch_of([&](int a, int b, int x, int y) {
                       plain_launch(shared_queue, plain(), 64, a, b, hpp[x](), hpp[y]());
                   })},
                  {"clwrap", batch_of([&](int a, int b, int x, int y) { ours(64, a, b, buffers[x], buffers[y]); })},
                  {"CLHPP setArg", batch_of([&](int a, int b, int x, int y) {
                       plain.setArg(0, a), plain.setArg(1, b), plain.setArg(2, hpp[x]), plain.setArg(3, hpp[y]);
                       queue.enqueueNDRangeKernel(plain, cl::NullRange, cl::NDRange(64));
                   })},
                  {"KernelFunctor", batch_of([&](int a, int b, int x, int y) {
                       functor(cl::EnqueueArgs(queue, cl::NDRange(64)), a, b, hpp[x], hpp[y]);
                   })},
                  {"Boost.Compute", batch_of([&](int a, int b, int x, int y) {
                       boost_kernel.set_args(a, b, boost_buffers[x], boost_buffers[y]);
                       boost_queue.enqueue_1d_range_kernel(boost_kernel, 0, 64, 0);
                   })}},
                 batch);
    require(buffers[0].to_vector() == std::vector<int>(64, launches), "launches");
}
BENCHMARK(launch_with_four_arguments)->Iterations(301);

/// A slice that is not aligned travels through a temporary on the device.
void launch_on_slices(benchmark::State& state) {
    constexpr int batch = 20;
    const std::size_t count = static_cast<std::size_t>(state.range(0)) / sizeof(float);
    const Context context(bench_context().device());
    const std::size_t step = context.device().slice_alignment() / sizeof(float);
    const Kernel saxpy = Program(context, saxpy_code).kernel();
    const Buffer<float> x(context, count + step, 1), y(context, count + step, 0);
    float launches = 0;
    const auto from = [&](std::size_t x_first, std::size_t y_first) {
        return [&, input = x.slice(x_first, count), output = y.slice(y_first, count)] {
            for (int i = 0; i < batch; ++i) saxpy(count, 1, input, output);
            context.finish();
            launches += batch;
        };
    };
    compare_ways(state, {{"aligned", from(step, step)}, {"input not", from(1, step)}, {"output not", from(step, 1)}},
                 batch);
    require(y.get(count - 1) == launches, "slices");
}
BENCHMARK(launch_on_slices)->Arg(4 << 10)->Arg(16 << 20)->Iterations(11);

void launch_with_host_ranges(benchmark::State& state) {
    const auto bytes = static_cast<std::size_t>(state.range(0));
    const Kernel ours = Program(bench_context(), saxpy_code).kernel();
    const cl::Kernel plain = plain_kernel(saxpy_code, "saxpy");
    std::vector<float> x(bytes / 4, 1), y(x.size(), 0);
    float runs = 0;
    const auto in_c = [&] {
        const cl::Buffer device_x = plain_buffer(bytes), device_y = plain_buffer(bytes);
        ok(clEnqueueWriteBuffer(plain_queue(), device_x(), CL_FALSE, 0, bytes, x.data(), 0, nullptr, nullptr));
        ok(clEnqueueWriteBuffer(plain_queue(), device_y(), CL_FALSE, 0, bytes, y.data(), 0, nullptr, nullptr));
        plain_launch(plain_queue(), plain(), x.size(), 1.0f, device_x(), device_y());
        ok(clEnqueueReadBuffer(plain_queue(), device_y(), CL_TRUE, 0, bytes, y.data(), 0, nullptr, nullptr));
    };
    compare_ways(state,
                 {{"C", [&] { in_c(), ++runs; }}, {"clwrap", [&] { ours(x.size(), 1, in(x), inout(y)), ++runs; }}});
    require(y == std::vector<float>(y.size(), runs), "host ranges");
}
BENCHMARK(launch_with_host_ranges)->RangeMultiplier(16)->Range(4 << 10, 1 << 20)->Iterations(501);
BENCHMARK(launch_with_host_ranges)->Arg(16 << 20)->Arg(256 << 20)->Iterations(11);

}  // namespace
