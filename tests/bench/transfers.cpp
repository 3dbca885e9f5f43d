#include <atomic>
#include <ctime>
#include <filesystem>
#include <list>
#include <thread>

#include "comparison.hpp"

#ifdef __linux__
#include <sched.h>
#endif

namespace {

constexpr std::size_t KiB = 1024, MiB = 1024 * KiB;

/// Pageable memory, larger than the processor's caches.
std::vector<char>& host_memory() {
    static std::vector<char> memory(1024 * MiB, 1);
    return memory;
}

/// Gives a range that has not been used for a long time, or with `same`, always the first.
span<char> host_range(std::size_t bytes, bool same = false) {
    static std::size_t next = 0;
    if (same || next + bytes > host_memory().size()) next = 0;
    return {&host_memory()[std::exchange(next, next + bytes)], bytes};
}

/// On a CPU, memory that was never written is one shared page of zeros, which is faster to read than any data.
cl::Buffer written_buffer(std::size_t bytes) {
    cl::Buffer buffer = plain_buffer(bytes);
    const cl_int one = 1;
    ok(clEnqueueFillBuffer(plain_queue(), buffer(), &one, sizeof one, 0, bytes, 0, nullptr, nullptr));
    ok(clFinish(plain_queue()));
    return buffer;
}

/// Checks that `there` and `back`, which move `bytes` bytes of a range, bring back what was sent.
void require_round_trip(std::size_t bytes, const std::function<void(span<char>)>& there,
                        const std::function<void(span<char>)>& back) {
    static char last = 0;
    std::vector<char> sent(bytes), received(bytes);
    for (std::size_t i = 0; i < bytes; i += 61) sent[i] = ++last;
    there(sent);
    back(received);
    require(sent == received, "transfer");
}

/// How one way's turn goes.
struct Turn {
    double seconds = 0.006;  // It has as many transfers as C makes in that time, and at least one.
    int rest_ms = 0;         // Before it.
    bool same_range = false;
    bool noisy = false;  // C's blocking call is timed twice, to show how far chance alone moves a ratio.
};

/// Blocking and asynchronous transfers of a range, against C's blocking call.
void compare_ranges(benchmark::State& state, bool writing, const Turn& turn) {
    const auto bytes = static_cast<std::size_t>(state.range(0));
    const Buffer<char> buffer(bench_context(), bytes, 0);
    const cl::Buffer theirs = written_buffer(bytes);
    const auto in_c = [&](span<char> host, cl_bool blocking) {
        cl::Event event;
        cl_event* const wanted = blocking != CL_FALSE ? nullptr : &event();
        ok(writing ? clEnqueueWriteBuffer(plain_queue(), theirs(), blocking, 0, bytes, host.data(), 0, nullptr, wanted)
                   : clEnqueueReadBuffer(plain_queue(), theirs(), blocking, 0, bytes, host.data(), 0, nullptr, wanted));
        if (wanted != nullptr) event.wait();
    };
    const auto blocking_in_c = [&](span<char> host) { in_c(host, CL_TRUE); };
    std::vector<double> plain_times(bytes < 64 * MiB ? 9 : 1), calls;
    for (double& time : plain_times) time = seconds_of([&] { blocking_in_c(host_range(bytes, turn.same_range)); });
    const auto repeats = static_cast<std::size_t>(turn.seconds / median(plain_times)) + 1;
    const auto asynchronous = [&](span<char> host) {
        Transfer transfer;
        calls.push_back(seconds_of([&] { transfer = writing ? buffer.write_async(host) : buffer.read_async(host); }));
        transfer.wait();
    };
    const auto way = [&](const char* name, const std::function<void(span<char>)>& move) {
        const auto run = [=] {
            for (std::size_t i = 0; i < repeats; ++i) move(host_range(bytes, turn.same_range));
        };
        return Way{name, run, [=] { std::this_thread::sleep_for(std::chrono::milliseconds(turn.rest_ms)); }};
    };
    std::vector<Way> ways{way("C", blocking_in_c)};
    if (turn.noisy) ways.push_back(way("C again", blocking_in_c));
    ways.push_back(way("clwrap", [&](span<char> host) { writing ? buffer.write(host) : buffer.read(host); }));
    ways.push_back(way("C async", [&](span<char> host) { in_c(host, CL_FALSE); }));
    ways.push_back(way("clwrap async", asynchronous));
    const std::string label = compare_ways(state, ways, static_cast<double>(repeats));
    state.SetLabel(label + "whose call returns in " + decimals(median(calls) * 1e6, 0) + " us");
    require_round_trip(
        bytes, [&](span<char> host) { buffer.write(host); }, [&](span<char> host) { buffer.read_async(host).wait(); });
    require_round_trip(
        bytes, [&](span<char> host) { buffer.write_async(host).wait(); }, [&](span<char> host) { buffer.read(host); });
}

void in_a_loop(benchmark::State& state, bool writing) { compare_ranges(state, writing, {}); }
void same_range_in_a_loop(benchmark::State& state, bool writing) { compare_ranges(state, writing, {0.006, 0, true}); }
void once_after_rest(benchmark::State& state, bool writing) { compare_ranges(state, writing, {0, 50, false, true}); }

/// Each of two threads transfers on a queue of its own.
void on_two_threads(benchmark::State& state, bool writing) {
    const auto bytes = static_cast<std::size_t>(state.range(0));
    const std::size_t repeats = 128 * MiB / bytes;
    const Context& context = bench_context();
    const Queue queues[] = {context.make_queue(), context.make_queue()};
    const Buffer<char> buffers[] = {Buffer<char>(context, bytes, 0), Buffer<char>(context, bytes, 0)};
    const cl::Buffer theirs[] = {written_buffer(bytes), written_buffer(bytes)};
    const cl::CommandQueue their_queues[] = {{to_clhpp(context), to_clhpp(context.device())},
                                             {to_clhpp(context), to_clhpp(context.device())}};
    const auto on_both = [&](const std::function<void(std::size_t, span<char>)>& move) {
        return [&, move] {
            const auto work = [&](std::size_t thread) {
                for (std::size_t i = 0; i < repeats; ++i)
                    move(thread, {&host_memory()[(thread * repeats + i) * bytes], bytes});
            };
            std::thread other(work, 1);
            work(0);
            other.join();
        };
    };
    const auto in_c = [&](std::size_t thread, span<char> host) {
        cl_command_queue queue = their_queues[thread]();
        ok(writing ? clEnqueueWriteBuffer(queue, theirs[thread](), CL_TRUE, 0, bytes, host.data(), 0, nullptr, nullptr)
                   : clEnqueueReadBuffer(queue, theirs[thread](), CL_TRUE, 0, bytes, host.data(), 0, nullptr, nullptr));
    };
    const auto ours = [&](std::size_t thread, span<char> host) {
        writing ? buffers[thread].write(host, on(queues[thread])) : buffers[thread].read(host, on(queues[thread]));
    };
    compare_ways(state, {{"C", on_both(in_c)}, {"clwrap", on_both(ours)}}, static_cast<double>(repeats));
    require_round_trip(
        bytes, [&](span<char> host) { buffers[1].write(host); }, [&](span<char> host) { buffers[1].read(host); });
}

/// The cores that the process keeps busy in a loop of blocking transfers.
void cores_in_use(benchmark::State& state, bool writing) {
    const auto bytes = static_cast<std::size_t>(state.range(0));
    const Buffer<char> buffer(bench_context(), bytes, 0);
    while (state.KeepRunning()) {
        const std::clock_t before = std::clock();
        const double seconds = seconds_of([&] {
            for (std::size_t moved = 0; moved < 8192 * MiB; moved += bytes)
                writing ? buffer.write(host_range(bytes)) : buffer.read(host_range(bytes));
        });
        state.SetLabel(decimals(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / seconds, 1) + " of " +
                       std::to_string(std::thread::hardware_concurrency()));
    }
}

/// A turn lasts for many of the system's time slices. A shorter one only shows whether it was interrupted.
void with_all_cores_busy(benchmark::State& state, bool writing) {
    struct Load {
        std::atomic<bool> done{false};
        std::list<std::thread> threads;
        ~Load() {
            done = true;
            for (std::thread& thread : threads) thread.join();
        }
    } load;
    for (unsigned i = 0; i < std::thread::hardware_concurrency(); ++i) {
        load.threads.emplace_back([&] {
            while (!load.done) {
            }
        });
    }
    compare_ranges(state, writing, {0.03, 0, false, true});
}

#ifdef __linux__
/// The hard case: the process loses its other cores while its copying threads exist. One that starts on two has none.
void on_two_cores(benchmark::State& state, bool writing) {
    cpu_set_t all, two;
    sched_getaffinity(0, sizeof all, &all);
    CPU_ZERO(&two);
    for (std::size_t i = 0; i < CPU_SETSIZE && CPU_COUNT(&two) < 2; ++i) {
        if (CPU_ISSET(i, &all)) CPU_SET(i, &two);
    }
    const auto confine = [](const cpu_set_t& set) {
        for (const auto& task : std::filesystem::directory_iterator("/proc/self/task"))
            sched_setaffinity(std::stoi(task.path().filename()), sizeof set, &set);
    };
    confine(two);
    compare_ranges(state, writing, {0.006, 0, false, true});
    confine(all);
}
#endif

/// A new context moves so many bytes, in transfers of `each`. That includes what staging takes to set up.
void compare_first_transfers(benchmark::State& state, bool writing, std::size_t each) {
    Buffer<char> buffer;
    const auto renew = [&] {
        buffer = {};  // The old context goes before the new one is made.
        buffer = Buffer<char>(Context(bench_context().device()), each, 0);
        buffer.set(0, 0);
    };
    const auto way = [&](const char* name, const std::function<void(span<char>)>& move) {
        const auto run = [&, move] {
            for (auto left = static_cast<std::size_t>(state.range(0)); left != 0; left -= each) move(host_range(each));
        };
        return Way{name, run, renew};
    };
    const auto in_c = [&](span<char> host) {
        cl_command_queue queue = buffer.context().queue().native();
        ok(writing ? clEnqueueWriteBuffer(queue, buffer.native(), CL_TRUE, 0, each, host.data(), 0, nullptr, nullptr)
                   : clEnqueueReadBuffer(queue, buffer.native(), CL_TRUE, 0, each, host.data(), 0, nullptr, nullptr));
    };
    compare_ways(state, {way("C", in_c),
                         way("clwrap", [&](span<char> host) { writing ? buffer.write(host) : buffer.read(host); })});
    require_round_trip(
        each, [&](span<char> host) { buffer.write(host); }, [&](span<char> host) { buffer.read(host); });
}

void first_transfers_of_16_mib(benchmark::State& state, bool writing) {
    compare_first_transfers(state, writing, 16 * MiB);
}
void first_transfer(benchmark::State& state, bool writing) {
    compare_first_transfers(state, writing, static_cast<std::size_t>(state.range(0)));
}

/// A block of a buffer or an image, from and to host rows that have `padding` bytes between them.
template <class Memory>
void compare_frames(benchmark::State& state, bool writing, const Memory& memory, const Block& block,
                    std::size_t row_bytes, std::size_t rows, std::size_t padding,
                    const std::function<cl_int(char*)>& in_c) {
    const std::size_t pitch = row_bytes + padding;
    const auto frame = [&] { return pitched(host_range(pitch * rows), pitch); };
    const auto asynchronous = [&] {
        (writing ? memory.write_block_async(frame(), block) : memory.read_block_async(frame(), block)).wait();
    };
    compare_ways(state,
                 {{"C", [&] { ok(in_c(host_range(pitch * rows).data())), ok(clFinish(plain_queue())); }},
                  {"clwrap", [&] { writing ? memory.write_block(frame(), block) : memory.read_block(frame(), block); }},
                  {"clwrap async", asynchronous}});
    require_round_trip(
        row_bytes * rows, [&](span<char> host) { memory.write_block(pitched(host, row_bytes), block); },
        [&](span<char> host) { memory.read_block_async(pitched(host, row_bytes), block).wait(); });
}

void compare_images(benchmark::State& state, bool writing, std::size_t padding) {
    const std::size_t origin[3] = {}, size[3] = {3840, 2160, 1}, pitch = size[0] * 4 + padding;
    const Image<cl_uchar4> image(bench_context(), {size[0], size[1]}), other(bench_context(), {size[0], size[1]});
    cl_mem theirs = other.native();
    compare_frames(state, writing, image, image.block(), size[0] * 4, size[1], padding, [&](char* host) {
        return writing ? clEnqueueWriteImage(plain_queue(), theirs, CL_TRUE, origin, size, pitch, 0, host, 0, nullptr,
                                             nullptr)
                       : clEnqueueReadImage(plain_queue(), theirs, CL_TRUE, origin, size, pitch, 0, host, 0, nullptr,
                                            nullptr);
    });
}
void image_4k(benchmark::State& state, bool writing) { compare_images(state, writing, 0); }
void pitched_image_4k(benchmark::State& state, bool writing) { compare_images(state, writing, 1024); }

/// The middle 4096 x 4096 floats of a matrix of 6000 x 6000, and on the host, rows of that length too.
void large_block(benchmark::State& state, bool writing) {
    constexpr std::size_t side = 6000, part = 4096, first = (side - part) / 2;
    const Buffer<float> buffer(bench_context(), side * side, 0.0F);
    const cl::Buffer theirs = written_buffer(side * side * 4);
    const std::size_t corner[3] = {}, origin[3] = {first * 4, first, 0}, size[3] = {part * 4, part, 1};
    const auto in_c = [&](auto function, char* host) {
        return function(plain_queue(), theirs(), CL_TRUE, origin, corner, size, side * 4, 0, side * 4, 0, host, 0,
                        nullptr, nullptr);
    };
    compare_frames(state, writing, buffer, Block::grid(side, side).part({first, first}, {part, part}), part * 4, part,
                   (side - part) * 4, [&](char* host) {
                       return writing ? in_c(clEnqueueWriteBufferRect, host) : in_c(clEnqueueReadBufferRect, host);
                   });
}

/// 32 chunks of 4 MiB go up, through a kernel, and down.
void stream_of_chunks(benchmark::State& state) {
    constexpr std::size_t chunk = MiB, chunks = 32, queues = 3;
    const char* const code =
        "kernel void next(global const uint* x, global uint* y) { size_t i = get_global_id(0); y[i] = x[i] + 1; }";
    const Context& context = bench_context();
    const Kernel next = Program(context, code).kernel();
    std::vector<cl_uint> x(chunk * chunks), y(x.size());
    std::iota(x.begin(), x.end(), 0U);
    const auto part = [](auto& all, std::size_t i) { return span(&all[i * chunk], chunk); };

    const cl::Kernel plain = plain_kernel(code, "next");
    const cl::Buffer plain_x = plain_buffer(chunk * 4), plain_y = plain_buffer(chunk * 4);
    const auto in_c = [&] {
        for (std::size_t i = 0; i < chunks; ++i) {
            ok(clEnqueueWriteBuffer(plain_queue(), plain_x(), CL_TRUE, 0, chunk * 4, &x[i * chunk], 0, nullptr,
                                    nullptr));
            plain_launch(plain_queue(), plain(), chunk, plain_x(), plain_y());
            ok(clEnqueueReadBuffer(plain_queue(), plain_y(), CL_TRUE, 0, chunk * 4, &y[i * chunk], 0, nullptr,
                                   nullptr));
        }
    };
    const auto marked = [&] {
        for (std::size_t i = 0; i < chunks; ++i) next(chunk, in(part(x, i)), out(part(y, i)));
    };

    std::vector<Queue> queue;
    std::vector<Buffer<cl_uint>> from, to;
    for (std::size_t i = 0; i < queues; ++i) {
        queue.push_back(context.make_queue());
        from.emplace_back(context, chunk);
        to.emplace_back(context, chunk);
    }
    // Chunk i goes up, is worked on and comes down on the queues that `queue_of(i, stage)` picks. There are no events.
    PinnedVector<cl_uint> pinned_x(context, x.size()), pinned_y(context, y.size());
    std::copy(x.begin(), x.end(), pinned_x.begin());
    const auto streamed = [&](auto& input, auto& output, std::size_t (*queue_of)(std::size_t, std::size_t)) {
        return [&, queue_of] {
            std::vector<Transfer> transfers;
            for (std::size_t i = 0; i < chunks; ++i) {
                transfers.push_back(from[i % queues].write_async(part(input, i), on(queue[queue_of(i, 0)])));
                next(Launch(chunk).on(queue[queue_of(i, 1)]), from[i % queues], to[i % queues]);
                transfers.push_back(to[i % queues].read_async(part(output, i), on(queue[queue_of(i, 2)])));
            }
        };
    };
    const auto by_chunk = [](std::size_t i, std::size_t) { return i % queues; };
    const auto by_stage = [](std::size_t, std::size_t stage) { return stage; };
    const std::vector<Way> ways{{"C", in_c},
                                {"in() and out()", marked},
                                {"a queue for each third chunk", streamed(x, y, by_chunk)},
                                {"the same, pinned", streamed(pinned_x, pinned_y, by_chunk)},
                                {"a queue for each stage, pinned", streamed(pinned_x, pinned_y, by_stage)}};
    compare_ways(state, ways);
    for (const Way& way : ways) {
        std::fill(y.begin(), y.end(), 0U);
        std::fill(pinned_y.begin(), pinned_y.end(), 0U);
        way.work();
        for (std::size_t i = 0; i < y.size(); ++i) require(y[i] + pinned_y[i] == i + 1, "stream");
    }
}

void in_both_directions(const std::string& name, void (*function)(benchmark::State&, bool),
                        const std::vector<std::size_t>& sizes, int iterations) {
    for (const bool writing : {true, false}) {
        auto* const added =
            benchmark::RegisterBenchmark((name + (writing ? "/write" : "/read")).c_str(), function, writing);
        for (const std::size_t bytes : sizes) added->Arg(static_cast<std::int64_t>(bytes));
        added->Iterations(iterations);
    }
}

const bool registered = [] {
    const std::vector<std::size_t> any_size{4, 4 * KiB, 256 * KiB, 512 * KiB, MiB, 4 * MiB, 16 * MiB};
    in_both_directions("in_a_loop", in_a_loop,
                       {4, 4 * KiB, 256 * KiB, 512 * KiB, MiB, 2 * MiB, 4 * MiB, 8 * MiB, 16 * MiB}, 15);
    in_both_directions("in_a_loop", in_a_loop, {64 * MiB, 256 * MiB}, 7);
    in_both_directions("on_two_threads", on_two_threads, {MiB, 16 * MiB}, 7);
    in_both_directions("cores_in_use", cores_in_use, {4 * MiB, 32 * MiB}, 1);
    in_both_directions("same_range_in_a_loop", same_range_in_a_loop, {512 * KiB, MiB, 4 * MiB, 16 * MiB}, 11);
    // The first size of each is the least that sets staging up, and the others are where its pinned memory grows.
    in_both_directions("first_transfer", first_transfer, {86 * MiB, 256 * MiB}, 3);
    in_both_directions("first_transfers_of_16_mib", first_transfers_of_16_mib, {224 * MiB, 464 * MiB, 1232 * MiB}, 3);
    in_both_directions("image_4k", image_4k, {}, 21);
    in_both_directions("pitched_image_4k", pitched_image_4k, {}, 21);
    in_both_directions("large_block", large_block, {}, 11);
    benchmark::RegisterBenchmark("stream_of_chunks", stream_of_chunks)->Iterations(15);
    in_both_directions("once_after_rest", once_after_rest, {4, 256 * KiB, MiB, 4 * MiB, 16 * MiB}, 11);
#ifdef __linux__
    in_both_directions("on_two_cores", on_two_cores, any_size, 11);
#endif
    in_both_directions("with_all_cores_busy", with_all_cores_busy, any_size, 9);
    return true;
}();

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
    const auto use = [&](const Buffer<int>& buffer) {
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
                  {"BufferPool", run_of([&] { use(pool.allocate<int>(bytes / 4)); })},
                  {"Buffer", run_of([&] { use(Buffer<int>(own, bytes / 4)); })}},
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
