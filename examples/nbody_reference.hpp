#pragma once

// The host's side of the N-body example: a cloud to start from, and the result to expect.

#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "kernels/body.h"

inline std::vector<Body> random_cloud(std::size_t count) {
    std::mt19937 random(1);
    std::normal_distribution<float> place;
    std::vector<Body> bodies(count);
    for (Body& body : bodies)
        body = {place(random), place(random), place(random), 1 / static_cast<float>(count), 0, 0, 0};
    return bodies;
}

/// Whether `result` is where the host finds `bodies` after the same steps.
inline bool matches_host(const std::vector<Body>& result, std::vector<Body> bodies, int steps, float dt) {
    for (int step = 0; step < steps; ++step) {
        const std::vector<Body> now = bodies;
        for (Body& self : bodies) {
            for (const Body& other : now) {
                const float x = other.x - self.x, y = other.y - self.y, z = other.z - self.z;
                const float square = x * x + y * y + z * z + SOFTENING,
                            kick = dt * other.mass / (square * std::sqrt(square));
                self.vx += kick * x;
                self.vy += kick * y;
                self.vz += kick * z;
            }
            self.x += dt * self.vx;
            self.y += dt * self.vy;
            self.z += dt * self.vz;
        }
    }
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < bodies.size(); ++i) {
        wrong += std::hypot(result.at(i).x - bodies[i].x, result[i].y - bodies[i].y, result[i].z - bodies[i].z) < 1e-4f
                     ? 0U
                     : 1U;
    }
    std::printf("%zu of %zu bodies differ from the host's after %d steps\n", wrong, bodies.size(), steps);
    return wrong == 0;
}
