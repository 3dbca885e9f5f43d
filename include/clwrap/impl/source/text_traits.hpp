#pragma once

#include <cstdint>
#include <string_view>

#include "clwrap/impl/memory/element.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// What a text's tokens give away, whichever of its branches the compiler takes. Each errs on the side of doubt.
struct TextTraits {
    bool may_notice_groups = false;
    bool may_drop_const = false;
    bool has_hidden_inputs = false;  // Its meaning can change while it stays the same.
    bool restores_macros = false;

    std::size_t widest_type = 1;  // In bytes.

    void add(const TextTraits& other) noexcept {
        may_notice_groups = may_notice_groups || other.may_notice_groups;
        may_drop_const = may_drop_const || other.may_drop_const;
        has_hidden_inputs = has_hidden_inputs || other.has_hidden_inputs;
        restores_macros = restores_macros || other.restores_macros;

        if (other.widest_type > widest_type) widest_type = other.widest_type;
    }
};

inline constexpr TextTraits unseen_text{true, true, true, true, SIZE_MAX};

/// Whether a name could tell a work-item about its group or the size of the range. Reserved names reach the compiler's
/// own built-ins, and an external declaration could name anything.
inline bool reveals_groups(std::string_view name) noexcept {
    if (name[0] == '_') {
        if (has_word("__kernel __global __constant __private __read_only __write_only __read_write __attribute__ "
                     "__restrict __restrict__ __inline __inline__ __const __cplusplus",
                     name))
            return false;
        bool capitals = !starts_with(name, "_Z");
        for (const char c : name) capitals = capitals && !(c >= 'a' && c <= 'z');
        return !capitals;
    }
    if (name.size() < 3) return false;
    if (starts_with(name, "get_"))
        return !equal(name, "get_global_id") &&
               (contains(name, "global") || contains(name, "local") || contains(name, "group"));
    if (has_word("local asm extern enqueue_kernel", name) || contains(name, "barrier") || contains(name, "_group"))
        return true;
    return name.find('_') != npos && has_word("intel amd arm qcom img pocl", name.substr(0, name.find('_')));
}

/// Draws the traits from a text's tokens, one at a time. A literal counts as its opening quote.
class TokenReader {
public:
    void read(std::string_view token, bool in_directive, TextTraits& traits) noexcept {
        const bool is_name = is_word_character(token[0]) && !is_digit(token[0]);
        const bool is_const = is_name && equal(token, "const");
        // In OpenCL C 1.x every pointer to global memory is spelt with `global`. One that is neither const nor a
        // kernel's own parameter could be a cast, a variable or a helper's parameter that a const is lost to.
        if (needs_const_ && !is_const) traits.may_drop_const = true;
        needs_const_ =
            is_name && has_word("global __global", token) && !after_const_ && (in_directive || !in_kernel_head_);
        after_const_ = is_const;
        if (!in_directive && (token[0] == '{' || token[0] == ';')) in_kernel_head_ = false;
        // Pasting can make any name.
        if (token[0] == '#' && after_hash_) traits.add({true, true, false, false, SIZE_MAX});
        after_hash_ = token[0] == '#';
        if (!is_name) return;

        if (!in_directive && has_word("kernel __kernel", token)) in_kernel_head_ = true;
        traits.may_notice_groups = traits.may_notice_groups || reveals_groups(token);
        const std::size_t size = contains(token, "aligned") ? SIZE_MAX : built_in_named(token).size;
        if (size > traits.widest_type) traits.widest_type = size;
        // A pragma about diagnostics can silence the warning that the build looks for.
        if (contains(token, "typeof") || has_word("__auto_type diagnostic _Pragma", token))
            traits.may_drop_const = true;
        if (contains(token, "vector_type") || contains(token, "vector_size")) traits.widest_type = SIZE_MAX;
        if (equal(token, "pop_macro")) traits.restores_macros = true;
        if (token[0] != '_') return;
        if (starts_with(token, "__has_include") || has_word("__DATE__ __TIME__ __TIMESTAMP__ __has_embed", token))
            traits.has_hidden_inputs = true;
    }

private:
    bool in_kernel_head_ = false;
    bool needs_const_ = false;
    bool after_const_ = false;
    bool after_hash_ = false;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
