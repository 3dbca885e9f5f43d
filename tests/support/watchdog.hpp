#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

/// Ends the process with a message if a minute passes without a call of now_at(). Nothing less ends a deadlock.
class Watchdog {
public:
    explicit Watchdog(std::string place) : place_(std::move(place)), thread_([this] { watch(); }) {}
    Watchdog(const Watchdog&) = delete;
    Watchdog& operator=(const Watchdog&) = delete;
    ~Watchdog() {
        now_at({});
        thread_.join();
    }

    /// `place` says how to repeat what comes next. An empty one ends the watch.
    void now_at(std::string place) {
        const std::lock_guard<std::mutex> lock(mutex_);
        place_ = std::move(place);
        has_moved_ = true;
        moved_.notify_one();
    }

private:
    void watch() {
        std::unique_lock<std::mutex> lock(mutex_);
        while (!place_.empty()) {
            if (!moved_.wait_for(lock, std::chrono::minutes(1), [this] { return std::exchange(has_moved_, false); })) {
                std::fprintf(stderr, "FAILED: the test hangs at %s\n", place_.c_str());
                std::abort();
            }
        }
    }

    std::mutex mutex_;
    std::condition_variable moved_;
    std::string place_;
    bool has_moved_ = false;
    std::thread thread_;
};
