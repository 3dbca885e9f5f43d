// What self-tuning and the fixed rule cost where there is little to gain: light kernels on round and awkward sizes.
#include "race.hpp"

namespace {

void sizes(benchmark::State& state) {
    std::vector<Workload> all;
    for (const std::size_t n : {10'000U, 16'411U, 32'771U, 65'537U, 131'074U, 1'000'000U, 1'022'117U, 10'000'000U})
        all.push_back({"saxpy", n});
    for (const std::size_t n : {100U, 127U, 257U, 514U, 1021U, 1031U, 2018U, 3162U}) all.push_back({"stencil", n, n});
    for (const std::size_t n : {22U, 47U, 101U, 128U, 215U}) all.push_back({"stencil_3d", n, n, n});
    while (state.KeepRunning()) race_all(state, all);
}
BENCHMARK(sizes)->Iterations(1);

void first_launch_of_a_prime(benchmark::State& state) {
    const Workload prime{"saxpy", 16'777'213}, round{"saxpy", 1 << 24};
    Track track;
    while (state.KeepRunning()) {
        track.race(prime, 1);
        const Track::Times of_prime = track.race(prime, 1), of_round = track.race(round, 1);
        state.SetLabel("C " + decimals(of_prime.in_c * 1e6, 0) + " us; clwrap " +
                       decimals(of_prime.in_clwrap * 1e6, 0) + " us (" + decimals(of_prime.ratio, 4) +
                       "); against clwrap on 2^24 items " + decimals(of_prime.in_clwrap / of_round.in_clwrap, 2));
    }
}
BENCHMARK(first_launch_of_a_prime)->Iterations(1);

}  // namespace
