// Loops on several queues: with manual order and exact events, and with order by data and none.
#include "comparison.hpp"

namespace {

const char* const add_code =
    "kernel void add(global const int* x, global int* y) { size_t i = get_global_id(0); y[i] = x[i] + 1; }";

/// Each way has a context of its own, so that one's queues do not count for the other.
struct ThreeQueues {
    explicit ThreeQueues(bool with_events) : manual(with_events) {}

    Queue make_queue() const { return context.make_queue(QueueOptions().manual_order(manual)); }
    /// A launch, which has an event only where the user's own order needs one.
    Event add(const Launch& launch, const Buffer<int>& x, const Buffer<int>& y) const {
        if (manual) return kernel.enqueue(launch, x, y);
        kernel(launch, x, y);
        return {};
    }

    bool manual;
    Context context{bench_context().device()};
    Kernel kernel = Program(context, add_code).kernel();
    Queue up = make_queue(), work = make_queue(), down = make_queue();
};

template <class Loop>
void compare_orders(benchmark::State& state, int steps) {
    const auto count = static_cast<std::size_t>(state.range(0)) / sizeof(int);
    Loop exact(true, count, steps), by_data(false, count, steps);
    compare_ways(state, {{"exact events", [&] { exact.run(); }}, {"no events", [&] { by_data.run(); }}}, steps);
    require(exact.is_right() && by_data.is_right(), "order");
}

struct Stream : ThreeQueues {
    Stream(bool with_events, std::size_t chunk_size, int chunk_count)
        : ThreeQueues(with_events),
          chunk(chunk_size),
          chunks(static_cast<std::size_t>(chunk_count)),
          input(context, chunk * chunks),
          output(context, chunk * chunks) {
        for (int i = 0; i < 3; ++i) x.emplace_back(context, chunk), y.emplace_back(context, chunk);
    }
    void run() {
        std::vector<Transfer> transfers;
        Event added[3], read[3];
        for (std::size_t i = 0; i < chunks; ++i) {
            const std::size_t slot = i % 3;
            transfers.push_back(x[slot].write_async(span(&input[i * chunk], chunk), on(up).after(added[slot])));
            added[slot] = add(Launch(chunk).on(work).after(manual ? transfers.back().event() : Event(), read[slot]),
                              x[slot], y[slot]);
            transfers.push_back(y[slot].read_async(span(&output[i * chunk], chunk), on(down).after(added[slot])));
            if (manual) read[slot] = transfers.back();
        }
        context.finish();
    }
    bool is_right() const {
        return std::count(output.begin(), output.end(), 1) == static_cast<std::ptrdiff_t>(output.size());
    }

    std::size_t chunk, chunks;
    PinnedVector<int> input, output;
    std::vector<Buffer<int>> x, y;
};
void stream_on_three_queues(benchmark::State& state) { compare_orders<Stream>(state, 32); }
BENCHMARK(stream_on_three_queues)->Arg(64 << 10)->Arg(4 << 20)->Iterations(41);

/// Two queues that each need the other's last result, or with `shares` false, that share nothing.
template <bool shares>
struct Alternating : ThreeQueues {
    Alternating(bool with_events, std::size_t count, int step_count)
        : ThreeQueues(with_events),
          steps(step_count),
          a(context, count, 0),
          b(context, count, 0),
          c(context, count, 0),
          d(context, count, 0) {}
    void run() {
        Event last;
        for (int i = 0; i < steps; i += 2) {
            if (shares) {
                last = add(Launch(a.size()).on(up).after(last), a, b);
                last = add(Launch(a.size()).on(work).after(last), b, a);
            } else {
                kernel(Launch(a.size()).on(up), a, b);
                second(Launch(a.size()).on(work), c, d);
            }
        }
        context.finish();
        done += steps;
    }
    bool is_right() const { return shares ? a.get(0) == done : b.get(0) == 1 && d.get(0) == 1; }

    int steps, done = 0;
    Kernel second = Program(context, add_code).kernel();
    Buffer<int> a, b, c, d;
};
void launches_that_alternate(benchmark::State& state) { compare_orders<Alternating<true>>(state, 200); }
BENCHMARK(launches_that_alternate)->Arg(256)->Arg(16 << 20)->Iterations(41);
void launches_that_share_nothing(benchmark::State& state) { compare_orders<Alternating<false>>(state, 200); }
BENCHMARK(launches_that_share_nothing)->Arg(256)->Arg(16 << 20)->Iterations(41);

/// The time of one of the last hundred thousand fills of a million, on 10,000 slices, against one of the first.
void a_million_fills_of_slices(benchmark::State& state) {
    const ThreeQueues queues(false);
    const std::size_t length = queues.context.device().slice_alignment() / sizeof(int), count = 10'000;
    const Buffer<int> data(queues.context, length * count, 0);
    const auto tenth = [&] {
        for (std::size_t i = 0; i < 10 * count; ++i) {
            data.slice(i % count * length, length).fill(1, on((i + i / count) % 2 == 0 ? queues.up : queues.work));
            if (i % count == 0) queues.up.finish();
        }
        queues.context.finish();
    };
    while (state.KeepRunning()) {
        const double first = seconds_of(tenth);
        for (int i = 0; i < 8; ++i) tenth();
        state.SetLabel("first " + decimals(first * 10, 2) + " us; last (" + decimals(seconds_of(tenth) / first, 3) +
                       ")");
    }
    require(data.to_vector() == std::vector<int>(data.size(), 1), "slices");
}
BENCHMARK(a_million_fills_of_slices)->Iterations(1);

}  // namespace
