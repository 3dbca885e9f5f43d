#pragma once

#include <string>
#include <vector>

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// One piece of a Source.
struct SourcePart {
    enum class Kind {
        text,           // Compiled. `name` may be empty.
        file,           // Compiled, and read from `name` at the build.
        embedded_file,  // Compiled, and one of the embedded files.
        embedded,       // There to be found by its `name`, as if on disk.
        embedded_dir,   // An include folder among the embedded files.
    };

    Kind kind = Kind::text;
    std::string name;
    std::string bytes;
    std::string bundle;  // Names the embedding that it belongs to. An embedded file searches that one's folders first.
};

using SourceParts = std::vector<SourcePart>;

}  // namespace detail
CLWRAP_NAMESPACE_END
