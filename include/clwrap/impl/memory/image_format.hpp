#pragma once

#include <iterator>
#include <string>

#include "clwrap/image_format.hpp"
#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

CLWRAP_API const char* image_type_name(ImageType type) noexcept {
    switch (type) {
        case ImageType::image1d: return "image1d_t";
        case ImageType::image1d_array: return "image1d_array_t";
        case ImageType::image1d_buffer: return "image1d_buffer_t";
        case ImageType::image2d: return "image2d_t";
        case ImageType::image2d_array: return "image2d_array_t";
        case ImageType::image3d: return "image3d_t";
    }
    return "an unknown kind of image";
}

inline std::string format_name(const ImageFormat& format) {
    constexpr const char* orders[] = {
        "R",  "A",   "RG",   "RA",    "RGB",           "RGBA", "BGRA",  "ARGB",  "INTENSITY", "LUMINANCE",
        "Rx", "RGx", "RGBx", "DEPTH", "DEPTH_STENCIL", "sRGB", "sRGBx", "sRGBA", "sBGRA",     "ABGR"};
    constexpr const char* types[] = {
        "SNORM_INT8",      "SNORM_INT16",      "UNORM_INT8",     "UNORM_INT16",  "UNORM_SHORT_565",
        "UNORM_SHORT_555", "UNORM_INT_101010", "SIGNED_INT8",    "SIGNED_INT16", "SIGNED_INT32",
        "UNSIGNED_INT8",   "UNSIGNED_INT16",   "UNSIGNED_INT32", "HALF_FLOAT",   "FLOAT"};
    const auto name = [](const auto& names, cl_uint first, cl_uint value) {
        return value - first < std::size(names) ? join({"CL_", names[value - first]})
                                                : join({"0x", hexadecimal(value, 4)});
    };
    return join({name(orders, CL_R, format.order), " ", name(types, CL_SNORM_INT8, format.type)});
}

}  // namespace detail

CLWRAP_IMPL_END
