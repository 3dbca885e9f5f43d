#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/analysis/declarations.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Whether ## can join two or more of `parts` into `pattern`, or if that ends in *, into a name that begins so.
/// Digits are always at hand, since `__LINE__` and the driver's macros yield them.
inline bool can_spell(std::string_view pattern, const List<const Word*>& parts) {
    const bool open_ended = pattern.back() == '*';
    if (open_ended) pattern.remove_suffix(1);
    List<bool> reached(pattern.size() + 1);
    reached[0] = true;
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (!reached[at]) continue;
        if (is_digit(pattern[at])) reached[at + 1] = true;
        const std::string_view rest = pattern.substr(at);
        for (const Word* part : parts) {
            if (part->text[0] != rest[0]) continue;
            if (at != 0 && (open_ended ? starts_with(part->text, rest) : rest == part->text)) return true;
            if (part->text.size() < rest.size() && starts_with(rest, part->text))
                reached[at + part->text.size()] = true;
        }
    }
    return reached.back();
}

/// What can be reached from somewhere.
struct Reach {
    std::string has_word, has_declaration;  // A flag in each byte, so that they are quick to clear.
    List<const Word*> words{};
    List<TokenRange> texts{};  // The declarations, and the bodies of the macros.
    bool joins = false;        // One of those holds ##.

    bool has(const Word* word) const noexcept { return word != nullptr && has_word[word->index] != 0; }
    void add(const Word* word) {
        if (word == nullptr || has(word)) return;
        has_word[word->index] = 1;
        words.push_back(word);
    }
    /// The first of `patterns`, as for matches_any(), that ## could make; else empty.
    std::string_view joinable(std::string_view patterns) const {
        while (joins && !patterns.empty()) {
            const std::string_view pattern = take_until(patterns, ' ');
            if (can_spell(pattern, words)) return pattern;
        }
        return {};
    }
};

/// Which declarations and macros each name of a program may lead to. It may link too much, but never too little.
class NameGraph {
public:
    const List<TokenRange> declarations;

    NameGraph(const TokenList& list, const List<TokenRange>& stretches)
        : declarations(stretches), list_(list), declarers_(list.words.size()) {
        for (std::size_t i = 0; i < declarations.size(); ++i) {
            Reach names{std::string(list_.words.size(), '\0'), {}};
            add_declared_names(names, declarations[i]);
            complete(names, true);
            for (const Word* word : names.words) {
                if (!word->is_keyword) declarers_[word->index].push_back(i);
            }
            if (names.joins) joined_.push_back({i, names.words});
        }
    }

    /// The declarations that may declare `name`, which need not appear in the text if ## makes it.
    List<std::size_t> declarations_of(std::string_view name) const {
        const Word* const word = list_.find(name);
        List<std::size_t> found = word != nullptr ? declarers_[word->index] : List<std::size_t>();
        for (const JoinedName& joined : joined_) {
            if (can_spell(name, joined.parts) && !found.contains(joined.declaration))
                found.push_back(joined.declaration);
        }
        return found;
    }

    /// All that `roots`, which are declarations, lead to.
    Reach reach_from(const List<std::size_t>& roots) const {
        Reach reach{std::string(list_.words.size(), '\0'), std::string(declarations.size(), '\0')};
        for (const std::size_t root : roots) add_declaration(reach, root);
        complete(reach, false);
        return reach;
    }

private:
    /// A declaration whose name ## may make, and the words that can go into that.
    struct JoinedName {
        std::size_t declaration;
        List<const Word*> parts;
    };

    /// Follows the words of `reach` until nothing is added. With `names_only` it finds what macros could turn them
    /// into.
    void complete(Reach& reach, bool names_only) const {
        for (std::size_t next = 0; next < reach.words.size();) {
            const std::size_t first = next;
            for (; next < reach.words.size(); ++next) {
                const Word& word = *reach.words[next];
                for (const Lexemes& body : word.definitions)
                    names_only ? add_declared_names(reach, whole(body)) : add_text(reach, whole(body));
                if (names_only) continue;
                for (const std::size_t declaration : declarers_[word.index]) add_declaration(reach, declaration);
            }
            for (std::size_t i = 0; reach.joins && i < list_.words.size(); ++i) {
                const Word* const word = list_.words[i].get();
                const bool leads_on = !word->definitions.empty() || (!names_only && !declarers_[i].empty());
                if (leads_on && !reach.has(word) && can_spell(word->text, reach.words)) reach.add(word);
            }
            for (std::size_t i = 0; !names_only && i < joined_.size(); ++i) {
                // A name that ## makes in both the call and the declaration is nowhere in the text.
                bool is_named = reach.joins || reach.has_declaration[joined_[i].declaration] != 0;
                for (std::size_t k = first; k < next && !is_named; ++k)
                    is_named = !reach.words[k]->is_keyword && can_spell(reach.words[k]->text, joined_[i].parts);
                if (is_named) add_declaration(reach, joined_[i].declaration);
            }
        }
    }

    void add_declaration(Reach& reach, std::size_t index) const {
        if (std::exchange(reach.has_declaration[index], '\1') == 0) add_text(reach, declarations[index]);
    }

    static void add_text(Reach& reach, const TokenRange& tokens) {
        reach.texts.push_back(tokens);
        for (std::size_t at = 0; at < tokens.size; ++at) {
            const Lexeme token = tokens[at];
            if (token.symbol == '#' && tokens[at + 1].symbol == '#') reach.joins = true;
            if (token.word == nullptr || reach.has(token.word)) continue;
            // `extern "C"` is for the host's or CUDA's compiler, in a source that is shared with it.
            if (token.is_word("extern") && tokens[at + 1].kind == Lexeme::Kind::literal) continue;
            if (!contains(token.text(), "volatile") || !tokens[at - 1].is_word("asm __asm __asm__"))
                reach.add(token.word);
        }
    }

