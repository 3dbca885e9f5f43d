#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "clwrap/runtime/event.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Where a command goes, and what it waits for.
struct Placement {
    Ref<ContextState> context;  // Of the queue.
    Ref<QueueState> queue;      // Null for the default one.
    std::vector<Event> waits;
};

inline QueueState& queue_for(ContextState& context, const Placement& placement) {
    if (!placement.queue) return *context.default_queues.front();
    if (placement.context.get() != &context)
        refuse(CL_INVALID_CONTEXT, {"the queue given to on() belongs to another context"});
    return *placement.queue;
}

/// One operation of clwrap's, made of one or more of the driver's commands that run one after another.
///
/// Each step passes queue(), wait_count(), wait_list() and event() to the driver, and its code to step().
class Command {
public:
    enum class Mode {
        silent,    // Enqueued, and the caller needs no event.
        tracked,   // Enqueued, and the caller takes event_state().
        blocking,  // The steps block. Waits happen on the host first, since PoCL 3.1 hangs on a failed one.
    };

    CLWRAP_NOINLINE Command(ContextState& context, const Placement& placement, Mode mode)
        : context_(context), queue_(queue_for(context, placement)) {
        for (const Event& event : placement.waits) {
            const EventState& state = Internals::state(event);
            if (state.context.get() != &context)
                refuse(CL_INVALID_CONTEXT, {"an event given to after() belongs to another context"});
        }
        if (mode == Mode::blocking) {
            wait_on_host(placement);
        } else if (!placement.waits.empty() || queue_.gated.load()) {
            collect_waits(placement);
        }
        recorded_ = context.recorder && queue_.profiling;
        wants_events_ = mode == Mode::tracked || recorded_ || queue_.out_of_order || !gates_.empty();
        if (recorded_) enqueued_ = host_time();
        if (context.settings.guard_zones) ++context.commands_begun;
    }
    CLWRAP_NOINLINE ~Command() {
        if (context_.settings.guard_zones) ++context_.commands_ended;
    }

    ContextState& context() const noexcept { return context_; }
    QueueState& queue_state() const noexcept { return queue_; }
    cl_command_queue queue() const noexcept { return queue_.handle.get(); }
    cl_uint wait_count() const noexcept { return static_cast<cl_uint>(waits_.size()); }
    const cl_event* wait_list() const noexcept { return waits_.empty() ? nullptr : waits_.data(); }
    CLWRAP_NOINLINE cl_event* event() {
        if (!wants_events_) return nullptr;
        next_ = new SharedEvent;
        return next_->handle.receiver();
    }

    /// Takes note of a step, and returns its code.
    CLWRAP_NOINLINE cl_int step(cl_int code) {
        if (code != CL_SUCCESS) return code;
        queue_.note_submitted();
        ++steps_;
        waits_.clear();
        if (!next_) return code;
        note_events(next_, next_);
        if (queue_.out_of_order) waits_.push_back(last_->handle.get());
        if (!gates_.empty()) {
            add_open_gates(queue_.gates, gates_);
            queue_.behind_gates.push_back(last_);
            queue_.gated = true;
        }
        return code;
    }

    /// For steps that were enqueued past step(), and have ended.
    void note_events(const EventRef& first, const EventRef& last) {
        if (!first_) first_ = first;
        last_ = last;
    }

    /// After a blocking read: on an in-order queue, all that was enqueued before the command has ended with it.
    void note_completed() noexcept {
        if (!queue_.out_of_order)
            queue_.note_completed(submitted_before_ +
                                  (steps_ == 1 && queue_.submitted.load() == submitted_before_ + 1 ? 1 : 0));
    }

    const EventRef& last_event() const noexcept { return last_; }
    /// For a marker or barrier, before its step: without a wait list it waits for all of its queue.
    CLWRAP_COLD void synchronise(bool is_barrier) {
        if (!gate_lock_) return;
        if (waits_.empty()) add_open_gates(gates_, queue_.gates);
        if (is_barrier) add_open_gates(queue_.barrier_gates, gates_);
    }

    /// Leaves the steps so far out of the command's duration.
    void restart_clock() noexcept { first_ = {}; }
    bool is_gated() const noexcept { return !gates_.empty(); }

