#pragma once

#include <string_view>

#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What a kernel can do or learn by using a name, as bits. See KernelFacts for the first four.
using Abilities = unsigned;
namespace ability {
constexpr Abilities groups = 1, range = 2, atomics = 4, prints = 8;
constexpr Abilities any_dimension = 16;  // It may ask for its id in every dimension.
/// Assembly, and the built-ins of a compiler or a vendor, could ask for anything. A kernel has them for one vendor,
/// beside plain code for the rest, and that names its atomics.
constexpr Abilities low_level = groups | range | any_dimension;
/// What is declared elsewhere could do anything.
constexpr Abilities all = low_level | atomics | prints;
}  // namespace ability

/// Built-in names that give the same abilities. One that ends in * stands for every name that begins so.
struct TellingNames {
    std::string_view patterns;
    Abilities abilities;
};

inline constexpr TellingNames telling_names[] = {
    {"barrier local __local to_local get_local_id get_local_size get_enqueued_* get_sub_group* get_num_sub_group* "
     "get_max_sub_group* work_group_* sub_group_* async_work_group* wait_group_events reqd_work_group_size "
     "memory_scope_work_group memory_scope_sub_group intel_sub_group_* intel_reqd_* qcom_reqd_*",
     ability::groups},
    {"get_local_linear_id", ability::groups | ability::any_dimension},
    {"get_group_id get_num_groups", ability::groups | ability::range},
    {"get_global_size get_global_offset", ability::range},
    {"get_global_linear_id", ability::range | ability::any_dimension},
    {"atomic_* atom_* volatile __volatile __volatile__ _Atomic", ability::atomics},
    {"printf", ability::prints},
    {"extern alias ifunc weakref enqueue_kernel enqueue_marker _Z* _cl_* _pocl* _local_* _group_* _global_offset* "
     "_num_groups*",
     ability::all},
    {"asm __*", ability::low_level},
};

/// The prefixes of vendors' extensions, which programs also use for names of their own, such as `img_step`.
inline constexpr std::string_view vendor_patterns = "intel_* amd_* arm_* qcom_* img_* pocl_*";

inline bool matches_any(std::string_view patterns, std::string_view name) noexcept {
    while (!patterns.empty()) {
        const std::string_view pattern = take_until(patterns, ' ');
        if (pattern.back() == '*' ? starts_with(name, pattern.substr(0, pattern.size() - 1)) : name == pattern)
            return true;
    }
    return false;
}

/// Whether a name with two leading underscores is a keyword, a predefined macro, or otherwise known to tell nothing.
inline bool is_harmless_reserved_name(std::string_view name) noexcept {
    bool capitals = name.size() > 2;
    for (const char c : name) capitals = capitals && !(c >= 'a' && c <= 'z');
    return capitals ||
           matches_any(
               "__kernel __global __constant __private __generic __read_only __write_only __read_write "
               "__attribute__ __restrict __restrict__ __inline __inline__ __const __cplusplus __func__ __typeof__ "
               "__typeof __alignof__ __aligned__ __packed__ __always_inline__ __unused__ __opencl_c_* "
               "__builtin_expect __builtin_offsetof __builtin_astype __builtin_convertvector "
               "__builtin_shufflevector __builtin_unreachable __builtin_assume __builtin_trap __builtin_nontemporal_* "
               "__builtin_prefetch __int128* __uint128_t",
               name);
}

/// `is_called` says whether the name stands before a parenthesis anywhere in the program, and `is_macro` whether the
/// program defines it, as one that is shared with CUDA does `__global__`.
inline Abilities abilities_of(std::string_view name, bool is_called, bool is_macro) noexcept {
    if (starts_with(name, "__") &&
        (is_harmless_reserved_name(name) || (is_macro && name != "__local" && !starts_with(name, "__builtin"))))
        return {};
    if (starts_with(name, "__") && (contains(name, "atom") || starts_with(name, "__sync_"))) return ability::all;
    for (const TellingNames& names : telling_names) {
        if (matches_any(names.patterns, name)) return names.abilities;
    }
    const bool vendors =
        matches_any(vendor_patterns, name) && (is_called || contains(name, "_get") || contains(name, "group"));
    return !vendors ? 0 : contains(name, "atom") ? ability::all : ability::low_level;
}

}  // namespace detail
CLWRAP_IMPL_END
