#include <filesystem>

#include "contest.hpp"

namespace {

/// Saxpy with a constant of its own, which no driver's cache has seen.
std::string unseen_code(const char* real) {
    return std::string("typedef float real;\nkernel void saxpy(") + real +
           " a, global float* y) { y[get_global_id(0)] += a * " + std::to_string(std::random_device()()) + ".0f; }";
}

void build_cached(benchmark::State& state) {
    const std::filesystem::path folder =
        std::filesystem::temp_directory_path() / ("clwrap-bench-" + std::to_string(std::random_device()()));
    const BuildOptions options = BuildOptions().cache(folder);
    Kernel kernel;
    run_contest(state, {{"C, warm", [] { plain_kernel(saxpy_code, "saxpy"); }},
                        {"clwrap, cached", [&] { kernel = Program(bench_context(), saxpy_code, options).kernel(); }}});
    std::vector<float> y{1};
    kernel(1, 2, in(std::vector<float>{3}), inout(y));
    require(y[0] == 7, "cached build");
    std::filesystem::remove_all(folder);
}
BENCHMARK(build_cached)->Iterations(31);

void build_uncached(benchmark::State& state, bool cold) {
    const std::string plain = unseen_code("float"), probed = unseen_code("real");
    const auto build = [](const std::string& code) {
        require(Program(bench_context(), code).kernel().signature().parameters[0].resolved == "float", "build");
    };
    run_contest(state, {{"C", [&] { plain_kernel(cold ? unseen_code("float") : plain, "saxpy"); }},
                        {"clwrap", [&] { build(cold ? unseen_code("float") : plain); }},
                        {"clwrap with a probe", [&] { build(cold ? unseen_code("real") : probed); }}});
}
BENCHMARK_CAPTURE(build_uncached, cold, true)->Iterations(41);
BENCHMARK_CAPTURE(build_uncached, warm, false)->Iterations(101);

/// clwrap's own share of a build: reading, scanning and pasting. Returns the bytes of text that it holds.
std::size_t prepare(const Source& source, const BuildOptions& options) {
    detail::SourceFiles files(detail::Internals::state(source), detail::Internals::state(options));
    const detail::Answers none;
    detail::Flattened flattened;
    const detail::Flattener flattener(files, none, flattened);
    require(flattened.problem.empty() && flattened.flat.text().size() >= files.bytes() / 2, "flattening");
    return flattened.flat.text().size();
}

void prepare_large_source(benchmark::State& state) {
    const auto text_of = [](std::size_t bytes) {
        std::string text;
        while (text.size() < bytes)
            text += "#define M" + std::to_string(text.size()) + " 1\nfloat f" + std::to_string(text.size()) +
                    "(float x) { return x * 2; } // twice\n";
        return Source(text);
    };
    const Source small = text_of(1'000'000), large = text_of(10'000'000);
    run_contest(state, {{"1 MB", [&] { prepare(small, {}); }}, {"10 MB", [&] { prepare(large, {}); }}});
}
BENCHMARK(prepare_large_source)->Iterations(5);

void prepare_many_headers(benchmark::State& state) {
    const auto headers_of = [](int count) {
        BuildOptions options;
        for (int i = 0; i < count; ++i) {
            std::string text = "#ifndef H" + std::to_string(i) + "\n#define H" + std::to_string(i) + "\n";
            for (int k = 1; k <= 10; ++k) text += "#include \"" + std::to_string((i + k * k) % count) + "\"\n";
            options.header(std::to_string(i), text + "#endif\n");
        }
        return options;
    };
    const BuildOptions few = headers_of(100), many = headers_of(1000);
    run_contest(state, {{"100 headers", [&] { prepare("#include \"0\"", few); }},
                        {"1000 headers", [&] { prepare("#include \"0\"", many); }}});
}
BENCHMARK(prepare_many_headers)->Iterations(11);

}  // namespace
