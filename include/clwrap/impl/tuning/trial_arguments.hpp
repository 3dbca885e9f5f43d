#pragma once

#include <cstddef>
#include <cstring>
#include <string>
#include <utility>

#include "clwrap/impl/kernel/check_arguments.hpp"
#include "clwrap/impl/memory/image_commands.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Stand-ins for a launch's arguments, so that trial runs leave the user's data as it was. Views of one allocation
/// stay views of one copy. Shared virtual memory holds addresses and cannot move, so it is saved and put back.
class TrialArguments {
public:
    TrialArguments(ContextState& context, Placement placement) noexcept
        : context_(context), placement_(std::move(placement)) {}
    TrialArguments(const TrialArguments&) = delete;
    TrialArguments& operator=(const TrialArguments&) = delete;
    ~TrialArguments() {
        ignore_exceptions([&] { drain(context_); });
        restore_svm();
    }

    /// Stand-ins that hold the user's data, whatever an earlier trial did to them.
    List<Argument> fresh(Arguments arguments, const Signature& signature) {
        restore_svm();
        views_.clear();
        images_.clear();
        List<Argument> stand_ins;
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const bool is_global =
                i < signature.parameters.size() && signature.parameters[i].space == AddressSpace::global;
            stand_ins.push_back(stand_in(is_global ? unwrapped(arguments[i]) : arguments[i]));
        }
        return stand_ins;
    }

private:
    struct Copy {
        Ref<Allocation> original;
        Ref<MemoryView> view;
    };
    struct Saved {
        Ref<HostAllocation> allocation;
        std::string bytes;
    };

    /// Turns a memory object that is passed with raw() into an argument that can be copied.
    Argument unwrapped(const Argument& argument) {
        if (argument.type.kind() != ArgumentKind::raw || argument.type.element().size != sizeof(cl_mem))
            return argument;
        cl_mem memory = *static_cast<const cl_mem*>(argument.data);
        const cl_mem_object_type type = memory != nullptr ? query<cl_mem_object_type>(memory, CL_MEM_TYPE) : 0;
        if (type == CL_MEM_OBJECT_BUFFER) return argument_at<ArgumentKind::foreign_buffer>(memory);
        if (type < CL_MEM_OBJECT_IMAGE2D || type > CL_MEM_OBJECT_IMAGE1D_BUFFER) return argument;
        const auto pixel = query<std::size_t>(memory, CL_IMAGE_ELEMENT_SIZE);
        return argument_at<ArgumentKind::image>(images_.push_back(wrap_image(memory, false, pixel)).get());
    }

    Argument stand_in(const Argument& argument) {
        if (argument.type.kind() == ArgumentKind::svm) {
            save_svm(argument.data);
            for (const void* pointer : svm_reached(argument)) save_svm(pointer);
        }
        if (argument.type.is_host_range()) {
            MemoryView& view = *views_.push_back(allocate(context_, {argument.count, argument.type.element().size}));
            transfer_elements(view, Direction::to_device, argument.data, 0, view.bytes, 1, placement_);
            return with_buffer(argument, view);
        }
        cl_mem foreign = foreign_buffer_in(argument);
        const Ref<MemoryView> view = foreign != nullptr ? wrap_buffer(foreign, false, 1) : buffer_in(argument);
        if (view && view->context == &context_) return with_buffer(argument, *views_.push_back(copy_of(*view)));
        ImageState* const image = image_in(argument);
        // What is empty, or of another context, is left for the launch to refuse.
        if (image == nullptr || image->context.get() != &context_) return argument;
        const Ref<MemoryView> buffer = image->buffer ? copy_of(*image->buffer) : Ref<MemoryView>();
        Ref<ImageState>& copy = images_.emplace_back();
        throw_if(make_image(context_, image->geometry, image->format, image->access, image->pixel, buffer.get(), copy));
        if (!buffer) copy_block(*image, image->whole(), *copy, image->whole(), image->pixel, placement_);
        return {argument.type, copy.get()};
    }

    Ref<MemoryView> copy_of(MemoryView& view) {
        Allocation& original = *view.allocation;
        std::size_t i = 0;
        while (i < copies_.size() && copies_[i].original->root.get() != original.root.get()) ++i;
        if (i == copies_.size())
            copies_.push_back({&original, allocate(context_, {original.bytes - 2 * original.margin, 1})});
        const MemoryView& whole = *copies_[i].view;
        Ref<MemoryView> twin = new MemoryView(whole.allocation.get(),
                                              whole.offset + view.offset - copies_[i].original->margin, view.bytes);
        copy(view, *twin, 0, 1, placement_);
        return twin;
    }

    void save_svm(const void* pointer) {
        const Ref<HostAllocation> found = context_.memory->host_allocations.find(pointer);
        bool saved = !found;
        for (const Saved& earlier : saved_) saved = saved || earlier.allocation.get() == found.get();
        if (!saved) saved_.push_back({found, std::string(found->first, found->bytes)});
    }

    void restore_svm() noexcept {
        for (const Saved& saved : saved_) std::memcpy(saved.allocation->first, saved.bytes.data(), saved.bytes.size());
    }

    ContextState& context_;
    Placement placement_;
    List<Copy> copies_;
    List<Saved> saved_;
    List<Ref<MemoryView>> views_;
    List<Ref<ImageState>> images_;
};

}  // namespace detail
CLWRAP_IMPL_END
