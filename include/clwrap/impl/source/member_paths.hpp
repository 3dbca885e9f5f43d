#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/source/token_list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A member that a struct may have, or the first element of one that is an array.
struct MemberPath {
    std::string path;    // As `offsetof` takes it: "a", "a[0]", "a[0].b".
    std::size_t parent;  // In the same list; npos for a member of the struct itself.
};

/// Guesses the members of a struct from the tokens of its definitions, in all branches. The compiler has the last word.
class MemberFinder {
public:
    /// Parents come before their members. `type` is a typedef, or `struct` and a tag.
    static List<MemberPath> find(const TokenList& list, std::string_view type) {
        MemberFinder finder(list);
        if (!starts_with(type, "union ")) finder.add_type(list.find(type.substr(type.rfind(' ') + 1)), npos, 0);
        return std::move(finder.paths_);
    }

private:
    static constexpr std::size_t max_depth = 16, max_paths = 512;

    explicit MemberFinder(const TokenList& list) noexcept : list_(list), code_(whole(list.code)) {}

    bool is_word(std::size_t at, std::string_view words) const noexcept {
        return has_word(words, list_.text_of(code_[at]));
    }
    std::size_t past_attributes(std::size_t at) const noexcept {
        while (code_[at].is_name() && code_[at + 1].symbol == '(') at = code_.closing(at + 1) + 1;
        return at;
    }
    /// The position of the ; that ends the declaration at `at`.
    std::size_t end_of(std::size_t at) const noexcept {
        for (; at < code_.size && code_[at].symbol != ';' && code_[at].symbol != '}'; ++at) {
            if (code_[at].symbol == '{') at = code_.closing(at);
        }
        return at;
    }
    /// Whether the name at `at` is followed by what follows a declared name.
    bool is_declarator(std::size_t at) const noexcept {
        const char next = code_[past_attributes(at + 1)].symbol;
        return code_[at].is_name() && !list_.words[code_[at].word].is_keyword &&
               (next == ';' || next == ',' || next == '[');
    }

    /// Adds the members of every struct that `word` may name, as a tag or through typedefs.
    void add_type(std::size_t word, std::size_t parent, std::size_t depth) {
        for (std::size_t at = 0; word != npos && depth < max_depth && at < code_.size; ++at) {
            if (code_[at].word == npos) continue;
            if (is_word(at, "struct")) {
                const std::size_t tag = past_attributes(at + 1);
                if (code_[tag].word == word && code_[tag + 1].symbol == '{') add_body(tag + 1, parent, depth + 1);
            } else if (is_word(at, "typedef")) {
                add_declaration(at + 1, word, parent, depth + 1);
            }
        }
    }

    void add_body(std::size_t open, std::size_t parent, std::size_t depth) {
        const std::size_t close = code_.closing(open);
        for (std::size_t at = open + 1; depth < max_depth && at < close; at = end_of(at) + 1)
            add_declaration(at, npos, parent, depth);
    }

    /// Reads one declaration of members, or with `only`, a typedef that may declare that word.
    void add_declaration(std::size_t begin, std::size_t only, std::size_t parent, std::size_t depth) {
        std::size_t body = npos, type = npos;
        bool is_union = false, is_pointer = false, has_declarator = false;
        for (std::size_t at = begin, end = end_of(begin); (at = past_attributes(at)) < end; ++at) {
            const Lexeme token = code_[at];
            is_union = is_union || is_word(at, "union");
            is_pointer = token.symbol == '*' || (is_pointer && token.symbol != ',');
            if (token.symbol == '{') body = at;
            if (token.symbol == '{' || token.symbol == '[') at = code_.closing(at);
            if (!token.is_name() || list_.words[token.word].is_keyword) continue;
            if (!is_declarator(at)) type = token.word;
            if (!is_declarator(at) || (only != npos && token.word != only)) continue;
            has_declarator = true;
            std::size_t member =
                only != npos ? parent : add_path(parent, join({parent == npos ? "" : ".", list_.text_of(token)}));
            for (std::size_t i = at + 1; member != npos && code_[i].symbol == '['; i = code_.closing(i) + 1)
                member = add_path(member, "[0]");
            if (is_union || is_pointer || paths_.size() >= max_paths) continue;
            if (body != npos) add_body(body, member, depth + 1);
            if (body == npos && type != only) add_type(type, member, depth + 1);
        }
        // The members of a struct or union without a name belong to the enclosing one.
        if (!has_declarator && only == npos && body != npos) add_body(body, parent, depth + 1);
    }

    std::size_t add_path(std::size_t parent, std::string_view step) {
        const std::string path = join({parent == npos ? "" : paths_[parent].path.c_str(), step});
        for (std::size_t i = 0; i < paths_.size(); ++i) {
            if (paths_[i].path == path) return i;
        }
        paths_.push_back({path, parent});
        return paths_.size() - 1;
    }

    const TokenList& list_;
    const TokenRange code_;
    List<MemberPath> paths_;
};

}  // namespace detail
CLWRAP_IMPL_END
