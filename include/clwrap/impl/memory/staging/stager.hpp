#pragma once

#include <atomic>
#include <chrono>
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

/// An asynchronous staged transfer. Two commands hold its place in the user's queue: `turn`, which ends when all that
/// the transfer must follow has, and `place`, which waits for the user event `gate`. Between the two, one of the
/// Stager's threads moves the data on a lane's own queue. So it needs no pinned memory while it waits.
struct PendingCopy final : Counted {
    ~PendingCopy() { open_gate(CL_COMPLETE); }

    HostCopy copy;
    Handle<cl_mem> memory;  // Keeps that of `copy` alive.
    EventRef turn, place;   // Some drivers need a command's event to be held for as long as it can fail.
    Handle<cl_event> gate;
    bool gate_may_fail_after_turn = true;  // False where the driver cannot fail a command twice.

    // The Stager's mutex guards these.
    const QueueState* in_order_queue = nullptr;  // Only compared.
    Ref<PendingCopy> previous;                   // On that queue. Until it has ended, `turn` need not be asked.
    std::int64_t added = 0;
    bool started = false, ended = false;

    void open_gate(cl_int status) noexcept {
        const Handle<cl_event> event(gate.release());
        if (event) driver().SetUserEventStatus(event.get(), status);
    }
};

/// A context's lanes and copying threads. A thread that has a lane leads a transfer, and the others help it to copy.
/// The leader of a blocking transfer is its caller. The threads own the Stager and it does not own the context's state,
/// so that pending transfers end even if that goes first.
class Stager final : public Counted {
public:
    Stager(Handle<cl_context> context, cl_device_id device, const StagingLimits& limits) noexcept
        : limits_(limits), context_(std::move(context)), device_(device) {}

    /// Opens the first lane, and starts up to `threads` threads. The caller is an owner.
    cl_int start(std::size_t threads) {
        thread_count_ = threads;
        const cl_int code = lanes_[0].prepare(context_.get(), device_, limits_);
        if (code == CL_SUCCESS) spare_ = lanes_[0].spare();
        for (std::size_t i = 0; i < threads && code == CL_SUCCESS; ++i)
            ignore_exceptions([&] { threads_[i] = std::thread([self = Ref<Stager>(this), i] { self->serve(i); }); });
        return code == CL_SUCCESS && !threads_[0].joinable() ? CL_OUT_OF_HOST_MEMORY : code;
    }

    /// Ends the threads. It waits for that, unless they have transfers to finish or may be waiting for the caller.
    void stop() noexcept {
        Lock held = lock();
        stopping_ = true;
        bool wait = pending_.empty() && !inside_driver_callback();
        held.unlock();
        awoken_.notify_all();
        for (const std::thread& thread : threads_) wait = wait && thread.get_id() != std::this_thread::get_id();
        for (std::thread& thread : threads_) {
            if (thread.joinable()) wait ? thread.join() : thread.detach();
        }
    }

    /// Counts a transfer that is large enough for a loop, and returns whether to stage it.
    bool wants(const HostCopy& copy, bool blocking) {
        const std::int64_t now = host_time();
        const bool in_loop = now - last_use_.exchange(now) < StagingLimits::loop_time;
        if (!in_loop && copy.bytes() < limits_.smallest_alone) return false;
        const Lock held = lock();
        return (blocking || pending_.size() < StagingLimits::most_pending) &&
               ((interruptions_.allows_staging(now) && record_of(copy, blocking).allows_next()) || limits_.forced);
    }

    /// Leads a blocking transfer. Returns false, having done nothing, if no lane is free.
    bool move(const HostCopy& copy, const StagingRoute& route, cl_int& code) {
        Lock held = lock();
        const std::size_t lane = take_lane(held, copy.bytes());
        if (lane == no_lane) return false;
        code = lead(held, lane, copy, true, host_time(), route);
        return true;
    }

    /// The last transfer that is pending on `queue`; null if there is none.
    Ref<PendingCopy> last_on(const QueueState& queue) {
        const Lock held = lock();
        for (std::size_t i = pending_.size(); i-- > 0;) {
            if (pending_[i]->in_order_queue == &queue) return pending_[i];
        }
        return {};
    }

    /// Takes a transfer whose two commands are enqueued.
    void add(const Ref<PendingCopy>& pending) {
        {
            const Lock held = lock();
            pending->added = host_time();
            pending_.push_back(pending);
            ++waiting_;
        }
        wake();
    }

