// A path tracer whose nested structs host and kernel share:  path_tracer [PICTURE.ppm [WIDTH [SAMPLES]]]
#include <clwrap/clwrap.hpp>
#include <fstream>

#include "command_line.hpp"
#include "kernels.hpp"
#include "kernels/scene.h"
#include "path_tracer_reference.hpp"

int main(int argc, char** argv) try {
    const std::string path = argc > 1 ? argv[1] : "path_tracer.ppm";
    const unsigned width = number_argument(argc, argv, 2, 480, 8192), height = (width + 1) / 2;
    const unsigned samples = number_argument(argc, argv, 3, 64, 100'000);

    const Camera camera{{{{0, 1.6f, 7}}, {{0, -0.12f, -1}}}, {{0.56f, 0, 0}}, {{0, 0.278f, -0.033f}}};
    const std::vector<Sphere> scene = {
        {{{0, -100, 0}}, 100, {{{0.5f, 0.5f, 0.45f}}, 0, 0}},           // the ground
        {{{-2.2f, 0.97f, 0}}, 1, {{{0.8f, 0.15f, 0.1f}}, 0, 0}},        // matt red
        {{{0, 1, -0.6f}}, 1, {{{0.9f, 0.9f, 0.9f}}, 0, 1}},             // a mirror
        {{{2.2f, 0.97f, 0}}, 1, {{{0.9f, 0.65f, 0.2f}}, 0, 0.8f}},      // brushed gold
        {{{-0.8f, 0.33f, 1.9f}}, 0.35f, {{{0.1f, 0.3f, 0.8f}}, 0, 0}},  // matt blue
        {{{0.9f, 0.28f, 1.7f}}, 0.3f, {{{1, 0.8f, 0.5f}}, 4, 0}},       // a lamp
    };

    const clwrap::Context context;
    const clwrap::Program program(context, kernels());
    const clwrap::Kernel trace = program.kernel("trace");
    const clwrap::Buffer spheres(context, scene);
    const clwrap::Buffer<cl_float3> sums(context, width * height, cl_float3{});
    for (unsigned sample = 0; sample < samples; ++sample)
        trace({width, height}, camera, spheres, scene.size(), width, height, sample, sums);
    std::vector<cl_uchar> rgb(3 * sums.size());
    program.kernel("develop")(sums.size(), sums, samples, clwrap::out(rgb));

    std::ofstream file(path, std::ios::binary);
    file << "P6\n" << width << ' ' << height << "\n255\n" << std::string(rgb.begin(), rgb.end());
    if (!file.flush()) throw std::runtime_error("cannot write " + path);
    std::printf("wrote %s, %u x %u\n", path.c_str(), width, height);
    return reference::matches_host(rgb, camera, scene, width, height, samples) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "path_tracer: %s\n", error.what());
    return 1;
}
