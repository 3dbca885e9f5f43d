#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "clwrap/impl/runtime/operation.hpp"
#include "clwrap/impl/runtime/user_events/blocked_command.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The parameters that every clEnqueue... call shares.
struct Step {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event* waits;
    cl_event* event;
    cl_bool blocking;
};

/// The driver's commands for one operation, which run one after another. It gives each its wait list, and collects
/// their events if anyone needs them.
class Steps {
public:
    explicit Steps(const Operation& operation)
        : context_(*operation.context),
          queue_(*operation.queue),
          blocking_(operation.mode == Operation::Mode::blocking),
          is_untracked_(operation.is_untracked),
          series_(operation.series) {
        const Quirks& quirks = queue_.device->quirks;
        if (blocking_) {
            const bool writes =
                operation.kind == Operation::Kind::transfer && !operation.uses.empty() && operation.uses[0].writes;
            awaits_steps_ = quirks.blocking_calls_return_early || (writes && quirks.blocking_write_returns_early);
            ends_queue_so_far_ = !writes || awaits_steps_;
        } else if (!operation.waits.empty() || queue_.blocked.load()) {
            collect_waits(operation);
        }
        wants_events_ = awaits_steps_ || operation.mode == Operation::Mode::tracked || blocked_ ||
                        context_.launches_need_events.load() ||
                        (queue_.out_of_order && (operation.kind != Operation::Kind::launch || queue_.blocked.load()));
    }
    Steps(const Steps&) = delete;
    Steps& operator=(const Steps&) = delete;

    // Not in add(), which may run under a kernel's mutex.
    ~Steps() {
        if (!unblocked_steps_.empty())
            ignore_exceptions([&] { context_.user_events->note_steps_beside_blocked(queue_, unblocked_steps_); });
    }

    ContextState& context() const noexcept { return context_; }
    QueueState& queue() const noexcept { return queue_; }

    /// Makes one driver call through `call`, and returns its code.
    cl_int add(FunctionRef<cl_int(const Step&)> call) {
        const EventRef event = wants_events_ ? new NativeEvent : nullptr;
        const cl_int code =
            call({blocked_                  ? blocked_->queue()
                  : other_queue_ != nullptr ? other_queue_
                                            : queue_.handle.get(),
                  static_cast<cl_uint>(waits_.size()), waits_.empty() ? nullptr : waits_.data(),
                  event ? event->handle.receiver() : nullptr, static_cast<cl_bool>(blocking_ ? CL_TRUE : CL_FALSE)});
        if (code != CL_SUCCESS) return code;
        position_ = queue_.note_submitted();
        ++count_;
        waits_.clear();
        if (!event) return code;
        note_event(event);
        if (queue_.out_of_order) waits_.push_back(event->handle.get());
        if (blocked_) {
            blocked_->add_step(event, waits_);
        } else if (context_.user_events->wants_steps_of(queue_)) {
            unblocked_steps_.push_back(event);
            if (status_of(event->handle.get()) < 0) return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
        }
        return awaits_steps_ ? wait_for(event->handle.get(), false) : code;
    }

    /// Adds a marker, which takes the wait list.
    cl_int add_marker() {
        return add([](const Step& step) {
            return driver().EnqueueMarkerWithWaitList(step.queue, step.wait_count, step.waits, step.event);
        });
    }

    /// Has the steps that `add_steps` adds run on `other`, an in-order queue, while two markers keep their place in the
    /// operation's own. The operation must not be blocked.
    cl_int add_on(cl_command_queue other, FunctionRef<cl_int()> add_steps) {
        CLWRAP_ASSERT(!blocked_);
        want_events();
        cl_int code = add_marker();
        if (code == CL_SUCCESS) code = queue_.flush();
        if (code != CL_SUCCESS) return code;
        waits_ = {last_->handle.get()};
        other_queue_ = other;
        code = add_steps();
        other_queue_ = nullptr;
        if (code != CL_SUCCESS) return code;
        waits_ = {last_->handle.get()};
        if (driver().Flush(other) != CL_SUCCESS || add_marker() != CL_SUCCESS)
            check(driver().Finish(other), "waiting for a timed launch");
        return CL_SUCCESS;
    }

