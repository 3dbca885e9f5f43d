#pragma once

#include <cstddef>

#include "clwrap/impl/base/text.hpp"
#include "clwrap/impl/base/unicode.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Characters that word processors, web pages and terminals put into code.
struct SuspiciousRange {
    char32_t first, last;
    bool invisible;
    const char* name;
};

/// Null for a character that is not suspicious.
inline const SuspiciousRange* suspicious_range(char32_t point) noexcept {
    static constexpr SuspiciousRange known[] = {
        {0x001B, 0x001B, false, "a terminal's escape character"},
        {0x00A0, 0x00A0, true, "a no-break space"},
        {0x00AD, 0x00AD, true, "a soft hyphen"},
        {0x00D7, 0x00D7, false, "a multiplication sign"},
        {0x037E, 0x037E, false, "a Greek question mark"},
        {0x2000, 0x200A, true, "a typographic space"},
        {0x200B, 0x200F, true, "a zero-width character"},
        {0x2010, 0x2015, false, "a typographic dash"},
        {0x2018, 0x201F, false, "a curly quote"},
        {0x2026, 0x2026, false, "an ellipsis"},
        {0x202F, 0x202F, true, "a narrow no-break space"},
        {0x2060, 0x2060, true, "a word joiner"},
        {0x2212, 0x2212, false, "a typographic minus"},
        {0x3000, 0x3000, true, "an ideographic space"},
        {0xFEFF, 0xFEFF, true, "a byte-order mark"},
        {0xFF01, 0xFF5E, false, "a full-width character"},
    };
    for (const SuspiciousRange& range : known) {
        if (point >= range.first && point <= range.last) return &range;
    }
    return nullptr;
}

/// Such a character outside comments and literals.
struct SuspiciousCharacter {
    std::size_t offset, line;
    Character character;

    const SuspiciousRange& range() const noexcept { return *suspicious_range(character.point); }
    std::string description() const { return join({"U+", hexadecimal(character.point, 4), ", ", range().name}); }
};

}  // namespace detail
CLWRAP_IMPL_END
