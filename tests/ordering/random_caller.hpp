#pragma once

#include <deque>
#include <future>
#include <list>
#include <mutex>

#include "ordering/shared_data.hpp"
#include "support/native_copy.hpp"

namespace threaded {

/// Open user events, on their way to the thread that ends them.
class OpenEvents {
public:
    void add(const UserEvent& event) {
        const std::lock_guard<std::mutex> lock(mutex_);
        events_.push_back(event);
    }

    /// Empty if there is none.
    UserEvent take() {
        const std::lock_guard<std::mutex> lock(mutex_);
        if (events_.empty()) return {};
        UserEvent first = std::move(events_.front());
        events_.pop_front();
        return first;
    }

private:
    std::mutex mutex_;
    std::deque<UserEvent> events_;
};

/// Makes the random calls of one thread or one callback, and records them. A new kind of command is one function that
/// ends in record(), and one entry in the list of any_call() or call_without_waiting().
class RandomCaller {
public:
    /// Without `open_events`, no command waits for a user event.
    RandomCaller(SharedData& data, std::string name, std::mt19937& seeds, OpenEvents* open_events = nullptr)
        : data_(data), name_(std::move(name)), random_(seeds()), open_events_(open_events) {}

    void any_call() {
        using Self = RandomCaller;
        one_of({&Self::call_without_waiting, &Self::call_without_waiting, &Self::call_without_waiting, &Self::write,
                &Self::read, &Self::read, &Self::move_block, &Self::move_through_host});
    }

    void call_without_waiting() {
        using Self = RandomCaller;
        one_of({&Self::launch, &Self::launch, &Self::fill, &Self::copy, &Self::copy_block, &Self::copy_natively});
    }

    /// Once no other thread is at work: records what every array holds.
    void read_everything() {
        const Region all = data_.cells(0, cell_count);
        for (std::size_t array = 0; array < buffer_count; ++array) {
            const span<Element> host = scratch_.emplace_back(all.count).all();
            record_read("last read", array, all, host, [&] { data_.buffers[array].read(host); });
        }
        record_read("last look", host_array, all, data_.host.all(), [] {});
    }

    /// Waits for its transfers and callbacks. Throws what a callback has thrown.
    void wait() {
        for (const Transfer& transfer : transfers_) transfer.wait();
        for (std::future<void>& each : called_back_) each.get();
    }

    /// After wait(): adds its calls to `calls`, and sets in `seen` what it has read.
    void report(std::vector<Call>& calls, Model& seen) {
        for (Snapshot& snapshot : snapshots_) {
            const Element* next = snapshot.host.data();
            std::string& text = calls_[snapshot.call].text;
            for (const std::size_t cell : snapshot.region.cells) {
                const bool is_whole = is_uniform({next, data_.cell_size(cell)});
                seen[snapshot.array][cell] = snapshot.values[cell] = *next;
                snapshot.is_torn = snapshot.is_torn || !is_whole;
                text += is_whole ? " " + std::to_string((*next)[0]) : " TORN";
                next += data_.cell_size(cell);
            }
        }
        calls.insert(calls.end(), calls_.begin(), calls_.end());
        for (RandomCaller& callback : callbacks_) callback.report(calls, seen);
    }

private:
    using Effect = std::function<bool(Model&)>;

    struct Snapshot {
        std::size_t call, array;
        Region region;
        span<const Element> host;
        Model::value_type values{};
        bool is_torn = false;
    };

    /// The cells 0 and 2, or 1 and 3, as a block of a buffer and as one of host memory without gaps.
    struct Column {
        Region region;
        Block in_buffer, on_host;
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }
    bool coin() { return below(2) == 0; }

    void one_of(std::initializer_list<void (RandomCaller::*)()> commands) {
        (this->*commands.begin()[below(commands.size())])();
    }

    Element some_element() {
        const auto value = static_cast<std::uint32_t>(below(100000));
        return {value, value + 1, value + 2};
    }

    Region some_region() {
        if (coin()) return data_.cells(0, cell_count);
        const std::size_t first = below(cell_count);
        return data_.cells(first, first + 1 + below(cell_count - first));
    }

