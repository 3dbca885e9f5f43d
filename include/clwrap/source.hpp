#pragma once

#include <cstddef>
#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/source_parts.hpp"

CLWRAP_NAMESPACE_BEGIN

/// The text of a program: one or more pieces of code and files, compiled as one. Files are read at the build. Like a
/// header, each piece must close its own comments and conditionals.
///
/// It may be UTF-8, a single-byte encoding, or UTF-16 or UTF-32 with a byte-order mark, with any line ends.
class Source {
public:
    /// No code.
    Source() = default;
    /// The same as text().
    Source(std::string_view code);
    /// The same as text().
    Source(const std::string& code);
    /// The same as text().
    Source(const char* code);

    /// Code, which diagnostics call `name`.
    static Source text(std::string_view code, std::string_view name = {});
    /// A file.
    static Source file(const std::filesystem::path& path);
    /// Several files, in this order.
    static Source files(std::initializer_list<std::filesystem::path> paths);
    /// Several files, from any range of paths or strings.
    template <class Paths>
    static Source files(const Paths& paths) {
        Source source;
        // A path is itself a range, of its components.
        if constexpr (std::is_convertible_v<const Paths&, std::filesystem::path>) {
            source.add_file(paths);
        } else {
            for (const auto& path : paths) source.add_file(path);
        }
        return source;
    }

    /// Adds `more` at the end.
    Source& operator+=(Source more);

private:
    friend struct detail::Internals;

    explicit Source(detail::SourceParts parts) noexcept;
    const detail::SourceParts& state() const noexcept { return parts_; }
    void add_file(const std::filesystem::path& path);

    detail::SourceParts parts_;
};

/// `first`, and then `second`.
Source operator+(Source first, const Source& second);

namespace detail {

/// One entry of the table that `clwrap_embed_kernels` generates.
struct EmbeddedPart {
    SourcePart::Kind kind;
    std::string_view name, bytes;
};

/// The embedded files as a Source. With `only` null it compiles all that are listed. Otherwise it compiles the one
/// whose path is `*only`, or ends in a slash and `*only`, and throws ArgumentError unless there is exactly one.
Source embedded_source(const EmbeddedPart* parts, std::size_t count, std::string_view bundle,
                       const std::string_view* only);

}  // namespace detail

CLWRAP_NAMESPACE_END
