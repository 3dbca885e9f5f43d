// What ContextOptions::check_all() costs.
#include <filesystem>

#include "launch_runs.hpp"

namespace {

/// A workload with its own context and buffers.
class Job {
public:
    Job(const Context& context, const Workload& workload)
        : context_(context),
          workload_(workload),
          kernel_(Program(context, workloads_code()).kernel(workload.kernel)),
          a_(context, workload.items()),
          b_(context, workload.items()) {
        a_.fill(1);
        b_.fill(0);
    }

    /// Oclgrind takes a filled buffer for uninitialised.
    void write_input() const { a_.write(input_of(a_.size())); }

    void run() const {
        kernel_(workload_.launch(), a_, b_, static_cast<int>(workload_.width), static_cast<int>(workload_.height));
        context_.finish();
    }

    std::vector<float> last_results() const { return b_.slice(b_.size() - 4096, 4096).to_vector(); }

private:
    Context context_;
    Workload workload_;
    Kernel kernel_;
    Buffer<float> a_, b_;
};

/// The first of a series of growing sizes that takes a millisecond or more.
Workload sized_for_a_millisecond(const char* kernel, bool square) {
    for (std::size_t side = 128;; side += side / 256 * 64 + 64) {
        const Workload workload = square ? Workload{kernel, side, side} : Workload{kernel, side * side};
        const Job job(bench_context(), workload);
        job.run();
        const auto run = [&] { job.run(); };
        if (std::min({seconds_of(run), seconds_of(run), seconds_of(run)}) >= 1e-3) return workload;
    }
}

const Context& checking_context() {
    static const Context context(ContextOptions().check_all());
    return context;
}

void compare(benchmark::State& state, const Workload& workload) {
    const Job plain(bench_context(), workload), checked(checking_context(), workload);
    // In runs, because a GPU takes a while to change between contexts.
    constexpr int launches = 3;
    const auto run_of = [](const Job& job) {
        return [&job] {
            for (int i = 0; i < launches; ++i) job.run();
        };
    };
    compare_ways(state, {{workload.name(), run_of(plain)}, {"checked", run_of(checked)}}, launches);
    require(plain.last_results().back() != 0 && agree(plain.last_results(), checked.last_results()), workload.kernel);
}

void checker(benchmark::State& state, const char* kernel, bool square) {
    compare(state, sized_for_a_millisecond(kernel, square));
}
BENCHMARK_CAPTURE(checker, saxpy, "saxpy", false)->Iterations(7);
BENCHMARK_CAPTURE(checker, stencil, "stencil", true)->Iterations(7);
BENCHMARK_CAPTURE(checker, product, "product", true)->Iterations(7);

/// A size that Oclgrind can manage. run.sh runs the plain one under it.
void small_stencil(benchmark::State& state, bool checked) {
    const Workload workload{"stencil", 256, 256};
    if (checked) return compare(state, workload);
    const Job job(bench_context(), workload);
    job.write_input();
    compare_ways(state, {{"plain", [&] { job.run(); }}});
    require(job.last_results().back() == input_of(workload.items()).back(), "stencil");
}
BENCHMARK_CAPTURE(small_stencil, checked, true)->Iterations(21);
BENCHMARK_CAPTURE(small_stencil, plain, false)->Iterations(3);

/// Each kernel is correct if `fault` is 0, and else has a fault on the line with that word.
const char* const faults_code = R"(
kernel void shift(global const float* x, global float* y, int fault) {
    y[get_global_id(0) + fault] = x[get_global_id(0)];
}
kernel void smooth(global const float* x, global float* y, int fault) {
    size_t i = get_global_id(0);
    y[i] = x[i] + x[min(i + 1, get_global_size(0) - 1) + fault];
}
kernel void gather(global const float* x, global float* y, int fault) {
    uint i = get_global_id(0), n = get_global_size(0);
    y[i] = x[fault && i == n / 3 ? n : i * 7919 % n];
}
kernel void reduce(global const float* x, global float* y, int fault) {
    local float part[256];
    int l = get_local_id(0), i = get_group_id(0) * 256 + l;
    part[l] = x[i + fault];
    for (int s = 128; s != 0; s /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (l < s) part[l] += part[l + s];
    }
    if (l == 0) y[get_group_id(0)] = part[0];
})";

