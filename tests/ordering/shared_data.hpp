#pragma once

// What the threads of threads_test.cpp share.

#include <atomic>
#include <cstring>
#include <memory>

#include "ordering/call_history.hpp"
#include "support/support.hpp"

namespace threaded {

/// Host memory. Unlike a vector it takes no time to make in a build without optimisation.
class HostArray {
public:
    explicit HostArray(std::size_t count) : elements_(new Element[count]), count_(count) {}
    HostArray(std::size_t count, const Element& value) : HostArray(count) {
        elements_[0] = value;
        for (std::size_t done = 1; done < count; done *= 2)
            std::memcpy(&elements_[done], &elements_[0], std::min(done, count - done) * sizeof(Element));
    }

    span<Element> all() const { return part(0, count_); }
    span<Element> part(std::size_t first, std::size_t count) const { return {&elements_[first], count}; }

private:
    std::unique_ptr<Element[]> elements_;
    std::size_t count_;
};

inline bool is_uniform(span<const Element> elements) {
    return std::memcmp(elements.data(), elements.data() + 1, (elements.size() - 1) * sizeof(Element)) == 0;
}

/// Some cells, and where their elements are.
struct Region {
    std::vector<std::size_t> cells;
    std::size_t first = 0, count = 0;  // If the cells are neighbours.
    std::string text() const {
        std::string digits;
        for (const std::size_t cell : cells) digits += std::to_string(cell);
        return "[" + digits + "]";
    }
};

/// What the seed decides for a number of rounds. Each part is left out of some, so that it hides no fault of another.
struct Setup {
    explicit Setup(unsigned seed) : random(seed) {}

    std::string text() const {
        return std::to_string(threads) + " threads, " + std::to_string(queues) + " queues, " + std::to_string(size) +
               " elements" + (two_devices ? ", two devices if there are" : "") + (staging ? ", staging" : "") +
               (user_events ? ", user events" : "") + (callbacks ? ", callbacks" : "");
    }

    std::mt19937 random;
    std::size_t threads = 2 + random() % 5, queues = 1 + random() % 4;
    std::size_t size = random() % 2 == 0 ? 100'003 : 4'099;  // Primes. A launch on the first is split.
    bool two_devices = random() % 2 == 0, staging = random() % 2 == 0, tuning = random() % 4 == 0;
    // The checker makes a launch wait, and rusticl 22.3 can deadlock on a user event of a queue that threads share.
    bool user_events = random() % 2 == 0 && !under_checker() && !running_on("rusticl");
    bool callbacks = random() % 2 == 0 && !under_wine();
};

struct SharedData {
    explicit SharedData(const Setup& chosen)
        : setup(chosen), context(make_context(chosen)), host(setup.size, Element{}), queues{context.queue()} {
        // Two rows of two cells each, and the rest. Cells 1 and 3 start where no sub-buffer can.
        const std::size_t unit = context.device().slice_alignment(), row = setup.size * 2 / 5 / unit * unit;
        bounds = {0, row / 2 + 1, row, row + row / 2 + 1, 2 * row, setup.size};
        for (Buffer<Element>& buffer : buffers) buffer = Buffer<Element>(context, setup.size, Element{});
        while (queues.size() < setup.queues) {
            const Device device = context.devices()[queues.size() % context.devices().size()];
            // Intel's CPU runtime hangs, in C too, when several threads block on one out-of-order queue.
            const bool out_of_order = queues.size() == 2 && offers_out_of_order(device) && !running_on("Intel");
            queues.push_back(context.make_queue(device, QueueOptions().out_of_order(out_of_order)));
        }
    }

    static Context make_context(const Setup& setup) {
        std::vector<Device> devices{shared_context().device()};
        if (setup.two_devices) devices = Platform::of(devices[0]).devices();
        devices.resize(std::min<std::size_t>(devices.size(), 2));
        const ScopedVariable staging("CLWRAP_STAGING", setup.staging ? "force" : "");
        return Context(devices, ContextOptions().tune_launches(setup.tuning));
    }

    std::size_t cell_size(std::size_t cell) const { return bounds[cell + 1] - bounds[cell]; }

    Region cells(std::size_t first, std::size_t end) const {
        return {counting(end - first, first), bounds[first], bounds[end] - bounds[first]};
    }

    const Setup setup;
    const Context context;
    const Kernel add = kernel_from(R"(
        kernel void add(global const uint* from, global uint* to, uint amount, uint count) {
            size_t i = get_global_id(0);
            if (i < count)
                for (size_t k = 3 * i; k < 3 * i + 3; ++k) to[k] += from[k] + amount;
        })",
                                   {}, context);
    const HostArray host;
    std::vector<Queue> queues;
    std::array<Buffer<Element>, buffer_count> buffers;
    std::array<std::size_t, cell_count + 1> bounds{};
    std::atomic<unsigned> clock{0};
};

}  // namespace threaded
