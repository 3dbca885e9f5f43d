#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/source/decoding.hpp"
#include "clwrap/impl/source/text_traits.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A preprocessor line that matters for includes.
struct Directive {
    enum class Kind { include, open, branch, close, define, undefine, once, line };

    Kind kind;
    std::size_t begin, end;  // From the # to the newline that ends it.
    std::size_t line, last_line;
    std::string text;  // After the #, on one line and without comments.

    std::string_view operand() const noexcept {
        return trimmed(std::string_view(text).substr(leading_word(text).size()));
    }
};

/// A pasted character outside comments and literals.
struct Stray {
    std::size_t offset, line;
    Character character;
};

struct Scan {
    std::vector<Directive> directives;
    std::vector<Stray> strays;
    TextTraits traits;
    std::string guard;  // The macro of an include guard around the whole text.
    // What would run on into the including file if this text were pasted into it.
    const char* problem = nullptr;
    std::size_t problem_line = 0;
};

/// Finds the directives of decoded text as a C preprocessor would, and evaluates none of them.
class Scanner {
public:
    static Scan scan(std::string_view text) {
        Scanner scanner(text);
        while (scanner.peek() != '\0') scanner.read_line();
        scanner.finish();
        return std::move(scanner.scan_);
    }

private:
    explicit Scanner(std::string_view text) noexcept : text_(text) {}

    char at(std::size_t offset) const noexcept { return offset < text_.size() ? text_[offset] : '\0'; }

    /// The next character, past line splices and with the trigraphs that matter; NUL at the end.
    char peek() noexcept {
        for (;;) {
            char c = at(offset_);
            width_ = c == '\0' ? 0 : 1;
            if (c == '?' && at(offset_ + 1) == '?' &&
                (at(offset_ + 2) == '=' || at(offset_ + 2) == '/' || at(offset_ + 2) == '\'')) {
                c = at(offset_ + 2) == '=' ? '#' : at(offset_ + 2) == '/' ? '\\' : '^';
                width_ = 3;
            }
            if (c != '\\') return c;
            std::size_t next = offset_ + width_;
            while (at(next) != '\n' && is_blank(at(next))) ++next;
            if (at(next) != '\n') return c;
            offset_ = next + 1;
            ++line_;
        }
    }
    char take() noexcept {
        const char c = peek();
        offset_ += width_;
        if (c == '\n') ++line_;
        return c;
    }
    bool take_if(char wanted) noexcept { return peek() == wanted && take() != '\0'; }
    bool at_line_end() noexcept { return peek() == '\n' || peek() == '\0'; }
    bool is_message() const noexcept { return in_directive_ && has_word("error warning", leading_word(directive_)); }
    void keep(char c) {
        if (in_directive_) directive_ += c;
    }

    void read_line() {
        in_directive_ = false;
        directive_.clear();
        bool at_start = true;
        std::size_t begin = 0;
        std::size_t first_line = 0;
        while (!at_line_end()) {
            const std::size_t offset = offset_;
            const std::size_t line = line_;
            char c = take();
            if (c == '%' && take_if(':')) c = '#';
            // The text of an #error or #warning runs to the end of its line, whatever it holds.
            if (is_blank(c) || (c == '/' && !is_message() && skip_comment())) {
                if (!directive_.empty() && directive_.back() != ' ') keep(' ');
                continue;
            }
            constexpr std::string_view once_operator = "_Pragma(\"once\")";
            if (c == '_' && at_start && starts_with(text_.substr(offset), once_operator)) {
                offset_ = offset + once_operator.size();
                directive_ = "pragma once";
                c = '#';
            }
            if (c == '#' && at_start) {
                in_directive_ = true;
                begin = offset;
                first_line = line;
            } else {
                read_token(c, offset, line);
                outside_guard_ = outside_guard_ || (!in_directive_ && open_lines_.empty());
                // The directive after it is still seen, so that the character itself gets the blame.
                if (!scan_.strays.empty() && scan_.strays.back().offset == offset) continue;
            }
            at_start = false;
        }
        if (in_directive_) note_directive(begin, first_line);
        take();
    }

    /// After a slash: skips the comment that it starts, if it does.
    bool skip_comment() noexcept {
        if (take_if('/')) {
            while (!at_line_end()) take();
            return true;
        }
        const std::size_t first_line = line_;
        if (!take_if('*')) return false;
        for (char c = take(); c != '*' || !take_if('/'); c = take()) {
            if (c != '\0') continue;
            complain("a comment is not closed", first_line);
            break;
        }
        return true;
    }

