#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "clwrap/impl/tools/checker/crash_notice.hpp"
#include "clwrap/impl/tools/checker/launch_check.hpp"
#include "clwrap/impl/tools/checker/ordering.hpp"
#include "clwrap/impl/tools/checker/static_checks.hpp"
#include "clwrap/impl/tools/checker/variables.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What `CLWRAP_CHECK=all` turns on. It follows which bytes are written, mapped or contended for, and rehearses each
/// launch before it runs.
class Checker final : public Observer {
public:
    explicit Checker(ContextState& context) : context_(context) {}

    Ref<EventState> observe(const Operation& operation, Proceed proceed) override {
        Lock lock(mutex_);
        const ByteSet before = ordering_.predecessors(operation);
        lock.unlock();

        Findings findings;
        const Ref<PendingCommand> command = new PendingCommand;
        List<ByteSet> filled;  // For each of a launch's uses, the bytes that may have been given values.
        const bool is_blocked_now = waits_for_user_event(operation);
        const bool is_launch = operation.launch != nullptr && !operation.is_empty;
        const CrashNotice notice(is_launch ? crash_text(*operation.launch, *operation.queue->device) : "");
        command->queue = name_of(*operation.queue);
        if (is_launch) check_launch(operation, is_blocked_now, *command, filled, findings);
        if (operation.launch == nullptr && !operation.is_empty) check_transfer(operation, *command);
        // Commands behind user events and on queues that the user has the handle of may be ordered in ways unseen.
        const bool is_visible = !is_blocked_now && !operation.queue->exposed.load();
        if (is_visible) check_order(*operation.queue, before, *command, findings);
        tell(operation, command->launch, findings);

        Ref<EventState> event = proceed(operation);
        lock.lock();
        if (operation.launch == nullptr && !operation.is_empty) note_transfer(operation);
        for (std::size_t i = 0; i < filled.size(); ++i) {
            MemoryNotes& notes = notes_of_memory(*operation.uses[i].memory);
            notes.unwritten = notes.unwritten.without(filled[i]);
        }
        if (command->launch && command->launch->uses_reusable_memory) command->launch = {};
        ordering_.add(operation, before, is_visible && !command->footprints.empty() ? command : Ref<PendingCommand>(),
                      event.get());
        return event;
    }

    void event_seen(const EventState& event) override {
        const Lock lock(mutex_);
        if (event.notes) ordering_.forget(static_cast<const EventNotes&>(*event.notes).commands);
    }

    void queue_finished(const QueueState& queue) override {
        const Lock lock(mutex_);
        ordering_.forget(queue);
    }

    bool free_memory() override {
        const std::unique_lock<std::recursive_mutex> lock(rehearsal_mutex_, std::try_to_lock);
        bool freed = false;
        for (std::size_t i = 0; lock && i < tools_.size(); ++i)
            freed = (tools_[i] && tools_[i]->scratch.free_idle()) || freed;
        return freed;
    }

private:
    using Lock = std::unique_lock<std::mutex>;

    struct DeviceTools final : Counted {
        DeviceTools(ContextState& context, std::size_t device) : scratch(context, device) {}
        Scratch scratch;
        AssertionRecord assertions;
    };

    /// A kernel and a size of its launch, as checksums.
    struct KernelSize {
        std::uint64_t kernel, size;
    };

    /// The caller holds the mutex.
    MemoryNotes& notes_of_memory(MemoryObject& memory) {
        // The notes on memory of another state of this context are another checker's.
        if (memory.context.get() != &context_) return unknown_memory_;
        if (!memory.notes) {
            auto* const notes = new MemoryNotes;
            memory.notes = notes;
            notes->id = context_.next_serial();
            if (memory.starts_unwritten) notes->unwritten = {0, memory.bytes};
        }
        auto& notes = static_cast<MemoryNotes&>(*memory.notes);
        if (memory.exposed.load()) notes.unwritten = {};
        return notes;
    }

    /// The finding that stops a command, or null.
    const Finding* stopping(const Findings& findings) const noexcept {
        const bool is_strict = context_.settings.check_strict && !has_error(findings);
        return first_of(findings, is_strict ? Finding::Kind::warning : Finding::Kind::error);
    }

