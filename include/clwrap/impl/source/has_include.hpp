#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/source/macro_expansion.hpp"
#include "clwrap/impl/source/source_files.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// The compiler sees one text in no folder, so it cannot tell what `__has_include` should find from each file.

constexpr std::string_view has_include_operator = "__has_include";

/// The condition of an #if or #elif, in which macros that lead to `__has_include` are expanded where that is certain.
inline std::string with_has_include_unwrapped(std::string_view condition, const MacroTable& macros) {
    std::string out;
    for (std::string_view previous; !condition.empty();) {
        const std::string_view word = leading_word(condition);
        const std::string_view literal = condition[0] == '"' ? header_name(condition) : std::string_view();
        std::size_t length = !word.empty() ? word.size() : !literal.empty() ? literal.size() : 1;
        const std::string* const definition =
            word.empty() || previous == "defined" ? nullptr : macros.definition_of(word);
        if (!word.empty()) previous = word;
        if (definition != nullptr) {
            const std::size_t close = condition.find(')');
            const std::size_t call = starts_with(*definition, "(") && close != npos ? close + 1 : length;
            const MacroExpansion expansion(macros, condition.substr(0, call));
            // The operand of a `defined` must not be expanded.
            if (contains(expansion.text, has_include_operator) && !expansion.used_operators &&
                !has_word(expansion.plain_names, "defined")) {
                append(out, {" ", expansion.text, " "});
                condition.remove_prefix(call);
                continue;
            }
        }
        out += condition.substr(0, length);
        condition.remove_prefix(length);
    }
    return out;
}

/// `condition`, which stands in `from`, with each `__has_include` replaced by its value. One whose file is found
/// nowhere stays, since the driver may have a header of its own by that name.
inline std::string with_has_include_answered(std::string_view condition, const SourceFile& from, SourceFiles& files,
                                             const MacroTable& macros) {
    std::string out;
    for (std::size_t at = condition.find(has_include_operator); at != npos; at = condition.find(has_include_operator)) {
        out += condition.substr(0, at + has_include_operator.size());
        condition.remove_prefix(at + has_include_operator.size());
        if (!starts_with(trimmed(condition), "(")) continue;
        const std::string_view operand = trimmed(condition.substr(condition.find('(') + 1));
        const MacroExpansion expansion(macros, leading_word(operand));
        const std::string_view name = header_name(expansion.text.empty() ? operand : expansion.text);
        const std::size_t end = condition.find(')', condition.find(operand) + header_name(operand).size());
        if (name.empty() || end == npos) continue;
        const bool is_found = files.resolve(from, name) != nullptr;
        // The driver is given the folders of the listed files, so it would find there what `from` must not.
        if (!is_found && !files.is_beside_a_root(name)) continue;
        out.replace(out.size() - has_include_operator.size(), npos, is_found ? "1" : "0");
        condition.remove_prefix(end + 1);
    }
    return out += condition;
}

}  // namespace detail
CLWRAP_IMPL_END
