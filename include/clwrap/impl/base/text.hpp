#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "clwrap/detail/pieces.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

CLWRAP_API void Piece::append_to(std::string& out) const {
    if (text_ != nullptr) {
        out.append(text_, static_cast<std::size_t>(value_));
    } else {
        out += signed_ ? std::to_string(static_cast<std::int64_t>(value_)) : std::to_string(value_);
    }
}

CLWRAP_DETAIL_NOINLINE inline void append(std::string& out, Pieces pieces) {
    for (const Piece& piece : pieces) piece.append_to(out);
}

CLWRAP_DETAIL_NOINLINE inline std::string join(Pieces pieces) {
    std::string out;
    append(out, pieces);
    return out;
}

/// Appends one item of a list, after `separator` unless it is the first.
CLWRAP_DETAIL_NOINLINE inline void append_item(std::string& list, const char* separator, Pieces item) {
    if (!list.empty()) list += separator;
    append(list, item);
}

/// `scaled` / 10^`decimals`, with a point in every locale.
inline std::string fixed_point(std::uint64_t scaled, std::size_t decimals) {
    std::string digits = join({scaled});
    if (digits.size() <= decimals) digits.insert(0, decimals + 1 - digits.size(), '0');
    return digits.insert(digits.size() - decimals, 1, '.');
}

inline std::string hexadecimal(std::uint64_t value, std::size_t digits) {
    std::string out(digits, '0');
    for (std::size_t i = digits; i-- > 0; value >>= 4) out[i] = "0123456789ABCDEF"[value & 15];
    return out;
}

constexpr std::size_t npos = std::string_view::npos;

constexpr bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) noexcept { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char lower(char c) noexcept { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_word_character(char c) noexcept {
    return is_digit(c) || c == '_' || (lower(c) >= 'a' && lower(c) <= 'z');
}

CLWRAP_DETAIL_NOINLINE inline bool contains(std::string_view text, std::string_view part) noexcept {
    return text.find(part) != npos;
}
CLWRAP_DETAIL_NOINLINE inline bool starts_with(std::string_view text, std::string_view start) noexcept {
    return text.substr(0, start.size()) == start;
}
CLWRAP_DETAIL_NOINLINE inline bool ends_with(std::string_view text, std::string_view end) noexcept {
    return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

inline std::string lowered(std::string_view text) {
    std::string out(text);
    for (char& c : out) c = lower(c);
    return out;
}

CLWRAP_DETAIL_NOINLINE inline std::string_view trimmed(std::string_view text) noexcept {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
}

/// Removes the text up to the first `separator` from `rest`, and the separator too, and returns that text.
CLWRAP_DETAIL_NOINLINE inline std::string_view take_until(std::string_view& rest, char separator) noexcept {
    const std::size_t end = rest.find(separator);
    const std::string_view head = rest.substr(0, end);
    rest.remove_prefix(end == npos ? rest.size() : end + 1);
    return head;
}

/// The letters, digits and underscores that `text` starts with.
CLWRAP_DETAIL_NOINLINE inline std::string_view leading_word(std::string_view text) noexcept {
    std::size_t length = 0;
    while (length < text.size() && is_word_character(text[length])) ++length;
    return text.substr(0, length);
}

/// Whether `word` is one of the space-separated `words`.
CLWRAP_DETAIL_NOINLINE inline bool has_word(std::string_view words, std::string_view word) noexcept {
    while (!words.empty()) {
        if (take_until(words, ' ') == word && !word.empty()) return true;
    }
    return false;
}

/// Reads `text` as a decimal number. False if it holds anything else, or overflows.
template <class Unsigned>
bool parse_number(std::string_view text, Unsigned& number) noexcept {
    number = 0;
    const char* const end = text.data() + text.size();
    const std::from_chars_result read = std::from_chars(text.data(), end, number);
    return read.ec == std::errc() && read.ptr == end;
}

/// FNV-1a. It finds damage and names files; it is no defence against a forger.
inline std::uint64_t checksum(std::string_view bytes) noexcept {
    std::uint64_t hash = 0xcbf29ce484222325;
    for (const char c : bytes) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
    return hash;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
