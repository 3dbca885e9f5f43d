#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <mutex>
#include <string>

#include "clwrap/impl/ordering/submit_in_order.hpp"
#include "clwrap/impl/runtime/fence.hpp"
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
        const bool is_blocked_now = operation.mode != Operation::Mode::blocking && is_held_by_user_event(operation);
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

    void wait_begins() override {
        watchdog_->begin([this] { return unfinished_.explain("a wait"); });
    }
    void wait_ends() noexcept override { watchdog_->end(); }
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
        throw_error(stop->code, {stop->message, "; ", operation.launch != nullptr ? "the launch" : title_of(operation),
                                 " has not run", stop->details});
    }

    /// Passes the operation on. A launch on a CPU device is waited for where that is safe, so that `notice` ends with
    /// it.
    Ref<EventState> run(const Operation& operation, Proceed proceed, bool is_blocked_now,
                        const Ref<CrashNotice>& notice) {
        const std::string subject = join(
            {notice ? join({"the launch of ", operation.launch->kernel.signature.to_string()}) : title_of(operation),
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

    void check_launch(const Operation& operation, bool is_blocked_now, PendingCommand& command, List<ByteSet>& filled,
                      Findings& findings) {
        KernelLaunch& launch = *operation.launch;
        KernelState& kernel = launch.kernel;
        start_notes(kernel);
        if (!context_.must_not_wait()) check_statically(launch, *operation.queue->device, findings);
        for (const MemoryUse& use : operation.uses) filled.push_back(ByteSet(use.region));

        std::string obstacle = is_blocked_now ? "it waits for a user event" : rehearser_.obstacle_to(launch);
        if (obstacle.empty() && !wait_for_inputs(operation)) {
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
        notes->calls = BuiltInCalls(kernel.program->analysis(), kernel.signature.name);
        notes->needs_record = has_assertions(kernel.program->recipe) || writes_images(kernel);
        Recipe::Unit first = kernel.program->recipe.units.front();
        notes->decimal_comma = decimal_comma_in(take_defines(first.flags) + first.text);
    }

    /// Waits for the launch's events and queue, and for other work that might be using its buffers. Returns whether the
    /// launch's own have ended. It gives up on what something unseen may hold up, and soon if it did so last time.
    bool wait_for_inputs(const Operation& operation) {
        check_waits(context_, operation.waits);
        const Watchdog::Watch watch(*watchdog_, [&] { return unfinished_.explain("the wait before a launch"); });
        const std::chrono::milliseconds patience(has_given_up_.load() ? 20 : 2000);
        bool has_ended = true, have_all_ended = true;
        const Fence all(context_);
        for (const QueuePosition& place : all.places()) {
            Fence one;
            one.add(place);
            if (one.wait(context_, patience)) continue;
            have_all_ended = have_all_ended && !context_.may_wait_unseen.load();
            has_ended = has_ended && place.queue.get() != operation.queue->progress.get();
        }
        for (const Event& event : operation.waits) {
            const EventState& state = Internals::state(event);
            state.flush();
            has_ended = has_ended && Deadline(patience).poll([&] { return state.status() <= CL_COMPLETE; });
            if (has_ended) state.wait();  // Polling does not synchronise memory.
        }
        has_given_up_ = !has_ended || !have_all_ended;
        return has_ended;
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
    std::atomic<bool> has_given_up_{false};  // In the last wait_for_inputs().

    const Ref<Watchdog> watchdog_ = new Watchdog(context_.shared_log);
    Reporter reporter_{context_};
    MemoryTracker memory_{context_};
    Rehearser rehearser_{context_, memory_, reporter_, *watchdog_};
    UnfinishedCommands unfinished_;

    std::mutex mutex_;  // Guards what follows, and the notes of events. It is never held while waiting or logging.
    CommandHistory history_;
};

}  // namespace detail
CLWRAP_IMPL_END
