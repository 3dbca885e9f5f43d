#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/base/text.hpp"
#include "clwrap/impl/base/unicode.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Converts UTF-16 or UTF-32 to UTF-8. False if it is cut short or malformed. The standard library's conversions are
/// deprecated, or report malformed text only by throwing, which would end a program that has no exceptions.
inline bool decode_wide(std::string_view bytes, std::size_t width, bool big_endian, std::string& text) {
    const auto unit = [&](std::size_t at) {
        char32_t value = 0;
        for (std::size_t i = 0; i < width; ++i)
            value = value << 8 | static_cast<unsigned char>(bytes[at + (big_endian ? i : width - 1 - i)]);
        return value;
    };
    if (bytes.size() % width != 0) return false;
    for (std::size_t at = width; at < bytes.size(); at += width) {
        char32_t point = unit(at);
        if (width == 2 && point >> 10 == 0x36 && at + 2 < bytes.size() && unit(at + 2) >> 10 == 0x37) {
            at += 2;
            point = 0x10000 + ((point & 0x3FF) << 10) + (unit(at) & 0x3FF);
        }
        if (point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF)) return false;
        append_utf8(text, point);
    }
    return true;
}

/// Turns a file as an editor saved it into text without a byte-order mark, whose lines all end in LF.
/// Single-byte encodings pass unchanged, so that string literals keep their bytes. Returns the problem, or null.
inline const char* decode_source(std::string_view bytes, std::string& text) {
    using namespace std::string_view_literals;
    std::string wide;
    const bool utf32 = starts_with(bytes, "\xFF\xFE\0\0"sv) || starts_with(bytes, "\0\0\xFE\xFF"sv);
    if (utf32 || starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF")) {
        if (!decode_wide(bytes, utf32 ? 4 : 2, bytes[0] != '\xFF', wide))
            return "starts as UTF-16 or UTF-32, but is cut short or damaged";
        bytes = wide;
    }
    while (starts_with(bytes, "\xEF\xBB\xBF")) bytes.remove_prefix(3);
    // Text from a C array ends in a NUL, and text from DOS in Ctrl-Z.
    while (!bytes.empty() && (bytes.back() == '\0' || bytes.back() == '\x1A')) bytes.remove_suffix(1);
    if (bytes.find('\0') != npos)
        return "holds NUL bytes, so it is not text, or is UTF-16 without a byte-order mark; save it as UTF-8";

    text.clear();
    text.reserve(bytes.size() + 1);
    for (std::size_t end = bytes.find('\r'); end != npos; end = bytes.find('\r')) {
        text.append(bytes.data(), end) += '\n';
        bytes.remove_prefix(end + (starts_with(bytes.substr(end), "\r\r\n") ? 3
                                   : starts_with(bytes.substr(end), "\r\n") ? 2
                                                                            : 1));
    }
    text.append(bytes);
    if (!text.empty() && text.back() != '\n') text += '\n';
    return nullptr;
}

}  // namespace detail
CLWRAP_IMPL_END
