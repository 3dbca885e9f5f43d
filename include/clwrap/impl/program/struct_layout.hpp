#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/analysis/member_paths.hpp"
#include "clwrap/impl/program/probe.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A member of a struct, at any depth, that has no members of its own.
struct StructMember {
    std::string name;  // Such as "a", "a.b" or "a[1].b".
    std::size_t offset;
    Element element;    // A structure of its size for a union, or where the kind is unknown.
    std::size_t count;  // More than 1 for an array.
};

/// How the first device lays out a struct, by the word of its compiler.
class StructLayout {
public:
    std::string type;
    List<StructMember> members;  // In the order of their declaration; empty if they cannot be found out.

    StructLayout(const ContextState& context, const Recipe& recipe, std::string_view name) : type(name) {
        for (std::size_t unit = 0; unit < recipe.units.size() && members.empty(); ++unit) {
            List<std::string> text(1);
            if (!recipe.may_know_type(unit, type) || decode_source(recipe.units[unit].text, text[0]) != nullptr)
                continue;
            List<Probe> probes;
            for (const std::string& path : MemberFinder::find(TokenList(text), type))
                probes.push_back({unit, type, path});
            if (run_probes(context, recipe, probes).empty()) add_members(probes, {unit, type}, "", 0);
        }
        if (members.size() > max_members) members.clear();
    }

private:
    static constexpr std::size_t max_members = 65536;

    /// Adds the parts of `outer`, or else that itself. `shift` is the distance from the first elements of the enclosing
    /// arrays, which are the ones that were probed.
    void add_members(const List<Probe>& probes, const Probe& outer, const std::string& name, std::size_t shift) {
        const std::size_t before = members.size(), step = outer.member.size();
        for (const Probe& part : probes) {
            if (part.member.find_last_of(".[") != step || !starts_with(part.member, outer.member) ||
                part.element.scalar == Scalar::untyped)
                continue;
            const std::string first = join({name, part.member.substr(name.empty() ? 1 : step)});
            add_members(probes, part, first, shift);
            const std::size_t count = part.member[step] == '[' ? outer.bytes / part.bytes : 0;
            if (count != 0 && members.back().name == first) {
                // An array of numbers is one member.
                members.back().name = name;
                members.back().count *= count;
                continue;
            }
            for (std::size_t i = 1; i < count && members.size() <= max_members; ++i)
                add_members(probes, part, join({name, "[", i, "]"}), shift + i * part.bytes);
        }
        if (members.size() == before && !name.empty())
            members.push_back({name, outer.offset + shift, outer.element, outer.bytes / outer.element.size});
    }
};

}  // namespace detail
CLWRAP_IMPL_END