    Column some_column() {
        const std::size_t cell = below(2), width = data_.cell_size(cell);
        return {{{cell, cell + 2}, 0, 2 * width},
                Block::row_major(2, data_.bounds[2]).part({0, data_.bounds[cell]}, {2, width}),
                Block::row_major(2, width)};
    }

    std::size_t other_than(std::size_t array) { return (array + 1 + below(buffer_count - 1)) % buffer_count; }

    Buffer<Element> part(std::size_t array, const Region& region) const {
        const Buffer<Element>& whole = data_.buffers[array];
        return region.count == whole.size() ? whole : whole.slice(region.first, region.count);
    }

    static std::string name(std::size_t array, const Region& region) { return " " + ("ABCH"[array] + region.text()); }

    /// Picks the queue of the next call, and perhaps a user event for it.
    void pick_place() {
        if (coin()) queue_ = below(data_.queues.size());
        gate_ = open_events_ != nullptr && below(5) == 0 ? data_.context.make_user_event() : UserEvent();
        if (gate_) open_events_->add(gate_);
    }

    Order order() const { return on(data_.queues[queue_]).after(gate_); }

    void record(const std::string& text, const std::function<void()>& make_call, Effect effect) {
        pick_place();
        Call call{name_ + ", queue " + std::to_string(queue_) + (gate_ ? ", after a user event: " : ": ") + text,
                  ++data_.clock, 0, std::move(effect)};
        make_call();
        call.returned = ++data_.clock;
        calls_.push_back(std::move(call));
    }

    void record_read(const std::string& text, std::size_t array, const Region& region, span<const Element> host,
                     const std::function<void()>& make_call) {
        const Snapshot& seen = snapshots_.emplace_back(Snapshot{calls_.size(), array, region, host});
        record(text + name(array, region) + " gives", make_call, [&seen](Model& model) {
            const auto fits = [&](std::size_t cell) { return model[seen.array][cell] == seen.values[cell]; };
            return !seen.is_torn && std::all_of(seen.region.cells.begin(), seen.region.cells.end(), fits);
        });
        calls_.back().only_reads = true;
    }

    void record_write(const std::string& text, std::size_t array, const Region& region, const Element& value,
                      const std::function<void()>& make_call) {
        record(text + name(array, region) + " with " + std::to_string(value[0]), make_call, [=](Model& model) {
            for (const std::size_t cell : region.cells) model[array][cell] = value;
            return true;
        });
    }

    void record_copy(const std::string& text, std::size_t from, std::size_t to, const Region& region,
                     const std::function<void()>& make_call) {
        record(text + name(from, region) + " to" + name(to, region), make_call, [=](Model& model) {
            for (const std::size_t cell : region.cells) model[to][cell] = model[from][cell];
            return true;
        });
    }

    void perhaps_call_back(const Event& event) {
        if (!data_.setup.callbacks || below(4) != 0 || is_callback_) return;
        RandomCaller& callback = callbacks_.emplace_back(data_, "a callback of " + name_, random_);
        callback.is_callback_ = true;
        const auto task =
            std::make_shared<std::packaged_task<void()>>([&callback] { callback.call_without_waiting(); });
        called_back_.push_back(task->get_future());
        event.on_complete([task] { (*task)(); });
    }

