#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "clwrap/impl/base/unicode.hpp"
#include "clwrap/impl/kernel/shape.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline std::string name_by_ids(const char* what, const Triple& ids, cl_uint dimensions) {
    std::string list;
    for (cl_uint axis = 0; axis < dimensions; ++axis) append_item(list, ", ", {ids.at[axis]});
    return join({what, " (", list, ")"});
}

inline std::string name_of_item(const Triple& ids, const Range& range) {
    return name_by_ids("work-item", ids, range.dimensions);
}

/// The name of the group of `whole` that `group` covers.
inline std::string name_of_group(const Range& group, const Range& whole) {
    Triple ids{};
    for (cl_uint axis = 0; axis < whole.dimensions; ++axis)
        ids.at[axis] = (group.offset.at[axis] - whole.offset.at[axis]) / group.global.at[axis];
    return name_by_ids("work-group", ids, whole.dimensions);
}

/// `text` with comments in place of its `#line`s, so that a compiler's lines are those of the whole text.
inline std::string without_line_directives(std::string text) {
    for (std::size_t at = text.find("\n#line "); at != npos; at = text.find("\n#line ", at + 1))
        text.replace(at + 1, 5, "// at");
    return text;
}

/// A line as the user knows it.
struct UsersLine {
    std::string_view file = "<source>";
    std::size_t number = 1;
    std::string_view text{};
};

/// Line `wanted`, from 1, of a text with its includes pasted in. Its number is 0 if there is no such line.
inline UsersLine users_line(std::string_view pasted, std::size_t wanted) {
    UsersLine line;
    for (std::size_t at = 1; at < wanted && !pasted.empty(); ++at) {
        std::string_view rest = take_until(pasted, '\n');  // Perhaps `#line 7` or `#line 7 "name"`.
        std::size_t number = 0;
        const bool is_directive = take_until(rest, ' ') == "#line" && parse_number(leading_word(rest), number);
        line.number = is_directive ? number : line.number + 1;
        take_until(rest, '"');
        if (is_directive && !rest.empty()) line.file = take_until(rest, '"');
    }
    if (wanted == 0 || pasted.empty()) line.number = 0;
    line.text = trimmed(take_until(pasted, '\n'));
    return line;
}

/// A further line for a message, which says that `who` is at line `wanted` of such a text.
inline std::string place_in(std::string_view pasted, std::size_t wanted, const std::string& who) {
    constexpr std::size_t longest = 160;
    const UsersLine line = users_line(pasted, wanted);
    if (line.number == 0) return join({"\n  ", who});
    return join({"\n  ", line.file, ":", line.number, ": ", who, ": ", valid_utf8(line.text.substr(0, longest)),
                 line.text.size() > longest ? "..." : ""});
}

}  // namespace detail
CLWRAP_IMPL_END
