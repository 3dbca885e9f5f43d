#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/runtime/native_event.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

class CallbackThreads;

/// A callback for the end of a command. It runs once: when the driver reports the command, or when a user event before
/// that fails. Other work that must leave a thread of the driver's is posted as one too. Only a library that stays
/// loaded may make one.
class Completion final : public Counted {
public:
    Completion(Ref<CallbackThreads> threads, std::function<void(cl_int)> callback) noexcept
        : threads_(std::move(threads)), callback_(std::move(callback)) {}

    /// The code of a user event that has failed before the command, for which the driver may report success.
    std::atomic<cl_int> failure{CL_SUCCESS};

    /// Has the driver report the end of `event`. After a failure the callback never runs.
    cl_int watch(cl_event event) noexcept {
        add_owner();
        const cl_int code = driver().SetEventCallback(event, CL_COMPLETE, from_driver, this);
        if (code == CL_SUCCESS) return code;
        done_ = true;
        remove_owner();
        return code;
    }

    /// Hands the callback to its threads, unless that was done before.
    inline void post(cl_int status) noexcept;

    /// Runs the callback on this thread, unless it was handed over before.
    void run(cl_int status) noexcept {
        if (!done_.exchange(true)) call(status);
    }

private:
    friend class CallbackThreads;

    void call(cl_int status) noexcept {
        ignore_exceptions([&] { callback_(failure != CL_SUCCESS ? failure.load() : status); });
        callback_ = nullptr;
    }

    /// `self` comes with an owner, which this removes.
    static void CL_CALLBACK from_driver(cl_event /*event*/, cl_int status, void* self) noexcept {
        auto* const completion = static_cast<Completion*>(self);
        // A race detector cannot see that the driver orders this call after the registration. It can see this read of
        // the atomic count, which the registering thread changed last, and so reports no false race.
        static_cast<void>(completion->has_one_owner());
        completion->post(status);
        release(completion);
    }

    Ref<CallbackThreads> threads_;
    std::function<void(cl_int)> callback_;
    std::atomic<bool> done_{false};
    cl_int posted_status_ = CL_COMPLETE;
};

/// Runs the callbacks of a context on threads of clwrap's.
///
/// A driver may call back on a thread that its commands need, or inside any call, while clwrap holds the context's
/// lock. So it only hands the callback over, which is then free to enqueue, to wait, and to drop the last copy of
/// anything. One thread runs them in turn. If a callback takes long, another thread goes on with the next, which the
/// first may be waiting for. Threads end when they are idle, and this object may outlive its context.
class CallbackThreads final : public Counted {
public:
    /// For a driver that only one thread may use: a callback runs where it is handed over.
    bool runs_at_once = false;

    void post(Completion& completion) noexcept {
        const auto hand_over = [&] {
            const Lock lock(mutex_);
            if (idle_ == 0) start_thread_(this);
            waiting_.push_back(&completion);
            awoken_.notify_one();
        };
        // Without memory or threads, to run it here is better than to lose it.
        if (runs_at_once || !ignore_exceptions(hand_over)) completion.call(completion.posted_status_);
    }

    /// For race detectors, before a call that lets a command end. They cannot see that the driver calls back only after
    /// that call. They can see that post() takes the mutex after this has, and so report no race between the callback
    /// and what the program did before.
    void note_cause() { const Lock lock(mutex_); }

    /// Gives the callbacks that were handed over a moment to end. It cannot wait for good, since one of them may be
    /// waiting for the caller.
    void let_finish() {
        Deadline(std::chrono::seconds(2)).poll([&] {
            const Lock lock(mutex_);
            return (running_.empty() && !has_waiting()) || running_.contains(std::this_thread::get_id());
        });
    }

private:
    using Lock = std::unique_lock<std::mutex>;

    bool has_waiting() const noexcept { return next_ != waiting_.size(); }

    /// The caller holds the mutex.
    static void start_thread(const Ref<CallbackThreads>& self) {
        self->running_.reserve(self->running_.size() + self->idle_ + 1);
        std::thread([self] { self->serve(); }).detach();
        ++self->idle_;
    }

    void serve() noexcept {
        // How long a thread stays without work, and how long a callback may keep the later ones waiting.
        constexpr std::chrono::milliseconds patience(20);
        Lock lock(mutex_);
        for (;;) {
            const std::uint64_t started_before = started_;
            const bool is_turn = awoken_.wait_for(lock, patience, [&] { return has_waiting() && running_.empty(); });
            if (!has_waiting()) break;
            if (!is_turn && started_ != started_before) continue;
            while (has_waiting()) run_next(lock);
        }
        --idle_;
    }

    void run_next(Lock& lock) noexcept {
        Ref<Completion> completion = std::move(waiting_[next_++]);
        if (2 * next_ >= waiting_.size()) {
            waiting_.erase_if([](const Ref<Completion>& each) { return !each; });
            next_ = 0;
        }
        ++started_;
        running_.push_back(std::this_thread::get_id());
        if (--idle_ == 0 && has_waiting()) ignore_exceptions([&] { start_thread_(this); });
        lock.unlock();
        completion->call(completion->posted_status_);
        completion = {};
        lock.lock();
        running_.erase_if([](std::thread::id each) { return each == std::this_thread::get_id(); });
        ++idle_;
    }

    // The code of the library that made the context, which stays loaded. That which calls post() may not.
    void (*const start_thread_)(const Ref<CallbackThreads>&) = start_thread;
    std::condition_variable awoken_;
    std::mutex mutex_;               // Guards what follows.
    List<Ref<Completion>> waiting_;  // Null before `next_`.
    std::size_t next_ = 0, idle_ = 0;
    std::uint64_t started_ = 0;
    List<std::thread::id> running_;
};

inline void Completion::post(cl_int status) noexcept {
    if (done_.exchange(true)) return;
    posted_status_ = status;
    threads_->post(*this);
}

}  // namespace detail
CLWRAP_IMPL_END
