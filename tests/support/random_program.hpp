#pragma once

#include <list>

#include "support/support.hpp"

/// Random commands on some queues, with no events, beside a model on the host that runs them one after another.
class RandomProgram {
public:
    using Values = std::vector<int>;

    /// `scale` multiplies `data` by `factor`. `blend`, which may be empty, does to[i] = to[i] * 3 + from[i].
    RandomProgram(Kernel scale, Kernel blend, std::vector<Queue> queues, unsigned seed)
        : context_(scale.context()),
          scale_(std::move(scale)),
          blend_(std::move(blend)),
          queues_(std::move(queues)),
          random_(seed),
          unit_(std::max(group, context_.device().slice_alignment() / sizeof(int))),
          pool_(context_, 1 << 20),
          host_(size()),
          host_model_(size()) {
        for (Memory& memory : memories_) memory = {Buffer<int>(context_, size(), 1), Values(size(), 1)};
        if (blend_ && context_.device().supports_images())
            image_ = Image<cl_int4>(context_, {size() / 4 / units, units}, std::vector<cl_int4>(size() / 4));
        image_model_.assign(size(), 0);
    }

    /// Runs `steps` commands, and returns whether all that was read on the way and at the end is as the model says.
    bool run(int steps) {
        for (int i = 0; i < steps; ++i) step();
        for (const Memory& memory : memories_) expect(memory.buffer.to_vector(somewhere()), memory.model);
        context_.finish();
        expect(host_, host_model_);
        for (const Download& download : downloads_) expect(download.host, download.expected);
        return agrees_;
    }

private:
    static constexpr std::size_t group = 8, units = 4;  // One local size, since PoCL compiles a kernel anew for each.

    struct Memory {
        Buffer<int> buffer;
        Values model;
    };
    struct Part {
        Buffer<int> slice;
        int* model;
        std::size_t count;
    };
    struct Download {
        Values host, expected;
    };

    std::size_t size() const { return units * unit_; }
    std::size_t below(std::size_t limit) { return random_() % limit; }
    int some_value() { return static_cast<int>(below(1000)); }
    void expect(const Values& found, const Values& expected) { agrees_ = agrees_ && found == expected; }
    static int wrapped(unsigned value) { return static_cast<int>(value); }

    // Runs on one queue let launches go untracked, and without events.
    const Queue& next_queue() {
        if (run_left_-- <= 0) {
            queue_ = below(queues_.size());
            run_left_ = below(60) == 0 ? 300 : 0;
        }
        return queues_[queue_];
    }
    Order somewhere() { return on(next_queue()); }

    Part part_of(Memory& memory, std::size_t count, std::size_t alignment) {
        const std::size_t offset = below((size() - count) / alignment + 1) * alignment;
        return {count == size() ? memory.buffer : memory.buffer.slice(offset, count), memory.model.data() + offset,
                count};
    }

    void step() {
        const std::size_t first = below(memories_.size());
        Memory &memory = memories_[first],
               &other = memories_[(first + 1 + below(memories_.size() - 1)) % memories_.size()];
        const Part part = part_of(memory, 1 + below(size()), 1);
        switch (run_left_ > 0 ? 99 : below(14)) {
            case 0: return fill(part);
            case 1: return copy(part, part_of(other, part.count, 1));
            case 2: return write(part);
            case 3: return expect(part.slice.to_vector(somewhere()), {part.model, part.model + part.count});
            case 4: return download(part);
            case 5:
            case 6: return move_through_host(part);
            case 7: return map(part);
            case 8: return blend_ ? copy_column(memory, other) : fill(part);
            case 9: return image_ ? move_through_image(memory) : fill(part);
            case 10: return move_through_temporary(part, part_of(other, part.count, 1));
            default: return launch(memory, other);
        }
    }

    void fill(const Part& part) {
        const int value = some_value();
        part.slice.fill(value, somewhere());
        std::fill_n(part.model, part.count, value);
    }

