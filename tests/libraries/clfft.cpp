#include "libraries/recipe_checks.hpp"
// clang-format off: after clwrap, which it needs
#include "clfft_recipe.hpp"
// clang-format on

namespace {

/// The transform by its definition. Real and imaginary parts alternate.
Floats transformed_on_host(const Floats& signal) {
    const std::size_t n = signal.size() / 2;
    const double step = -2 * std::acos(-1.0) / static_cast<double>(n);
    Floats spectrum;
    for (std::size_t k = 0; k < n; ++k) {
        std::complex<double> sum;
        for (std::size_t i = 0; i < n; ++i)
            sum += std::complex<double>(signal[2 * i], signal[2 * i + 1]) *
                   std::polar(1.0, step * static_cast<double>(i * k));
        spectrum.insert(spectrum.end(), {static_cast<float>(sum.real()), static_cast<float>(sum.imag())});
    }
    return spectrum;
}

}  // namespace

TEST_CASE("clFFT's transform is a command of clwrap's") {
    constexpr std::size_t n = 64;  // It needs no scratch memory, so one plan does for all queues.
    const Floats signal = scattered_numbers(2 * n, 4);
    REQUIRE(clfftSetup(nullptr) == CLFFT_SUCCESS);
    clfftPlanHandle plan = 0;
    const auto run = [&](const Queue& queue, const FloatBuffers& x) {
        fourier_transform(queue, plan, x[0].as<std::complex<float>>());
    };
    check_recipes([&](const Context& context) {
        plan = make_plan(context, n);
        return std::vector<Recipe>{{"fft", {signal}, transformed_on_host(signal), 0.01f, run}};
    });
    CHECK(clfftDestroyPlan(&plan) == CLFFT_SUCCESS);
    CHECK(clfftTeardown() == CLFFT_SUCCESS);
}
