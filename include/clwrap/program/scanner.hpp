#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clwrap/program/decoding.hpp"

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

/// What a text's tokens give away, whichever of its branches the compiler takes.
struct TextTraits {
    bool may_notice_groups = false;
    bool may_cast_pointers = false;
    bool has_hidden_inputs = false;  // Its meaning can change while it stays the same.
    bool restores_macros = false;

    void add(const TextTraits& other) noexcept {
        may_notice_groups = may_notice_groups || other.may_notice_groups;
        may_cast_pointers = may_cast_pointers || other.may_cast_pointers;
        has_hidden_inputs = has_hidden_inputs || other.has_hidden_inputs;
        restores_macros = restores_macros || other.restores_macros;
    }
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

/// Whether a name could tell a work-item about its group or the size of the range. It errs towards yes: reserved
/// names reach the compiler's own built-ins, and a declaration could name anything.
CLWRAP_NOINLINE inline bool reveals_groups(std::string_view name) noexcept {
    if (name[0] == '_') {
        if (has_word("__kernel __global __constant __private __read_only __write_only __read_write __attribute__ "
                     "__restrict __restrict__ __inline __inline__ __const __cplusplus",
                     name))
            return false;
        bool capitals = !starts_with(name, "_Z");
        for (const char c : name) capitals = capitals && !(c >= 'a' && c <= 'z');
        return !capitals;
    }
    if (name.size() < 3) return false;
    if (starts_with(name, "get_"))
        return !equal(name, "get_global_id") &&
               (contains(name, "global") || contains(name, "local") || contains(name, "group"));
    if (has_word("local asm extern enqueue_kernel", name) || contains(name, "barrier") || contains(name, "_group"))
        return true;
    return name.find('_') != npos && has_word("intel amd arm qcom img pocl", name.substr(0, name.find('_')));
}

/// Finds the directives of decoded text as a C preprocessor would, and evaluates none of them.
class Scanner {
public:
    CLWRAP_COLD static Scan scan(std::string_view text) {
        Scanner scanner(text);
        while (scanner.peek() != '\0') scanner.read_line();
        scanner.finish();
        return std::move(scanner.scan_);
    }

private:
    explicit Scanner(std::string_view text) noexcept : text_(text) {}

    char at(std::size_t offset) const noexcept { return offset < text_.size() ? text_[offset] : '\0'; }

    /// The next character, past line splices and with the trigraphs that matter; NUL at the end.
    CLWRAP_NOINLINE char peek() noexcept {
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
    CLWRAP_NOINLINE char take() noexcept {
        const char c = peek();
        offset_ += width_;
        if (c == '\n') ++line_;
        return c;
    }
    bool take_if(char wanted) noexcept { return peek() == wanted && take() != '\0'; }
    bool at_line_end() noexcept { return peek() == '\n' || peek() == '\0'; }
    void keep(char c) {
        if (in_directive_) directive_ += c;
    }

    CLWRAP_NOINLINE void read_line() {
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
            if (is_blank(c) || (c == '/' && skip_comment())) {
                if (!directive_.empty() && directive_.back() != ' ') keep(' ');
                continue;
            }
            if (c == '#' && at_start) {
                in_directive_ = true;
                begin = offset;
                first_line = line;
                previous_ = ' ';
            } else {
                read_token(c, offset, line);
                outside_guard_ = outside_guard_ || (!in_directive_ && open_lines_.empty());
            }
            at_start = false;
        }
        if (in_directive_) note_directive(begin, first_line);
        take();
    }

    /// After a slash: skips the comment that it starts, if it does.
    CLWRAP_NOINLINE bool skip_comment() noexcept {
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

    CLWRAP_NOINLINE void read_token(char first, std::size_t offset, std::size_t line) {
        const bool header_name =
            in_directive_ && (first == '"' || first == '<') && equal(trimmed(directive_), "include");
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
            if (!is_digit(first)) note_name();
        } else if (static_cast<unsigned char>(first) >= 0x80) {
            const Character character = first_character(text_.substr(offset));
            for (std::size_t i = 1; i < character.bytes; ++i) keep(take());
            if (pasted_character(character.point) != nullptr &&
                !has_word("error warning pragma", leading_word(directive_)))
                scan_.strays.push_back({offset, line, character});
        }
        // Pasting can make any name, and a star before a parenthesis ends a pointer type.
        if (first == '#' && previous_ == '#') scan_.traits.may_notice_groups = true;
        if (first == ')' && previous_ == '*') scan_.traits.may_cast_pointers = true;
        const bool qualifier = is_word_character(first) && has_word("const restrict volatile", word_);
        if (!qualifier) previous_ = first;
    }

    void note_name() noexcept {
        TextTraits& traits = scan_.traits;
        traits.may_notice_groups = traits.may_notice_groups || reveals_groups(word_);
        if (word_[0] == '_' &&
            has_word("__DATE__ __TIME__ __TIMESTAMP__ __has_include __has_include_next __has_embed", word_))
            traits.has_hidden_inputs = true;
        if (word_[0] == 'p' && equal(word_, "pop_macro")) traits.restores_macros = true;
        // A typedef or a union of pointers casts without a star in sight.
        if (has_word("typedef union", word_)) in_type_definition_ = true;
        if (in_type_definition_ && previous_ == '*') traits.may_cast_pointers = true;
        if (has_word("kernel __kernel void return", word_)) in_type_definition_ = false;
    }

    CLWRAP_COLD void note_directive(std::size_t begin, std::size_t first_line) {
        using Kind = Directive::Kind;
        Directive directive{Kind::include, begin, offset_, first_line, line_, std::string(trimmed(directive_))};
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
            if (has_word("include_next import embed", name)) scan_.traits.add({true, true, true, true});
            if (!has_word("include define undef line", name)) return;
            directive.kind = equal(name, "include")  ? Kind::include
                             : equal(name, "define") ? Kind::define
                             : equal(name, "undef")  ? Kind::undefine
                                                     : Kind::line;
        }
        scan_.directives.push_back(std::move(directive));
    }

    CLWRAP_COLD void finish() {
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
    char previous_ = ' ';  // The first character of the last token.
    bool in_directive_ = false;
    bool in_type_definition_ = false;
    bool outside_guard_ = false;  // Something stands outside the first conditional.
    std::size_t first_open_ = npos;
    std::string directive_, word_;
    std::vector<std::size_t> open_lines_;
    Scan scan_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
