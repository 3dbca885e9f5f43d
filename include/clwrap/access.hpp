#pragma once

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN

/// What kernels may do with a buffer or an image. It does not limit the host.
enum class Access {
    read_write,  ///< Both.
    read_only,   ///< Kernels only read.
    write_only,  ///< Kernels only write.
};

/// The `cl_mem_flags` of a Buffer, in the place of its Access: `CL_MEM_READ_ONLY`, `CL_MEM_HOST_NO_ACCESS`, a vendor's
/// own. A constructor throws ArgumentError for flags that contradict each other or its other arguments.
class MemoryFlags {
public:
    /// Without a flag for the access of kernels, they may read and write.
    constexpr explicit MemoryFlags(cl_mem_flags bits) noexcept : bits_(bits) {}
    /// The flags as they were given.
    constexpr cl_mem_flags bits() const noexcept { return bits_; }

private:
    cl_mem_flags bits_;
};

namespace detail {

constexpr MemoryFlags flags_of(Access access) noexcept {
    return MemoryFlags(access == Access::read_only    ? CL_MEM_READ_ONLY
                       : access == Access::write_only ? CL_MEM_WRITE_ONLY
                                                      : CL_MEM_READ_WRITE);
}

}  // namespace detail

CLWRAP_NAMESPACE_END
