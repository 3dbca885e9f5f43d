#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/kernel/kernel_facts.hpp"
#include "clwrap/impl/source/declarations.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A top-level declaration or a macro's definition, reduced to the names in it.
struct NameNode {
    List<std::size_t> mentions;     // Words.
    List<std::size_t> outer_words;  // Of a macro, those that could be a declaration's name.
    bool is_macro = false;
    bool is_prototype = false;
    bool joins = false;            // It holds ##.
    bool has_parenthesis = false;  // A macro without one cannot hold a whole function.
    List<std::size_t> name_parts;  // If ## may make the name that it declares: the words that can go into that.

    unsigned dimensions_maybe_asked = 0, dimensions_surely_asked = 0;
    List<ImageCall> image_calls;
    bool has_unknown_image_call = false;
};

/// The words and nodes that can be reached from somewhere.
struct Reach {
    std::string has_word,
        has_node;  // A flag in each byte. One is made for each declaration, so it must be quick to clear.
    List<std::size_t> words, nodes;
    bool joins = false;

    bool reached_word(std::size_t word) const noexcept { return has_word[word] != 0; }
    bool reached_node(std::size_t node) const noexcept { return has_node[node] != 0; }
};

/// Which declarations and macros each name of a program may lead to. It may link too much, but never too little.
class NameGraph {
public:
    List<NameNode> nodes;

    /// The nodes are the macros, and then `declarations`.
    NameGraph(const TokenList& list, const List<Declaration>& declarations)
        : list_(list), declarers_(list.words.size()) {
        for (const MacroDefinition& macro : list.macros) {
            declarers_[macro.name].push_back(nodes.size());
            NameNode& node = add_node(whole(macro.body), false);
            node.is_macro = true;
            node.outer_words = outer_words_of(whole(macro.body));
        }
        for (const Declaration& declaration : declarations) {
            add_node(declaration.tokens, declaration.shape == Declaration::Shape::function).is_prototype =
                declaration.shape == Declaration::Shape::prototype;
            declare_names_of(declaration);
        }
    }

    /// The declarations that may declare `name`, which need not appear in the text if ## makes it.
    List<std::size_t> declarations_of(std::string_view name) const {
        List<std::size_t> found;
        const std::size_t word = list_.find(name);
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            bool declares = !nodes[node].name_parts.empty() && can_spell(name, nodes[node].name_parts);
            for (std::size_t i = 0; word != npos && i < declarers_[word].size(); ++i)
                declares = declares || declarers_[word][i] == node;
            if (declares && !nodes[node].is_macro) found.push_back(node);
        }
        return found;
    }
    bool is_declared(std::size_t word) const noexcept { return !declarers_[word].empty(); }

    /// All that `roots`, which are nodes, lead to.
    Reach reach_from(const List<std::size_t>& roots) const {
        Reach reach = empty_reach();
        for (const std::size_t node : roots) add_to(reach, node);
        complete(reach, false);
        return reach;
    }

    /// Whether ## can join two or more of `parts` into `pattern`, or if that ends in *, into a name that begins so.
    /// Digits are always at hand, since `__LINE__` and the driver's macros yield them.
    bool can_spell(std::string_view pattern, const List<std::size_t>& parts) const {
        const bool open_ended = pattern.back() == '*';
        if (open_ended) pattern.remove_suffix(1);
        List<bool> reached(pattern.size() + 1);
        reached[0] = true;
        for (std::size_t at = 0; at < pattern.size(); ++at) {
            if (!reached[at]) continue;
            if (is_digit(pattern[at])) reached[at + 1] = true;
            const std::string_view rest = pattern.substr(at);
            for (const std::size_t word : parts) {
                const std::string& part = list_.words[word].text;
                if (part[0] != rest[0]) continue;
                if (at != 0 && (open_ended ? starts_with(part, rest) : rest == part)) return true;
                if (part.size() < rest.size() && starts_with(rest, part)) reached[at + part.size()] = true;
            }
        }
        return reached.back();
    }

