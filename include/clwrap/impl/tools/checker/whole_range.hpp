#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/kernel/shape.hpp"
#include "clwrap/impl/program/recipe.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// An expression of OpenCL C for entry `d` of `sizes`, and `beyond` for a `d` above 2.
inline std::string pick_by_dimension(const Triple& sizes, int beyond) {
    return join({"(size_t)(d == 0 ? ", sizes.at[0], "UL : d == 1 ? ", sizes.at[1], "UL : d == 2 ? ", sizes.at[2],
                 "UL : ", beyond, ")"});
}

/// Defines CLWRAP_OWN, which marks a function that is added to each text of a program. OpenCL C 1.1 has no `static`.
inline const char* own_function_macro(const Recipe& recipe) {
    return recipe.any_language_starts_with("cl1.0") || recipe.any_language_starts_with("cl1.1")
               ? "#define CLWRAP_OWN inline __attribute__((always_inline))\n"
               : "#define CLWRAP_OWN static\n";
}

/// Text that gives the built-in `get_<name>` another body from here on.
inline std::string replace_built_in(std::string_view name, const char* parameters, Pieces result) {
    return join({"CLWRAP_OWN size_t clwrap_", name, "(", parameters, ") { return ", join(result), "; }\n#undef get_",
                 name, "\n#define get_", name, " clwrap_", name, "\n"});
}

/// Text for the end of a program that starts with `prefix`. It does not build if the program has put macros of its own
/// in the place of those from replace_built_in().
inline std::string check_of_replaced_built_ins(std::string_view prefix) {
    std::string text;
    for (const char* name : {"group_id", "num_groups", "global_size", "global_offset"}) {
        if (contains(prefix, join({"#define get_", name})))
            append(text, {"\n#define clwrap_", name, " 1\n#if get_", name, " != 1\n#error the program has its own get_",
                          name, "\n#endif\n"});
    }
    return text;
}

/// Text for the start of a program, with which whole groups of the launch `whole` see the same ids and sizes when they
/// are launched alone, at a global offset. It holds only what the program may ask for, so that it serves as many sizes
/// as it can.
inline std::string whole_range_prefix(const Recipe& recipe, const Range& whole) {
    const bool may_hide_names = recipe.mentions("##") || recipe.mentions("#include") || recipe.mentions("\\\n");
    const auto may_call = [&](std::string_view name) { return may_hide_names || recipe.mentions(name); };
    const std::string size = pick_by_dimension(whole.global, 1), offset = pick_by_dimension(whole.offset, 0);
    std::string prefix = own_function_macro(recipe);
    const auto replace = [&](const char* name, Pieces result) {
        if (may_call(name)) prefix += replace_built_in(name, "uint d", result);
    };
    replace("group_id", {"(get_global_id(d) - get_local_id(d) - ", offset, ") / get_local_size(d)"});
    replace("num_groups", {size, " / get_local_size(d)"});
    replace("global_size", {size});
    replace("global_offset", {offset});
    if (!may_call("global_linear_id")) return prefix;
    const Triple &first = whole.offset, &count = whole.global;
    return join(
        {prefix, "#if __OPENCL_C_VERSION__ >= 200\n",
         replace_built_in("global_linear_id", "void",
                          {"((get_global_id(2) - ", first.at[2], "UL) * ", count.at[1], "UL + get_global_id(1) - ",
                           first.at[1], "UL) * ", count.at[0], "UL + get_global_id(0) - ", first.at[0], "UL"}),
         "#endif\n"});
}

}  // namespace detail
CLWRAP_IMPL_END
