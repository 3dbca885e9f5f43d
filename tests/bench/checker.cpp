// What ContextOptions::check_all() costs.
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

}  // namespace
