#pragma once

#include <algorithm>
#include <cstdint>

#include "clwrap/impl/analysis/token_list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// What the tokens of a whole program give away, whichever branches the compiler takes. Each errs on the side of doubt.

/// In OpenCL C 1.x every pointer to global memory is spelt with `global`. One that is neither const nor a kernel's own
/// parameter could be a cast, a variable or a helper's parameter that a const is lost to.
inline bool has_pointer_without_const(const TokenRange& tokens, bool is_macro) noexcept {
    bool in_kernel_head = false;
    for (std::size_t at = 0; at < tokens.size; ++at) {
        if (tokens[at].is_symbol("{;")) in_kernel_head = false;
        if (!is_macro && tokens[at].is_word("kernel __kernel")) in_kernel_head = true;
        if (tokens[at].is_word("global __global") && !in_kernel_head && !tokens[at - 1].is_word("const") &&
            !tokens[at + 1].is_word("const"))
            return true;
    }
    return false;
}

/// Whether a kernel could write through a pointer to const without a warning.
inline bool may_drop_const(const TokenList& list) noexcept {
    bool found = list.mentions_diagnostics || list.joins || has_pointer_without_const(whole(list.code), false);
    for (const TokenRange& body : list.macro_bodies) found = found || has_pointer_without_const(body, true);
    for (const Ref<Word>& word : list.words)
        found = found || contains(word->text, "typeof") || has_word("__auto_type _Pragma", word->text);
    return found;
}

/// The size of the widest type that the program names; SIZE_MAX if it could be any.
inline std::size_t widest_type(const TokenList& list) noexcept {
    std::size_t widest = 1;
    for (const Ref<Word>& word : list.words) {
        if (contains(word->text, "aligned") || contains(word->text, "vector_type") ||
            contains(word->text, "vector_size"))
            return SIZE_MAX;
        widest = (std::max)(widest, std::size_t{built_in_named(word->text).size});
    }
    return list.joins ? SIZE_MAX : widest;
}

/// Whether the declaration that starts at `at` plainly makes a variable that can change. One that a macro could turn
/// into something else counts only if it is marked `global`.
inline bool declares_variable(const TokenRange& tokens, std::size_t at) noexcept {
    std::size_t names = 0;
    bool has_macro = false, is_global = false;
    for (; tokens[at].is_name() || tokens[at].symbol == '*'; ++at) {
        if (tokens[at].is_word("typedef extern const constant __constant sampler_t")) return false;
        names += tokens[at].is_word("struct union enum") ? 0U : 1U;
        has_macro = has_macro || tokens[at].is_macro();
        is_global = is_global || tokens[at].is_word("global __global");
    }
    return names >= 2 && tokens[at].is_symbol("=[,;") && (is_global || !has_macro);
}

/// Whether a program plainly has a variable at program scope, or a static one in a function. This one errs on the side
/// of "no", and is only for drivers whose own answer is not exact.
inline bool shows_variables(const List<TokenRange>& declarations) noexcept {
    for (const TokenRange& tokens : declarations) {
        for (std::size_t at = 0; at < tokens.size; ++at) {
            if ((at == 0 || tokens[at].is_word("static")) && declares_variable(tokens, at)) return true;
        }
    }
    return false;
}

}  // namespace detail
CLWRAP_IMPL_END
