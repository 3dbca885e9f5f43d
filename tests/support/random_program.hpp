#pragma once

#include <list>
#include <set>

#include "support/native_copy.hpp"

/// Random commands on some queues, with no events, beside a model on the host that runs them one after another. A
/// new kind of command is one function, which takes its Order from somewhere(), and one case in step().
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

    /// Puts some commands behind user events. Those are ended at random, or before a call that may wait for such a
    /// command. So a wait for anything else, which is work on other buffers and other queues, hangs.
    RandomProgram& with_user_events() {
        has_user_events_ = true;
        return *this;
    }

    /// Runs `steps` commands, and returns whether all that was read on the way and at the end is as the model says.
    bool run(int steps) {
        for (int i = 0; i < steps; ++i) step();
        for (Memory& memory : memories_) read({&memory, memory.buffer, memory.model.data(), size()});
        end_user_events();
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
        const void* whole;
        Buffer<int> slice;
        int* model;
        std::size_t count;
    };
    struct Download {
        Values host, expected;
    };

    struct Place {
        Queue queue;
        Event gate;
    };
    /// The buffers, images and host vectors that a command works on.
    using Touched = std::initializer_list<const void*>;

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

    bool is_blocked(const Queue& queue, Touched touched) const {
        return blocked_.count(&queue) != 0 ||
               std::any_of(touched.begin(), touched.end(), [&](const void* each) { return blocked_.count(each) != 0; });
    }

    void end_user_events() {
        std::shuffle(gates_.begin(), gates_.end(), random_);
        for (const UserEvent& gate : gates_) gate.complete();
        gates_.clear();
        blocked_.clear();
    }

    Place next_place(Touched touched) {
        const Queue& queue = next_queue();
        if (!has_user_events_) return {queue, {}};
        if (below(16) == 0) end_user_events();
        const bool is_gated = run_left_ <= 0 && below(6) == 0;
        if (is_gated) gates_.push_back(context_.make_user_event());
        if (is_gated || is_blocked(queue, touched)) {
            blocked_.insert(&queue);
            blocked_.insert(touched);
        }
        return {queue, is_gated ? gates_.back() : Event()};
    }

    /// For a call that does not wait.
    Order somewhere(Touched touched) {
        const Place place = next_place(touched);
        return on(place.queue).after(place.gate);
    }

    /// For a call that waits for its command.
    Order somewhere_unblocked(Touched touched) {
        const Queue& queue = next_queue();
        if (is_blocked(queue, touched)) end_user_events();
        return on(queue);
    }

    Part part_of(Memory& memory, std::size_t count, std::size_t alignment) {
        const std::size_t offset = below((size() - count) / alignment + 1) * alignment;
        return {&memory, count == size() ? memory.buffer : memory.buffer.slice(offset, count),
                memory.model.data() + offset, count};
    }

    void step() {
        const std::size_t first = below(memories_.size());
        Memory &memory = memories_[first],
               &other = memories_[(first + 1 + below(memories_.size() - 1)) % memories_.size()];
        const Part part = part_of(memory, 1 + below(size()), 1);
        switch (run_left_ > 0 ? 99 : below(15)) {
            case 0: return fill(part);
            case 1: return copy(part, part_of(other, part.count, 1));
            case 2: return write(part);
            case 3: return read(part);
            case 4: return download(part);
            case 5:
            case 6: return move_through_host(part);
            case 7: return map(part);
            case 8: return blend_ ? copy_column(memory, other) : fill(part);
            case 9: return image_ ? move_through_image(memory) : fill(part);
            case 10: return move_through_temporary(part, part_of(other, part.count, 1));
            case 11: return copy_natively(part, part_of(other, part.count, 1));
            default: return launch(memory, other);
        }
    }

    void fill(const Part& part) {
        const int value = some_value();
        part.slice.fill(value, somewhere({part.whole}));
        std::fill_n(part.model, part.count, value);
    }

    void copy(const Part& from, const Part& to) {
        from.slice.copy_to(to.slice, somewhere({from.whole, to.whole}));
        std::copy_n(from.model, from.count, to.model);
    }

    void copy_natively(const Part& from, const Part& to) {
        const Place place = next_place({from.whole, to.whole});
        if (place.gate) place.queue.barrier({place.gate});
        copy_in_two_native_commands(place.queue, from.slice, to.slice);
        std::copy_n(from.model, from.count, to.model);
    }

    void write(const Part& part) {
        Values values = counting(part.count, some_value());
        std::copy(values.begin(), values.end(), part.model);
        if (below(2) == 0) return part.slice.write(values, somewhere_unblocked({part.whole}));
        transfers_.push_back(part.slice.write_async(std::move(values), somewhere({part.whole})));
    }

    void read(const Part& part) {
        expect(part.slice.to_vector(somewhere_unblocked({part.whole})), {part.model, part.model + part.count});
    }

    void download(const Part& part) {
        Download& download =
            downloads_.emplace_back(Download{Values(part.count), {part.model, part.model + part.count}});
        transfers_.push_back(part.slice.read_async(download.host, somewhere({part.whole})));
    }

    /// To or from a part of one vector that many transfers share.
    void move_through_host(const Part& part) {
        const std::size_t offset = below(size() - part.count + 1);
        const span<int> range(host_.data() + offset, part.count);
        if (below(2) == 0) {
            transfers_.push_back(part.slice.read_async(range, somewhere({part.whole, &host_})));
            std::copy_n(part.model, part.count, host_model_.data() + offset);
        } else {
            // On most drivers the call itself waits for earlier reads into the range.
            if (blocked_.count(&host_) != 0) end_user_events();
            transfers_.push_back(part.slice.write_async(range, somewhere({part.whole, &host_})));
            std::copy_n(host_model_.data() + offset, part.count, part.model);
        }
    }

    void map(const Part& part) {
        const Mapping<int> mapping = part.slice.map(MapMode::read_write, somewhere_unblocked({part.whole}));
        expect({mapping.begin(), mapping.end()}, {part.model, part.model + part.count});
        mapping[0] = part.model[0] = some_value();
    }

    void copy_column(Memory& from, Memory& to) {
        const std::size_t source = below(unit_), target = below(unit_);
        const Block whole = Block::row_major(units, unit_);
        from.buffer.copy_block_to(to.buffer, whole.part({0, source}, {units, 1}), whole.part({0, target}, {units, 1}),
                                  somewhere({&from, &to}));
        for (std::size_t row = 0; row < units; ++row) to.model[row * unit_ + target] = from.model[row * unit_ + source];
    }

    void move_through_image(Memory& memory) {
        if (below(2) == 0) {
            image_.copy_from(memory.buffer.as<cl_int4>(), somewhere({&memory, &image_}));
            image_model_ = memory.model;
        } else {
            image_.copy_to(memory.buffer.as<cl_int4>(), somewhere({&memory, &image_}));
            std::copy(image_model_.begin(), image_model_.end(), memory.model.begin());
        }
    }

    void move_through_temporary(const Part& from, const Part& to) {
        const Buffer<int> between = below(2) == 0 ? pool_.allocate<int>(size()) : Buffer<int>(context_, size());
        Values model(from.count);
        copy(from, {&between, between.slice(0, from.count), model.data(), from.count});
        copy({&between, between.slice(0, from.count), model.data(), from.count}, to);
        blocked_.erase(&between);
    }

    void launch(Memory& memory, Memory& other) {
        const std::size_t count = run_left_ > 0 ? size() : (1 + below(units)) * unit_;
        const auto alignment = [&] { return below(4) == 0 ? 1 : unit_; };
        const Part to = part_of(memory, count, alignment()), from = part_of(other, count, alignment());
        const bool blends = blend_ && below(2) == 0;
        const Place place = next_place({to.whole, blends ? from.whole : to.whole});
        const Launch range = Launch(count).local(group).on(place.queue).after(place.gate);
        if (blends) {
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
    bool agrees_ = true, has_user_events_ = false;
    std::set<const void*> blocked_;  // The queues and the memory of all commands that a user event may hold up.
    BufferPool pool_;
    std::array<Memory, 3> memories_;
    Image<cl_int4> image_;
    Values image_model_, host_, host_model_;
    std::list<Download> downloads_;
    std::vector<Transfer> transfers_;  // They end before their host memory goes,
    std::vector<UserEvent> gates_;     // and these before the transfers that wait for them.
};
