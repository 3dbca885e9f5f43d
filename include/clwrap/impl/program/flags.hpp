#pragma once

#include <clocale>
#include <locale>
#include <string>
#include <string_view>

#include "clwrap/impl/base/environment.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// What the options of a build say about the program.

/// Why the compiler may get text that clwrap has not seen, through an option or a driver's own variable; else empty.
inline std::string text_hidden_by(std::string_view flags) {
    for (const char* name : {"POCL_EXTRA_BUILD_FLAGS", "OCLGRIND_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS",
                             "AMD_OCL_BUILD_OPTIONS_APPEND"}) {
        if (!environment(name).empty()) return join({name, " is set"});
    }
    while (!flags.empty()) {
        const std::string_view flag = take_until(flags, ' ');
        if (!flag.empty() && !starts_with(flag, "-cl-") && !has_word("-w -Werror -g", flag))
            return join({"clwrap does not know what the option '", flag, "' brings in"});
    }
    return {};
}

/// The value of the last `-cl-std=`, in small letters; "cl1.2" if there is none.
inline std::string language_of(std::string_view flags) {
    constexpr std::string_view option = "-cl-std=";
    const std::size_t at = flags.rfind(option);
    if (at == npos) return "cl1.2";
    flags.remove_prefix(at + option.size());
    return lowered(take_until(flags, ' '));
}

inline bool is_opencl_c_1(std::string_view flags) { return starts_with(language_of(flags), "cl1."); }

/// A remark on the first `#define` in `text` whose value is a number such as `1,5f`, if this process's locale, of C or
/// of C++, writes numbers so; else empty.
inline std::string decimal_comma_in(std::string_view text) {
    if (*std::localeconv()->decimal_point != ',' &&
        std::use_facet<std::numpunct<char>>(std::locale()).decimal_point() != ',')
        return {};
    while (!text.empty()) {
        std::string_view value = take_until(text, '\n');
        if (take_until(value, ' ') != "#define") continue;
        const std::string_view name = take_until(value, ' ');
        const std::size_t comma = value.find(',');
        if (comma != npos && comma != 0 && comma == value.rfind(',') && comma + 1 < value.size() &&
            is_digit(value[comma - 1]) && is_digit(value[comma + 1]) &&
            value.find_first_not_of("0123456789,.+-eEf()") == npos)
            return join({"the define ", name, " is '", value, "', as this process's locale writes a number, ",
                         "but OpenCL C needs a point in place of the comma; pass the number itself to define()"});
    }
    return {};
}

/// The options of OpenCL's compiler that its linker refuses.
constexpr std::string_view compiler_only_flags =
    "-cl-std -cl-mad-enable -cl-opt-disable -cl-single-precision-constant -cl-fp32-correctly-rounded-divide-sqrt "
    "-cl-uniform-work-group-size -cl-kernel-arg-info -cl-strict-aliasing -w -Werror -g";
/// The options that allow a linker to optimise more, and so can be left out without making a result wrong.
constexpr std::string_view linker_permissions =
    "-cl-denorms-are-zero -cl-no-signed-zeros -cl-no-signed-zeroes -cl-unsafe-math-optimizations -cl-finite-math-only "
    "-cl-fast-relaxed-math -cl-no-subgroup-ifp";

/// `flags` without the options that `unwanted` lists, whatever their values.
inline std::string without_flags(std::string_view flags, std::string_view unwanted) {
    std::string kept;
    while (!flags.empty()) {
        const std::string_view flag = take_until(flags, ' ');
        if (!flag.empty() && !has_word(unwanted, flag.substr(0, flag.find('=')))) append_item(kept, " ", {flag});
    }
    return kept;
}

/// Takes `-D`, `-U` and `-I` out of the options that somebody else built a program with, and returns the defines as
/// text. Options with quotes stay, since drivers differ in how they read those.
inline std::string take_defines(std::string& flags) {
    if (flags.find_first_of("\"'\\") != npos) return {};
    std::string defines, kept;
    for (std::string_view rest = flags; !rest.empty(); rest = trimmed(rest)) {
        const std::string_view flag = take_until(rest, ' ');
        if (!has_word("-D -U -I", flag.substr(0, 2))) {
            append_item(kept, " ", {flag});
            continue;
        }
        rest = trimmed(rest);
        std::string_view value = flag.size() > 2 ? flag.substr(2) : take_until(rest, ' ');
        const std::string_view name = take_until(value, '=');
        if (flag[1] == 'D') append(defines, {"#define ", name, " ", value, "\n"});
    }
    flags = kept;
    return defines;
}

}  // namespace detail
CLWRAP_IMPL_END