    /// Adds the words that could be a name which `tokens` declare: all but types, and those in braces, in attributes
    /// and in lists of parameters.
    void add_declared_names(Reach& names, const TokenRange& tokens) const {
        struct Brackets {
            int open = 0, left_out = 0;  // The second counts from the outermost one whose words are left out.
        } now;
        List<Brackets> before;  // At each open conditional.
        for (std::size_t at = 0; at < tokens.size; ++at) {
            const Lexeme token = tokens[at];
            if (token.kind == Lexeme::Kind::open_if) before.push_back(now);
            if (token.is_conditional() && token.kind != Lexeme::Kind::end_if)
                now = before.empty() ? Brackets() : before.back();
            if (token.kind == Lexeme::Kind::end_if && !before.empty()) before.pop_back();
            now.open += nesting_of(token);
            if (now.left_out > 0 || token.symbol == '{' || (token.symbol == '(' && holds_no_declarator(tokens, at))) {
                now.left_out += nesting_of(token);
            } else if (now.open > 0 || !is_type(tokens, at)) {
                names.add(token.word);
                if (token.symbol == '#' && tokens[at + 1].symbol == '#') names.joins = true;
            }
        }
    }

    static std::size_t past_attributes(const TokenRange& tokens, std::size_t at) noexcept {
        while (tokens[at].is_word("__attribute__") && !tokens[at].is_macro()) at = tokens.closing(at + 1) + 1;
        return at;
    }

    /// Whether `token` is a name or a star, or a macro that stands only for such and for attributes.
    static bool is_specifier(const Lexeme& token, std::size_t depth = 0) noexcept {
        if (!token.is_macro()) return token.is_name() || token.symbol == '*' || token.kind == Lexeme::Kind::literal;
        for (const Lexemes& definition : token.word->definitions) {
            const TokenRange body = whole(definition);
            for (std::size_t at = 0; (at = past_attributes(body, at)) < body.size; ++at) {
                if (depth > 8 || !is_specifier(body[at], depth + 1)) return false;
            }
        }
        return true;
    }

    /// Whether a declarator follows the word at `at`. A reserved name may be a driver's macro for an attribute.
    static bool is_type(const TokenRange& tokens, std::size_t at) noexcept {
        const Lexeme next = tokens[past_attributes(tokens, at + 1)];
        const bool may_end_declarator = next.is_identifier() && (starts_with(next.text(), "__") || next.is_word("asm"));
        return (next.symbol == '*' || (next.is_name() && !next.is_macro() && !may_end_declarator)) &&
               tokens[at - 1].symbol != '#' && is_specifier(tokens[at]);
    }

    /// Whether the word that ends with the token at `last` may be a macro. A macro's parameter may stand for one, and
    /// ## may make one, unless it joins a fixed start or end that no macro has.
    bool may_be_macro(const TokenRange& tokens, std::size_t last) const noexcept {
        std::size_t first = last;
        while (tokens[first - 1].symbol == '#' && tokens[first - 2].symbol == '#') first -= 3;
        if (first == last) return !tokens[last].is_name() || tokens[last].is_macro();
        const auto fixed = [&](std::size_t at) { return tokens[at].is_name() ? tokens[at].text() : ""; };
        for (const auto& word : list_.words) {
            if (!word->definitions.empty() && starts_with(word->text, fixed(first)) &&
                ends_with(word->text, fixed(last)))
                return true;
        }
        return false;
    }

    /// Whether the parenthesis at `open` surely holds an attribute or parameters. Others hold a macro's arguments, or
    /// may hold a name that is declared, as in `real (f)(real x)`.
    bool holds_no_declarator(const TokenRange& tokens, std::size_t open) const noexcept {
        const Lexeme callee = tokens[open - 1], first = tokens[open + 1], second = tokens[open + 2];
        if (!callee.may_be_name() || may_be_macro(tokens, open - 1)) return false;
        if (callee.is_word("__attribute__") || first.is_word("global __global local __local constant __constant const"))
            return true;
        // A macro's parameter may also stand for nothing, and leave the other word as the declared name.
        if (first.may_be_name() && !first.is_macro() &&
            (second.symbol == '*' || (first.is_name() && second.is_name() && !second.is_macro())))
            return true;
        // The rest needs a type before the callee, so that no parameter or ## can put a macro in its place.
        const Lexeme result = tokens[open - 2];
        if (!callee.is_identifier() || !(result.may_be_name() || result.is_symbol("*)"))) return false;
        if (result.is_name() && result.word->is_type && !result.is_macro()) return true;
        std::size_t at = open + 1;
        for (; tokens[at].is_name() || tokens[at].symbol == '*'; ++at) {
            if (tokens[at].is_name() && tokens[at].word->is_type) return true;
        }
        return tokens[at].symbol == ',' ||
               (at == open + 3 && is_specifier(first) && first.is_name() && !second.is_macro() &&
                tokens[at].symbol == ')' && tokens[at + 1].is_symbol("{;"));
    }

    const TokenList& list_;
    List<List<std::size_t>> declarers_;  // For each word, the declarations that may declare it.
    List<JoinedName> joined_;
};

}  // namespace detail
CLWRAP_IMPL_END
