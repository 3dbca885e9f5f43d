#pragma once

// Decides when each command runs. One thread runs the commands of all queues and devices.

#include <algorithm>
#include <condition_variable>
#include <thread>
#include <utility>

#include "callbacks.hpp"

namespace worst_case {

inline cl_ulong timestamp() {
    return static_cast<cl_ulong>(Clock::now().time_since_epoch() / std::chrono::nanoseconds(1));
}

inline bool waits_have_ended(const Event& command) {
    // From the back, since the newest ends last.
    return std::all_of(command.waits.rbegin(), command.waits.rend(),
                       [](const auto& each) { return each->has_ended(); });
}

inline bool a_wait_has_failed(const Event& command) {
    return std::any_of(command.waits.begin(), command.waits.end(), [](const auto& each) { return each->status < 0; });
}

/// Whether all that the command must follow has ended.
inline bool is_ready(const Event& command) {
    if (command.follows_whole_queue && command.queue->pending.front().get() != &command) return false;
    const std::shared_ptr<Event> barrier = command.barrier.lock();
    return (!barrier || barrier->has_ended()) && waits_have_ended(command);
}

/// Whether the command comes after an open user event, through any number of wait lists and queues.
inline bool is_behind_user_event(const Event& command) {
    std::vector<const Event*> left{&command};
    std::unordered_set<const Event*> seen;
    while (!left.empty()) {
        const Event* const event = left.back();
        left.pop_back();
        if (event == nullptr || event->has_ended() || !seen.insert(event).second) continue;
        if (!event->queue) return true;
        for (const auto& each : event->waits) left.push_back(each.get());
        left.push_back(event->barrier.lock().get());
        if (!event->follows_whole_queue) continue;
        for (const auto& earlier : event->queue->pending) {
            if (earlier->serial < event->serial && seen.count(earlier.get()) == 0) left.push_back(earlier.get());
        }
    }
    return false;
}

class Scheduler {
public:
    Scheduler() {
        std::thread([this] { serve(); }).detach();
    }

    void add(const std::shared_ptr<Event>& command) {
        Queue& queue = *command->queue;
        command->serial = queue.last_serial = ++last_serial_;
        command->queued_at = timestamp();
        if (busy_.empty()) note_progress();
        if (queue.pending.empty()) busy_.push_back(command->queue);
        queue.pending.push_back(command);
        if (queue.shares_hardware && !command->waits.empty()) queue.with_wait_list.push_back(command);
        if (!queue.needs_flush) flush(queue);
    }

    void flush(Queue& queue) {
        if (queue.flushed_serial == queue.last_serial) return;
        queue.flushed_serial = queue.last_serial;
        work_.notify_one();
    }

    void end(Event& event, cl_int status) {
        event.status = status;
        for (auto& callback : event.callbacks) call_back(std::move(callback), event.queue);
        event.callbacks.clear();
        note_progress();
        work_.notify_one();
        if (waiting_threads_ != 0) ended_.notify_all();
    }

    void call_back(std::function<void()> function, std::shared_ptr<Queue> queue) {
        callbacks.add(std::move(function), std::move(queue));
        work_.notify_one();
    }

    template <class Condition>
    void wait_until(Condition condition) {
        if (condition()) return;
        if (in_callback) fail_run(std::string(current_call) + " waits for the device inside a callback");
        ++waiting_threads_;
        work_.notify_one();
        ended_.wait(layer_mutex, condition);
        --waiting_threads_;
    }

    /// Runs all that can run.
    void drain() {
        for (const auto& queue : busy_) flush(*queue);
        wait_until([this] { return !is_running_ && !choose(); });
    }

    void note_progress() { last_progress_ = Clock::now(); }

    Callbacks callbacks;

private:
    [[noreturn]] void serve() {
        layer_mutex.lock();
        for (bool was_idle = true;;) {
            if (callbacks.run_on_device_thread()) continue;
            const std::shared_ptr<Event> next = choose();
            if (!next) {
                if (!busy_.empty() && Clock::now() - last_progress_ > settings().patience) report_hang();
                if (waiting_threads_ != 0) ended_.notify_all();
                work_.wait_for(layer_mutex, callbacks.is_empty() ? std::chrono::seconds(1) : Callbacks::wait_for_call);
                was_idle = true;
            } else if (std::exchange(was_idle, false) && happens(Behaviour::reordering)) {
                // Falls behind the host, so that later commands get their chance to overtake.
                work_.wait_for(layer_mutex, std::chrono::microseconds(200), [this] { return waiting_threads_ != 0; });
            } else {
                run(next);
                const Unlocked for_other_threads;
            }
        }
    }

