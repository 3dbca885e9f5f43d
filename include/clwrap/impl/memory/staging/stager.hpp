#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>

#include "clwrap/impl/memory/staging/interruptions.hpp"
#include "clwrap/impl/memory/staging/lane.hpp"
#include "clwrap/impl/memory/staging/speed_record.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A context's lanes and copying threads. The caller of a blocking transfer takes a lane and makes all the driver's
/// calls, on the transfer's own queue. The threads only help it to copy, and it never waits for one that has not begun.
class Stager final : public Counted {
public:
    Stager(ContextState& context, const StagingLimits& limits) noexcept : context_(context), limits_(limits) {}

    ~Stager() {
        Lock held = lock();
        stopping_ = true;
        held.unlock();
        awoken_.notify_all();
        for (std::thread& thread : threads_) {
            if (thread.joinable()) thread.join();
        }
    }

    /// Starts up to `threads` threads. Returns whether it has any.
    bool start(std::size_t threads) {
        thread_count_ = threads;
        for (std::size_t i = 0; i < threads; ++i)
            ignore_exceptions([&] { threads_[i] = std::thread([this, i] { serve(i); }); });
        return threads_[0].joinable();
    }

    /// Counts a transfer that is large enough for a loop, and returns whether to stage it.
    bool wants(const HostCopy& copy) {
        const std::int64_t now = host_time();
        const bool in_loop = now - last_use_.exchange(now) < StagingLimits::loop_time;
        if (!in_loop && copy.bytes() < limits_.smallest_alone) return false;
        const Lock held = lock();
        return (interruptions_.allows_staging(now) && record_of(copy).allows_next()) || limits_.forced;
    }

    /// Moves `copy`, and sets the driver's `code`. Returns false, having done nothing, if no lane is to be had.
    bool move(const HostCopy& copy, const StagingRoute& route, cl_int& code) noexcept {
        Lock held = lock();
        std::size_t index = 0;
        while (index < StagingLimits::lanes && is_taken_[index]) ++index;
        if (index == StagingLimits::lanes) return false;
        is_taken_[index] = true;
        held.unlock();

        Lane& lane = lanes_[index];
        lane.prepare(context_, route.queue, copy.bytes(), limits_);
        const bool is_open = lane.is_open();
        if (is_open) code = move_and_time(lane, copy, route);
        if (!is_open && !has_warned_.exchange(true))
            context_.log.write(LogLevel::warning, {"a transfer is not staged, for lack of pinned memory"});
        held = lock();
        is_taken_[index] = false;
        return is_open;
    }

private:
    using Lock = std::unique_lock<std::mutex>;

    /// The mutex is held for far less time than it takes to wake a thread that sleeps on it.
    Lock lock() noexcept {
        Lock held(mutex_, std::try_to_lock);
        for (int tries = 0; !held && tries < 1000; ++tries) static_cast<void>(held.try_lock());
        if (!held) held.lock();
        return held;
    }

    /// Staging gains least on a small range, and most where the driver would have to gather rows.
    SpeedRecord& record_of(const HostCopy& copy) noexcept {
        SpeedRecords& records = copy.to_device() ? writes_ : reads_;
        return !copy.is_range()                        ? records.block
               : copy.bytes() < 2 * StagingLimits::MiB ? records.short_range
                                                       : records.long_range;
    }

    /// Moves `copy` through `lane`, and records how long that took. Now and then it starts with a plain call, to time
    /// that too.
    cl_int move_and_time(Lane& lane, const HostCopy& copy, const StagingRoute& route) noexcept {
        Lock held = lock();
        SpeedRecord& record = record_of(copy);
        const bool takes_sample = record.wants_sample();
        const std::size_t moving_before = ++moving_;
        held.unlock();
        const std::int64_t start = host_time();
        wake();

        std::size_t sample = 0;
        const std::int64_t sample_start = host_time();
        cl_int code = takes_sample ? move_unstaged(copy, sample, limits_.largest_sample, route) : CL_SUCCESS;
        const std::int64_t sample_time = host_time() - sample_start;
        if (code == CL_SUCCESS && sample != copy.bytes()) code = lane.move(copy, sample, route, [this] { wake(); });
        const bool failed = code != CL_SUCCESS;
        // What has failed may be staging itself, so the plain call gets its chance.
        for (std::size_t done = 0; failed && done != copy.bytes();) {
            code = move_unstaged(copy, done, copy.bytes(), route);
            if (code != CL_SUCCESS) break;
        }
        const std::int64_t end = last_use_ = host_time();

        held = lock();
        // Transfers that run side by side share the helpers, but a plain call has its one thread to itself.
        const std::size_t sharing = moving_ > moving_before ? moving_ : moving_before;
        --moving_;
        if (!failed && takes_sample) record.note_plain(static_cast<double>(sample_time) / static_cast<double>(sample));
        if (!failed && sample <= copy.bytes() / 2) {
            record.note_staged(static_cast<double>(end - start - sample_time) / static_cast<double>(sharing) /
                               static_cast<double>(copy.bytes() - sample));
        }
        return code;
    }

    /// Wakes one sleeping thread, which wakes the others, since each takes the waker microseconds.
    void wake() noexcept {
        if (!has_sleepers_.load()) return;
        {
            const Lock held = lock();
            has_sleepers_ = false;
            ++wakings_;
        }
        awoken_.notify_one();
    }

    /// Lets other work have the processor of thread `index`, from `now` on, and notes if that has kept it from a
    /// transfer.
    void yield(std::size_t index, std::int64_t now) noexcept {
        std::this_thread::yield();
        const std::int64_t back = host_time();
        if (back - now < Interruptions::shortest) return;
        const Lock held = lock();
        if (moving_ != 0 || last_use_.load() > now) interruptions_.note(index, thread_count_, back);
    }

    /// The life of thread `index`. It looks for work for a while after the last, and then sleeps until wake().
    void serve(std::size_t index) noexcept {
        for (std::int64_t last_work = host_time(); !stopping_.load();) {
            bool worked = false;
            for (Lane& lane : lanes_) worked = lane.shared.help() || worked;
            const std::int64_t now = host_time();
            if (worked) {
                last_work = now;
            } else if (now - last_work < StagingLimits::spin_time) {
                yield(index, now);
            } else {
                sleep();
                last_work = host_time();
            }
        }
    }

    void sleep() noexcept {
        Lock held = lock();
        has_sleepers_ = true;
        for (const std::uint64_t seen = wakings_; wakings_ == seen && !stopping_.load();) awoken_.wait(held);
        held.unlock();
        awoken_.notify_all();
    }

    struct SpeedRecords {
        SpeedRecord short_range, long_range, block;
    };

    ContextState& context_;
    const StagingLimits limits_;
    Lane lanes_[StagingLimits::lanes];
    std::thread threads_[StagingLimits::most_threads];
    std::size_t thread_count_ = 0;
    std::atomic<std::int64_t> last_use_{0};
    std::atomic<bool> has_sleepers_{false}, stopping_{false}, has_warned_{false};
    std::condition_variable awoken_;

    std::mutex mutex_;  // Guards what follows.
    bool is_taken_[StagingLimits::lanes] = {};
    std::size_t moving_ = 0;  // Transfers under way.
    SpeedRecords writes_, reads_;
    Interruptions interruptions_;
    std::uint64_t wakings_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
