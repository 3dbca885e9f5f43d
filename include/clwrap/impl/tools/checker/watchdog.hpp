#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "clwrap/impl/runtime/context_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Warns of waits that have lasted ten seconds. It does so from a thread of its own, since a waiting thread may be deep
/// in the driver. That thread runs only while something is watched, and owns what it uses.
class Watchdog final : public Counted {
public:
    /// Makes the warning. It is called on the watchdog's thread, and never after the end of its watch.
    using Describe = std::function<std::string()>;

    explicit Watchdog(Ref<Log> log) noexcept : log_(std::move(log)) {}

    /// The calling thread begins to wait. Its watches may nest.
    void begin(Describe describe) {
        const std::lock_guard<std::mutex> lock(mutex_);
        if (!is_running_) std::thread([self = Ref<Watchdog>(this)] { self->run(); }).detach();
        is_running_ = true;
        waits_.push_back({std::this_thread::get_id(), host_time() + patience_nanoseconds, std::move(describe)});
    }

    /// Ends the calling thread's latest watch.
    void end() noexcept {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (std::size_t i = waits_.size(); i-- > 0;) {
            if (waits_[i].thread != std::this_thread::get_id()) continue;
            waits_.erase(waits_.begin() + i);
            return;
        }
    }

    /// A watch for a scope.
    class Watch {
    public:
        Watch(Watchdog& watchdog, Describe describe) : watchdog_(watchdog) { watchdog.begin(std::move(describe)); }
        Watch(const Watch&) = delete;
        Watch& operator=(const Watch&) = delete;
        ~Watch() { watchdog_.end(); }

    private:
        Watchdog& watchdog_;
    };

private:
    static constexpr std::int64_t patience_nanoseconds = 10'000'000'000;

    struct Wait {
        std::thread::id thread;
        std::int64_t deadline;
        Describe describe;
    };

    void run() noexcept {
        for (bool goes_on = true; goes_on;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(200));
            ignore_exceptions([&] {
                std::unique_lock<std::mutex> lock(mutex_);
                goes_on = is_running_ = !waits_.empty();
                for (Wait& wait : waits_) {
                    if (host_time() < wait.deadline) continue;
                    wait.deadline = INT64_MAX;
                    const std::string warning = wait.describe();
                    if (told_.contains(warning)) continue;
                    told_.push_back(warning);
                    lock.unlock();
                    return log_->alert({warning});
                }
            });
        }
    }

    const Ref<Log> log_;
    std::mutex mutex_;  // Guards what follows.
    List<Wait> waits_;
    List<std::string> told_;
    bool is_running_ = false;
};

}  // namespace detail
CLWRAP_IMPL_END
