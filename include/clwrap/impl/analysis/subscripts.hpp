#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "clwrap/impl/analysis/token_list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Guesses along which dimensions of its range a kernel walks through memory, from which ids its subscripts multiply:
/// `a[y * n + x]` runs along x, and `a[x * n + y]` along y. It follows variables and plain macros, but no calls. Only
/// speed may rest on the answer.
class Subscripts {
public:
    Subscripts(const TokenList& list, const TokenRange& function) : strides_of_(list.words.size()) {
        add_expanded(function, 0);
        tokens_ = whole(expanded_);
        read(0, tokens_.size, 0, 0);
    }

    /// See KernelFacts::dimensions_along_memory. A dimension counts if over a quarter of the subscripts need it.
    unsigned dimensions_along_memory() const noexcept {
        if (3 * across_rows_ <= along_rows_) return 1;
        return (3 * along_rows_ > across_rows_ ? 1U : 0U) | (plain_uses_[2] > plain_uses_[1] ? 4U : 2U);
    }

private:
    static constexpr std::size_t most_tokens = 20000, deepest = 16;
    static constexpr double loop_weight = 8;  // How many subscripts one counts as, for each loop around it.

    /// For the id of each dimension: 0 if a value does not hold it, and else 1 more than the number of its factors.
    struct Strides {
        unsigned of[3] = {};

        void add(const Strides& other, unsigned factors = 0) noexcept {
            for (std::size_t axis = 0; axis < 3; ++axis)
                of[axis] = (std::max)(of[axis], other.of[axis] == 0 ? 0 : other.of[axis] + factors);
        }
    };

    /// Puts in the first definition of each macro that takes no arguments.
    void add_expanded(const TokenRange& tokens, std::size_t depth) {
        for (std::size_t at = 0; at < tokens.size && ++tokens_seen_ < most_tokens; ++at) {
            if (tokens[at].is_macro() && tokens[at + 1].symbol != '(' && depth < deepest) {
                add_expanded(whole(tokens[at].word->definitions.front()), depth + 1);
            } else {
                expanded_.push_back(tokens[at]);
            }
        }
    }

    /// The first of `symbols` from `at` on that is outside brackets; `end` if there is none. A block ends a statement.
    std::size_t find_end(std::size_t at, std::size_t end, std::string_view symbols) const noexcept {
        for (; at < end && !tokens_[at].is_symbol(symbols); ++at) {
            if (tokens_[at].symbol == '{') return (std::min)(tokens_.closing(at), end);
            if (tokens_[at].is_symbol("([")) at = tokens_.closing(at);
        }
        return (std::min)(at, end);
    }

    /// Whether the token at `at` multiplies by what may be the length of a row, and so not by a number below 100.
    bool multiplies_by_row(std::size_t at) const noexcept {
        const Lexeme before = tokens_[at - 1];
        return (before.word != nullptr || before.is_symbol(")]")) && !is_small(before) && !is_small(tokens_[at + 1]);
    }
    static bool is_small(const Lexeme& token) noexcept {
        return token.kind == Lexeme::Kind::number && token.text().size() < 3;
    }

    void count(const Strides& index, std::size_t loops) noexcept {
        double weight = 1;
        while (loops-- != 0) weight *= loop_weight;
        const unsigned others = (std::max)(index.of[1], index.of[2]);
        if (index.of[0] > 1 && index.of[0] > others) {
            across_rows_ += weight;
        } else if (index.of[0] != 0 || others > 1) {
            along_rows_ += weight;
        }
        for (std::size_t axis = 1; axis < 3; ++axis) plain_uses_[axis] += index.of[axis] == 1 ? weight : 0;
    }

    /// Counts the subscripts from `at` to `end`, which lie in `loops` loops. Returns the ids in that text, taken as a
    /// sum of products.
    Strides read(std::size_t at, std::size_t end, std::size_t loops, std::size_t depth) {
        Strides sum, product;
        unsigned factors = 0;
        // Reads from after `at` to `last`, and moves there.
        const auto read_until = [&](std::size_t last, std::size_t further_loops = 0) {
            return read(std::exchange(at, last) + 1, last, loops + further_loops, depth + 1);
        };
        for (; at < end && depth < deepest; ++at) {
            const Lexeme token = tokens_[at];
            if (token.is_word("get_global_id") && tokens_[at + 2].is_word("0 1 2")) {
                product.of[tokens_[at + 2].text()[0] - '0'] = 1;
            } else if (token.is_word("for while do")) {
                read_until(find_end(at, end, ";"), 1);
            } else if (token.is_name() && tokens_[at + 1].symbol == '=' && tokens_[at + 2].symbol != '=') {
                strides_of_[token.word->index].add(read_until(find_end(at, end, ";,")));
            } else if (token.symbol == '[') {
                Strides index = tokens_[at - 1].is_name() ? strides_of_[tokens_[at - 1].word->index] : Strides();
                const Strides inside = read_until((std::min)(tokens_.closing(at), end));
                index.add(inside, tokens_[at + 1].symbol == '[' ? 1 : 0);
                count(index, loops);
            } else if (token.symbol == '(') {
                product.add(read_until((std::min)(tokens_.closing(at), end)));
            } else if (token.word != nullptr) {
                product.add(strides_of_[token.word->index]);
            } else if (token.symbol == '*') {
                factors += multiplies_by_row(at) ? 1U : 0U;
            } else {
                sum.add(std::exchange(product, {}), std::exchange(factors, 0));
            }
        }
        sum.add(product, factors);
        return sum;
    }

    Lexemes expanded_;
    TokenRange tokens_{};
    std::size_t tokens_seen_ = 0;
    List<Strides> strides_of_;  // For each word, as a variable.
    // Subscripts that groups which are wide in dimension 0 suit, and those that they do not.
    double along_rows_ = 0, across_rows_ = 0;
    double plain_uses_[3] = {};  // Of each id, without a factor.
};

}  // namespace detail
CLWRAP_IMPL_END
