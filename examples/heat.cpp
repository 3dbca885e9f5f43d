// Heat diffusion on a plate, with two buffers swapped:  heat [PICTURE.ppm]
#include <clwrap/clwrap.hpp>

#include "heat_plate.hpp"
#include "kernels.hpp"

int main(int argc, char** argv) {
    const clwrap::Context context;
    const clwrap::Kernel diffuse = clwrap::Program(context, kernels()).kernel();
    clwrap::Buffer<float> now(context, initial_plate()), next(context, now.size());
    for (int step = 0; step < steps; ++step) {
        diffuse({width, height}, now, next, width, height);
        std::swap(now, next);
    }
    const std::vector<float> plate = now.to_vector();
    return matches_host(plate) && write_picture(plate, argc > 1 ? argv[1] : "heat.ppm") ? 0 : 1;
}
