// Random commands on several queues, against a model on the host. Every command waits for the last one on its buffers,
// and for nothing more than the manual asks, so this is a correct program whose results are certain.
#include <list>

#include "support/support.hpp"

namespace {

// One local size throughout, since PoCL compiles a kernel anew for each.
constexpr std::size_t model_group = 8;
const char* const model_code = R"(
    kernel void blend(global const uint* from, global uint* to, uint salt) {
        size_t i = get_global_id(0);
        to[i] = to[i] * 3 + from[i] + salt;
    })";

class ModelRun {
public:
    ModelRun(const Kernel& blend, unsigned seed)
        : context_(blend.context()),
          blend_(blend),
          random_(seed),
          unit_(std::max(model_group, context_.device().slice_alignment() / sizeof(cl_uint))),
          manual_(seed % 2 == 0),
          queues_{manual_ ? context_.make_queue(QueueOptions().manual_order()) : context_.queue(),
                  context_.make_queue(QueueOptions().manual_order(manual_))} {
        // Oclgrind flushes an out-of-order queue in order, and then spins on a user event that it does not need.
        if (offers_out_of_order(context_.device()) && !running_on("Oclgrind"))
            queues_.push_back(context_.make_queue(QueueOptions().out_of_order().manual_order(manual_)));
        for (Memory& memory : memories_) renew(memory);
    }

    void step() {
        queue_ = queues_[below(queues_.size())];
        const std::size_t first = below(memories_.size());
        Memory& memory = memories_[first];
        Memory& other = memories_[(first + 1 + below(memories_.size() - 1)) % memories_.size()];
        switch (below(14)) {
            case 0: return write(any_part(memory));
            case 1: return write_async(any_part(memory));
            case 2: return write_block(memory);
            case 3: return read(any_part(memory));
            case 4: return read_async(any_part(memory));
            case 5: return fill(any_part(memory));
            case 6: return copy(any_part(memory), other);
            case 7: return map(any_part(memory));
            case 8: return launch_on_host_ranges(aligned_part(memory, some_units()));
            case 9: return launch_on_borrowed(aligned_part(memory, some_units()));
            case 10: return renew(memory);
            default:
                const std::size_t units = some_units();
                const Part from = aligned_part(memory, units);
                return launch(from, aligned_part(other, units));
        }
    }

    void check_everything() {
        complete_user_events();
        context_.finish();
        for (const Download& download : downloads_) {
            download.transfer.wait();
            REQUIRE(download.host == download.expected);
        }
        downloads_.clear();
        for (const Memory& memory : memories_) REQUIRE(memory.buffer.to_vector() == memory.model);
    }

private:
    using Values = std::vector<cl_uint>;
    static constexpr std::size_t units_per_buffer = 4;

    struct Memory {
        Buffer<cl_uint> buffer;
        Values model;
        Queue busy_on;  // Of the last command, unless that has blocked.
        Event last;     // Empty if that command gave none.
    };

    struct Part {
        Memory& memory;
        std::size_t offset, count;

        Buffer<cl_uint> slice() const { return memory.buffer.slice(offset, count); }
        cl_uint* model() const { return memory.model.data() + offset; }
        Values expected() const { return Values(model(), model() + count); }
        void expect(const Values& values) const { std::copy(values.begin(), values.end(), model()); }
    };

    struct Download {
        Values host, expected;
        Transfer transfer;
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }
    cl_uint some_value() { return static_cast<cl_uint>(random_()); }
    std::size_t some_units() { return 1 + below(units_per_buffer); }
    Values some_values(std::size_t count) { return counting<cl_uint>(count, some_value()); }

    Part aligned_part(Memory& memory, std::size_t units) {
        return {memory, below(units_per_buffer - units + 1) * unit_, units * unit_};
    }

    Part any_part(Memory& memory) {
        if (below(2) == 0) return aligned_part(memory, some_units());
        const std::size_t offset = below(memory.model.size());
        return {memory, offset, 1 + below(memory.model.size() - offset)};
    }

    /// The events that the next command needs before it may use `memory`.
    std::vector<Event> waits_for(const Memory& memory) const {
        if (!memory.busy_on || (memory.busy_on == queue_ && !queue_.is_out_of_order())) return {};
        return {memory.last ? memory.last : memory.busy_on.marker()};
    }

    /// Now and then, a user event for a command that does not block.
    std::vector<Event> maybe_user_event() {
        if (below(8) != 0) return {};
        user_events_.push_back(context_.make_user_event());
        return {user_events_.back()};
    }

    void complete_user_events() {
        for (; !user_events_.empty(); user_events_.pop_back()) {
            std::swap(user_events_[below(user_events_.size())], user_events_.back());
            user_events_.back().complete();
        }
    }

    Order enqueued_order(const Memory& memory) { return on(queue_).after(waits_for(memory), maybe_user_event()); }

    /// The same for a command that blocks, after which any queue may use the memory without an event.
    std::vector<Event> waits_before_blocking(Memory& memory) {
        complete_user_events();
        std::vector<Event> waits = waits_for(memory);
        memory.busy_on = {};
        return waits;
    }
    Order blocking_order(Memory& memory) { return on(queue_).after(waits_before_blocking(memory)); }

    void note(Memory& memory, const Event& event) const {
        memory.busy_on = queue_;
        memory.last = event;
    }

