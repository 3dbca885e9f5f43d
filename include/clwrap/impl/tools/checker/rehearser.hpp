#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>

#include "clwrap/impl/tools/checker/launch_check.hpp"
#include "clwrap/impl/tools/checker/memory_tracker.hpp"
#include "clwrap/impl/tools/checker/reporter.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Rehearses the launches of one context, one at a time, and keeps what that needs from one to the next.
class Rehearser {
public:
    Rehearser(ContextState& context, MemoryTracker& memory, Reporter& reporter, Watchdog& watchdog) noexcept
        : context_(context), memory_(memory), reporter_(reporter), watchdog_(watchdog) {}

    /// Why a launch cannot be rehearsed, as far as its kernel and its arguments tell; empty if it may be.
    std::string obstacle_to(const KernelLaunch& launch) {
        if (context_.must_not_wait()) return "the process is ending";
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

    /// Gives `command` its footprints, and narrows `filled` to what the launch writes. Returns why it cannot be
    /// rehearsed, if that turns out so.
    std::string rehearse(const Operation& operation, PendingCommand& command, List<ByteSet>& filled,
                         Findings& findings) {
        KernelLaunch& launch = *operation.launch;
        KernelState& kernel = launch.kernel;
        const std::lock_guard<std::recursive_mutex> one_at_a_time(rehearsal_mutex_);
        const LaunchRecorder recorder(launch, *operation.queue);
        if (!recorder.obstacle.empty()) return recorder.obstacle;
        const List<Ref<Region>>& regions = recorder.recorded->regions;
        List<List<MemoryNotes::Mapped>> mappings(regions.size());
        for (std::size_t i = 0; i < regions.size(); ++i)
            mappings[i] = memory_.describe(*regions[i], recorder.regions[i]);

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
            Footprint& footprint = command.footprints.emplace_back();
            footprint.memory_id = region.memory_id;
            footprint.written = written[i].surely.moved(0, region.offset);
            footprint.read = extent;
            footprint.region = i;
            footprint.offset = region.offset;
            footprint.subject = join({kernel.signature.name, " (", kernel.argument_name(region.first_argument),
                                      name_suffix(use_of(launch.arguments[region.first_argument])), ")"});
            footprint.key = join({notes_of(kernel).identity, " ", region.first_argument});
            for (const MemoryNotes::Mapped& mapped : mappings[i]) {
                if (!mapped.bytes.within(footprint.written).empty() ||
                    (mapped.writes && reads(command.launch, footprint, mapped.bytes)))
                    throw_error(CL_INVALID_OPERATION, {subject_of(launch, region.first_argument),
                                                       " is mapped, and the host or the kernel writes to it; let the "
                                                       "Mapping go first, or call its unmap()"});
            }
            // With atomics, the real run may write other bytes than the rehearsals did.
            const bool may_vary = kernel.facts.uses_atomics && !footprint.written.empty();
            for (std::size_t k = 0; k < filled.size(); ++k) {
                if (operation.uses[k].memory == recorder.regions[i].memory)
                    filled[k] = filled[k].with(may_vary ? extent : written[i].possibly.moved(0, region.offset));
            }
        }
        return {};
    }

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

    /// Rehearses a launch that is being stopped once more with its printf, which may tell the user why.
    void print(const KernelLaunch& launch, RecordedLaunch& recorded) {
        const std::lock_guard<std::recursive_mutex> one_at_a_time(rehearsal_mutex_);
        DeviceTools& tools = tools_for(recorded.device_index);
        recorded.kernel = KernelVariants(launch, tools.scratch, tools.assertions).printing(recorded.may_run_in_parts);
        if (recorded.kernel) const Rehearsal once(tools.scratch, recorded);
    }

