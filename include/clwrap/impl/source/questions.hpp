#pragma once

#include <cstddef>
#include <string_view>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// Only the compiler knows its predefined macros, so clwrap evaluates no conditional. Where the right text depends on
// one, a question goes in its place: an #error that names that place, its "site". If the build stops there, the site is
// noted as reached and the text is made again. So a wrong guess costs a pass through the compiler, but cannot change
// what the program means.

constexpr std::string_view question_prefix = "clwrap_site_";

/// `reached` has a line for each site that the compiler has reached in earlier passes: the site, a space, and what its
/// macro expanded to if that was the question. This finds the line of `site`, and is empty if there is none.
inline std::string_view report_of(std::string_view site, std::string_view reached) noexcept {
    while (!reached.empty()) {
        const std::string_view line = take_until(reached, '\n');
        if (line.substr(0, line.find(' ')) == site) return line;
    }
    return {};
}

/// The nested branches of conditionals that the compiler might skip, numbered in the order in which they open. If the
/// compiler reaches some text, it has also been through what came before in every branch that is still open.
class Branches {
public:
    Branches() { open_.push_back({0, true}); }

    void open() { open_.push_back({++last_number_, false}); }
    void close() noexcept { open_.pop_back(); }
    /// Notes that the compiler takes the innermost branch.
    void confirm() noexcept { open_.back().confirmed = true; }

    std::size_t current() const noexcept { return open_.back().number; }
    bool is_open(std::size_t number) const noexcept {
        for (const Branch& branch : open_) {
            if (branch.number >= number) return branch.number == number;
        }
        return false;
    }
    bool is_confirmed() const noexcept { return open_.back().confirmed; }
    bool in_doubt() const noexcept { return open_.size() > 1; }

private:
    struct Branch {
        std::size_t number;
        bool confirmed;
    };

    List<Branch> open_;  // The first stands for the text outside every conditional.
    std::size_t last_number_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
