#pragma once

#include <chrono>
#include <cmath>
#include <cstddef>
#include <vector>

#include "clwrap/device.hpp"
#include "clwrap/impl/base/error.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API std::vector<Share> partition(std::size_t count, const std::vector<Device>& devices,
                                        std::vector<double> weights, std::size_t alignment) {
    if (devices.empty()) detail::throw_argument_error(CL_INVALID_VALUE, {"partition needs at least one device"});
    if (weights.empty()) weights.assign(devices.size(), 1.0);
    if (weights.size() != devices.size()) {
        detail::throw_argument_error(CL_INVALID_VALUE,
                                     {"partition got ", weights.size(), " weights for ", devices.size(), " devices"});
    }
    double total = 0;
    bool negative = false;
    for (const double weight : weights) {
        total += weight;
        negative = negative || weight < 0;
    }
    if (negative || !std::isfinite(total) || total <= 0) {
        detail::throw_argument_error(CL_INVALID_VALUE,
                                     {"partition needs weights that are finite, not negative, and not all zero"});
    }
    if (alignment == 0) {
        alignment = 1;
        for (const Device& device : devices) {
            for (const std::size_t step = alignment; alignment % device.slice_alignment() != 0;) alignment += step;
        }
    }

    std::vector<Share> shares;
    const std::size_t blocks = count / alignment;
    std::size_t offset = 0;
    double so_far = 0;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        so_far += weights[i];
        const double wanted = std::round(so_far / total * static_cast<double>(count) / static_cast<double>(alignment));
        const std::size_t boundary = wanted >= static_cast<double>(blocks) ? blocks : static_cast<std::size_t>(wanted);
        const std::size_t end = so_far >= total ? count : boundary * alignment;
        shares.push_back({devices[i], offset, end - offset});
        offset = end;
    }
    return shares;
}

CLWRAP_API std::vector<double> detail::measure_weights(const std::vector<Device>& devices,
                                                       FunctionRef<void(const Device&)> work) {
    using Clock = std::chrono::steady_clock;
    std::vector<double> weights(devices.size());
    double total = 0;
    for (std::size_t i = 0; i < devices.size(); ++i) {
        work(devices[i]);
        for (int run = 0; run < 3; ++run) {
            const Clock::time_point start = Clock::now();
            work(devices[i]);
            const std::chrono::duration<double> taken = Clock::now() - start + Clock::duration(1);
            weights[i] = std::fmax(weights[i], 1 / taken.count());
        }
        total += weights[i];
    }
    for (double& weight : weights) weight /= total;
    return weights;
}

CLWRAP_IMPL_END
