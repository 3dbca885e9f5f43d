#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "clwrap/impl/runtime/operation.hpp"
#include "clwrap/impl/runtime/user_events/blocked_command.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// The parameters that every clEnqueue... call shares.
struct Step {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event* waits;
    cl_event* event;
    cl_bool blocking;
};

/// An event that an operation waits for.
struct Wait {
    EventRef event;
    Ref<Blocker> blocker;   // The event's own, or null.
    Ref<QueueState> queue;  // Null if it is not known.
};

/// The driver's commands for one operation, which run one after another. It gives each its wait list, counts them, and
/// collects their events if anyone needs them.
class Steps {
public:
    /// Steps that are only enqueued. The caller holds `lock`, which is the context's, for as long as this lives.
    Steps(const Operation& operation, ContextLock& lock, const List<Wait>& waits, bool wants_events)
        : operation_(operation), context_(*operation.context), queue_(*operation.queue), lock_(&lock) {
        if (!waits.empty() || queue_.blocked.load()) begin(waits);
        if (wants_events || blocked_ || (queue_.out_of_order && (operation.launch == nullptr || queue_.blocked.load())))
            want_events();
    }

    /// Steps that block, and so run without the lock. They have nothing to wait for but their queue, and leave nothing
    /// pending, so they are not counted.
    explicit Steps(const Operation& operation)
        : operation_(operation), context_(*operation.context), queue_(*operation.queue) {
        const Quirks& quirks = queue_.device->quirks;
        const bool writes = operation.kind == Operation::Kind::transfer && operation.uses[0].writes;
        awaits_steps_ = quirks.blocking_calls_return_early || (writes && quirks.blocking_write_returns_early);
        ends_earlier_commands_ = !queue_.out_of_order && (!writes || awaits_steps_);
        if (awaits_steps_ || !context_.observers.empty()) want_events();
    }

    Steps(const Steps&) = delete;
    Steps& operator=(const Steps&) = delete;

    ContextState& context() const noexcept { return context_; }
    QueueState& queue() const noexcept { return queue_; }

    /// Whether each step has ended when add() returns. Otherwise nothing may wait, since the context's lock is held.
    bool may_block() const noexcept { return lock_ == nullptr; }

    /// Whether a user event holds the operation up.
    bool is_blocked() const noexcept { return blocked_.has_value(); }

    /// Makes one driver call through `call`, and returns its code. It throws only before that call.
    cl_int add(FunctionRef<cl_int(const Step&)> call) {
        if (has_lost_track_) return CL_OUT_OF_HOST_MEMORY;
        const EventRef event = next_event();
        cl_command_queue target = blocked_                  ? blocked_->queue()
                                  : other_queue_ != nullptr ? other_queue_
                                                            : queue_.handle.get();
        Handle<cl_event> made;
        const cl_int code =
            call({target, static_cast<cl_uint>(waits_.size()), waits_.empty() ? nullptr : waits_.data(),
                  event ? made.receiver() : nullptr, static_cast<cl_bool>(may_block() ? CL_TRUE : CL_FALSE)});
        if (code != CL_SUCCESS) return code;
        waits_.clear();
        if (event) event->handle = std::move(made);
        if (event) note_event(event);
        if (may_block()) return end_blocking_step();
        position_ = queue_.progress->advance();
        has_lost_track_ = event && !ignore_exceptions([&] { track_step(event); });
        return code;
    }

    /// add() for a function of the driver's that takes a queue, `arguments`, a wait list and an event.
    template <class Function, class... Arguments>
    cl_int enqueue(Function* function, Arguments... arguments) {
        return add([&](const Step& step) {
            return function(step.queue, arguments..., step.wait_count, step.waits, step.event);
        });
    }

    /// Adds a marker, which takes the wait list.
    cl_int add_marker() { return enqueue(driver().EnqueueMarkerWithWaitList); }

    /// Has the steps that `add_steps` adds run on `other`, an in-order queue, while two markers keep their place in the
    /// operation's own. The operation must not be blocked.
    cl_int add_on(cl_command_queue other, FunctionRef<cl_int()> add_steps) {
        CLWRAP_ASSERT(!blocked_);
        want_events();
        waits_.reserve(1);
        cl_int code = add_marker();
        if (code == CL_SUCCESS) code = queue_.flush();
        if (code != CL_SUCCESS) return code;
        waits_.assign(1, last_->handle.get());
        other_queue_ = other;
        // However `add_steps` ends, the operation's own queue must follow what it has enqueued.
        const OnExit return_to_own_queue([&] {
            other_queue_ = nullptr;
            waits_.assign(1, last_->handle.get());
            bool is_marked = false;
            ignore_exceptions([&] { is_marked = driver().Flush(other) == CL_SUCCESS && add_marker() == CL_SUCCESS; });
            if (!is_marked) driver().Finish(other);
        });
        return add_steps();
    }

