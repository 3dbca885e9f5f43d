#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/analysis/token_list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Guesses the members of a struct from the tokens of its definitions, in all branches. The compiler has the last word.
class MemberFinder {
public:
    /// The paths from the struct to its members and to the first elements of arrays, such as ".a", ".a[0]" and
    /// ".a[0].b". Each comes before those that go on from it. `type` is a typedef, or `struct` and a tag.
    static List<std::string> find(const TokenList& list, std::string_view type) {
        MemberFinder finder(whole(list.code));
        if (!starts_with(type, "union ")) finder.add_type(list.find(type.substr(type.rfind(' ') + 1)), "", 0);
        return std::move(finder.paths_);
    }

private:
    static constexpr std::size_t max_depth = 16, max_paths = 512;

    explicit MemberFinder(const TokenRange& code) noexcept : code_(code) {}

    std::size_t past_attributes(std::size_t at) const noexcept {
        while (code_[at].is_name() && code_[at + 1].symbol == '(') at = code_.closing(at + 1) + 1;
        return at;
    }
    /// The position of the ; that ends the declaration at `at`.
    std::size_t end_of(std::size_t at) const noexcept {
        for (; at < code_.size && !code_[at].is_symbol(";}"); ++at) {
            if (code_[at].symbol == '{') at = code_.closing(at);
        }
        return at;
    }

    /// Adds the members of every struct that `word` may name, as a tag or through typedefs.
    void add_type(const Word* word, const std::string& path, std::size_t depth) {
        for (std::size_t at = 0; word != nullptr && depth < max_depth && at < code_.size; ++at) {
            if (code_[at].is_word("typedef")) add_declaration(at + 1, word, path, depth + 1);
            if (!code_[at].is_word("struct")) continue;
            const std::size_t tag = past_attributes(at + 1);
            if (code_[tag].word == word && code_[tag + 1].symbol == '{') add_body(tag + 1, path, depth + 1);
        }
    }

    void add_body(std::size_t open, const std::string& path, std::size_t depth) {
        const std::size_t close = code_.closing(open);
        for (std::size_t at = open + 1; depth < max_depth && at < close; at = end_of(at) + 1)
            add_declaration(at, nullptr, path, depth);
    }

    /// Reads one declaration of members, or with `only`, a typedef that may declare that word.
    void add_declaration(std::size_t begin, const Word* only, const std::string& parent, std::size_t depth) {
        std::size_t body = npos;
        const Word* type = nullptr;
        bool is_union = false, is_pointer = false, has_declarator = false;
        for (std::size_t at = begin, end = end_of(begin); (at = past_attributes(at)) < end; ++at) {
            const Lexeme token = code_[at];
            is_union = is_union || token.is_word("union");
            is_pointer = token.symbol == '*' || (is_pointer && token.symbol != ',');
            if (token.symbol == '{') body = at;
            if (token.is_symbol("{[")) at = code_.closing(at);
            if (!token.is_identifier()) continue;
            const bool is_declarator = code_[past_attributes(at + 1)].is_symbol(";,[");
            if (!is_declarator) type = token.word;
            if (!is_declarator || (only != nullptr && token.word != only)) continue;
            has_declarator = true;
            std::string path = parent;
            if (only == nullptr) extend(path, {".", token.text()});
            for (std::size_t i = at + 1; !path.empty() && code_[i].symbol == '['; i = code_.closing(i) + 1)
                extend(path, {"[0]"});
            if (is_union || is_pointer || paths_.size() >= max_paths) continue;
            if (body != npos) add_body(body, path, depth + 1);
            if (body == npos && type != only) add_type(type, path, depth + 1);
        }
        // The members of a struct or union without a name belong to the enclosing one.
        if (!has_declarator && only == nullptr && body != npos) add_body(body, parent, depth + 1);
    }

    void extend(std::string& path, Pieces step) {
        append(path, step);
        if (!paths_.contains(path)) paths_.push_back(path);
    }

    const TokenRange code_;
    List<std::string> paths_;
};

}  // namespace detail
CLWRAP_IMPL_END
