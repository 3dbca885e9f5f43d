#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <thread>
#include <utility>

#include "clwrap/impl/base/few.hpp"
#include "clwrap/impl/ordering/conflicts.hpp"
#include "clwrap/impl/runtime/submit.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// The accesses of one operation.
struct OperationAccesses : Few<TableAccess> {
    explicit OperationAccesses(const Operation& operation)
        : Few(operation.uses.size() + operation.shared_memory.size() + 1) {
        if (operation.is_empty) return;
        DataOrder& order = *operation.context->data_order;
        for (const MemoryUse& use : operation.uses) {
            if (!is_empty(use.region)) push_back(order.access_of(use));
        }
        for (const HostUse& use : operation.shared_memory) push_back(order.access_of(use));
        // Only a launch has variables, and only a transfer has a host range.
        if (operation.variables != nullptr) push_back(order.access_of(*operation.variables));
        if (!is_empty(operation.host.region)) push_back(order.access_of(operation.host));
    }
};

/// Hands one operation to the driver, after the earlier commands that touch the same bytes, and records it for later
/// ones. This is the place that makes one call one command.
///
/// An operation is enqueued under the context's lock, so no other thread's command comes between its steps. A blocking
/// one then gives up the lock and waits for its event. Where it gains by blocking in the driver instead, it runs
/// without the lock as a RunningCall.
class OrderedCall {
public:
    explicit OrderedCall(const Operation& operation)
        : operation_(operation),
          context_(*operation.context),
          queue_(*operation.queue),
          order_(*context_.data_order),
          is_blocking_(operation.mode == Operation::Mode::blocking),
          access_list_(operation) {}

    /// Returns the driver's code. After a failure the call may be made again.
    cl_int run(Ref<EventState>& event) {
        // A staged transfer keeps its bytes from other threads, and so should not have to wait for its queue meanwhile.
        const bool is_staged = is_blocking_ && operation_.blocking == Operation::Blocking::staged;
        if (is_staged && !queue_.out_of_order && queue_.may_be_busy()) {
            const cl_int code = wait_for_unblocked_commands(context_, queue_);
            if (code != CL_SUCCESS) return code;
        }
        ContextLock lock = context_.user_events->lock();
        note_queue_in_use(context_, queue_);
        wait_for_turn(lock);
        for (const TableAccess& each : accesses_) {
            if (each.use != nullptr) refuse_if_mapped(operation_, *each.use);
        }
        const OnExit leave([&] {
            if (!lock) lock.lock();
            if (call_.serial != 0)
                order_.running_calls.erase_if([&](const RunningCall* each) { return each == &call_; });
            const List<std::string> lines = std::move(context_.debug_lines);
            lock.unlock();
            for (const std::string& line : lines) context_.log.write(LogLevel::debug, {line});
        });
        return may_block_in_driver() ? run_blocking(lock, event) : enqueue(lock, event);
    }

    /// Whether it has left steps pending.
    bool has_enqueued() const noexcept { return has_enqueued_; }

private:
    /// Waits on the host for what the driver cannot be told to wait for. On return `conflicts_` is up to date.
    void wait_for_turn(ContextLock& lock) {
        // Calls that have waited for a lent queue go first, or a loop of run_native() could keep them waiting for ever.
        for (Pauses pauses;
             operation_.kind == Operation::Kind::native && order_.waiting_calls != 0 && order_.running_calls.empty();) {
            lock.unlock();
            pauses.sleep();
            lock.lock();
        }
        for (bool has_awaited_conflicts = !is_blocking_;;) {
            if (await_host_range(lock)) continue;
            if (RunningCall* const call = order_.call_on_same_bytes(accesses_, &queue_)) {
                wait_for_call(context_, lock, call);
                continue;
            }
            conflicts_ = find_conflicts(context_, accesses_, &queue_, AccessTable::Own::if_out_of_order);
            if (stand_for_many_conflicts()) continue;
            if (RunningCall* const call = call_that_could_be_held_up()) {
                wait_for_call(context_, lock, call);
            } else if (conflicts_.empty() || std::exchange(has_awaited_conflicts, true)) {
                return;
            } else {
                // Only once, since other threads may add conflicts for ever.
                describe_conflicts();
                await_conflicts(context_, lock, conflicts_);
            }
        }
    }

    /// A command of an out-of-order queue stands for no other, so each later one would have to find and await them all.
    /// If there are many, this operation counts as writing all of the memory, and so takes their place. That is done
    /// only where it can come to wait for nothing that the host holds up. Returns whether it has changed an access.
    bool stand_for_many_conflicts() const {
        constexpr std::size_t many = 32;
        if (conflicts_.size() < many || context_.may_wait_unseen.load() || !operation_.waits.empty() ||
            context_.user_events->blocks_any_queue())
            return false;
        for (TableAccess& each : accesses_) {
            if (&each != conflicts_[conflicts_.size() / 2].access || each.table == &order_.host_memory) continue;
            const MemoryRegion whole{0, each.use->memory->bytes};
            if (each.access.writes && is_same_region(each.access.region, whole)) return false;
            each.access = {whole, whole, true};
            return true;
        }
        return false;
    }

