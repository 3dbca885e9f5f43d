#pragma once

#include <chrono>
#include <cmath>
#include <numeric>
#include <vector>

#include "clwrap/impl/device/device.hpp"

CLWRAP_NAMESPACE_BEGIN

/// One device's part of a range.
struct Share {
    Device device;       ///< The device that gets it.
    std::size_t offset;  ///< The first element.
    std::size_t count;   ///< The number of elements; may be 0.
};

/// Cuts `count` elements into one share a device, in proportion to `weights`, or equally without them.
///
/// Shares start at multiples of `alignment` elements. By default that is one at which a slice of any element type
/// is a valid kernel argument on all the devices. Throws ArgumentError without devices, or for unusable weights.
inline std::vector<Share> partition(std::size_t count, const std::vector<Device>& devices,
                                    std::vector<double> weights = {}, std::size_t alignment = 0) {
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
        detail::throw_argument_error(CL_INVALID_VALUE, {"partition needs weights that are finite, not negative, and not all zero"});
    }
    if (alignment == 0) {
        alignment = 1;
        for (const Device& device : devices) alignment = std::lcm(alignment, device.slice_alignment());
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

/// Weights for partition(), which sum to 1, from how fast each device does the same work.
///
/// `work(device)` must return when the work is done. It runs once to warm up, and the best of three more runs counts.
template <class Work>
std::vector<double> measure_weights(const std::vector<Device>& devices, Work&& work) {
    using Clock = std::chrono::steady_clock;
    std::vector<double> weights;
    double total = 0;
    for (const Device& device : devices) {
        work(device);
        double best = 0;
        for (int run = 0; run < 3; ++run) {
            const Clock::time_point start = Clock::now();
            work(device);
            best =
                std::fmax(best, 1 / std::chrono::duration<double>(Clock::now() - start + Clock::duration(1)).count());
        }
        weights.push_back(best);
        total += best;
    }
    for (double& weight : weights) weight /= total;
    return weights;
}

CLWRAP_NAMESPACE_END
