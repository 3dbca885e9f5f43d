#pragma once

#include <vector>

#include "clwrap/image.hpp"
#include "clwrap/impl/memory/image_state.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API std::vector<ImageFormat> image_formats(const Context& context, ImageType type, Access access) {
    if (!context.device().supports_images()) return {};
    return detail::list_image_formats(detail::Internals::state(context), type, access);
}

CLWRAP_IMPL_END
