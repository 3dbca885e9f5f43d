#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "clwrap/impl/memory/mapping.hpp"
#include "clwrap/impl/program/built_program.hpp"
#include "clwrap/impl/tools/checker/memory_tracker.hpp"
#include "clwrap/impl/tools/checker/scratch.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// For each byte of `element`: 0 if it is padding, the size of a floating-point number that starts there, or else 1.
/// `members` are those of a struct, if they are known.
inline std::string layout_of(const Element& element, const List<StructMember>& members) {
    std::string layout((std::max)(element.size, std::uint32_t{1}), '\0');
    const auto add = [&](std::size_t offset, const Element& part) {
        const std::size_t size = part.width == 3 ? part.size / 4 * 3 : part.size;
        if (offset + size > layout.size()) return;
        // The members of an anonymous union overlap, and an integer among them does not undo a floating one.
        for (std::size_t at = offset; at < offset + size; ++at) layout[at] = layout[at] == '\0' ? '\1' : layout[at];
        for (std::size_t at = 0; at < size && part.is_built_in() && !is_integer(part.scalar);
             at += size_of(part.scalar))
            layout[offset + at] = static_cast<char>(size_of(part.scalar));
    };
    if (members.empty()) add(0, element);
    for (const StructMember& member : members) {
        for (std::size_t i = 0; i < member.count; ++i) add(member.offset + i * member.element.size, member.element);
    }
    return layout;
}

/// Whether the bytes of a half, a float or a double are a NaN.
inline bool is_nan(std::string_view number) noexcept {
    std::uint64_t bits = 0;  // From the top down.
    for (const char byte : number) bits = bits >> 8 | std::uint64_t{static_cast<unsigned char>(byte)} << 56;
    const int exponent = number.size() == 2 ? 5 : number.size() == 4 ? 8 : 11;
    return bits << 1 > UINT64_MAX << (64 - exponent);
}

/// The members of the struct that parameter `index` is or points to; none if it is no struct.
inline List<StructMember> members_of_parameter(const KernelState& kernel, std::size_t index) {
    if (kernel.parameters[index].rule.element.scalar != Scalar::structure) return {};
    return kernel.program->members_of(*kernel.context, base_type(kernel.signature.parameters[index]));
}

/// Memory that a rehearsal copies as one piece: that of one argument, or of several that overlap.
struct Region final : Counted {
    Ref<MemoryNotes> memory;
    List<MemoryNotes::Mapped> mappings;                 // Of that memory, when the launch was made.
    std::size_t offset = 0, bytes = 0;                  // In that memory.
    Handle<cl_mem> source;                              // The root buffer, or the image.
    std::size_t first_argument = 0, last_argument = 0;  // Those that start first and end last.
    std::size_t reach = 0;          // From its start, the bytes that an index as large as the launch can touch.
    Element element;                // As the kernel sees it.
    std::string layout;             // See layout_of().
    bool may_have_padding = false;  // It holds structs, or vectors of three.
    bool is_write_only = false;
    bool is_const = false;  // The compiler sees to it that the kernel does not write there.

    // Of an image.
    ImageGeometry geometry{};
    cl_image_format format{};
    cl_mem_flags image_flags = 0;  // 0 for a buffer.
    bool source_is_image = false;

    // These count from the region's start.
    ByteSet varied;                // The bytes that get fillings in place of their contents.
    ByteSet written, may_write;    // By the kernel, once rehearsed. The two differ only where they are very scattered.
    std::size_t first_gap = npos;  // The first byte that the kernel leaves out, if that is known.
    ByteSet unread;                // The bytes that the results are known not to depend on.

    Scratch::End source_from(std::size_t first) const noexcept {
        return {source.get(), offset + first, source_is_image ? &geometry.size : nullptr};
    }
    bool holds(std::int64_t at) const noexcept { return at >= 0 && at < static_cast<std::int64_t>(bytes); }
};

/// Some bytes in or near a region.
struct Spot {
    std::size_t region = 0;
    std::int64_t offset = 0;  // From its start.
    std::size_t size = 0;     // 0 for none.

    explicit operator bool() const noexcept { return size != 0; }
};

/// A launch as native handles and bytes, so that it can be rehearsed later, and without owning its context.
class RecordedLaunch final : public Counted {
public:
    struct Passed {
        std::string value;     // Empty for local memory and for regions.
        std::size_t size = 0;  // Of the value, of the local memory, or of its part of the region.
        std::size_t region = npos, offset = 0;
        Handle<cl_sampler> sampler;
    };

    /// Records all but the kernel.
    RecordedLaunch(const KernelLaunch& launch, const QueueState& queue, Scratch& on_device)
        : scratch(on_device),
          subject(subject_of(launch, npos)),
          limits(launch.kernel.limits[queue.device_index]),
          range(launch.range),
          may_choose_groups(launch.may_choose_groups()),
          may_use_local_memory(!launch.kernel.facts.notices_groups.empty()),
          arguments(launch.arguments.size()) {
        List<Ref<MemoryView>> wrapped;           // For buffers of CLHPP's.
        List<MemoryUse> uses(arguments.size());  // Without memory for an argument that is none.
        for (std::size_t i = 0; i < uses.size(); ++i) {
            const Argument& argument = launch.arguments[i];
            uses[i] = use_of(with_foreign_wrapped(argument, wrapped));
            if (const ImageState* const image = image_in(argument))
                uses[i].region = {uses[i].region.offset, image->geometry.size.product() * image->pixel};
            if (uses[i].region.bytes != 0) continue;
            uses[i].memory = nullptr;
            NativeArgument native;
            translate(launch.kernel, i, argument, native);
            arguments[i].size = native.size;
            if (native.value != nullptr) arguments[i].value.assign(static_cast<const char*>(native.value), native.size);
            if (const SamplerState* sampler = sampler_in(argument))
                arguments[i].sampler = retained(sampler->handle.get());
        }
        for (std::size_t i = 0; i < uses.size(); ++i) {
            if (uses[i].memory != nullptr && arguments[i].region == npos) add_region(launch, uses, i);
        }
    }

