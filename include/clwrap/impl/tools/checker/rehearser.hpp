#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "clwrap/impl/tools/checker/command_history.hpp"
#include "clwrap/impl/tools/checker/launch_check.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Rehearses the launches of one context, one at a time, and keeps what that needs from one to the next.
class Rehearser {
public:
    Rehearser(ContextState& context, Watchdog& watchdog) noexcept : context_(context), watchdog_(watchdog) {}

    /// Why a launch cannot be rehearsed, as far as its kernel and its arguments tell; empty if it may be.
    std::string obstacle_to(const KernelLaunch& launch) {
        if (context_.must_not_wait()) return "the process is ending";
        if (!launch.kernel.program || launch.kernel.program->recipe.units.empty()) return "its source is not known";
        if (launch.kernel.facts.enqueues_kernels) return "it may enqueue kernels";
        if (launch.kernel.facts.has_variables || has_hidden_variables(*launch.kernel.program))
            return "it may change program-scope variables";
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            const ArgumentKind kind = launch.arguments[i].type.kind();
            if (kind == ArgumentKind::svm) return join({launch.kernel.argument_name(i), " is shared virtual memory"});
            if (kind == ArgumentKind::raw && launch.kernel.parameters[i].rule.form != ParameterRule::Form::value)
                return join({launch.kernel.argument_name(i), " is raw()"});
        }
        return {};
    }

    /// If the launch can be rehearsed to its end, `command` gets its record and its true footprints.
    void rehearse(KernelLaunch& launch, const QueueState& queue, PendingCommand& command, Findings& findings) {
        const Lock one_at_a_time(mutex_);
        if (scratches_.empty()) scratches_.resize(context_.devices.size());
        Ref<Scratch>& scratch = scratches_[queue.device_index];
        if (!scratch) scratch = new Scratch(context_, queue.device_index, watchdog_);
        const Ref<RecordedLaunch> recorded = new RecordedLaunch(launch, queue, *scratch);
        if (recorded->has_aliased_image)
            return findings.cannot_rehearse({"an image shares its memory with another argument"});
        examine(launch, *recorded, findings);
        if (!recorded->has_run) return;
        launch.is_in_bounds = true;
        command.launch = recorded;
        if (findings.has_error()) return;
        command.footprints.clear();
        for (std::size_t i = 0; i < recorded->regions.size(); ++i) {
            const Region& region = *recorded->regions[i];
            const std::size_t index = region.first_argument;
            Footprint& footprint = command.footprints.emplace_back();
            footprint.memory = region.memory;
            footprint.written = region.written.moved(0, region.offset);
            footprint.read = {region.offset, region.offset + region.bytes};
            // With atomics, the real run may write other bytes than the rehearsals did.
            const bool may_vary = launch.kernel.facts.uses_atomics && !region.written.empty();
            footprint.filled = may_vary ? footprint.read : region.may_write.moved(0, region.offset);
            footprint.region = i;
            footprint.subject = join({launch.kernel.signature.name, " (", launch.kernel.argument_name(index),
                                      name_suffix(use_of(launch.arguments[index])), ")"});
            footprint.key = findings.key_of(index, "order");
            for (const MemoryNotes::Mapped& mapped : region.mappings) {
                const ByteSet bytes(mapped.region);
                if (bytes.overlaps(footprint.written) || (mapped.writes && reads(recorded, footprint, bytes)))
                    throw_error(CL_INVALID_OPERATION,
                                {subject_of(launch, index), " is mapped, and the host or the kernel writes to it; let "
                                                            "the Mapping go first, or call its unmap()"});
            }
        }
    }

    /// Whether a command reads any of `bytes`. For a launch, a rehearsal with fillings in their place tells.
    bool reads(const Ref<RecordedLaunch>& launch, const Footprint& footprint, const ByteSet& bytes) {
        if (footprint.region == npos) return footprint.read.overlaps(bytes);
        if (!launch || context_.must_not_wait()) return false;
        const Lock one_at_a_time(mutex_);
        Region& region = *launch->regions[footprint.region];
        const ByteSet contended = footprint.read.within(bytes).moved(region.offset, 0).without(region.unread);
        if (contended.empty()) return false;
        Rehearsal rehearsal(*launch, footprint.region, contended);
        if (Examination(rehearsal).reads_varied(footprint.region)) return rehearsal.status() == CL_SUCCESS;
        region.unread = region.unread.with(contended);
        return false;
    }

    /// Rehearses a launch that is being stopped once more with its printf, which may tell the user why.
    void print(const KernelState& kernel, RecordedLaunch& recorded) {
        const Lock one_at_a_time(mutex_);
        build_silent(kernel, recorded.scratch);
        recorded.kernel = kernel_variant(kernel, recorded.may_run_in_parts ? &recorded.range : nullptr, false);
        if (recorded.kernel) const Rehearsal once(recorded);
    }

    /// Returns whether anything was freed.
    bool free_memory() {
        const std::unique_lock<std::recursive_mutex> lock(mutex_, std::try_to_lock);
        bool freed = false;
        for (std::size_t i = 0; lock && i < scratches_.size(); ++i)
            freed = (scratches_[i] && scratches_[i]->free_idle()) || freed;
        return freed;
    }