    static void blend_on_host(const cl_uint* from, cl_uint* to, std::size_t count, cl_uint salt) {
        for (std::size_t i = 0; i < count; ++i) to[i] = to[i] * 3 + from[i] + salt;
    }

    void renew(Memory& memory) {
        complete_user_events();
        const Values values = some_values(units_per_buffer * unit_);
        memory = {Buffer<cl_uint>(context_, values), values, {}, {}};
    }

    void write(const Part& part) {
        const Values values = some_values(part.count);
        if (below(2) == 0) {
            part.slice().write(values, blocking_order(part.memory));
        } else {
            part.memory.buffer.write(values, part.offset, blocking_order(part.memory));
        }
        part.expect(values);
    }

    void write_async(const Part& part) {
        Values values = some_values(part.count);
        part.expect(values);
        note(part.memory, part.slice().write_async(std::move(values), enqueued_order(part.memory)));
    }

    void write_block(Memory& memory) {
        const std::size_t column = below(unit_);
        const Values values = some_values(units_per_buffer);
        memory.buffer.write_block(values, Block::row_major(units_per_buffer, 1),
                                  Block::row_major(units_per_buffer, unit_).part({0, column}, {units_per_buffer, 1}),
                                  blocking_order(memory));
        for (std::size_t row = 0; row < units_per_buffer; ++row) memory.model[row * unit_ + column] = values[row];
    }

    void read(const Part& part) { REQUIRE(part.slice().to_vector(blocking_order(part.memory)) == part.expected()); }

    void read_async(const Part& part) {
        Download& download = downloads_.emplace_back(Download{Values(part.count), part.expected(), {}});
        download.transfer = part.slice().read_async(download.host, enqueued_order(part.memory));
        note(part.memory, download.transfer);
    }

    void fill(const Part& part) {
        const cl_uint value = some_value();
        note(part.memory, part.slice().fill(value, enqueued_order(part.memory)));
        part.expect(Values(part.count, value));
    }

    void copy(const Part& from, Memory& target) {
        const Part to{target, below(target.model.size() - from.count + 1), from.count};
        const Event done = from.slice().copy_to(to.slice(), enqueued_order(target).after(waits_for(from.memory)));
        note(from.memory, done);
        note(target, done);
        to.expect(from.expected());
    }

    void map(const Part& part) {
        const auto mode = std::array{MapMode::read, MapMode::read_write, MapMode::overwrite}[below(3)];
        const Mapping<cl_uint> mapping = part.slice().map(mode, blocking_order(part.memory));
        if (mode != MapMode::overwrite) REQUIRE(Values(mapping.begin(), mapping.end()) == part.expected());
        if (mode == MapMode::read) return;
        part.expect(some_values(part.count));
        std::copy_n(part.model(), part.count, mapping.begin());
    }

    Launch launch_over(const Part& part) const { return Launch(part.count).local(model_group).on(queue_); }

    void launch(const Part& from, const Part& to) {
        const cl_uint salt = some_value();
        const Launch launch = launch_over(to).after(waits_for(from.memory), waits_for(to.memory), maybe_user_event());
        Event done;
        if (below(2) == 0) {
            done = blend_.enqueue(launch, from.slice(), to.slice(), salt);
        } else {
            blend_(launch, from.slice(), to.slice(), salt);
        }
        note(from.memory, done);
        note(to.memory, done);
        blend_on_host(from.model(), to.model(), to.count, salt);
    }

    void launch_on_host_ranges(const Part& part) {
        const Values added = some_values(part.count);
        Values host = some_values(part.count), expected = host;
        blend_(launch_over(part).after(waits_before_blocking(part.memory)), part.slice(), inout(host), 1U);
        blend_(launch_over(part), in(added), inout(host), 2U);
        blend_on_host(part.model(), expected.data(), part.count, 1);
        blend_on_host(added.data(), expected.data(), part.count, 2);
        REQUIRE(host == expected);
    }

    void launch_on_borrowed(const Part& part) {
        Values host = some_values(part.count), expected = host;
        {
            const auto borrowed = Buffer<cl_uint>::borrow(context_, host);
            note(part.memory, blend_.enqueue(launch_over(part).after(waits_for(part.memory), maybe_user_event()),
                                             part.slice(), borrowed, 3U));
            complete_user_events();
        }
        blend_on_host(part.model(), expected.data(), part.count, 3);
        REQUIRE(host == expected);
    }

    Context context_;
    Kernel blend_;
    std::mt19937 random_;
    std::size_t unit_;  // Elements from one aligned slice to the next.
    bool manual_;       // The events alone order the queues.
    std::vector<Queue> queues_;
    Queue queue_;  // Of the current step.
    std::array<Memory, 3> memories_;
    std::list<Download> downloads_;
    std::vector<UserEvent>
        user_events_;  // Last, so that after a failure they go before the transfers that wait for them.
};

}  // namespace

TEST_CASE("random commands on several queues give what a model on the host does") {
    const Kernel blend = kernel_from(model_code, {}, Context());
    // Oclgrind interprets each work-item.
    const unsigned seeds = running_on("Oclgrind") ? 4 : static_cast<unsigned>(repetitions(20));
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        ModelRun run(blend, seed);
        for (int step = 1; step <= 300; ++step) {
            CAPTURE(seed, step);
            run.step();
            if (step % 100 == 0) run.check_everything();
        }
    }
}
