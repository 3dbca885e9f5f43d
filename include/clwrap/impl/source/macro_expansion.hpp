#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/source/macro_table.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Expands the macros of a short text, such as the operand of an #include. It knows the plain cases, and gives up on
/// the rest: recursion, variadic macros, empty arguments, and quoting of literals.
class MacroExpansion {
public:
    std::string text;         // Empty if it gave up.
    std::string plain_names;  // Those taken not to be macros, separated by spaces. Only the compiler can confirm that.
    /// Whether # or ## was applied, after which the compiler could no longer expand one of the plain names itself.
    bool used_operators = false;

    MacroExpansion(const MacroTable& macros, std::string_view input) : macros_(macros) {
        const Items items = expand(items_of(input), 0);
        if (!gave_up_) text = spelling_of(items);
    }

private:
    /// A preprocessing token.
    struct Item {
        std::string text;
        bool after_space;
    };
    using Items = List<Item>;

    static constexpr std::size_t max_depth = 32, max_items = 10000;

    static bool is_at(const Items& items, std::size_t at, std::string_view wanted) noexcept {
        return at < items.size() && items[at].text == wanted;
    }
    static std::string spelling_of(const Items& items) {
        std::string all;
        for (const Item& item : items) append(all, {item.after_space && !all.empty() ? " " : "", item.text});
        return all;
    }
    /// Whether `next`, with no space before it, belongs to the same token as `last`. A number takes in much: `1.0e+x`.
    static bool continues(std::string_view last, std::string_view next) noexcept {
        if (!is_digit(last[0])) return last == "#" && next == "#";
        return is_word_character(next[0]) || next == "." ||
               (has_word("+ -", next) && (lower(last.back()) == 'e' || lower(last.back()) == 'p'));
    }

    Items items_of(std::string_view input) {
        Items items;
        // The semicolon keeps a leading # from starting a directive.
        const std::string line = join({";", input});
        Lexer lexer(line);
        lexer.next();
        for (Token token = lexer.next(); token.kind != Token::Kind::end; token = lexer.next()) {
            // Compilers differ in which further characters may be part of a name.
            gave_up_ = gave_up_ || static_cast<unsigned char>(token.text[0]) >= 0x80 || has_word("$ \\", token.text);
            if (!items.empty() && !token.after_space && continues(items.back().text, token.text)) {
                items.back().text += token.text;
            } else {
                items.push_back({std::string(token.text), token.after_space});
            }
        }
        return items;
    }

    /// Reads the list whose opening parenthesis is at `at`, and leaves `at` on the closing one.
    List<Items> read_list(const Items& items, std::size_t& at) {
        List<Items> list(1);
        for (std::size_t nesting = 0; ++at < items.size();) {
            if (is_at(items, at, "(")) ++nesting;
            if (is_at(items, at, ")") && nesting-- == 0) return list;
            if (nesting == 0 && is_at(items, at, ",")) {
                list.emplace_back();
            } else {
                list.back().push_back(items[at]);
            }
        }
        gave_up_ = true;
        return list;
    }

    /// Appends `items` in the place of a token whose spacing was `after_space`.
    void put(Items& out, const Items& items, bool after_space) {
        items_made_ += items.size();
        gave_up_ = gave_up_ || items.empty() || items_made_ > max_items;
        for (const Item& item : items)
            out.push_back({item.text, &item == items.data() ? after_space : item.after_space});
    }

    Items expand(const Items& items, std::size_t depth) {
        Items out;
        gave_up_ = gave_up_ || depth > max_depth;
        for (std::size_t at = 0; at < items.size() && !gave_up_; ++at) {
            const Item& item = items[at];
            const bool is_name = is_word_character(item.text[0]) && !is_digit(item.text[0]);
            const std::string* const definition = is_name ? macros_.definition_of(item.text) : nullptr;
            if (definition == nullptr) {
                if (is_name && !has_word(plain_names, item.text)) append_item(plain_names, " ", {item.text});
                out.push_back(item);
                continue;
            }
            const bool takes_arguments = starts_with(*definition, "(");
            // Without its arguments here, a macro could still find them after the end of an enclosing expansion.
            gave_up_ = takes_arguments && !is_at(items, at + 1, "(");
            if (gave_up_) break;
            const List<Items> arguments = takes_arguments ? read_list(items, ++at) : List<Items>();
            put(out, expand(substitute(items_of(*definition), arguments, depth), depth + 1), item.after_space);
        }
        return out;
    }

    /// The body of `definition`, with its parameters replaced and # and ## applied.
    Items substitute(const Items& definition, const List<Items>& arguments, std::size_t depth) {
        std::size_t at = 0;
        const List<Items> parameters = arguments.empty() ? List<Items>() : read_list(definition, at);
        gave_up_ = gave_up_ || parameters.size() != arguments.size();
        for (const Items& parameter : parameters) gave_up_ = gave_up_ || parameter.size() > 1;
        const auto argument_at = [&](std::size_t position) -> const Items* {
            for (std::size_t i = 0; i < parameters.size(); ++i) {
                if (!parameters[i].empty() && is_at(definition, position, parameters[i][0].text)) return &arguments[i];
            }
            return nullptr;
        };
        Items out;
        for (at += arguments.empty() ? 0U : 1U; at < definition.size() && !gave_up_; ++at) {
            const Item& item = definition[at];
            const Items* const argument = argument_at(at);
            if (item.text == "#") {
                out.push_back({quoted(argument_at(++at)), item.after_space});
            } else if (item.text == "##" && ++at < definition.size()) {
                join_to(out, argument_at(at) != nullptr ? *argument_at(at) : Items(1, definition[at]));
            } else if (argument != nullptr) {
                put(out, is_at(definition, at + 1, "##") ? *argument : expand(*argument, depth + 1), item.after_space);
            } else {
                out.push_back(item);
            }
        }
        return out;
    }

    std::string quoted(const Items* argument) {
        used_operators = true;
        const std::string inside = argument != nullptr ? spelling_of(*argument) : "";
        gave_up_ = gave_up_ || inside.empty() || inside.find_first_of("\"'") != npos;
        return join({"\"", inside, "\""});
    }

    void join_to(Items& out, const Items& right) {
        used_operators = true;
        gave_up_ = gave_up_ || out.empty() || right.empty();
        if (gave_up_) return;
        out.back().text += right[0].text;
        gave_up_ = leading_word(out.back().text).size() != out.back().text.size();
        for (std::size_t i = 1; i < right.size(); ++i) out.push_back(right[i]);
    }

    const MacroTable& macros_;
    std::size_t items_made_ = 0;
    bool gave_up_ = false;
};

}  // namespace detail
CLWRAP_IMPL_END