    /// A write may take its bytes from the host during its call, whatever it waits for, and a staged transfer touches
    /// them itself. So their calls wait for the commands on those bytes. Returns whether this one has.
    bool await_host_range(ContextLock& lock) {
        const HostUse& host = operation_.host;
        if (is_empty(host.region) || operation_.is_empty) return false;
        const Quirks& quirks = queue_.device->quirks;
        if (is_blocking_ && operation_.blocking == Operation::Blocking::staged)
            return await_host_access(context_, lock, host, &queue_);
        if (host.writes ? !quirks.misorders_reads_into_host_memory : quirks.takes_host_bytes_in_turn) return false;
        return await_host_access(context_, lock, {host.region, false}, &queue_,
                                 host.writes    ? Blocked::skip
                                 : is_blocking_ ? Blocked::await
                                                : Blocked::await_others);
    }

    /// Whether the command may lie in its queue until the host ends a user event.
    bool may_wait_for_host() const {
        if (!is_blocking_ && !operation_.waits.empty()) return true;
        if (conflicts_.empty()) return false;
        return conflicts_.find_if([](const Conflict& each) { return each.earlier->is_blocked(); }) != nullptr ||
               context_.user_events->may_block_unlisted_commands();
    }

    /// A running call of another thread that may not have reached the driver, and must not come to lie behind a
    /// command that waits for the host. Null if there is none, or if this operation cannot be such a command.
    RunningCall* call_that_could_be_held_up() const {
        if (order_.running_calls.empty() || !may_wait_for_host()) return nullptr;
        for (RunningCall* call : order_.running_calls) {
            const bool may_lie_behind =
                &call->queue() == &queue_ || (!call->lends_queue() && !queue_.device->quirks.queues_progress_apart);
            if (may_lie_behind && !call->counts_as_enqueued()) return call;
        }
        return nullptr;
    }

    bool may_block_in_driver() const {
        if (!is_blocking_ || operation_.is_empty || !conflicts_.empty() || queue_.blocked.load() ||
            order_.waiting_calls != 0)
            return false;
        // Some drivers' blocking calls wait for all commands of an out-of-order queue.
        if (operation_.blocking == Operation::Blocking::one_call)
            return !queue_.out_of_order && !order_.has_kept_call_waiting;
        // If a user event could hold up a command without clwrap's knowledge, a piece of the transfer could be queued
        // behind that command, while the thread that would end the event waits for this call: a deadlock.
        return operation_.blocking == Operation::Blocking::staged && !context_.service_may_stall() &&
               !queue_.exposed.load() && !context_.user_events->may_block_unlisted_commands();
    }

    /// Until run() returns.
    void list_as_running() {
        call_.thread = std::this_thread::get_id();
        call_.serial = context_.next_serial();
        call_.is_given_up = false;
        order_.running_calls.push_back(&call_);
        // A repeated launch on the same queue does not wait for running calls. It comes before or after a single call
        // of the driver, which is harmless, but it could come between the steps of any other operation.
        if (call_.is_one_call()) return;
        for (const TableAccess& each : accesses_) each.table->forbid_repeats();
    }

    cl_int run_blocking(ContextLock& lock, Ref<EventState>& event) {
        Steps steps(operation_);
        if (!context_.observers.empty()) event = new_event();
        list_as_running();
        lock.unlock();
        const cl_int code = operation_.enqueue(steps);
        if (event) describe_steps(steps, event);
        return code;
    }

    cl_int enqueue(ContextLock& lock, Ref<EventState>& event) {
        const bool needs_marker =
            operation_.mode == Operation::Mode::tracked || (!is_blocking_ && !operation_.waits.empty());
        if (operation_.is_empty && !needs_marker) return CL_SUCCESS;
        const List<Wait> waits = make_waits();
        const bool needs_event = operation_.mode != Operation::Mode::silent || !context_.observers.empty();
        Steps steps(operation_, lock, waits, needs_event || launches_take_events(context_, queue_));

        // All that can throw comes before the first step, so that a call has either happened or not.
        if (needs_event || steps.is_blocked()) event = new_event();
        for (std::size_t i = 0; i < added_waits_ && !context_.observers.empty(); ++i)
            event->awaited.push_back(waits[i].event);
        if (call_.lends_queue()) list_as_running();
        for (TableAccess& each : accesses_) each.table->sweep_now_and_then(context_);
        if (!call_.lends_queue()) take_entries(steps);
        // Steps that were enqueued count, however the operation ends.
        const OnExit record_steps([&] { record(steps); });
        const cl_int code = operation_.is_empty ? steps.add_marker() : operation_.enqueue(steps);
        if (event) describe_steps(steps, event);
        return code;
    }

    void take_entries(const Steps& steps) {
        detail::take_entries(order_, accesses_, queue_, steps.blocker());
        for (TableAccess& each : accesses_) {
            if (context_.log.wants(LogLevel::debug)) each.entry->command = command_name();
        }
    }

