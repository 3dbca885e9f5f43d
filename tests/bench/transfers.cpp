#include "comparison.hpp"

namespace {

void compare_transfers(benchmark::State& state, span<cl_uint> host, bool writing) {
    const std::size_t bytes = host.size() * 4;
    const Buffer<cl_uint> buffer(bench_context(), host.size());
    cl_mem native = buffer.native();
    std::iota(host.begin(), host.end(), 0U);
    if (!writing) buffer.write(host), std::fill(host.begin(), host.end(), 0U);
    const auto in_c = [&] {
        ok(writing ? clEnqueueWriteBuffer(plain_queue(), native, CL_TRUE, 0, bytes, host.data(), 0, nullptr, nullptr)
                   : clEnqueueReadBuffer(plain_queue(), native, CL_TRUE, 0, bytes, host.data(), 0, nullptr, nullptr));
    };
    compare_ways(state, {{"C", in_c}, {"clwrap", [&] { writing ? buffer.write(host) : buffer.read(host); }}});
    // Once more through clwrap alone, over data that is wrong.
    if (writing) buffer.fill(0), buffer.write(host);
    std::fill(host.begin(), host.end(), 0U);
    buffer.read(host);
    for (std::size_t i = 0; i < host.size(); ++i) require(host[i] == i, "transfer");
}

void pageable(benchmark::State& state, bool writing) {
    std::vector<cl_uint> host(static_cast<std::size_t>(state.range(0)) / 4);
    compare_transfers(state, host, writing);
}
BENCHMARK_CAPTURE(pageable, write, true)->RangeMultiplier(16)->Range(4 << 10, 1 << 20)->Iterations(1001);
BENCHMARK_CAPTURE(pageable, write, true)->Arg(4 << 20)->Arg(8 << 20)->Arg(16 << 20)->Arg(64 << 20)->Iterations(61);
BENCHMARK_CAPTURE(pageable, write, true)->Arg(256 << 20)->Arg(1 << 30)->Iterations(15);
BENCHMARK_CAPTURE(pageable, read, false)->RangeMultiplier(16)->Range(4 << 10, 1 << 20)->Iterations(1001);
BENCHMARK_CAPTURE(pageable, read, false)->Arg(4 << 20)->Arg(8 << 20)->Arg(16 << 20)->Arg(64 << 20)->Iterations(61);
BENCHMARK_CAPTURE(pageable, read, false)->Arg(256 << 20)->Arg(1 << 30)->Iterations(15);

void pinned(benchmark::State& state, bool writing) {
    constexpr std::size_t bytes = 256 << 20;
    cl::CommandQueue queue(plain_queue(), true);
    const cl::Buffer locked = plain_buffer(bytes, CL_MEM_ALLOC_HOST_PTR), target = plain_buffer(bytes);
    void* const mapped = queue.enqueueMapBuffer(locked, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    std::memset(mapped, 7, bytes);
    queue.enqueueWriteBuffer(target, CL_TRUE, 0, bytes, mapped);
    PinnedVector<char> host(bench_context(), bytes, 7);
    const Buffer<char> buffer(bench_context(), host);
    compare_ways(state, {{"C",
                          [&] {
                              writing ? queue.enqueueWriteBuffer(target, CL_TRUE, 0, bytes, mapped)
                                      : queue.enqueueReadBuffer(target, CL_TRUE, 0, bytes, mapped);
                          }},
                         {"clwrap", [&] { writing ? buffer.write(host) : buffer.read(host); }}});
    require(std::memcmp(buffer.to_vector().data(), mapped, bytes) == 0 && host.back() == 7, "pinned");
    queue.enqueueUnmapMemObject(locked, mapped);
    queue.finish();
}
BENCHMARK_CAPTURE(pinned, write, true)->Iterations(21);
BENCHMARK_CAPTURE(pinned, read, false)->Iterations(21);

void temporary_of_one_mib(benchmark::State& state) {
    constexpr std::size_t bytes = 1 << 20;
    const Context own(bench_context().device());
    const BufferPool pool(own, 16 * bytes);
    // NVIDIA is quick to make a buffer beside a living one in the same block of its memory, so both cases are timed.
    const cl::Device device = to_clhpp(own.device());
    const cl::Context empty(device), crowded(device);
    cl::CommandQueue empty_queue(empty), crowded_queue(crowded);
    const cl::Buffer neighbour(crowded, CL_MEM_READ_WRITE, 4096);
    crowded_queue.enqueueFillBuffer(neighbour, 1, 0, 4096);
    const auto in_c = [](const cl::Context& context, cl::CommandQueue& queue) {
        return [&] {
            const cl::Buffer buffer(context, CL_MEM_READ_WRITE, bytes);
            queue.enqueueFillBuffer(buffer, 1, 0, bytes);
            queue.finish();
        };
    };
    const auto pooled = [&] {
        const Buffer<int> buffer = pool.allocate<int>(bytes / 4);
        buffer.fill(1);
        own.queue().finish();
    };
    // In runs, because a GPU takes a while to change between contexts.
    const auto run_of = [](auto work) {
        return [work] {
            for (int i = 0; i < 100; ++i) work();
        };
    };
    compare_ways(state,
                 {{"C", run_of(in_c(empty, empty_queue))},
                  {"C, beside a living buffer", run_of(in_c(crowded, crowded_queue))},
                  {"clwrap", run_of(pooled)}},
                 100);
    require(pool.allocate<int>(bytes / 4).to_vector().back() == 1 && pool.statistics().misses == 1, "pool");
}
BENCHMARK(temporary_of_one_mib)->Iterations(21);

void stream_on_two_queues(benchmark::State& state) {
    constexpr std::size_t chunk = 1 << 20, chunks = 16;
    const Kernel square =
        Program(bench_context(), "kernel void square(global uint* x) { x += get_global_id(0); *x *= *x; }").kernel();
    PinnedVector<cl_uint> data(bench_context(), chunk * chunks, 3);
    const Queue queues[] = {bench_context().make_queue(), bench_context().make_queue()};
    const Buffer<cl_uint> buffers[] = {{bench_context(), chunk}, {bench_context(), chunk}};
    cl_uint expected = 3;
    const auto stream = [&](std::size_t lanes) {
        std::vector<Transfer> transfers;
        for (std::size_t i = 0; i < chunks; ++i) {
            const span part(&data[i * chunk], chunk);
            transfers.push_back(buffers[i % lanes].write_async(part, on(queues[i % lanes])));
            square(Launch(chunk).on(queues[i % lanes]), buffers[i % lanes]);
            transfers.push_back(buffers[i % lanes].read_async(part, on(queues[i % lanes])));
        }
        expected *= expected;
    };
    compare_ways(state, {{"one queue", [&] { stream(1); }}, {"two queues", [&] { stream(2); }}});
    require(data.front() == expected && data.back() == expected, "stream");
}
BENCHMARK(stream_on_two_queues)->Iterations(11);

}  // namespace
