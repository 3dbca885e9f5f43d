#pragma once

#include <cstddef>
#include <vector>

#include "clwrap/impl/memory/buffer.hpp"
#include "clwrap/impl/memory/image_commands.hpp"

CLWRAP_NAMESPACE_BEGIN

/// The formats that images of one kind can have in `context`; empty if its devices have no images.
inline std::vector<ImageFormat> image_formats(const Context& context, ImageType type = ImageType::image2d,
                                              Access access = Access::read_write) {
    if (!context.device().supports_images()) return {};
    return detail::list_image_formats(detail::Internals::state(context), type, access);
}

/// An image of 1 to 3 dimensions whose pixels the host sees as `Pixel`. Its commands behave as a Buffer's do.
template <class Pixel>
class Image : public detail::Shared<detail::ImageState> {
    static_assert(std::is_trivially_copyable_v<Pixel>,
                  "clwrap: a pixel is a number, a vector or a trivially copyable struct");

public:
    /// The pixel type.
    using value_type = Pixel;

    /// An empty object, to assign to later.
    Image() noexcept = default;
    /// Uninitialised pixels. Throws UnsupportedError if the device lacks images or the format, and ArgumentError if
    /// the format's pixels differ from `Pixel` in size.
    Image(const Context& context, const ImageShape& shape, const ImageFormat& format = ImageFormat::of<Pixel>(),
          Access access = Access::read_write)
        : Shared(detail::make_image(Internals::state(context), Internals::state(shape), format, access, sizeof(Pixel),
                                    nullptr)) {}
    /// A copy of `host`, whose rows follow one another without gaps.
    Image(const Context& context, const ImageShape& shape, span<const Pixel> host,
          const ImageFormat& format = ImageFormat::of<Pixel>(), Access access = Access::read_write)
        : Image(context, shape, format, access) {
        write(host);
    }
    /// The first constructor without throwing.
    static Result<Image> try_create(const Context& context, const ImageShape& shape,
                                    const ImageFormat& format = ImageFormat::of<Pixel>(),
                                    Access access = Access::read_write) {
        return detail::attempt<Image, detail::ImageState>([&](auto& image) {
            return detail::make_image(Internals::state(context), Internals::state(shape), format, access, sizeof(Pixel),
                                      nullptr, image);
        });
    }
    /// An `image1d_buffer_t` in the memory of `buffer`.
    static Image on_buffer(const Buffer<Pixel>& buffer, const ImageFormat& format = ImageFormat::of<Pixel>(),
                           Access access = Access::read_write) {
        return in_memory_of(buffer, {ImageType::image1d_buffer, 1, {{buffer.size(), 1, 1}}}, format, access);
    }
    /// An `image2d_t` in the memory of `buffer`. Throws UnsupportedError if the device cannot do that.
    static Image on_buffer(const Buffer<Pixel>& buffer, std::size_t width, std::size_t height,
                           const ImageFormat& format = ImageFormat::of<Pixel>(), Access access = Access::read_write) {
        return in_memory_of(buffer, {ImageType::image2d, 2, {{width, height, 1}}}, format, access);
    }
    /// Wraps `native`, and adds a reference.
    static Image retain(cl_mem native) { return Image(detail::wrap_image(detail::retained(native), sizeof(Pixel))); }
    /// Wraps `native`, and takes over the caller's reference.
    static Image adopt(cl_mem native) { return Image(detail::wrap_image(detail::adopted(native), sizeof(Pixel))); }
    /// The OpenCL handle.
    cl_mem native() const {
        if (state().buffer) state().buffer->allocation->exposed = true;
        return state().handle.get();
    }

    /// The kind of image.
    ImageType type() const { return state().geometry.type; }
    /// How its pixels are stored.
    ImageFormat format() const { return state().format; }
    /// Pixels along the first coordinate.
    std::size_t width() const { return state().geometry.size.at[0]; }
    /// Pixels along the second coordinate, or the layers of a 1D array; else 1.
    std::size_t height() const { return state().geometry.size.at[1]; }
    /// Pixels along the third coordinate, or the layers of a 2D array; else 1.
    std::size_t depth() const { return state().geometry.size.at[2]; }
    /// The number of pixels.
    std::size_t size() const { return state().geometry.size.product(); }
    /// All pixels as a Block, to take a part() of.
    Block block() const {
        return Internals::make<Block>(detail::BlockLayout::Axes::grid, state().geometry.dimensions,
                                      state().geometry.size);
    }
    /// The context that it belongs to.
    Context context() const { return Internals::make<Context>(state().context); }
    /// Any `CL_IMAGE_...` or `CL_MEM_...` value; see Device::info().
    template <class Value>
    Value info(cl_image_info what) const {
        return detail::query<Value>(state().handle.get(), what);
    }