    void record(const Steps& steps) noexcept {
        has_enqueued_ = has_enqueued_ || steps.position() != 0;
        // Other threads have used the tables while the queue was lent.
        if (steps.position() == 0 ||
            (operation_.kind == Operation::Kind::native && !ignore_exceptions([&] { take_entries(steps); })))
            return;
        const Ref<Blocker> blocker = steps.blocker();
        for (const Conflict& conflict : conflicts_) note_followed(conflict, blocker);
        record_command(accesses_, steps.position(), steps.last_event(), blocker);
        // While a queue is lent, commands reach it that no table has yet.
        if (order_.running_calls.find_if([](const RunningCall* call) { return call->lends_queue(); }) == nullptr)
            return;
        for (const TableAccess& each : accesses_) each.table->forbid_repeats();
    }

    /// Spares later commands the wait for one that this operation follows. `blocker` is the operation's.
    void note_followed(const Conflict& conflict, const Ref<Blocker>& blocker) const noexcept {
        RecordedAccess& earlier = *conflict.earlier;
        QueueState* const queue = earlier.queue->queue;
        // If the operation fails alone, the earlier command is still pending. And once the lock has been given up, the
        // entry may be that of a later command.
        if (queue == nullptr || operation_.kind == Operation::Kind::native ||
            (blocker && blocker.get() != earlier.blocker.get()))
            return;
        const DataAccess& access = conflict.access->access;
        earlier.is_obsolete =
            earlier.is_obsolete || (access.writes && region_covers(access.region, earlier.access.region) &&
                                    region_covers(access.reach, earlier.access.reach));
        if (blocker || queue->out_of_order || queue_.out_of_order) return;
        queue->demand.follower = queue_.number;
        queue->demand.followed_to = earlier.position;
    }

    /// The waits of order by data, and then the user's.
    List<Wait> make_waits() {
        List<Wait> waits;
        conflicts_.erase_if([](const Conflict& each) { return each.earlier->is_over(); });
        describe_conflicts();
        for (const Conflict& conflict : conflicts_) {
            if (is_given(*conflict.earlier)) continue;
            note_needed(*conflict.earlier->queue->queue, conflict.earlier->position);
            const Wait wait = wait_for_entry(context_, *conflict.earlier);
            if (wait.event) waits.push_back(wait);
        }
        added_waits_ = waits.size();
        if (is_blocking_) return waits;  // It has waited for the user's on the host.
        check_waits(context_, operation_.waits);
        for (const Event& event : operation_.waits) {
            const EventState& given = Internals::state(event);
            waits.push_back({given.last, given.blocker, given.queue});
        }
        return waits;
    }

    /// Whether the user has passed the event of `earlier`, or that of a later command of its queue.
    bool is_given(const RecordedAccess& earlier) const {
        for (const Event& given : operation_.waits) {
            const EventState& state = Internals::state(given);
            if ((earlier.has_event() && state.last.get() == earlier.event.get()) ||
                (state.queue && state.queue->progress.get() == earlier.queue.get() &&
                 state.position >= earlier.position))
                return true;
        }
        return false;
    }

    Ref<EventState> new_event() const {
        Ref<EventState> event = new EventState;
        event->context = &context_;
        event->queue = &queue_;
        event->does_nothing = operation_.is_empty;
        return event;
    }

    /// Completes `event` after the last step, or drops it if there was none.
    void describe_steps(const Steps& steps, Ref<EventState>& event) const noexcept {
        event->first = steps.first_event();
        event->last = steps.last_event();
        event->blocker = steps.blocker();
        event->position = queue_.out_of_order ? 0 : steps.position();
        if (!event->last) event = {};
    }

    std::string command_name() const {
        const bool has_own_name = operation_.launch != nullptr || operation_.kind == Operation::Kind::native;
        return join({has_own_name ? "" : "the ", operation_.name});
    }

    /// Makes the lines of the debug log, which is written once the lock is given up.
    void describe_conflicts() {
        for (std::size_t i = 0; i < conflicts_.size() && context_.log.wants(LogLevel::debug); ++i) {
            const RecordedAccess& earlier = *conflicts_[i].earlier;
            const TableAccess& own = *conflicts_[i].access;
            if (earlier.is_over() || is_given(earlier)) continue;
            context_.debug_lines.push_back(
                join({command_name(), " on ", queue_.description(), " waits for ", earlier.command, " on ",
                      earlier.queue->queue->description(), ", because it ", own.access.writes ? "writes " : "reads ",
                      own.use != nullptr ? described(*own.use, "the same bytes") : "the same host memory", " after a ",
                      earlier.access.writes ? "write" : "read", " there"}));
        }
    }

    const Operation& operation_;
    ContextState& context_;
    QueueState& queue_;
    DataOrder& order_;
    const bool is_blocking_;
    const OperationAccesses access_list_;
    const Accesses accesses_ = access_list_.all();
    RunningCall call_{operation_, accesses_};
    List<Conflict> conflicts_;
    std::size_t added_waits_ = 0;
    bool has_enqueued_ = false;
};

}  // namespace detail
CLWRAP_COMMAND_END
