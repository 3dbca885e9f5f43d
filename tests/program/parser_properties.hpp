#pragma once

// What holds of each parser for any input. The seeded tests and the fuzzers share these; each returns what broke, or
// null.

#include <clwrap/clwrap.hpp>
#include <string>
#include <string_view>

namespace properties {

using namespace clwrap::detail;

inline const char* of_selector(std::string_view text) {
    Criteria criteria;
    if (const Failure failed = parse_criteria(text, "selector", criteria))
        return contains(failed->error().what(), "selector '") ? nullptr : "the message lacks its subject";
    std::string parts[3];
    for (const Criterion& criterion : criteria) {
        if (criterion.kind == Criterion::Kind::type)
            parts[0] = device_type_name(static_cast<clwrap::DeviceType>(criterion.number));
        if (criterion.kind == Criterion::Kind::text) parts[1] = criterion.text;
        if (criterion.kind == Criterion::Kind::index) parts[2] = join({criterion.number});
    }
    Criteria again;
    if (parse_criteria(join({parts[0], ":", parts[1], ":", parts[2]}), "selector", again) ||
        again.size() != criteria.size())
        return "its full form reads differently";
    for (std::size_t i = 0; i < again.size(); ++i) {
        if (describe(again[i]) != describe(criteria[i])) return "its full form reads differently";
    }
    return nullptr;
}

inline const char* of_decoding(std::string_view bytes) {
    const std::string clean = valid_utf8(bytes);
    if (valid_utf8(clean) != clean) return "valid UTF-8 was changed";
    std::string text, again;
    if (decode_source(bytes, text) != nullptr) return nullptr;
    if (text.find_first_of(std::string_view("\r\0", 2)) != npos || starts_with(text, "\xEF\xBB\xBF"))
        return "a CR, a NUL or a mark is left";
    if (!text.empty() && text.back() != '\n') return "the last line is open";
    const bool looks_wide = starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF");
    return looks_wide || (decode_source(text, again) == nullptr && again == text) ? nullptr : "decoding twice differs";
}

inline const char* of_scanner(std::string_view bytes) {
    std::string text;
    if (decode_source(bytes, text) != nullptr) return nullptr;
    std::size_t previous_end = 0;
    Scan scan;
    scan.read(text);
    for (const Directive& directive : scan.directives) {
        if (directive.begin < previous_end || directive.end <= directive.begin || directive.end > text.size())
            return "directives overlap";
        if (directive.end < text.size() && text[directive.end] != '\n') return "a directive does not end its line";
        std::size_t line = 1;
        for (std::size_t i = 0; i < directive.begin; ++i) line += text[i] == '\n' ? 1U : 0U;
        if (line != directive.line) return "a directive has the wrong line";
        previous_end = directive.end;
    }
    return nullptr;
}

inline const char* of_analysis(std::string_view bytes) {
    List<std::string> texts(1);
    if (decode_source(bytes, texts[0]) != nullptr) return nullptr;
    const SourceAnalysis analysis(texts);
    if (analysis.judge("k").dimensions_along_memory == 0) return "memory is walked along no dimension";
    const BuiltInCalls calls(&analysis, "k");
    if ((calls.dimensions_surely_asked & ~calls.dimensions_maybe_asked) != 0)
        return "a dimension is sure, but not possible";
    List<std::string> earlier(1);
    for (const std::string& path : MemberFinder::find(analysis.list, "k")) {
        if (!earlier.contains(path.substr(0, path.find_last_of(".[")))) return "a member comes before its parent";
        earlier.push_back(path);
    }
    return nullptr;
}

inline const char* of_log(std::string_view log) {
    PastedText flat;
    flat.continue_at({"a.cl", 1});
    std::vector<clwrap::Diagnostic> diagnostics;
    parse_log(log, flat, diagnostics);
    std::size_t lines = 1;
    for (const char c : log) lines += c == '\n' ? 1U : 0U;
    for (const clwrap::Diagnostic& diagnostic : diagnostics) {
        if (diagnostic.file.empty() || contains(diagnostic.message, "\n") || !contains(log, diagnostic.message))
            return "a diagnostic is not from one line of the log";
    }
    return diagnostics.size() <= lines ? nullptr : "there are more diagnostics than lines";
}

}  // namespace properties
