#pragma once

// The host's side of the path tracer: it follows the same random paths, for some of the pixels.

#include <algorithm>
#include <clwrap/clwrap.hpp>
#include <cmath>
#include <cstdio>
#include <vector>

#include "kernels/scene.h"

namespace reference {

inline Vec operator+(Vec a, Vec b) { return {{a.s[0] + b.s[0], a.s[1] + b.s[1], a.s[2] + b.s[2]}}; }
inline Vec operator*(Vec a, Vec b) { return {{a.s[0] * b.s[0], a.s[1] * b.s[1], a.s[2] * b.s[2]}}; }
inline Vec operator*(float a, Vec b) { return Vec{{a, a, a}} * b; }
inline Vec operator-(Vec a, Vec b) { return a + -1 * b; }
inline float dot(Vec a, Vec b) { return a.s[0] * b.s[0] + a.s[1] * b.s[1] + a.s[2] * b.s[2]; }
inline Vec normalize(Vec a) { return 1 / std::sqrt(dot(a, a)) * a; }
inline Vec mix(Vec a, Vec b, float part) { return a + part * (b - a); }

inline float next_random(cl_uint& state) {
    state = state * 747796405U + 2891336453U;
    const cl_uint word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737U;
    return static_cast<float>(((word >> 22) ^ word) >> 8) * 0x1p-24f;
}

inline Vec follow(Ray ray, const std::vector<Sphere>& spheres, cl_uint& random) {
    Vec light{}, share{{1, 1, 1}};
    for (int bounce = 0; bounce < BOUNCES; ++bounce) {
        const Sphere* hit = nullptr;
        float nearest = INFINITY;
        for (const Sphere& sphere : spheres) {
            const Vec to_centre = sphere.centre - ray.origin;
            const float along = dot(to_centre, ray.direction);
            const float square = along * along - dot(to_centre, to_centre) + sphere.radius * sphere.radius;
            const float length = square < 0 ? -1 : along - std::sqrt(square);
            if (length > 0.01f && length < nearest) nearest = length, hit = &sphere;
        }
        if (hit == nullptr)
            return light + share * mix({{0.8f, 0.8f, 0.8f}}, {{0.2f, 0.4f, 0.8f}}, std::abs(ray.direction.s[1]));

        share = share * hit->material.colour;
        light = light + hit->material.glow * share;
        ray.origin = ray.origin + nearest * ray.direction;
        const Vec normal = normalize(ray.origin - hit->centre);
        const float z = 2 * next_random(random) - 1, angle = 2 * 3.14159265f * next_random(random);
        const float ring = std::sqrt(1 - z * z);
        const Vec scattered = normalize(normal + 0.999f * Vec{{ring * std::cos(angle), ring * std::sin(angle), z}});
        const Vec reflected = ray.direction - 2 * dot(ray.direction, normal) * normal;
        ray.direction = normalize(mix(scattered, reflected, hit->material.mirror));
    }
    return light;
}

/// Whether some 500 pixels of `rgb` are the host's. Rounding sends the odd path another way, so 1 in 50 may differ.
inline bool matches_host(const std::vector<cl_uchar>& rgb, const Camera& camera, const std::vector<Sphere>& spheres,
                         unsigned width, unsigned height, unsigned samples) {
    unsigned compared = 0, wrong = 0;
    for (unsigned pixel = 0; pixel < width * height; pixel += width * height / 500 | 1, ++compared) {
        const unsigned x = pixel % width, y = pixel / width;
        Vec sum{};
        for (cl_uint sample = 0; sample < samples; ++sample) {
            cl_uint random = pixel * 9781U + sample * 2654435761U;
            const float across = 2 * (static_cast<float>(x) + next_random(random)) / static_cast<float>(width) - 1;
            const float down = 2 * (static_cast<float>(y) + next_random(random)) / static_cast<float>(height) - 1;
            const Vec direction = normalize(camera.view.direction + across * camera.right - down * camera.up);
            sum = sum + follow({camera.view.origin, direction}, spheres, random);
        }
        float most = 0;
        for (unsigned channel = 0; channel < 3; ++channel) {
            const float expected = 255 * std::sqrt(std::min(sum.s[channel] / static_cast<float>(samples), 1.0f));
            most = std::max(most, std::abs(expected - static_cast<float>(rgb.at(3 * pixel + channel))));
        }
        wrong += most <= 2 ? 0U : 1U;
    }
    std::printf("%u of %u compared pixels differ from the host's\n", wrong, compared);
    return 50 * wrong <= compared;
}

}  // namespace reference
