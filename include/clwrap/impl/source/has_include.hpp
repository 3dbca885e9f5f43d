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
        const std::string_view call = trimmed(condition.substr(at + has_include_operator.size()));
        const std::string_view inside = starts_with(call, "(") ? trimmed(call.substr(1)) : call.substr(0, 0);
        const std::string_view operand = header_name(inside).empty() ? leading_word(inside) : header_name(inside);
        const MacroExpansion expansion(macros, leading_word(operand));
        const std::string_view name =
            header_name(leading_word(operand).empty() ? operand : std::string_view(expansion.text));
        const std::size_t end =
            name.empty()
                ? npos
                : condition.find(')', static_cast<std::size_t>(operand.data() - condition.data()) + operand.size());
        // The driver is given the folders of the listed files, so it would find there what `from` must not.
        const std::string_view value = end == npos                            ? has_include_operator
                                       : files.resolve(from, name) != nullptr ? "1"
                                       : files.is_beside_a_root(name)         ? "0"
                                                                              : has_include_operator;
        append(out, {condition.substr(0, at), value});
        condition.remove_prefix(value == has_include_operator ? at + value.size() : end + 1);
    }
    return out += condition;
}

}  // namespace detail
CLWRAP_IMPL_END
