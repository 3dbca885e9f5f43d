#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/source/name_table.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// Only the compiler knows its predefined macros, so clwrap evaluates no conditional. Where the right text depends on
// one, a question goes in its place: an #error that names the site. If the build runs into it, the answer is noted and
// the text is made again. So a wrong guess costs time, never meaning.

constexpr std::string_view question_prefix = "clwrap_site_";

/// The sites that the compiler has reached in earlier passes.
class Answers {
public:
    bool empty() const noexcept { return texts_.empty(); }
    /// What the site's macro expanded to, which is empty for other questions; null if it was not reached.
    const std::string* find(std::string_view site) const noexcept {
        return indices_.get(site) == 0 ? nullptr : &texts_[indices_.get(site) - 1];
    }
    void add(std::string_view site, std::string_view text) {
        texts_.emplace_back(std::string(text));
        indices_[site] = texts_.size();
    }

private:
    NameTable indices_;
    std::vector<std::string> texts_;
};

/// The nested branches of conditionals that the compiler might skip. What a branch did is certain while it is open.
class Branches {
public:
    Branches() {
        open();
        confirm();
    }

    void open() {
        open_.push_back(states_.size());
        states_ += doubtful;
    }
    void close() noexcept {
        states_[current()] = closed;
        open_.pop_back();
    }
    /// Notes that the compiler takes the innermost branch.
    void confirm() noexcept { states_[current()] = confirmed; }

    /// The number of the innermost branch; never 0.
    std::size_t current() const noexcept { return open_.back(); }
    bool is_open(std::size_t branch) const noexcept { return states_[branch] != closed; }
    bool is_confirmed() const noexcept { return states_[current()] == confirmed; }
    bool in_doubt() const noexcept { return open_.size() > 1; }

private:
    static constexpr char closed = 0, doubtful = 1, confirmed = 2;

    std::string states_ = std::string(1, closed);
    std::vector<std::size_t> open_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
