#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>
#include <vector>

#include "clwrap/buffer.hpp"

CLWRAP_NAMESPACE_BEGIN

/// The formats that images of one kind can have in `context`; empty if its devices have no images.
std::vector<ImageFormat> image_formats(const Context& context, ImageType type = ImageType::image2d,
                                       Access access = Access::read_write);

/// An image of 1 to 3 dimensions whose pixels the host sees as `Pixel`. Its commands behave as a Buffer's do.
template <class Pixel>
class Image : public BufferOrImage<Image<Pixel>, Pixel, detail::ImageState> {
public:
    /// An empty object, to assign to later.
    Image() noexcept = default;
    /// Uninitialised pixels. Throws UnsupportedError if the device lacks images or the format, and ArgumentError if
    /// the format's pixels differ from `Pixel` in size.
    Image(const Context& context, const ImageShape& shape, const ImageFormat& format = ImageFormat::of<Pixel>(),
          Access access = Access::read_write)
        : Image(context, Internals::state(shape), format, access, nullptr) {}
    /// A copy of `host`, whose rows follow one another without gaps.
    Image(const Context& context, const ImageShape& shape, span<const Pixel> host,
          const ImageFormat& format = ImageFormat::of<Pixel>(), Access access = Access::read_write)
        : Image(context, shape, format, access) {
        write(host);
    }
    /// @private The compiler shows the next comment.
    template <class Range, class... Rest, detail::IfRangeOfOtherThan<Pixel, Range> = 0>
    Image(const Context&, const ImageShape&, Range&&, Rest...) = delete;  // The range has another type; convert it.
    /// The first constructor without throwing.
    static Result<Image> try_create(const Context& context, const ImageShape& shape,
                                    const ImageFormat& format = ImageFormat::of<Pixel>(),
                                    Access access = Access::read_write) {
        return detail::attempt<Image, detail::ImageState>([&](auto& image) {
            return detail::make_image(Internals::state(context), Internals::state(shape), format, access,
                                      element_size(), nullptr, image);
        });
    }
    /// An `image1d_buffer_t` in the memory of `buffer`. With the default `access` it has the buffer's.
    static Image on_buffer(const Buffer<Pixel>& buffer, const ImageFormat& format = ImageFormat::of<Pixel>(),
                           Access access = Access::read_write) {
        return Image(buffer.context(), {ImageType::image1d_buffer, 1, {{buffer.size(), 1, 1}}}, format, access,
                     &Internals::state(buffer));
    }
    /// An `image2d_t` in the memory of `buffer`. Throws UnsupportedError if the device cannot do that.
    static Image on_buffer(const Buffer<Pixel>& buffer, std::size_t width, std::size_t height,
                           const ImageFormat& format = ImageFormat::of<Pixel>(), Access access = Access::read_write) {
        return Image(buffer.context(), {ImageType::image2d, 2, {{width, height, 1}}}, format, access,
                     &Internals::state(buffer));
    }
    /// Wraps `native`, and adds a reference.
    static Image retain(cl_mem native) { return Image(detail::wrap_image(native, false, element_size())); }
    /// Wraps `native`, and takes over the caller's reference.
    static Image adopt(cl_mem native) { return Image(detail::wrap_image(native, true, element_size())); }

    /// The kind of image.
    ImageType type() const { return geometry().type; }
    /// How its pixels are stored.
    ImageFormat format() const { return detail::format_of(state()); }
    /// Pixels along the first coordinate.
    std::size_t width() const { return geometry().size.at[0]; }
    /// Pixels along the second coordinate, or the layers of a 1D array; else 1.
    std::size_t height() const { return geometry().size.at[1]; }
    /// Pixels along the third coordinate, or the layers of a 2D array; else 1.
    std::size_t depth() const { return geometry().size.at[2]; }
    /// The number of pixels.
    std::size_t size() const { return geometry().size.product(); }
    /// All pixels as a Block, to take a part() of.
    Block block() const {
        return Internals::make<Block>(detail::BlockLayout::Axes::grid, geometry().dimensions, geometry().size);
    }

    /// Copies all pixels from `host`, which has exactly size() of them.
    void write(span<const Pixel> host, const Order& order = {}) const {
        detail::require_pixels(state(), host.size());
        this->write_block(host, block(), block(), order);
    }
    /// Copies all pixels from pitched() host memory.
    template <class Range>
    void write(detail::Pitched<Range> host, const Order& order = {}) const {
        this->write_block(std::move(host), block(), order);
    }
    /// Copies all pixels to `host`, which has exactly size() of them.
    void read(span<Pixel> host, const Order& order = {}) const {
        detail::require_pixels(state(), host.size());
        this->read_block(host, block(), block(), order);
    }
    /// Copies all pixels to pitched() host memory.
    template <class Range>
    void read(detail::Pitched<Range> host, const Order& order = {}) const {
        this->read_block(std::move(host), block(), order);
    }

