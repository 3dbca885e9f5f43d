#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/source/lexer.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A preprocessor line that matters for includes.
struct Directive {
    enum class Kind { include, open, branch, close, define, undefine, line, once, other };

    Kind kind;
    std::size_t begin, end;  // From the # to the newline that ends it.
    std::size_t line, last_line;
    std::string text;  // After the #, on one line and without comments.

    std::string_view operand() const noexcept {
        return trimmed(std::string_view(text).substr(leading_word(text).size()));
    }
};

/// `text` is a directive after its #.
inline Directive::Kind directive_kind(std::string_view text) noexcept {
    constexpr const char* names[] = {
        "include include_next", "if ifdef ifndef", "elif elifdef elifndef else", "endif", "define", "undef", "line"};
    for (std::size_t i = 0; i < std::size(names); ++i) {
        if (has_word(names[i], leading_word(text))) return static_cast<Directive::Kind>(i);
    }
    return text == "pragma once" ? Directive::Kind::once : Directive::Kind::other;
}

/// The `"name"` or `<name>` that `text` starts with; else empty.
inline std::string_view header_name(std::string_view text) noexcept {
    const std::size_t end = starts_with(text, "\"")  ? text.find('"', 1)
                            : starts_with(text, "<") ? text.find('>')
                                                     : npos;
    return end == npos || end < 2 ? std::string_view() : text.substr(0, end + 1);
}

/// What pasting needs to know of one decoded text. It finds the directives, and evaluates none of them.
class Scan {
public:
    List<Directive> directives;
    List<SuspiciousCharacter> suspicious;
    std::string include_guard;  // The macro of an #ifndef around the whole text.
    std::string hidden_input;   // A name through which its meaning can change while it stays the same: `__DATE__`.
    bool may_restore_macros = false;  // With `#pragma pop_macro`, or in a file that only the compiler reads.
    // What would run on into the including file if this text were pasted into it.
    const char* problem = nullptr;
    std::size_t problem_line = 0;

    void read(std::string_view text) {
        Lexer lexer(text);
        for (;;) {
            bool passed_code = false;
            const Token token = lexer.next_notable(passed_code);
            if (passed_code && open_lines_.empty()) ++outermost_parts_;
            if (token.kind == Token::Kind::end) break;
            if (token.kind == Token::Kind::directive) {
                note_directive(token, lexer);
            } else if (token.kind == Token::Kind::suspicious) {
                suspicious.push_back({token.offset, token.line, first_character(token.text)});
            } else if (token.text == "pop_macro") {
                may_restore_macros = true;
            } else if (starts_with(token.text, "__has_include") ||
                       has_word("__DATE__ __TIME__ __TIMESTAMP__ __has_embed", token.text)) {
                hidden_input = token.text;
            }
        }
        if (lexer.open_comment_line() != 0) complain("a comment is not closed", lexer.open_comment_line());
        if (!open_lines_.empty()) complain("an #if has no #endif", open_lines_.back());
        if (outermost_parts_ == 1 && problem == nullptr) find_include_guard();
    }

private:
    using Kind = Directive::Kind;

    void note_directive(const Token& token, const Lexer& lexer) {
        // A preprocessor's line marker, `# 40 "name" 2`, stands for a #line.
        std::string text = join({!token.text.empty() && is_digit(token.text[0]) ? "line " : "", token.text});
        const Kind kind = directive_kind(text);
        if (kind == Kind::branch || kind == Kind::close) {
            if (open_lines_.empty()) return complain("an #else, #elif or #endif has no #if", token.line);
            if (kind == Kind::close) open_lines_.pop_back();
        }
        if (kind != Kind::close && kind != Kind::once && open_lines_.size() == (kind == Kind::branch ? 1U : 0U))
            ++outermost_parts_;
        if (kind == Kind::open) open_lines_.push_back(token.line);
        if (has_word("import embed", leading_word(text))) {
            hidden_input = join({"#", leading_word(text)});
            may_restore_macros = true;
        }
        if (kind != Kind::other)
            directives.push_back({kind, token.offset, lexer.offset(), token.line, lexer.line(), std::move(text)});
    }

    void find_include_guard() {
        const Directive* test = directives.begin();
        while (test != directives.end() && test->kind != Kind::open) ++test;
        if (test == directives.end() || test[1].kind != Kind::define) return;
        const std::string_view macro = leading_word(test[1].operand());
        std::string compact;
        for (const char c : test->text) compact.append(c == ' ' || c == '(' || c == ')' ? 0 : 1, c);
        if (leading_word(test->text) == "ifndef" ? test->operand() == macro : compact == join({"if!defined", macro}))
            include_guard = macro;
    }

    void complain(const char* what, std::size_t line) noexcept {
        if (problem != nullptr) return;
        problem = what;
        problem_line = line;
    }

    List<std::size_t> open_lines_;     // Of the conditionals that are open.
    std::size_t outermost_parts_ = 0;  // Stretches of code, directives and branches outside all other conditionals.
};

}  // namespace detail
CLWRAP_IMPL_END
