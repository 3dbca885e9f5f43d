#pragma once

#include <cstddef>
#include <string_view>

#include "clwrap/access.hpp"
#include "clwrap/detail/host_memory.hpp"
#include "clwrap/detail/placement.hpp"
#include "clwrap/detail/query.hpp"
#include "clwrap/fwd.hpp"
#include "clwrap/image_format.hpp"
#include "clwrap/mapping.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// What Buffer and Image do, without their element type. `element` is the size of one, and counts and offsets are in
// elements.

Failure make_buffer(ContextState& context, std::size_t count, std::size_t element, MemoryFlags flags,
                    Ref<MemoryView>& view);
Ref<MemoryView> make_copy(ContextState& context, const void* host, std::size_t count, std::size_t element,
                          MemoryFlags flags);
Ref<MemoryView> make_filled(ContextState& context, const void* value, std::size_t count, std::size_t element,
                            MemoryFlags flags);
Ref<MemoryView> borrow_buffer(ContextState& context, HostBytes host, std::size_t element, Access access);
Ref<MemoryView> wrap_buffer(cl_mem native, bool adopt, std::size_t element);
Ref<MemoryView> slice_of(const MemoryView& view, std::size_t offset, std::size_t count, std::size_t element);
void require_whole_elements(const MemoryView& view, std::size_t element);
std::size_t byte_count(const MemoryView& view) noexcept;
std::size_t byte_offset(const MemoryView& view) noexcept;

void transfer_elements(MemoryView& view, Direction direction, const void* host, std::size_t offset, std::size_t count,
                       std::size_t element, const Placement& placement);
Ref<TransferState> start_transfer(MemoryView& view, Direction direction, FunctionRef<HostBytes()> take,
                                  std::size_t offset, std::size_t count, std::size_t element,
                                  const Placement& placement);
Event fill(MemoryView& view, const void* value, std::size_t offset, std::size_t count, std::size_t element,
           const Placement& placement);
Event copy(MemoryView& from, MemoryView& to, std::size_t offset, std::size_t element, const Placement& placement);
Event migrate(const MemoryView& view, cl_mem_migration_flags flags, const Placement& placement);
Ref<MappingState> map_buffer(MemoryView& view, std::size_t alignment, MapMode mode, const Placement& placement);

/// Makes an image in the memory of `buffer`, or with null, in memory of its own.
Failure make_image(ContextState& context, const ImageGeometry& geometry, const ImageFormat& format, Access access,
                   std::size_t pixel, MemoryView* buffer, Ref<ImageState>& image);
Ref<ImageState> wrap_image(cl_mem native, bool adopt, std::size_t pixel);
const ImageGeometry& geometry_of(const ImageState& image) noexcept;
ImageFormat format_of(const ImageState& image) noexcept;
void require_pixels(ImageState& image, std::size_t count);

Event fill_image(ImageState& image, const BlockLayout& block, const void* pixel, const Placement& placement);
Event copy_image_and_buffer(ImageState& image, MemoryView& buffer, bool to_image, const Placement& placement);
Ref<MappingState> map_image(ImageState& image, const BlockLayout& block, MapMode mode, const Placement& placement);

// BufferOrImage calls these, each of which exists for both.

cl_mem expose(MemoryView& view);
cl_mem expose(ImageState& image);
InfoSource info_source_of(MemoryView& view);
InfoSource info_source_of(ImageState& image);
Context owner_of(const MemoryView& view);
Context owner_of(const ImageState& image);
void set_name(MemoryView& view, std::string_view text);
void set_name(ImageState& image, std::string_view text);
/// Returns null if it `blocks`.
Ref<TransferState> transfer_block(MemoryView& view, Direction direction, HostBlockSource host, const BlockLayout& block,
                                  std::size_t element, const Placement& placement, bool blocks);
Ref<TransferState> transfer_block(ImageState& image, Direction direction, HostBlockSource host,
                                  const BlockLayout& block, std::size_t element, const Placement& placement,
                                  bool blocks);
Event copy_block(MemoryView& from, const BlockLayout& from_block, MemoryView& to, const BlockLayout& to_block,
                 std::size_t element, const Placement& placement);
Event copy_block(ImageState& from, const BlockLayout& from_block, ImageState& to, const BlockLayout& to_block,
                 std::size_t element, const Placement& placement);

}  // namespace detail
CLWRAP_NAMESPACE_END
