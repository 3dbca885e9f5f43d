#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/detail/sizes.hpp"
#include "clwrap/impl/runtime/queue_state.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// What one clEnqueueNDRangeKernel gets.
struct Range {
    cl_uint dimensions;
    Triple global, offset, local;
    bool has_local;

    cl_int enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* waits,
                   cl_event* event) const noexcept {
        const bool has_offset = (offset.at[0] | offset.at[1] | offset.at[2]) != 0;
        return driver().EnqueueNDRangeKernel(queue, kernel, dimensions, has_offset ? offset.at : nullptr, global.at,
                                             has_local ? local.at : nullptr, wait_count, waits, event);
    }
};

/// How a launch without a local size is divided into work-groups.
struct Shape {
    enum class Kind {
        drivers_choice,
        groups,           // Of `local`, which divides the range.
        groups_and_tails  // Full groups of `local`, and a further launch for each dimension with a remainder.
    };

    Kind kind = Kind::drivers_choice;
    Triple local{{1, 1, 1}};

    bool operator==(const Shape& other) const noexcept { return kind == other.kind && local == other.local; }

    /// The launches beyond the first that `size` takes.
    std::size_t tails(const Triple& size) const noexcept {
        std::size_t count = 0;
        for (std::size_t axis = 0; axis < 3; ++axis) count += size.at[axis] % local.at[axis] != 0 ? 1U : 0U;
        return count;
    }

    std::string text(std::size_t dimensions) const {
        return kind == Kind::drivers_choice ? "automatic"
                                            : join({local.text(dimensions), kind == Kind::groups ? "" : " and a tail"});
    }
};

/// The launches that cover a range in some shape.
struct Parts {
    Parts(const Range& range, const Shape& shape, const DeviceState& device) noexcept {
        Range& body = list[0] = range;
        if (shape.kind == Shape::Kind::drivers_choice) return;
        for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
            const std::size_t remainder = range.global.at[axis] % shape.local.at[axis];
            if (remainder == 0) continue;
            body.global.at[axis] -= remainder;
            Range& tail = list[count++] = body;
            tail.offset.at[axis] += body.global.at[axis];
            tail.global.at[axis] = remainder;
            // The driver's own choice would differ with each remainder, and so cost a compile each time.
            tail.has_local = device.quirks.compiles_each_local_size;
            tail.local = {{1, 1, 1}};
        }
        body.local = shape.local;
        body.has_local = true;
    }

    Range list[4];
    std::size_t count = 1;
};

/// A good group of at most `most` items, which need not divide `size`: whole rows where they are short, else a power of
/// two.
inline Triple preferred_local_size(const Triple& size, std::size_t most, const DeviceState& device) noexcept {
    Triple group{{1, 1, 1}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t room = most < device.max_items[axis] ? most : device.max_items[axis];
        while (group.at[axis] * 2 <= room) group.at[axis] *= 2;
        if (size.at[axis] <= room && size.at[axis] != 0) group.at[axis] = size.at[axis];
        most /= group.at[axis];
    }
    return group;
}

/// The number of items that suits a group on `device`, where a kernel allows `most`, or 0 if it is not built for it.
/// A GPU is busiest with 256. A CPU pays for each group, so there larger is better.
inline std::size_t preferred_group_size(std::size_t most, const DeviceState& device) noexcept {
    return std::clamp<std::size_t>(most, 1, device.type == DeviceType::cpu ? 4096 : 256);
}

/// The primes below 1,024.
constexpr std::array<std::uint16_t, 172> small_primes() noexcept {
    std::array<std::uint16_t, 172> primes{2};
    std::size_t count = 1;
    for (std::uint16_t number = 3; count < primes.size(); ++number) {
        std::size_t i = 0;
        while (primes[i] * primes[i] < number && number % primes[i] != 0) ++i;
        if (number % primes[i] != 0) primes[count++] = number;
    }
    return primes;
}

/// A large divisor of `number` that is at most `limit`. It stops looking at one that reaches `enough`. Only primes are
/// tried, since a thousand divisions would add a third to the launch of a million items on a GPU.
inline std::size_t large_divisor(std::size_t number, std::size_t limit, std::size_t enough) noexcept {
    if (number <= limit) return number;
    constexpr auto primes = small_primes();
    std::size_t found = 1;
    const auto take = [&](std::size_t factor) {
        if (factor <= limit) found = found * factor <= limit ? found * factor : (std::max)(found, factor);
    };
    for (const std::uint32_t prime : primes) {
        if (found >= enough || prime * prime > number) break;
        // A division of 32 bits is the quicker one.
        for (; (number <= UINT32_MAX ? static_cast<std::uint32_t>(number) % prime : number % prime) == 0;
             number /= prime)
            take(prime);
    }
    take(number);
    return found;
}

/// Each group has a fixed cost. This many cost as much as a further launch.
inline std::size_t groups_worth_a_launch(const DeviceState& device) noexcept {
    return device.type == DeviceType::cpu
               ? std::clamp<std::size_t>(std::size_t{8192} * device.compute_units, 16384, 65536)
               : 32768;
}

/// The fixed rule's shape for a launch of `size` that may be split: the driver's choice, unless a split clearly
/// wins.
///
/// A driver's group must divide the range, so a prime size runs one item to a group. A split pays only where it saves
/// very many groups.
inline Shape shape_by_rule(const Triple& size, std::size_t most, const DeviceState& device) noexcept {
    constexpr std::size_t useful_group = 64;
    const std::size_t worth_a_launch = groups_worth_a_launch(device);
    const std::size_t items = size.product();
    if (size.at[0] % useful_group == 0 || items < worth_a_launch || items == SIZE_MAX) return {};
    const std::size_t enough = (std::min)(useful_group, items / worth_a_launch + 1);
    std::size_t drivers_group = 1;  // At best.
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::size_t limit = (std::min)(device.max_items[axis], device.max_group / drivers_group);
        drivers_group *= large_divisor(size.at[axis], limit, enough);
        if (drivers_group >= enough) return {};
    }
    const Shape split{Shape::Kind::groups_and_tails,
                      preferred_local_size(size, preferred_group_size(most, device), device)};
    const std::size_t tails = split.tails(size);
    return tails != 0 && items / drivers_group >= tails * worth_a_launch ? split : Shape();
}

/// Chooses the shapes of one kernel's launches. The context's lock guards it.
class Planner : public Counted {
public:
    struct Plan {
        Shape shape;
        bool timed = false;  // The launch is to be reported to timed().
        // How many further launches of the same range may take this shape without asking.
        std::uint32_t repeats = UINT32_MAX;
    };

    virtual ~Planner() = default;

    /// Without `may_time`, the plan is the best shape so far.
    virtual Plan plan(const QueueState& queue, const Range& range, bool may_split, bool may_time) = 0;
    /// The last plan has served `count` more launches.
    virtual void repeated(std::uint32_t count) noexcept = 0;
    /// Lets the last plan, which has been repeated `count` times so far, go on with another size: gives `range` that
    /// size and a local size for it. False if the launch needs a plan of its own.
    virtual bool resize(Range& range, const Triple& size, std::uint32_t count) noexcept = 0;
    virtual void timed(const EventRef& first, const EventRef& last) = 0;
    /// The driver has not taken the shape of the last launch.
    virtual void refused() noexcept = 0;
};

}  // namespace detail
CLWRAP_COMMAND_END