private:
    using Lock = std::lock_guard<std::recursive_mutex>;

    /// A kernel and a size of its launch, as checksums.
    struct KernelSize {
        std::uint64_t kernel, size;
    };

    bool has_hidden_variables(BuiltProgram& program) {
        using Variables = Recipe::Variables;
        if (program.recipe.variables != Variables::unknown) return false;
        const Lock one_at_a_time(mutex_);
        Variables& known = notes_of(program).variables;
        if (known == Variables::unknown)
            known = compiler_finds_variables(context_, program.recipe) ? Variables::some : Variables::none;
        return known == Variables::some;
    }

    /// The first launch of each size gets the checks that take longer: a simulation, more fillings, and for a kernel
    /// that could notice it, a variant whose halves run apart.
    void examine(const KernelLaunch& launch, RecordedLaunch& recorded, Findings& findings) {
        const KernelState& kernel = launch.kernel;
        const KernelNotes& notes = notes_of(kernel);
        build_silent(kernel, recorded.scratch);
        if (!notes.silent) return findings.cannot_rehearse({"it could not be built without its printf"});
        if (notes.needs_record && notes.checks.empty())
            findings.warn(
                npos, "assertions",
                {"its assertions and its writes to images are not checked, because the driver cannot build that"},
                Finding::Kind::limit);

        const Range& range = launch.range;
        std::string sizes = join({range.global.text(3), " in ", range.has_local ? range.local.text(3) : ""});
        for (const RecordedLaunch::Passed& passed : recorded.arguments) append(sizes, {" ", passed.size});
        const KernelSize size{checksum(notes.identity), checksum(sizes)};
        std::size_t other_sizes = 0;
        bool is_first = true;
        for (const KernelSize& known : sizes_) {
            other_sizes += known.kernel == size.kernel ? 1U : 0U;
            is_first = is_first && (known.kernel != size.kernel || known.size != size.size);
        }
        // Only a kernel's first four sizes get a variant, since each takes a build. The same limit holds for the
        // simulations of a kernel that can be checked without Oclgrind.
        const bool is_early = is_first && other_sizes < 4;

        // With atomics, work-items may wait for those that usually run earlier.
        const bool has_separate_parts =
            !kernel.facts.uses_atomics && (launch.may_choose_groups() || (range.has_local && !is_uneven(range)));
        const bool needs_variant = !launch.may_split() && kernel.facts.notices_range;
        if (has_separate_parts && needs_variant && is_early &&
            range.global.product() > (range.has_local ? range.local.product() : 1))
            recorded.kernel = kernel_variant(kernel, &range);
        recorded.may_run_in_parts = has_separate_parts && (!needs_variant || recorded.kernel);
        if (!recorded.kernel) recorded.kernel = retained(notes.silent.get());

        const bool simulates = needs_simulator(kernel.facts) ? is_first : is_early && !recorded.regions.empty();
        LaunchCheck(launch, recorded, findings).run(simulates, is_first);
        if (!is_first || findings.stopping() != nullptr) return;
        if (sizes_.size() == 4096) sizes_.erase(sizes_.begin());
        sizes_.push_back(size);
    }

    ContextState& context_;
    Watchdog& watchdog_;
    std::recursive_mutex mutex_;    // Guards what follows, and the variants of programs and kernels.
    List<Ref<Scratch>> scratches_;  // For each device.
    List<KernelSize> sizes_;        // Those that have had their first launch.
};

}  // namespace detail
CLWRAP_IMPL_END
