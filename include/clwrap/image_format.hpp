#pragma once

#include <cstddef>

#include "clwrap/detail/element.hpp"
#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/sizes.hpp"
#include "clwrap/values.hpp"

CLWRAP_NAMESPACE_BEGIN

/// How a pixel is stored: a channel order such as `CL_RGBA`, and a channel type such as `CL_UNORM_INT8`.
struct ImageFormat {
    cl_channel_order order;  ///< Which channels there are.
    cl_channel_type type;    ///< What each holds.

    /// The format that holds `Pixel` as it is: `cl_float4` is RGBA floats, `cl_uchar` one channel for `read_imageui`.
    template <class Pixel>
    static constexpr ImageFormat of() noexcept {
        constexpr cl_channel_type types[] = {CL_SIGNED_INT8,    CL_UNSIGNED_INT8, CL_SIGNED_INT16,
                                             CL_UNSIGNED_INT16, CL_SIGNED_INT32,  CL_UNSIGNED_INT32};
        constexpr detail::Scalar scalar = detail::element_of<Pixel>().scalar;
        static_assert(scalar <= detail::Scalar::u32 || scalar == detail::Scalar::f32,
                      "clwrap: this pixel type needs an explicit ImageFormat");
        return {order_of<Pixel>(), scalar == detail::Scalar::f32 ? CL_FLOAT : types[static_cast<int>(scalar) % 6]};
    }
    /// The format whose 8- or 16-bit integers a kernel sees as floats from 0 to 1, or from -1 to 1 if they are signed.
    template <class Pixel>
    static constexpr ImageFormat normalized() noexcept {
        constexpr cl_channel_type types[] = {CL_SNORM_INT8, CL_UNORM_INT8, CL_SNORM_INT16, CL_UNORM_INT16};
        constexpr detail::Scalar scalar = detail::element_of<Pixel>().scalar;
        static_assert(scalar <= detail::Scalar::u16, "clwrap: a normalized pixel has 8- or 16-bit integer channels");
        return {order_of<Pixel>(), types[static_cast<int>(scalar)]};
    }

    /// The format whose channels are halves, which a kernel sees as floats. `Pixel` is `cl_half`, `cl_half4` or another
    /// of 16-bit channels.
    template <class Pixel>
    static constexpr ImageFormat half() noexcept {
        constexpr detail::Scalar scalar = detail::element_of<Pixel>().scalar;
        static_assert(scalar == detail::Scalar::u16 || scalar == detail::Scalar::f16,
                      "clwrap: a pixel of halves is a cl_half, cl_half2 or cl_half4");
        return {order_of<Pixel>(), CL_HALF_FLOAT};
    }

    /// Whether both are the same format.
    friend constexpr bool operator==(const ImageFormat& a, const ImageFormat& b) noexcept {
        return a.order == b.order && a.type == b.type;
    }
    /// Whether they are different formats.
    friend constexpr bool operator!=(const ImageFormat& a, const ImageFormat& b) noexcept { return !(a == b); }

private:
    template <class Pixel>
    static constexpr cl_channel_order order_of() noexcept {
        constexpr std::size_t width = detail::element_of<Pixel>().width;
        static_assert(width == 1 || width == 2 || width == 4, "clwrap: a pixel has 1, 2 or 4 channels");
        return width == 1 ? CL_R : width == 2 ? CL_RG : CL_RGBA;
    }
};

/// The kinds of image, named after their types in a kernel.
enum class ImageType {
    image1d = CL_MEM_OBJECT_IMAGE1D,                ///< A line.
    image1d_array = CL_MEM_OBJECT_IMAGE1D_ARRAY,    ///< Layers of lines.
    image1d_buffer = CL_MEM_OBJECT_IMAGE1D_BUFFER,  ///< A line in a buffer's memory.
    image2d = CL_MEM_OBJECT_IMAGE2D,                ///< A picture.
    image2d_array = CL_MEM_OBJECT_IMAGE2D_ARRAY,    ///< Layers of pictures.
    image3d = CL_MEM_OBJECT_IMAGE3D,                ///< A volume.
};

namespace detail {

/// Such as "image2d_t".
const char* image_type_name(ImageType type) noexcept;

/// The state of an ImageShape.
struct ImageGeometry {
    ImageType type;
    std::size_t dimensions;  // Layers count as one.
    Triple size;
};

}  // namespace detail

/// The kind and size of an image, in pixels. The layer of an array is its last coordinate.
class ImageShape {
public:
    /// An image of 1 to 3 dimensions, from any integers. A negative one throws ArgumentError.
    template <class... Sizes, detail::IfSizes<Sizes...> = 0>
    ImageShape(Sizes... sizes)
        : geometry_{sizeof...(Sizes) == 1   ? ImageType::image1d
                    : sizeof...(Sizes) == 2 ? ImageType::image2d
                                            : ImageType::image3d,
                    sizeof...(Sizes),
                    detail::checked_sizes(1, CL_INVALID_IMAGE_SIZE, "an image's ", "size", sizes...)} {}
    /// An array of 1D images.
    static ImageShape array(std::size_t width, std::size_t layers) noexcept {
        return ImageShape(width, layers).as(ImageType::image1d_array);
    }
    /// An array of 2D images.
    static ImageShape array(std::size_t width, std::size_t height, std::size_t layers) noexcept {
        return ImageShape(width, height, layers).as(ImageType::image2d_array);
    }

private:
    friend struct detail::Internals;
    const detail::ImageGeometry& state() const noexcept { return geometry_; }
    ImageShape& as(ImageType type) noexcept {
        geometry_.type = type;
        return *this;
    }

    detail::ImageGeometry geometry_;
};

CLWRAP_NAMESPACE_END
