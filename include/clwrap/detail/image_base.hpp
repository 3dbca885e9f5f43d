#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "clwrap/detail/buffer_base.hpp"

CLWRAP_NAMESPACE_BEGIN

namespace detail {

struct ImageGeometry;

/// An Image without its pixel type. `pixel` is the size of one.
class ImageBase : public Shared<ImageState>, public InfoQueries<ImageBase> {
public:
    ImageBase() noexcept = default;

protected:
    explicit ImageBase(Ref<ImageState> image) noexcept : Shared(std::move(image)) {}

    static Failure try_make(const Context& context, const ImageShape& shape, const ImageFormat& format, Access access,
                            std::size_t pixel, Ref<ImageState>& image);
    static Ref<ImageState> make(const Context& context, const ImageShape& shape, const ImageFormat& format,
                                Access access, std::size_t pixel);
    static Ref<ImageState> make_on(const BufferBase& buffer, const ImageGeometry& geometry, const ImageFormat& format,
                                   Access access, std::size_t pixel);
    static Ref<ImageState> wrap(cl_mem native, bool adopt, std::size_t pixel);

    cl_mem expose() const;
    void set_name(std::string_view text) const;
    InfoSource info_source() const;
    const ImageGeometry& geometry() const;
    ImageFormat stored_format() const;
    Context owner() const;

    void require_pixels(std::size_t count) const;
    void move_block(Direction direction, HostBlockSource host, const Block& part, const Order& order) const;
    Transfer start_block(Direction direction, HostBlockSource host, const Block& part, const Order& order) const;
    Event fill_pixels(const void* value, const Block& part, const Order& order) const;
    Event copy_part(const ImageBase& target, const Block& from, const Block& to, const Order& order) const;
    Event copy_with(const BufferBase& buffer, bool to_image, const Order& order) const;
    Ref<MappingState> map_pixels(const Block& part, MapMode mode, const Order& order) const;

private:
    friend class InfoQueries<ImageBase>;
    static constexpr cl_uint first_query = CL_MEM_TYPE, last_query = 0x111F;
};

}  // namespace detail

CLWRAP_NAMESPACE_END
