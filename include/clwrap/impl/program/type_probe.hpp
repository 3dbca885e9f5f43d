#pragma once

#include <string>

#include "clwrap/impl/kernel/parameter_rule.hpp"
#include "clwrap/impl/program/probe.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline std::string probe_name(std::size_t unit, std::size_t type) { return join({"clwrap_probe_", unit, "_", type}); }

/// Whether `text` may declare `type` as an array.
inline bool precedes_bracket(std::string_view text, std::string_view type) noexcept {
    for (std::size_t at = text.find(type); at != npos; at = text.find(type, at + 1)) {
        const std::size_t next = text.find_first_not_of(" \t\n", at + type.size());
        if (next != npos && text[next] == '[') return true;
    }
    return false;
}

/// Removes the types that the compiler complains of, such as an incomplete struct or void. Returns whether there was
/// one.
inline bool drop_unsized_types(const std::string& log, std::size_t units, List<ProbedType>& types) {
    List<ProbedType> kept;
    for (std::size_t i = 0; i < types.size(); ++i) {
        bool named = false;
        for (std::size_t unit = 0; unit < units; ++unit)
            named = named || contains(log, join({probe_name(unit, i), "_t"}));
        if (!named) kept.push_back(types[i]);
    }
    types.swap(kept);
    return types.size() != kept.size();
}

/// Fills in `types`, whose names are set, with one build, or more if one of them has no size. A type that cannot be
/// found out stays untyped. Returns false if the build failed.
inline bool probe_types(ContextState& context, const Recipe& recipe, List<ProbedType>& types) {
    List<std::string> probes(recipe.units.size());
    for (std::size_t unit = 0; unit < probes.size(); ++unit) {
        probes[unit] = probe_preamble();
        for (std::size_t i = 0; i < types.size(); ++i) {
            if (!may_know_type(recipe, unit, types[i].name)) continue;
            const std::string name = probe_name(unit, i);
            append(probes[unit], {undefine_words(types[i].name), "typedef ", types[i].name, " ", name, "_t;\n",
                                  type_probe(name, precedes_bracket(recipe.units[unit].text, types[i].name))});
        }
    }
    const DriverBuild build = build_probes(context, recipe, probes);
    if (build.code != CL_SUCCESS) {
        if (drop_unsized_types(build.log(context.device()), probes.size(), types))
            return types.empty() || probe_types(context, recipe, types);
        context.log.write(LogLevel::warning, {"arguments of typedef and struct types are not checked, because the "
                                              "compiler could not be asked about them: ",
                                              error_message(build.code), "\n", build.log(context.device())});
        return false;
    }
    for (std::size_t i = 0; i < types.size(); ++i) {
        ProbedType& type = types[i];
        // Each text that may know the type is asked, and all must agree.
        for (std::size_t unit = 0; unit < probes.size(); ++unit) {
            if (!may_know_type(recipe, unit, type.name)) continue;
            const ProbeAnswer answer = read_probe(context, build.program.get(), probe_name(unit, i));
            const bool agrees =
                type.element.scalar == Scalar::untyped || type.element.name() == answer.element().name();
            type.element = agrees ? answer.element() : Element();
            type.is_sampler = answer.is_sampler();
            if (type.element.scalar == Scalar::untyped) break;
        }
        context.log.write(LogLevel::debug,
                          {"probed the type ", type.name, ": ", type.is_sampler ? "a sampler" : type.element.name()});
    }
    return true;
}

}  // namespace detail
CLWRAP_IMPL_END
