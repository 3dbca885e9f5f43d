#pragma once

#include <string>
#include <string_view>

#include "clwrap/detail/context_settings.hpp"
#include "clwrap/impl/base/environment.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Adds what `CLWRAP_CHECK` asks for. Returns false if it holds an unknown word.
inline bool apply_check_variable(const Variable& variable, ContextSettings& settings) {
    settings.guard_zones = settings.guard_zones || variable.is_on();
    for (std::string_view rest = variable.is_other() ? variable.word : std::string_view(); !rest.empty();) {
        const std::string_view word = trimmed(take_until(rest, ','));
        if (word == "all") {
            settings.check_all = true;
        } else if (word == "strict") {
            settings.check_strict = true;
        } else if (word == "nan") {
            settings.check_nan = true;
        } else {
            return false;
        }
    }
    settings.check_all = settings.check_all || settings.check_strict || settings.check_nan;
    settings.guard_zones = settings.guard_zones || settings.check_all;
    return true;
}

/// The path that a variable names, where a word for on means `usual`; empty if it is off.
inline std::string path_in(const Variable& variable, const char* usual) {
    return variable.is_on() ? usual : variable.is_off() ? "" : variable.text;
}

/// Adds to `settings` what the environment asks for. Returns the message for an unknown value, or nothing.
inline std::string apply_variables(ContextSettings& settings) {
    constexpr const char* on_or_off = "1, on, true, 0, off or false";
    const Variable log("CLWRAP_LOG"), check("CLWRAP_CHECK"), tune("CLWRAP_TUNE"), profile("CLWRAP_PROFILE"),
        staging("CLWRAP_STAGING");

    settings.stderr_log_level = log.word == "warning"               ? 0
                                : log.word == "info" || log.is_on() ? 1
                                : log.word == "debug"               ? 2
                                                                    : -1;
    if (log.is_other() && settings.stderr_log_level < 0) return log.refusal("warning, info, debug or 0");
    if (!apply_check_variable(check, settings))
        return check.refusal("0, 1 for guard zones, or any of all, strict and nan with commas between them");
    if (tune.is_other()) return tune.refusal(on_or_off);
    if (profile.is_other()) return profile.refusal(on_or_off);
    if (staging.is_other() && staging.word != "force") return staging.refusal("1, on, true, 0, off, false or force");

    if (tune.is_off()) settings.tune_launches = false;
    if (staging.is_off()) settings.staging = false;
    settings.force_staging = staging.word == "force";
    settings.print_profile = profile.is_on();
    if (settings.trace.empty()) settings.trace = path_in(Variable("CLWRAP_TRACE"), "trace.json");
    settings.save_folder = path_in(Variable("CLWRAP_SAVE"), "clwrap-launches");
    return {};
}

}  // namespace detail
CLWRAP_IMPL_END
