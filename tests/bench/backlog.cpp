// Jobs of many small commands while the device is behind, at one size and at ten times that. The host's time to enqueue
// the larger should be about ten times that of the smaller.
#include "comparison.hpp"

namespace {

const char* const code = R"(
kernel void spin(global uint* x, uint rounds) { uint v = *x; while (rounds-- != 0) v = v * v + 1; *x = v; }
kernel void last(global const int* all, global int* result, uint at) { *result = all[at]; }
kernel void add_one(global int* x) { x[get_global_id(0)] += 1; })";

/// A new context with two queues.
struct Job {
    Context context{bench_context().device()};
    Program program{context, code};
    Kernel spin = program.kernel("spin"), last = program.kernel("last"), add_one = program.kernel("add_one");
    Queue other = context.make_queue();
    Buffer<cl_uint> state{context, 1, 2};

    /// Keeps the default queue busy for longer than it takes to enqueue `commands`, and with it all that depends on its
    /// later commands. Some drivers make the host wait once they hold many, so this time too grows with the job.
    void fall_behind(std::size_t commands) const {
        static const double seconds_of_million = [&] {
            const auto million = [&] { spin(1, state, 1'000'000U), context.finish(); };
            million();
            return seconds_of(million);
        }();
        spin(1, state, static_cast<cl_uint>(static_cast<double>(commands) * 30 / seconds_of_million));
        context.queue().flush();
    }
};

/// `job(Job, count)` returns the seconds of its timed part.
void compare_sizes(benchmark::State& state, double (*job)(const Job&, std::size_t), std::size_t count) {
    job(Job(), 16);
    std::vector<double> small, large;
    while (state.KeepRunning()) {
        small.push_back(job(Job(), count));
        large.push_back(job(Job(), 10 * count));
    }
    state.SetLabel(std::to_string(count) + " in " + decimals(median(small) * 1e3, 2) + " ms; ten times as many (" +
                   decimals(median(large) / median(small), 1) + ")");
}

double column_copies(const Job& job, std::size_t columns) {
    constexpr std::size_t rows = 64;
    const Buffer<int> from(job.context, rows * columns, 1), to(job.context, rows * columns, 0);
    const Block matrix = Block::grid(columns, rows);
    job.fall_behind(columns);
    const double seconds = seconds_of([&] {
        for (std::size_t i = 0; i < columns; ++i)
            from.copy_block_to(to, matrix.part({i, 0}, {1, rows}), matrix.part({i, 0}, {1, rows}));
    });
    require(to.to_vector() == from.to_vector(), "columns");
    return seconds;
}

double appending_to_what_a_kernel_reads(const Job& job, std::size_t count) {
    const Buffer<int> all(job.context, count, 0), result(job.context, 1, 0), one(job.context, 1, 1);
    job.fall_behind(count);
    const double seconds = seconds_of([&] {
        for (std::size_t i = 0; i < count; ++i) {
            one.copy_to(all.slice(i, 1));
            job.last(Launch(1).on(job.other), all, result, static_cast<cl_uint>(i));
        }
    });
    require(result.get(0) == 1, "appending");
    return seconds;
}

double queue_for_each_task(const Job& job, std::size_t count) {
    const Buffer<int> data(job.context, 1, 0);
    job.fall_behind(count);
    job.add_one(1, data);
    const double seconds = seconds_of([&] {
        for (std::size_t i = 0; i < count; ++i) job.add_one(Launch(1).on(job.context.make_queue()), data);
    });
    require(data.get(0) == static_cast<int>(count) + 1, "tasks");
    return seconds;
}

double alternating_launches(const Job& job, std::size_t count) {
    const Buffer<int> data(job.context, 1, 0);
    const Queue queues[] = {job.context.queue(), job.other};
    job.fall_behind(count);
    const double seconds = seconds_of([&] {
        for (std::size_t i = 0; i < count; ++i) job.add_one(Launch(1).on(queues[i % 2]), data);
    });
    require(data.get(0) == static_cast<int>(count), "launches");
    return seconds;
}

double dropping_slices(const Job& job, std::size_t count) {
    const std::size_t length = job.context.device().slice_alignment() / sizeof(int);
    const Buffer<int> data(job.context, length * count, 0);
    std::vector<Buffer<int>> slices;
    job.fall_behind(count);
    for (std::size_t i = 0; i < count; ++i) job.add_one(length, slices.emplace_back(data.slice(i * length, length)));
    job.context.finish();
    job.fall_behind(count);
    const double seconds = seconds_of([&] { slices.clear(); });
    require(data.to_vector() == std::vector<int>(data.size(), 1), "slices");
    return seconds;
}

BENCHMARK_CAPTURE(compare_sizes, column_copies, column_copies, 2048)->Iterations(3);
BENCHMARK_CAPTURE(compare_sizes, appending, appending_to_what_a_kernel_reads, 1000)->Iterations(3);
BENCHMARK_CAPTURE(compare_sizes, queue_for_each_task, queue_for_each_task, 100)->Iterations(3);
BENCHMARK_CAPTURE(compare_sizes, alternating_launches, alternating_launches, 2000)->Iterations(3);
BENCHMARK_CAPTURE(compare_sizes, dropping_slices, dropping_slices, 500)->Iterations(3);

}  // namespace
