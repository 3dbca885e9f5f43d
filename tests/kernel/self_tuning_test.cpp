// Self-tuning on a real driver. Which shape wins depends on the clock; the results must not.
#include <atomic>
#include <set>
#include <thread>

#include "support/support.hpp"

namespace {

/// Adds its own index and 1 to each cell, after `rounds` of idle work.
const char* const counting_code = R"(
    kernel void count(global uint* cells, uint width, uint height, uint rounds) {
        uint i = (get_global_id(2) * height + get_global_id(1)) * width + get_global_id(0), noise = 1;
        while (rounds--) noise = (noise ^ noise >> 7 ^ i) * 2654435761u;
        cells[i] += i + ((noise | width) != 0);
    })";

struct CountedGrid {
    std::size_t width, height, depth;

    std::size_t cells() const { return width * height * depth; }
    Launch launch() const {
        return depth > 1 ? Launch(width, height, depth) : height > 1 ? Launch(width, height) : Launch(width);
    }
    std::vector<cl_uint> after(cl_uint launches) const {
        std::vector<cl_uint> expected = counting<cl_uint>(cells(), 1);
        for (cl_uint& cell : expected) cell *= launches;
        return expected;
    }

    /// Rounds that take 20 ms. Trials are paid for by the time that the kernel's early launches take, so a few of
    /// these earn one even on a driver that compiles for each shape.
    cl_uint long_rounds() const {
        const Context context(ContextOptions().profiling().tune_launches(false));
        const Kernel count = kernel_from(counting_code, {}, context);
        const Buffer<cl_uint> scratch(context, std::vector<cl_uint>(cells()));
        cl_uint rounds = 1;
        // One long run may only have been held up, so it takes two in a row.
        for (int long_runs = 0; long_runs < 2 && rounds < 1U << 24;) {
            const Event done = count.enqueue(launch(), scratch, width, height, rounds);
            long_runs = done.duration() > std::chrono::milliseconds(20) ? long_runs + 1 : 0;
            if (long_runs == 0) rounds *= 2;
        }
        return rounds;
    }
};

bool tunes_launches() {
    const LoggedContext logged;
    kernel_from(counting_code, {}, logged.context);
    return logged.count("are not tuned") == 0;
}

}  // namespace

TEST_CASE("results stay right while self-tuning changes the shape", "[unchecked]") {
    SKIP_UNLESS(tunes_launches(), "launches are not tuned here")
    const CountedGrid grid = GENERATE(CountedGrid{1031, 1, 1}, CountedGrid{37, 41, 1}, CountedGrid{32, 8, 8});
    CAPTURE(grid.width, grid.height, grid.depth);
    const cl_uint long_rounds = grid.long_rounds();
    const Context context(ContextOptions().collect_profile());
    const Kernel count = kernel_from(counting_code, {}, context);
    const Buffer<cl_uint> cells(context, std::vector<cl_uint>(grid.cells()));
    std::set<std::string> shapes;
    cl_uint launches = 0;
    for (int since_change = 0; since_change < 10 && launches < 20'000;) {
        count(grid.launch(), cells, grid.width, grid.height, ++launches <= 14 ? long_rounds : 0);
        context.finish();
        for (const ProfileRow& row : context.profile().rows) {
            if (row.activity == Activity::kernel) shapes.insert(row.local_size);
        }
        if (shapes.size() > 1) ++since_change;
    }
    CHECK(shapes.size() > 1);
    CHECK(cells.to_vector() == grid.after(launches));
}

TEST_CASE("threads may share a kernel while it tunes itself", "[unchecked]") {
    SKIP_UNLESS(tunes_launches() && !running_on("Oclgrind"), "launches are not tuned here, or take too long")
    constexpr cl_uint launches = 300;
    const CountedGrid grid{37, 41, 1};
    const cl_uint long_rounds = grid.long_rounds();
    const Context context;
    const Kernel count = kernel_from(counting_code, {}, context);
    std::vector<cl_uint> results[3];
    std::vector<std::thread> threads;
    for (std::vector<cl_uint>& result : results) {
        threads.emplace_back([&] {
            const Queue queue = context.make_queue();
            const Buffer<cl_uint> cells(context, std::vector<cl_uint>(grid.cells()));
            for (cl_uint i = 1; i <= launches; ++i) {
                count(grid.launch().on(queue), cells, grid.width, grid.height, i <= 14 ? long_rounds : 0);
                if (i % 10 == 0) queue.finish();
            }
            result = cells.to_vector();
        });
    }
    for (std::thread& thread : threads) thread.join();
    for (const std::vector<cl_uint>& result : results) CHECK(result == grid.after(launches));
}

TEST_CASE("another thread may use the queue on which kernels are being timed", "[unchecked]") {
    SKIP_UNLESS(tunes_launches() && !running_on("Oclgrind"), "launches are not tuned here, or take too long")
    const Context context;
    const Buffer<cl_uint> passed(context, 1024);
    std::atomic<bool> done{false};
    int transfers = 0, right = 0;
    std::thread other([&] {
        for (std::vector<cl_uint> values; transfers == 0 || !done; ++transfers) {
            values.assign(passed.size(), static_cast<cl_uint>(transfers));
            passed.write(values);
            right += passed.to_vector() == values ? 1 : 0;
        }
    });
    constexpr cl_uint launches = 14;
    const CountedGrid grid{37, 41, 1};
    const Buffer<cl_uint> cells(context, std::vector<cl_uint>(grid.cells()));
    const Program program(context, counting_code);
    constexpr cl_uint kernels = 50;
    std::vector<Kernel> held(kernels);  // So that each is new, and has yet to be timed.
    const auto launch = [&](const Kernel& count) { count(grid.launch(), cells, grid.width, grid.height, 0); };
    for (Kernel& count : held) {
        launch(count = program.kernel("count"));
        // The eleventh to fourteenth launches are timed once enough time has passed to pay for that.
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        for (cl_uint i = 1; i < launches; ++i) launch(count);
    }
    done = true;
    other.join();
    CHECK(right == transfers);
    CHECK(cells.to_vector() == grid.after(kernels * launches));
}

TEST_CASE("a kernel with many registers runs on rows that only a large group divides", "[unchecked]") {
    SKIP_UNLESS(running_on("NVIDIA") || running_on("Portable"), "it takes too long to compile or interpret");
    // It has no loop, and holds many values at once. A CPU's compiler would take a minute for as many as a GPU needs.
    const int values = running_on("NVIDIA") ? 150 : 4;
    std::string code = "kernel void mix(volatile global uint* cells, uint width, uint zero) {"
                       " uint i = get_global_id(1) * width + get_global_id(0), sum = i + 1;";
    for (int k = 0; k < values; ++k) code += "uint v" + std::to_string(k) + " = cells[i];";
    for (int k = values - 1; k >= 0; --k) code += "sum += (v" + std::to_string(k) + " ^ cells[i]) * (sum ^ zero);";
    const Context context(ContextOptions().collect_profile());
    const Kernel mix = kernel_from(code + "cells[i] += sum; }", {}, context);
    const CountedGrid grid{509, 509, 1};
    const Buffer<cl_uint> cells(context, grid.cells(), 0);
    for (int i = 0; i < 3; ++i) mix(grid.launch(), cells, grid.width, 0);
    CHECK(cells.to_vector() == grid.after(3));
    const Profile profile = context.profile();
    if (!running_on("NVIDIA")) return;  // No other driver is given larger groups than it reports.
    CHECK(std::any_of(profile.rows.begin(), profile.rows.end(),
                      [](const ProfileRow& row) { return row.local_size == "automatic"; }));
}
