#pragma once

#include <cstddef>
#include <utility>

#include "clwrap/impl/memory/buffer_commands.hpp"
#include "clwrap/impl/memory/mapping.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline void require_block_of(ImageState& image, const BlockLayout& block) {
    if (block.whole == image.geometry.size) return;
    throw_argument_error(CL_INVALID_VALUE, {"a block of a ", block_text(block, block.whole), " whole is not part of ",
                                            image.description(), "; make it with the image's block()"});
}

CLWRAP_API void require_pixels(ImageState& image, std::size_t count) {
    if (count != image.geometry.size.product())
        throw_argument_error(CL_INVALID_VALUE, {image.description(), " has ", image.geometry.size.product(),
                                                " pixels, but the host range has ", count});
}

CLWRAP_API Ref<TransferState> transfer_block(ImageState& image, Direction direction, HostBlockSource host,
                                             const BlockLayout& block, std::size_t pixel, const Placement& placement,
                                             bool blocks) {
    const bool writing = direction == Direction::to_device;
    require_block_of(image, block);
    const ByteBlock local = host_side(host(false), block, pixel, direction);
    if (!block.extent.has_zero() && local.row_pitch % pixel != 0)
        throw_argument_error(CL_INVALID_VALUE, {"a row pitch of ", local.row_pitch,
                                                " bytes is not a multiple of the pixel's ", pixel, " bytes"});
    const HostCopy copy{direction, image.handle.get(), ByteBlock(block, pixel, 0), pixel,
                        image.geometry.type == ImageType::image1d_array};
    return run_block_transfer(
        {writing ? "image write" : "image read", copy, nullptr, image.use(block, writing), placement}, local, host,
        blocks);
}

/// Copies between `block` of the image and the start of `buffer`.
inline cl_int add_image_copy(Steps& steps, MemoryView& buffer, const ImageState& image, const BlockLayout& block,
                             bool to_image) {
    const BufferPosition start = buffer.start_for_block_copy();
    if (image.buffer && image.geometry.type == ImageType::image1d_buffer &&
        image.context->device().quirks.fails_block_copy_of_sub_buffer) {
        const BufferPosition pixels{image.buffer->root(), image.buffer->offset + block.origin.at[0] * image.pixel};
        return copy_step(steps, to_image ? start : pixels, to_image ? pixels : start, block.extent.at[0] * image.pixel);
    }
    return to_image ? steps.enqueue(driver().EnqueueCopyBufferToImage, start.buffer, image.handle.get(), start.offset,
                                    block.origin.at, block.extent.at)
                    : steps.enqueue(driver().EnqueueCopyImageToBuffer, image.handle.get(), start.buffer,
                                    block.origin.at, block.extent.at, start.offset);
}

/// Goes through a buffer, since clEnqueueFillImage takes a colour, and would round the pixel on its way there and back.
CLWRAP_API Event fill_image(ImageState& image, const BlockLayout& block, const void* pixel,
                            const Placement& placement) {
    require_block_of(image, block);
    const MemoryUse use = image.use(block, true);
    const Ref<QueueState> queue = queue_for(*image.context, placement);
    const Ref<MemoryView> pixels = allocate_for_steps(*image.context, *queue, {block.extent.product(), image.pixel});
    const Filling filling(*image.context, *queue, 0, pixels->bytes, pixel, image.pixel);
    return submit(*queue, placement, {"image fill", Operation::Kind::transfer, {&use, 1}, pixels->bytes},
                  [&](Steps& steps) {
                      const cl_int code = filling.add_steps(steps, pixels->start());
                      return code == CL_SUCCESS ? add_image_copy(steps, *pixels, image, block, true) : code;
                  });
}

