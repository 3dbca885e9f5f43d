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

/// Text that gives the built-in `get_<name>` another body from here on.
inline std::string replace_built_in(std::string_view name, const char* parameters, Pieces result) {
    return join({"static size_t clwrap_", name, "(", parameters, ") { return ", join(result), "; }\n#undef get_", name,
                 "\n#define get_", name, " clwrap_", name, "\n"});
}

/// False if the program has macros of its own for such built-ins, or a language without `static`.
inline bool can_replace_built_ins(const Recipe& recipe) {
    const auto is_in_the_way = [](const Recipe::Unit& unit) {
        for (const char* name : {"get_group_id", "get_num_groups", "get_global_"}) {
            if (contains(unit.text, join({"define ", name})) || contains(unit.text, join({"undef ", name})))
                return true;
        }
        return has_word("cl1.0 cl1.1", language_of(unit.flags));
    };
    return recipe.units.find_if(is_in_the_way) == nullptr;
}

/// Text for the start of a program, with which whole groups of the launch `whole` see the same ids and sizes when they
/// are launched alone, at a global offset. It holds only what the program may ask for, so that it serves as many sizes
/// as it can.
inline std::string whole_range_prefix(const Recipe& recipe, const Range& whole) {
    const auto may_call = [&](std::string_view name) {
        const auto names_it = [&](const Recipe::Unit& unit) {
            return contains(unit.text, name) || contains(unit.flags, name) || contains(unit.text, "##") ||
                   contains(unit.text, "#include") || contains(unit.text, "\\\n");
        };
        return recipe.units.find_if(names_it) != nullptr;
    };
    const std::string size = pick_by_dimension(whole.global, 1), offset = pick_by_dimension(whole.offset, 0);
    std::string prefix;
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