    /// Whether a warning with this key would be told.
    bool is_new(const std::string& key) {
        const Lock lock(mutex_);
        return context_.settings.check_strict || !told_.contains(key);
    }

    /// Logs the findings, and throws the one that stops the command. `rehearsed` is null unless it is such a launch.
    void tell(const Operation& operation, const Ref<RecordedLaunch>& rehearsed, const Findings& findings) {
        // A Mapping ends in its destructor, which cannot throw.
        const Finding* const stop = operation.kind == Operation::Kind::unmap ? nullptr : stopping(findings);
        for (const Finding& finding : findings) {
            if (finding.kind == Finding::Kind::note) context_.log.write(LogLevel::debug, {finding.message});
            Lock lock(mutex_);
            if (&finding == stop || finding.key.empty() || told_.contains(finding.key)) continue;
            told_.push_back(finding.key);
            lock.unlock();
            context_.log.alert({finding.message, finding.details});
        }
        if (stop == nullptr) return;
        if (rehearsed && operation.launch->kernel.facts.prints) print(*operation.launch, *rehearsed);
        throw_error(stop->code, {stop->message, "; the ", operation.launch != nullptr ? "launch" : operation.name,
                                 " has not run", stop->details});
    }

    /// Rehearses a launch that is being stopped once more with its printf, which may tell the user why.
    void print(const KernelLaunch& launch, RecordedLaunch& recorded) {
        const std::lock_guard<std::recursive_mutex> one_at_a_time(rehearsal_mutex_);
        DeviceTools& tools = tools_for(recorded.device_index);
        recorded.kernel = KernelVariants(launch, tools.scratch, tools.assertions).printing(recorded.may_run_in_parts);
        if (recorded.kernel) const Rehearsal once(tools.scratch, recorded);
    }