constexpr std::size_t full_size = 1 << 24, oclgrind_share = 256;

/// One of those kernels on a context of its own, which has seen no launch yet.
struct Faulty {
    Faulty(const ContextOptions& options, const char* name, std::size_t items)
        : context(options),
          kernel(Program(context, Source::text(faults_code, "faults.cl")).kernel(name)),
          x(context, input_of(items)),
          y(context, input_of(items)),
          launch(kernel.name() == "reduce" ? Launch(items).local(256) : Launch(items)) {}

    double seconds(int fault) const {
        return seconds_of([&] {
            kernel(launch, x, y, fault);
            context.finish();
        });
    }

    const Context context;
    const Kernel kernel;
    const Buffer<float> x, y;
    const Launch launch;
};

/// The time from a faulty first launch of 16 million work-items to its message.
void line_of_a_fault(benchmark::State& state, const char* name) {
    for (auto _ : state) {
        const Faulty job(ContextOptions().check_all(), name, full_size);
        std::string message;
        const double time = seconds_of([&] {
            try {
                job.seconds(1);
            } catch (const Error& error) {
                message = error.what();
            }
        });
        require(message.find("work-") != std::string::npos, name);
        state.SetLabel(decimals(time, 2) + " s to" + message.substr(message.find('\n') + 2));
    }
}

/// What a correct kernel pays. The launch of another size has the driver compile it, and the checker's own kernels.
void first_of_a_size(benchmark::State& state, const char* name) {
    for (auto _ : state) {
        const Faulty job(ContextOptions().check_all(), name, full_size);
        job.kernel(job.kernel.name() == "reduce" ? Launch(full_size / 2).local(256) : Launch(full_size / 2), job.x,
                   job.y, 0);
        const double first = job.seconds(0), later = median({job.seconds(0), job.seconds(0), job.seconds(0)});
        state.SetLabel("first " + decimals(first, 2) + " s; later " + decimals(later, 2) + " s");
    }
}

/// All of a smaller faulty launch in Oclgrind, which runs this program again.
void oclgrind_alone(benchmark::State& state, const char* name) {
    for (auto _ : state) {
        if (bench_context().device().platform_name() == "Oclgrind") {
            const double time = Faulty({}, name, full_size / oclgrind_share).seconds(1);
            state.SetLabel(decimals(time, 2) + " s for 1/" + std::to_string(oclgrind_share) +
                           " of the work-items, so " + decimals(time * oclgrind_share, 0) + " s for all");
            continue;
        }
        const std::string command =
            "env -u CLWRAP_DEVICE oclgrind '" + std::filesystem::read_symlink("/proc/self/exe").string() +
            "' --benchmark_filter=oclgrind_alone/" + name + " 2>/dev/null | sed -n 's/^oclgrind_alone[^:]*: //p'";
        char line[200] = "not measured, since oclgrind is not installed\n";
        std::FILE* const output = popen(command.c_str(), "r");
        require(output != nullptr && (std::fgets(line, sizeof line, output) != nullptr || std::feof(output) != 0),
                "oclgrind");
        pclose(output);
        state.SetLabel(std::string(line, std::strcspn(line, "\n")));
    }
}

#define FAULT_BENCHMARKS(name)                                      \
    BENCHMARK_CAPTURE(line_of_a_fault, name, #name)->Iterations(1); \
    BENCHMARK_CAPTURE(first_of_a_size, name, #name)->Iterations(1); \
    BENCHMARK_CAPTURE(oclgrind_alone, name, #name)->Iterations(1)
FAULT_BENCHMARKS(shift);
FAULT_BENCHMARKS(smooth);
FAULT_BENCHMARKS(gather);
FAULT_BENCHMARKS(reduce);

}  // namespace
