#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "clwrap/detail/config.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline void append_utf8(std::string& out, char32_t point) {
    const unsigned extra = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    constexpr unsigned lead[] = {0x00, 0xC0, 0xE0, 0xF0};
    out += static_cast<char>(lead[extra] | (point >> (6 * extra)));
    for (unsigned i = extra; i-- > 0;) out += static_cast<char>(0x80 | ((point >> (6 * i)) & 0x3F));
}

struct Character {
    char32_t point;
    std::size_t bytes;
};

/// The character that non-empty `text` starts with. A byte that is not UTF-8 counts as Windows-1252.
inline Character first_character(std::string_view text) noexcept {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return {lead, 1};
    constexpr char16_t punctuation[] = {0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014};
    const Character single{lead >= 0x91 && lead <= 0x97 ? char32_t{punctuation[lead - 0x91]} : char32_t{lead}, 1};
    const std::size_t bytes = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
    if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return single;
    char32_t point = lead & (0xFFU >> (bytes + 1));
    for (std::size_t i = 1; i < bytes; ++i) {
        const auto next = static_cast<unsigned char>(text[i]);
        if ((next & 0xC0) != 0x80) return single;
        point = point << 6 | (next & 0x3FU);
    }
    constexpr char32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const bool valid = point >= smallest[bytes] && point <= 0x10FFFF && (point < 0xD800 || point > 0xDFFF);
    return valid ? Character{point, bytes} : single;
}

inline std::string valid_utf8(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const Character next = first_character(text);
        append_utf8(out, next.point);
        text.remove_prefix(next.bytes);
    }
    return out;
}

}  // namespace detail
CLWRAP_IMPL_END
