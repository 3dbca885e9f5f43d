#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/impl/kernel/submit_launch.hpp"
#include "clwrap/impl/memory/mapping.hpp"
#include "clwrap/impl/tools/checker/notes.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Memory that a rehearsal copies as one piece: that of one argument, or of several that overlap.
struct Region final : Counted {
    std::uint64_t memory_id = 0;
    std::size_t offset = 0, bytes = 0;                  // In its MemoryObject.
    Handle<cl_mem> source;                              // The root buffer, or the image.
    std::size_t first_argument = 0, last_argument = 0;  // Those that start first and end last.
    std::size_t reach = 0;         // From its start, the bytes that an index as large as the launch can touch.
    Element element;               // As the kernel sees it.
    std::string meaningful{'\1'};  // For each byte of an element, whether it is data and not padding.
    List<cl_uint> real_numbers;    // In an element, if NaNs are looked for.
    ByteSet varied;                // From its start, the bytes that get fillings in place of their contents.
    ByteSet unread;                // In its MemoryObject, the bytes that the results are known not to depend on.
    bool is_write_only = false;
    bool is_const = false;  // The compiler sees to it that the kernel does not write there.

    // Of an image.
    ImageGeometry geometry{};
    cl_image_format format{};
    cl_mem_flags image_flags = 0;  // 0 for a buffer.
    bool source_is_image = false;
};

/// A launch as native handles and bytes, so that it can be rehearsed later, and without owning its context.
struct RecordedLaunch final : Counted {
    struct Passed {
        std::string value;     // Empty for local memory and for regions.
        std::size_t size = 0;  // Of the value, of the local memory, or of its part of the region.
        std::size_t region = npos, offset = 0;
        Handle<cl_sampler> sampler;
        List<cl_uint> real_numbers;  // In `value`, if NaNs are looked for.
    };

    std::string subject;  // How a message about it starts.
    Handle<cl_kernel> kernel;
    std::size_t device_index = 0, largest_group = 1;  // See KernelLimits::most_chosen.
    Range range{};
    bool may_choose_groups = false, may_run_in_parts = false, may_use_local_memory = false;
    bool has_run = false;               // It has been rehearsed to the end.
    bool uses_reusable_memory = false;  // The user or a pool may put it to another use once its buffer has gone.
    List<Passed> arguments;
    List<Ref<Region>> regions;
};

/// Calls `visit(offset, element)` for each member of a struct, and for each element of those that are arrays.
inline void visit_members(const List<StructMember>& members, FunctionRef<void(std::size_t, const Element&)> visit) {
    for (const StructMember& member : members) {
        for (std::size_t i = 0; i < member.count; ++i) visit(member.offset + i * member.element.size, member.element);
    }
}

/// The bytes of `element` that are data. `members` are those of a struct, if they are known.
inline std::string meaningful_bytes(const Element& element, const List<StructMember>& members) {
    if (element.width != 3 && members.empty()) return {'\1'};
    std::string mask(element.size, '\0');
    const auto add = [&](std::size_t offset, const Element& part) {
        const std::size_t size = part.width == 3 ? part.size / 4 * 3 : part.size;
        if (offset + size <= mask.size()) mask.replace(offset, size, size, '\1');
    };
    if (members.empty()) add(0, element);
    visit_members(members, add);
    return mask;
}

/// The offset and the size of each floating-point number in `element`, one after the other.
inline List<cl_uint> real_numbers(const Element& element, const List<StructMember>& members) {
    List<cl_uint> numbers;
    const auto add = [&](std::size_t offset, const Element& part) {
        if (!part.is_built_in() || is_integer(part.scalar)) return;
        const std::size_t size = size_of(part.scalar), count = part.width == 3 ? 3 : part.size / size;
        for (std::size_t i = 0; i < count; ++i) {
            numbers.push_back(static_cast<cl_uint>(offset + i * size));
            numbers.push_back(static_cast<cl_uint>(size));
        }
    };
    add(0, element);
    visit_members(members, add);
    return numbers;
}

