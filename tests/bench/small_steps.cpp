// A loop that sends a small table to the device before each launch, against C's blocking write.
#include "comparison.hpp"

namespace {

const char* const code = R"(
kernel void add(global const int* table, global int* y, int rounds) {
    size_t i = get_global_id(0);
    int v = y[i];
    for (int n = 1; n < rounds; ++n) v = v * table[1] + table[2];
    y[i] = v + table[0];
})";

/// The arguments are the table's bytes, the kernel's rounds, and the microseconds that the host takes to make a table.
void table_before_each_launch(benchmark::State& state) {
    constexpr int steps = 200;
    constexpr std::size_t size = 1 << 16;
    const auto bytes = static_cast<std::size_t>(state.range(0));
    const auto rounds = static_cast<int>(state.range(1));
    std::vector<int> table(bytes / sizeof(int), 0);
    table[1] = 1;

    // clwrap has a context that no other code has touched, as in a program that uses nothing else.
    const Context context(bench_context().device());
    const Kernel add = Program(context, code).kernel();
    const Buffer<int> y(context, size, 0), kept(context, table);
    const cl::Kernel plain = plain_kernel(code, "add");
    const cl::Buffer plain_y = plain_buffer(size * sizeof(int)), plain_table = plain_buffer(bytes);

    int sum = 0;
    const auto loop = [&](auto step, bool is_ours = true) {
        return [&, step, is_ours] {
            for (int i = 0; i < steps; ++i) {
                const auto ready = std::chrono::steady_clock::now() + std::chrono::microseconds(state.range(2));
                while (std::chrono::steady_clock::now() < ready) {
                }
                table[0] = i;
                step();
                if (is_ours) sum += i;
            }
            is_ours ? context.finish() : ok(clFinish(plain_queue()));
        };
    };
    const auto in_c = [&] {
        ok(clEnqueueWriteBuffer(plain_queue(), plain_table(), CL_TRUE, 0, bytes, table.data(), 0, nullptr, nullptr));
        plain_launch(plain_queue(), plain(), size, plain_table(), plain_y(), rounds);
    };
    compare_ways(state,
                 {{"C", loop(in_c, false)},
                  {"write()", loop([&] { kept.write(table), add(size, kept, y, rounds); })},
                  {"in()", loop([&] { add(size, in(table), y, rounds); })},
                  {"new Buffer", loop([&] { add(size, Buffer(context, table), y, rounds); })}},
                 steps);
    require(y.to_vector() == std::vector<int>(size, sum), "tables");
}

const bool registered = [] {
    auto* const added = benchmark::RegisterBenchmark("table_before_each_launch", table_before_each_launch);
    for (const int bytes : {64, 4 << 10, 64 << 10}) added->Args({bytes, 1, 0});
    added->Args({4 << 10, 100, 0})->Args({4 << 10, 100, 100})->Iterations(11);
    return true;
}();

}  // namespace
