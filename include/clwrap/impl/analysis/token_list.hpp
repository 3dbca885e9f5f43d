#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/memory/element.hpp"
#include "clwrap/impl/source/name_index.hpp"
#include "clwrap/impl/source/scanner.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

struct Lexeme;
using Lexemes = List<Lexeme>;

/// A distinct name or number of a program.
struct Word final : Counted {
    std::size_t index = 0;  // In TokenList::words.
    std::string text;
    bool is_type = false;       // A built-in type.
    bool is_keyword = false;    // That, a number, or any other word that no program can declare.
    bool is_called = false;     // It stands before a parenthesis somewhere.
    List<Lexemes> definitions;  // Its bodies as a macro, from all branches.
};

/// A token of a whole program. A `parameter` is a macro's, in its body. The last four kinds are directives.
struct Lexeme {
    enum class Kind : char { name, parameter, number, literal, symbol, open_if, else_if, open_else, end_if };

    Kind kind = Kind::symbol;
    char symbol = '\0';
    Word* word = nullptr;  // For a name or a number.

    bool is_name() const noexcept { return kind == Kind::name; }
    bool may_be_name() const noexcept { return kind <= Kind::parameter; }
    bool is_conditional() const noexcept { return kind >= Kind::open_if; }
    bool is_macro() const noexcept { return word != nullptr && !word->definitions.empty(); }
    /// A name that a program can declare, unless it is a macro.
    bool is_identifier() const noexcept { return word != nullptr && !word->is_keyword; }
    bool is_symbol(std::string_view symbols) const noexcept { return symbol != '\0' && symbols.find(symbol) != npos; }
    bool is_word(std::string_view words) const noexcept { return word != nullptr && has_word(words, word->text); }
    std::string_view text() const noexcept { return word != nullptr ? word->text : std::string_view(); }
};

/// A stretch of tokens. Reading past either end gives a token that matches nothing.
struct TokenRange {
    const Lexeme* first;
    std::size_t size;

    Lexeme operator[](std::size_t at) const noexcept { return at < size ? first[at] : Lexeme(); }
    TokenRange part(std::size_t begin, std::size_t end) const noexcept { return {first + begin, end - begin}; }

    /// The position of the bracket that closes the one at `open`; `size` if there is none.
    std::size_t closing(std::size_t open) const noexcept {
        const char opener = (*this)[open].symbol;
        const char closer = opener == '(' ? ')' : opener == '[' ? ']' : '}';
        std::size_t at = open;
        for (std::size_t depth = 0; at < size; ++at) {
            if (first[at].symbol == opener) ++depth;
            if (first[at].symbol == closer && --depth == 0) break;
        }
        return at;
    }
};

inline TokenRange whole(const Lexemes& tokens) noexcept { return {tokens.data(), tokens.size()}; }

/// The tokens of the texts of a program, from all branches of their conditionals.
class TokenList {
public:
    List<Ref<Word>> words;
    Lexemes code;                       // Of the directives, only the conditionals are here.
    List<TokenRange> macro_bodies;      // The definitions of all words.
    bool joins = false;                 // A macro uses ##, which can make any name.
    bool has_unseen_text = false;       // An #include is left in it.
    bool mentions_diagnostics = false;  // A pragma may silence warnings.

    explicit TokenList(const List<std::string>& texts) {
        for (const std::string& text : texts) {
            Lexer lexer(text);
            Lexemes directive;
            for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
                if (token.kind != Token::Kind::directive) {
                    add(lexer.in_directive() ? directive : code, token);
                    continue;
                }
                add_directive(token.text, whole(directive));
                directive.clear();
            }
            code.push_back({Kind::symbol, ';'});
        }
    }

    /// Null if the program does not hold that word.
    Word* find(std::string_view text) const {
        const std::size_t index = index_.find(text);
        return index != npos ? words[index].get() : nullptr;
    }

private:
    using Kind = Lexeme::Kind;

    Word* intern(std::string_view text) {
        if (Word* const known = find(text)) return known;
        index_.set(text, words.size());
        Word* const word = words.push_back(new Word).get();
        word->index = words.size() - 1;
        word->text = text;
        word->is_type = built_in_named(text).is_built_in() || has_word("void bool signed unsigned size_t", text);
        word->is_keyword =
            word->is_type || is_digit(text[0]) ||
            has_word("kernel __kernel global __global local __local constant __constant private __private "
                     "const volatile restrict static inline extern typedef struct union enum sizeof "
                     "__attribute__ if else for while do switch return",
                     text);
        return word;
    }

    void add(Lexemes& list, const Token& token) {
        const char first = token.text[0], previous = list.empty() || token.after_space ? '\0' : list.back().symbol;
        // Compilers take these characters into names. Here each is a name of its own, which links no fewer things.
        const bool odd_name = first == '$' || first == '\\' || static_cast<unsigned char>(first) >= 0x80;
        if (first == '(' && !list.empty() && list.back().is_name()) list.back().word->is_called = true;
        if (token.kind == Token::Kind::literal) {
            list.push_back({Kind::literal});
        } else if (token.kind == Token::Kind::word || odd_name) {
            list.push_back({is_digit(first) ? Kind::number : Kind::name, '\0', intern(token.text)});
        } else if ((previous == '<' && first == '%') || (previous == '?' && first == '<')) {
            list.back().symbol = '{';
        } else if ((previous == '%' || previous == '?') && first == '>') {
            list.back().symbol = '}';
        } else {
            list.push_back({Kind::symbol, first});
        }
    }

    void add_directive(std::string_view text, const TokenRange& tokens) {
        const Directive::Kind kind = directive_kind(text);
        if (kind == Directive::Kind::open) code.push_back({Kind::open_if});
        if (kind == Directive::Kind::branch)
            code.push_back({tokens[0].is_word("else") ? Kind::open_else : Kind::else_if});
        if (kind == Directive::Kind::close) code.push_back({Kind::end_if});
        if (kind == Directive::Kind::include || tokens[0].is_word("import embed")) has_unseen_text = true;
        for (std::size_t at = 1; at < tokens.size && tokens[0].is_word("pragma"); ++at) {
            if (tokens[at].is_word("diagnostic")) mentions_diagnostics = true;
            // These let one name stand for a function of another.
            if (tokens[at].is_word("weak redefine_extname")) has_unseen_text = true;
        }
        if (kind != Directive::Kind::define || !tokens[1].is_name()) return;
        const bool has_parameters = starts_with(text, join({"define ", tokens[1].text(), "("}));
        const std::size_t start = has_parameters ? tokens.closing(2) + 1 : 2;
        Lexemes& body = tokens[1].word->definitions.emplace_back();
        for (std::size_t at = start; at < tokens.size; ++at) {
            bool is_parameter = tokens[at].is_word("__VA_ARGS__");
            for (std::size_t i = 2; i < start; ++i)
                is_parameter = is_parameter || (tokens[i].is_name() && tokens[i].word == tokens[at].word);
            body.push_back(is_parameter ? Lexeme{Kind::parameter} : tokens[at]);
            joins = joins || (tokens[at].symbol == '#' && tokens[at + 1].symbol == '#');
        }
        macro_bodies.push_back(whole(body));
    }

    NameIndex index_;
};

}  // namespace detail
CLWRAP_IMPL_END