/// Whether parts of a launch may run one after the other, if they get the ids and sizes of the whole. With atomics,
/// work-items may wait for those that usually run earlier.
inline bool has_separate_parts(const KernelLaunch& launch) {
    return !launch.kernel.facts.uses_atomics &&
           (launch.may_choose_groups() || (launch.range.has_local && !is_uneven(launch.range)));
}

/// Makes a RecordedLaunch, but for its kernel, and for the ids and the varied bytes of its regions.
class LaunchRecorder {
public:
    LaunchRecorder(const KernelLaunch& launch, const QueueState& queue)
        : launch_(launch), kernel_(launch.kernel), uses_(launch.arguments.size()) {
        RecordedLaunch& made = *recorded;
        made.subject = subject_of(launch, npos);
        made.device_index = queue.device_index;
        made.largest_group = kernel_.limits[queue.device_index].most_chosen;
        made.range = launch.range;
        made.may_choose_groups = launch.may_choose_groups();
        made.may_run_in_parts = has_separate_parts(launch) && (launch.may_split() || !kernel_.facts.notices_range);
        made.may_use_local_memory = !kernel_.facts.notices_groups.empty();
        made.arguments = List<RecordedLaunch::Passed>(uses_.size());
        for (std::size_t i = 0; i < uses_.size(); ++i) take(i);
        for (std::size_t i = 0; i < uses_.size(); ++i) {
            if (uses_[i].memory != nullptr && made.arguments[i].region == npos) make_region(i);
        }
    }

    const Ref<RecordedLaunch> recorded = new RecordedLaunch;
    List<MemoryUse> regions;  // The memory of each of recorded->regions.
    std::string obstacle;     // Why it cannot be rehearsed; empty if it can.

private:
    void take(std::size_t index) {
        const Argument& argument = launch_.arguments[index];
        RecordedLaunch::Passed& passed = recorded->arguments[index];
        cl_mem foreign = foreign_buffer_in(argument);
        const Ref<MemoryView> view =
            foreign != nullptr ? wrapped_.push_back(wrap_buffer(retained(foreign), 1)) : buffer_in(argument);
        if (ImageState* const image = image_in(argument)) {
            uses_[index] = image->use(image->whole(), true);
            uses_[index].region = {uses_[index].region.offset, image->geometry.size.product() * image->pixel};
        } else if (view && view->bytes != 0) {
            uses_[index] = view->use(0, view->bytes, true, true);
        } else {
            NativeArgument native;
            translate(kernel_, index, argument, native);
            passed.size = native.size;
            if (native.value != nullptr) passed.value.assign(static_cast<const char*>(native.value), native.size);
            if (const SamplerState* sampler = sampler_in(argument)) passed.sampler = retained(sampler->handle.get());
            if (kernel_.context->settings.check_nan &&
                kernel_.signature.parameters[index].space == AddressSpace::none &&
                element_of_argument(index).size == passed.value.size())
                passed.real_numbers = real_numbers(element_of_argument(index), members_of_argument(index));
        }
    }

    /// The root buffer or the image. Two wrappers of one handle are two MemoryObjects, so this is what tells shared
    /// memory.
    cl_mem source_of(std::size_t index) const noexcept {
        const ImageState* const image = image_in(launch_.arguments[index]);
        return image != nullptr && !image->buffer ? image->handle.get()
                                                  : static_cast<Allocation*>(uses_[index].memory)->root.get();
    }

