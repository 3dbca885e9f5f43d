#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

#include "clwrap/impl/tools/checker/crash_notice.hpp"
#include "clwrap/impl/tools/checker/findings.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Warns of waits that have lasted ten seconds. It does so from a thread of its own, since a waiting thread may be deep
/// in the driver. That thread runs only while something is watched, and owns what it uses.
class Watchdog final : public Counted {
public:
    /// What a wait may be held by: a launch that the checker could not wait for, or a command behind a user event.
    struct Unfinished {
        std::string subject;  // Such as "the read on the default queue".
        bool waits_for_user_event;
        EventRef event;
        Ref<CrashNotice> notice;  // A launch keeps that until it has ended.
    };

    explicit Watchdog(Ref<Reporter> reporter) noexcept : reporter_(std::move(reporter)) {}

    /// The calling thread begins a wait, such as "the read". Waits may nest. With `is_rehearsal`, `subject` names the
    /// kernel that it waits for.
    void begin(const std::string& subject, bool is_rehearsal = false) {
        const std::lock_guard<std::mutex> lock(mutex_);
        if (!is_running_) std::thread([self = Ref<Watchdog>(this)] { self->run(); }).detach();
        is_running_ = true;
        waits_.push_back({std::this_thread::get_id(), host_time() + 10'000'000'000, subject, is_rehearsal});
    }

    /// Ends the calling thread's latest wait.
    void end() noexcept {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (const Wait* wait = waits_.end(); wait != waits_.begin();) {
            if ((--wait)->thread == std::this_thread::get_id()) return waits_.erase(wait);
        }
    }

    /// A wait for a scope.
    struct Watch {
        Watch(Watchdog& watchdog, const std::string& subject, bool is_rehearsal = false) : owner(watchdog) {
            owner.begin(subject, is_rehearsal);
        }
        Watch(const Watch&) = delete;
        ~Watch() { owner.end(); }
        Watchdog& owner;
    };

    /// The oldest are those that hold up the rest, so further ones are dropped if there are many.
    void add(Unfinished command) {
        const std::lock_guard<std::mutex> lock(mutex_);
        if (unfinished_.size() < 16) unfinished_.push_back(std::move(command));
    }

    /// Forgets the commands that have ended, or `all`.
    void forget(bool all = false) {
        const std::lock_guard<std::mutex> lock(mutex_);
        unfinished_.erase_if([&](const Unfinished& command) { return all || status(command) <= CL_COMPLETE; });
    }

private:
    struct Wait {
        std::thread::id thread;
        std::int64_t deadline;
        std::string subject;
        bool is_rehearsal;
    };

    static cl_int status(const Unfinished& command) noexcept { return status_of(command.event->handle.get()); }

    std::string warning_for(const Wait& wait) const {
        if (wait.is_rehearsal)
            return join({wait.subject, " the kernel has not ended after ten seconds; look for a loop without an end"});
        for (const Unfinished& command : unfinished_) {
            if (status(command) <= CL_COMPLETE) continue;
            const bool is_held = command.waits_for_user_event && status(command) > CL_RUNNING;
            return join({wait.subject, " has lasted ten seconds, and ", command.subject,
                         is_held ? " still waits for a user event; call its complete()"
                                 : " has not ended; look for a loop without an end"});
        }
        return join({wait.subject, " has lasted ten seconds; look for a user event that nobody ends"});
    }

    void run() noexcept {
        for (bool goes_on = true; goes_on;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(200));
            ignore_exceptions([&] {
                std::unique_lock<std::mutex> lock(mutex_);
                goes_on = is_running_ = !waits_.empty();
                for (Wait& wait : waits_) {
                    if (host_time() < wait.deadline) continue;
                    wait.deadline = INT64_MAX;
                    const std::string warning = warning_for(wait);
                    lock.unlock();
                    return reporter_->tell_once(warning, {warning});
                }
            });
        }
    }

    const Ref<Reporter> reporter_;
    std::mutex mutex_;  // Guards what follows.
    List<Wait> waits_;
    List<Unfinished> unfinished_;  // The oldest first.
    bool is_running_ = false;
};

}  // namespace detail
CLWRAP_IMPL_END
