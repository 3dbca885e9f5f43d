#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clwrap/program/literals.hpp"
#include "clwrap/program/name_table.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

struct Location {
    std::string_view file;
    std::size_t line;
};

/// The one text that the driver gets, and the way back from its lines to the user's.
///
/// `#line` keeps `__LINE__` and `__FILE__` right, but NVIDIA and Oclgrind ignore it in their logs: hence the map.
class FlatText {
public:
    const std::string& text() const noexcept { return text_; }

    CLWRAP_NOINLINE void add(Pieces pieces) {
        const std::size_t start = text_.size();
        append(text_, pieces);
        for (std::size_t at = text_.find('\n', start); at != npos; at = text_.find('\n', at + 1)) ++line_;
    }

    /// Says that the next line is `location`.
    CLWRAP_NOINLINE void continue_at(const Location& location) {
        if (!text_.empty() && text_.back() != '\n') add({"\n"});
        std::size_t& name = name_indices_[location.file];
        if (name == 0) {
            names_.emplace_back(std::string(location.file));
            name = names_.size();
        }
        // A user's own "input.cl" must not look like Oclgrind's name for the whole text.
        add({"#line ", location.line, " ",
             string_literal(join({is_whole_text(location.file) ? "./" : "", location.file})), "\n"});
        for (const std::size_t value : {line_, name - 1, location.line}) segments_.push_back(value);
    }

    /// The user's location for one in a driver's log.
    CLWRAP_COLD Location translate(const Location& reported) const noexcept {
        if (starts_with(reported.file, "./") && is_whole_text(reported.file.substr(2)))
            return {reported.file.substr(2), reported.line};
        const bool ours = name_indices_.get(reported.file) != 0 && !is_whole_text(reported.file);
        // Any other name is the driver's own for the whole text, or one of its headers.
        if (ours || !(is_whole_text(reported.file) || ends_with(reported.file, ".cl") || !contains(reported.file, ".")))
            return reported;
        std::size_t at = segments_.size();
        while (at != 0 && segments_[at - 3] > reported.line) at -= 3;
        return at == 0 ? reported
                       : Location{names_[segments_[at - 2]], segments_[at - 1] + (reported.line - segments_[at - 3])};
    }

private:
    static bool is_whole_text(std::string_view name) noexcept { return has_word("input.cl <kernel>", name); }

    std::string text_;
    std::size_t line_ = 1;
    std::vector<std::size_t> segments_;  // Triples: a line of the text, the name there, and the user's line.
    std::vector<std::string> names_;
    NameTable name_indices_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
