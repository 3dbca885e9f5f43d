// What self-tuning and the fixed rule cost where there is little to gain: light kernels on round and awkward sizes.
#include "launch_runs.hpp"

namespace {

void sizes(benchmark::State& state) {
    std::vector<Workload> all;
    for (const std::size_t n : {10'000U, 16'411U, 32'771U, 65'537U, 131'074U, 1'000'000U, 1'022'117U, 10'000'000U})
        all.push_back({"saxpy", n});
    for (const std::size_t n : {100U, 127U, 257U, 514U, 1021U, 1031U, 2018U, 3162U}) all.push_back({"stencil", n, n});
    for (const std::size_t n : {22U, 47U, 101U, 128U, 215U}) all.push_back({"stencil_3d", n, n, n});
    while (state.KeepRunning()) compare_launch_runs(state, all);
}
BENCHMARK(sizes)->Iterations(1);

void first_launch_of_a_prime(benchmark::State& state) {
    const Workload prime{"saxpy", 16'777'213}, round{"saxpy", 1 << 24};
    WorkloadRunner runner;
    // The other ways' launches would leave the host's caches and the device's clock in different states.
    const auto afresh = [&](const Workload& workload) {
        return [&] {
            runner.start_afresh(round);
            runner.run_in_c(1);
            runner.run_in_clwrap(1);
            runner.start_afresh(workload);
        };
    };
    const auto in_c = [&] { runner.run_in_c(1); };
    const auto in_clwrap = [&] { runner.run_in_clwrap(1); };
    runner.start_afresh(prime);
    require(agree(runner.result_of(in_c), runner.result_of(in_clwrap)), "saxpy");
    compare_ways(state, {{"C, prime", in_c, afresh(prime)},
                         {"clwrap, prime", in_clwrap, afresh(prime)},
                         {"C, round", in_c, afresh(round)},
                         {"clwrap, round", in_clwrap, afresh(round)}});
}
BENCHMARK(first_launch_of_a_prime)->Iterations(41);

}  // namespace
