#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/source/pasted_text.hpp"
#include "clwrap/impl/source/source_files.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// How far the pasting of one file has come. It copies the text between directives, and keeps the line numbers right.
struct FileCursor {
    const SourceFile* file = nullptr;
    std::uint64_t site = 0;        // Of the #include that it stands for.
    std::size_t conditionals = 0;  // How many were open at its start, in all files.
    std::size_t branches = 0;      // How many were opened for it, to be closed after it.
    bool trusted_guard = false;    // Its include guard does not count as a branch.
    bool maybe_earlier = false;    // See MacroTable::note().

    std::string name;  // These three follow the user's own #line.
    std::size_t line_shift = 0;
    std::size_t line = 0;
    bool shifted = false;  // Lines were added, so each branch must say again where it is.
    std::size_t next_directive = 0, next_suspicious = 0, copied = 0;

    /// Copies the text up to `end`. Compilers only warn of an invisible character, or take it into a name, so each
    /// becomes an @, which is an error wherever it is compiled.
    void copy_to(std::size_t end, PastedText& out) {
        const List<SuspiciousCharacter>& all = file->scan.suspicious;
        const std::string_view text = file->text;
        std::size_t begin = std::exchange(copied, end);
        for (; next_suspicious < all.size() && all[next_suspicious].offset < end; ++next_suspicious) {
            const SuspiciousCharacter& found = all[next_suspicious];
            if (found.offset < begin || !found.range().invisible) continue;
            out.add({text.substr(begin, found.offset - begin), std::string_view("@   ", found.character.bytes)});
            begin = found.offset + found.character.bytes;
        }
        out.add({text.substr(begin, end - begin)});
    }

    /// Copies what is left of the current directive, and says where the text goes on if the compiler could lose count.
    void end_directive(bool lines_moved, PastedText& out) {
        const Directive& directive = file->scan.directives[next_directive - 1];
        copy_to(directive.end < file->text.size() ? directive.end + 1 : directive.end, out);
        shifted = shifted || lines_moved;
        const bool ends_branch = directive.kind == Directive::Kind::branch || directive.kind == Directive::Kind::close;
        if (lines_moved || (shifted && ends_branch)) out.continue_at({name, directive.last_line + 1 + line_shift});
    }

    /// Takes over a `#line` of the user's. False if it must stay in the text, because only the compiler can follow it.
    bool follow_line(const Directive& directive, std::size_t open_conditionals, PastedText& out) {
        std::string_view rest = directive.operand();
        std::size_t number = 0;
        const bool numbered = parse_number(take_until(rest, ' '), number);
        const std::string_view quoted = header_name(rest);
        if (!numbered || open_conditionals > conditionals + (file->scan.include_guard.empty() ? 0 : 1) ||
            (!rest.empty() && (quoted.empty() || contains(quoted, "\\")))) {
            if (!quoted.empty()) out.expect_name(quoted.substr(1, quoted.size() - 2));
            return false;
        }
        if (!quoted.empty()) name = quoted.substr(1, quoted.size() - 2);
        line_shift = number - directive.last_line - 1;
        out.add({"\n"});
        return true;
    }
};

/// A line of "included from" for each of `open_files`, the innermost first. The middle of a long chain is left out.
inline std::string include_chain(const List<FileCursor>& open_files) {
    constexpr std::size_t shown_at_each_end = 6;
    std::string text;
    for (std::size_t depth = open_files.size(); depth-- > 0;) {
        const bool shown = open_files.size() - depth <= shown_at_each_end || depth < shown_at_each_end;
        if (shown) append(text, {"\n  included from ", open_files[depth].name, ":", open_files[depth].line});
        if (!shown && depth == shown_at_each_end) text += "\n  ...";
    }
    return text;
}

}  // namespace detail
CLWRAP_IMPL_END
