#pragma once

#include <filesystem>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/base/shared.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

struct SourcePart {
    enum class Kind {
        text,           // Compiled. `name` may be empty.
        file,           // Compiled, and read from `name` at the build.
        embedded_file,  // Compiled, and one of the embedded files.
        embedded,       // There to be found by its `name`, as if on disk.
        embedded_dir,   // An include folder among the embedded files.
    };

    Kind kind;
    std::string name;
    std::string bytes;
    std::string_view bundle;  // A literal that names the embedding. Its files search its own folders first.
};

using SourceParts = std::vector<SourcePart>;

inline void add_part(SourceParts& parts, SourcePart::Kind kind, std::string_view name,
                                 std::string_view bytes = {}, std::string_view bundle = {}) {
    parts.push_back({kind, std::string(name), std::string(bytes), bundle});
}

}  // namespace detail

/// The text of a program: one or more pieces of code and files, compiled as one. Files are read at the build. Like a
/// header, each piece must close its own comments and conditionals.
///
/// It may be UTF-8, a single-byte encoding, or UTF-16 or UTF-32 with a byte-order mark, with any line ends.
class Source {
public:
    /// No code.
    Source() = default;
    /// The same as text().
    Source(std::string_view code) { detail::add_part(parts_, Kind::text, {}, code); }
    /// The same as text().
    Source(const std::string& code) : Source(std::string_view(code)) {}
    /// The same as text().
    Source(const char* code) {
        if (code == nullptr) detail::throw_argument_error(CL_INVALID_VALUE, {"a program's text cannot be a null pointer"});
        detail::add_part(parts_, Kind::text, {}, code);
    }

    /// Code, which diagnostics call `name`.
    static Source text(std::string_view code, std::string_view name = {}) {
        Source source;
        detail::add_part(source.parts_, Kind::text, name, code);
        return source;
    }
    /// A file.
    static Source file(const std::filesystem::path& path) { return files({path}); }
    /// Several files, in this order.
    static Source files(std::initializer_list<std::filesystem::path> paths) {
        return files<std::initializer_list<std::filesystem::path>>(paths);
    }
    /// Several files, from any range of paths or strings.
    template <class Paths>
    static Source files(const Paths& paths) {
        Source source;
        // A path is itself a range, of its components.
        if constexpr (std::is_convertible_v<const Paths&, std::filesystem::path>) {
            detail::add_part(source.parts_, Kind::file, detail::path_text(paths));
        } else {
            for (const auto& path : paths) detail::add_part(source.parts_, Kind::file, detail::path_text(path));
        }
        return source;
    }

    /// Adds `more` at the end.
    Source& operator+=(Source more) {
        for (detail::SourcePart& part : more.parts_) parts_.push_back(std::move(part));
        return *this;
    }
    /// `first`, and then `second`.
    friend Source operator+(Source first, const Source& second) { return std::move(first += second); }

private:
    friend struct detail::Internals;
    using Kind = detail::SourcePart::Kind;

    explicit Source(detail::SourceParts parts) noexcept : parts_(std::move(parts)) {}
    const detail::SourceParts& state() const noexcept { return parts_; }

    detail::SourceParts parts_;
};

CLWRAP_NAMESPACE_END
