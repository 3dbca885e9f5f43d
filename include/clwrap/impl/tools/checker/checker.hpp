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

CLWRAP_IMPL_BEGIN
namespace detail {

/// What `CLWRAP_CHECK=all` turns on. It follows which bytes are written, mapped or contended for, and rehearses each
/// launch before it runs.
class Checker final : public Observer {
public:
    explicit Checker(ContextState& context) : context_(context) {}
    // The watchdog's thread may live a little longer, and must not call the driver then.
    ~Checker() override { watchdog_->forget(true); }

    Ref<EventState> observe(const Operation& operation, Proceed proceed) override {
        watchdog_->forget();
        const CommandSet before = history_.predecessors(operation);
        const bool is_held = operation.mode != Operation::Mode::blocking && is_held_by_user_event(operation);
        KernelLaunch* const launch = operation.is_empty ? nullptr : operation.launch;
        // Only on a CPU device can a kernel end the process.
        const bool may_crash = launch != nullptr && operation.queue->device->type == DeviceType::cpu;
        const Ref<CrashNotice> notice = may_crash ? new CrashNotice(crash_text(*launch)) : nullptr;

        Findings findings(operation, *reporter_);
        const Ref<PendingCommand> command = new PendingCommand;
        const bool is_default = operation.queue->name.empty() && operation.queue == context_.default_queue().get();
        command->queue = is_default ? "the default queue" : operation.queue->description();
        if (!operation.is_empty) command->footprints = footprints_of(operation);
        if (launch != nullptr) check_launch(operation, is_held, *command, findings);
        // Commands behind user events and on queues that the user has the handle of may be ordered in ways unseen.
        const bool is_visible = !is_held && !operation.queue->exposed.load();
        if (is_visible) check_order(*operation.queue, before, *command, findings);
        findings.tell();
        if (const Finding* const stop = findings.stopping()) {
            if (command->launch && launch->kernel.facts.prints) rehearser_.print(launch->kernel, *command->launch);
            throw_error(stop->code, {stop->message, "; ", launch != nullptr ? "the launch" : title_of(operation),
                                     " has not run", stop->places});
        }

        const std::string subject = join(
            {launch != nullptr ? join({"the launch of ", launch->kernel.signature.to_string()}) : title_of(operation),
             " on ", command->queue});
        const Watchdog::Watch watch(*watchdog_, subject);
        Ref<EventState> event = proceed(operation);
        // A launch that could crash is waited for where that is safe, so that `notice` ends with it.
        if (event && event->last && may_crash && launch->is_in_bounds && !event->is_blocked()) {
            event->flush();
            wait_for(event->last->handle.get(), false);
        } else if (event && event->last && (launch != nullptr || is_held)) {
            watchdog_->add({subject, is_held, event->last, notice});
        }
        note_footprints(operation, command->footprints);
        if (command->launch && command->launch->uses_reusable_memory) command->launch = {};
        history_.add(operation, before, is_visible && !command->footprints.empty() ? command.get() : nullptr,
                     event.get());
        return event;
    }

    void event_seen(const EventState& event) override { history_.forget(event); }
    void queue_finished(const QueueState& queue) override { history_.forget(queue); }
    void wait_begins() override { watchdog_->begin("a wait"); }
    void wait_ends() noexcept override { watchdog_->end(); }
    void after_wait() override { watchdog_->forget(); }
    bool free_memory() override { return rehearser_.free_memory(); }

private:
    static std::string crash_text(const KernelLaunch& launch) {
        std::string text =
            join({"clwrap: the process has crashed during a launch of ", launch.kernel.signature.to_string(), " on ",
                  launch.range.global.text(launch.range.dimensions),
                  " work-items; look for an access far outside its arguments"});
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            const MemoryView* const view = buffer_in(launch.arguments[i]);
            if (view != nullptr && view->bytes == 0)
                append(text, {", or to ", launch.kernel.argument_name(i), ", which is empty"});
        }
        return join({text, "\n"});
    }

    /// Gives `kernel` its notes, if it has none. Making them takes the program's mutex, which a probe holds while it
    /// builds and logs, so `notes_mutex_` is given up meanwhile.
    void make_notes(KernelState& kernel) {
        std::unique_lock<std::mutex> lock(notes_mutex_);
        if (kernel.notes) return;
        lock.unlock();
        const Ref<ObserverNotes> made = new KernelNotes(kernel);
        lock.lock();
        if (!kernel.notes) kernel.notes = made;
    }

    void check_launch(const Operation& operation, bool is_held, PendingCommand& command, Findings& findings) {
        KernelLaunch& launch = *operation.launch;
        make_notes(launch.kernel);
        findings.kernel_identity = notes_of(launch.kernel).identity;
        if (!context_.must_not_wait()) check_statically(launch, *operation.queue->device, findings);

        const std::string obstacle = is_held ? "it waits for a user event" : rehearser_.obstacle_to(launch);
        if (is_held) launch.may_wait = false;
        if (!obstacle.empty()) return findings.cannot_rehearse({obstacle});
        launch.may_wait = wait_for_inputs(operation);
        if (!launch.may_wait)
            return findings.cannot_rehearse({"it waits for a user event, or for something outside clwrap"});
        rehearser_.rehearse(launch, *operation.queue, command, findings);
    }

    /// Waits for the launch's events and queue, and for other work that might be using its buffers. Returns whether the
    /// launch's own have ended. It gives up on what something unseen may hold up, and soon if it did so last time.
    bool wait_for_inputs(const Operation& operation) {
        check_waits(context_, operation.waits);
        const Watchdog::Watch watch(*watchdog_, "the wait before a launch");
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

    /// Warns of pending commands that touch the same bytes as `command`, with nothing to order them.
    void check_order(const QueueState& queue, const CommandSet& before, const PendingCommand& command,
                     Findings& findings) {
        const List<Ref<PendingCommand>> unordered = history_.unordered(queue, before);
        if (unordered.empty()) return;
        // A wait that has thrown may have ordered anything.
        for (const Ref<QueueState>& each : context_.queues()) {
            if (each->has_failed.load()) return;
        }
        for (const Ref<PendingCommand>& earlier : unordered) {
            for (const Footprint& theirs : earlier->footprints) {
                for (const Footprint& ours : command.footprints) {
                    if (ours.memory.get() != theirs.memory.get()) continue;
                    const std::string key = join({theirs.key, " before ", ours.key});
                    if (!findings.is_new(key)) continue;
                    const bool both_write = ours.written.overlaps(theirs.written);
                    const bool we_read = !both_write && rehearser_.reads(command.launch, ours, theirs.written);
                    if (!both_write && !we_read &&
                        !rehearser_.reads(history_.launch_of(*earlier), theirs, ours.written))
                        continue;
                    findings.all.push_back(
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
    std::mutex notes_mutex_;                 // Guards the making of KernelNotes.
    const Ref<Reporter> reporter_ = new Reporter(context_.shared_log);
    const Ref<Watchdog> watchdog_ = new Watchdog(reporter_);
    Rehearser rehearser_{context_, *watchdog_};
    CommandHistory history_;
};

}  // namespace detail
CLWRAP_IMPL_END
