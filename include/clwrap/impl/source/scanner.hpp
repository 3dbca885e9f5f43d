#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/source/lexer.hpp"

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

/// The `"name"` or `<name>` that `text` starts with; else empty.
inline std::string_view header_name(std::string_view text) noexcept {
    const std::size_t end = starts_with(text, "\"")  ? text.find('"', 1)
                            : starts_with(text, "<") ? text.find('>')
                                                     : npos;
    return end == npos || end < 2 ? std::string_view() : text.substr(0, end + 1);
}

/// What pasting needs to know of one file.
struct Scan {
    List<Directive> directives;
    List<SuspiciousCharacter> suspicious;
    std::string include_guard;  // The macro of an #ifndef around the whole text.
    std::string hidden_input;   // A name through which its meaning can change while it stays the same: `__DATE__`.
    bool may_restore_macros = false;  // With `#pragma pop_macro`, or in a file that only the compiler reads.
    // What would run on into the including file if this text were pasted into it.
    const char* problem = nullptr;
    std::size_t problem_line = 0;
};

/// Finds the directives of decoded text, and evaluates none of them.
class Scanner {
public:
    static Scan scan(std::string_view text) {
        Scanner scanner;
        Lexer lexer(text);
        Token start{};
        for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
            if (lexer.open_comment_line() != 0) break;
            if (token.kind == Token::Kind::directive_start) {
                start = token;
            } else if (token.kind == Token::Kind::directive_end) {
                scanner.note_directive(start, token);
            } else {
                scanner.note_token(token, lexer.in_directive());
            }
        }
        if (lexer.open_comment_line() != 0) scanner.complain("a comment is not closed", lexer.open_comment_line());
        scanner.finish();
        return std::move(scanner.scan_);
    }

private:
    void note_token(const Token& token, bool in_directive) {
        outside_guard_ = outside_guard_ || (!in_directive && open_lines_.empty());
        if (token.kind == Token::Kind::suspicious)
            scan_.suspicious.push_back({token.offset, token.line, first_character(token.text)});
        if (token.text == "pop_macro") scan_.may_restore_macros = true;
        if (starts_with(token.text, "__") && (starts_with(token.text, "__has_include") ||
                                              has_word("__DATE__ __TIME__ __TIMESTAMP__ __has_embed", token.text)))
            scan_.hidden_input = token.text;
    }

    void note_directive(const Token& start, const Token& end);
    void finish();

    void complain(const char* problem, std::size_t line) noexcept {
        if (scan_.problem != nullptr) return;
        scan_.problem = problem;
        scan_.problem_line = line;
    }

    bool outside_guard_ = false;     // Something stands outside the first conditional, so that is no include guard.
    std::size_t first_open_ = npos;  // Among the directives.
    List<std::size_t> open_lines_;
    Scan scan_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END

// These two do not run for each token.
CLWRAP_IMPL_BEGIN
namespace detail {

inline void Scanner::note_directive(const Token& start, const Token& end) {
    using Kind = Directive::Kind;
    Directive directive{Kind::include, start.offset, end.offset, start.line, end.line, std::string(trimmed(end.text))};
    // A preprocessor's line marker, `# 40 "name" 2`.
    if (!directive.text.empty() && is_digit(directive.text[0])) directive.text.insert(0, "line ");
    const std::string_view name = leading_word(directive.text);
    if (has_word("if ifdef ifndef", name)) {
        directive.kind = Kind::open;
        outside_guard_ = outside_guard_ || (open_lines_.empty() && first_open_ != npos);
        if (first_open_ == npos) first_open_ = scan_.directives.size();
        open_lines_.push_back(start.line);
    } else if (has_word("elif elifdef elifndef else endif", name)) {
        directive.kind = name == "endif" ? Kind::close : Kind::branch;
        if (open_lines_.empty()) return complain("an #else, #elif or #endif has no #if", start.line);
        outside_guard_ = outside_guard_ || (directive.kind == Kind::branch && open_lines_.size() == 1);
        if (directive.kind == Kind::close) open_lines_.pop_back();
    } else if (name == "pragma" && directive.operand() == "once") {
        directive.kind = Kind::once;
    } else {
        outside_guard_ = outside_guard_ || open_lines_.empty();
        if (has_word("import embed", name)) {
            scan_.hidden_input = join({"#", name});
            scan_.may_restore_macros = true;
        }
        if (!has_word("include include_next define undef line", name)) return;
        directive.kind = starts_with(name, "include") ? Kind::include
                         : name == "define"           ? Kind::define
                         : name == "undef"            ? Kind::undefine
                                                      : Kind::line;
    }
    scan_.directives.push_back(std::move(directive));
}

inline void Scanner::finish() {
    if (!open_lines_.empty()) complain("an #if has no #endif", open_lines_.back());
    if (outside_guard_ || scan_.problem != nullptr || first_open_ == npos) return;
    const Directive& test = scan_.directives[first_open_];
    const Directive& next = scan_.directives[first_open_ + 1];
    if (next.kind != Directive::Kind::define) return;
    const std::string_view macro = leading_word(next.operand());
    std::string compact;
    for (const char c : test.text) compact.append(c == ' ' || c == '(' || c == ')' ? 0 : 1, c);
    if (leading_word(test.text) == "ifndef" ? test.operand() == macro : compact == join({"if!defined", macro}))
        scan_.include_guard = macro;
}

}  // namespace detail
CLWRAP_IMPL_END
