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

/// Whether the declaration that starts at `at` plainly makes a variable that can change. One that a macro could turn
/// into something else counts only if it is marked `global`.
inline bool declares_variable(const TokenList& list, const TokenRange& tokens, std::size_t at) noexcept {
    std::size_t names = 0;
    bool has_macro = false, is_global = false;
    for (; tokens[at].is_name() || tokens[at].symbol == '*'; ++at) {
        const std::string_view text = list.text_of(tokens[at]);
        if (has_word("typedef extern const constant __constant sampler_t", text)) return false;
        names += has_word("struct union enum", text) ? 0U : 1U;
        has_macro = has_macro || list.is_macro(tokens[at]);
        is_global = is_global || has_word("global __global", text);
    }
    const char next = tokens[at].symbol;
    return names >= 2 && (next == '=' || next == '[' || next == ',' || next == ';') && (is_global || !has_macro);
}

/// Whether a program plainly has a variable at program scope, or a static one in a function. This one errs on the side
/// of "no", and is only for drivers whose own answer is not exact.
inline bool shows_variables(const TokenList& list, const List<Declaration>& declarations) noexcept {
    for (const Declaration& declaration : declarations) {
        for (std::size_t at = 0; at < declaration.tokens.size; ++at) {
            const bool may_start_one = at == 0 || list.text_of(declaration.tokens[at]) == "static";
            if (may_start_one && declares_variable(list, declaration.tokens, at)) return true;
        }
    }
    return false;
}

}  // namespace detail
CLWRAP_IMPL_END