    /// Calls `visit` for the first few commands of each queue that are ready, whether flushed or not.
    template <class Visit>
    void for_each_ready(Visit visit) const {
        for (const auto& queue : busy_) {
            int wanted = 8;
            for (const auto& command : queue->pending) {
                if (is_ready(*command)) {
                    visit(command);
                    --wanted;
                }
                if (wanted == 0 || queue->is_in_order() || queue->keeps_order) break;
            }
        }
    }

    /// For each device, the serial number of the first command that blocks its shared hardware queue.
    std::map<cl_device_id, std::uint64_t> first_blocked() const {
        std::map<cl_device_id, std::uint64_t> first;
        for (const auto& queue : busy_) {
            auto& list = queue->with_wait_list;
            while (!list.empty() && waits_have_ended(*list.front())) list.pop_front();
            if (list.empty() || !list.front()->is_flushed()) continue;
            std::uint64_t& serial = first.emplace(queue->device, UINT64_MAX).first->second;
            serial = std::min(serial, list.front()->serial);
        }
        return first;
    }

    std::shared_ptr<Event> choose() const {
        const auto blocked = first_blocked();
        const bool newest_first = happens(Behaviour::reordering);
        std::shared_ptr<Event> best;
        for_each_ready([&](const std::shared_ptr<Event>& command) {
            const auto holder = blocked.find(command->queue->device);
            if (command->queue->shares_hardware && holder != blocked.end() && holder->second < command->serial) return;
            if (command->is_flushed() && (!best || newest_first == (command->serial > best->serial))) best = command;
        });
        return best;
    }

    void run(const std::shared_ptr<Event>& command) {
        cl_int status = a_wait_has_failed(*command) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
        command->status = CL_RUNNING;
        command->started_at = timestamp();
        is_running_ = true;
        try {
            if (status == CL_COMPLETE && command->work) run_on_device_copies(*command);
        } catch (const Refusal& refusal) {
            status = refusal.code;
        }
        is_running_ = false;
        command->ended_at = std::max(timestamp(), command->started_at + 1);
        command->work = nullptr;
        command->uses.clear();
        command->waits.clear();
        command->device_copies.clear();
        Queue& queue = *command->queue;
        queue.pending.erase(std::find(queue.pending.begin(), queue.pending.end(), command));
        if (queue.pending.empty()) {
            queue.with_wait_list.clear();
            busy_.erase(std::find(busy_.begin(), busy_.end(), command->queue));
        }
        end(*command, status);
    }

    /// Commands that are ready at once on two devices each get the whole allocation as it is then. If a command changes
    /// its copy, all of that counts from then on, and what the other device wrote meanwhile is lost.
    void run_on_device_copies(Event& command) const {
        for_each_ready([&](const std::shared_ptr<Event>& other) {
            if (other->queue->device == command.queue->device) return;
            for (const auto& used : other->uses) {
                if (std::count(command.uses.begin(), command.uses.end(), used) != 0 &&
                    happens(Behaviour::device_copies))
                    other->device_copies.try_emplace(used.get(), used->bytes.get(), used->bytes.get() + used->size);
            }
        });
        std::map<Allocation*, Bytes> newest;
        for (const auto& [allocation, copy] : command.device_copies) {
            newest.try_emplace(allocation, allocation->bytes.get(), allocation->bytes.get() + allocation->size);
            std::memcpy(allocation->bytes.get(), copy.data(), copy.size());
        }
        command.work();
        for (const auto& [allocation, copy] : command.device_copies) {
            if (std::memcmp(allocation->bytes.get(), copy.data(), copy.size()) == 0)
                std::memcpy(allocation->bytes.get(), newest[allocation].data(), copy.size());
        }
    }

    [[noreturn]] void report_hang() const {
        std::string text = "no command has ended for " + std::to_string(settings().patience.count()) + " s";
        for (const auto& queue : busy_) {
            const Event& first = *queue->pending.front();
            text += "\n  command " + std::to_string(first.serial) + ", a " + first.call + ", ";
            text += !first.is_flushed()           ? "has not been flushed"
                    : is_behind_user_event(first) ? "is behind an open user event"
                    : !is_ready(first)            ? "waits for another queue"
                                                  : "shares its hardware queue with an earlier command that is blocked";
        }
        fail_run(text);
    }

    std::vector<std::shared_ptr<Queue>> busy_;
    std::uint64_t last_serial_ = 0;
    int waiting_threads_ = 0;
    bool is_running_ = false;
    Clock::time_point last_progress_;
    std::condition_variable_any work_, ended_;
};

inline Scheduler& scheduler() {
    static auto* const only = new Scheduler;
    return *only;
}

inline void Queue::on_last_release() {
    if (calling_back_for == this && happens(Behaviour::released_queues))
        fail_run("a callback releases its own queue, which waits for ever for the thread that runs the callback");
    scheduler().flush(*this);
}

}  // namespace worst_case
