#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "clwrap/impl/source/literals.hpp"
#include "clwrap/impl/source/scanner.hpp"
#include "clwrap/impl/program/source.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

constexpr std::uint64_t default_cache_limit = std::uint64_t{256} << 20;

struct Specialization {
    cl_uint id;
    std::uint64_t bytes;
    std::size_t size;
};

struct BuildSettings {
    // Defines go into the text, and includes are resolved here, because no quoting gets a space past every driver.
    std::vector<std::string> macro_lines;
    std::vector<std::string> include_dirs;
    SourceParts headers;
    std::string flags;
    std::vector<Specialization> specializations;
    int language_version = 0;
    bool check_arguments = true;
    bool cache = false;
    std::string cache_directory;  // Empty for the default one.
    std::uint64_t cache_limit = default_cache_limit;
};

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
    const Scan scan = Scanner::scan(line);
    if (line.find_first_of(std::string_view("\r\n\0", 3)) != line.size() - 1 || scan.problem != nullptr ||
        scan.directives.size() != 1 || scan.directives[0].last_line != 1) {
        throw_argument_error(CL_INVALID_BUILD_OPTIONS,
               {"the value of the define '", name,
                "' must stay on its line: no line break, open comment or last backslash. Put longer code in header()"});
    }
    for (std::string& other : settings.macro_lines) {
        if (!equal(leading_word(std::string_view(other).substr(other.find(' ') + 1)), word)) continue;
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
        throw_argument_error(CL_INVALID_BUILD_OPTIONS, {"the build option '", word.c_str(), "' has an open quote or a NUL"});
    return word;
}

inline void add_flags(BuildSettings& settings, std::string_view flags) {
    while (!trimmed(flags).empty()) {
        const std::string option = take_option(flags);
        if (!has_word("-D -U -I", std::string_view(option).substr(0, 2))) {
            const char* const quote = option.find_first_of(" \t\n") != npos ? "\"" : "";
            append_item(settings.flags, " ", {quote, option, quote});
            continue;
        }
        const std::string operand = option.size() > 2 ? option.substr(2) : take_option(flags);
        if (operand.empty()) throw_argument_error(CL_INVALID_BUILD_OPTIONS, {"the build option ", option, " lacks its value"});
        std::string_view value = operand;
        const std::string_view name = take_until(value, '=');
        if (name.size() == operand.size()) value = "1";
        if (option[1] == 'I') {
            settings.include_dirs.push_back(operand);
        } else {
            set_macro(settings, name, option[1] == 'D' ? &value : nullptr);
        }
    }
}

}  // namespace detail

/// How to build a Program.
class BuildOptions {
public:
    /// Defines `name` as 1. Defining a name again replaces its value. Throws ArgumentError for a bad name.
    BuildOptions& define(std::string_view name) { return define(name, "1"); }
    /// Defines `name` as `value`. A number arrives exactly and with its type; text is code, and must be one line.
    template <class T>
    BuildOptions& define(std::string_view name, const T& value) {
        if constexpr (std::is_enum_v<T>) {
            return define(name, static_cast<std::underlying_type_t<T>>(value));
        } else if constexpr (std::is_integral_v<T>) {
            using Wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
            return define(name, detail::integer_literal(static_cast<std::uint64_t>(static_cast<Wide>(value)),
                                                        std::is_signed_v<T>, sizeof(T)));
        } else if constexpr (std::is_floating_point_v<T>) {
            return define(name, detail::floating_literal(static_cast<double>(value), std::is_same_v<T, float>));
        } else {
            if constexpr (std::is_pointer_v<T>) {
                if (value == nullptr)
                    detail::throw_argument_error(CL_INVALID_BUILD_OPTIONS,
                                   {"the value of the define '", name, "' is a null pointer"});
            }
            const std::string_view code = value;
            detail::set_macro(settings_, name, &code);
            return *this;
        }
    }
    /// Looks for includes in `directory`, after the including file's own folder and the headers in memory.
    BuildOptions& include_dir(const std::filesystem::path& directory) {
        settings_.include_dirs.push_back(detail::path_text(directory));
        return *this;
    }
    /// Makes `#include "name"` find `code`.
    BuildOptions& header(std::string_view name, std::string_view code) {
        detail::add_part(settings_.headers, detail::SourcePart::Kind::text, name, code);
        return *this;
    }
    /// Adds compiler options, such as `-cl-mad-enable`. `-D`, `-U` and `-I` work on every driver, also with quotes.
    BuildOptions& flag(std::string_view options) {
        detail::BuildSettings changed = settings_;
        detail::add_flags(changed, options);
        settings_ = std::move(changed);
        return *this;
    }
    /// Compiles this version of OpenCL C, and not 1.x. The build throws UnsupportedError if a device lacks it.
    BuildOptions& language_version(int major_part, int minor_part) {
        if (major_part < 1 || major_part > 9 || minor_part < 0 || minor_part > 9) {
            detail::throw_argument_error(CL_INVALID_BUILD_OPTIONS, {major_part, ".", minor_part, " is not a version of OpenCL C"});
        }
        settings_.language_version = major_part * 100 + minor_part * 10;
        return *this;
    }
    /// Sets a specialisation constant of a SPIR-V program. `T` must have the constant's size.
    template <class T>
    BuildOptions& specialize(cl_uint id, T value) {
        static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8,
                      "clwrap: a specialisation constant is a number or a bool");
        settings_.specializations.push_back({id, 0, sizeof(T)});
        std::memcpy(&settings_.specializations.back().bytes, &value, sizeof(T));
        return *this;
    }
    /// With `false`, launches check only the number of arguments, and convert none.
    BuildOptions& check_arguments(bool enable) noexcept {
        settings_.check_arguments = enable;
        return *this;
    }
    /// Keeps the built program in a private folder within `directory`, by default the user's cache folder, and uses
    /// it next time. The least recently used entries go when all exceed `limit` bytes. `CLWRAP_CACHE=0` overrides it.
    BuildOptions& cache(const std::filesystem::path& directory = {},
                        std::uint64_t limit = detail::default_cache_limit) {
        settings_.cache = true;
        settings_.cache_directory = detail::path_text(directory);
        settings_.cache_limit = limit;
        return *this;
    }

private:
    friend struct detail::Internals;
    const detail::BuildSettings& state() const noexcept { return settings_; }

    detail::BuildSettings settings_;
};

CLWRAP_NAMESPACE_END
