#pragma once

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN

/// What kernels may do with a buffer or an image. The host may always read and write.
enum class Access {
    read_write,  ///< Both.
    read_only,   ///< Kernels only read.
    write_only,  ///< Kernels only write.
};
CLWRAP_NAMESPACE_END