    /// Pinned memory for one pixel that nobody reads.
    char* spare() const noexcept { return spare_; }

private:
    using Lock = std::unique_lock<std::mutex>;
    static constexpr std::size_t no_lane = SIZE_MAX;

    /// The mutex is held for far less time than it takes to wake a thread that sleeps on it.
    Lock lock() noexcept {
        Lock held(mutex_, std::try_to_lock);
        for (int tries = 0; !held && tries < 1000; ++tries) static_cast<void>(held.try_lock());
        if (!held) held.lock();
        return held;
    }

    SpeedRecord& record_of(const HostCopy& copy, bool blocking) noexcept {
        const std::size_t size = copy.bytes() / StagingLimits::MiB;
        return records_[blocking ? 1 : 0][copy.to_device() ? 1 : 0][copy.is_range() ? 1 : 0][size < 2   ? 0
                                                                                             : size < 8 ? 1
                                                                                                        : 2];
    }

    /// Reserves a lane for a transfer of `bytes`, and prepares it. `held` is given up meanwhile.
    std::size_t take_lane(Lock& held, std::size_t bytes) noexcept {
        for (std::size_t i = 0; i < StagingLimits::lanes; ++i) {
            if (taken_[i]) continue;
            taken_[i] = true;  // For good, if it cannot be opened.
            if (lanes_[i].wants_preparing(bytes, limits_)) {
                held.unlock();
                lanes_[i].prepare(context_.get(), device_, limits_);
                held = lock();
                last_miss_ = host_time();
            }
            if (lanes_[i].is_open()) return i;
        }
        return no_lane;
    }

    /// Moves `copy` through a reserved lane, frees that, and records the time from `since` on. `held` is given up
    /// meanwhile.
    cl_int lead(Lock& held, std::size_t lane, const HostCopy& copy, bool blocking, std::int64_t since,
                const StagingRoute& route) noexcept {
        SpeedRecord& record = record_of(copy, blocking);
        const bool sampled = record.wants_sample();
        const std::size_t leaders_before = ++leaders_;
        held.unlock();
        wake();

        std::size_t sample = 0;
        const std::int64_t start = host_time();
        cl_int code = sampled ? move_unstaged(copy, sample, limits_.largest_sample, route) : CL_SUCCESS;
        const std::int64_t sample_time = host_time() - start;
        if (code == CL_SUCCESS && sample != copy.bytes())
            code = lanes_[lane].move(copy, sample, route, [this] { wake(); });
        const bool failed = code != CL_SUCCESS;
        // What has failed may be staging itself, so the plain call gets its chance.
        for (std::size_t done = 0; failed && done != copy.bytes();) {
            code = move_unstaged(copy, done, copy.bytes(), route);
            if (code != CL_SUCCESS) break;
        }
        const std::int64_t end = last_use_ = host_time();

        held = lock();
        // Transfers that run side by side share the helpers, but a plain call has its one thread to itself.
        const std::size_t sharing = leaders_ > leaders_before ? leaders_ : leaders_before;
        if (!failed && sampled) record.note_plain(static_cast<double>(sample_time) / static_cast<double>(sample));
        if (!failed && sample <= copy.bytes() / 2) {
            record.note_staged(static_cast<double>(end - since - sample_time) / static_cast<double>(sharing) /
                               static_cast<double>(copy.bytes() - sample));
        }
        --leaders_;
        taken_[lane] = false;
        return code;
    }