    /// Returns whether anything was freed.
    bool free_memory() {
        const std::unique_lock<std::recursive_mutex> lock(rehearsal_mutex_, std::try_to_lock);
        bool freed = false;
        for (std::size_t i = 0; lock && i < tools_.size(); ++i)
            freed = (tools_[i] && tools_[i]->scratch.free_idle()) || freed;
        return freed;
    }

private:
    struct DeviceTools final : Counted {
        DeviceTools(ContextState& context, std::size_t device, Watchdog& watchdog)
            : scratch(context, device, watchdog) {}
        Scratch scratch;
        AssertionRecord assertions;
    };

    /// A kernel and a size of its launch, as checksums.
    struct KernelSize {
        std::uint64_t kernel, size;
    };

    bool has_variables(const KernelState& kernel) {
        const Recipe& recipe = kernel.program->recipe;
        if (kernel.facts.has_variables || recipe.variables != Recipe::Variables::unknown)
            return kernel.facts.has_variables;
        const std::lock_guard<std::recursive_mutex> one_at_a_time(rehearsal_mutex_);
        std::optional<bool>& known = notes_of(*kernel.program).has_variables;
        if (!known) known = compiler_finds_variables(context_, recipe);
        return *known;
    }

    DeviceTools& tools_for(std::size_t device) {
        if (tools_.size() <= device) tools_.resize(device + 1);
        if (!tools_[device]) tools_[device] = new DeviceTools(context_, device, watchdog_);
        return *tools_[device];
    }

    static KernelSize size_of_launch(const KernelLaunch& launch, const RecordedLaunch& recorded) {
        const Range& range = launch.range;
        std::string size = join({range.global.text(3), " in ", range.has_local ? range.local.text(3) : ""});
        for (const RecordedLaunch::Passed& passed : recorded.arguments) append(size, {" ", passed.size});
        return {checksum(notes_of(launch.kernel).identity), checksum(size)};
    }

    /// Rehearses a launch. The first of each size gets the checks that take longer: a simulation, more fillings, and
    /// for a kernel that could notice it, a variant whose halves run apart.
    std::string examine(const KernelLaunch& launch, RecordedLaunch& recorded, List<WorkingCopy::Written>& written,
                        Findings& findings) {
        constexpr std::size_t most_variants =
            4;  // Each takes a build. A kernel that hardly needs Oclgrind gets as many simulations.
        DeviceTools& tools = tools_for(recorded.device_index);
        KernelVariants variants(launch, tools.scratch, tools.assertions);
        if (variants.silent() == nullptr) return "it could not be built without its printf";
        if (notes_of(launch.kernel).needs_record && !variants.checks_assertions()) {
            note_limit(
                findings, launch, "assertions",
                {"its assertions and its writes to images are not checked, because the driver cannot build that"});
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

        const auto would_tell = [this](const std::string& key) { return reporter_.is_new(key); };
        LaunchCheck check(launch, recorded, tools.scratch, variants, findings, would_tell);
        const bool needs_simulator = Locator::needs_simulator(launch.kernel.facts);
        const bool simulates =
            is_first && (needs_simulator || (other_sizes < most_variants && !recorded.regions.empty()));
        if (simulates && !check.simulate(needs_simulator ? 2 : 1)) return {};
        std::string obstacle = check.rehearse(variants.checks_assertions() ? &tools.assertions : nullptr, is_first);
        if (simulates && check.has_run) check.finish_simulation();
        written.swap(check.written);
        recorded.has_run = check.has_run;
        if (is_first && reporter_.stopping(findings) == nullptr) {
            if (sizes_.size() == 4096) sizes_.erase(sizes_.begin());
            sizes_.push_back(size);
        }
        return obstacle;
    }

    ContextState& context_;
    MemoryTracker& memory_;
    Reporter& reporter_;
    Watchdog& watchdog_;

    std::recursive_mutex rehearsal_mutex_;  // Guards what follows, the ProgramNotes, and the kernels' variants.
    List<Ref<DeviceTools>> tools_;          // For each device.
    List<KernelSize> sizes_;                // Those that have had their first launch.
};

}  // namespace detail
CLWRAP_IMPL_END
