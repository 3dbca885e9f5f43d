#pragma once

// What the host, its two shared libraries and its plug-in each offer. All are built from module.cpp, so each has the
// same functions on its own copy of clwrap.

#include <atomic>
#include <clwrap/clwrap.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#define EXPECT(condition) expect(condition, #condition, __FILE__, __LINE__)

inline void expect(bool holds, const char* condition, const char* file, int line) {
    if (!holds) throw std::logic_error(std::string(file) + ":" + std::to_string(line) + ": expected " + condition);
}

inline const char* const module_kernels = R"(
    typedef int number;
    kernel void add(global number* data, number step) { data[get_global_id(0)] += step; }
    kernel void add_left_of(read_only image2d_t image, sampler_t sampler, global int* sum) {
        *sum += read_imagei(image, sampler, (int2)(-1, 0)).x;
    }
    kernel void slow(global int* data) {
        float sum = data[1];
        for (int i = 0; i < 20000000; ++i) sum = sum * 0.5f + 1;
        data[0] = sum * 21;
    })";

/// One object of every kind.
struct Objects {
    std::vector<int> lent, uploaded;  // Before what uses them, so that they go last.
    clwrap::Device device;
    clwrap::Queue queue;
    clwrap::Program program;
    clwrap::Kernel add, add_left_of;
    clwrap::Binding binding;
    clwrap::BufferPool pool;
    clwrap::Buffer<int> buffer, slice, pooled, borrowed, gated, mapped;
    clwrap::Image<int> image;
    clwrap::Sampler sampler;
    clwrap::Mapping<int> mapping;
    clwrap::Transfer upload;
    clwrap::Event filled, behind_gate;
    clwrap::UserEvent gate;
    std::optional<clwrap::PinnedVector<int>> pinned;
    std::optional<clwrap::SvmVector<int>> shared;
};

/// Objects that a kernel tells apart only by their identity.
struct Arguments {
    std::vector<clwrap::Buffer<int>> buffers;
    std::vector<clwrap::Image<int>> images;
    std::vector<clwrap::Sampler> samplers;
};

/// The host's native handles, wrapped anew.
struct Wrapped {
    clwrap::Buffer<int> buffer;
    clwrap::Queue queue;
    clwrap::Kernel add;
    clwrap::Event event;
};

struct Module {
    void (*make_context)(std::optional<clwrap::Context>& made);
    /// Leaves a mapping and a user event open.
    void (*make)(const clwrap::Context& context, Objects& made);
    /// Checks that each object works. It may be called again, by any module.
    void (*use)(const clwrap::Context& context, Objects& objects);
    void (*drop)(Objects& objects);
    /// Buffers that hold 0, images whose one pixel is `pixel`, and samplers.
    void (*make_arguments)(const clwrap::Context& context, int pixel, clwrap::Addressing addressing, Arguments& made);
    void (*launch_wrongly)(const clwrap::Kernel& add);
    void (*count_completion)(const clwrap::Event& event, std::atomic<int>& count);
    void (*write_temporary)(const clwrap::Buffer<int>& buffer, int value, const clwrap::Event& first);
    void (*wrap)(cl_mem buffer, cl_command_queue queue, cl_kernel add, cl_event event, Wrapped& made);
    int (*read_first)(cl_mem buffer, cl_command_queue queue);
};
