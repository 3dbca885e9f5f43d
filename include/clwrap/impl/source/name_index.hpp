#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// From names to positions in a vector. Every table of names uses this one type, since each further instantiation of
/// std::map would cost every user compile time.
using NameIndex = std::map<std::string, std::size_t, std::less<>>;

/// The position of `name`, or npos.
inline std::size_t position_of(const NameIndex& index, std::string_view name) {
    const auto found = index.find(name);
    return found == index.end() ? npos : found->second;
}

inline void set_position(NameIndex& index, std::string_view name, std::size_t position) {
    index[std::string(name)] = position;
}

}  // namespace detail
CLWRAP_IMPL_END
