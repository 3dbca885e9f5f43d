#include "libraries/recipe_checks.hpp"
// clang-format off: after clwrap, which it needs
#include "clblast_recipe.hpp"
// clang-format on

TEST_CASE("CLBlast's matrix product is a command of clwrap's") {
    constexpr std::size_t n = 50;
    const Floats a = scattered_numbers(n * n, 1), b = scattered_numbers(n * n, 2);
    Floats product(n * n);
    for (std::size_t i = 0; i < product.size(); ++i) {
        for (std::size_t k = 0; k < n; ++k) product[i] += a[i / n * n + k] * b[k * n + i % n];
    }
    const auto run = [](const Queue& queue, const FloatBuffers& x) { multiply(queue, n, x[0], x[1], x[2]); };
    check_recipes([&](const Context&) { return std::vector<Recipe>{{"gemm", {a, b, {}}, product, 0, run}}; });
    CHECK(clblast::ClearCache() == clblast::StatusCode::kSuccess);
}

TEST_CASE("CLBlast sees the size of a slice, and its refusal is thrown and changes nothing") {
    const Context& context = shared_context();
    const Floats values = scattered_numbers(8192, 3);
    const Buffer<float> a(context, 100, 1.0f), arena(context, values);
    const std::string too_small = std::to_string(static_cast<int>(clblast::StatusCode::kInsufficientMemoryC));
    for (const std::size_t offset : {0U, 4096U, 4097U}) {
        INFO("offset " << offset);
        CHECK_NAMES(MESSAGE_OF(Error, multiply(context.queue(), 10, a, a, arena.slice(offset, 99))), "gemm", too_small);
    }
    CHECK(count_different(arena.to_vector(), values) == 0);
    CHECK(clblast::ClearCache() == clblast::StatusCode::kSuccess);
}