    /// Starts a write(). The transfer takes over a temporary container; any other must outlive it, unchanged.
    template <class Range>
    Transfer write_async(Range&& host, const Order& order = {}) const {
        if constexpr (detail::is_pitched<std::decay_t<Range>>) {
            return this->write_block_async(std::forward<Range>(host), block(), order);
        } else {
            if constexpr (detail::is_range<Range>)
                detail::require_pixels(state(), static_cast<std::size_t>(std::size(host)));
            return this->write_block_async(std::forward<Range>(host), block(), block(), order);
        }
    }
    /// Starts a read(). `host` must outlive the transfer, and holds the pixels when that has ended.
    template <class Range>
    Transfer read_async(Range&& host, const Order& order = {}) const {
        if constexpr (detail::is_pitched<std::decay_t<Range>>) {
            return this->read_block_async(std::forward<Range>(host), block(), order);
        } else {
            if constexpr (detail::is_range<Range>)
                detail::require_pixels(state(), static_cast<std::size_t>(std::size(host)));
            return this->read_block_async(std::forward<Range>(host), block(), block(), order);
        }
    }
    /// All pixels.
    std::vector<Pixel> to_vector(const Order& order = {}) const {
        std::vector<Pixel> host = detail::blanks<Pixel>(size());
        read(host, order);
        return host;
    }
    /// Sets every pixel to exactly `value`.
    Event fill(const Pixel& value, const Order& order = {}) const { return fill(value, block(), order); }
    /// Sets the pixels of `part` to exactly `value`.
    Event fill(const Pixel& value, const Block& part, const Order& order = {}) const {
        return detail::fill_image(state(), part, &value, order);
    }
    /// Copies all pixels to an image of the same size and format.
    Event copy_to(const Image& target, const Order& order = {}) const {
        return this->copy_block_to(target, block(), target.block(), order);
    }
    /// Copies all pixels to the start of `target`.
    Event copy_to(const Buffer<Pixel>& target, const Order& order = {}) const {
        return detail::copy_image_and_buffer(state(), Internals::state(target), false, order);
    }
    /// Copies all pixels from the start of `source`.
    Event copy_from(const Buffer<Pixel>& source, const Order& order = {}) const {
        return detail::copy_image_and_buffer(state(), Internals::state(source), true, order);
    }

    /// The pixels in host memory, with the driver's pitches: use `mapping(x, y, z)`.
    Mapping<Pixel> map(MapMode mode = MapMode::read_write, const Order& order = {}) const {
        return map(block(), mode, order);
    }
    /// map() for reading and writing.
    Mapping<Pixel> map(const Order& order) const { return map(MapMode::read_write, order); }
    /// The pixels of `part` in host memory.
    Mapping<Pixel> map(const Block& part, MapMode mode = MapMode::read_write, const Order& order = {}) const {
        return Internals::make<Mapping<Pixel>>(detail::map_image(state(), part, mode, order));
    }

    /// @private Gives one short compile error for an argument that write() cannot take.
    template <class Other, class... Rest, detail::IfNoBlockOf<const Pixel, Other> = 0>
    void write(Other&& /*host*/, const Rest&... /*rest*/) const {
        detail::check_host_range<const Pixel, Other>();
    }
    /// @private Gives one short compile error for an argument that read() cannot take.
    template <class Other, class... Rest, detail::IfNoBlockOf<Pixel, Other> = 0>
    void read(Other&& /*host*/, const Rest&... /*rest*/) const {
        detail::check_host_range<Pixel, Other>();
    }
    /// @private Gives one short compile error for an argument that copy_to() cannot take.
    template <class Other, class... Rest, detail::IfNoneOf<Other, Image, Buffer<Pixel>> = 0>
    Event copy_to(const Other& /*other*/, const Rest&... /*rest*/) const {
        return detail::refuse_copy<Other, Event>();
    }
    /// @private Gives one short compile error for an argument that copy_from() cannot take.
    template <class Other, class... Rest, detail::IfNoneOf<Other, Buffer<Pixel>> = 0>
    Event copy_from(const Other& /*other*/, const Rest&... /*rest*/) const {
        return detail::refuse_copy<Other, Event>();
    }

private:
    friend struct detail::Internals;
    using Image::BufferOrImage::element_size, Image::BufferOrImage::state;
    using Internals = detail::Internals;

    explicit Image(detail::Ref<detail::ImageState> image) noexcept : Image::BufferOrImage(std::move(image)) {}
    Image(const Context& context, const detail::ImageGeometry& pixels, const ImageFormat& format, Access access,
          detail::MemoryView* buffer) {
        detail::throw_if(detail::make_image(Internals::state(context), pixels, format, access, element_size(), buffer,
                                            this->state_));
    }

    const detail::ImageGeometry& geometry() const { return detail::geometry_of(state()); }
};

/// Deduces the pixel type from a host range.
template <class Range, class... Rest, std::enable_if_t<detail::is_range<Range>, int> = 0>
Image(const Context&, const ImageShape&, Range&&, const Rest&...)
    -> Image<std::remove_const_t<detail::ElementOf<Range>>>;

CLWRAP_NAMESPACE_END
