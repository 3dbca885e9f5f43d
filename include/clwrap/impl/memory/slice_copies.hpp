#pragma once

#include <cstddef>
#include <string>

#include "clwrap/impl/memory/buffer_commands.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// One piece of memory that a launch or another library is given.
struct PassedMemory {
    std::size_t index;  // Among the arguments.
    MemoryView* view;   // Null for an image, and for a buffer that only its own handle will do for.
    MemoryUse use;
};

/// Lets any slice be an argument. OpenCL has no sub-buffer for one that is not aligned, so it is copied to a temporary
/// before the command, and back afterwards unless it is only read. Slices that overlap share a temporary if one of them
/// is written, so that each sees the other's writes.
class SliceCopies {
public:
    /// Takes the temporaries, so the caller does not hold the context's lock. `subject` describes an argument.
    SliceCopies(const QueueState& queue, span<const PassedMemory> passed,
                FunctionRef<std::string(std::size_t)> subject) {
        for (const PassedMemory& each : passed) {
            if (each.view == nullptr || !each.view->needs_copy_for(*queue.device) || stand_in(each.index) != nullptr)
                continue;
            const std::size_t first = copies_.size();
            copies_.push_back({each, {}});
            for (std::size_t i = first; i < copies_.size(); ++i)
                add_overlapping(copies_[i].passed, passed, *queue.device, subject);
            take_temporary(queue, first, subject);
        }
    }

    bool empty() const noexcept { return copies_.empty(); }

    /// What takes the place of argument `index`; null if nothing does.
    MemoryView* stand_in(std::size_t index) const noexcept {
        const Copy* const found = copies_.find_if([&](const Copy& each) { return each.passed.index == index; });
        return found != nullptr ? found->stand_in.get() : nullptr;
    }

    cl_int copy_in(Steps& steps) const {
        if (!empty() && steps.queue().out_of_order) steps.want_events();
        cl_int code = CL_SUCCESS;
        for (const Copy& each : copies_) {
            if (code == CL_SUCCESS)
                code = copy_step(steps, each.passed.view->start(), each.stand_in->start(), each.stand_in->bytes);
        }
        return code;
    }

    /// It throws on failure, since the command itself has been enqueued and must not be tried again.
    void copy_back(Steps& steps) const {
        for (const Copy& each : copies_) {
            if (each.passed.use.writes)
                check(copy_step(steps, each.stand_in->start(), each.passed.view->start(), each.stand_in->bytes),
                      "copying back a slice that is not aligned");
        }
    }

private:
    struct Copy {
        PassedMemory passed;
        Ref<MemoryView> stand_in;
    };

    /// Adds the arguments that must share the temporary of `own`, which is taken by value since the list grows.
    void add_overlapping(PassedMemory own, span<const PassedMemory> passed, const DeviceState& device,
                         FunctionRef<std::string(std::size_t)> subject) {
        for (const PassedMemory& other : passed) {
            const bool is_added =
                copies_.find_if([&](const Copy& each) { return each.passed.index == other.index; }) != nullptr;
            if (is_added || (!own.use.writes && !other.use.writes) || is_empty(other.use.region) ||
                other.use.memory->activity.get() != own.use.memory->activity.get() ||
                !regions_overlap(own.use.region, other.use.region))
                continue;
            if (other.view == nullptr || other.view->offset % device.alignment != own.view->offset % device.alignment) {
                throw_argument_error(
                    CL_MISALIGNED_SUB_BUFFER_OFFSET,
                    {subject(own.index), " is a slice that starts at byte ",
                     own.view->offset - own.view->allocation->margin, ", and so travels through a copy, since '",
                     device.name, "' needs an alignment of ", device.alignment, " bytes. It overlaps argument ",
                     other.index,
                     ", which cannot lie in the same copy, so one would miss what is written through the other; ",
                     "make the one that is only read a copy of its own, or pass the whole buffer and offsets"});
            }
            copies_.push_back({other, {}});
        }
    }

    /// Gives the copies from `first` on their places in one temporary.
    void take_temporary(const QueueState& queue, std::size_t first, FunctionRef<std::string(std::size_t)> subject) {
        ContextState& context = *copies_[first].passed.view->context;
        Interval all{SIZE_MAX, 0};
        for (std::size_t i = first; i < copies_.size(); ++i) {
            const MemoryView& view = *copies_[i].passed.view;
            if (view.offset < all.first) all.first = view.offset;
            if (view.offset + view.bytes > all.end) all.end = view.offset + view.bytes;
        }
        AllocationRequest request{all.end - all.first, 1};
        request.pool = context.memory->own_pool.get();
        const Ref<MemoryView> temporary = allocate_for_steps(context, queue, request);
        for (std::size_t i = first; i < copies_.size(); ++i) {
            Copy& copy = copies_[i];
            const MemoryView& view = *copy.passed.view;
            copy.stand_in = new MemoryView(temporary->allocation.get(), view.offset - all.first, view.bytes);
            if (!context.log.wants(LogLevel::debug)) continue;
            context.log.write(LogLevel::debug,
                              {subject(copy.passed.index),
                               view.name.empty() ? " is a slice" : join({" is the slice '", view.name, "'"}),
                               ", which is not aligned, so its ", view.bytes, " bytes are copied to a temporary",
                               copy.passed.use.writes ? " and back" : ""});
        }
    }

    List<Copy> copies_;
};

}  // namespace detail
CLWRAP_IMPL_END
