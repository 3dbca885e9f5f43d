#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/analysis/name_graph.hpp"
#include "clwrap/impl/analysis/private_arrays.hpp"
#include "clwrap/impl/analysis/program_facts.hpp"
#include "clwrap/impl/analysis/subscripts.hpp"
#include "clwrap/impl/analysis/telling_names.hpp"
#include "clwrap/impl/kernel/kernel_facts.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What one kernel can reach.
struct KernelReach : Reach {
    bool is_found = false;            // Otherwise this is the reach of the whole program.
    const TokenRange* own = nullptr;  // Its definition; null unless there is exactly one.
    Abilities abilities = 0;
    std::string_view telling{};  // The first name that shows the work-group.

    void note(Abilities more, std::string_view name) noexcept {
        if (!name.empty()) abilities |= more;
        if ((more & ability::groups) != 0 && telling.empty()) telling = name;
    }
};

/// Judges each kernel of a program by the names that it, its callees and their macros can reach. It parses no C and
/// evaluates no conditional, so where it is in doubt it takes a name as reached.
class SourceAnalysis final : public Counted {
public:
    const TokenList list;
    const NameGraph graph;

    /// `texts` are decoded, and are all that the compiler saw, apart from what an #include in them brings in. C++ calls
    /// functions without naming them, so with `is_cpp` each kernel is judged by the whole program.
    explicit SourceAnalysis(const List<std::string>& texts, bool is_cpp = false)
        : list(texts), graph(list, cut(is_cpp)) {}

    KernelFacts judge(std::string_view kernel) const {
        KernelFacts facts;
        facts.has_variables = has_variables_;
        if (list.has_unseen_text) {
            facts.notices_groups = "its program includes text that only the compiler sees";
            return facts;
        }
        const KernelReach reach = reach_of(kernel);
        const char* const subject = reach.is_found ? "it" : "its program, whose functions cannot be told apart,";
        facts.notices_groups = reach.telling.empty() ? "" : join({subject, " can reach '", reach.telling, "'"});
        facts.notices_range = (reach.abilities & ability::range) != 0;
        facts.uses_atomics = (reach.abilities & ability::atomics) != 0;
        facts.prints = (reach.abilities & ability::prints) != 0;
        facts.enqueues_kernels = reaches(reach, "enqueue_kernel");
        facts.may_loop = reaches(reach, "for") || reaches(reach, "while");
        facts.may_drop_const = may_drop_const_;
        facts.widest_type = widest_type_;
        facts.private_bytes = private_bytes_in(reach);
        if (reach.own != nullptr && reach.telling.empty())
            facts.dimensions_along_memory = Subscripts(list, *reach.own).dimensions_along_memory();
        return facts;
    }

    KernelReach reach_of(std::string_view kernel) const {
        // A single stretch is a program that could not be cut.
        List<std::size_t> roots = graph.declarations.size() > 1 ? graph.declarations_of(kernel) : List<std::size_t>();
        const bool is_found = !roots.empty();
        for (std::size_t i = 0; !is_found && i < graph.declarations.size(); ++i) roots.push_back(i);
        KernelReach reach{graph.reach_from(roots), is_found};
        std::size_t definitions = 0;
        for (const std::size_t root : roots) {
            if (is_found && !is_prototype(graph.declarations[root]))
                reach.own = ++definitions == 1 ? &graph.declarations[root] : nullptr;
        }
        for (const Word* word : reach.words) {
            // With ##, `intel_` could be the start of a vendor's function that is called.
            const bool is_called = word->is_called || (reach.joins && word->text.back() == '_');
            reach.note(abilities_of(word->text, is_called, !word->definitions.empty()), word->text);
        }
        for (const TellingNames& names : telling_names) reach.note(names.abilities, reach.joinable(names.patterns));
        reach.note(ability::all, reach.joinable(vendor_patterns));
        return reach;
    }

    bool reaches(const Reach& reach, std::string_view name) const {
        return reach.has(list.find(name)) || !reach.joinable(name).empty();
    }

private:
    /// The declarations, or one stretch that holds all the code if they cannot be told apart.
    List<TokenRange> cut(bool is_cpp) const {
        List<TokenRange> declarations = is_cpp ? List<TokenRange>() : DeclarationCutter::cut(list);
        if (declarations.empty()) declarations.push_back(whole(list.code));
        return declarations;
    }

    static bool is_prototype(const TokenRange& tokens) noexcept {
        for (std::size_t at = 0; at < tokens.size; ++at) {
            if (tokens[at].symbol == '{') return false;
        }
        return tokens[tokens.size - 2].symbol == ')' && tokens[tokens.size - 1].symbol == ';';
    }

    /// Declarations go first and in order, so that a type comes before the arrays of it.
    std::size_t private_bytes_in(const Reach& reach) const {
        PrivateArrays arrays;
        for (std::size_t i = 0; i < graph.declarations.size(); ++i) {
            if (reach.has_declaration[i] != 0) arrays.add(graph.declarations[i], false);
        }
        for (const Ref<Word>& word : list.words) {
            if (!reach.has(word.get())) continue;
            for (const Lexemes& body : word->definitions) arrays.add(whole(body), true);
        }
        return arrays.bytes();
    }

    const bool has_variables_ = shows_variables(graph.declarations), may_drop_const_ = may_drop_const(list);
    const std::size_t widest_type_ = widest_type(list);
};

}  // namespace detail
CLWRAP_IMPL_END
