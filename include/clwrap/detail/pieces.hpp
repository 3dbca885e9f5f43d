#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Text or an integer. A list of these costs nothing until it is joined, and needs no stream or locale.
class Piece {
public:
    Piece(const char* text) noexcept : text_(text), value_(std::char_traits<char>::length(text)) {}
    Piece(std::string_view text) noexcept : text_(text.empty() ? "" : text.data()), value_(text.size()) {}
    Piece(const std::string& text) noexcept : text_(text.data()), value_(text.size()) {}
    template <class T, std::enable_if_t<std::is_integral_v<T> && (sizeof(T) > 1), int> = 0>
    Piece(T number) noexcept : value_(static_cast<std::uint64_t>(number)), signed_(std::is_signed_v<T>) {}

    void append_to(std::string& out) const;

private:
    const char* text_ = nullptr;
    std::uint64_t value_;
    bool signed_ = false;
};

using Pieces = std::initializer_list<Piece>;

/// Throws an ArgumentError, or prints it and aborts where exceptions are off.
[[noreturn]] void throw_argument_error(cl_int code, Pieces message);

}  // namespace detail
CLWRAP_NAMESPACE_END