    void read_token(char first, std::size_t offset, std::size_t line) {
        const bool header_name =
            in_directive_ && (first == '"' || first == '<') && has_word("include include_next", trimmed(directive_));
        keep(first);
        if (header_name || first == '"' || first == '\'') {
            while (!at_line_end()) {
                const char c = take();
                keep(c);
                if (c == (first == '<' ? '>' : first)) break;
                if (c == '\\' && !header_name && !at_line_end()) keep(take());
            }
        } else if (is_word_character(first)) {
            word_.assign(1, first);
            while (is_word_character(peek())) word_ += take();
            if (in_directive_) directive_.append(word_, 1);

        } else if (static_cast<unsigned char>(first) >= 0x80) {
            const Character character = first_character(text_.substr(offset));
            for (std::size_t i = 1; i < character.bytes; ++i) keep(take());
            if (pasted_character(character.point) != nullptr &&
                !has_word("error warning pragma", leading_word(directive_)))
                scan_.strays.push_back({offset, line, character});
        }
        tokens_.read(is_word_character(first) ? word_ : std::string_view(&first, 1), in_directive_, scan_.traits);
    }

    void note_directive(std::size_t begin, std::size_t first_line) {
        using Kind = Directive::Kind;
        Directive directive{Kind::include, begin, offset_, first_line, line_, std::string(trimmed(directive_))};
        // A preprocessor's line marker, `# 40 "name" 2`.
        if (!directive.text.empty() && is_digit(directive.text[0])) directive.text.insert(0, "line ");
        const std::string_view name = leading_word(directive.text);
        if (has_word("if ifdef ifndef", name)) {
            directive.kind = Kind::open;
            outside_guard_ = outside_guard_ || (open_lines_.empty() && first_open_ != npos);
            if (first_open_ == npos) first_open_ = scan_.directives.size();
            open_lines_.push_back(first_line);
        } else if (has_word("elif elifdef elifndef else endif", name)) {
            directive.kind = equal(name, "endif") ? Kind::close : Kind::branch;
            if (open_lines_.empty()) return complain("an #else, #elif or #endif has no #if", first_line);
            outside_guard_ = outside_guard_ || (directive.kind == Kind::branch && open_lines_.size() == 1);
            if (directive.kind == Kind::close) open_lines_.pop_back();
        } else if (equal(name, "pragma") && equal(directive.operand(), "once")) {
            directive.kind = Kind::once;
        } else {
            outside_guard_ = outside_guard_ || open_lines_.empty();
            if (has_word("import embed", name)) scan_.traits.add(unseen_text);
            if (!has_word("include include_next define undef line", name)) return;
            directive.kind = starts_with(name, "include") ? Kind::include
                             : equal(name, "define")      ? Kind::define
                             : equal(name, "undef")       ? Kind::undefine
                                                          : Kind::line;
        }
        scan_.directives.push_back(std::move(directive));
    }

    void finish() {
        if (!open_lines_.empty()) complain("an #if has no #endif", open_lines_.back());
        if (outside_guard_ || scan_.problem != nullptr || first_open_ == npos) return;
        const Directive& test = scan_.directives[first_open_];
        const Directive& next = scan_.directives[first_open_ + 1];
        if (next.kind != Directive::Kind::define) return;
        const std::string_view macro = leading_word(next.operand());
        std::string compact;
        for (const char c : test.text) compact.append(c == ' ' || c == '(' || c == ')' ? 0 : 1, c);
        const bool tested = equal(leading_word(test.text), "ifndef") ? equal(test.operand(), macro)
                                                                     : equal(compact, join({"if!defined", macro}));
        if (tested) scan_.guard = macro;
    }

    void complain(const char* problem, std::size_t line) noexcept {
        if (scan_.problem != nullptr) return;
        scan_.problem = problem;
        scan_.problem_line = line;
    }

    std::string_view text_;
    std::size_t offset_ = 0, width_ = 0, line_ = 1;
    TokenReader tokens_;
    bool in_directive_ = false;
    bool outside_guard_ = false;  // Something stands outside the first conditional.
    std::size_t first_open_ = npos;
    std::string directive_, word_;
    std::vector<std::size_t> open_lines_;
    Scan scan_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
