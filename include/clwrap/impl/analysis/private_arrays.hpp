#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "clwrap/impl/analysis/token_list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Adds up the private arrays that stretches of a program declare, in all branches. An element whose type is not built
/// in counts as the widest vector, together with the arrays of every struct and typedef that was added before.
class PrivateArrays {
public:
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
            } else if (token.is_symbol("({};")) {
                if (token.symbol == '{' && statement.has_tag && at > members_end) members_end = tokens.closing(at);
                braces = token.symbol == '{' ? braces + 1 : token.symbol == '}' && braces != 0 ? braces - 1 : braces;
                statement = {};
            } else if (statement.read(token, tokens[at + 1]) && tokens[at + 1].symbol == '[') {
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
        bool read(const Lexeme& token, const Lexeme& next) {
            if (token.symbol == ',' && declares) in_expression = is_pointer = false;
            if (token.is_word("if else for while do switch case return sizeof")) *this = {false, true};
            in_expression = in_expression || (token.symbol > ' ' && !token.is_symbol("*,"));
            if (in_expression) return false;
            is_pointer = is_pointer || token.symbol == '*';
            has_tag = has_tag || token.is_word("struct union");
            is_typedef = is_typedef || token.is_word("typedef");
            is_shared = is_shared || token.is_word("local __local constant __constant");
            if (built_in_named(token.text()).is_built_in()) element = built_in_named(token.text()).size;
            declares =
                declares || (token.may_be_name() && next.may_be_name()) || (token.is_name() && token.word->is_keyword);
            return token.may_be_name();
        }
    };

    static std::size_t sum(std::size_t a, std::size_t b) noexcept { return a > SIZE_MAX - b ? SIZE_MAX : a + b; }
    static std::size_t product(std::size_t a, std::size_t b) noexcept {
        return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b;
    }

    /// Whether the parenthesis at `open` holds whole statements, as a macro's argument can.
    static bool holds_statements(const TokenRange& tokens, std::size_t open) noexcept {
        bool found = false;
        for (std::size_t at = open, close = tokens.closing(open); at < close; ++at)
            found = found || tokens[at].symbol == ';';
        return found && tokens[open - 1].text() != "for";
    }

    /// Of the array whose first length opens at `at`; 0 if that is a subscript, or the array is not private.
    std::size_t array_bytes(const TokenRange& tokens, std::size_t at, const Statement& statement) const {
        std::size_t count = 1;
        bool open_ended = false;
        for (; tokens[at].symbol == '['; at = tokens.closing(at) + 1) {
            const TokenRange length = tokens.part(at + 1, tokens.closing(at));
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
    static std::size_t bound_of(const TokenRange& tokens, std::size_t depth) {
        if (depth > max_depth) return SIZE_MAX;
        std::size_t total = 0, term = 1;
        for (std::size_t at = 0; at < tokens.size && term != SIZE_MAX; ++at) {
            const Lexeme token = tokens[at];
            std::size_t factor = token.is_symbol("*/+-") || token.is_macro() ? 1 : SIZE_MAX;
            if (token.is_symbol("+-")) total = sum(total, std::exchange(term, 1));
            if (token.kind == Lexeme::Kind::number) {
                const unsigned long long number = std::strtoull(token.word->text.c_str(), nullptr, 0);
                factor = tokens[at - 1].symbol == '/' ? 1
                         : number < SIZE_MAX          ? static_cast<std::size_t>(number)
                                                      : SIZE_MAX;
            } else if (token.symbol == '(') {
                factor = bound_of(tokens.part(at + 1, tokens.closing(at)), depth + 1);
                at = tokens.closing(at);
            }
            for (std::size_t i = 0; token.is_macro() && i < token.word->definitions.size() && factor != SIZE_MAX; ++i)
                factor = (std::max)(factor, bound_of(whole(token.word->definitions[i]), depth + 1));
            term = product(term, factor);
        }
        return sum(total, term);
    }

    std::size_t in_variables_ = 0, in_types_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
