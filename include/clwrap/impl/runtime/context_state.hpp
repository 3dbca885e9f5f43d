#pragma once

#include <atomic>
#include <cstdio>
#include <mutex>
#include <vector>

#include "clwrap/impl/base/result.hpp"
#include "clwrap/impl/base/roster.hpp"
#include "clwrap/impl/runtime/fence.hpp"
#include "clwrap/impl/runtime/options.hpp"
#include "clwrap/impl/runtime/recorder.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

struct BuiltPrograms;
inline BuiltPrograms* new_built_programs();
/// Something to examine once its commands have ended.
struct DeferredCheck : Counted {
    virtual bool ready() const noexcept = 0;
    virtual void verify() = 0;
};

/// Everything that the objects of one context share. Nothing in here owns the context in turn.
class ContextState final : public Counted {
public:
    static constexpr const char* kind = "Context";

    const std::uint64_t serial = next_serial();
    Handle<cl_context> handle;
    std::vector<Device> devices;
    std::vector<Ref<QueueState>> default_queues;  // One for each device.
    ContextSettings settings;
    Log log;
    Ref<BuiltPrograms> built_programs = new_built_programs();
    void note_build(std::string_view t, std::int64_t s) { if (recorder) recorder->add_build(t, s); }
    Ref<Recorder> recorder;
    std::atomic<bool> print_profile{false};
    bool observed = false;  // There is a recorder, or there are guard zones: the one branch that they cost a launch.
    // With guard zones on: how many commands have begun and ended, which tells a launch whether it ran alone.
    std::atomic<std::uint64_t> commands_begun{0}, commands_ended{0};
    std::recursive_mutex gate_mutex;  // Recursive because setting a user event runs callbacks, which may enqueue.

    // Set on PoCL by the first user event. Another thread's command can slip in behind one that is being gated, and
    // must then have an event for Gates::behind.
    std::atomic<bool> wants_all_events{false};

    /// State of the memory layer, made on first use.
    enum Attachment { pool, staging_area, host_allocations, attachment_count };

    ContextState() = default;
    ~ContextState() override {
        roster().remove(this);
        ignore_exceptions([&] { close(); });
        for (Ref<Counted>& attachment : attachments_) attachment = {};
    }

    DeviceState& device(std::size_t index = 0) const { return Internals::state(devices[index]); }

    void note_user_event() { wants_all_events = device().is_pocl(); }

    template <class T>
    T& attachment(Attachment which) {
        const std::lock_guard<std::mutex> lock(mutex_);
        if (!attachments_[which]) attachments_[which] = new T(*this);
        return static_cast<T&>(*attachments_[which]);
    }

    /// The living contexts, so that a wrapped handle finds the state of its context.
    static Roster& roster() { return Roster::of<ContextState>(); }

