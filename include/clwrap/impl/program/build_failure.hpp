#pragma once

#include <string>
#include <utility>
#include <vector>

#include "clwrap/impl/program/build_log.hpp"
#include "clwrap/impl/program/driver_build.hpp"
#include "clwrap/impl/program/languages.hpp"
#include "clwrap/impl/source/paster.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A failure that clwrap found before the driver saw the source. Its first line may be a diagnostic.
inline Failure source_failure(const std::string& problem) {
    const Ref<BuildReport> report = new BuildReport;
    report->log = problem;
    parse_log(std::string_view(problem).substr(0, problem.find('\n')), {}, report->diagnostics);
    return make_error(Internals::make<BuildError>(CL_BUILD_PROGRAM_FAILURE, problem, report.get()));
}

/// Names a suspicious character on the line that the compiler complains of, in place of its own guess at the cause.
inline void blame_suspicious_character(Diagnostic& diagnostic, const SourceFile& file) {
    for (const SuspiciousCharacter& found : file.scan.suspicious) {
        if (found.line != diagnostic.line || diagnostic.severity == Severity::warning) continue;
        diagnostic.column = found.offset - (file.text.rfind('\n', found.offset) + 1) + 1;
        diagnostic.message =
            join({found.description(), ", cannot stand in code; type the plain character (", diagnostic.message, ")"});
        return;
    }
}

/// Shows the line of `text` that `diagnostic` is about, with a mark under its column.
inline void show_line(std::string& message, const Diagnostic& diagnostic, std::string_view text) {
    constexpr std::size_t widest = 200;
    for (std::size_t number = 1; number < diagnostic.line && !text.empty(); ++number) take_until(text, '\n');
    std::string_view line = take_until(text, '\n');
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
inline void append_device_failure(std::string& message, std::string_view log, span<Diagnostic> diagnostics,
                                  const SourceFiles* files) {
    constexpr std::size_t most_shown = 40;
    bool has_error = false;
    for (const Diagnostic& diagnostic : diagnostics) has_error = has_error || diagnostic.severity == Severity::error;
    if (!has_error) return append(message, {log.empty() ? "" : "\n", log});
    std::size_t shown = 0;
    for (Diagnostic& diagnostic : diagnostics) {
        const SourceFile* const file = files != nullptr ? files->named(diagnostic.file) : nullptr;
        if (file != nullptr) blame_suspicious_character(diagnostic, *file);
        if ((diagnostic.severity != Severity::error && diagnostics.size() > most_shown) || ++shown > most_shown)
            continue;
        append(message, {"\n", diagnostic.to_string()});
        if (file != nullptr) show_line(message, diagnostic, file->text);
    }
}

/// The logs of all devices, each under its device's name if there are several. With `message`, explains the failure.
inline Ref<BuildReport> read_report(const ContextState& context, const DriverBuild& build, const PastedSource& source,
                                    std::string* message = nullptr) {
    Ref<BuildReport> report = new BuildReport;
    const bool are_several = context.devices.size() > 1;
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        const DeviceState& device = context.device(i);
        const std::size_t first = report->diagnostics.size();
        const std::string log = parse_log(build.log(device), source.pasted, report->diagnostics);
        if (!log.empty()) append_item(report->log, "\n", {are_several ? join({"on '", device.name, "':\n"}) : "", log});
        if (message == nullptr) continue;
        if (are_several && build.program && (!log.empty() || !build.has_succeeded_for(device)))
            append(*message, {"\non '", device.name, "':"});
        append_device_failure(*message, log, {report->diagnostics.data() + first, report->diagnostics.size() - first},
                              source.files);
    }
    return report;
}

/// Mentions what in `file` may be the true cause of a failure.
inline void mention_likely_causes(std::string& message, const SourceFile& file) {
    // A suspicious character in a macro's body fails where the macro is used, and PoCL leaves out the note that leads
    // back to it.
    for (const SuspiciousCharacter& found : file.scan.suspicious) {
        if (!contains(message, found.description()))
            append(message,
                   {"\n", file.name, ":", found.line, " also holds ", found.description(), ", outside a comment"});
    }
    // Projects wrap kernel files in `R"(` and `)"`, so that C++ can include them as a string.
    std::size_t number = 1;
    for (std::string_view rest = file.text; !rest.empty(); ++number) {
        const std::string_view line = trimmed(take_until(rest, '\n'));
        if (starts_with(line, "R\"") && contains(line, "(") && !contains(message, "a raw string of C++"))
            append(message, {"\n", file.name, ":", number, " starts a raw string of C++, which is no OpenCL C; ",
                             "take off its R\"( and )\", or #include the file in C++ and pass that string"});
    }
}

/// The name that a line of a log calls unknown, whether a compiler quotes it or a linker gives it mangled; else empty.
inline std::string_view unknown_name_in(std::string_view line) {
    bool complains = false;
    for (const char* words : {"undeclared", "implicit declaration", "unknown type", "requires", "not allowed",
                              "nresolved", "undefined", "find symbol"})
        complains = complains || contains(line, words);
    if (!complains) return {};
    if (contains(line, "_Z")) {
        const std::string_view mangled = line.substr(line.find("_Z") + 2),
                               digits = mangled.substr(0, mangled.find_first_not_of("0123456789"));
        std::size_t length = 0;
        return parse_number(digits, length) ? mangled.substr(digits.size(), length) : "";
    }
    take_until(line, '\'');
    return leading_word(starts_with(line, "__private ") ? line.substr(10) : line);
}

/// Explains the first unknown name that a device would know in a newer language, or with a further feature.
inline void mention_missing_built_ins(std::string& message, const ContextState& context, std::string_view log,
                                      std::string_view flags) {
    while (!log.empty()) {
        const std::string_view name = unknown_name_in(take_until(log, '\n'));
        for (std::size_t i = 0; !name.empty() && i < context.devices.size(); ++i) {
            const std::string reason = why_unknown(name, context.device(i), flags);
            if (!reason.empty()) return append(message, {"\n", reason});
        }
    }
}

inline Failure build_failure(ContextState& context, const DriverBuild& build, const PastedSource& source, Pieces doing,
                             std::string_view flags) {
    std::string message = join(doing);
    if (context.devices.size() == 1) append(message, {" for '", context.device().name, "'"});
    if (!trimmed(flags).empty()) append(message, {" with the options '", trimmed(flags), "'"});
    append(message, {" failed: ", error_message(build.code)});
    const Ref<BuildReport> report = read_report(context, build, source, &message);
    if (source.files != nullptr) {
        for (const std::string& missing : source.missing) {
            const std::string_view name = header_name(missing);
            if (contains(report->log, join({"'", name.substr(1, name.size() - 2), "'"})))
                append(message, {"\n", missing});
        }
        for (const Ref<SourceFile>& file : source.files->all) mention_likely_causes(message, *file);
        const std::string comma = decimal_comma_in(source.pasted.text());
        if (!comma.empty()) append(message, {"\n", comma});
        mention_missing_built_ins(message, context, report->log, flags);
        const std::string_view last = source.files->roots.empty() ? "" : trimmed(source.files->roots.back()->text);
        if (ends_with(last, ".cl") && !contains(last, "\n"))
            append(message, {"\nto build a file, write Source::file(\"", last, "\")"});
    }
    context.log.write(LogLevel::warning, {message});
    return make_error(Internals::make<BuildError>(build.code, message, report.get()));
}

}  // namespace detail
CLWRAP_IMPL_END
