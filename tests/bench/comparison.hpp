#pragma once

// A comparison is of one piece of work done in several ways. Each benchmark iteration runs every way once, in turn, so
// that all meet the same state of the machine, and the ratios are of medians.

#define CL_HPP_CL_1_2_DEFAULT_BUILD  // Or CLHPP asks for OpenCL C 2.0, which PoCL 5 refuses.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <clwrap/clhpp.hpp>
#include <cstdio>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

using namespace clwrap;

struct Way {
    std::string name;
    std::function<void()> work;
    std::function<void()> prepare = [] {};  // Before each turn, and not timed.
};

/// The device's one context. The other libraries work on its native handles.
inline const Context& bench_context() {
    static const Context context;
    return context;
}

inline void require(bool correct, const char* what) {
    if (!correct) throw std::runtime_error(std::string("wrong result: ") + what);
}

inline void ok(cl_int code) {
    if (code != CL_SUCCESS) throw std::runtime_error(error_message(code));
}

inline double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return values.at(values.size() / 2);
}

inline std::string decimals(double value, int count) {
    char text[64];
    std::snprintf(text, sizeof text, "%.*f", count, value);
    return text;
}

inline double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Labels the benchmark with each way's time for one of `repeats`, and its ratio to the first way's. Returns the label.
inline std::string compare_ways(benchmark::State& state, const std::vector<Way>& ways, double repeats = 1) {
    for (const Way& way : ways) way.prepare(), way.work();
    std::vector<std::vector<double>> times(ways.size());
    std::vector<std::size_t> order(ways.size());
    std::iota(order.begin(), order.end(), 0);
    std::mt19937 random(1);
    while (state.KeepRunning()) {
        std::shuffle(order.begin(), order.end(), random);
        for (const std::size_t i : order) {
            ways[i].prepare();
            times[i].push_back(seconds_of(ways[i].work));
        }
    }
    std::string label;
    for (std::size_t i = 0; i < ways.size(); ++i) {
        label += ways[i].name + " " + decimals(median(times[i]) / repeats * 1e6, 2) + " us (" +
                 decimals(median(times[i]) / median(times[0]), 3) + "); ";
    }
    state.SetLabel(label);
    return label;
}

inline cl::Buffer plain_buffer(std::size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) {
    return {to_clhpp(bench_context()), flags, bytes};
}

inline cl::Kernel plain_kernel(const std::string& code, const char* name, const Context& context = bench_context()) {
    return {cl::Program(to_clhpp(context), code, true), name};
}

/// A queue that clwrap knows nothing of, for the other libraries.
inline cl_command_queue plain_queue() {
    static const cl::CommandQueue queue(to_clhpp(bench_context()), to_clhpp(bench_context().device()));
    return queue();
}

/// clSetKernelArg for each value, and clEnqueueNDRangeKernel.
template <class... Values>
void plain_launch(cl_command_queue queue, cl_kernel kernel, std::size_t size, const Values&... values) {
    cl_uint index = 0;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a value may be a handle
    (ok(clSetKernelArg(kernel, index++, sizeof(Values), &values)), ...);
    ok(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &size, nullptr, 0, nullptr, nullptr));
}

inline const char* const saxpy_code = "kernel void saxpy(float a, global const float* x, global float* y) { size_t i = "
                                      "get_global_id(0); y[i] += a * x[i]; }";
