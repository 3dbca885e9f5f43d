// Whole runs of ordinary length, learning included, against the C API with no local size, with the usual one, and with
// the best one. The host waits after every ten launches.
#include <array>

#include "launch_runs.hpp"

namespace {

using Lengths = std::array<std::size_t, 3>;
constexpr Lengths no_local_size{};

/// So many launches of a kernel of workloads.cl, on a range whose sides are all `side`.
struct ShortRun {
    enum class Steps { same, numbered, shrinking };  // Unless they are the same, `height` is the launch's number.

    const char* kernel;
    cl_uint dimensions;
    int side, launches;
    Steps steps = Steps::same;

    std::size_t length(int step) const {
        return static_cast<std::size_t>(steps == Steps::shrinking ? side - 1 - step : side);
    }
    int height(int step) const { return steps == Steps::same ? side : step; }
    Lengths usual_local_size() const { return dimensions == 1 ? Lengths{256, 1, 1} : Lengths{32, 8, 1}; }
    std::string name() const {
        return kernel + (" " + std::to_string(side)) + "^" + std::to_string(dimensions) + ", " +
               std::to_string(launches) + " launches";
    }
};

class ShortRunner {
public:
    explicit ShortRunner(const std::string& code)
        : program_(bench_context(), code), plain_program_(to_clhpp(bench_context()), code, true) {}

    /// The seconds of a run in C, whose range is rounded up to `local`.
    double in_c(const ShortRun& run, const Lengths& local) const {
        cl::Kernel kernel(plain_program_, run.kernel);
        return seconds_of([&] {
            ok(clSetKernelArg(kernel(), 0, sizeof(cl_mem), &natives_[0]));
            ok(clSetKernelArg(kernel(), 1, sizeof(cl_mem), &natives_[1]));
            ok(clSetKernelArg(kernel(), 2, sizeof run.side, &run.side));
            for (int step = 0; step < run.launches; ++step) {
                const int height = run.height(step);
                if (step == 0 || run.steps != ShortRun::Steps::same)
                    ok(clSetKernelArg(kernel(), 3, sizeof height, &height));
                Lengths size{run.length(step), run.length(step), run.length(step)};
                for (std::size_t axis = 0; axis < 3 && local[0] != 0; ++axis)
                    size[axis] = (size[axis] + local[axis] - 1) / local[axis] * local[axis];
                ok(clEnqueueNDRangeKernel(plain_queue(), kernel(), run.dimensions, nullptr, size.data(),
                                          local[0] != 0 ? local.data() : nullptr, 0, nullptr, nullptr));
                if (step % 10 == 9 || step == run.launches - 1) ok(clFinish(plain_queue()));
            }
        });
    }

    double in_clwrap(const ShortRun& run) {
        // While the earlier kernels are held, the program cannot hand one out again with what it has learnt.
        const Kernel& kernel = kernels_.emplace_back(program_.kernel(run.kernel));
        const Queue queue = bench_context().queue();
        return seconds_of([&] {
            for (int step = 0; step < run.launches; ++step) {
                const std::size_t n = run.length(step);
                kernel(run.dimensions == 1   ? Launch(n)
                       : run.dimensions == 2 ? Launch(n, n)
                                             : Launch(n, n, n),
                       a_, b_, run.side, run.height(step));
                if (step % 10 == 9 || step == run.launches - 1) queue.finish();
            }
        });
    }

    /// The fastest of the powers of two in a few launches. They must divide a range that does not shrink.
    Lengths best_local_size(ShortRun run) const {
        run.launches = 3;
        Lengths best = no_local_size;
        double shortest = HUGE_VAL;
        for (std::size_t items = run.dimensions == 1 ? 1 : 64; items <= 1024; items *= 2) {
            for (std::size_t width = run.dimensions == 1 ? items : 1; width <= items; width *= 2) {
                const Lengths local{width, items / width, 1};
                const bool divides = run.length(0) % std::max(width, items / width) == 0;
                if (!divides && run.steps != ShortRun::Steps::shrinking) continue;
                const double seconds = std::min(in_c(run, local), in_c(run, local));
                if (seconds < shortest) shortest = seconds, best = local;
            }
        }
        return best;
    }

    /// What `work` leaves in the output, which starts as zeros.
    std::vector<float> result_of(const std::function<void()>& work) const {
        b_.fill(0);
        bench_context().finish();
        work();
        return b_.to_vector();
    }

private:
    static constexpr std::size_t cells = std::size_t{1} << 24;

