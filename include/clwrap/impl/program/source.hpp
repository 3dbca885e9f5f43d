#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/error.hpp"
#include "clwrap/impl/base/files.hpp"
#include "clwrap/source.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API Source::Source(std::string_view code) : parts_(1) { parts_[0].bytes = code; }
CLWRAP_API Source::Source(const std::string& code) : Source(std::string_view(code)) {}
CLWRAP_API Source::Source(const char* code) : Source(std::string_view(code != nullptr ? code : "")) {
    if (code == nullptr) detail::throw_argument_error(CL_INVALID_VALUE, {"a program's text cannot be a null pointer"});
}
CLWRAP_API Source::Source(detail::SourceParts parts) noexcept : parts_(std::move(parts)) {}

CLWRAP_API Source Source::text(std::string_view code, std::string_view name) {
    Source source(code);
    source.parts_.back().name = name;
    return source;
}

CLWRAP_API Source Source::file(const std::filesystem::path& path) {
    Source source;
    source.add_file(path);
    return source;
}

CLWRAP_API Source Source::files(std::initializer_list<std::filesystem::path> paths) {
    Source source;
    for (const std::filesystem::path& path : paths) source.add_file(path);
    return source;
}

CLWRAP_API void Source::add_file(const std::filesystem::path& path) {
    parts_.push_back({detail::SourcePart::Kind::file, detail::path_text(path), {}, {}});
}

CLWRAP_API Source& Source::operator+=(Source more) {
    for (detail::SourcePart& part : more.parts_) parts_.push_back(std::move(part));
    return *this;
}

CLWRAP_API Source operator+(Source first, const Source& second) {
    first += second;
    return first;
}

namespace detail {

/// The listed file that `wanted` names. A whole path wins over the ends of longer ones, which it could not otherwise
/// be told from.
inline std::string_view find_embedded_file(const EmbeddedPart* parts, std::size_t count, std::string_view wanted) {
    const std::string ending = join({"/", wanted});
    std::string all, matches;
    std::string_view found;
    for (std::size_t i = 0; i < count; ++i) {
        if (parts[i].kind != SourcePart::Kind::embedded_file) continue;
        if (parts[i].name == wanted) return parts[i].name;
        append_item(all, ", ", {parts[i].name});
        if (!ends_with(parts[i].name, ending)) continue;
        append_item(matches, ", ", {parts[i].name});
        found = parts[i].name;
    }
    if (matches.empty())
        throw_argument_error(CL_INVALID_VALUE, {"no embedded file is called '", wanted, "'; there are: ", all});
    if (matches != found)
        throw_argument_error(CL_INVALID_VALUE,
                             {"several embedded files are called '", wanted, "'; give more of the path: ", matches});
    return found;
}

CLWRAP_API Source embedded_source(const EmbeddedPart* parts, std::size_t count, std::string_view bundle,
                                  const std::string_view* only) {
    const std::string_view chosen = only != nullptr ? find_embedded_file(parts, count, *only) : std::string_view();
    SourceParts copies;
    for (std::size_t i = 0; i < count; ++i) {
        if (only == nullptr || parts[i].kind != SourcePart::Kind::embedded_file)
            copies.push_back(
                {parts[i].kind, std::string(parts[i].name), std::string(parts[i].bytes), std::string(bundle)});
    }
    if (only != nullptr)
        copies.push_back({SourcePart::Kind::embedded_file, std::string(chosen), {}, std::string(bundle)});
    return Internals::make<Source>(std::move(copies));
}

}  // namespace detail

CLWRAP_IMPL_END
