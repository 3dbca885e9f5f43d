#include <filesystem>
#include <fstream>

#include "comparison.hpp"

namespace {

/// A number that makes a text new to every cache.
std::string unseen() { return std::to_string(std::random_device()()) + ".0f"; }

/// `real` is "float", or "real" for a parameter whose type takes a probe.
std::string unseen_code(const std::string& real) {
    return "typedef float real;\nkernel void k(" + real + " a, global float* y) { y[get_global_id(0)] += a * " +
           unseen() + "; }";
}

struct TemporaryFolder {
    TemporaryFolder() { std::filesystem::create_directories(path); }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(path, ignored);
    }

    const std::filesystem::path path =
        std::filesystem::temp_directory_path() / ("clwrap-bench-" + std::to_string(std::random_device()()));
};

/// Builds as a new context would. A context does not reuse a program whose handle has been taken.
Kernel build_anew(const Source& source, const BuildOptions& options = {}) {
    static Program last;
    const Program program(bench_context(), source, options);
    cl_program handle = program.native();
    require(!last || handle != last.native(), "a program was reused");
    last = program;
    Kernel kernel = program.kernel("k");
    require(kernel.signature().parameters[0].resolved == "float", "signature");
    return kernel;
}

/// What `kernel(1, 2, y)` adds to `y`.
float added_by(const Kernel& kernel) {
    std::vector<float> y{0};
    kernel(1, 2, inout(y));
    return y[0];
}

const char* const adding_code = "kernel void k(float a, global float* y) { y[get_global_id(0)] += 3 * a; }";

void build_cached(benchmark::State& state) {
    const TemporaryFolder folder;
    const BuildOptions options = BuildOptions().cache(folder.path);
    Kernel kernel;
    compare_ways(state, {{"C, warm", [] { plain_kernel(adding_code, "k"); }},
                         {"clwrap, cached", [&] { kernel = build_anew(adding_code, options); }}});
    require(added_by(kernel) == 6, "cached build");
}
BENCHMARK(build_cached)->Iterations(21);

void build_again_in_one_context(benchmark::State& state) {
    Kernel kernel;
    compare_ways(state, {{"C, warm", [] { plain_kernel(adding_code, "k"); }},
                         {"clwrap", [&] { kernel = Program(bench_context(), adding_code).kernel(); }}});
    require(added_by(kernel) == 6, "repeated build");
}
BENCHMARK(build_again_in_one_context)->Iterations(21);

void build_uncached(benchmark::State& state, bool cold) {
    const std::string plain = unseen_code("float"), probed = unseen_code("real");
    compare_ways(state, {{"C", [&] { plain_kernel(cold ? unseen_code("float") : plain, "k"); }},
                         {"clwrap", [&] { build_anew(cold ? unseen_code("float") : plain); }},
                         {"clwrap with a probe", [&] { build_anew(cold ? unseen_code("real") : probed); }}});
}
BENCHMARK_CAPTURE(build_uncached, cold, true)->Iterations(11);
BENCHMARK_CAPTURE(build_uncached, warm, false)->Iterations(41);

/// A short text that unrolls into much code, so that optimising takes most of the time.
std::string slow_code() {
    return R"(
        typedef float real;
        typedef struct { uint x, y, z, w; } State;
        kernel void k(real a, global float* y) {
            global uint* bits = (global uint*)y;
            State s = {bits[0], 1, 2, 3};
            #pragma unroll
            for (uint i = 0; i < 50; ++i) {
                #pragma unroll
                for (uint j = 0; j < 50; ++j) {
                    s.x = rotate(s.x + s.y, j + 1) ^ s.w;
                    s.y += s.z * (i + 3) + s.x;
                    if (s.y % 5 == 0) s.z ^= bits[s.w % get_global_size(0)];
                    s.w += s.z >> j % 7;
                }
            }
            y[0] = (s.x | 1) + a * )" +
           unseen() + "; }";
}

void build_slow_program_with_typedefs(benchmark::State& state) {
    compare_ways(state, {{"C", [] { plain_kernel(slow_code(), "k"); }}, {"clwrap", [] { build_anew(slow_code()); }}});
}
BENCHMARK(build_slow_program_with_typedefs)->Iterations(3);

void build_with_includes_named_by_macros(benchmark::State& state) {
    const TemporaryFolder folder;
    std::string includes = "#define QUOTE(x) #x\n#define PATH(x) QUOTE(x)\n", sum = "0";
    for (const std::string name : {"A", "B", "C", "D", "E", "F", "G"}) {
        std::ofstream(folder.path / ("part_" + name + ".h")) << "#define " << name << " 1\n";
        includes += "#include PATH(DIR/part_" + name + ".h)\n";
        sum += " + " + name;
    }
    const auto code = [&](const std::string& constant) {
        return includes + "kernel void k(float a, global float* y) { *y += a * (" + sum + ") + " + constant + "; }";
    };
    const BuildOptions uncached = BuildOptions().define("DIR", ".").include_dir(folder.path);
    const BuildOptions cached = BuildOptions(uncached).cache(folder.path);
    const std::string flags = "-D DIR=. -I " + folder.path.string();
    Kernel kernel;
    compare_ways(state, {{"C",
                          [&] {
                              const cl::Program program(to_clhpp(bench_context()), code(unseen()));
                              program.build(flags.c_str());
                              const cl::Kernel plain(program, "k");
                          }},
                         {"clwrap", [&] { build_anew(code(unseen()), uncached); }},
                         {"clwrap, cached", [&] { kernel = build_anew(code("1"), cached); }}});
    require(added_by(kernel) == 15, "includes named by macros");
}
BENCHMARK(build_with_includes_named_by_macros)->Iterations(11);

// The context has built these before, so what is timed is reading, scanning and pasting.

void prepare(const Source& source, const BuildOptions& options = {}) {
    require(Program(bench_context(), source, options).kernel_names().size() == 1, "prepared program");
}

void prepare_large_source(benchmark::State& state) {
    const auto text_of = [](std::size_t bytes) {
        std::string text;
        while (text.size() < bytes)
            text += "#define M" + std::to_string(text.size()) + " 1\nfloat f" + std::to_string(text.size()) +
                    "(float x); // declared only\n";
        return Source(text + adding_code);
    };
    const Source small = text_of(300'000), large = text_of(3'000'000);
    compare_ways(state, {{"0.3 MB", [&] { prepare(small); }}, {"3 MB", [&] { prepare(large); }}});
}
BENCHMARK(prepare_large_source)->Iterations(5);

void prepare_many_headers(benchmark::State& state) {
    const auto headers_of = [](int count) {
        BuildOptions options;
        for (int i = 0; i < count; ++i) {
            std::string text = "#ifndef H" + std::to_string(i) + "\n#define H" + std::to_string(i) + "\n";
            for (int k = 1; k <= 10; ++k) text += "#include \"" + std::to_string((10 * i + k) % count) + "\"\n";
            options.header(std::to_string(i), text + "#endif\n");
        }
        return options;
    };
    const std::string code = std::string("#include \"0\"\n") + adding_code;
    const BuildOptions few = headers_of(100), many = headers_of(1000);
    compare_ways(state, {{"100 headers", [&] { prepare(code, few); }}, {"1000 headers", [&] { prepare(code, many); }}});
}
BENCHMARK(prepare_many_headers)->Iterations(11);

}  // namespace