    Program program_;
    cl::Program plain_program_;
    Buffer<float> a_{bench_context(), input_of(cells)}, b_{bench_context(), cells};
    cl_mem natives_[2] = {a_.native(), b_.native()};
    std::vector<Kernel> kernels_;
};

/// Prints the ratios of each run, and labels the benchmark with their geometric means.
void compare_short_runs(benchmark::State& state, const std::vector<ShortRun>& runs) {
    ShortRunner runner(workloads_code());
    double logarithms[3] = {};
    for (const ShortRun& run : runs) {
        // A CPU would compile for each local size that is tried.
        const Lengths locals[] = {no_local_size, run.usual_local_size(),
                                  on_cpu() ? run.usual_local_size() : runner.best_local_size(run)};
        std::vector<double> in_c[3], ours;
        double round = 0;
        require(agree(runner.result_of([&] { round = runner.in_c(run, no_local_size); }),
                      runner.result_of([&] { runner.in_clwrap(run); })),
                run.kernel);
        for (int left = static_cast<int>(std::clamp(0.2 / round, on_cpu() ? 5.0 : 1.0, 21.0)) | 1; left > 0; --left) {
            for (std::size_t i = 0; i < 3; ++i) in_c[i].push_back(runner.in_c(run, locals[i]));
            ours.push_back(runner.in_clwrap(run));
        }
        const double none = median(in_c[0]), usual = median(in_c[1]), time = median(ours);
        const double ratios[] = {time / none, time / usual, time / std::min({none, usual, median(in_c[2])})};
        for (std::size_t i = 0; i < 3; ++i) logarithms[i] += std::log(ratios[i]);
        std::printf("  %-48s %8.2f ms; against none %.2f, the usual %.2f, the best %.2f\n", run.name().c_str(),
                    time * 1e3, ratios[0], ratios[1], ratios[2]);
        std::fflush(stdout);
    }
    const auto mean = [&](std::size_t i) {
        return decimals(std::exp(logarithms[i] / static_cast<double>(runs.size())), 2);
    };
    state.SetLabel("geometric means: against none " + mean(0) + ", the usual " + mean(1) + ", the best " + mean(2));
}

void where_the_local_size_matters(benchmark::State& state) {
    const int cut = on_cpu() ? 4 : 1;  // Of each side.
    while (state.KeepRunning()) {
        compare_short_runs(state, {{"product_rows_first", 2, 1024 / cut, 20},
                                   {"product_rows_first", 2, 1024 / cut, 60},
                                   {"product_rows_first", 2, 1024 / cut, 200},
                                   {"gram", 2, 1024 / cut, 60},
                                   {"sweep_rows", 1, 1024 / cut, 100},
                                   {"sweep_rows", 1, 4096 / cut, 100},
                                   {"matrix_vector", 1, 4096 / cut, 100},
                                   {"stencil", 2, 4096 / cut, 200},
                                   {"eliminate", 2, 2048 / cut / cut, 2000 / cut / cut, ShortRun::Steps::shrinking}});
    }
}
BENCHMARK(where_the_local_size_matters)->Iterations(1);

void other_short_runs(benchmark::State& state) {
    const int cut = on_cpu() ? 4 : 1;
    while (state.KeepRunning()) {
        compare_short_runs(
            state, {{"saxpy", 1, (1 << 20) / cut, 30},
                    {"sum_columns", 1, 2048 / cut, 30},
                    {"all_pairs", 1, 16384 / cut / cut, 20},
                    {"uneven_work", 1, (1 << 20) / cut / cut, 300},
                    {"stencil", 2, 128, 500},
                    {"product", 2, 64, 30},
                    {"product", 2, 512 / cut, 1},
                    {"product", 2, 1024 / cut, 20},
                    {"gram", 2, 1024 / cut, 1},
                    {"transpose", 2, 2048 / cut, 20},
                    {"mandelbrot", 2, 1024 / cut, 50},
                    {"stencil_3d", 3, 256 / cut, 20},
                    {"product_through_calls", 2, 1024 / cut, 60},
                    {"eliminate_rows_first", 2, 1024 / cut / cut, 1000 / cut / cut, ShortRun::Steps::shrinking}});
    }
}
BENCHMARK(other_short_runs)->Iterations(1);

/// Each round has a text that no cache has seen, so a driver that compiles for each local size must do so in the run.
void shrinking_range_with_cold_cache(benchmark::State& state) {
    const ShortRun run{"eliminate", 2, 256, 40, ShortRun::Steps::shrinking};
    std::vector<double> ratios;
    while (state.KeepRunning()) {
        const auto unseen = [] {
            return workloads_code() +
                   "kernel void unseen(PARAMETERS) { *b = " + std::to_string(std::random_device()() >> 8) + "; }";
        };
        const double usual = ShortRunner(unseen()).in_c(run, run.usual_local_size());
        ratios.push_back(ShortRunner(unseen()).in_clwrap(run) / usual);
    }
    state.SetLabel("against the usual " + decimals(median(ratios), 2));
}
BENCHMARK(shrinking_range_with_cold_cache)->Iterations(3);

}  // namespace
