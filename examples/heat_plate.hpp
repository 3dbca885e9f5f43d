#pragma once

// The host's side of the heat examples: a plate to start from, the result to expect, and a picture.

#include <cmath>
#include <cstdio>
#include <fstream>
#include <vector>

// Both are primes, so no work-group divides the plate.
constexpr std::size_t width = 257, height = 193;

/// A cold plate with a hot left edge and a hot square.
inline std::vector<float> initial_plate() {
    std::vector<float> plate(width * height, 0);
    for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < width; ++x) plate[y * width + x] = x == 0 || (x / 64 == 2 && y / 64 == 1) ? 100 : 0;
    }
    return plate;
}

/// Whether `result` is what the host computes in as many steps.
inline bool matches_host(const std::vector<float>& result, unsigned steps) {
    std::vector<float> now = initial_plate(), next = now;
    for (unsigned step = 0; step < steps; ++step, now.swap(next)) {
        const float* const cell = now.data();
        for (std::size_t i = width; i < now.size() - width; ++i) {
            if (i % width != 0 && i % width != width - 1)
                next[i] = 0.25f * (cell[i - 1] + cell[i + 1] + cell[i - width] + cell[i + width]);
        }
    }
    std::size_t wrong = 0;
    double sum = 0;
    for (std::size_t i = 0; i < now.size(); ++i) {
        wrong += std::abs(now[i] - result.at(i)) < 1e-3f ? 0U : 1U;
        sum += result[i];
    }
    std::printf("mean temperature %.6f; %zu cells differ from the host's\n", sum / static_cast<double>(now.size()),
                wrong);
    return wrong == 0;
}

/// Writes the plate as a PPM picture, from black through red and yellow to white.
inline bool write_picture(const std::vector<float>& plate, const char* path) {
    std::ofstream file(path, std::ios::binary);
    file << "P6\n" << width << ' ' << height << "\n255\n";
    for (const float heat : plate) {
        for (const float start : {0.0f, 1.0f, 2.0f})
            file.put(static_cast<char>(static_cast<int>(255 * std::fmin(std::fmax(heat * 0.03f - start, 0.0f), 1.0f))));
    }
    std::printf(file.flush() ? "wrote %s\n" : "cannot write %s\n", path);
    return file.good();
}