    Scratch& scratch;
    const std::string subject;  // How a message about it starts.
    const KernelLimits limits;
    const Range range;
    const bool may_choose_groups, may_use_local_memory;
    List<Passed> arguments;
    List<Ref<Region>> regions;
    bool has_aliased_image = false;     // One shares its memory with another argument, which copies cannot do.
    bool uses_reusable_memory = false;  // The user or a pool may put it to another use once its buffer has gone.

    Handle<cl_kernel> kernel;
    bool may_run_in_parts = false;
    bool has_run = false;  // It has been rehearsed to the end.

    /// The element of an argument, as the kernel sees it.
    static Element element_of(const KernelLaunch& launch, std::size_t index) noexcept {
        const Element& wanted = launch.kernel.parameters[index].rule.element;
        return wanted.scalar != Scalar::untyped ? wanted : launch.arguments[index].type.element();
    }

private:
    /// Makes a region of argument `first` and all that overlap it.
    void add_region(const KernelLaunch& launch, const List<MemoryUse>& uses, std::size_t first) {
        // Two wrappers of one handle are two MemoryObjects, so this is what tells shared memory.
        const auto source_of = [&](std::size_t i) {
            const ImageState* const image = image_in(launch.arguments[i]);
            return image != nullptr && !image->buffer ? image->handle.get()
                                                      : static_cast<Allocation*>(uses[i].memory)->root.get();
        };
        const ImageState* const image = image_in(launch.arguments[first]);
        Region& region = *regions.push_back(new Region);
        region.source = retained(source_of(first));
        region.first_argument = region.last_argument = first;
        Interval all = columns_of(uses[first].region, 0);
        // Each argument that is added may overlap one that was passed over before it.
        for (std::size_t i = first; i < uses.size(); ++i) {
            if (uses[i].memory == nullptr || arguments[i].region != npos || source_of(i) != region.source.get())
                continue;
            const Interval own = columns_of(uses[i].region, 0);
            if (!own.overlaps(all)) continue;
            if (image_in(launch.arguments[i]) != image) has_aliased_image = true;
            arguments[i].region = regions.size() - 1;
            if (own.first < all.first) region.first_argument = i;
            if (own.end > all.end) region.last_argument = i;
            all = {(std::min)(all.first, own.first), (std::max)(all.end, own.end)};
            i = first;
        }
        region.offset = all.first;
        region.bytes = all.end - all.first;
        region.is_write_only = image == nullptr && uses[first].memory->access == Access::write_only;
        region.is_const = image == nullptr && !launch.kernel.facts.may_drop_const;
        Triple ids = range.global;
        for (std::size_t axis = 0; axis < 3; ++axis) ids.at[axis] += range.offset.at[axis];
        for (std::size_t i = first; i < uses.size(); ++i) {
            if (arguments[i].region != regions.size() - 1) continue;
            arguments[i].offset = uses[i].region.offset - region.offset;
            arguments[i].size = uses[i].region.bytes;
            region.is_const = region.is_const && launch.kernel.parameters[i].rule.read_only;
            const std::size_t reach = Triple{{ids.product(), element_of(launch, i).size, 1}}.product();
            if (image == nullptr)
                region.reach = (std::max)(region.reach, arguments[i].offset + (std::min)(reach, SIZE_MAX / 4));
        }

        region.element = element_of(launch, region.first_argument);
        if (image != nullptr) describe_image(region, *image);
        const List<StructMember> members = members_of_parameter(launch.kernel, region.first_argument);
        region.layout = layout_of(region.element, members);
        region.may_have_padding = region.element.width == 3 || !members.empty();
        const auto* const buffer = region.source_is_image ? nullptr : static_cast<Allocation*>(uses[first].memory);
        if (buffer != nullptr && (buffer->host != nullptr || buffer->pool)) uses_reusable_memory = true;

        const ContextLock lock = scratch.context.lock();
        region.memory = notes_of(*uses[first].memory, scratch.context);
        region.mappings = region.memory->mappings;
        const ByteSet extent(all.first, all.end);
        region.varied = (region.is_write_only ? extent : region.memory->unwritten.within(extent)).moved(all.first, 0);
    }

    static void describe_image(Region& region, const ImageState& image) {
        const cl_channel_type type = image.format.type;
        region.element = built_in(type == CL_FLOAT ? Scalar::f32 : type == CL_HALF_FLOAT ? Scalar::f16 : Scalar::u8, 1);
        region.element.size = static_cast<std::uint32_t>(image.pixel);
        region.geometry = image.geometry;
        region.format = {image.format.order, type};
        region.image_flags = flags_of(image.access).bits();
        region.source_is_image = !image.buffer;
    }
};

}  // namespace detail
CLWRAP_IMPL_END
