// What self-tuning gains on ordinary kernels.
#include "launch_runs.hpp"

namespace {

void workloads(benchmark::State& state) {
    const std::size_t cut = on_cpu() ? 4 : 1;  // Of each length.
    const std::vector<Workload> all{{"saxpy", (1 << 24) / cut / cut},
                                    {"matrix_vector", 4096 / cut},
                                    {"all_pairs", 8192 / cut / cut},
                                    {"stencil", 1920 / cut, 1080 / cut},
                                    {"stencil", 4096 / cut, 4096 / cut},
                                    {"blur", 1920 / cut, 1080 / cut},
                                    {"mandelbrot", 1920 / cut, 1080 / cut},
                                    {"transpose", 4096 / cut, 4096 / cut},
                                    {"transpose", 1000 / cut, 1000 / cut},
                                    {"scale_rows_first", 4096 / cut, 4096 / cut},
                                    {"product", 1024 / cut, 1024 / cut},
                                    {"product_rows_first", 1024 / cut, 1024 / cut},
                                    {"product_rows_first", 1000 / cut, 1000 / cut},
                                    {"stencil_3d", 256 / cut, 256 / cut, 256 / cut},
                                    {"stencil_3d", 200 / cut, 200 / cut, 200 / cut}};
    while (state.KeepRunning()) {
        double logarithms = 0;
        for (const double ratio : compare_launch_runs(state, all)) logarithms += std::log(ratio);
        std::printf("geometric mean of the longest runs: %.2f times as fast\n",
                    std::exp(-logarithms / static_cast<double>(all.size())));
    }
}
BENCHMARK(workloads)->Iterations(1);

/// Launches until the debug log says that the search has settled, or for 30 seconds, and compares from there on.
void rows_in_dimension_0(benchmark::State& state) {
    std::string news = "nothing was learnt";
    const auto listen = [&](const std::string& message) {
        if (message.find("local size") != std::string::npos) news = message;
    };
    WorkloadRunner runner{Context(ContextOptions().log(listen, LogLevel::debug))};
    runner.start_afresh({"scale_rows_first", 4096, 4096});
    double seconds = 0;
    while (seconds < 30 && news.find("settled") == std::string::npos)
        seconds += seconds_of([&] { runner.run_in_clwrap(10); });
    std::printf("after %.2f s: %s\n", seconds, news.c_str());
    const int launches = on_cpu() ? 1 : 10;
    const auto in_c = [&] { runner.run_in_c(launches); };
    const auto in_clwrap = [&] { runner.run_in_clwrap(launches); };
    require(agree(runner.result_of(in_c), runner.result_of(in_clwrap)), "rows in dimension 0");
    compare_ways(state, {{"C", in_c}, {"clwrap", in_clwrap}}, launches);
}
BENCHMARK(rows_in_dimension_0)->Iterations(9);

}  // namespace
