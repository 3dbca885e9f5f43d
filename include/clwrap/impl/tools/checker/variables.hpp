#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/program/recipe.hpp"
#include "clwrap/impl/tools/checker/place.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Text that makes a compiler of another language take the branches that one of the language in `flags` does.
inline std::string version_macro_for(std::string_view flags) {
    const std::string language = language_of(flags);  // Such as "cl3.0".
    if (language.size() != 5) return {};
    return join({"#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ ", language.substr(2, 1),
                 language.substr(4), "0\n"});
}

/// Whether a compiler of OpenCL C 1.2 says in `log` that a variable cannot be at program scope, or static.
inline bool complains_of_variable(std::string_view log) noexcept {
    return contains(log, "must reside in") || contains(log, "declared static");
}

/// Whether a program may have variables that outlive a launch, for a driver whose own count does not tell. OpenCL C 1.2
/// has none, so the compiler is asked to read the text as that, and complains of each. Its other complaints do not
/// matter, as long as it gets to the last line, which is wrong on purpose and so spares it the rest of a build.
inline bool compiler_finds_variables(const ContextState& context, const Recipe& recipe) {
    for (const Recipe::Unit& unit : recipe.units) {
        const std::string text = without_line_directives(
            join({version_macro_for(unit.flags), "#define __opencl_c_program_scope_global_variables 1\n", unit.text,
                  "\n;clwrap_end clwrap_unused;\n"}));
        const std::string flags =
            without_flags(unit.flags, "-cl-std -cl-uniform-work-group-size -cl-no-subgroup-ifp -Werror");
        const std::string log =
            build_text(context, text, join({flags, " -w -cl-std=CL1.2"}), recipe.linked).log(context.device());
        if (!contains(log, "'clwrap_end'")) return true;
        std::vector<Diagnostic> diagnostics;
        parse_log(log, {}, diagnostics);
        for (const Diagnostic& diagnostic : diagnostics) {
            if (!complains_of_variable(diagnostic.message)) continue;
            // Of `const float pi = 3.14f` it complains too, though that cannot change.
            const std::string_view line = users_line(text, diagnostic.line).text, head = line.substr(0, line.find('='));
            if (!has_word(head, "const") || head.find_first_of("*;") != npos ||
                contains(line.substr(0, line.rfind(';')), ";"))
                return true;
        }
    }
    return false;
}

}  // namespace detail
CLWRAP_IMPL_END
