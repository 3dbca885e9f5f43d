#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/source/name_table.hpp"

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

    void add(Pieces pieces) {
        const std::size_t start = text_.size();
        append(text_, pieces);
        for (std::size_t at = text_.find('\n', start); at != npos; at = text_.find('\n', at + 1)) ++line_;
    }

    /// Says that the next line is `location`.
    void continue_at(const Location& location) {
        if (!text_.empty() && text_.back() != '\n') add({"\n"});
        // Intel misreads escapes here, and a user's "input.cl" must not look like Oclgrind's name for the whole text.
        std::string spelling = join({is_whole_text(location.file) ? "./" : "", location.file});
        for (char& c : spelling) c = c == '"' || c == '\\' || c == '?' ? '_' : c;
        while (spellings_.get(spelling) != 0 && !equal(names_[spellings_.get(spelling) - 1], location.file))
            spelling += '_';
        std::size_t& name = spellings_[spelling];
        if (name == 0) {
            names_.emplace_back(std::string(location.file));
            name = names_.size();
        }
        add({"#line ", location.line, " \"", spelling, "\"\n"});
        for (const std::size_t value : {line_, name - 1, location.line}) segments_.push_back(value);
    }

    /// Takes note of a name in a `#line` of the user's that stays in the text.
    void expect_name(std::string_view name) {
        if (is_whole_text(name) || spellings_.get(name) != 0) return;
        names_.emplace_back(std::string(name));
        spellings_[name] = names_.size();
    }

    /// The user's location for one in a driver's log.
    Location translate(const Location& reported) const noexcept {
        if (const std::size_t name = spellings_.get(reported.file)) return {names_[name - 1], reported.line};
        // Any other name is the driver's own for the whole text, or one of its headers.
        if (!ends_with(reported.file, ".cl") && contains(reported.file, ".")) return reported;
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
    NameTable spellings_;  // For each name as #line has it, 1 + its index in names_.
};

}  // namespace detail
CLWRAP_NAMESPACE_END
