#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "clwrap/impl/memory/allocate.hpp"
#include "clwrap/impl/memory/block_commands.hpp"
#include "clwrap/impl/memory/image_format.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

struct ImageState final : Counted {
    static constexpr const char* kind = "Image";

    explicit ImageState(const Ref<ContextState>& owner) : context(owner) { own_memory.context = owner; }

    Ref<ContextState> context;
    Ref<MemoryView> buffer;   // If it lies in one.
    MemoryObject own_memory;  // If it does not.
    Handle<cl_mem> alias;     // Of `buffer`, where the driver needs one.
    Handle<cl_mem> handle;
    const std::uint64_t serial = context->next_serial();
    ImageGeometry geometry{};
    ImageFormat format{};
    Access access = Access::read_write;
    std::size_t pixel = 0;  // Bytes.
    bool is_own = false;    // clwrap has made it.

    Ref<NativeRecord> record;                 // Of `own_memory`, once other code may have the handle.
    mutable RepeatedAccess last_launches[2];  // That only reads it, and that may write it.

    ~ImageState() {
        if (buffer) --buffer->allocation->images;
        if (context->must_not_wait()) return;
        ignore_exceptions([&] {
            // An alias does not keep the memory alive for pending commands, as a buffer of the driver's would.
            if (alias) drain(*context);
            if (!buffer) drop_memory(*context, record, is_own ? own_memory.bytes : 0, commands_on(own_memory));
        });
    }

    MemoryObject& memory() noexcept { return buffer ? *buffer->allocation : own_memory; }

    /// For messages: "an image of 64 x 48", or with its name.
    std::string description() {
        return join({described(use(whole(), false), "an image"), " of ", geometry.size.text(geometry.dimensions)});
    }

    /// The pixels of `block`, as an operation uses them.
    MemoryUse use(const BlockLayout& block, bool writing) noexcept {
        const ByteBlock bytes(block, pixel, 0);
        if (!buffer) return {&own_memory, bytes.region_at(0), !writing, writing};
        // Other code may have given its image any pitch.
        const bool is_whole = !is_own && !block.extent.has_zero();
        return buffer->use(is_whole ? MemoryRegion{buffer->offset, buffer->bytes} : bytes.region_at(buffer->offset),
                           !writing, writing);
    }

    BlockLayout whole() const noexcept {
        return {BlockLayout::Axes::grid, geometry.dimensions, geometry.size, {{0, 0, 0}}, geometry.size};
    }
};

CLWRAP_API const ImageGeometry& geometry_of(const ImageState& image) noexcept { return image.geometry; }
CLWRAP_API ImageFormat format_of(const ImageState& image) noexcept { return image.format; }
CLWRAP_API Context owner_of(const ImageState& image) { return Internals::make<Context>(image.context); }
CLWRAP_API void set_name(ImageState& image, std::string_view text) { image.memory().name = text; }

/// From here on, other wrappers of the image's handle find the commands on this one.
inline void share(ImageState& image) {
    const ContextLock lock = image.context->lock();
    if (image.buffer) image.buffer->allocation->share();
    if (!image.buffer && !image.record) image.record = new NativeRecord(image.own_memory.activity);
    if (image.record) image.context->memory->native_records.add(image.handle.get(), *image.record);
}

CLWRAP_API InfoSource info_source_of(ImageState& image) {
    share(image);  // The answer to a query can be its handle.
    return image.handle.get();
}

CLWRAP_API cl_mem expose(ImageState& image) {
    share(image);
    image.memory().exposed = true;
    return image.handle.get();
}

}  // namespace detail
CLWRAP_IMPL_END
