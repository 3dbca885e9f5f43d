#pragma once

#include "clwrap/impl/memory/block_commands.hpp"
#include "clwrap/impl/memory/image_state.hpp"
#include "clwrap/impl/memory/mapping.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

inline void require_block_of(const ImageState& image, const BlockLayout& block) {
    if (!(block.whole == image.geometry.size)) {
        throw_argument_error(CL_INVALID_VALUE,
               {"a block of a ", block.text(block.whole), " whole is not part of an image of ",
                image.geometry.size.text(image.geometry.dimensions), "; make it with the image's block()"});
    }
}

inline void transfer_image(const ImageState& image, const BlockLayout& in_image, Direction direction, const void* host,
                           std::size_t host_count, const BlockLayout& on_host, const Placement& placement) {
    const bool writing = direction == Direction::to_device;
    require_block_of(image, in_image);
    require_matching(writing ? on_host : in_image, writing ? in_image : on_host);
    on_host.require_inside(host_count, "a host range");
    Command command(*image.context, placement, Command::Mode::blocking);
    if (in_image.extent.has_zero()) return;
    const ByteBlock local(on_host, image.pixel, 0);
    char* const first = static_cast<char*>(const_cast<void*>(host)) + local.start();
    // The layers of a 1D array are slices by the specification and rows to some drivers, so both pitches are given.
    const std::size_t slice_pitch = image.geometry.type == ImageType::image1d_array ? local.row_pitch
                                    : image.geometry.dimensions == 3                ? local.slice_pitch
                                                                                    : 0;
    const auto enqueue = [&](auto call) {
        return command.step(call(command.queue(), image.handle.get(), CL_TRUE, in_image.origin.at, in_image.extent.at,
                                 local.row_pitch, slice_pitch, first, command.wait_count(), command.wait_list(),
                                 command.event()));
    };
    const cl_int code = with_room(*image.context, [&] {
        return writing ? enqueue(driver().EnqueueWriteImage) : enqueue(driver().EnqueueReadImage);
    });
    conclude(command, code, writing ? "image write" : "image read", local.region.product());
    image.context->after_wait();
}

inline cl_int buffer_to_image_step(Command& command, const MemoryView& buffer, const ImageState& image,
                                   const BlockLayout& block) {
    return command.step(driver().EnqueueCopyBufferToImage(command.queue(), buffer.root(), image.handle.get(),
                                                          buffer.offset, block.origin.at, block.extent.at,
                                                          command.wait_count(), command.wait_list(), command.event()));
}

/// Runs `steps(command)` as one command on the block's pixels, unless there are none.
template <class Steps>
Event image_command(const ImageState& image, const BlockLayout& block, const Placement& placement,
                    const char* operation, Steps&& steps) {
    require_block_of(image, block);
    Command command(*image.context, placement, Command::Mode::tracked);
    if (block.extent.has_zero()) {
        command.step_nothing();
    } else {
        conclude(command, with_room(*image.context, [&] { return steps(command); }), operation,
                 block.extent.product() * image.pixel);
    }
    return command.result();
}

// Through a buffer, since clEnqueueFillImage takes a colour, and would round the pixel on its way there and back.
inline Event fill_image(const ImageState& image, const BlockLayout& block, const void* pixel,
                        const Placement& placement) {
    return image_command(image, block, placement, "image fill", [&](Command& command) {
        const Ref<MemoryView> pixels = allocate(*image.context, {block.extent.product(), image.pixel});
        const cl_int code = fill_steps(command, pixels->root(), pixels->offset, pixels->bytes, pixel, image.pixel);
        return code == CL_SUCCESS ? buffer_to_image_step(command, *pixels, image, block) : code;
    });
}

inline Event copy_image(const ImageState& from, const BlockLayout& from_block, const ImageState& to,
                        const BlockLayout& to_block, const Placement& placement) {
    require_same_context(from.context.get(), to.context.get());
    require_block_of(to, to_block);
    require_matching(from_block, to_block);
    if (from.format != to.format)
        throw_argument_error(CL_IMAGE_FORMAT_MISMATCH,
               {"an image of ", format_name(from.format), " cannot be copied to one of ", format_name(to.format)});
    // Not every driver refuses this.
    if (from.handle.get() == to.handle.get() && from_block.overlaps(to_block))
        throw_argument_error(CL_MEM_COPY_OVERLAP, {"a block of ", from_block.text(from_block.extent),
                                     " cannot be copied to one that it overlaps in the same image"});
    return image_command(from, from_block, placement, "image copy", [&](Command& command) {
        return command.step(driver().EnqueueCopyImage(command.queue(), from.handle.get(), to.handle.get(),
                                                      from_block.origin.at, to_block.origin.at, from_block.extent.at,
                                                      command.wait_count(), command.wait_list(), command.event()));
    });
}

inline Event copy_image_and_buffer(const ImageState& image, const MemoryView& buffer, bool to_image,
                                   const Placement& placement) {
    require_same_context(image.context.get(), buffer.context);
    const BlockLayout block = image.whole();
    buffer.require_range("a copy", 0, block.extent.product(), image.pixel);
    return image_command(image, block, placement, "image copy", [&](Command& command) {
        if (to_image) return buffer_to_image_step(command, buffer, image, block);
        return command.step(driver().EnqueueCopyImageToBuffer(
            command.queue(), image.handle.get(), buffer.root(), block.origin.at, block.extent.at, buffer.offset,
            command.wait_count(), command.wait_list(), command.event()));
    });
}

inline Ref<MappingState> map_image(ImageState& image, const BlockLayout& block, MapMode mode,
                                   const Placement& placement) {
    require_block_of(image, block);
    Ref<MappingState> mapping = new MappingState;
    mapping->owner = &image;
    mapping->memory = image.handle.get();
    mapping->bytes = block.extent.product() * image.pixel;
    mapping->map(*image.context, placement, [&](Command& command, cl_int& code) {
        return driver().EnqueueMapImage(command.queue(), mapping->memory, CL_TRUE, flags_for(mode), block.origin.at,
                                        block.extent.at, &mapping->row_pitch, &mapping->slice_pitch, 0, nullptr,
                                        command.event(), &code);
    });
    if (mapping->bytes == 0) return mapping;
    if (image.geometry.type == ImageType::image1d_array && mapping->slice_pitch != 0)
        mapping->row_pitch = mapping->slice_pitch;
    const std::size_t* const extent = block.extent.at;
    mapping->bytes =
        (extent[2] - 1) * mapping->slice_pitch + (extent[1] - 1) * mapping->row_pitch + extent[0] * image.pixel;
    mapping->has_gaps = mapping->bytes != block.extent.product() * image.pixel;
    return mapping;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
