#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/impl/kernel/argument_kinds.hpp"
#include "clwrap/impl/memory/buffer_commands.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Lets any slice be an argument, of a launch or of another library. OpenCL has no sub-buffer for one that is not
/// aligned, so it is copied to a temporary before the command, and back afterwards unless it is only read. Slices that
/// overlap share a temporary if one of them is written, so that each sees the other's writes.
class SliceCopies {
public:
    /// Takes the temporaries, so the caller does not hold the context's lock. `uses` are those of the `given`
    /// arguments, and `subject` describes one by its index. All must outlive this.
    SliceCopies(const QueueState& queue, Arguments given, span<const MemoryUse> uses,
                FunctionRef<std::string(std::size_t)> subject)
        : queue_(queue), given_(given), uses_(uses), subject_(subject) {
        for (const MemoryUse& use : uses) {
            MemoryView* const view = buffer_in(given[use.argument]);
            if (view != nullptr && view->needs_copy_for(*queue.device) && !is_copied(use))
                copy_with_overlapping({&use, view, {}});
        }
    }

    bool empty() const noexcept { return copies_.empty(); }

    /// The arguments, with a temporary in the place of each slice that is copied.
    Arguments arguments() const noexcept { return empty() ? given_ : Arguments(passed_.data(), passed_.size()); }

    cl_int copy_in(Steps& steps) const {
        if (!empty() && steps.queue().out_of_order) steps.want_events();
        cl_int code = CL_SUCCESS;
        for (const Copy& each : copies_) {
            if (code == CL_SUCCESS)
                code = copy_step(steps, each.slice->start(), each.stand_in->start(), each.stand_in->bytes);
        }
        return code;
    }

    /// It throws on failure, since the command itself has been enqueued and must not be tried again.
    void copy_back(Steps& steps) const {
        for (const Copy& each : copies_) {
            if (each.use->writes)
                check(copy_step(steps, each.stand_in->start(), each.slice->start(), each.stand_in->bytes),
                      "copying back a slice that is not aligned");
        }
    }

private:
    struct Copy {
        const MemoryUse* use;
        MemoryView* slice;
        Ref<MemoryView> stand_in;
    };

    bool is_copied(const MemoryUse& use) const noexcept {
        return copies_.find_if([&](const Copy& each) { return each.use == &use; }) != nullptr;
    }

    /// Gives one temporary to `copy` and to the slices that must share it.
    void copy_with_overlapping(const Copy& copy) {
        if (empty()) passed_.append(given_.begin(), given_.end());
        const std::size_t first = copies_.size();
        copies_.push_back(copy);
        Interval all{SIZE_MAX, 0};
        for (std::size_t i = first; i < copies_.size(); ++i) {
            const MemoryView& slice = *copies_[i].slice;
            add_overlapping(*copies_[i].use, slice);
            if (slice.offset < all.first) all.first = slice.offset;
            if (slice.offset + slice.bytes > all.end) all.end = slice.offset + slice.bytes;
        }
        ContextState& context = *copy.slice->context;
        AllocationRequest request{all.end - all.first, 1};
        request.pool = context.memory->own_pool.get();
        const Ref<MemoryView> temporary = allocate_for_steps(context, queue_, request);
        for (std::size_t i = first; i < copies_.size(); ++i) {
            const MemoryView& slice = *copies_[i].slice;
            const std::size_t index = copies_[i].use->argument;
            copies_[i].stand_in = new MemoryView(temporary->allocation.get(), slice.offset - all.first, slice.bytes);
            passed_[index] = with_buffer(given_[index], *copies_[i].stand_in);
            if (!context.log.wants(LogLevel::debug)) continue;
            context.log.write(
                LogLevel::debug,
                {subject_(index), slice.name.empty() ? " is a slice" : join({" is the slice '", slice.name, "'"}),
                 ", which is not aligned, so its ", slice.bytes, " bytes are copied to a temporary",
                 copies_[i].use->writes ? " and back" : ""});
        }
    }

    /// Adds the arguments that must share the temporary of `slice`, whose use is `own`.
    CLWRAP_DETAIL_IMPL void add_overlapping(const MemoryUse& own, const MemoryView& slice) {
        const DeviceState& device = *queue_.device;
        for (const MemoryUse& other : uses_) {
            if (is_copied(other) || (!own.writes && !other.writes) || is_empty(other.region) ||
                other.memory->activity.get() != own.memory->activity.get() ||
                !regions_overlap(own.region, other.region))
                continue;
            MemoryView* const view = buffer_in(given_[other.argument]);
            if (view == nullptr || view->offset % device.alignment != slice.offset % device.alignment) {
                throw_argument_error(
                    CL_MISALIGNED_SUB_BUFFER_OFFSET,
                    {subject_(own.argument), " is a slice that starts at byte ", byte_offset(slice),
                     ", and so travels through a copy, since '", device.name, "' needs an alignment of ",
                     device.alignment, " bytes. It overlaps argument ", other.argument,
                     ", which cannot lie in the same copy, so one would miss what is written through the other; ",
                     "make the one that is only read a copy of its own, or pass the whole buffer and offsets"});
            }
            copies_.push_back({&other, view, {}});
        }
    }

    const QueueState& queue_;
    Arguments given_;
    span<const MemoryUse> uses_;
    FunctionRef<std::string(std::size_t)> subject_;
    List<Copy> copies_;
    List<Argument> passed_;
};

}  // namespace detail
CLWRAP_COMMAND_END
