#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "clwrap/impl/kernel/host_launch.hpp"

CLWRAP_NAMESPACE_BEGIN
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
        ignore_exceptions([&] { context_.drain(); });
        restore_svm();
    }

    /// Stand-ins that hold the user's data, whatever an earlier trial did to them.
    std::vector<Argument> fresh(Arguments arguments) {
        restore_svm();
        held_.clear();
        std::vector<Argument> stand_ins;
        for (const Argument& argument : span(arguments.first, arguments.count)) stand_ins.push_back(stand_in(argument));
        return stand_ins;
    }

private:
    using Kind = ArgumentType::Kind;

    struct Copy {
        Ref<Allocation> original;
        Ref<MemoryView> view;
    };
    struct Saved {
        Ref<HostAllocation> allocation;
        std::string bytes;
    };

    template <class State>
    Argument hold(const ArgumentType* type, const Ref<State>& state) {
        held_.emplace_back(state.get());
        return {type, state->serial, state.get()};
    }

    Argument stand_in(const Argument& argument) {
        if (argument.type->kind == Kind::svm) save_svm(argument);
        if (argument.type->is_host_range()) {
            const Ref<MemoryView> view =
                allocate(context_, {static_cast<std::size_t>(argument.key), argument.type->element.size});
            transfer(*view, Direction::to_device, argument.data, 0, view->bytes, placement_);
            return hold(argument.type->as_buffer, view);
        }
        // What is empty, or of another context, is left for the launch to refuse.
        if (argument.data == nullptr) return argument;
        if (argument.type->kind == Kind::foreign_buffer) {
            const Ref<MemoryView> view =
                wrap_buffer(retained(static_cast<cl_mem>(const_cast<void*>(argument.data))), 1);
            return view->context != &context_ ? argument : hold(&argument_type<Kind::buffer>, copy_of(*view));
        }
        if (argument.type->kind == Kind::buffer) {
            const auto& view = *static_cast<const MemoryView*>(argument.data);
            return view.context != &context_ ? argument : hold(argument.type, copy_of(view));
        }
        if (argument.type->kind != Kind::image) return argument;
        const auto& image = *static_cast<const ImageState*>(argument.data);
        if (image.context.get() != &context_) return argument;
        const Ref<MemoryView> buffer = image.buffer ? copy_of(*image.buffer) : Ref<MemoryView>();
        const Ref<ImageState> twin =
            make_image(context_, image.geometry, image.format, image.access, image.pixel, buffer.get());
        if (!buffer) copy_image(image, image.whole(), *twin, image.whole(), placement_);
        return hold(argument.type, twin);
    }

    Ref<MemoryView> copy_of(const MemoryView& view) {
        Allocation& original = *view.allocation;
        std::size_t i = 0;
        while (i < copies_.size() && copies_[i].original->root.get() != original.root.get()) ++i;
        if (i == copies_.size())
            copies_.push_back({&original, allocate(context_, {original.bytes - 2 * original.guard, 1})});
        const MemoryView& whole = *copies_[i].view;
        Ref<MemoryView> twin =
            new MemoryView(whole.allocation.get(), whole.offset + view.offset - copies_[i].original->guard, view.bytes);
        copy(view, *twin, 0, placement_);
        return twin;
    }

    void save_svm(const Argument& argument) {
        save_allocation(svm_pointer(argument));
        for (const void* pointer : svm_reached(argument)) save_allocation(pointer);
    }

    void save_allocation(const void* pointer) {
        const Ref<HostAllocation> found = HostAllocations::of(context_).find(pointer);
        bool saved = !found;
        for (const Saved& earlier : saved_) saved = saved || earlier.allocation.get() == found.get();
        if (!saved) saved_.push_back({found, std::string(found->first, found->bytes)});
    }

    void restore_svm() noexcept {
        for (const Saved& saved : saved_) std::memcpy(saved.allocation->first, saved.bytes.data(), saved.bytes.size());
    }

    ContextState& context_;
    Placement placement_;
    std::vector<Copy> copies_;
    std::vector<Saved> saved_;
    std::vector<Ref<Counted>> held_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
