#include "libraries/recipe_checks.hpp"
// clang-format off: after clwrap, which it needs
#include "boost_compute_recipe.hpp"
// clang-format on

TEST_CASE("Boost.Compute's sort and sum are commands of clwrap's") {
    const Floats values = scattered_numbers(1000, 5);
    Floats sorted = values;
    std::sort(sorted.begin(), sorted.end());
    const auto sort = [](const Queue& queue, const FloatBuffers& x) { sort_values(queue, x[0]); };
    const auto sum = [&](const Queue& queue, const FloatBuffers& x) {
        CHECK(sum_values(queue, x[0]) == std::accumulate(values.begin(), values.end(), 0.0f));
    };
    boost::shared_ptr<boost::compute::program_cache> cache;
    check_recipes([&](const Context& context) {
        cache = boost::compute::program_cache::get_global_cache(boost::compute::context(context.native()));
        return std::vector<Recipe>{{"sort", {values}, sorted, 0, sort}, {"sum", {values}, values, 0, sum}};
    });
    cache->clear();
}
