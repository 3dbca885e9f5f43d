#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "clwrap/impl/runtime/event.hpp"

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
        throw_argument_error(CL_INVALID_CONTEXT, {"the queue given to on() belongs to another context"});
    return *placement.queue;
}

/// Refuses a placement in which no command could run.
inline void check_placement(ContextState& context, const Placement& placement) {
    queue_for(context, placement);
    for (const Event& event : placement.waits) {
        const EventState& state = Internals::state(event);
        if (state.context.get() != &context)
            throw_argument_error(CL_INVALID_CONTEXT, {"an event given to after() belongs to another context"});
        const cl_int status = state.status();
        if (status < 0) fail_after_event(status);
    }
}

/// Waits for the events and user events that a blocking command so placed would wait for.
inline void wait_on_host(ContextState& context, const Placement& placement) {
    check_placement(context, placement);
    QueueState& queue = queue_for(context, placement);
    for (const Event& event : placement.waits) {
        const cl_int code = Internals::state(event).wait();
        if (code != CL_SUCCESS) fail_after_event(code);
    }
    if (queue.gated.load()) (queue.out_of_order ? pass_barrier_gates : pass_gates)(queue);
    if (!queue.out_of_order) context.sleep_until_idle(queue);
}

/// One operation of clwrap's, made of one or more of the driver's commands that run one after another.
///
/// Each step passes queue(), wait_count(), wait_list() and event() to the driver, and its code to step().
class Command {
public:
    enum class Mode {
        silent,    // Enqueued, and the caller needs no event.
        blocking,  // The steps block. Waits happen on the host first, since PoCL 3.1 hangs on a failed one.
        tracked,   // Enqueued, and the caller takes event_state().
        marker,    // Tracked, and the one step is a marker.
        barrier,   // Tracked, and the one step is a barrier.
    };

    Command(ContextState& context, const Placement& placement, Mode mode)
        : context_(context), queue_(queue_for(context, placement)) {
        if (mode == Mode::blocking) {
            wait_on_host(context, placement);
        } else if (!placement.waits.empty() || queue_.gated.load()) {
            collect_waits(placement, mode);
        }
        recorded_ = context.recorder && queue_.profiling;
        awaits_steps_ = mode == Mode::blocking && queue_.returns_early;
        wants_events_ = awaits_steps_ || mode >= Mode::tracked || recorded_ || queue_.out_of_order || !gates_.empty() ||
                        context.wants_all_events.load();
        if (recorded_) enqueued_ = host_time();
        if (context.settings.guard_zones) ++context.commands_begun;
    }
    ~Command() {
        // Not in step(), which may run under a kernel's mutex.
        if (!ungated_steps_.empty()) ignore_exceptions([&] { hold_if_overtaken(queue_, ungated_steps_); });
        if (context_.settings.guard_zones) ++context_.commands_ended;
    }

    ContextState& context() const noexcept { return context_; }
    QueueState& queue_state() const noexcept { return queue_; }
    cl_command_queue queue() const noexcept { return native_queue_; }
    cl_uint wait_count() const noexcept { return static_cast<cl_uint>(waits_.size()); }
    const cl_event* wait_list() const noexcept { return waits_.empty() ? nullptr : waits_.data(); }
    cl_event* event() {
        if (!wants_events_) return nullptr;
        next_ = new SharedEvent;
        return next_->handle.receiver();
    }

