// Gravity between all pairs of bodies, with a struct that host and kernel share, and local memory:  nbody [BODIES]
#include <clwrap/clwrap.hpp>

#include "command_line.hpp"
#include "kernels.hpp"
#include "nbody_reference.hpp"

int main(int argc, char** argv) try {
    const std::vector<Body> bodies = random_cloud(number_argument(argc, argv, 1, 1000, 1'000'000));
    const int steps = 10;
    const float dt = 0.05f;
    const std::size_t group = 64;

    const clwrap::Context context;
    const clwrap::Kernel advance = clwrap::Program(context, kernels()).kernel();
    const clwrap::Launch all = clwrap::Launch(bodies.size()).local(group).round_up();
    clwrap::Buffer<Body> now(context, bodies), next(context, bodies.size());
    for (int step = 0; step < steps; ++step) {
        advance(all, now, next, bodies.size(), dt, clwrap::local<cl_float4>(group));
        std::swap(now, next);
    }
    return matches_host(now.to_vector(), bodies, steps, dt) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "nbody: %s\n", error.what());
    return 1;
}
