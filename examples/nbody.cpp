// Gravity between all pairs of bodies, with a struct that host and kernel share, and local memory.
#include <clwrap/clwrap.hpp>

#include "kernels.hpp"
#include "nbody_reference.hpp"

int main() {
    const std::vector<Body> bodies = random_cloud(1000);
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
}
