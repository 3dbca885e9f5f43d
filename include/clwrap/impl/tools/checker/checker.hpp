#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "clwrap/impl/ordering/submit_in_order.hpp"
#include "clwrap/impl/tools/checker/rehearser.hpp"
#include "clwrap/impl/tools/checker/static_checks.hpp"
#include "clwrap/impl/tools/checker/unfinished.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What `CLWRAP_CHECK=all` turns on. It follows which bytes are written, mapped or contended for, and rehearses each
/// launch before it runs.
class Checker final : public Observer {
public:
    explicit Checker(ContextState& context) : context_(context) {}

    Ref<EventState> observe(const Operation& operation, Proceed proceed) override {
        unfinished_.forget_ended();
        Lock lock(mutex_);
        const CommandSet before = history_.predecessors(operation);
        lock.unlock();

        Findings findings;
        const Ref<PendingCommand> command = new PendingCommand;
        List<ByteSet> filled;  // For each of a launch's uses, the bytes that may have been given values.
        const bool is_blocked_now = waits_for_user_event(operation);
        const bool is_launch = operation.launch != nullptr && !operation.is_empty;
        const bool is_transfer = operation.launch == nullptr && !operation.is_empty;
        const Ref<CrashNotice> notice =
            is_launch ? new CrashNotice(crash_text(*operation.launch, *operation.queue->device)) : nullptr;
        command->queue = name_of(*operation.queue);
        if (is_launch) check_launch(operation, is_blocked_now, *command, filled, findings);
        if (is_transfer) memory_.check_transfer(operation, *command);
        // Commands behind user events and on queues that the user has the handle of may be ordered in ways unseen.
        const bool is_visible = !is_blocked_now && !operation.queue->exposed.load();
        if (is_visible) check_order(*operation.queue, before, *command, findings);
        tell(operation, command->launch, findings);

        Ref<EventState> event = run(operation, proceed, is_blocked_now, notice);
        if (is_transfer) memory_.note_transfer(operation);
        if (is_launch) memory_.note_launch(operation, filled);
        if (command->launch && command->launch->uses_reusable_memory) command->launch = {};
        lock.lock();
        history_.add(operation, before, is_visible && !command->footprints.empty() ? command : Ref<PendingCommand>(),
                     event.get());
        return event;
    }

    void event_seen(const EventState& event) override {
        const Lock lock(mutex_);
        if (event.notes) history_.forget(static_cast<const EventNotes&>(*event.notes).commands);
    }

    void queue_finished(const QueueState& queue) override {
        const Lock lock(mutex_);
        history_.forget(queue);
    }

    void after_wait() override { unfinished_.forget_ended(); }
    bool free_memory() override { return rehearser_.free_memory(); }

private:
    using Lock = std::unique_lock<std::mutex>;

    /// Logs the findings, and throws the one that stops the command. `rehearsed` is null unless it is such a launch.
    void tell(const Operation& operation, const Ref<RecordedLaunch>& rehearsed, const Findings& findings) {
        // A Mapping ends in its destructor, which cannot throw.
        const Finding* const stop = operation.kind == Operation::Kind::unmap ? nullptr : reporter_.stopping(findings);
        reporter_.tell(findings, stop);
        if (stop == nullptr) return;
        if (rehearsed && operation.launch->kernel.facts.prints) rehearser_.print(*operation.launch, *rehearsed);
        throw_error(stop->code, {stop->message, "; the ", operation.launch != nullptr ? "launch" : operation.name,
                                 " has not run", stop->details});
    }

