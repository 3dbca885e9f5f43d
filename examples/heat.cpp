// Heat diffusion on a plate, with two buffers swapped:  heat [PICTURE.ppm [STEPS]]
#include <clwrap/clwrap.hpp>

#include "command_line.hpp"
#include "heat_plate.hpp"
#include "kernels.hpp"

int main(int argc, char** argv) try {
    const unsigned steps = number_argument(argc, argv, 2, 1000, 1'000'000);
    const clwrap::Context context;
    const clwrap::Kernel diffuse = clwrap::Program(context, kernels()).kernel();
    clwrap::Buffer<float> now(context, initial_plate()), next(context, now.size());
    for (unsigned step = 0; step < steps; ++step) {
        diffuse({width, height}, now, next, width, height);
        std::swap(now, next);
    }
    const std::vector<float> plate = now.to_vector();
    return matches_host(plate, steps) && write_picture(plate, argc > 1 ? argv[1] : "heat.ppm") ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "heat: %s\n", error.what());
    return 1;
}
