#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/program/probe.hpp"
#include "clwrap/impl/source/member_paths.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A member of a struct, at any depth, that has no members of its own.
struct StructMember {
    std::string name;  // Such as "a", "a.b" or "a[1].b".
    std::size_t offset;
    Element element;    // A structure of its size for a union, or where the kind is unknown.
    std::size_t count;  // More than 1 for an array.
};

/// Asks the compiler how the device lays out a struct.
class MemberProbe {
public:
    /// In the order of their declaration; empty if they cannot be found out.
    static List<StructMember> members_of(const ContextState& context, const Recipe& recipe, std::string_view type) {
        for (std::size_t unit = 0; unit < recipe.units.size(); ++unit) {
            List<std::string> text(1);
            if (!may_know_type(recipe, unit, type) || decode_source(recipe.units[unit].text, text[0]) != nullptr)
                continue;
            MemberProbe probe(MemberFinder::find(TokenList(text), type));
            if (!probe.ask(context, recipe, unit, type)) continue;
            probe.add_members(npos, "", 0);
            if (probe.members_.size() > max_members) probe.members_.clear();
            return std::move(probe.members_);
        }
        return {};
    }

private:
    struct Candidate {
        MemberPath place;
        bool refused = false;  // The compiler knows no such member.
        std::size_t offset = npos;
        ProbeAnswer type;
    };

    static constexpr std::size_t max_members = 65536;

    explicit MemberProbe(const List<MemberPath>& paths) {
        for (const MemberPath& path : paths) candidates_.push_back({path, false, npos, {}});
    }

    static std::string name_of(std::size_t candidate) { return join({"clwrap_member_", candidate}); }

    /// Builds until the compiler refuses no further candidate. False if none is left, or the build fails otherwise.
    bool ask(const ContextState& context, const Recipe& recipe, std::size_t unit, std::string_view type) {
        for (;;) {
            std::string code;
            for (std::size_t i = 0; i < candidates_.size(); ++i) {
                if (!candidates_[i].refused) code += probes_for(name_of(i), type, candidates_[i].place.path);
            }
            if (code.empty()) return false;
            List<std::string> probes(recipe.units.size());
            probes[unit] = join({probe_preamble(), undefine_words(type), code});
            const DriverBuild build = build_probes(context, recipe, probes);
            if (build.code != CL_SUCCESS) {
                if (!drop_refused(build.log(context.device()))) return false;
                continue;
            }
            for (std::size_t i = 0; i < candidates_.size(); ++i) {
                if (candidates_[i].refused) continue;
                candidates_[i].type = read_probe(context, build.program.get(), name_of(i));
                candidates_[i].offset = read_probe(context, build.program.get(), join({name_of(i), "_offset"})).bytes;
                candidates_[i].refused =
                    candidates_[i].offset == npos || candidates_[i].type.element().scalar == Scalar::untyped;
            }
            return true;
        }
    }

    static std::string probes_for(const std::string& name, std::string_view type, std::string_view path) {
        const std::string label = join({name, "_t"});
        return join(
            {"#line 1 \"", label, "\"\ntypedef __typeof__(((", type, "*)0)->", path, ") ", label, ";\n",
             type_probe(name, false),
             probe_kernel(join({name, "_offset"}), label, join({"__builtin_offsetof(", type, ", ", path, ")"}), "0")});
    }

    bool drop_refused(const std::string& log) {
        bool dropped = false;
        for (std::size_t i = 0; i < candidates_.size(); ++i) {
            Candidate& candidate = candidates_[i];
            const bool orphan = candidate.place.parent != npos && candidates_[candidate.place.parent].refused;
            if (candidate.refused || (!orphan && !contains(log, join({name_of(i), "_t"})))) continue;
            dropped = candidate.refused = true;
        }
        return dropped;
    }

    /// The first member or element of `parent`; npos if it has none.
    std::size_t first_child(std::size_t parent) const noexcept {
        for (std::size_t i = parent + 1; i < candidates_.size(); ++i) {
            if (candidates_[i].place.parent == parent && !candidates_[i].refused) return i;
        }
        return npos;
    }
    bool is_element(std::size_t candidate) const noexcept {
        return candidate != npos && ends_with(candidates_[candidate].place.path, "]");
    }

    /// `shift` is the distance from the first elements of the enclosing arrays, which are the ones that were probed.
    void add_members(std::size_t parent, const std::string& prefix, std::size_t shift) {
        for (std::size_t i = parent + 1; i < candidates_.size(); ++i) {
            const MemberPath& place = candidates_[i].place;
            if (place.parent == parent && !candidates_[i].refused)
                add_member(i, join({prefix, std::string_view(place.path).substr(place.path.rfind('.') + 1)}), shift);
        }
    }

    void add_member(std::size_t index, const std::string& name, std::size_t shift) {
        const Candidate& candidate = candidates_[index];
        std::size_t innermost = index;
        while (is_element(first_child(innermost))) innermost = first_child(innermost);
        if (first_child(innermost) == npos) {
            const Element element = candidates_[innermost].type.element();
            members_.push_back({name, candidate.offset + shift, element, candidate.type.bytes / element.size});
        } else if (innermost == index) {
            add_members(index, join({name, "."}), shift);
        } else {
            const std::size_t stride = candidates_[first_child(index)].type.bytes;
            for (std::size_t i = 0; i < candidate.type.bytes / stride && members_.size() <= max_members; ++i)
                add_member(first_child(index), join({name, "[", i, "]"}), shift + i * stride);
        }
    }

    List<Candidate> candidates_;
    List<StructMember> members_;
};

}  // namespace detail
CLWRAP_IMPL_END
