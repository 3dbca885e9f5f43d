#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/source/name_index.hpp"
#include "clwrap/impl/source/questions.hpp"
#include "clwrap/impl/source/scanner.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What the text that has been pasted so far does to one macro.
struct MacroHistory {
    std::size_t directives = 0;  // Each #define and #undef, in whichever branch.
    bool ever_undefined = false;
    bool varies = false;            // The directives do not all say the same.
    std::string definition;         // The latest: what follows the name, from its parameters on.
    std::size_t defined_in = npos;  // While this branch is open, `definition` is the one in force.
    std::size_t guards_in = npos;   // While this branch is open, the file that it guards has been included.
};

/// Follows #define and #undef through the pasted text, to tell which macros have a value that is certain.
class MacroTable {
public:
    /// Any macro may change unseen: through `#pragma pop_macro`, or a file that only the compiler reads.
    bool lost_track = false;
    bool lost_definitions = false;  // The same, but for definition_of() alone.

    explicit MacroTable(const Branches& branches) noexcept : branches_(branches) {}

    /// The reference holds until another name is added.
    MacroHistory& operator[](std::string_view name) {
        const std::size_t position = names_.find(name);
        if (position != npos) return histories_[position];
        names_.set(name, histories_.size());
        return histories_.emplace_back();
    }

    /// `maybe_earlier` is for a guarded file that is pasted again: the compiler reads either this copy or an earlier
    /// one.
    void note(const Directive& directive, bool maybe_earlier) {
        const std::string_view name = leading_word(directive.operand());
        const std::string_view definition = directive.operand().substr(name.size());
        const bool defines = directive.kind == Directive::Kind::define;
        MacroHistory& macro = (*this)[name];
        const bool first = ++macro.directives == 1;
        macro.ever_undefined = macro.ever_undefined || !defines;
        macro.varies = macro.varies || !defines || (!first && definition != macro.definition);
        macro.definition = definition;
        if (!defines || (maybe_earlier && macro.varies)) {
            macro.defined_in = npos;
        } else if (macro.varies || !branches_.is_open(macro.defined_in)) {
            macro.defined_in = branches_.current();
        }
    }

    /// Whether `name`, once defined, is sure to stay so.
    bool stays_defined(std::string_view name) const { return !lost_track && !find(name).ever_undefined; }
    /// The header name that `name` stands for, if that is its one and only definition, outside every branch; else
    /// empty.
    std::string_view header_of(std::string_view name) const {
        const MacroHistory& macro = find(name);
        return header_name(!lost_track && macro.directives == 1 && macro.defined_in == 0 ? trimmed(macro.definition)
                                                                                         : "");
    }
    /// The definition that is in force if the compiler gets here; null if there is none, or if that is not certain.
    const std::string* definition_of(std::string_view name) const {
        const MacroHistory& macro = find(name);
        return !lost_track && !lost_definitions && branches_.is_open(macro.defined_in) ? &macro.definition : nullptr;
    }

private:
    const MacroHistory& find(std::string_view name) const {
        const std::size_t position = names_.find(name);
        return position == npos ? no_history_ : histories_[position];
    }

    const Branches& branches_;
    const MacroHistory no_history_{};
    NameIndex names_;
    List<MacroHistory> histories_;
};

}  // namespace detail
CLWRAP_IMPL_END
