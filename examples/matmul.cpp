// Tunes a tiled matrix product from an embedded kernel file, and checks it against CLBlast on the same buffers:
//   matmul [SIZE]
#include <clwrap/tune.hpp>
// clang-format off: after clwrap, which sets the OpenCL target
#include <clblast.h>
// clang-format on

#include <iostream>

#include "command_line.hpp"
#include "kernels.hpp"

int main(int argc, char** argv) try {
    const std::size_t n = number_argument(argc, argv, 1, 250, 16384);
    std::vector<float> values(n * n);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 13) - 6;

    const clwrap::Context context;
    const clwrap::Buffer<float> a(context, values), b(context, std::vector<float>(values.rbegin(), values.rend()));
    const clwrap::Buffer<float> ours(context, n * n), theirs(context, values);
    const auto groups = [&](const clwrap::Candidate& candidate) {
        const std::size_t count = (n - 1) / static_cast<std::size_t>(candidate["TILE"]) + 1;
        return clwrap::Launch::groups(count, count);
    };
    const clwrap::Tuned best = clwrap::Tuner(context, kernels(), "matmul")
                                   .define("TILE", {8, 16, 32})
                                   .define("ROWS", {1, 4})
                                   .run(groups, n, a, b, ours);
    for (const clwrap::Trial& trial : best.trials) {
        std::cout << trial.candidate.to_string() << ": "
                  << (trial.failure.empty() ? std::to_string(trial.time.count() / 1000) + " us" : trial.failure)
                  << '\n';
    }
    best.kernel(best.launch, n, a, b, ours);

    const auto gemm = [n](cl_command_queue q, cl_mem x, cl_mem y, cl_mem z) {
        const clblast::Transpose no = clblast::Transpose::kNo;
        return clblast::Gemm(clblast::Layout::kRowMajor, no, no, n, n, n, 1.0f, x, 0, n, y, 0, n, 0.0f, z, 0, n, &q);
    };
    context.queue().run_native("gemm", gemm, clwrap::in(a), clwrap::in(b), theirs);
    // Small whole numbers add up exactly, in any order.
    const bool same = ours.to_vector() == theirs.to_vector();
    std::cout << "chose " << best.candidate.to_string() << ", which " << (same ? "matches" : "differs from")
              << " CLBlast\n";
    return same ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << "matmul: " << error.what() << '\n';
    return 1;
}
