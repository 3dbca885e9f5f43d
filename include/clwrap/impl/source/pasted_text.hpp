#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/source/name_index.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

struct Location {
    std::string_view file;
    std::size_t line;
};

/// The one text that the driver gets, and the way back from its lines to the user's.
///
/// `#line` keeps `__LINE__` and `__FILE__` right. NVIDIA and Oclgrind ignore it in their logs and count the lines of
/// the whole text, so each `#line` is also recorded here.
class PastedText {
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
        std::size_t name = spellings_.find(spelling);
        while (name != npos && names_[name] != location.file) name = spellings_.find(spelling += '_');
        if (name == npos) name = add_name(spelling, location.file);
        add({"#line ", location.line, " \"", spelling, "\"\n"});
        segments_.push_back({line_, name, location.line});
    }

    /// Takes note of a name in a `#line` of the user's that stays in the text.
    void expect_name(std::string_view name) {
        if (!is_whole_text(name) && spellings_.find(name) == npos) add_name(name, name);
    }

    /// The user's location for one in a driver's log.
    Location translate(const Location& reported) const {
        const std::size_t name = spellings_.find(reported.file);
        if (name != npos) return {names_[name], reported.line};
        // Any other name is the driver's own for the whole text, or one of its headers.
        if (!ends_with(reported.file, ".cl") && contains(reported.file, ".")) return reported;
        for (std::size_t i = segments_.size(); i-- > 0;) {
            const Segment& segment = segments_[i];
            if (segment.first_line <= reported.line)
                return {names_[segment.name], segment.user_line + (reported.line - segment.first_line)};
        }
        return reported;
    }

private:
    /// The lines from one `#line` to the next.
    struct Segment {
        std::size_t first_line;  // In the whole text.
        std::size_t name;        // In names_.
        std::size_t user_line;
    };

    static bool is_whole_text(std::string_view name) noexcept { return has_word("input.cl <kernel>", name); }

    std::size_t add_name(std::string_view spelling, std::string_view name) {
        spellings_.set(spelling, names_.size());
        names_.push_back(std::string(name));
        return names_.size() - 1;
    }

    std::string text_;
    std::size_t line_ = 1;
    List<Segment> segments_;
    List<std::string> names_;
    NameIndex spellings_;  // From a name as `#line` spells it to names_.
};

}  // namespace detail
CLWRAP_IMPL_END
