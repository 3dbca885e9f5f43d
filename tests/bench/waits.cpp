#include <ctime>

#include "comparison.hpp"

namespace {

// Lateness is the wait's length beyond the kernel's own, which varies more than the lateness does.
void wait_for_400_ms(benchmark::State& state) {
    const char* const code =
        "kernel void spin(global uint* x, uint n) { uint v = 1; while (n--) v = (v ^ v >> 7) * 2654435761u; *x = v; }";
    struct Waiter {
        Context context;
        Kernel spin = {};
        std::vector<double> busy{}, late{};
    };
    Waiter waiters[] = {{Context(ContextOptions().profiling())},
                        {Context(ContextOptions().profiling().sleeping_waits())}};
    for (Waiter& waiter : waiters) waiter.spin = Program(waiter.context, code).kernel();
    cl_uint rounds = 1'000'000;
    const auto run = [&](Waiter& waiter) {
        const Buffer<cl_uint> result(waiter.context, std::vector<cl_uint>{0});
        Event done;
        const std::clock_t before = std::clock();
        const double wall = seconds_of([&] { (done = waiter.spin.enqueue(1, result, rounds)).wait(); });
        const double on_device = std::chrono::duration<double>(done.duration()).count();
        waiter.busy.push_back(static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / wall);
        waiter.late.push_back(wall - on_device);
        require(result.to_vector()[0] != 0, "spin");
        return on_device;
    };
    run(waiters[1]);
    for (int i = 0; i < 2; ++i) rounds = static_cast<cl_uint>(rounds * 0.4 / run(waiters[0]));
    while (state.KeepRunning()) {
        for (Waiter& waiter : waiters) run(waiter);
    }
    char label[160];
    std::snprintf(label, sizeof label, "driver's wait %.1f%% of a core; sleeping %.1f%% of a core, %.0f us later",
                  100 * median(waiters[0].busy), 100 * median(waiters[1].busy),
                  1e6 * (median(waiters[1].late) - median(waiters[0].late)));
    state.SetLabel(label);
}
BENCHMARK(wait_for_400_ms)->Iterations(7);

}  // namespace
