#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "clwrap/detail/source_parts.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

constexpr std::uint64_t default_cache_limit = std::uint64_t{256} << 20;

/// The value of a specialisation constant, in the first `size` bytes of `bytes`.
struct Specialization {
    cl_uint id;
    std::uint64_t bytes;
    std::size_t size;
};

/// What a BuildOptions holds.
struct BuildSettings {
    // Defines go into the text, and includes are resolved on the host, because no quoting of -D or -I gets a space past
    // every driver.
    std::vector<std::string> macro_lines;
    std::vector<std::string> include_dirs;
    SourceParts headers;
    std::string flags;
    std::vector<Specialization> specializations;
    int language_version = 0;  // Such as 120 for 1.2; 0 for the driver's default.
    bool check_arguments = true;
    bool cache = false;
    std::string cache_directory;  // Empty for the default one.
    std::uint64_t cache_limit = default_cache_limit;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
