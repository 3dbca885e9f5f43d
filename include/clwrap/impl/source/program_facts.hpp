#pragma once

#include <cstdint>
#include <string_view>

#include "clwrap/impl/source/declarations.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// What the tokens of a whole program give away, whichever branches the compiler takes. Each errs on the side of doubt.

/// In OpenCL C 1.x every pointer to global memory is spelt with `global`. One that is neither const nor a kernel's own
/// parameter could be a cast, a variable or a helper's parameter that a const is lost to.
inline bool has_pointer_without_const(const TokenList& list, const TokenRange& tokens, bool is_macro) noexcept {
    bool in_kernel_head = false;
    for (std::size_t at = 0; at < tokens.size; ++at) {
        const std::string_view text = list.text_of(tokens[at]);
        if (tokens[at].symbol == '{' || tokens[at].symbol == ';') in_kernel_head = false;
        if (!is_macro && (text == "kernel" || text == "__kernel")) in_kernel_head = true;
        if ((text == "global" || text == "__global") && !in_kernel_head && list.text_of(tokens[at - 1]) != "const" &&
            list.text_of(tokens[at + 1]) != "const")
            return true;
    }
    return false;
}

/// Whether any macro uses ##, which can make any name.
inline bool joins_tokens(const TokenList& list) noexcept {
    for (const MacroDefinition& macro : list.macros) {
        for (std::size_t at = 1; at < macro.body.size(); ++at) {
            if (macro.body[at - 1].symbol == '#' && macro.body[at].symbol == '#') return true;
        }
    }
    return false;
}

/// Whether a kernel could write through a pointer to const without a warning.
inline bool may_drop_const(const TokenList& list) noexcept {
    bool found =
        list.mentions_diagnostics || joins_tokens(list) || has_pointer_without_const(list, whole(list.code), false);
    for (const MacroDefinition& macro : list.macros)
        found = found || has_pointer_without_const(list, whole(macro.body), true);
    for (const Word& word : list.words)
        found = found || contains(word.text, "typeof") || has_word("__auto_type _Pragma", word.text);
    return found;
}

/// The size of the widest type that the program names; SIZE_MAX if it could be any.
inline std::size_t widest_type(const TokenList& list) noexcept {
    std::size_t widest = joins_tokens(list) ? SIZE_MAX : 1;
    for (const Word& word : list.words) {
        const bool any =
            contains(word.text, "aligned") || contains(word.text, "vector_type") || contains(word.text, "vector_size");
        const std::size_t size = any ? SIZE_MAX : std::size_t{built_in_named(word.text).size};
        if (size > widest) widest = size;
    }
    return widest;
}

/// Whether a top-level declaration could make a variable that keeps its value from one launch to the next.
inline bool may_declare_variable(const TokenList& list, const Declaration& declaration) noexcept {
    const TokenRange& tokens = declaration.tokens;
    bool is_constant = false, is_pointer = false, is_typedef = false, initialised = false;
    std::size_t names = 0;  // Outside brackets, apart from keywords and the tags of structs.
    std::size_t calls = 0;
    bool has_type = false;
    for (std::size_t at = 0; at < tokens.size; ++at) {
        const Lexeme token = tokens[at];
        const std::string_view text = list.text_of(token);
        if (token.is_conditional() || (token.symbol == ';' && at + 1 != tokens.size)) return true;
        if (list.is_macro(token) && !initialised) {
            // Only a macro that is made of keywords alone is known to declare nothing.
            for (const MacroDefinition& macro : list.macros) {
                for (std::size_t i = 0; macro.name == token.word && i < macro.body.size(); ++i) {
                    if (!macro.body[i].is_name() || list.is_macro(macro.body[i]) ||
                        !list.words[macro.body[i].word].is_keyword)
                        return true;
                }
            }
        } else if (token.is_name() && !list.words[token.word].is_keyword &&
                   !has_word("struct union enum", list.text_of(tokens[at - 1]))) {
            // Where no type has come before, `T (n)` declares a variable.
            if (tokens[at + 1].symbol == '(' && !has_type && !is_typedef) return true;
            ++(tokens[at + 1].symbol == '(' ? calls : names);
        }
        has_type = has_type || (token.is_name() && !list.is_macro(token) &&
                                (list.words[token.word].is_type || !list.words[token.word].is_keyword));
        is_constant = is_constant || has_word("constant __constant sampler_t", text);
        is_typedef = is_typedef || text == "typedef";
        is_pointer = is_pointer || (token.symbol == '*' && !initialised);
        initialised = initialised || token.symbol == '=';
        if (token.symbol == ',' && !is_constant && !is_typedef) return true;
        if (token.symbol == '(' && !tokens[at - 1].is_name()) return true;
        if (token.symbol == '(' || token.symbol == '{' || token.symbol == '[') {
            if (token.symbol == '(' && (tokens[at + 1].symbol == '*' || tokens[at + 1].symbol == '^')) return true;
            at = tokens.closing(at);
        }
    }
    if (declaration.shape == Declaration::Shape::function || is_typedef) return false;
    if (declaration.shape == Declaration::Shape::prototype && calls == 1) return false;
    const bool only_a_type =
        names + calls == 0 && !initialised && (tokens.size <= 3 || tokens[tokens.size - 2].symbol == '}');
    return !only_a_type && (!is_constant || is_pointer);
}

/// Whether a program in OpenCL C 2.0 or later could have variables at program scope, or static ones in a function.
inline bool may_have_variables(const TokenList& list, const List<Declaration>& declarations) noexcept {
    bool found = false;
    for (const Declaration& declaration : declarations) {
        found = found || may_declare_variable(list, declaration);
        bool in_body = false;
        for (std::size_t at = 0; at < declaration.tokens.size; ++at) {
            in_body = in_body || declaration.tokens[at].symbol == '{';
            found = found || (in_body && list.text_of(declaration.tokens[at]) == "static");
        }
    }
    for (const MacroDefinition& macro : list.macros) {
        const TokenRange body = whole(macro.body);
        for (std::size_t at = 0; at < body.size; ++at)
            found = found || (list.text_of(body[at]) == "static" && list.text_of(body[at + 1]) != "inline" &&
                              list.text_of(body[at - 1]) != "inline");
    }
    return found;
}

}  // namespace detail
CLWRAP_IMPL_END