private:
    NameNode& add_node(const TokenRange& tokens, bool is_function) {
        NameNode node;
        std::size_t conditionals = 0;
        std::size_t macro_arguments_end = 0;  // A macro may drop its arguments, or do anything with them.
        for (std::size_t at = 0; at < tokens.size; ++at) {
            const Lexeme token = tokens[at];
            if (token.kind == Lexeme::Kind::open_conditional) ++conditionals;
            if (token.kind == Lexeme::Kind::close_conditional) --conditionals;
            node.joins = node.joins || (token.symbol == '#' && tokens[at + 1].symbol == '#');
            node.has_parenthesis = node.has_parenthesis || token.symbol == '(';
            if (token.word == npos) continue;
            // `extern "C"` is for the host's or CUDA's compiler, in a source that is shared with it.
            const std::string_view text = list_.text_of(token);
            const Lexeme next = tokens[at + 1];
            if (text == "extern" && next.kind == Lexeme::Kind::literal && next.symbol != Lexeme::macro_parameter)
                continue;
            if (contains(text, "volatile") && has_word("asm __asm __asm__", list_.text_of(tokens[at - 1]))) continue;
            if (last_node_of_.size() <= token.word) last_node_of_.resize(list_.words.size(), npos);
            if (std::exchange(last_node_of_[token.word], nodes.size()) != nodes.size())
                node.mentions.push_back(token.word);
            if (list_.is_macro(token) && next.symbol == '(' && at >= macro_arguments_end)
                macro_arguments_end = tokens.closing(at + 1);
            const bool as_written = is_function && at >= macro_arguments_end && !list_.is_macro(token);
            if (starts_with(text, "get_")) note_dimension(node, tokens, at, as_written && conditionals == 0);
            if (starts_with(text, "read_image") || starts_with(text, "write_image"))
                note_image_call(node, tokens, at, as_written);
        }
        nodes.push_back(std::move(node));
        return nodes.back();
    }

    void note_dimension(NameNode& node, const TokenRange& tokens, std::size_t at, bool certain) const {
        if (!has_word("get_global_id get_group_id get_local_id", list_.text_of(tokens[at]))) return;
        const std::string_view operand = list_.text_of(tokens[at + 2]);
        const bool plain = tokens[at + 1].symbol == '(' && tokens[at + 3].symbol == ')' &&
                           has_word("0 1 2 0u 1u 2u 0U 1U 2U", operand);
        const unsigned bits = plain ? 1U << (operand[0] - '0') : 7U;
        node.dimensions_maybe_asked |= bits;
        if (plain && certain) node.dimensions_surely_asked |= bits;
    }

    void note_image_call(NameNode& node, const TokenRange& tokens, std::size_t at, bool as_written) const {
        const Lexeme image = tokens[at + 2];
        const bool named = as_written && image.is_name() && !list_.is_macro(image) && tokens[at + 3].symbol == ',';
        node.has_unknown_image_call = node.has_unknown_image_call || tokens[at + 1].symbol != '(';
        node.image_calls.push_back(
            {std::string(list_.text_of(tokens[at])), std::string(named ? list_.text_of(image) : "")});
    }

    /// Links the names that the newest node may declare to it.
    void declare_names_of(const Declaration& declaration) {
        const TokenRange& tokens = declaration.tokens;
        Reach names = empty_reach();
        if (declaration.shape == Declaration::Shape::other) {
            for (const std::size_t word : outer_words_of(tokens)) add_word(names, word);
        }
        for (std::size_t at = 0;
             declaration.shape != Declaration::Shape::other && at < tokens.size && tokens[at].symbol != '{'; ++at) {
            if (tokens[at].word == npos) continue;
            if (tokens[at + 1].symbol == '(') {
                at = read_call_in_head(tokens, at, names);
            } else if (may_name_function(tokens, at)) {
                add_word(names, tokens[at].word);
            }
        }
        complete(names, true);
        const std::size_t node = nodes.size() - 1;
        if (names.joins) nodes[node].name_parts = names.words;
        for (const std::size_t word : names.words) {
            if (!list_.words[word].is_keyword && !is_digit(list_.words[word].text[0])) declarers_[word].push_back(node);
        }
    }

    /// The words that could be a name which `tokens` declare: all but those in braces, in attributes and in lists of
    /// parameters, and those that another name follows. The brackets must nest alike in every branch.
    List<std::size_t> outer_words_of(const TokenRange& tokens) const {
        List<std::size_t> found;
        std::string open;          // For each open bracket, whether its words are left out.
        List<std::string> before;  // That, at each open conditional.
        for (std::size_t at = 0; at < tokens.size; ++at) {
            const Lexeme token = tokens[at], next = tokens[at + 1];
            if (token.kind == Lexeme::Kind::open_conditional) before.push_back(open);
            if (token.is_conditional() && token.kind != Lexeme::Kind::close_conditional)
                open = before.empty() ? "" : before.back();
            if (token.kind == Lexeme::Kind::close_conditional && !before.empty()) before.pop_back();
            if (token.symbol == '{' || token.symbol == '(')
                open += token.symbol == '{' || opens_no_declarator(tokens, at) ? 'y' : 'n';
            if ((token.symbol == '}' || token.symbol == ')') && !open.empty()) open.pop_back();
            const bool is_type = open.empty() && !list_.is_macro(token) && tokens[at - 1].symbol != '#' &&
                                 next.is_name() && !list_.is_macro(next) && !starts_with(list_.text_of(next), "__") &&
                                 list_.text_of(next) != "asm";
            if (token.word != npos && !is_type && !contains(open, "y")) found.push_back(token.word);
        }
        return found;
    }

    /// Whether the parenthesis at `open` is that of an attribute, or starts with a parameter: `global`, `int n`, `T*
    /// p`.
    bool opens_no_declarator(const TokenRange& tokens, std::size_t open) const noexcept {
        const auto is_word = [](Lexeme token) { return token.is_name() || token.symbol == Lexeme::macro_parameter; };
        const Lexeme callee = tokens[open - 1], first = tokens[open + 1], second = tokens[open + 2];
        if (list_.is_macro(callee) || !is_word(callee)) return false;
        if (list_.text_of(callee) == "__attribute__") return true;
        if (has_word("global __global local __local constant __constant const", list_.text_of(first))) return true;
        return is_word(first) && !list_.is_macro(first) &&
               (second.symbol == '*' || (is_word(second) && !list_.is_macro(second)));
    }

    /// Whether a word of a function's head that no parenthesis follows could still give the function's name.
    bool may_name_function(const TokenRange& tokens, std::size_t at) const {
        const Lexeme next = tokens[at + 1];
        if (list_.is_macro(next) || (list_.is_macro(tokens[at]) && may_hold_function(tokens[at].word))) return true;
        // That is `f` in `real (f)(real x)`, but not `x`, after whose parenthesis the head ends.
        return next.symbol == ')' && tokens[at + 2].symbol != '{' && tokens[at + 2].symbol != ';';
    }

    /// Reads `name(` in the head of a function, and returns the last position that needs no further look.
    std::size_t read_call_in_head(const TokenRange& tokens, std::size_t at, Reach& names) const {
        const Word& name = list_.words[tokens[at].word];
        const std::size_t end = tokens.closing(at + 1);
        if (name.text == "__attribute__" && !name.is_macro) return end;
        add_word(names, tokens[at].word);
        if (name.is_macro) {
            // Any word of its arguments could become the name, and it could expand to a macro that takes further ones.
            std::size_t last = end;
            while (tokens[last + 1].symbol == '(') last = tokens.closing(last + 1);
            for (std::size_t i = at; i < last; ++i) {
                if (tokens[i].word != npos) add_word(names, tokens[i].word);
            }
            return last;
        }
        // After a type and a name come parameters, which declare nothing outside the function. Otherwise the name could
        // be a typedef and the parentheses could hold the declarator, which has no comma or type of its own.
        bool parameters = !name.is_keyword && tokens[at - 1].is_name() && list_.words[tokens[at - 1].word].is_type &&
                          !list_.is_macro(tokens[at - 1]);
        for (std::size_t i = at + 2; i < end && tokens[i].symbol != '('; ++i)
            parameters =
                parameters || tokens[i].symbol == ',' || (tokens[i].is_name() && list_.words[tokens[i].word].is_type);
        return parameters ? end : at;
    }

    /// Whether an object-like macro could expand to more than types, qualifiers and attributes.
    bool may_hold_function(std::size_t macro) const {
        const Reach reach = expansion_of(macro);
        bool found = false;
        for (const std::size_t node : reach.nodes) {
            const List<std::size_t>& words = nodes[node].mentions;
            const bool attribute_only = !words.empty() && list_.words[words[0]].text == "__attribute__" &&
                                        whole(list_.macros[node].body).closing(1) + 1 == list_.macros[node].body.size();
            found = found || (nodes[node].has_parenthesis && !attribute_only);
        }
        return found;
    }
    Reach expansion_of(std::size_t macro) const {
        Reach reach = empty_reach();
        add_word(reach, macro);
        complete(reach, true);
        return reach;
    }

    Reach empty_reach() const {
        return {std::string(list_.words.size(), '\0'), std::string(nodes.size(), '\0'), {}, {}, false};
    }
    static void add_word(Reach& reach, std::size_t word) {
        if (!reach.reached_word(word)) reach.words.push_back(word);
        reach.has_word[word] = 1;
    }
    void add_to(Reach& reach, std::size_t node, bool for_names = false) const {
        if (reach.reached_node(node)) return;
        reach.has_node[node] = 1;
        reach.nodes.push_back(node);
        reach.joins = reach.joins || nodes[node].joins;
        for (const std::size_t word : for_names ? nodes[node].outer_words : nodes[node].mentions) add_word(reach, word);
    }

    /// Follows the words of `reach` until nothing is added. With `macros_only` it finds what they could name.
    void complete(Reach& reach, bool macros_only) const {
        for (std::size_t next = 0; next < reach.words.size();) {
            for (; next < reach.words.size(); ++next) {
                for (const std::size_t node : declarers_[reach.words[next]]) {
                    if (!macros_only || nodes[node].is_macro) add_to(reach, node, macros_only);
                }
            }
            if (!reach.joins) continue;
            for (std::size_t word = 0; word < declarers_.size(); ++word) {
                const bool wanted =
                    !reach.reached_word(word) && (macros_only ? list_.words[word].is_macro : is_declared(word));
                if (wanted && can_spell(list_.words[word].text, reach.words)) add_word(reach, word);
            }
            // A name that ## makes in both the call and the declaration is nowhere in the text.
            for (std::size_t node = 0; node < nodes.size() && !macros_only; ++node) {
                if (!nodes[node].name_parts.empty()) add_to(reach, node);
            }
        }
        if (!macros_only && add_joined_declarations(reach)) complete(reach, false);
    }

    /// Adds the declarations whose name ## may make into one that `reach` mentions. Returns whether there was one.
    bool add_joined_declarations(Reach& reach) const {
        const std::size_t before = reach.nodes.size();
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            for (std::size_t i = 0;
                 !nodes[node].name_parts.empty() && !reach.reached_node(node) && i < reach.words.size(); ++i) {
                const Word& word = list_.words[reach.words[i]];
                if (!word.is_keyword && !is_digit(word.text[0]) && can_spell(word.text, nodes[node].name_parts))
                    add_to(reach, node);
            }
        }
        return reach.nodes.size() != before;
    }

    const TokenList& list_;
    List<List<std::size_t>> declarers_;  // For each word, the nodes that may declare or define it.
    List<std::size_t> last_node_of_;     // For each word, the last node that mentioned it.
};

}  // namespace detail
CLWRAP_IMPL_END