    /// Passes the operation on. A launch on a CPU device is waited for where that is safe, so that `notice` ends with
    /// it.
    Ref<EventState> run(const Operation& operation, Proceed proceed, bool is_blocked_now,
                        const Ref<CrashNotice>& notice) {
        const std::string subject =
            join({notice ? join({"the launch of ", operation.launch->kernel.signature.to_string()})
                         : join({"the ", operation.name}),
                  " on ", name_of(*operation.queue)});
        const Watchdog::Watch watch(*watchdog_, [&] { return unfinished_.explain(subject); });
        Ref<EventState> event = proceed(operation);
        if (!event || !event->last || !(notice || is_blocked_now)) return event;
        const bool may_wait = notice && operation.launch->is_in_bounds && !event->is_blocked();
        if (may_wait && operation.queue->device->type == DeviceType::cpu) {
            event->flush();
            wait_for(event->last->handle.get(), false);
        } else {
            unfinished_.add({subject, is_blocked_now, event->last, notice});
        }
        return event;
    }

    bool waits_for_user_event(const Operation& operation) {
        if (operation.mode == Operation::Mode::blocking) return false;
        for (const Event& event : operation.waits) {
            const EventState& state = Internals::state(event);
            if (!state.queue && !state.is_user_event) has_unseen_waits_ = true;
        }
        return is_held_by_user_event(operation);
    }

    void check_launch(const Operation& operation, bool is_blocked_now, PendingCommand& command, List<ByteSet>& filled,
                      Findings& findings) {
        KernelLaunch& launch = *operation.launch;
        KernelState& kernel = launch.kernel;
        start_notes(kernel);
        if (!context_.must_not_wait()) check_statically(launch, *operation.queue->device, findings);
        for (const MemoryUse& use : operation.uses) filled.push_back(ByteSet(use.region));
        memory_.refuse_mapped_arguments(launch);

        std::string obstacle = is_blocked_now ? "it waits for a user event" : rehearser_.obstacle_to(launch);
        const auto inputs_end = [&] {
            const Watchdog::Watch watch(*watchdog_, [&] {
                return unfinished_.explain("the wait before a launch of " + kernel.signature.name);
            });
            return wait_for_inputs(operation);
        };
        if (obstacle.empty() && !inputs_end()) {
            obstacle = "it waits for a user event, or for something outside clwrap";
            launch.may_wait = false;
        }
        if (is_blocked_now) launch.may_wait = false;
        if (obstacle.empty()) obstacle = rehearser_.rehearse(operation, command, filled, findings);
        if (obstacle.empty()) return;
        note_limit(
            findings, launch, "rehearsal",
            {"the launch cannot be rehearsed, because ", obstacle, "; it gets only the checks that need no rehearsal"});
    }

    void start_notes(KernelState& kernel) {
        const Lock lock(mutex_);
        if (kernel.notes) return;
        auto* const notes = new KernelNotes;
        kernel.notes = notes;
        const bool has_source = kernel.program && !kernel.program->recipe.units.empty();
        notes->identity = join({has_source ? kernel.program->identity() : "", kernel.signature.to_string()});
        if (!has_source) return;
        notes->needs_record = has_assertions(kernel.program->recipe) || writes_images(kernel);
        Recipe::Unit first = kernel.program->recipe.units.front();
        notes->decimal_comma = decimal_comma_in(take_defines(first.flags) + first.text);
    }

    /// Waits for the launch's events and queue, and for other work that might be using its buffers. Returns whether the
    /// launch's own have ended.
    bool wait_for_inputs(const Operation& operation) {
        check_waits(context_, operation.waits);
        const List<Ref<QueueState>> queues = context_.queues();
        for (const Ref<QueueState>& queue : queues) {
            if (queue->exposed.load()) has_unseen_waits_ = true;
        }
        for (const Ref<QueueState>& queue : queues) {
            if (!queue->may_be_busy()) continue;
            ContextLock lock = context_.lock();
            const QueueProgress::Mark mark =
                context_.user_events->blocks(*queue) ? QueueProgress::Mark() : queue->mark(queue->position_so_far());
            lock.unlock();
            const bool ended = mark.event && await(mark.event, queue.get());
            if (ended && status_of(mark.event->handle.get()) == CL_COMPLETE)
                queue->progress->note_passed(mark.position);
            if (!ended && queue.get() == operation.queue) return false;
        }
        for (const Event& event : operation.waits) {
            const EventState& state = Internals::state(event);
            state.flush();
            if (!await(state.last, state.queue.get())) return false;
        }
        return true;
    }

