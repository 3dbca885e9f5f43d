#pragma once

// Compares runs of launches without a local size, through the C API and through clwrap. Each run starts with a new
// kernel object, so clwrap's time includes all that it takes to learn. The host waits after every ten launches.

#include <cmath>
#include <fstream>
#include <sstream>

#include "comparison.hpp"

/// A kernel of workloads.cl, and its range.
struct Workload {
    const char* kernel;
    std::size_t width, height = 1, depth = 1;

    cl_uint dimensions() const { return depth > 1 ? 3 : height > 1 ? 2 : 1; }
    std::size_t items() const { return width * height * depth; }
    Launch launch() const {
        return depth > 1 ? Launch(width, height, depth) : height > 1 ? Launch(width, height) : Launch(width);
    }
    std::string name() const {
        return kernel + (" " + std::to_string(width)) + (height > 1 ? "x" + std::to_string(height) : "") +
               (depth > 1 ? "x" + std::to_string(depth) : "");
    }
};

inline bool on_cpu() { return bench_context().device().type() == DeviceType::cpu; }

inline std::string workloads_code() {
    std::ostringstream text;
    text << std::ifstream(CLWRAP_SOURCE_DIR "/tests/bench/workloads.cl").rdbuf();
    return text.str();
}

/// Small whole numbers, whose sums are exact.
inline std::vector<float> input_of(std::size_t count) {
    std::vector<float> values(count);
    for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<float>(i % 7);
    return values;
}

inline bool agree(const std::vector<float>& some, const std::vector<float>& others) {
    return std::equal(some.begin(), some.end(), others.begin(), others.end(),
                      [](float a, float b) { return std::abs(a - b) <= 1e-3f * std::abs(a); });
}

/// The programs and buffers that all runs share.
class WorkloadRunner {
public:
    explicit WorkloadRunner(const Context& context = bench_context())
        : context_(context),
          queue_(to_clhpp(context), to_clhpp(context.device())),
          program_(context, workloads_code()),
          plain_program_(to_clhpp(context), workloads_code(), true),
          a_(context, input_of(cells)),
          b_(context, cells) {}

    void start_afresh(const Workload& workload) {
        workload_ = workload;
        plain_ = cl::Kernel(plain_program_, workload.kernel);
        // The last kernel is still held here, so the program cannot hand it out again with what it has learnt.
        ours_ = program_.kernel(workload.kernel);
    }

    void run_in_c(int launches) {
        const std::size_t size[] = {workload_.width, workload_.height, workload_.depth};
        const cl_uint dimensions = workload_.dimensions();
        const int width = static_cast<int>(size[0]), height = static_cast<int>(size[1]);
        ok(clSetKernelArg(plain_(), 0, sizeof(cl_mem), &natives_[0]));
        ok(clSetKernelArg(plain_(), 1, sizeof(cl_mem), &natives_[1]));
        ok(clSetKernelArg(plain_(), 2, sizeof width, &width));
        ok(clSetKernelArg(plain_(), 3, sizeof height, &height));
        for (int i = 1; i <= launches; ++i) {
            ok(clEnqueueNDRangeKernel(queue_(), plain_(), dimensions, nullptr, size, nullptr, 0, nullptr, nullptr));
            if (i % 10 == 0 || i == launches) ok(clFinish(queue_()));
        }
    }

    void run_in_clwrap(int launches) const {
        const Launch launch = workload_.launch();
        const int width = static_cast<int>(workload_.width), height = static_cast<int>(workload_.height);
        for (int i = 1; i <= launches; ++i) {
            ours_(launch, a_, b_, width, height);
            if (i % 10 == 0 || i == launches) our_queue_.finish();
        }
    }

    /// What `run` leaves in the output, which starts as zeros.
    std::vector<float> result_of(const std::function<void()>& run) const {
        b_.fill(0);
        our_queue_.finish();
        run();
        return b_.slice(0, workload_.items()).to_vector();
    }

    struct Times {
        double in_c;   // The median, in seconds.
        double ratio;  // The median of clwrap's time divided by that of the C API in the same round.
    };

    /// Runs as many rounds as fit in a short while, and at least one. The first one checks the result.
    Times compare(const Workload& workload, int launches) {
        std::vector<double> in_c, in_clwrap, ratios;
        const auto time_c = [&] { in_c.push_back(seconds_of([&] { run_in_c(launches); })); };
        const auto time_clwrap = [&] { in_clwrap.push_back(seconds_of([&] { run_in_clwrap(launches); })); };
        start_afresh(workload);
        require(agree(result_of(time_c), result_of(time_clwrap)), workload.kernel);
        const double first_round = in_c[0] + in_clwrap[0];
        // A CPU is shared with other programs, so one round says little there.
        const double fewest = first_round <= 0.06 ? 11 : on_cpu() ? 5 : first_round <= 0.6 ? 3 : 1;
        const int rounds = static_cast<int>(std::clamp(0.1 / first_round, fewest, 201.0)) | 1;
        for (int round = 1; round < rounds; ++round) {
            start_afresh(workload);
            if (round % 2 == 0) time_c();
            time_clwrap();
            if (round % 2 == 1) time_c();
        }
        for (std::size_t i = 0; i < in_c.size(); ++i) ratios.push_back(in_clwrap[i] / in_c[i]);
        return {median(in_c), median(ratios)};
    }

private:
    static constexpr std::size_t cells = std::size_t{1} << 24;

    Context context_;
    Queue our_queue_ = context_.queue();
    cl::CommandQueue queue_;
    Program program_;
    cl::Program plain_program_;
    Buffer<float> a_, b_;
    cl_mem natives_[2] = {a_.native(), b_.native()};
    Workload workload_{};
    Kernel ours_;
    cl::Kernel plain_;
};

/// Compares each workload over 1, 10, 100 and 1,000 launches, and prints a line for each. On a CPU, runs that would
/// take over half a second are left out. Labels the benchmark with the worst ratio, and returns those of the longest
/// runs.
inline std::vector<double> compare_launch_runs(benchmark::State& state, const std::vector<Workload>& workloads) {
    WorkloadRunner runner;
    std::vector<double> longest;
    double worst = 0;
    std::string worst_name;
    for (const Workload& workload : workloads) {
        // So that the driver has compiled for this range.
        runner.start_afresh(workload);
        runner.run_in_c(1);
        runner.run_in_clwrap(1);
        std::string ratios;
        WorkloadRunner::Times times{};
        int launches = 1;
        for (;; launches *= 10) {
            times = runner.compare(workload, launches);
            ratios += " " + std::to_string(launches) + ": " + decimals(times.ratio, 3) + ";";
            if (times.ratio > worst) {
                worst = times.ratio;
                worst_name = workload.name() + ", " + std::to_string(launches) + " launches";
            }
            if (launches == 1000 || (on_cpu() && 10 * times.in_c > 0.5)) break;
        }
        longest.push_back(times.ratio);
        std::printf("  %-32s C %8.1f us; ratio over%s\n", workload.name().c_str(), times.in_c / launches * 1e6,
                    ratios.c_str());
        std::fflush(stdout);
    }
    state.SetLabel("worst ratio " + decimals(worst, 3) + " (" + worst_name + ")");
    return longest;
}
