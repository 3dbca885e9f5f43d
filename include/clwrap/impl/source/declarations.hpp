#pragma once

#include <string>
#include <utility>

#include "clwrap/impl/source/token_list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The tokens from one top-level ; or } to the next. Where it is not certain that a declaration ends there, this holds
/// several. It never holds only a part of one.
struct Declaration {
    enum class Shape {
        function,   // A head with conditionals only inside its parentheses, and one body at the end.
        prototype,  // Such a head, and a semicolon.
        other,
    };

    TokenRange tokens;
    Shape shape;
};

/// Cuts a program into top-level declarations, without knowing which branches the compiler takes.
class DeclarationCutter {
public:
    /// False if the brackets do not nest in the same way in every branch and in every macro, or if a body has no head.
    static bool cut(const TokenList& list, List<Declaration>& declarations) {
        for (const MacroDefinition& macro : list.macros) {
            std::string brackets;
            for (const Lexeme& token : macro.body) {
                if (!follow_bracket(token.symbol, brackets)) return false;
            }
            if (!brackets.empty()) return false;
        }
        DeclarationCutter cutter(list, declarations);
        for (std::size_t at = 0; at < list.code.size(); ++at) {
            if (!(list.code[at].is_conditional() ? cutter.read_conditional(at) : cutter.read_code(at))) return false;
        }
        return cutter.start_ == npos && cutter.conditionals_.empty();
    }

private:
    struct Conditional {
        std::string brackets_before;
        std::string brackets_after;  // At the end of its first branch.
        bool has_ended_a_branch = false, has_else = false;
        bool holds_open = false;  // It began or branched inside a declaration, which so cannot end before it does.
    };

    /// What has been seen of the current declaration, outside brackets.
    struct Progress {
        bool irregular = false;   // It cannot be a plain function or prototype.
        bool has_tag = false;     // `struct`, `union` or `enum`.
        bool after_call = false;  // The last parenthesis followed a name that is neither a macro nor a keyword.
        bool needs_semicolon = false;
        bool in_body = false;
    };

    DeclarationCutter(const TokenList& list, List<Declaration>& declarations) noexcept
        : list_(list), code_(whole(list.code)), declarations_(declarations) {}

    static bool follow_bracket(char symbol, std::string& brackets) {
        if (symbol == '(' || symbol == '{') brackets += symbol;
        if (symbol != ')' && symbol != '}') return true;
        if (brackets.empty() || brackets.back() != (symbol == ')' ? '(' : '{')) return false;
        brackets.pop_back();
        return true;
    }

    bool read_conditional(std::size_t at) {
        const Lexeme::Kind kind = code_[at].kind;
        if (start_ != npos && brackets_.empty()) progress_.irregular = true;
        if (kind == Lexeme::Kind::open_conditional) {
            conditionals_.push_back({brackets_, {}, false, false, start_ != npos});
            return true;
        }
        if (conditionals_.empty()) return false;
        Conditional& conditional = conditionals_.back();
        const bool in_body = starts_with(brackets_, "{") && starts_with(conditional.brackets_before, "{");
        if (!in_body && brackets_ != conditional.brackets_before) progress_.irregular = true;
        if (conditional.has_ended_a_branch && brackets_ != conditional.brackets_after) return false;
        if (kind == Lexeme::Kind::close_conditional) {
            const bool balanced = conditional.has_else || brackets_ == conditional.brackets_before;
            conditionals_.pop_back();
            return balanced;
        }
        conditional.has_ended_a_branch = true;
        conditional.has_else = kind == Lexeme::Kind::else_branch;
        conditional.holds_open = conditional.holds_open || start_ != npos;
        conditional.brackets_after = std::exchange(brackets_, conditional.brackets_before);
        return true;
    }

    bool read_code(std::size_t at) {
        const Lexeme token = code_[at];
        if (start_ == npos) {
            if (token.symbol == '{') return false;
            start_ = at;
        }
        if (brackets_.empty()) read_outside_brackets(at);
        if (!follow_bracket(token.symbol, brackets_)) return false;
        const bool ends_macro =
            brackets_.empty() && is_whole_macro({code_.first + start_, at + 1 - start_}, code_[at + 1], 0);
        if (!ends_macro && (!brackets_.empty() || (token.symbol != ';' && token.symbol != '}'))) return true;

        progress_.irregular = progress_.irregular || ends_macro;
        bool ends = token.symbol == ';' || progress_.in_body || ends_macro;
        for (const Conditional& conditional : conditionals_) ends = ends && !conditional.holds_open;
        if (!ends) {
            progress_.irregular = true;
            return true;
        }
        const Declaration::Shape shape = progress_.irregular           ? Declaration::Shape::other
                                         : token.symbol == '}'         ? Declaration::Shape::function
                                         : code_[at - 1].symbol == ')' ? Declaration::Shape::prototype
                                                                       : Declaration::Shape::other;
        declarations_.push_back({{code_.first + start_, at + 1 - start_}, shape});
        start_ = npos;
        progress_ = {};
        return true;
    }

    /// Whether `tokens` are one use of a macro, such as `MAKE(float)`, that ends a declaration by each of its
    /// definitions.
    bool is_whole_macro(const TokenRange& tokens, Lexeme next, std::size_t depth) const {
        if (!list_.is_macro(tokens[0]) || next.symbol == '(' || depth > 8) return false;
        if (tokens.size != 1 && (tokens[1].symbol != '(' || tokens.closing(1) + 1 != tokens.size)) return false;
        for (const MacroDefinition& macro : list_.macros) {
            if (macro.name != tokens[0].word) continue;
            const TokenRange body = whole(macro.body);
            std::size_t last = 0;  // Where its last word or bracketed part starts.
            bool has_tag = false;
            for (std::size_t at = 0; at < body.size; ++at) {
                has_tag = has_tag || has_word("struct union enum", list_.text_of(body[at]));
                if (body[at].symbol != '(') last = at;
                if (body[at].symbol == '(' || body[at].symbol == '{') at = body.closing(at);
            }
            const bool ends_function = body[last].symbol == '{' && body[last - 1].symbol == ')' && !has_tag;
            if (!ends_function && body[last].symbol != ';' &&
                !is_whole_macro({body.first + last, body.size - last}, {}, depth + 1))
                return false;
        }
        return true;
    }

    void read_outside_brackets(std::size_t at) {
        const Lexeme token = code_[at];
        const Lexeme previous = code_[at - 1];
        if (token.symbol == '=' || list_.text_of(token) == "typedef")
            progress_.needs_semicolon = progress_.irregular = true;
        if (has_word("struct union enum", list_.text_of(token))) progress_.has_tag = true;
        if (token.symbol == '(')
            progress_.after_call =
                previous.is_name() && !list_.is_macro(previous) && !list_.words[previous.word].is_keyword;
        // The members of `struct __attribute__((packed)) {` also follow a parenthesis.
        if (token.symbol == '{')
            progress_.in_body = (previous.symbol == ')' || previous.is_conditional()) && !progress_.needs_semicolon &&
                                (!progress_.has_tag || (progress_.after_call && previous.symbol == ')'));
    }

    const TokenList& list_;
    const TokenRange code_;
    List<Declaration>& declarations_;
    std::size_t start_ = npos;  // Of the current declaration.
    Progress progress_;
    std::string brackets_;  // Those that are open.
    List<Conditional> conditionals_;
};

}  // namespace detail
CLWRAP_IMPL_END