    /// Polls, because another thread may put a user event in the way at any time. Where `event` may depend on one that
    /// clwrap has not seen, it gives up after a while.
    bool await(const EventRef& event, const QueueState* queue) {
        constexpr std::int64_t patience_nanoseconds = 2'000'000'000;
        Lock lock(mutex_);
        const EventRef stuck = stuck_;
        lock.unlock();
        const bool is_still_stuck = stuck && status_of(stuck->handle.get()) > CL_COMPLETE;
        const std::int64_t deadline = host_time() + patience_nanoseconds / (is_still_stuck ? 100 : 1);
        for (Pauses pauses; status_of(event->handle.get()) > CL_COMPLETE; pauses.sleep()) {
            if (queue != nullptr && context_.user_events->blocks(*queue)) return false;
            const bool must_end = queue != nullptr && !has_unseen_waits_ && !queue->has_failed.load();
            if (must_end || host_time() < deadline) continue;
            lock.lock();
            stuck_ = event;
            return false;
        }
        wait_for(event->handle.get(), false);
        return true;
    }

    std::string name_of(const QueueState& queue) const {
        const bool is_default = queue.name.empty() && &queue == context_.default_queue().get();
        return is_default ? "the default queue" : queue.description();
    }

    /// Warns of pending commands that touch the same bytes as `command`, with nothing to order them.
    void check_order(const QueueState& queue, const CommandSet& before, const PendingCommand& command,
                     Findings& findings) {
        Lock lock(mutex_);
        const List<Ref<PendingCommand>> unordered = history_.unordered(queue, before);
        lock.unlock();
        if (unordered.empty()) return;
        // A wait that has thrown may have ordered anything.
        for (const Ref<QueueState>& each : context_.queues()) {
            if (each->has_failed.load()) return;
        }
        for (const Ref<PendingCommand>& earlier : unordered) {
            lock.lock();
            const Ref<RecordedLaunch> earlier_launch = earlier->launch;
            lock.unlock();
            for (const Footprint& theirs : earlier->footprints) {
                for (const Footprint& ours : command.footprints) {
                    if (ours.memory_id != theirs.memory_id || ours.memory_id == 0) continue;
                    const std::string key = join({theirs.key, " before ", ours.key});
                    if (!reporter_.is_new(key)) continue;
                    const bool both_write = !ours.written.within(theirs.written).empty();
                    const bool we_read = !both_write && rehearser_.reads(command.launch, ours, theirs.written);
                    if (!both_write && !we_read && !rehearser_.reads(earlier_launch, theirs, ours.written)) continue;
                    findings.push_back(
                        {Finding::Kind::warning, key,
                         join({ours.subject, " on ", command.queue, we_read ? " reads" : " writes", " bytes that ",
                               theirs.subject, " on ", earlier->queue, both_write || we_read ? " writes" : " reads",
                               ", and nothing orders the two",
                               earlier->order_key == queue.number ? " on this out-of-order queue" : "",
                               "; under manual order, pass the event of the earlier one to after()"})});
                }
            }
        }
    }

    ContextState& context_;
    std::atomic<bool> has_unseen_waits_{false};  // Through a wrapped event, or the handle of a queue.

    const Ref<Watchdog> watchdog_ = new Watchdog(context_.shared_log);
    Reporter reporter_{context_};
    MemoryTracker memory_{context_};
    Rehearser rehearser_{context_, memory_, reporter_, *watchdog_};
    UnfinishedCommands unfinished_;

    std::mutex mutex_;  // Guards what follows, and the notes of events. It is never held while waiting or logging.
    CommandHistory history_;
    EventRef stuck_;  // What await() has last given up on.
};

}  // namespace detail
CLWRAP_IMPL_END
