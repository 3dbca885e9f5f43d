#pragma once

#include <utility>

#include "clwrap/impl/analysis/token_list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// How many brackets a token opens. Square ones never hold the end of a declaration, and do not count.
inline int nesting_of(const Lexeme& token) noexcept {
    return token.is_symbol("({") ? 1 : token.is_symbol(")}") ? -1 : 0;
}

/// Cuts a program into top-level declarations, without knowing which branches the compiler takes. Where it is not
/// certain that one ends, a stretch holds several. It never holds only a part of one.
class DeclarationCutter {
public:
    /// Empty if the brackets do not nest in the same way in every branch and in every macro, or if a body has no head.
    static List<TokenRange> cut(const TokenList& list) {
        for (const TokenRange& body : list.macro_bodies) {
            int depth = 0;
            for (std::size_t at = 0; at < body.size && depth >= 0; ++at) depth += nesting_of(body[at]);
            if (depth != 0) return {};
        }
        DeclarationCutter cutter(whole(list.code));
        for (std::size_t at = 0; at < list.code.size(); ++at) {
            if (!(list.code[at].is_conditional() ? cutter.read_conditional(list.code[at].kind) : cutter.read_code(at)))
                return {};
        }
        if (cutter.current_.start != npos || !cutter.conditionals_.empty()) return {};
        return std::move(cutter.declarations_);
    }

private:
    struct Conditional {
        int depth_before;
        bool holds_open;       // It began or branched inside a declaration, which so cannot end before it does.
        int depth_after = -1;  // At the end of its first branch.
        bool has_else = false;
    };

    /// What has been seen of the current declaration, outside brackets.
    struct Progress {
        std::size_t start = npos;
        bool has_tag = false;     // `struct`, `union` or `enum`.
        bool after_call = false;  // The last parenthesis followed a name that is neither a macro nor a keyword.
        bool needs_semicolon = false;
        bool in_body = false;
    };

    explicit DeclarationCutter(const TokenRange& code) noexcept : code_(code) {}

    bool read_conditional(Lexeme::Kind kind) {
        if (kind == Lexeme::Kind::open_if) {
            conditionals_.push_back({depth_, current_.start != npos});
            return true;
        }
        if (conditionals_.empty()) return false;
        Conditional& conditional = conditionals_.back();
        if (conditional.depth_after != -1 && depth_ != conditional.depth_after) return false;
        if (kind == Lexeme::Kind::end_if) {
            const bool balanced = conditional.has_else || depth_ == conditional.depth_before;
            conditionals_.pop_back();
            return balanced;
        }
        conditional.has_else = kind == Lexeme::Kind::open_else;
        conditional.holds_open = conditional.holds_open || current_.start != npos;
        conditional.depth_after = std::exchange(depth_, conditional.depth_before);
        return true;
    }

    bool read_code(std::size_t at) {
        const Lexeme token = code_[at];
        if (current_.start == npos && token.symbol == '{') return false;
        if (current_.start == npos) current_.start = at;
        if (depth_ == 0) read_outside_brackets(token, code_[at - 1]);
        depth_ += nesting_of(token);
        if (depth_ != 0) return depth_ > 0;
        const TokenRange tokens = code_.part(current_.start, at + 1);
        bool ends = token.symbol == ';' || (token.symbol == '}' && current_.in_body) ||
                    (code_[at + 1].symbol != '(' && is_whole_macro(tokens, 0));
        for (const Conditional& conditional : conditionals_) ends = ends && !conditional.holds_open;
        if (ends) declarations_.push_back(tokens);
        if (ends) current_ = {};
        return true;
    }

    void read_outside_brackets(const Lexeme& token, const Lexeme& previous) noexcept {
        if (token.symbol == '=' || token.is_word("typedef")) current_.needs_semicolon = true;
        if (token.is_word("struct union enum")) current_.has_tag = true;
        if (token.symbol == '(') current_.after_call = previous.is_identifier() && !previous.is_macro();
        // The members of `struct __attribute__((packed)) {` also follow a parenthesis.
        if (token.symbol == '{')
            current_.in_body = (previous.symbol == ')' || previous.is_conditional()) && !current_.needs_semicolon &&
                               (!current_.has_tag || (current_.after_call && previous.symbol == ')'));
    }

    /// Whether `tokens` are one use of a macro, such as `MAKE(float)`, that ends a declaration by each of its
    /// definitions.
    static bool is_whole_macro(const TokenRange& tokens, std::size_t depth) {
        if (!tokens[0].is_macro() || depth > 8) return false;
        if (tokens.size != 1 && (tokens[1].symbol != '(' || tokens.closing(1) + 1 != tokens.size)) return false;
        for (const Lexemes& definition : tokens[0].word->definitions) {
            const TokenRange body = whole(definition);
            std::size_t last = 0;  // Where its last word or bracketed part starts.
            bool has_tag = false;
            for (std::size_t at = 0; at < body.size; ++at) {
                has_tag = has_tag || body[at].is_word("struct union enum");
                if (body[at].symbol != '(') last = at;
                if (body[at].is_symbol("({")) at = body.closing(at);
            }
            const bool ends_function = body[last].symbol == '{' && body[last - 1].symbol == ')' && !has_tag;
            if (!ends_function && body[last].symbol != ';' && !is_whole_macro(body.part(last, body.size), depth + 1))
                return false;
        }
        return true;
    }

    const TokenRange code_;
    List<TokenRange> declarations_;
    Progress current_;
    int depth_ = 0;  // Of brackets.
    List<Conditional> conditionals_;
};

}  // namespace detail
CLWRAP_IMPL_END
