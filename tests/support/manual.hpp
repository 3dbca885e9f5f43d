#pragma once

#include "support/support.hpp"

/// Whether `text` is `pattern`, where each "…" stands for anything.
inline bool matches_pattern(std::string_view text, std::string_view pattern) {
    constexpr std::string_view gap = "\xE2\x80\xA6";
    const std::size_t at = pattern.find(gap);
    if (at == std::string_view::npos) return text == pattern;
    if (text.substr(0, at) != pattern.substr(0, at)) return false;
    for (std::size_t skip = at; skip <= text.size(); ++skip) {
        if (matches_pattern(text.substr(skip), pattern.substr(at + gap.size()))) return true;
    }
    return false;
}

/// Checks `message` against the one that a page of the manual shows under `title`.
inline void check_against_page(const std::string& page, const std::string& title, const std::string& message) {
    const std::string manual = read_file(CLWRAP_SOURCE_DIR "/docs/" + page);
    const std::string heading = "### " + title + "\n";
    INFO(heading << message);
    const std::size_t section = manual.find(heading);
    REQUIRE(section != std::string::npos);
    const std::size_t start = manual.find("```text\n", section);
    REQUIRE(start < manual.find("\n#", section));
    CHECK(matches_pattern(message, manual.substr(start + 8, manual.find("\n```", start) - start - 8)));
}

/// Checks `message` against the one under the heading that has the running test's name, in docs/errors.md or else in
/// tests/mistakes/messages.md.
inline void check_against_manual(const std::string& message) {
    const std::string title = Catch::getResultCapture().getCurrentTestName();
    const bool is_in_manual =
        read_file(CLWRAP_SOURCE_DIR "/docs/errors.md").find("### " + title + "\n") != std::string::npos;
    check_against_page(is_in_manual ? "errors.md" : "../tests/mistakes/messages.md", title, message);
}