    /// Several in a row, since a launch that repeats the last one takes a path of its own.
    void launch() {
        const std::size_t to = below(buffer_count), from = other_than(to);
        const Region region = some_region();
        const Buffer<cl_uint> source = part(from, region).as<cl_uint>(), target = part(to, region).as<cl_uint>();
        for (std::size_t left = 1 + below(3); left > 0; --left) {
            const cl_uint amount = some_element()[0];
            const auto make_call = [&] {
                Launch range = Launch(region.count).on(data_.queues[queue_]).after(gate_);
                // One local size for all others, since PoCL compiles a kernel anew for each.
                if (region.count != 100'003) range.local(64).round_up();
                data_.add(range, source, target, amount, region.count);
            };
            record("add" + name(from, region) + " and " + std::to_string(amount) + " to" + name(to, region), make_call,
                   [=](Model& model) {
                       for (const std::size_t cell : region.cells) {
                           for (std::size_t k = 0; k < 3; ++k) model[to][cell][k] += model[from][cell][k] + amount;
                       }
                       return true;
                   });
        }
    }

    void fill() {
        const std::size_t array = below(buffer_count);
        const Region region = some_region();
        const Element value = some_element();
        Event filled;
        record_write("fill", array, region, value, [&] { filled = part(array, region).fill(value, order()); });
        perhaps_call_back(filled);
    }

    void copy() {
        const std::size_t from = below(buffer_count), to = other_than(from);
        const Region region = some_region();
        Event copied;
        record_copy("copy", from, to, region, [&] { copied = part(from, region).copy_to(part(to, region), order()); });
        perhaps_call_back(copied);
    }

    void copy_block() {
        const std::size_t from = below(buffer_count), to = other_than(from);
        const Column column = some_column();
        record_copy("copy_block", from, to, column.region, [&] {
            data_.buffers[from].copy_block_to(data_.buffers[to], column.in_buffer, column.in_buffer, order());
        });
    }

    void copy_natively() {
        const std::size_t from = below(buffer_count), to = other_than(from);
        const Region region = some_region();
        Event copied;
        record_copy("run_native", from, to, region, [&] {
            const Queue& queue = data_.queues[queue_];
            if (gate_) queue.barrier({gate_});
            copied = copy_in_two_native_commands(queue, part(from, region), part(to, region));
        });
        perhaps_call_back(copied);
    }

    void write() {
        const std::size_t array = below(buffer_count);
        const Region region = some_region();
        const Element value = some_element();
        const span<Element> host = scratch_.emplace_back(region.count, value).all();
        const Buffer<Element> target = part(array, region);
        if (coin()) return record_write("write", array, region, value, [&] { target.write(host, order()); });
        record_write("write_async", array, region, value,
                     [&] { transfers_.push_back(target.write_async(host, order())); });
    }

    void read() {
        const std::size_t array = below(buffer_count);
        const Region region = some_region();
        const span<Element> host = scratch_.emplace_back(region.count).all();
        const Buffer<Element> source = part(array, region);
        if (coin()) return record_read("read", array, region, host, [&] { source.read(host, order()); });
        record_read("read_async", array, region, host, [&] { transfers_.push_back(source.read_async(host, order())); });
    }

    void move_block() {
        const std::size_t array = below(buffer_count);
        const Buffer<Element>& buffer = data_.buffers[array];
        const Column column = some_column();
        const Element value = some_element();
        const span<Element> host = scratch_.emplace_back(column.region.count, value).all();
        if (coin()) {
            record_write("write_block", array, column.region, value,
                         [&] { buffer.write_block(host, column.on_host, column.in_buffer, order()); });
        } else {
            record_read("read_block", array, column.region, host,
                        [&] { buffer.read_block(host, column.in_buffer, column.on_host, order()); });
        }
    }

    /// To or from the one host array that all threads share.
    void move_through_host() {
        const std::size_t array = below(buffer_count);
        const Region region = some_region();
        const span<Element> host = data_.host.part(region.first, region.count);
        const Buffer<Element> buffer = part(array, region);
        if (coin()) {
            record_copy("read_async", array, host_array, region,
                        [&] { transfers_.push_back(buffer.read_async(host, order())); });
        } else {
            record_copy("write_async", host_array, array, region,
                        [&] { transfers_.push_back(buffer.write_async(host, order())); });
        }
    }

    SharedData& data_;
    std::string name_;
    std::mt19937 random_;
    OpenEvents* open_events_;
    bool is_callback_ = false;
    std::size_t queue_ = below(data_.queues.size());
    UserEvent gate_;
    std::vector<Call> calls_;
    std::list<Snapshot> snapshots_;
    std::list<RandomCaller> callbacks_;
    std::vector<std::future<void>> called_back_;
    std::list<HostArray> scratch_;
    std::vector<Transfer> transfers_;  // Last, so that they end before their host memory goes.
};

}  // namespace threaded
