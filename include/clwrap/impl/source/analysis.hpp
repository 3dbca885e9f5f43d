#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/source/name_graph.hpp"
#include "clwrap/impl/source/private_arrays.hpp"
#include "clwrap/impl/source/program_facts.hpp"
#include "clwrap/impl/source/subscripts.hpp"
#include "clwrap/impl/source/telling_names.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Judges each kernel of a program by the names that it, its callees and their macros can reach. It parses no C and
/// evaluates no conditional, so where it is in doubt it takes a name as reached.
class SourceAnalysis final : public Counted {
public:
    /// `texts` are decoded, and are all that the compiler saw, apart from what an #include in them brings in. C++ calls
    /// functions without naming them, so with `is_cpp` each kernel is judged by the whole program.
    explicit SourceAnalysis(const List<std::string>& texts, bool is_cpp = false)
        : list_(texts),
          graph_(list_, cut(is_cpp)),
          has_variables_(shows_variables(list_, declarations_)),
          may_drop_const_(may_drop_const(list_)),
          widest_type_(widest_type(list_)) {}

    KernelFacts judge(std::string_view kernel) const {
        KernelFacts facts;
        facts.has_variables = has_variables_;
        if (list_.has_unseen_text) {
            facts.notices_groups = "its program includes text that only the compiler sees";
            return facts;
        }
        List<std::size_t> roots = is_cut_ ? graph_.declarations_of(kernel) : List<std::size_t>();
        std::size_t definitions = 0, own = npos;
        for (const std::size_t node : roots) {
            if (graph_.nodes[node].is_prototype) continue;
            ++definitions;
            own = node;
        }
        const bool found = !roots.empty();
        for (std::size_t node = 0; !found && node < graph_.nodes.size(); ++node) roots.push_back(node);
        const Reach reach = graph_.reach_from(roots);

        std::string telling;
        const Abilities abilities = abilities_in(reach, telling);
        facts.notices_groups = telling.empty()
                                   ? ""
                                   : join({found ? "it" : "its program, whose functions cannot be told apart,",
                                           " can reach '", telling, "'"});
        facts.notices_range = (abilities & ability::range) != 0;
        facts.uses_atomics = (abilities & ability::atomics) != 0;
        facts.prints = (abilities & ability::prints) != 0;
        facts.enqueues_kernels = reaches(reach, "enqueue_kernel");
        facts.may_drop_const = may_drop_const_;
        facts.widest_type = widest_type_;
        facts.private_bytes = private_bytes_in(reach);
        if (definitions != 1) own = npos;
        add_dimensions(facts, reach, abilities, own);
        if (found) add_image_calls(facts, reach, own);
        return facts;
    }

private:
    /// The declarations, or one that holds all the code if they cannot be told apart.
    const List<Declaration>& cut(bool is_cpp) {
        is_cut_ = !is_cpp && DeclarationCutter::cut(list_, declarations_);
        if (!is_cut_) {
            declarations_.clear();
            declarations_.push_back({whole(list_.code), Declaration::Shape::other});
        }
        return declarations_;
    }

    bool can_join(const Reach& reach, std::string_view patterns, std::string_view* match = nullptr) const {
        while (reach.joins && !patterns.empty()) {
            const std::string_view pattern = take_until(patterns, ' ');
            if (!graph_.can_spell(pattern, reach.words)) continue;
            if (match != nullptr) *match = pattern;
            return true;
        }
        return false;
    }

    /// `telling` becomes the first name that shows the work-group.
    Abilities abilities_in(const Reach& reach, std::string& telling) const {
        Abilities all = 0;
        const auto add = [&](Abilities abilities, std::string_view name) {
            all |= abilities;
            if ((abilities & ability::groups) != 0 && telling.empty()) telling = name;
        };
        for (const std::size_t word : reach.words) {
            const std::string& name = list_.words[word].text;
            // With ##, `intel_` could be the start of a vendor's function that is called.
            add(abilities_of(name, list_.words[word].is_called || (reach.joins && name.back() == '_'),
                             list_.words[word].is_macro),
                name);
        }
        std::string_view match;
        for (const TellingNames& names : telling_names) {
            if (can_join(reach, names.patterns, &match)) add(names.abilities, match);
        }
        if (can_join(reach, vendor_patterns, &match)) add(ability::all, match);
        return all;
    }

    /// Declarations go first and in order, so that a type comes before the arrays of it.
    std::size_t private_bytes_in(const Reach& reach) const {
        PrivateArrays arrays(list_);
        const std::size_t macros = list_.macros.size();
        for (std::size_t i = 0; i < declarations_.size(); ++i) {
            if (reach.reached_node(macros + i)) arrays.add(declarations_[i].tokens, false);
        }
        for (std::size_t i = 0; i < macros; ++i) {
            if (reach.reached_node(i)) arrays.add(whole(list_.macros[i].body), true);
        }
        return arrays.bytes();
    }

    bool reaches(const Reach& reach, std::string_view name) const {
        return (list_.find(name) != npos && reach.reached_word(list_.find(name))) || can_join(reach, name);
    }

    void add_dimensions(KernelFacts& facts, const Reach& reach, Abilities abilities, std::size_t own) const {
        const bool any =
            (abilities & ability::any_dimension) != 0 || can_join(reach, "get_global_id get_group_id get_local_id");
        facts.dimensions_maybe_asked = any ? 7 : 0;
        for (const std::size_t node : reach.nodes)
            facts.dimensions_maybe_asked |= graph_.nodes[node].dimensions_maybe_asked;
        if (own != npos && !reaches(reach, "get_work_dim"))
            facts.dimensions_surely_asked = graph_.nodes[own].dimensions_surely_asked;
        if (own != npos && facts.dimensions_maybe_asked > 1 && facts.notices_groups.empty())
            facts.dimensions_along_memory =
                Subscripts(list_, declarations_[own - list_.macros.size()].tokens).dimensions_along_memory();
        facts.may_loop = reaches(reach, "for") || reaches(reach, "while");
    }

    void add_image_calls(KernelFacts& facts, const Reach& reach, std::size_t own) const {
        bool known = !can_join(reach, "read_image* write_image*");
        for (const std::size_t node : reach.nodes) {
            known = known && !graph_.nodes[node].has_unknown_image_call;
            for (const ImageCall& call : graph_.nodes[node].image_calls) {
                known = known && !graph_.is_declared(list_.find(call.function));
                facts.image_calls.push_back({call.function, node == own ? call.image : std::string()});
            }
        }
        if (!known) facts.image_calls.clear();
    }

    const TokenList list_;
    List<Declaration> declarations_;
    bool is_cut_ = false;
    const NameGraph graph_;
    const bool has_variables_, may_drop_const_;
    const std::size_t widest_type_;
};

}  // namespace detail
CLWRAP_IMPL_END