    void make_region(std::size_t first) {
        Region& region = *recorded->regions.push_back(new Region);
        region.source = retained(source_of(first));
        region.first_argument = region.last_argument = first;
        const auto start_of = [&](std::size_t i) { return uses_[i].region.offset; };
        const auto end_of = [&](std::size_t i) { return start_of(i) + uses_[i].region.bytes; };
        // Each argument that is added may overlap one that was passed over before it.
        for (std::size_t i = first; i < uses_.size(); ++i) {
            if (uses_[i].memory == nullptr || recorded->arguments[i].region != npos ||
                source_of(i) != region.source.get() || start_of(i) >= end_of(region.last_argument) ||
                end_of(i) <= start_of(region.first_argument))
                continue;
            if (image_in(launch_.arguments[i]) != image_in(launch_.arguments[first]))
                obstacle = "an image shares its memory with another argument";
            recorded->arguments[i].region = regions.size();
            if (start_of(i) < start_of(region.first_argument)) region.first_argument = i;
            if (end_of(i) > end_of(region.last_argument)) region.last_argument = i;
            i = first;
        }
        region.offset = start_of(region.first_argument);
        region.bytes = end_of(region.last_argument) - region.offset;
        region.is_write_only = uses_[first].memory->access == Access::write_only;
        region.is_const = !kernel_.facts.may_drop_const && image_in(launch_.arguments[first]) == nullptr;
        for (std::size_t i = first; i < uses_.size(); ++i) {
            RecordedLaunch::Passed& passed = recorded->arguments[i];
            if (passed.region != regions.size()) continue;
            passed.offset = start_of(i) - region.offset;
            passed.size = uses_[i].region.bytes;
            region.is_const = region.is_const && kernel_.parameters[i].rule.read_only;
            region.reach = (std::max)(region.reach, passed.offset + reach_of(element_of_argument(i)));
        }
        regions.push_back({uses_[first].memory, {region.offset, region.bytes}, true, true});
        describe(region);
    }

    Element element_of_argument(std::size_t index) const noexcept {
        const Element& wanted = kernel_.parameters[index].rule.element;
        return wanted.scalar != Scalar::untyped ? wanted : launch_.arguments[index].type.element();
    }

    List<StructMember> members_of_argument(std::size_t index) const {
        if (kernel_.parameters[index].rule.element.scalar != Scalar::structure) return {};
        return kernel_.program->members_of(*kernel_.context, base_type(kernel_.signature.parameters[index]));
    }

    std::size_t reach_of(const Element& element) const noexcept {
        Triple ids = launch_.range.global;
        for (std::size_t axis = 0; axis < 3; ++axis) ids.at[axis] += launch_.range.offset.at[axis];
        return (std::min)(Triple{{ids.product(), element.size, 1}}.product(), SIZE_MAX / 4);
    }

    void describe(Region& region) {
        const std::size_t index = region.first_argument;
        const ImageState* const image = image_in(launch_.arguments[index]);
        if (image == nullptr || image->buffer) {
            const auto& allocation = static_cast<const Allocation&>(*uses_[index].memory);
            if (allocation.host != nullptr || allocation.pool) recorded->uses_reusable_memory = true;
        }
        if (image == nullptr) {
            region.element = element_of_argument(index);
            const List<StructMember> members = members_of_argument(index);
            region.meaningful = meaningful_bytes(region.element, members);
            if (kernel_.context->settings.check_nan) region.real_numbers = real_numbers(region.element, members);
            return;
        }
        region.reach = 0;
        region.is_write_only = false;
        region.element = built_in(image->format.type == CL_FLOAT        ? Scalar::f32
                                  : image->format.type == CL_HALF_FLOAT ? Scalar::f16
                                                                        : Scalar::u8,
                                  1);
        region.element.size = static_cast<std::uint32_t>(image->pixel);
        if (kernel_.context->settings.check_nan) region.real_numbers = real_numbers(region.element, {});
        region.geometry = image->geometry;
        region.format = {image->format.order, image->format.type};
        region.image_flags = flags_for(image->access);
        region.source_is_image = !image->buffer;
    }

    const KernelLaunch& launch_;
    KernelState& kernel_;
    List<MemoryUse> uses_;  // For each argument; without memory for one that is none.
    List<Ref<MemoryView>> wrapped_;
};

}  // namespace detail
CLWRAP_IMPL_END
