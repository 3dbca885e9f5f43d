#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>

#include "clwrap/impl/base/processors.hpp"
#include "clwrap/impl/memory/staging/pieces.hpp"
#include "clwrap/impl/memory/staging/speed_record.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Stages a context's blocking transfers. The caller of one takes a lane, and makes all the driver's calls, on the
/// transfer's own queue. The threads only help it to copy, and it never waits for one that has not begun. There are
/// none until the context has moved enough data to make them worth their cost.
class Stager {
public:
    explicit Stager(ContextState& context) noexcept
        : context_(context), limits_(context.settings.force_staging ? StagingLimits::forcing() : StagingLimits()) {}
    Stager(const Stager&) = delete;
    Stager& operator=(const Stager&) = delete;

    ~Stager() {
        stopping_ = true;
        wake();
        for (std::thread& thread : threads_) {
            if (thread.joinable()) thread.join();
        }
    }

    /// Whether transfers to `device` are staged at all. One that shares the host's memory has no bus to keep busy.
    bool serves(const DeviceState& device) const noexcept {
        return context_.settings.staging && (device.is_discrete_gpu() || limits_.forced);
    }
    bool could_take(std::size_t bytes, const DeviceState& device) const noexcept {
        return bytes >= limits_.smallest_in_loop && serves(device);
    }

    /// Counts a transfer that it could take, and returns whether to stage it.
    bool wants(const HostCopy& copy) {
        if (!has_threads_.load() &&
            !(limits_.is_worth_setup(offered_.fetch_add(copy.bytes()), copy.bytes()) && start_threads()))
            return false;
        const std::int64_t now = host_time();
        const bool in_loop = now - last_use_.exchange(now) < StagingLimits::loop_time;
        if (!in_loop && copy.bytes() < limits_.smallest_alone) return false;
        const Lock held = lock();
        return record_of(copy).allows_next() || limits_.forced;
    }

    /// Moves `copy`, whose steps may block and whose host memory no earlier command touches. Returns false if the plain
    /// call has to: all lanes are taken, there is no pinned memory, or a command has failed,
    /// which may be the fault of staging.
    bool move(const HostCopy& copy, Steps& steps) {
        Lane* lane = lanes_;
        while (lane->is_taken.exchange(true)) {
            if (++lane == lanes_ + StagingLimits::lanes) return false;
        }
        ++moving_;
        const OnExit give_back([&] {
            --moving_;
            lane->is_taken = false;
        });
        const std::size_t ring_size = limits_.ring_after(lane->moved += copy.bytes());
        if (ring_size != lane->ring_size_asked_for) {
            lane->ring_size_asked_for = ring_size;
            ignore_exceptions([&] { lane->ring.grow(context_, steps.queue().handle.get(), ring_size); });
            if (lane->ring.size() == 0)
                context_.log.write(LogLevel::warning, {"a transfer is not staged, for lack of pinned memory"});
        }
        return lane->ring.size() != 0 && move_and_time(*lane, copy, steps);
    }

private:
    using Lock = std::unique_lock<std::mutex>;

    /// What one transfer has to itself, except that the threads help with `shared`.
    struct Lane {
        std::atomic<bool> is_taken{false};
        SharedCopy shared;
        PinnedRing ring;
        std::size_t ring_size_asked_for = 0;  // One that has failed is not tried again.
        std::uint64_t moved = 0;
    };

    /// The mutex is held for far less time than it takes to wake a thread that sleeps on it.
    Lock lock() noexcept {
        Lock held(mutex_, std::try_to_lock);
        for (int tries = 0; !held && tries < 1000; ++tries) static_cast<void>(held.try_lock());
        if (!held) held.lock();
        return held;
    }

    /// Only the first call tries. Returns whether it has started any.
    CLWRAP_DETAIL_IMPL bool start_threads() {
        const std::size_t count = has_tried_.exchange(true) ? 0 : limits_.helpers_for(usable_processors());
        if (count == 0) return false;
        for (std::size_t i = 0; i < count; ++i)
            ignore_exceptions([&] { threads_[i] = std::thread([this] { serve(); }); });
        has_threads_ = threads_[0].joinable();
        if (!has_threads_) context_.log.write(LogLevel::warning, {"transfers are not staged, for lack of threads"});
        if (has_threads_)
            context_.log.write(LogLevel::debug, {"transfers are staged from now on, with ", count, " copying threads"});
        return has_threads_;
    }

    /// Staging gains least on a small range, and most where the driver would have to gather rows.
    SpeedRecord& record_of(const HostCopy& copy) noexcept {
        SpeedRecords& records = copy.to_device() ? writes_ : reads_;
        return !copy.is_range()                        ? records.block
               : copy.bytes() < 2 * StagingLimits::MiB ? records.short_range
                                                       : records.long_range;
    }

    /// Moves `copy`, and records how long that took. Now and then it starts with a plain call, to time that too.
    bool move_and_time(Lane& lane, const HostCopy& copy, Steps& steps) {
        Lock held = lock();
        SpeedRecord& record = record_of(copy);
        const bool takes_sample = record.wants_sample();
        held.unlock();

        const std::size_t moving_before = moving_.load();
        const std::int64_t start = host_time();
        wake();
        const HostCopy sample = copy.part(0, limits_.largest_sample);
        const std::int64_t sample_start = host_time();
        if (takes_sample && steps.add([&](const Step& step) { return sample.enqueue(step); }) != CL_SUCCESS)
            return false;
        const std::int64_t sample_time = host_time() - sample_start;
        const std::size_t done = takes_sample ? sample.bytes() : 0;
        const auto start_copy = [&](const HostCopy& piece, char* place) {
            lane.shared.start(piece, place, limits_.smallest_share);
            wake();
        };
        if (done != copy.bytes() &&
            !StagedPieces(copy, done, steps, lane.ring, lane.shared, start_copy).move(limits_.smallest_piece))
            return false;
        const std::int64_t end = last_use_ = host_time();

        // Transfers that run side by side share the helpers, but a plain call has its one thread to itself.
        const std::size_t moving_now = moving_.load(),
                          sharing = moving_now > moving_before ? moving_now : moving_before;
        held = lock();
        if (takes_sample) record.note_plain(static_cast<double>(sample_time) / static_cast<double>(done));
        if (done <= copy.bytes() / 2)
            record.note_staged(static_cast<double>(end - start - sample_time) / static_cast<double>(sharing) /
                               static_cast<double>(copy.bytes() - done));
        return true;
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

    /// The life of a thread. It looks for work for a while after the last, and then sleeps until wake().
    void serve() noexcept {
        for (std::int64_t last_work = host_time(); !stopping_.load();) {
            bool has_worked = false;
            for (Lane& lane : lanes_) has_worked = lane.shared.help() || has_worked;
            const std::int64_t now = host_time();
            if (has_worked) {
                last_work = now;
            } else if (now - last_work < StagingLimits::spin_time) {
                std::this_thread::yield();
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
    std::thread threads_[StagingLimits::most_threads];
    std::atomic<std::uint64_t> offered_{0};  // The bytes of the transfers before there were threads.
    std::atomic<std::int64_t> last_use_{0};
    std::atomic<bool> has_tried_{false}, has_threads_{false}, has_sleepers_{false}, stopping_{false};
    Lane lanes_[StagingLimits::lanes];
    std::atomic<std::size_t> moving_{0};  // The lanes that are taken.

    std::condition_variable awoken_;
    std::mutex mutex_;  // Guards what follows.
    SpeedRecords writes_, reads_;
    std::uint64_t wakings_ = 0;
};

}  // namespace detail
CLWRAP_COMMAND_END
