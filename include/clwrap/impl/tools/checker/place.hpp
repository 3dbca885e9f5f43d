#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "clwrap/impl/base/unicode.hpp"
#include "clwrap/impl/kernel/shape.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Where a finding arises. Any part may be unknown, and is then empty.
struct Place {
    std::string who{};     // "work-item (17, 3)"
    std::string line{};    // "blur.cl:12"
    std::string source{};  // The text of that line.

    /// A further line for a message.
    std::string text() const {
        std::string all;
        for (const std::string* part : {&line, &who, &source}) {
            if (!part->empty()) append_item(all, ": ", {*part});
        }
        return all.empty() ? all : join({"\n  ", all});
    }
};

inline std::string name_by_ids(const char* what, const Triple& ids, cl_uint dimensions) {
    std::string list;
    for (cl_uint axis = 0; axis < dimensions; ++axis) append_item(list, ", ", {ids.at[axis]});
    return join({what, " (", list, ")"});
}

/// The name of the group of `whole` that `group` covers.
inline std::string name_of_group(const Range& group, const Range& whole) {
    Triple ids{};
    for (cl_uint axis = 0; axis < whole.dimensions; ++axis)
        ids.at[axis] = (group.offset.at[axis] - whole.offset.at[axis]) / group.global.at[axis];
    return name_by_ids("work-group", ids, whole.dimensions);
}

/// Reads `#line 7` or `#line 7 "name"`. False if `text` is neither.
inline bool read_line_directive(std::string_view text, std::size_t& line, std::string_view& file) noexcept {
    std::size_t number = 0;
    if (take_until(text, ' ') != "#line" || !parse_number(leading_word(text), number)) return false;
    line = number;
    take_until(text, '"');
    if (!text.empty()) file = take_until(text, '"');
    return true;
}

/// `text` with comments in place of its `#line`s, so that a compiler's lines are those of the whole text.
inline std::string without_line_directives(std::string text) {
    for (std::size_t at = text.find("\n#line "); at != npos; at = text.find("\n#line ", at + 1))
        text.replace(at + 1, 5, "// at");
    return text;
}

/// The user's own file, line and text for line `wanted`, from 1, of a text with its includes pasted in.
inline Place place_of_line(std::string_view pasted, std::size_t wanted) {
    constexpr std::size_t longest = 160;
    std::string_view file = "<source>";
    std::size_t line = 1;
    for (std::size_t at = 1; at < wanted && !pasted.empty(); ++at) {
        if (!read_line_directive(take_until(pasted, '\n'), line, file)) ++line;
    }
    if (wanted == 0 || pasted.empty()) return {};
    const std::string_view source = trimmed(take_until(pasted, '\n'));
    return {{},
            join({file, ":", line}),
            join({valid_utf8(source.substr(0, longest)), source.size() > longest ? "..." : ""})};
}

}  // namespace detail
CLWRAP_IMPL_END
