#pragma once

// Callbacks that are due. Each runs either on the device's only thread, or inside some later call of any thread.

#include "objects.hpp"

namespace worst_case {

using Clock = std::chrono::steady_clock;

inline thread_local bool in_callback = false;
/// The queue that the device's thread is running a callback for.
inline thread_local const Queue* calling_back_for = nullptr;

class Callbacks {
public:
    /// How long a callback is left for a call, before the device's thread runs it after all.
    static constexpr std::chrono::milliseconds wait_for_call{2};

    void add(std::function<void()> function, std::shared_ptr<Queue> queue) {
        (happens(Behaviour::callbacks_in_calls) ? for_calls_ : for_device_)
            .push_back({std::move(function), std::move(queue), Clock::now()});
    }

    bool is_empty() const { return for_calls_.empty() && for_device_.empty(); }

    /// Runs one only, so that a number of them reach as many different calls.
    void run_inside_call() {
        if (!in_callback && !for_calls_.empty()) run_first(for_calls_, false);
    }

    /// Returns whether there was one.
    bool run_on_device_thread() {
        const bool is_overdue = !for_calls_.empty() && Clock::now() - for_calls_.front().since > wait_for_call;
        if (!is_overdue && for_device_.empty()) return false;
        run_first(is_overdue ? for_calls_ : for_device_, true);
        return true;
    }

private:
    struct Due {
        std::function<void()> function;  // It is called with layer_mutex held.
        std::shared_ptr<Queue> queue;
        Clock::time_point since;
    };

    static void run_first(std::deque<Due>& list, bool on_device_thread) {
        const Due due = std::move(list.front());
        list.pop_front();
        const char* const call = current_call;
        in_callback = true;
        calling_back_for = on_device_thread ? due.queue.get() : nullptr;
        due.function();
        calling_back_for = nullptr;
        in_callback = false;
        current_call = call;
    }

    std::deque<Due> for_calls_, for_device_;
};

}  // namespace worst_case