    /// Leads the oldest pending transfer whose turn has come. Returns false if there is none, or no lane for it.
    bool lead_pending() noexcept {
        // One thread asks at a time, and not so often that it holds up others in the driver.
        std::int64_t due = next_poll_.load();
        const std::int64_t now = host_time();
        if (waiting_.load() == 0 || now < due || !next_poll_.compare_exchange_strong(due, INT64_MAX)) return false;
        Lock held = lock();
        const Ref<PendingCopy>* const found = pending_.find_if([](const Ref<PendingCopy>& each) {
            return !each->started && (!each->previous || each->previous->ended) &&
                   status_of(each->turn->handle.get()) <= CL_COMPLETE;
        });
        const Ref<PendingCopy> pending = found != nullptr ? *found : Ref<PendingCopy>();
        if (pending) pending->started = true;
        next_poll_ = pending ? now : host_time() + 2 * StagingLimits::microsecond;
        const std::size_t lane = pending ? take_lane(held, pending->copy.bytes()) : no_lane;
        if (lane == no_lane) {
            if (pending) pending->started = false;
            last_miss_ = now;
            return false;
        }
        --waiting_;
        pending->previous = {};

        const auto unnoticed = [](cl_event) {};
        const HostCopy& copy = pending->copy;
        // No wait, which may flush the user's queue: rusticl locks that while another thread waits for it to finish.
        cl_event turn = pending->turn->handle.get();
        cl_int code = status_of(turn);
        if (code != CL_SUCCESS) {
            taken_[lane] = false;
            if (!pending->gate_may_fail_after_turn) code = CL_COMPLETE;
        } else {
            // The delay in noticing its turn counts against staging.
            const std::int64_t since = pending->added > last_miss_ ? pending->added : last_miss_;
            code = lead(held, lane, copy, false, since, {lanes_[lane].queue(), turn, unnoticed});
        }
        pending->ended = true;
        pending_.erase(pending_.find_if([&](const Ref<PendingCopy>& each) { return each.get() == pending.get(); }));
        held.unlock();
        pending->memory = {};
        pending->open_gate(code);  // The driver may run callbacks in here.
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

    /// Lets other work have the processor of thread `index`, from `now` on, and notes if that has kept it from a
    /// transfer.
    void yield(std::size_t index, std::int64_t now) noexcept {
        std::this_thread::yield();
        const std::int64_t back = host_time();
        if (back - now < Interruptions::shortest) return;
        const Lock held = lock();
        if (leaders_ != 0 || last_use_.load() > now) interruptions_.note(index, thread_count_, back);
    }

    /// The life of thread `index`.
    void serve(std::size_t index) noexcept {
        for (std::int64_t last_work = host_time();;) {
            bool worked = lead_pending();
            for (Lane& lane : lanes_) worked = lane.shared.help() || worked;
            const std::int64_t now = host_time();
            if (worked) last_work = now;
            if (now - last_work < StagingLimits::spin_time && !stopping_.load()) {
                if (!worked) yield(index, now);
                continue;
            }
            Lock held = lock();
            if (!pending_.empty() && !has_watcher_) {
                watch(held, now - last_work);
                continue;
            }
            if (stopping_.load()) return;
            has_sleepers_ = true;
            for (const std::uint64_t seen = wakings_; wakings_ == seen && !stopping_.load();) awoken_.wait(held);
            held.unlock();
            awoken_.notify_all();
            last_work = host_time();
        }
    }

    /// Pauses the one thread that stays awake for pending transfers. The delay is a small part of their wait so far.
    void watch(Lock& held, std::int64_t idle) noexcept {
        constexpr std::int64_t shortest = 60 * StagingLimits::microsecond, longest = 1000 * StagingLimits::microsecond;
        has_watcher_ = true;
        held.unlock();
        const std::int64_t pause = idle / 32 < longest ? idle / 32 : longest;
        pause < shortest ? std::this_thread::yield()
                         : std::this_thread::sleep_for(std::chrono::microseconds(pause / 1000));
        held = lock();
        has_watcher_ = false;
    }

    const StagingLimits limits_;
    const Handle<cl_context> context_;
    cl_device_id device_;
    Lane lanes_[StagingLimits::lanes];
    std::thread threads_[StagingLimits::most_threads];
    std::size_t thread_count_ = 0;
    char* spare_ = nullptr;  // That of the first lane, which cannot be asked while another thread prepares it.
    std::atomic<std::int64_t> last_use_{0}, next_poll_{0};
    std::atomic<std::size_t> waiting_{0};  // Pending transfers that have no lane yet.
    std::atomic<bool> has_sleepers_{false}, stopping_{false};
    std::condition_variable awoken_;

    std::mutex mutex_;  // Guards what follows.
    List<Ref<PendingCopy>> pending_;
    bool taken_[StagingLimits::lanes] = {};
    std::size_t leaders_ = 0;
    SpeedRecord records_[2][2][2][3];
    Interruptions interruptions_;
    std::int64_t last_miss_ = 0;  // When no pending transfer could last be started.
    std::uint64_t wakings_ = 0;
    bool has_watcher_ = false;
};

}  // namespace detail
CLWRAP_IMPL_END