CLWRAP_API Event copy_block(ImageState& from, const BlockLayout& from_block, ImageState& to,
                            const BlockLayout& to_block, std::size_t pixel, const Placement& placement) {
    require_same_context(*from.context, *to.context);
    require_block_of(from, from_block);
    require_block_of(to, to_block);
    require_matching(from_block, to_block);
    if (from.format != to.format)
        throw_argument_error(CL_IMAGE_FORMAT_MISMATCH, {"an image of ", format_name(from.format),
                                                        " cannot be copied to one of ", format_name(to.format)});
    // Not every driver refuses this.
    if (from.handle.get() == to.handle.get() && overlap(from_block, to_block))
        throw_argument_error(CL_MEM_COPY_OVERLAP, {"a block of ", block_text(from_block, from_block.extent),
                                                   " cannot be copied to one that it overlaps in the same image"});
    const MemoryUse uses[] = {from.use(from_block, false), to.use(to_block, true)};
    return submit(placement, {"image copy", Operation::Kind::copy, uses, from_block.extent.product() * pixel},
                  [&](Steps& steps) {
                      return steps.enqueue(driver().EnqueueCopyImage, from.handle.get(), to.handle.get(),
                                           from_block.origin.at, to_block.origin.at, from_block.extent.at);
                  });
}

CLWRAP_API Event copy_image_and_buffer(ImageState& image, MemoryView& buffer, bool to_image,
                                       const Placement& placement) {
    require_same_context(*image.context, *buffer.context);
    const BlockLayout block = image.whole();
    buffer.require_range("a copy", 0, block.extent.product(), image.pixel);
    const std::size_t bytes = block.extent.product() * image.pixel;
    MemoryUse uses[] = {image.use(block, to_image), buffer.use(0, bytes, to_image, !to_image)};
    if (to_image) std::swap(uses[0], uses[1]);
    return submit(placement, {"image copy", Operation::Kind::copy, uses, bytes},
                  [&](Steps& steps) { return add_image_copy(steps, buffer, image, block, to_image); });
}

CLWRAP_API Ref<MappingState> map_image(ImageState& image, const BlockLayout& block, MapMode mode,
                                       const Placement& placement) {
    require_block_of(image, block);
    Ref<MappingState> mapping = new MappingState;
    mapping->image = &image;
    mapping->memory = image.handle.get();
    mapping->bytes = block.extent.product() * image.pixel;
    // Where the driver maps the wrong pixels, the buffer under the image is mapped instead, or all of a 1D array.
    const bool maps_wrong_pixels = image.context->device().quirks.maps_wrong_pixels;
    const bool maps_buffer = maps_wrong_pixels && image.buffer && image.whole().extent.at[1] == 1;
    const bool maps_whole = maps_wrong_pixels && image.geometry.type == ImageType::image1d_array;
    const BlockLayout mapped = maps_whole ? image.whole() : block;
    mapping->use = image.use(mapped, true);
    if (maps_whole && mode == MapMode::overwrite) mode = MapMode::read_write;
    if (maps_buffer) {
        mapping->row_pitch = mapping->bytes;
        mapping->map_bytes_of(*image.buffer, block.origin.at[0] * image.pixel, placement, mode);
        return mapping;
    }
    mapping->map(placement, mode, [&](const Step& step, cl_int& code) {
        return driver().EnqueueMapImage(step.queue, mapping->memory, step.blocking, flags_for(mode), mapped.origin.at,
                                        mapped.extent.at, &mapping->row_pitch, &mapping->slice_pitch, step.wait_count,
                                        step.waits, step.event, &code);
    });
    if (mapping->bytes == 0) return mapping;
    if (image.geometry.type == ImageType::image1d_array && mapping->slice_pitch != 0)
        mapping->row_pitch = mapping->slice_pitch;
    if (maps_whole) mapping->skipped = block.origin.at[1] * mapping->row_pitch + block.origin.at[0] * image.pixel;
    mapping->address = static_cast<char*>(mapping->address) + mapping->skipped;
    const std::size_t* const extent = block.extent.at;
    mapping->bytes =
        (extent[2] - 1) * mapping->slice_pitch + (extent[1] - 1) * mapping->row_pitch + extent[0] * image.pixel;
    mapping->has_gaps = mapping->bytes != block.extent.product() * image.pixel;
    return mapping;
}

}  // namespace detail
CLWRAP_IMPL_END
