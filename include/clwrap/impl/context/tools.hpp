#pragma once

#include "clwrap/impl/runtime/context_state.hpp"

// This is the only file outside impl/tools that names the tools.
#ifndef CLWRAP_NO_TOOLS
#include "clwrap/impl/tools/checker/checker.hpp"
#include "clwrap/impl/tools/guard_zones.hpp"
#include "clwrap/impl/tools/recorder.hpp"
#endif

CLWRAP_IMPL_BEGIN
namespace detail {

inline bool has_recorder(const ContextSettings& settings) noexcept {
    return !settings.trace.empty() || settings.collect_profile || settings.print_profile;
}

#ifdef CLWRAP_NO_TOOLS

/// The error for having `asked` for a tool.
inline Failure refusal_of_tools(const char* asked) {
    return make_argument_error(
        CL_INVALID_OPERATION,
        {asked, " cannot be had, since this program was compiled with CLWRAP_NO_TOOLS; compile it without"});
}

inline Failure add_tools(const ContextState& context) {
    const ContextSettings& settings = context.settings;
    if (settings.check_all) return refusal_of_tools("the checker, which CLWRAP_CHECK or ContextOptions asks for,");
    if (settings.guard_zones) return refusal_of_tools("guard zones, which CLWRAP_CHECK or ContextOptions asks for,");
    if (!settings.trace.empty())
        return refusal_of_tools("the timeline, which CLWRAP_TRACE or ContextOptions asks for,");
    if (has_recorder(settings))
        return refusal_of_tools("the profile, which CLWRAP_PROFILE or ContextOptions asks for,");
    return {};
}

#else

inline Failure refusal_of_tools(const char* /*asked*/) { return {}; }

/// Adds the observers that the context's settings ask for.
inline Failure add_tools(ContextState& context) {
    ContextSettings& settings = context.settings;
    Timeline* const timeline = settings.trace.empty() ? nullptr : Timeline::open(settings.trace);
    if (!settings.trace.empty() && timeline == nullptr)
        return make_argument_error(
            CL_INVALID_VALUE,
            {"the timeline '", settings.trace, "' cannot be written; check CLWRAP_TRACE or ContextOptions::trace"});
    if (settings.check_all) context.observers.push_back(new Checker(context));
    if (settings.guard_zones) context.observers.push_back(new GuardZones(context));
    if (has_recorder(settings)) {  // The last, so that it times nothing of the others'.
        context.observers.push_back(new Recorder(context, timeline, settings.print_profile));
        settings.profiling = true;
    }
    return {};
}

#endif

}  // namespace detail
CLWRAP_IMPL_END