    static std::string crash_text(const KernelLaunch& launch, const DeviceState& device) {
        if (device.type != DeviceType::cpu) return {};
        std::string empty;
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            const MemoryView* const view = buffer_in(launch.arguments[i]);
            if (view != nullptr && view->bytes == 0)
                append(empty, {", or to ", launch.kernel.argument_name(i), ", which is empty"});
        }
        return join({"clwrap: the process has crashed during a launch of ", launch.kernel.signature.to_string(), " on ",
                     launch.range.global.text(launch.range.dimensions),
                     " work-items; look for an access far outside its arguments", empty, "\n"});
    }

    bool waits_for_user_event(const Operation& operation) {
        if (operation.mode == Operation::Mode::blocking) return false;
        bool blocked = context_.user_events->blocks(*operation.queue);
        for (const Event& event : operation.waits) {
            const EventState& state = Internals::state(event);
            blocked = blocked || state.is_blocked();
            if (!state.queue && !state.is_user_event) has_unseen_waits_ = true;
        }
        return blocked;
    }

    // Transfers.

    void check_transfer(const Operation& operation, PendingCommand& command) {
        const Lock lock(mutex_);
        for (const MemoryUse& use : operation.uses) {
            const MemoryNotes& notes = notes_of_memory(*use.memory);
            const ByteSet bytes(use.region);
            command.footprints.push_back({notes.id, use.writes ? bytes : ByteSet(), use.reads ? bytes : ByteSet(), npos,
                                          0, join({"the ", operation.name, name_suffix(use.memory)}), operation.name});
            for (const MemoryNotes::Mapped& mapped : notes.mappings) {
                if (operation.kind == Operation::Kind::map || operation.kind == Operation::Kind::unmap ||
                    !(use.reads || use.writes))
                    break;
                if ((mapped.writes || use.writes) && !mapped.bytes.within(bytes).empty())
                    throw_error(
                        CL_INVALID_OPERATION,
                        {"the ", operation.name, " of ", operation.bytes, " bytes uses memory", name_suffix(use.memory),
                         " that is mapped; let the Mapping go first, or call its unmap()"});
            }
        }
    }

    /// The caller holds the mutex.
    void note_transfer(const Operation& operation) {
        ByteSet still_unwritten;  // A copy of bytes that nothing wrote is not written either.
        const MemoryUse* const uses = operation.uses.data();
        if (operation.kind == Operation::Kind::copy && uses[0].region.bytes == operation.bytes &&
            uses[1].region.bytes == operation.bytes)
            still_unwritten = notes_of_memory(*uses[0].memory)
                                  .unwritten.within(ByteSet(uses[0].region))
                                  .moved(uses[0].region.offset, uses[1].region.offset);
        for (const MemoryUse& use : operation.uses) {
            MemoryNotes& notes = notes_of_memory(*use.memory);
            if (&notes == &unknown_memory_) continue;
            const ByteSet bytes(use.region);
            if (use.writes && (!notes.unwritten.empty() || !still_unwritten.empty()))
                notes.unwritten = notes.unwritten.without(bytes).with(still_unwritten);
            if (operation.kind == Operation::Kind::map) notes.mappings.push_back({bytes, use.writes});
            if (operation.kind != Operation::Kind::unmap) continue;
            const auto is_this = [&](const MemoryNotes::Mapped& mapped) {
                return mapped.writes == use.writes && mapped.bytes.without(bytes).empty() &&
                       bytes.without(mapped.bytes).empty();
            };
            const auto* const found = notes.mappings.find_if(is_this);
            if (found != nullptr) notes.mappings.erase(found);
        }
    }

    // Launches.

    void check_launch(const Operation& operation, bool is_blocked_now, PendingCommand& command, List<ByteSet>& filled,
                      Findings& findings) {
        KernelLaunch& launch = *operation.launch;
        KernelState& kernel = launch.kernel;
        start_notes(kernel);
        if (!context_.must_not_wait()) check_statically(launch, *operation.queue->device, findings);
        for (const MemoryUse& use : operation.uses) filled.push_back(ByteSet(use.region));
        refuse_mapped_arguments(launch);

        std::string obstacle = is_blocked_now ? "it waits for a user event" : obstacle_to(launch);
        if (obstacle.empty() && !wait_for_inputs(operation)) {
            obstacle = "it waits for a user event, or for something outside clwrap";
            launch.may_wait = false;
        }
        if (is_blocked_now) launch.may_wait = false;
        if (obstacle.empty()) obstacle = rehearse(operation, command, filled, findings);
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
        notes->has_assertions = has_source && has_assertions(kernel.program->recipe);
    }

    bool has_variables(const KernelState& kernel) {
        const Recipe& recipe = kernel.program->recipe;
        if (kernel.facts.has_variables || recipe.variables != Recipe::Variables::unknown)
            return kernel.facts.has_variables;
        const std::lock_guard<std::recursive_mutex> one_at_a_time(rehearsal_mutex_);
        std::optional<bool>& known = notes_of(kernel).has_variables;
        if (!known) known = compiler_finds_variables(context_, recipe);
        return *known;
    }

    std::string obstacle_to(const KernelLaunch& launch) {
        if (context_.must_not_wait()) return "it is launched from a callback";
        if (!launch.kernel.program || launch.kernel.program->recipe.units.empty()) return "its source is not known";
        if (launch.kernel.facts.enqueues_kernels) return "it may enqueue kernels";
        if (has_variables(launch.kernel)) return "it may change program-scope variables";
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            const ArgumentKind kind = launch.arguments[i].type.kind();
            if (kind == ArgumentKind::svm) return join({launch.kernel.argument_name(i), " is shared virtual memory"});
            if (kind == ArgumentKind::raw && launch.kernel.parameters[i].rule.form != ParameterRule::Form::value)
                return join({launch.kernel.argument_name(i), " is raw()"});
        }
        return {};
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
            const std::uint64_t submitted = queue->submitted.load();
            const EventRef marker =
                context_.user_events->blocks(*queue) ? EventRef() : context_.user_events->mark(*queue);
            const bool ended = marker && await(marker, queue.get());
            if (ended && status_of(marker->handle.get()) == CL_COMPLETE) queue->note_completed(submitted);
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

    /// An argument that the host may be writing all of is wrong whatever the kernel does with it.
    void refuse_mapped_arguments(const KernelLaunch& launch) {
        const Lock lock(mutex_);
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            const MemoryUse use = use_of(launch.arguments[i]);
            if (use.memory == nullptr || use.region.bytes == 0) continue;
            for (const MemoryNotes::Mapped& mapped : notes_of_memory(*use.memory).mappings) {
                if (mapped.writes && ByteSet(use.region).without(mapped.bytes).empty()) throw_mapped(launch, i);
            }
        }
    }

    [[noreturn]] static void throw_mapped(const KernelLaunch& launch, std::size_t index) {
        throw_error(
            CL_INVALID_OPERATION,
            {subject_of(launch, index),
             " is mapped, and the host or the kernel writes to it; let the Mapping go first, or call its unmap()"});
    }

    DeviceTools& tools_for(std::size_t device) {
        if (tools_.size() <= device) tools_.resize(device + 1);
        if (!tools_[device]) tools_[device] = new DeviceTools(context_, device);
        return *tools_[device];
    }

    static KernelSize size_of_launch(const KernelLaunch& launch, const RecordedLaunch& recorded) {
        const Range& range = launch.range;
        std::string size = join({range.global.text(3), " in ", range.has_local ? range.local.text(3) : ""});
        for (const RecordedLaunch::Passed& passed : recorded.arguments) {
            if (passed.region == npos) append(size, {" ", passed.size});
        }
        return {checksum(notes_of(launch.kernel).identity), checksum(size)};
    }

    /// Rehearses a launch. The first of each size gets the checks that take longer: a simulation, more fillings, and
    /// for a kernel that could notice it, a variant whose halves run apart.
    std::string examine(const KernelLaunch& launch, RecordedLaunch& recorded, List<WorkingCopy::Written>& written,
                        Findings& findings) {
        constexpr std::size_t most_variants = 4;  // Each takes a build.
        DeviceTools& tools = tools_for(recorded.device_index);
        KernelVariants variants(launch, tools.scratch, tools.assertions);
        if (variants.silent() == nullptr) return "it could not be built without its printf";
        if (notes_of(launch.kernel).has_assertions && !variants.checks_assertions()) {
            note_limit(findings, launch, "assertions",
                       {"its assertions are not checked, because the driver cannot build them"});
        }

        const KernelSize size = size_of_launch(launch, recorded);
        std::size_t other_sizes = 0;
        bool is_first = true;
        for (const KernelSize& known : sizes_) {
            other_sizes += known.kernel == size.kernel ? 1U : 0U;
            is_first = is_first && (known.kernel != size.kernel || known.size != size.size);
        }
        const std::size_t group = launch.range.has_local ? launch.range.local.product() : 1;
        const bool parts_need_variant = is_first && other_sizes < most_variants && !recorded.may_run_in_parts &&
                                        has_separate_parts(launch) && launch.range.global.product() > group &&
                                        variants.for_parts() != nullptr;
        recorded.may_run_in_parts = recorded.may_run_in_parts || parts_need_variant;
        recorded.kernel = retained(parts_need_variant ? variants.for_parts() : variants.silent());

        const auto would_tell = [this](const std::string& key) { return is_new(key); };
        LaunchCheck check(launch, recorded, tools.scratch, variants, findings, would_tell);
        if (is_first && !check.simulate()) return {};
        std::string obstacle = check.rehearse(variants.checks_assertions() ? &tools.assertions : nullptr, is_first);
        written.swap(check.written);
        recorded.has_run = check.has_run;
        if (is_first && stopping(findings) == nullptr) {
            if (sizes_.size() == 4096) sizes_.erase(sizes_.begin());
            sizes_.push_back(size);
        }
        return obstacle;
    }

    /// Returns the obstacle, if one turns up.
    std::string rehearse(const Operation& operation, PendingCommand& command, List<ByteSet>& filled,
                         Findings& findings) {
        KernelLaunch& launch = *operation.launch;
        KernelState& kernel = launch.kernel;
        const std::lock_guard<std::recursive_mutex> one_at_a_time(rehearsal_mutex_);
        const LaunchRecorder recorder(launch, *operation.queue);
        if (!recorder.obstacle.empty()) return recorder.obstacle;
        const List<Ref<Region>>& regions = recorder.recorded->regions;
        List<List<MemoryNotes::Mapped>> mappings(regions.size());
        for (std::size_t i = 0; i < regions.size(); ++i) {
            Region& region = *regions[i];
            const ByteSet extent(recorder.regions[i].region);
            const Lock lock(mutex_);
            const MemoryNotes& notes = notes_of_memory(*recorder.regions[i].memory);
            region.memory_id = notes.id;
            region.varied = (region.is_write_only ? extent : notes.unwritten.within(extent)).moved(region.offset, 0);
            mappings[i] = notes.mappings;
        }

        List<WorkingCopy::Written> written;
        std::string obstacle = examine(launch, *recorder.recorded, written, findings);
        if (!obstacle.empty() || !recorder.recorded->has_run) return obstacle;
        launch.is_in_bounds = true;
        command.launch = recorder.recorded;
        if (has_error(findings)) return {};
        filled.assign(filled.size(), {});
        for (std::size_t i = 0; i < regions.size(); ++i) {
            const Region& region = *regions[i];
            const ByteSet extent(recorder.regions[i].region);
            const Footprint footprint{region.memory_id,
                                      written[i].surely.moved(0, region.offset),
                                      extent,
                                      i,
                                      region.offset,
                                      join({kernel.signature.name, " (", kernel.argument_name(region.first_argument),
                                            name_suffix(recorder.regions[i].memory), ")"}),
                                      join({notes_of(kernel).identity, " ", region.first_argument})};
            for (const MemoryNotes::Mapped& mapped : mappings[i]) {
                if (!mapped.bytes.within(footprint.written).empty() ||
                    (mapped.writes && reads(command.launch, footprint, mapped.bytes)))
                    throw_mapped(launch, region.first_argument);
            }
            command.footprints.push_back(footprint);
            // With atomics, the real run may write other bytes than the rehearsals did.
            const bool may_vary = kernel.facts.uses_atomics && !footprint.written.empty();
            for (std::size_t k = 0; k < filled.size(); ++k) {
                if (operation.uses[k].memory == recorder.regions[i].memory)
                    filled[k] = filled[k].with(may_vary ? extent : written[i].possibly.moved(0, region.offset));
            }
        }
        return {};
    }

    // Commands that nothing orders.

    /// Whether a command reads any of `bytes`. For a launch, a rehearsal with fillings in their place tells.
    bool reads(const Ref<RecordedLaunch>& launch, const Footprint& footprint, const ByteSet& bytes) {
        if (footprint.region == npos) return !footprint.read.within(bytes).empty();
        if (!launch || context_.must_not_wait()) return false;
        const std::lock_guard<std::recursive_mutex> one_at_a_time(rehearsal_mutex_);
        ByteSet& unread = launch->regions[footprint.region]->unread;
        const ByteSet contended = footprint.read.within(bytes).without(unread);
        if (contended.empty()) return false;
        Rehearsal rehearsal(tools_for(launch->device_index).scratch, *launch, footprint.region,
                            contended.moved(footprint.offset, 0));
        if (Examination(rehearsal).reads_varied(footprint.region)) return rehearsal.status() == CL_SUCCESS;
        unread = unread.with(contended);
        return false;
    }

    std::string name_of(const QueueState& queue) const {
        const bool is_default = queue.name.empty() && &queue == context_.default_queue.load();
        return is_default ? "the default queue" : queue.description();
    }

    void check_order(const QueueState& queue, const ByteSet& before, const PendingCommand& command,
                     Findings& findings) {
        Lock lock(mutex_);
        const List<Ref<PendingCommand>> unordered = ordering_.unordered(queue, before);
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
                    if (!is_new(key)) continue;
                    const bool both_write = !ours.written.within(theirs.written).empty();
                    const bool we_read = !both_write && reads(command.launch, ours, theirs.written);
                    if (!both_write && !we_read && !reads(earlier_launch, theirs, ours.written)) continue;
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

    std::recursive_mutex rehearsal_mutex_;  // Guards these two and the kernels' variants. It comes before `mutex_`.
    List<Ref<DeviceTools>> tools_;          // For each device.
    List<KernelSize> sizes_;                // Those that have had their first launch.

    std::mutex mutex_;  // Guards what follows, and all notes. It is never held while waiting or logging.
    Ordering ordering_;
    MemoryNotes unknown_memory_;
    List<std::string> told_;
    EventRef stuck_;  // What await() has last given up on.
};

}  // namespace detail
CLWRAP_IMPL_END
