#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/error.hpp"
#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/source/scanner.hpp"
#include "clwrap/program.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Defines `name`, or with a null `value` undefines it. A later line for the same macro replaces the earlier one.
inline void set_macro(BuildSettings& settings, std::string_view name, const std::string_view* value) {
    const std::string_view word = leading_word(name);
    const std::string_view parameters = name.substr(word.size());
    bool valid = !word.empty() && !is_digit(word[0]) &&
                 (parameters.empty() || (value != nullptr && parameters[0] == '(' && parameters.back() == ')'));
    for (std::size_t i = 1; i + 1 < parameters.size(); ++i)
        valid = valid && (is_word_character(parameters[i]) || contains(", .", parameters.substr(i, 1)));
    if (!valid) throw_argument_error(CL_INVALID_BUILD_OPTIONS, {"'", name, "' is not a name for a define"});

    const std::string line =
        value != nullptr ? join({"#define ", name, " ", *value, "\n"}) : join({"#undef ", name, "\n"});
    Scan scan;
    scan.read(line);
    if (line.find_first_of(std::string_view("\r\n\0", 3)) != line.size() - 1 || scan.directives[0].last_line != 1) {
        throw_argument_error(
            CL_INVALID_BUILD_OPTIONS,
            {"the value of the define '", name,
             "' must stay on its line: no line break, open comment or last backslash. Put longer code in header()"});
    }
    for (std::string& other : settings.macro_lines) {
        if (leading_word(std::string_view(other).substr(other.find(' ') + 1)) != word) continue;
        other = line;
        return;
    }
    settings.macro_lines.push_back(line);
}

/// The next word of a command line. Double quotes group, and `\"` is a quote itself.
inline std::string take_option(std::string_view& rest) {
    rest = trimmed(rest);
    std::string word;
    bool quoted = false;
    for (; !rest.empty() && (quoted || !is_blank(rest[0])); rest.remove_prefix(1)) {
        const bool escaped = starts_with(rest, "\\\"");
        if (escaped) rest.remove_prefix(1);
        if (rest[0] == '"' && !escaped) {
            quoted = !quoted;
        } else {
            word += rest[0];
        }
    }
    if (quoted || word.find('\0') != npos)
        throw_argument_error(CL_INVALID_BUILD_OPTIONS,
                             {"the build option '", word.c_str(), "' has an open quote or a NUL"});
    return word;
}

}  // namespace detail

CLWRAP_API BuildOptions& BuildOptions::define(std::string_view name) { return define_code(name, "1"); }

/// Without a cast, so that it also works in `#if`. Types narrower than int become int, as in any expression.
CLWRAP_API BuildOptions& BuildOptions::define_integer(std::string_view name, std::uint64_t bits, bool is_signed,
                                                      std::size_t size) {
    const char* const suffix = size < 4 ? "" : size == 4 ? (is_signed ? "" : "U") : (is_signed ? "L" : "UL");
    if (!is_signed || bits >> 63 == 0) return define_code(name, detail::join({bits, suffix}));
    const std::uint64_t magnitude = 0 - bits;
    // The magnitude of the lowest value does not fit its own type.
    const bool is_lowest = size >= 4 && magnitude == std::uint64_t{1} << (8 * size - 1);
    return define_code(name,
                       detail::join({"(-", is_lowest ? magnitude - 1 : magnitude, suffix, is_lowest ? " - 1)" : ")"}));
}

/// As a hexadecimal literal, which is exact in every locale. A float is exact as a double, so this serves both.
CLWRAP_API BuildOptions& BuildOptions::define_floating(std::string_view name, double value, bool single) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    const bool negative = bits >> 63 != 0;
    const auto exponent = static_cast<int>(bits >> 52 & 0x7FF);
    const std::uint64_t fraction = bits & ((std::uint64_t{1} << 52) - 1);
    if (exponent == 0x7FF)
        return define_code(name, detail::join({"(", single ? "" : "(double)", negative ? "-" : "",
                                               fraction != 0 ? "NAN" : "INFINITY", ")"}));
    std::string digits = detail::hexadecimal(fraction, 13);
    while (digits.size() > 1 && digits.back() == '0') digits.pop_back();
    const int power = exponent != 0 ? exponent - 1023 : fraction != 0 ? -1022 : 0;
    return define_code(name, detail::join({negative ? "(-" : "", exponent != 0 ? "0x1." : "0x0.", digits, "p", power,
                                           single ? "f" : "", negative ? ")" : ""}));
}

CLWRAP_API BuildOptions& BuildOptions::define_c_string(std::string_view name, const char* code) {
    if (code == nullptr)
        detail::throw_argument_error(CL_INVALID_BUILD_OPTIONS,
                                     {"the value of the define '", name, "' is a null pointer"});
    return define_code(name, code);
}

CLWRAP_API BuildOptions& BuildOptions::define_code(std::string_view name, std::string_view code) {
    detail::set_macro(settings_, name, &code);
    return *this;
}

CLWRAP_API BuildOptions& BuildOptions::include_dir(const std::filesystem::path& directory) {
    settings_.include_dirs.push_back(detail::path_text(directory));
    return *this;
}

CLWRAP_API BuildOptions& BuildOptions::header(std::string_view name, std::string_view code) {
    settings_.headers.push_back({detail::SourcePart::Kind::text, std::string(name), std::string(code), {}});
    return *this;
}

CLWRAP_API BuildOptions& BuildOptions::flag(std::string_view options) {
    // A bad option leaves the settings as they were.
    detail::BuildSettings changed = settings_;
    while (!detail::trimmed(options).empty()) {
        const std::string option = detail::take_option(options);
        if (!detail::has_word("-D -U -I", option.substr(0, 2))) {
            const char* const quote = option.find_first_of(" \t\n") != detail::npos ? "\"" : "";
            detail::append_item(changed.flags, " ", {quote, option, quote});
            continue;
        }
        const std::string operand = option.size() > 2 ? option.substr(2) : detail::take_option(options);
        if (operand.empty())
            detail::throw_argument_error(CL_INVALID_BUILD_OPTIONS, {"the build option ", option, " lacks its value"});
        std::string_view value = operand;
        const std::string_view name = detail::take_until(value, '=');
        if (name.size() == operand.size()) value = "1";
        if (option[1] == 'I') changed.include_dirs.push_back(operand);
        if (option[1] != 'I') detail::set_macro(changed, name, option[1] == 'D' ? &value : nullptr);
    }
    settings_ = std::move(changed);
    return *this;
}

CLWRAP_API BuildOptions& BuildOptions::language_version(int major_part, int minor_part) {
    if (major_part < 1 || major_part > 9 || minor_part < 0 || minor_part > 9)
        detail::throw_argument_error(CL_INVALID_BUILD_OPTIONS,
                                     {major_part, ".", minor_part, " is not a version of OpenCL C"});
    settings_.language_version = major_part * 100 + minor_part * 10;
    return *this;
}

CLWRAP_API BuildOptions& BuildOptions::specialize_bytes(cl_uint id, const void* value, std::size_t size) {
    settings_.specializations.push_back({id, 0, size});
    std::memcpy(&settings_.specializations.back().bytes, value, size);
    return *this;
}

CLWRAP_API BuildOptions& BuildOptions::check_arguments(bool enable) noexcept {
    settings_.check_arguments = enable;
    return *this;
}

CLWRAP_API BuildOptions& BuildOptions::cache(const std::filesystem::path& directory, std::uint64_t limit) {
    settings_.cache = true;
    settings_.cache_directory = detail::path_text(directory);
    settings_.cache_limit = limit;
    return *this;
}

CLWRAP_IMPL_END