    /// A step that only waits, for an operation with nothing to do.
    CLWRAP_COLD void step_nothing() {
        does_nothing_ = true;
        if (wants_events_ || !waits_.empty())
            check(step(driver().EnqueueMarkerWithWaitList(queue(), wait_count(), wait_list(), event())),
                  "enqueueing a marker");
    }

    bool recorded() const noexcept { return recorded_ && last_ && !does_nothing_; }

    void record_transfer(const char* name, std::size_t bytes) {
        if (recorded()) record(Activity::transfer, name, bytes, {"\"bytes\":", bytes});
    }

    CLWRAP_COLD void record(Activity activity, std::string_view name, std::size_t bytes, Pieces details) {
        const Ref<Record> entry = new Record;
        entry->activity = activity;
        entry->name = name;
        entry->details = join(details);
        entry->bytes = bytes;
        entry->enqueued = enqueued_;
        entry->queue = &queue_;
        entry->first = first_;
        entry->last = last_;
        const Ref<Record> backlog = context_.recorder->add(entry.get());
        if (backlog && !context_.must_not_wait_for(*backlog->queue)) wait_for(backlog->last->handle.get(), false);
    }

    /// The event of all steps so far, in Mode::tracked.
    CLWRAP_NOINLINE Ref<EventState> event_state() const {
        Ref<EventState> state = new EventState;
        state->context = &context_;
        state->queue = &queue_;
        state->first = first_;
        state->last = last_;
        state->gates = gates_;
        state->does_nothing = does_nothing_;
        return state;
    }
    Event result() const { return Internals::make<Event>(event_state()); }

private:
    CLWRAP_NOINLINE void wait_on_host(const Placement& placement) {
        for (const Event& event : placement.waits) {
            const cl_int code = Internals::state(event).wait();
            if (code != CL_SUCCESS) ContextState::fail_after_event(code);
        }
        if (queue_.out_of_order) return wait_for_barriers();
        if (queue_.gated.load()) context_.pass_gates(queue_);
        context_.sleep_until_idle(queue_);
    }

    CLWRAP_COLD void wait_for_barriers() {
        std::vector<EventRef> gates;
        {
            const std::lock_guard<std::recursive_mutex> lock(context_.gate_mutex);
            if (queue_.gated.load()) add_open_gates(gates, queue_.barrier_gates);
        }
        for (const EventRef& gate : gates) {
            const cl_int code = wait_for(gate->handle.get(), true);
            if (code != CL_SUCCESS) ContextState::fail_after_event(code);
        }
    }

    CLWRAP_NOINLINE void collect_waits(const Placement& placement) {
        bool gated = queue_.gated.load();
        for (const Event& event : placement.waits) {
            const EventState& state = Internals::state(event);
            if (state.queue.get() != &queue_) state.flush();
            gated = gated || !state.gates.empty();
        }
        // Held until the last step, so that no user event fails between the test below and the enqueue.
        if (gated) gate_lock_ = std::unique_lock<std::recursive_mutex>(context_.gate_mutex);
        for (const Event& event : placement.waits) {
            const EventState& state = Internals::state(event);
            const cl_int status = state.status();
            if (status < 0) ContextState::fail_after_event(status);
            waits_.push_back(state.native());
            add_open_gates(gates_, state.gates);
        }
        if (!gated) return;
        if (queue_.settle_gates()) {
            add_open_gates(gates_, queue_.out_of_order ? queue_.barrier_gates : queue_.gates);
        } else if (!gates_.empty()) {
            queue_.before_gates = queue_.mark();
        }
    }

    ContextState& context_;
    QueueState& queue_;
    std::unique_lock<std::recursive_mutex> gate_lock_;
    std::vector<cl_event> waits_;
    std::vector<EventRef> gates_;
    EventRef first_, last_, next_;
    const std::uint64_t submitted_before_ = queue_.submitted.load();
    std::size_t steps_ = 0;
    std::int64_t enqueued_ = 0;
    bool wants_events_ = false;
    bool recorded_ = false;
    bool does_nothing_ = false;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
