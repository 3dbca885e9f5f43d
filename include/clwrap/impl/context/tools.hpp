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

inline Failure refusal_of_tool(const char* asker, const char* tool) {
    return make_argument_error(
        CL_INVALID_OPERATION,
        {asker, " asks for ", tool,
         ", but this program was compiled with CLWRAP_NO_TOOLS; do not ask, or compile it without"});
}

inline Failure add_tools(const ContextState& context) {
    const ContextSettings& settings = context.settings;
    if (settings.check_all) return refusal_of_tool("CLWRAP_CHECK or ContextOptions", "the checker");
    if (settings.guard_zones) return refusal_of_tool("CLWRAP_CHECK or ContextOptions", "guard zones");
    if (!settings.trace.empty()) return refusal_of_tool("CLWRAP_TRACE or ContextOptions", "the timeline");
    if (has_recorder(settings)) return refusal_of_tool("CLWRAP_PROFILE or ContextOptions", "the profile");
    return {};
}

#else

inline Failure refusal_of_tool(const char* /*asker*/, const char* /*tool*/) { return {}; }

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