    /// Lets other code enqueue on the operation's queue, which runs in order, after the steps so far. `use_queue` runs
    /// without the lock, and so may wait for the device or call clwrap. It must not throw, and a further step must
    /// follow.
    void lend_queue(FunctionRef<void(cl_command_queue)> use_queue) {
        CLWRAP_ASSERT(!queue_.out_of_order);
        const Ref<Blocker> blocker = blocked_ ? blocked_->blocker() : Ref<Blocker>();
        blocked_.reset();
        waits_.clear();
        ++queue_.lent;
        lock_->unlock();
        use_queue(queue_.handle.get());
        *lock_ = context_.user_events->lock();
        --queue_.lent;
        position_ = queue_.progress->advance();
        last_ = {};  // It no longer stands for all that the operation has enqueued.
        if (blocker && blocker->status() < 0) failed_blocker_ = blocker;
        if (queue_.blocked.load()) begin({});
    }

    /// Has the steps from here on make events. The memory for two is taken now, so that a lack of it stops no operation
    /// half-way.
    void want_events() {
        if (spare_events_[0]) return;
        for (EventRef& event : spare_events_) event = new NativeEvent;
        if (queue_.out_of_order) waits_.reserve(1);
    }

    /// For a command that was enqueued past add(), and has ended by the time that the operation returns.
    void show_to_observers(cl_event native) noexcept {
        if (context_.observers.empty()) return;
        ignore_exceptions([&] {
            const EventRef event = new NativeEvent;
            event->handle = retained(native);
            note_event(event);
        });
    }

    const EventRef& first_event() const noexcept { return first_; }
    const EventRef& last_event() const noexcept { return last_; }

    /// Of the last step in its queue; 0 if none has been counted.
    std::uint64_t position() const noexcept { return position_; }

    /// What holds the operation up, or has made it fail; null for neither.
    Ref<Blocker> blocker() const noexcept {
        return blocked_ && !failed_blocker_ ? blocked_->blocker() : failed_blocker_;
    }

private:
    void note_event(const EventRef& event) noexcept {
        if (!first_) first_ = event;
        last_ = event;
    }

    /// Makes the first wait list, and finds out whether the operation is blocked.
    void begin(const List<Wait>& waits) {
        bool may_be_blocked = queue_.blocked.load();
        for (const Wait& wait : waits) {
            if (wait.queue && wait.queue.get() != &queue_) flush_queue(context_, *wait.queue);
            waits_.push_back(wait.event->handle.get());
            may_be_blocked = may_be_blocked || wait.blocker;
        }
        if (!may_be_blocked) return;
        blocked_.emplace(*context_.user_events, queue_);
        for (const Wait& wait : waits) blocked_->wait_for(wait.event->handle.get(), wait.blocker);
        using Kind = BlockedCommand::Kind;
        const Kind kind = operation_.kind == Operation::Kind::barrier                         ? Kind::barrier
                          : operation_.kind == Operation::Kind::marker || operation_.is_empty ? Kind::marker
                                                                                              : Kind::work;
        if (!blocked_->begin(kind, waits_)) blocked_.reset();
    }

    /// Where the next step's event goes; null if it needs none. That of a later step serves again, unless it is shared.
    EventRef next_event() {
        if (!spare_events_[0] || !first_) return spare_events_[0];
        EventRef& later = spare_events_[1];
        const bool was_last = later.get() == last_.get();
        if (was_last) last_ = {};
        const bool is_free = later->has_one_owner();
        if (was_last) last_ = later;
        if (!is_free) later = new NativeEvent;
        return later;
    }

    /// Has the next step follow this one, and tells UserEvents of it.
    void track_step(const EventRef& event) {
        if (queue_.out_of_order) waits_.push_back(event->handle.get());
        if (blocked_) {
            blocked_->add_step(event, waits_);
        } else if (queue_.blocked.load()) {
            context_.user_events->note_step_beside_blocked(queue_, event);
        }
    }

    cl_int end_blocking_step() noexcept {
        const cl_int code = awaits_steps_ ? wait_for(last_->handle.get(), false) : CL_SUCCESS;
        if (code == CL_SUCCESS && ends_earlier_commands_) queue_.progress->note_passed(position_before_);
        return code;
    }

    const Operation& operation_;
    ContextState& context_;
    QueueState& queue_;
    ContextLock* const lock_ = nullptr;
    cl_command_queue other_queue_ = nullptr;  // During add_on().
    std::optional<BlockedCommand> blocked_;
    Ref<Blocker> failed_blocker_;
    List<cl_event> waits_;
    EventRef spare_events_[2], first_, last_;
    std::uint64_t position_ = 0;
    bool has_lost_track_ = false;  // A step is enqueued, but what a further one needs could not be made.

    // For steps that block.
    const std::uint64_t position_before_ = queue_.progress->last();
    bool awaits_steps_ = false;           // The driver's own blocking is not to be trusted.
    bool ends_earlier_commands_ = false;  // When a step returns, the earlier commands of the queue have ended too.
};

}  // namespace detail
CLWRAP_COMMAND_END
