#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/memory/element.hpp"
#include "clwrap/impl/source/lexer.hpp"
#include "clwrap/impl/source/name_index.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A token of a whole program, in which each distinct name or number has become an index.
struct Lexeme {
    static constexpr char macro_parameter = 'p';  // The symbol of a literal that stands for a macro's parameter.

    enum class Kind : char {
        name,
        number,
        literal,
        symbol,
        open_conditional,
        next_branch,
        else_branch,
        close_conditional
    };

    Kind kind = Kind::symbol;
    char symbol = '\0';
    std::size_t word = npos;  // For a name or a number.

    bool is_name() const noexcept { return kind == Kind::name; }
    bool is_conditional() const noexcept { return kind >= Kind::open_conditional; }
};

using Lexemes = List<Lexeme>;

struct Word {
    std::string text;
    bool is_type = false;     // A built-in type.
    bool is_keyword = false;  // That, or any other word that no program can declare.
    bool is_macro = false;    // In any branch.
    bool is_called = false;   // It stands before a parenthesis somewhere.
};

/// One #define. Its parameters are left out of the body, except as literals that hold their place.
struct MacroDefinition {
    std::size_t name;
    Lexemes body;
};

/// The tokens of the texts of a program, from all branches of their conditionals.
class TokenList {
public:
    List<Word> words;
    Lexemes code;  // Of the directives, only the conditionals are here.
    List<MacroDefinition> macros;
    bool has_unseen_text = false;       // An #include is left in it.
    bool mentions_diagnostics = false;  // A pragma may silence warnings.

    explicit TokenList(const List<std::string>& texts) {
        for (const std::string& text : texts) {
            Lexer lexer(text);
            Lexemes directive;
            bool takes_arguments = false;
            for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
                if (token.kind == Token::Kind::directive_start) {
                    directive.clear();
                } else if (token.kind == Token::Kind::directive_end) {
                    add_directive(leading_word(token.text), directive, takes_arguments);
                } else {
                    if (lexer.in_directive() && directive.size() <= 2)
                        takes_arguments = token.text == "(" && !token.after_space;
                    add(lexer.in_directive() ? directive : code, token);
                }
            }
            code.push_back({Lexeme::Kind::symbol, ';', npos});
        }
    }

    /// The index of a word, or npos if the program does not hold it.
    std::size_t find(std::string_view text) const { return index_.find(text); }
    /// Empty for anything but a name or a number.
    std::string_view text_of(const Lexeme& token) const noexcept {
        return token.word == npos ? std::string_view() : words[token.word].text;
    }
    bool is_macro(const Lexeme& token) const noexcept { return token.is_name() && words[token.word].is_macro; }

private:
    std::size_t intern(std::string_view text) {
        const std::size_t known = find(text);
        if (known != npos) return known;
        Word word{std::string(text)};
        word.is_type = built_in_named(text).is_built_in() || has_word("void bool signed unsigned size_t", text);
        word.is_keyword =
            word.is_type ||
            has_word("kernel __kernel global __global local __local constant __constant private __private "
                     "const volatile restrict static inline extern typedef struct union enum sizeof "
                     "__attribute__ if else for while do switch return",
                     text);
        index_.set(text, words.size());
        words.push_back(std::move(word));
        return words.size() - 1;
    }

    void add(Lexemes& list, const Token& token) {
        const char first = token.text[0];
        // Compilers take these characters into names. Here each is a name of its own, which links no fewer things.
        const bool odd_name = first == '$' || first == '\\' || static_cast<unsigned char>(first) >= 0x80;
        const bool is_literal = token.kind == Token::Kind::literal;
        if (is_literal || token.kind == Token::Kind::word || odd_name) {
            const Lexeme::Kind kind = is_literal        ? Lexeme::Kind::literal
                                      : is_digit(first) ? Lexeme::Kind::number
                                                        : Lexeme::Kind::name;
            list.push_back({kind, '\0', is_literal ? npos : intern(token.text)});
            return;
        }
        const char previous = list.empty() || token.after_space ? '\0' : list.back().symbol;
        if (first == '(' && !list.empty() && list.back().is_name()) words[list.back().word].is_called = true;
        if ((previous == '<' && first == '%') || (previous == '%' && first == '>')) {
            list.back().symbol = first == '%' ? '{' : '}';
        } else if (previous == '?' && (first == '<' || first == '>')) {
            list.back().symbol = first == '<' ? '{' : '}';
        } else {
            list.push_back({Lexeme::Kind::symbol, first, npos});
        }
    }

    void add_directive(std::string_view name, const Lexemes& tokens, bool takes_arguments) {
        const auto add_conditional = [&](Lexeme::Kind kind) { code.push_back({kind, '\0', npos}); };
        if (has_word("if ifdef ifndef", name)) add_conditional(Lexeme::Kind::open_conditional);
        if (has_word("elif elifdef elifndef", name)) add_conditional(Lexeme::Kind::next_branch);
        if (name == "else") add_conditional(Lexeme::Kind::else_branch);
        if (name == "endif") add_conditional(Lexeme::Kind::close_conditional);
        if (has_word("include include_next import embed", name)) has_unseen_text = true;
        if (name == "pragma") {
            for (const Lexeme& token : tokens) {
                mentions_diagnostics = mentions_diagnostics || text_of(token) == "diagnostic";
                // These let one name stand for a function of another.
                has_unseen_text = has_unseen_text || has_word("weak redefine_extname", text_of(token));
            }
        }
        if (name != "define" || tokens.size() < 2 || !tokens[1].is_name()) return;
        std::size_t body = 2;
        while (takes_arguments && body < tokens.size() && tokens[body++].symbol != ')') {
        }
        MacroDefinition macro{tokens[1].word, {}};
        for (std::size_t at = body; at < tokens.size(); ++at) {
            bool is_parameter = text_of(tokens[at]) == "__VA_ARGS__";
            for (std::size_t i = 2; i < body; ++i)
                is_parameter = is_parameter || (tokens[i].is_name() && tokens[i].word == tokens[at].word);
            macro.body.push_back(is_parameter ? Lexeme{Lexeme::Kind::literal, Lexeme::macro_parameter, npos}
                                              : tokens[at]);
        }
        words[macro.name].is_macro = true;
        macros.push_back(std::move(macro));
    }

    NameIndex index_;
};

/// A stretch of tokens. Reading past either end gives a token that matches nothing.
struct TokenRange {
    const Lexeme* first;
    std::size_t size;

    Lexeme operator[](std::size_t at) const noexcept { return at < size ? first[at] : Lexeme(); }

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

}  // namespace detail
CLWRAP_IMPL_END
