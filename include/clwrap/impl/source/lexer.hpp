#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/source/suspicious_characters.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

struct Token {
    enum class Kind {
        end,
        word,        // Letters, digits and underscores.
        literal,     // A string, a character constant, or the name in an #include.
        symbol,      // Any other single character.
        suspicious,  // See SuspiciousCharacter.
        directive,   // It follows the directive's own tokens, and holds all after the #, on one line and without
                     // comments.
    };

    Kind kind;
    std::string_view text;     // Valid until the next token is read.
    std::size_t offset, line;  // Of its start.
    bool after_space;
};

/// Cuts decoded text into tokens, past comments and line splices, as a C preprocessor would.
class Lexer {
public:
    explicit Lexer(std::string_view text) noexcept : text_(text) {}

    Token next() {
        for (bool after_space = false;; after_space = true) {
            if (at_line_end()) {
                if (std::exchange(in_directive_, false))
                    return {Token::Kind::directive, trimmed(directive_), directive_offset_, directive_line_, false};
                if (take() == '\0') return {Token::Kind::end, {}, offset_, line_, after_space};
                at_line_start_ = true;
                continue;
            }
            const std::size_t offset = offset_;
            const std::size_t line = line_;
            char c = take();
            if (c == '%' && take_if(':')) c = '#';
            // The text of an #error or #warning runs to the end of its line, whatever it holds.
            if (is_blank(c) || (c == '/' && !in_one_of("error warning") && skip_comment())) {
                if (in_directive_ && !directive_.empty() && directive_.back() != ' ') directive_ += ' ';
                continue;
            }
            if (at_line_start_ && start_directive(c, offset, line)) continue;
            const Token::Kind kind = read_token(c, offset);
            // A directive after a suspicious character is still seen, so that the character itself gets the blame.
            if (kind != Token::Kind::suspicious) at_line_start_ = false;
            return {kind, spelling_, offset, line, after_space};
        }
    }

    /// As next(), but it passes over literals, symbols and the words that mean nothing to a preprocessor. It sets
    /// `passed_code` if it has read a token that belongs to no directive.
    Token next_notable(bool& passed_code) {
        for (;;) {
            const Token token = next();
            if (token.kind == Token::Kind::end || token.kind == Token::Kind::directive) return token;
            passed_code = passed_code || !in_directive_;
            if (token.kind == Token::Kind::suspicious || token.text.substr(0, 2) == "__" || token.text == "pop_macro")
                return token;
        }
    }

    bool in_directive() const noexcept { return in_directive_; }
    /// These two give the end of the latest token.
    std::size_t offset() const noexcept { return offset_; }
    std::size_t line() const noexcept { return line_; }
    /// The line on which a comment starts that never ends; 0 if none has been met.
    std::size_t open_comment_line() const noexcept { return open_comment_line_; }

private:
    char at(std::size_t offset) const noexcept { return offset < text_.size() ? text_[offset] : '\0'; }

    /// The next character, past line splices and with the trigraphs that affect directives and literals; NUL at the
    /// end.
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
            std::size_t after = offset_ + width_;
            while (at(after) != '\n' && is_blank(at(after))) ++after;
            if (at(after) != '\n') return c;
            offset_ = after + 1;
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
    bool in_one_of(std::string_view directives) const noexcept {
        return in_directive_ && has_word(directives, leading_word(directive_));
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
            open_comment_line_ = first_line;
            break;
        }
        return true;
    }

    /// `_Pragma("once")` at the start of a line counts as the directive that it stands for.
    bool start_directive(char first, std::size_t offset, std::size_t line) {
        constexpr std::string_view once_operator = "_Pragma(\"once\")";
        const bool once = first == '_' && starts_with(text_.substr(offset), once_operator);
        if (!once && first != '#') return false;
        if (once) offset_ = offset + once_operator.size();
        directive_ = once ? "pragma once" : "";
        directive_offset_ = offset;
        directive_line_ = line;
        at_line_start_ = false;
        in_directive_ = true;
        return true;
    }

    Token::Kind read_token(char first, std::size_t offset) {
        const bool header_name =
            in_directive_ && (first == '"' || first == '<') && has_word("include include_next", trimmed(directive_));
        Token::Kind kind = Token::Kind::symbol;
        spelling_.assign(1, first);
        if (header_name || first == '"' || first == '\'') {
            kind = Token::Kind::literal;
            while (!at_line_end()) {
                const char c = take();
                spelling_ += c;
                if (c == (first == '<' ? '>' : first)) break;
                if (c == '\\' && !header_name && !at_line_end()) spelling_ += take();
            }
        } else if (is_word_character(first)) {
            kind = Token::Kind::word;
            while (is_word_character(peek())) spelling_ += take();
        } else if (static_cast<unsigned char>(first) >= 0x80 || first == '\x1B') {
            const Character character = first_character(text_.substr(offset));
            for (std::size_t i = 1; i < character.bytes; ++i) spelling_ += take();
            if (suspicious_range(character.point) != nullptr && !in_one_of("error warning pragma"))
                kind = Token::Kind::suspicious;
        }
        if (in_directive_) directive_ += spelling_;
        return kind;
    }

    std::string_view text_;
    std::size_t offset_ = 0, line_ = 1;
    std::size_t width_ = 0;  // In bytes, of the character that peek() gave last.
    std::size_t open_comment_line_ = 0, directive_offset_ = 0, directive_line_ = 0;
    bool at_line_start_ = true, in_directive_ = false;
    std::string directive_, spelling_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
