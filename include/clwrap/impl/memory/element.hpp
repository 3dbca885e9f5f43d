#pragma once

#include <cstddef>
#include <iterator>
#include <string>
#include <string_view>

#include "clwrap/detail/element.hpp"
#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

CLWRAP_API std::string Element::name() const {
    if (!is_built_in()) return scalar == Scalar::untyped ? "bytes" : join({"a struct of ", size, " bytes"});
    const char* const base = scalar_names[static_cast<int>(scalar)];
    if (composite && (width == 0 || (width & (width - 1)) != 0)) return join({base, "[", size / size_of(scalar), "]"});
    return width == 1 ? base : join({base, int{width}});
}

/// The built-in number or vector type called `name`; untyped if there is none.
inline Element built_in_named(std::string_view name) noexcept {
    for (std::size_t i = 0; i < std::size(scalar_names); ++i) {
        if (name.empty() || name[0] != scalar_names[i][0] || !starts_with(name, scalar_names[i])) continue;
        const std::string_view suffix = name.substr(std::char_traits<char>::length(scalar_names[i]));
        std::size_t width = 1;
        if (suffix.empty() || (has_word("2 3 4 8 16", suffix) && parse_number(suffix, width)))
            return built_in(static_cast<Scalar>(i), width);
    }
    return {};
}

}  // namespace detail
CLWRAP_IMPL_END