    /// Whether a user event holds the operation up.
    bool is_blocked() const noexcept { return blocked_.has_value(); }
    /// See Operation::is_untracked.
    bool is_untracked() const noexcept { return is_untracked_ || queue_.manual_order; }
    /// See Operation::series.
    std::uint64_t series() const noexcept { return series_; }

    /// Has the steps from here on make events.
    void want_events() noexcept { wants_events_ = true; }

    /// For a command that was enqueued past add(), and has ended by the time that the operation returns.
    void note_event(const EventRef& event) {
        if (!first_) first_ = event;
        last_ = event;
    }

    const EventRef& first_event() const noexcept { return first_; }
    const EventRef& last_event() const noexcept { return last_; }
    /// Of the last step in its queue.
    std::uint64_t position() const noexcept { return position_; }

    /// After the last step. Returns the event of them all, if the operation needs one.
    Ref<EventState> finish(const Operation& operation) {
        // When the last step has ended, so have the first `ended_with_steps` commands of an in-order queue. If another
        // thread has enqueued meanwhile, its count and the driver's order may disagree, so only those from before this
        // operation are certain.
        const bool was_alone = position_ == submitted_before_ + count_;
        const std::uint64_t ended_with_steps = queue_.out_of_order ? 0 : was_alone ? position_ : submitted_before_;
        if (ends_queue_so_far_ && count_ != 0) queue_.note_completed(ended_with_steps);
        if (!last_ || (operation.mode != Operation::Mode::tracked && !blocked_ && context_.observers.empty()))
            return {};
        Ref<EventState> event = new EventState;
        event->context = &context_;
        event->queue = &queue_;
        event->position = blocked_ ? 0 : ended_with_steps;
        event->first = first_;
        event->last = last_;
        event->blocker = blocked_ ? blocked_->blocker() : Ref<Blocker>();
        event->does_nothing = operation.is_empty;
        return event;
    }

private:
    void collect_waits(const Operation& operation) {
        check_waits(context_, operation.waits);
        bool may_be_blocked = queue_.blocked.load();
        Blockers blockers;
        for (const Event& event : operation.waits) {
            const EventState& state = Internals::state(event);
            if (state.queue.get() != &queue_) state.flush();
            waits_.push_back(state.native());
            blockers.push_back(state.blocker);
            may_be_blocked = may_be_blocked || blockers.back();
        }
        if (!may_be_blocked) return;
        blocked_.emplace(*context_.user_events, queue_);
        for (std::size_t i = 0; i < waits_.size(); ++i) blocked_->wait_for(waits_[i], blockers[i]);
        using Kind = BlockedCommand::Kind;
        const Kind kind = operation.kind == Operation::Kind::barrier                        ? Kind::barrier
                          : operation.kind == Operation::Kind::marker || operation.is_empty ? Kind::marker
                                                                                            : Kind::work;
        if (!blocked_->begin(kind, waits_)) blocked_.reset();
    }

    ContextState& context_;
    QueueState& queue_;
    const bool blocking_, is_untracked_;
    const std::uint64_t series_;
    cl_command_queue other_queue_ = nullptr;  // During add_on().
    bool awaits_steps_ = false;               // The driver's own blocking is not to be trusted.

    // When a step returns, it and all earlier commands of an in-order queue have ended.
    bool ends_queue_so_far_ = false;
    bool wants_events_ = false;
    std::optional<BlockedCommand> blocked_;
    List<cl_event> waits_;
    List<EventRef> unblocked_steps_;
    EventRef first_, last_;
    const std::uint64_t submitted_before_ = queue_.submitted.load();
    std::uint64_t position_ = 0, count_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
