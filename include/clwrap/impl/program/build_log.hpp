#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/source/pasted_text.hpp"
#include "clwrap/program.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API std::string Diagnostic::to_string() const {
    constexpr const char* names[] = {"note", "warning", "error"};
    return detail::join({file, ":", line, ":", column, ": ", names[static_cast<int>(severity)], ": ", message});
}

namespace detail {

struct BuildReport final : Counted {
    std::string log;
    std::vector<Diagnostic> diagnostics;
};

/// Removes a leading "error: " or its kin. False if there is none.
inline bool take_severity(std::string_view& text, Severity& severity) noexcept {
    std::string_view rest = text;
    const std::string_view word = take_until(rest, ':');
    const bool error = word == "error" || word == "fatal error";
    if (word.size() == text.size() || (!error && !has_word("warning note remark", word))) return false;
    severity = error ? Severity::error : word == "warning" ? Severity::warning : Severity::note;
    text = trimmed(rest);
    return true;
}

/// Removes a leading ":123". False if there is none.
inline bool take_position(std::string_view& text, std::size_t& number) noexcept {
    const std::string_view digits = starts_with(text, ":") ? leading_word(text.substr(1)) : std::string_view();
    std::size_t value = 0;
    if (!parse_number(digits, value)) return false;
    number = value;
    text.remove_prefix(1 + digits.size());
    return true;
}

/// Reads `FILE:7:18: error: text`, or PoCL's `error: FILE:7:18 <Spelling=...>: text`. A name may hold colons itself.
inline bool parse_diagnostic(std::string_view line, Diagnostic& diagnostic) {
    const bool severity_first = take_severity(line, diagnostic.severity);
    for (std::size_t colon = line.find(':', 1); colon != npos; colon = line.find(':', colon + 1)) {
        std::string_view rest = line.substr(colon);
        diagnostic.column = 0;
        if (!take_position(rest, diagnostic.line)) continue;
        take_position(rest, diagnostic.column);
        if (starts_with(rest, " <Spelling=") && contains(rest, ">: ")) rest.remove_prefix(rest.find(">: ") + 1);
        if (!starts_with(rest, ": ")) continue;
        rest.remove_prefix(2);
        if (!severity_first && !take_severity(rest, diagnostic.severity)) continue;
        diagnostic.file = line.substr(0, colon);
        diagnostic.message = trimmed(rest);
        return true;
    }
    return false;
}

/// Adds the diagnostics of a driver's log to `diagnostics`, and returns the log with the user's own locations.
inline std::string parse_log(std::string_view log, const PastedText& pasted, std::vector<Diagnostic>& diagnostics) {
    std::string translated;
    while (!log.empty()) {
        const std::string_view line = take_until(log, '\n');
        Diagnostic diagnostic;
        if (!parse_diagnostic(line, diagnostic)) {
            append(translated, {line, "\n"});
            continue;
        }
        const Location location = pasted.translate({diagnostic.file, diagnostic.line});
        diagnostic.line = location.line;
        diagnostic.file = std::string(location.file);
        append(translated, {diagnostic.to_string(), "\n"});
        diagnostics.push_back(std::move(diagnostic));
    }
    return std::string(trimmed(translated));
}

}  // namespace detail

CLWRAP_API BuildError::BuildError(cl_int code, const std::string& message, detail::BuildReport* report)
    : Error(code, message), report_(report) {}
CLWRAP_API const std::string& BuildError::log() const noexcept { return report_->log; }
CLWRAP_API const std::vector<Diagnostic>& BuildError::diagnostics() const noexcept { return report_->diagnostics; }

CLWRAP_IMPL_END