    /// Copies all pixels from `host`, which has exactly size() of them.
    void write(span<const Pixel> host, const Order& order = {}) const {
        write_block(exactly(host), block(), block(), order);
    }
    /// Copies all pixels to `host`, which has exactly size() of them.
    void read(span<Pixel> host, const Order& order = {}) const { read_block(exactly(host), block(), block(), order); }
    /// All pixels.
    std::vector<Pixel> to_vector(const Order& order = {}) const {
        std::vector<Pixel> host(size());
        read(host, order);
        return host;
    }
    /// Copies the block `from` of `host`, whose whole gives the pitches, to the block `to` of the image.
    void write_block(span<const Pixel> host, const Block& from, const Block& to, const Order& order = {}) const {
        detail::transfer_image(state(), Internals::state(to), detail::Direction::to_device, host.data(), host.size(),
                               Internals::state(from), Internals::state(order));
    }
    /// Copies the block `from` of the image to the block `to` of `host`.
    void read_block(span<Pixel> host, const Block& from, const Block& to, const Order& order = {}) const {
        detail::transfer_image(state(), Internals::state(from), detail::Direction::to_host, host.data(), host.size(),
                               Internals::state(to), Internals::state(order));
    }

    /// Sets every pixel to exactly `value`.
    Event fill(const Pixel& value, const Order& order = {}) const { return fill(value, block(), order); }
    /// Sets the pixels of `part` to exactly `value`.
    Event fill(const Pixel& value, const Block& part, const Order& order = {}) const {
        return detail::fill_image(state(), Internals::state(part), &value, Internals::state(order));
    }
    /// Copies all pixels to an image of the same size and format.
    Event copy_to(const Image& target, const Order& order = {}) const {
        return copy_block_to(target, block(), target.block(), order);
    }
    /// Copies the block `from` to the block `to` of `target`. Throws ArgumentError if the two overlap.
    Event copy_block_to(const Image& target, const Block& from, const Block& to, const Order& order = {}) const {
        return detail::copy_image(state(), Internals::state(from), target.state(), Internals::state(to),
                                  Internals::state(order));
    }
    /// Copies all pixels to the start of `target`.
    Event copy_to(const Buffer<Pixel>& target, const Order& order = {}) const {
        return detail::copy_image_and_buffer(state(), Internals::state(target), false, Internals::state(order));
    }
    /// Copies all pixels from the start of `source`.
    Event copy_from(const Buffer<Pixel>& source, const Order& order = {}) const {
        return detail::copy_image_and_buffer(state(), Internals::state(source), true, Internals::state(order));
    }

    /// The pixels in host memory, with the driver's pitches: use `mapping(x, y, z)`.
    Mapping<Pixel> map(MapMode mode = MapMode::read_write, const Order& order = {}) const {
        return map(block(), mode, order);
    }
    /// map() for reading and writing.
    Mapping<Pixel> map(const Order& order) const { return map(MapMode::read_write, order); }
    /// The pixels of `part` in host memory.
    Mapping<Pixel> map(const Block& part, MapMode mode = MapMode::read_write, const Order& order = {}) const {
        return Internals::make<Mapping<Pixel>>(
            detail::map_image(state(), Internals::state(part), mode, Internals::state(order)));
    }

private:
    friend struct detail::Internals;
    using Internals = detail::Internals;

    explicit Image(detail::Ref<detail::ImageState> image) noexcept : Shared(std::move(image)) {}

    static Image in_memory_of(const Buffer<Pixel>& buffer, const detail::ImageGeometry& geometry,
                              const ImageFormat& format, Access access) {
        detail::MemoryView& view = Internals::state(buffer);
        return Image(detail::make_image(*view.context, geometry, format, access, sizeof(Pixel), &view));
    }

    template <class Element>
    span<Element> exactly(span<Element> host) const {
        if (host.size() != size()) {
            detail::throw_argument_error(CL_INVALID_VALUE, {"an image of ", state().geometry.size.text(state().geometry.dimensions),
                                              " has ", size(), " pixels, but the host range has ", host.size()});
        }
        return host;
    }
};

/// Deduces the pixel type from a host range.
template <class Range, class... Rest, std::enable_if_t<detail::is_range<Range>, int> = 0>
Image(const Context&, const ImageShape&, Range&&, const Rest&...)
    -> Image<std::remove_const_t<detail::ElementOf<Range>>>;

CLWRAP_NAMESPACE_END