    /// Adds a queue, and drops those that no user holds and whose work has ended.
    void add_queue(const Ref<QueueState>& queue) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (std::size_t i = queues_.size(); i-- > 0;) {
            QueueState& other = *queues_[i];
            if (!other.has_one_owner() || other.gated.load()) continue;
            if (other.may_be_busy() && !other.farewell) other.farewell = other.mark();
            if (other.may_be_busy() && (!other.farewell || status_of(other.farewell->handle.get()) > CL_COMPLETE))
                continue;
            queues_[i] = queues_.back();
            queues_.pop_back();
        }
        queues_.push_back(queue);
    }

    Ref<QueueState> find_queue(cl_command_queue native) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (const Ref<QueueState>& queue : queues_) {
            if (queue->handle.get() != native) continue;
            queue->farewell = {};
            return queue;
        }
        return {};
    }

    std::vector<Ref<QueueState>> queues() {
        const std::lock_guard<std::mutex> lock(mutex_);
        return queues_;
    }

    Fence fence() {
        Fence fence;
        for (const Ref<QueueState>& queue : queues()) fence.add(*queue);
        return fence;
    }

    /// Keeps `object` until every command enqueued so far has ended.
    void retire(const Ref<Counted>& object) {
        const Ref<Retired> entry = new Retired;
        entry->object = object;
        entry->fence = fence();
        {
            const std::lock_guard<std::mutex> lock(mutex_);
            retired_.emplace_back(entry.get());
            has_retired_ = true;
        }
        sweep();
    }

    /// Frees what was retired and is no longer in use.
    void sweep() {
        std::vector<Ref<Counted>> done;  // Outlives the lock, since destructors may come back here.
        const std::lock_guard<std::mutex> lock(mutex_);
        for (std::size_t i = retired_.size(); i-- > 0;) {
            if (!static_cast<Retired&>(*retired_[i]).fence.passed()) continue;
            done.push_back(retired_[i]);
            retired_[i] = retired_.back();
            retired_.pop_back();
        }
        has_retired_ = !retired_.empty();
    }

    void defer(DeferredCheck* check) {
        const std::lock_guard<std::mutex> lock(mutex_);
        checks_.emplace_back(check);
    }

    /// Frees what was retired, and runs the deferred checks that are ready. Called after each wait.
    void after_wait() {
        if (has_retired_.load()) sweep();
        if (settings.guard_zones) verify_ready_checks();
    }

    /// In a context with sleeping waits, sleeps until `queue` is idle, so that the driver's wait has nothing to spin
    /// on.
    void sleep_until_idle(QueueState& queue) const {
        if (!settings.sleeping_waits || !queue.may_be_busy()) return;
        if (const EventRef marker = queue.mark()) wait_for(marker->handle.get(), true);
    }

    void finish(QueueState& queue) {
        if (queue.gated.load()) pass_gates(queue);
        sleep_until_idle(queue);
        check(queue.finish(), "waiting for a queue to finish");
        after_wait();
    }

    /// Waits for all work that no user event holds up, and reports nothing. Returns whether all work has ended.
    bool drain() {
        if (inside_driver_callback() || driver_has_ended().load()) return false;
        bool ended = true;
        for (const Ref<QueueState>& queue : queues()) {
            if (!queue->may_be_busy()) continue;
            if (must_not_wait_for(*queue)) {
                finish_up_to_gates(*queue, settings.sleeping_waits);
                ended = false;
                continue;
            }
            sleep_until_idle(*queue);
            // A second try, since memory is about to be freed on the strength of this wait.
            if (queue->finish() != CL_SUCCESS) ended = queue->finish() == CL_SUCCESS && ended;
        }
        return ended;
    }

    /// Brings the timeline up to date, and prints the profile if that is wanted and has not been done.
    void report() {
        if (!recorder) return;
        recorder->harvest();
        if (print_profile.exchange(false))
            std::fputs(join({"clwrap profile of ", device().name, "\n", recorder->table()}).c_str(), stderr);
    }

private:
    struct Retired final : Counted {
        Ref<Counted> object;
        Fence fence;
    };

    void close() {
        if (!drain()) {
            // The device may still use these, and a leak is the lesser evil.
            for (const Ref<Counted>& entry : retired_) entry->acquire();
            for (const Ref<Counted>& check : checks_) check->acquire();
        }
        retired_.clear();
        checks_.clear();
        report();
    }

    void verify_ready_checks() {
        for (;;) {
            Ref<Counted> next;
            {
                const std::lock_guard<std::mutex> lock(mutex_);
                std::size_t i = 0;
                while (i < checks_.size() && !static_cast<DeferredCheck&>(*checks_[i]).ready()) ++i;
                if (i == checks_.size()) return;
                next = checks_[i];
                for (; i + 1 < checks_.size(); ++i) checks_[i] = checks_[i + 1];
                checks_.pop_back();
            }
            static_cast<DeferredCheck&>(*next).verify();
        }
    }

    std::atomic<bool> has_retired_{false};
    std::mutex mutex_;  // Guards what follows. Taken after gate_mutex.
    std::vector<Ref<QueueState>> queues_;
    std::vector<Ref<Counted>> retired_;
    std::vector<Ref<Counted>> checks_;
    Ref<Counted> attachments_[attachment_count];
};

}  // namespace detail
CLWRAP_NAMESPACE_END
