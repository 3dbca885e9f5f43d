#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "clwrap/impl/source/token_list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Adds up the private arrays that stretches of a program declare, in all branches. An element whose type is not built
/// in counts as the widest vector, together with the arrays of every struct and typedef that was added before.
class PrivateArrays {
public:
    explicit PrivateArrays(const TokenList& list) noexcept : list_(list) {}

    /// SIZE_MAX if a length is not known.
    std::size_t bytes() const noexcept { return sum(in_variables_, in_types_); }

    /// Adds a top-level declaration, or with `is_macro` the body of a macro.
    void add(const TokenRange& tokens, bool is_macro) {
        Statement statement;
        std::size_t braces = is_macro ? 1 : 0, members_end = 0;
        for (std::size_t at = 0; at < tokens.size; ++at) {
            const Lexeme token = tokens[at];
            const bool is_list = token.symbol == '{' && tokens[at - 1].symbol == '=';
            if (is_list || token.symbol == '[' || (token.symbol == '(' && !holds_statements(tokens, at))) {
                at = tokens.closing(at);
            } else if (token.symbol != '\0' && contains("({};", {&token.symbol, 1})) {
                if (token.symbol == '{' && statement.has_tag && at > members_end) members_end = tokens.closing(at);
                braces = token.symbol == '{' ? braces + 1 : token.symbol == '}' && braces != 0 ? braces - 1 : braces;
                statement = {};
            } else if (statement.read(list_, token, tokens[at + 1]) && tokens[at + 1].symbol == '[') {
                const bool in_type = statement.is_typedef || at < members_end;
                std::size_t& total = in_type ? in_types_ : in_variables_;
                if (in_type || braces != 0) total = sum(total, array_bytes(tokens, at + 1, statement));
            }
        }
    }

private:
    static constexpr std::size_t widest_vector = 128, max_depth = 8;

    /// What the tokens of a statement have shown so far, outside brackets.
    struct Statement {
        bool declares = false, in_expression = false;
        bool has_tag = false, is_typedef = false, is_pointer = false, is_shared = false;
        std::size_t element = 0;  // 0 unless the type is built in.

        /// Returns whether `token` may be a name that is being declared.
        bool read(const TokenList& list, Lexeme token, Lexeme next) {
            const std::string_view text = list.text_of(token);
            if (token.symbol == ',' && declares) in_expression = is_pointer = false;
            if (has_word("if else for while do switch case return sizeof", text)) *this = {false, true};
            in_expression =
                in_expression || (token.symbol > ' ' && token.symbol != '*' && token.symbol != ',' && !is_word(token));
            if (in_expression) return false;
            is_pointer = is_pointer || token.symbol == '*';
            has_tag = has_tag || has_word("struct union", text);
            is_typedef = is_typedef || text == "typedef";
            is_shared = is_shared || has_word("local __local constant __constant", text);
            if (built_in_named(text).is_built_in()) element = built_in_named(text).size;
            declares = declares ||
                       (is_word(token) && (is_word(next) || (token.is_name() && list.words[token.word].is_keyword)));
            return is_word(token);
        }
    };

    static bool is_word(Lexeme token) noexcept { return token.is_name() || token.symbol == Lexeme::macro_parameter; }
    static std::size_t sum(std::size_t a, std::size_t b) noexcept { return a > SIZE_MAX - b ? SIZE_MAX : a + b; }
    static std::size_t product(std::size_t a, std::size_t b) noexcept {
        return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b;
    }

    /// Whether the parenthesis at `open` holds whole statements, as a macro's argument can.
    bool holds_statements(const TokenRange& tokens, std::size_t open) const noexcept {
        bool found = false;
        for (std::size_t at = open, close = tokens.closing(open); at < close; ++at)
            found = found || tokens[at].symbol == ';';
        return found && list_.text_of(tokens[open - 1]) != "for";
    }

    /// Of the array whose first length opens at `at`; 0 if that is a subscript, or the array is not private.
    std::size_t array_bytes(const TokenRange& tokens, std::size_t at, const Statement& statement) const {
        std::size_t count = 1;
        bool open_ended = false;
        for (; tokens[at].symbol == '['; at = tokens.closing(at) + 1) {
            const TokenRange length{tokens.first + at + 1, tokens.closing(at) - at - 1};
            open_ended = open_ended || length.size == 0;
            count = product(count, bound_of(length, 0));
        }
        // No expression looks like `T* p[4];`, or has a list after it.
        const bool has_list = tokens[at].symbol == '=' && tokens[at + 1].symbol == '{';
        if (!(statement.declares || has_list || tokens[at].symbol == ';') ||
            (statement.is_shared && !statement.is_pointer))
            return 0;
        if (open_ended) count = product(count, has_list ? (tokens.closing(at + 1) - at) / 2 : SIZE_MAX);
        return product(count, statement.is_pointer     ? sizeof(cl_ulong)
                              : statement.element != 0 ? statement.element
                                                       : sum(widest_vector, in_types_));
    }

    /// At least the value of arithmetic on numbers and on macros of such; SIZE_MAX for anything else.
    std::size_t bound_of(const TokenRange& tokens, std::size_t depth) const {
        std::size_t total = 0, term = 1;
        for (std::size_t at = 0; at < tokens.size && term != SIZE_MAX; ++at) {
            const Lexeme token = tokens[at];
            const bool divides = tokens[at - 1].symbol == '/';
            std::size_t factor = token.symbol == '*' || token.symbol == '/' ? 1 : SIZE_MAX;
            if (token.symbol == '+' || token.symbol == '-') {
                total = sum(total, std::exchange(term, 1));
                continue;
            }
            if (token.kind == Lexeme::Kind::number) {
                const unsigned long long number = std::strtoull(list_.words[token.word].text.c_str(), nullptr, 0);
                factor = divides ? 1 : number < SIZE_MAX ? static_cast<std::size_t>(number) : SIZE_MAX;
            } else if (token.symbol == '(' && depth < max_depth) {
                const std::size_t close = tokens.closing(at);
                factor = bound_of({tokens.first + at + 1, close - at - 1}, depth + 1);
                at = close;
            } else if (list_.is_macro(token) && depth < max_depth) {
                factor = 1;
                for (const MacroDefinition& macro : list_.macros) {
                    const std::size_t value =
                        macro.name == token.word && factor != SIZE_MAX ? bound_of(whole(macro.body), depth + 1) : 0;
                    if (value > factor) factor = value;
                }
            }
            term = product(term, factor);
        }
        return sum(total, term);
    }

    const TokenList& list_;
    std::size_t in_variables_ = 0, in_types_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
