#pragma once

#include <string>
#include <utility>
#include <vector>

#include "clwrap/impl/base/failure.hpp"
#include "clwrap/impl/program/build_log.hpp"
#include "clwrap/impl/source/paster.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A failure that clwrap found before the driver saw the source. Its first line may be a diagnostic.
inline Failure source_failure(const std::string& problem) {
    const Ref<BuildReport> report = new BuildReport;
    report->log = problem;
    std::string_view rest = problem;
    Diagnostic diagnostic;
    if (parse_diagnostic(take_until(rest, '\n'), diagnostic)) report->diagnostics.push_back(std::move(diagnostic));
    return make_error(Internals::make<BuildError>(CL_BUILD_PROGRAM_FAILURE, problem, report.get()));
}

/// Names the suspicious characters on a line that the compiler complains of, in place of its own guess at the cause.
inline void blame_suspicious_characters(std::vector<Diagnostic>& diagnostics, const SourceFiles& files) {
    for (Diagnostic& diagnostic : diagnostics) {
        const SourceFile* const file = files.named(diagnostic.file);
        if (file == nullptr || diagnostic.severity == Severity::warning) continue;
        for (const SuspiciousCharacter& found : file->scan.suspicious) {
            if (found.line != diagnostic.line) continue;
            diagnostic.column = found.offset - (file->text.rfind('\n', found.offset) + 1) + 1;
            diagnostic.message = join({found.code(), ", ", found.range().name,
                                       ", cannot stand in code; type the plain character (", diagnostic.message, ")"});
            break;
        }
    }
}

/// A suspicious character in a macro's body fails where the macro is used, and PoCL leaves out the note that leads back
/// to it.
inline void mention_suspicious_characters(std::string& message, const SourceFiles& files) {
    for (std::size_t i = 0; i < files.size(); ++i) {
        for (const SuspiciousCharacter& found : files[i].scan.suspicious) {
            if (contains(message, found.code())) continue;
            append(message, {"\n", files[i].name, ":", found.line, " also holds ", found.code(), ", ",
                             found.range().name, ", outside a comment"});
        }
    }
}

/// Projects wrap kernel files in `R"(` and `)"`, so that C++ can include them as a string.
inline void mention_raw_strings(std::string& message, const SourceFiles& files) {
    for (std::size_t i = 0; i < files.size(); ++i) {
        std::size_t number = 1;
        for (std::string_view rest = files[i].text; !rest.empty(); ++number) {
            const std::string_view line = trimmed(take_until(rest, '\n'));
            if (!starts_with(line, "R\"") || !contains(line, "(")) continue;
            return append(message,
                          {"\n", files[i].name, ":", number, " starts a raw string of C++, which is no OpenCL C; ",
                           "take off its R\"( and )\", or #include the file in C++ and pass that string"});
        }
    }
}

inline void append_diagnostic(std::string& message, const Diagnostic& diagnostic, const SourceFiles* files) {
    constexpr std::size_t widest = 200;
    append(message, {"\n", diagnostic.to_string()});
    const SourceFile* const file = files != nullptr ? files->named(diagnostic.file) : nullptr;
    std::string_view line = file != nullptr ? file->line(diagnostic.line) : std::string_view();
    if (trimmed(line).empty()) return;
    const std::size_t column = diagnostic.column == 0 ? 0 : diagnostic.column - 1;
    const std::size_t skipped = column > widest / 2 && column <= line.size() ? column - widest / 2 : 0;
    line = line.substr(skipped, widest);
    std::string shown = valid_utf8(line);
    for (char& c : shown) c = c == '\x1B' ? ' ' : c;
    append(message, {"\n    ", shown, "\n    "});
    for (const char c : line.substr(0, column - skipped))
        message.append((c & 0xC0) == 0x80 ? 0 : 1, c == '\t' ? c : ' ');
    message += '^';
}

/// Adds one device's part to the message of a failed build: its diagnostics, or without an error among them, its log.
inline void append_device_failure(std::string& message, std::string_view log, std::vector<Diagnostic>& diagnostics,
                                  const SourceFiles* files) {
    constexpr std::size_t most_shown = 40;
    if (files != nullptr) blame_suspicious_characters(diagnostics, *files);
    std::size_t errors = 0;
    for (const Diagnostic& diagnostic : diagnostics) errors += diagnostic.severity == Severity::error ? 1 : 0;
    if (errors == 0) return append(message, {log.empty() ? "" : "\n", log});
    std::size_t shown = 0;
    for (const Diagnostic& diagnostic : diagnostics) {
        const bool wanted = diagnostic.severity == Severity::error || diagnostics.size() <= most_shown;
        if (wanted && ++shown <= most_shown) append_diagnostic(message, diagnostic, files);
    }
}

}  // namespace detail
CLWRAP_IMPL_END