    void copy(const Part& from, const Part& to) {
        from.slice.copy_to(to.slice, somewhere());
        std::copy_n(from.model, from.count, to.model);
    }

    void write(const Part& part) {
        Values values = counting(part.count, some_value());
        std::copy(values.begin(), values.end(), part.model);
        if (below(2) == 0) return part.slice.write(values, somewhere());
        transfers_.push_back(part.slice.write_async(std::move(values), somewhere()));
    }

    void download(const Part& part) {
        Download& download =
            downloads_.emplace_back(Download{Values(part.count), {part.model, part.model + part.count}});
        transfers_.push_back(part.slice.read_async(download.host, somewhere()));
    }

    /// To or from a part of one vector that many transfers share.
    void move_through_host(const Part& part) {
        const std::size_t offset = below(size() - part.count + 1);
        const span<int> range(host_.data() + offset, part.count);
        if (below(2) == 0) {
            transfers_.push_back(part.slice.read_async(range, somewhere()));
            std::copy_n(part.model, part.count, host_model_.data() + offset);
        } else {
            transfers_.push_back(part.slice.write_async(range, somewhere()));
            std::copy_n(host_model_.data() + offset, part.count, part.model);
        }
    }

    void map(const Part& part) {
        const Mapping<int> mapping = part.slice.map(MapMode::read_write, somewhere());
        expect({mapping.begin(), mapping.end()}, {part.model, part.model + part.count});
        mapping[0] = part.model[0] = some_value();
    }

    void copy_column(Memory& from, Memory& to) {
        const std::size_t source = below(unit_), target = below(unit_);
        const Block whole = Block::row_major(units, unit_);
        from.buffer.copy_block_to(to.buffer, whole.part({0, source}, {units, 1}), whole.part({0, target}, {units, 1}),
                                  somewhere());
        for (std::size_t row = 0; row < units; ++row) to.model[row * unit_ + target] = from.model[row * unit_ + source];
    }

    void move_through_image(Memory& memory) {
        if (below(2) == 0) {
            image_.copy_from(memory.buffer.as<cl_int4>(), somewhere());
            image_model_ = memory.model;
        } else {
            image_.copy_to(memory.buffer.as<cl_int4>(), somewhere());
            std::copy(image_model_.begin(), image_model_.end(), memory.model.begin());
        }
    }

    void move_through_temporary(const Part& from, const Part& to) {
        const Buffer<int> between = below(2) == 0 ? pool_.allocate<int>(size()) : Buffer<int>(context_, size());
        Values model(from.count);
        copy(from, {between.slice(0, from.count), model.data(), from.count});
        copy({between.slice(0, from.count), model.data(), from.count}, to);
    }

    void launch(Memory& memory, Memory& other) {
        const std::size_t count = run_left_ > 0 ? size() : (1 + below(units)) * unit_;
        const Part to = part_of(memory, count, unit_), from = part_of(other, count, unit_);
        const Launch range = Launch(count).local(group).on(next_queue());
        if (blend_ && below(2) == 0) {
            blend_(range, in(from.slice), to.slice);
            for (std::size_t i = 0; i < count; ++i)
                to.model[i] = wrapped(static_cast<unsigned>(to.model[i]) * 3 + static_cast<unsigned>(from.model[i]));
        } else {
            scale_(range, to.slice, -1);
            for (std::size_t i = 0; i < count; ++i) to.model[i] = wrapped(0U - static_cast<unsigned>(to.model[i]));
        }
    }

    Context context_;
    Kernel scale_, blend_;
    std::vector<Queue> queues_;
    std::mt19937 random_;
    std::size_t unit_;  // Elements from one aligned slice to the next.
    std::size_t queue_ = 0;
    int run_left_ = 0;
    bool agrees_ = true;
    BufferPool pool_;
    std::array<Memory, 3> memories_;
    Image<cl_int4> image_;
    Values image_model_, host_, host_model_;
    std::list<Download> downloads_;
    std::vector<Transfer> transfers_;  // Last, so that they end before their host memory goes.
};
