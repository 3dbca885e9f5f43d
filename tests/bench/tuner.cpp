#include <clwrap/tune.hpp>

#include "comparison.hpp"

namespace {

// Times every candidate afresh and at length, and compares the tuner's choice with the best of that.
void tuner_against_exhaustive_timing(benchmark::State& state) {
    const Context context(ContextOptions().profiling());
    const int n = context.device().type() == DeviceType::gpu ? 2048 : 256;
    const Source source = Source::file(CLWRAP_SOURCE_DIR "/examples/kernels/matmul.cl");
    const auto cells = static_cast<std::size_t>(n) * static_cast<std::size_t>(n);
    const Buffer<float> ones(context, std::vector<float>(cells, 1)), product(context, cells);
    const auto groups = [&](const Candidate& candidate) {
        return Launch::groups(n / candidate["TILE"], n / candidate["TILE"]);
    };
    const Tuned tuned = Tuner(context, source, "matmul")
                            .define("TILE", {4, 8, 16, 32})
                            .define("ROWS", {1, 2, 4, 8})
                            .run(groups, n, ones, ones, product);

    struct Timed {
        Candidate candidate;
        Kernel kernel;
        std::vector<double> times{};
    };
    std::vector<Timed> all;
    for (const Trial& trial : tuned.trials) {
        const Candidate& candidate = trial.candidate;
        if (trial.failure.empty())
            all.push_back(
                {candidate, Program(context, source,
                                    BuildOptions().define("TILE", candidate["TILE"]).define("ROWS", candidate["ROWS"]))
                                .kernel()});
    }
    while (state.KeepRunning()) {
        for (Timed& timed : all)
            timed.times.push_back(static_cast<double>(
                timed.kernel.enqueue(groups(timed.candidate), n, ones, ones, product).duration().count()));
    }
    require(product.to_vector() == std::vector<float>(cells, static_cast<float>(n)), "matrix product");
    const Timed& best = *std::min_element(
        all.begin(), all.end(), [](const Timed& a, const Timed& b) { return median(a.times) < median(b.times); });
    const Timed& chosen = *std::find_if(
        all.begin(), all.end(), [&](const Timed& timed) { return timed.candidate.defines == tuned.candidate.defines; });
    state.SetLabel("best " + best.candidate.to_string() + "; chosen " + chosen.candidate.to_string() + " (" +
                   std::to_string(median(chosen.times) / median(best.times)) + ")");
}
BENCHMARK(tuner_against_exhaustive_timing)->Iterations(41);

}  // namespace