    /// Takes note of a step, and returns its code.
    cl_int step(cl_int code) {
        if (code != CL_SUCCESS) return code;
        queue_.note_submitted();
        ++steps_;
        waits_.clear();
        if (!next_) return code;
        note_events(next_, next_);
        if (queue_.out_of_order) waits_.push_back(last_->handle.get());
        if (!gates_.empty()) {
            follow_gated_step();
        } else if (context_.wants_all_events.load()) {
            ungated_steps_.push_back(last_);
            if (status_of(last_->handle.get()) < 0) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        }
        return awaits_steps_ ? wait_for(last_->handle.get(), false) : code;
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
    /// Leaves the steps so far out of the command's duration.
    void restart_clock() noexcept { first_ = {}; }
    bool is_gated() const noexcept { return !gates_.empty(); }

    /// A step that only waits, for an operation with nothing to do.
    void step_nothing() {
        does_nothing_ = true;
        if (wants_events_ || !waits_.empty())
            check(step(driver().EnqueueMarkerWithWaitList(queue(), wait_count(), wait_list(), event())),
                  "enqueueing a marker");
    }

    bool recorded() const noexcept { return recorded_ && last_ && !does_nothing_; }

    void record_transfer(const char* name, std::size_t bytes) {
        if (recorded()) record(Activity::transfer, name, bytes, {"\"bytes\":", bytes});
    }

    void record(Activity activity, std::string_view name, std::size_t bytes, Pieces details) {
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
        if (backlog && !must_not_wait_for(*backlog->queue)) wait_for(backlog->last->handle.get(), false);
    }

    /// The event of all steps so far, in Mode::tracked.
    Ref<EventState> event_state() const {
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
    void collect_waits(const Placement& placement, Mode mode) {
        bool gated = queue_.gated.load();
        for (const Event& event : placement.waits) {
            const EventState& state = Internals::state(event);
            if (state.queue.get() != &queue_) state.flush();
            gated = gated || !state.gates.empty();
        }
        // Held until the last step, so that no user event fails between the check below and the enqueue.
        if (gated) gate_lock_ = GateLock(context_.gate_mutex);
        check_placement(context_, placement);
        for (const Event& event : placement.waits) {
            waits_.push_back(Internals::state(event).native());
            add_shut_gates(gates_, Internals::state(event).gates);
        }
        if (!gated) return;
        if (settle_gates(queue_)) {
            add_shut_gates(gates_, queue_.out_of_order ? queue_.gates.of_barriers : queue_.gates.shut);
        } else if (!gates_.empty()) {
            queue_.gates.before = queue_.mark();
        }
        // Without a list these wait for all of their queue, and PoCL's markers do so with one too.
        if (mode >= Mode::marker && (waits_.empty() || (mode == Mode::marker && queue_.device->is_pocl())))
            add_shut_gates(gates_, queue_.gates.shut);
        if (mode == Mode::barrier) add_shut_gates(queue_.gates.of_barriers, gates_);
        if (!gates_.empty()) prepare_for_failure(mode);
    }

    void follow_gated_step() {
        hold_up(queue_, last_, gates_);
        add_echoes(waits_, gates_);
        if (native_queue_ == queue_.handle.get()) return;
        detour_->rejoin();
        waits_.assign(1, detour_->verdict());
    }

    void prepare_for_failure(Mode mode) {
        queue_.gated = true;  // Before the first step; see hold_if_overtaken().
        cl_context context = context_.handle.get();
        make_echoes(context, queue_, gates_);
        if (mode < Mode::marker || queue_.marker_may_wait_for_more(waits_)) add_echoes(waits_, gates_);
        if (!queue_.device->is_intel_cpu()) return;
        detour_ = new Detour(context, queue_, waits_);
        if (mode >= Mode::marker) {
            // These have no work to skip, and their gates tell whoever waits for them of a failure.
            if (!waits_.empty()) waits_.assign(1, detour_->waited());
            return;
        }
        native_queue_ = detour_->leave(context, gates_);
        waits_.assign(1, detour_->verdict());
    }

    ContextState& context_;
    QueueState& queue_;
    cl_command_queue native_queue_ = queue_.handle.get();
    GateLock gate_lock_;
    std::vector<cl_event> waits_;
    std::vector<EventRef> gates_;
    std::vector<EventRef> ungated_steps_;
    Ref<Detour> detour_;
    EventRef first_, last_, next_;
    const std::uint64_t submitted_before_ = queue_.submitted.load();
    std::size_t steps_ = 0;
    std::int64_t enqueued_ = 0;
    bool wants_events_ = false;
    bool awaits_steps_ = false;
    bool recorded_ = false;
    bool does_nothing_ = false;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
