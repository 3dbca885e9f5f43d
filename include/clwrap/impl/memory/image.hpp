#pragma once

#include <vector>

#include "clwrap/image.hpp"
#include "clwrap/impl/memory/image_state.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API std::vector<ImageFormat> image_formats(const Context& context, ImageType type, Access access) {
    if (!context.device().supports_images()) return {};
    std::vector<ImageFormat> formats;
    detail::throw_if(detail::list_image_formats(detail::Internals::state(context), type, access, formats));
    return formats;
}

CLWRAP_IMPL_END
