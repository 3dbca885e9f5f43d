#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/source/file_cursor.hpp"
#include "clwrap/impl/source/has_include.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A source with its includes pasted in.
struct PastedSource {
    const SourceFiles* files = nullptr;  // Null for a program that has no source.
    PastedText pasted;
    std::string hidden_input;  // Why its meaning could change while the text stays the same; empty if it cannot.
    std::string problem;       // What stops the build for sure. It may start with a location.
    /// For each include that is left to the driver: its `"name"` or `<name>`, where it was looked for, and by whom.
    List<std::string> missing;
    PastingRules same_since = PastingRules::release_1_0;  // The oldest rules that are sure to give this text.
    bool has_computed_include = false;  // What follows one holds only if the compiler confirms its name.
};

/// Pastes includes in, and leaves every conditional to the compiler; see questions.hpp.
class Paster {
public:
    /// `reached` is as for report_of(), and empty in the first pass.
    static PastedSource paste(SourceFiles& files, std::string_view reached) {
        Paster paster(files, reached);
        for (const Ref<SourceFile>& file : files.all) file->times_pasted = 0;
        std::string& problem = paster.result_.problem;
        for (std::size_t i = 0; i < files.roots.size() && problem.empty(); ++i) {
            problem = files.roots[i]->problem;
            if (problem.empty() && !paster.is_included(*files.roots[i])) paster.enter(*files.roots[i], site_of(0, i));
            // A loop and no recursion, since the limit on depth is more than a small stack holds.
            while (!paster.open_files_.empty() && problem.empty()) paster.advance();
        }
        CLWRAP_ASSERT(!problem.empty() || (paster.conditionals_ == 0 && !paster.branches_.in_doubt()));
        if (files.own_assert_header != nullptr) paster.result_.same_since = PastingRules::current;
        return std::move(paster.result_);
    }

private:
    using Kind = Directive::Kind;

    static constexpr std::size_t max_depth = 2000;
    static constexpr std::size_t max_reentries = 200;  // The depth at which compilers give up.

    Paster(SourceFiles& files, std::string_view reached) : files_(files), reached_(reached) { result_.files = &files; }

    /// A site is named by the path of directives that leads to it, so that it keeps its name from pass to pass.
    static std::uint64_t site_of(std::uint64_t parent, std::size_t index) noexcept {
        const std::uint64_t parts[] = {parent, index};
        return checksum({reinterpret_cast<const char*>(parts), sizeof parts});
    }

    /// The reference holds until a file is entered or left.
    FileCursor& top() noexcept { return open_files_.back(); }

    /// Whether to apply a rule that came with release 1.1. If so, the result notes that release 1.0 may have made
    /// another text; so ask only where the rule makes a difference.
    bool uses_rule_of_1_1() noexcept {
        if (files_.rules == PastingRules::release_1_0) return false;
        result_.same_since = PastingRules::release_1_1;
        return true;
    }

    bool stays_defined(const std::string& guard, const SourceFile& file) {
        return !guard.empty() && (macros_.stays_defined(guard) || (guard == file.once_macro && uses_rule_of_1_1()));
    }
    bool is_included(const SourceFile& file) {
        return stays_defined(file.guard, file) && branches_.is_open(macros_[file.guard].guards_in);
    }

    /// Returns whether the compiler has reached `site`. If that is not known, asks it, unless `unless` is defined.
    bool reached_or_ask(std::uint64_t site, std::string_view unless = {}) {
        const std::string id = hexadecimal(site, 16);
        if (!report_of(id, reached_).empty()) return true;
        out_.add({unless.empty() ? "" : "\n#ifndef ", unless, "\n#error ", question_prefix, id,
                  unless.empty() ? "\n" : "\n#endif\n"});
        return false;
    }

    /// Stops the build if the compiler gets here. The "!" marks a question whose answer depends on the values of
    /// macros, and so counts only if no other question came before it.
    void stop(std::uint64_t site, const Location& where, Pieces problem) {
        const std::string id = join({hexadecimal(site, 16), "!"});
        if ((branches_.in_doubt() || result_.has_computed_include) && report_of(id, reached_).empty())
            return out_.add({"\n#error ", question_prefix, id, "\n"});
        result_.problem = join({where.file, ":", where.line, ":1: error: ", join(problem), include_chain(open_files_)});
    }

    void enter(SourceFile& file, std::uint64_t site) {
        if (!file.scan.hidden_input.empty()) result_.hidden_input = join({file.name, " uses ", file.scan.hidden_input});
        if (file.scan.may_restore_macros) macros_.lost_track = true;
        // The scan does not look into the string of a `_Pragma`.
        if (file.times_pasted == 0 && contains(file.text, "pop_macro")) macros_.lost_definitions = true;
        if (file.scan.problem != nullptr) return stop(site, {file.name, file.scan.problem_line}, {file.scan.problem});

        const bool again = file.times_pasted++ != 0;
        const bool maybe_earlier = (again && !file.guard.empty()) || (!open_files_.empty() && top().maybe_earlier);
        FileCursor& cursor = open_files_.emplace_back();
        cursor.file = &file;
        cursor.name = file.name;
        cursor.site = site;
        cursor.conditionals = conditionals_;
        cursor.maybe_earlier = maybe_earlier;
        if (!file.guard.empty()) macros_[file.guard].guards_in = branches_.current();
        if (!file.once_macro.empty()) {
            out_.add({"\n#ifndef ", file.once_macro, "\n"});
            ++conditionals_;
            cursor.branches = again && file.guard != file.once_macro ? 1 : 0;
            if (cursor.branches != 0) branches_.open();
        }
        cursor.trusted_guard = trust_guard(file, site, again);
        out_.continue_at({cursor.name, 1});
    }

    void leave() {
        FileCursor& cursor = top();
        cursor.copy_to(cursor.file->text.size(), out_);
        out_.add({cursor.file->once_macro.empty() ? "\n" : "\n#endif\n"});
        for (; cursor.branches != 0; --cursor.branches) branches_.close();
        conditionals_ = cursor.conditionals;
        open_files_.pop_back();
        if (!open_files_.empty()) top().end_directive(true, out_);
    }

    /// An include guard adds no doubt if only its own file defines it: then the text inside is compiled now, or was
    /// before. The driver or another file might define it too, so the compiler checks that.
    bool trust_guard(const SourceFile& file, std::uint64_t site, bool again) {
        const std::string& guard = file.scan.include_guard;
        if (!stays_defined(guard, file) || (!again && macros_[guard].directives != 0)) return false;
        out_.add({"\n#ifndef ", guard, "\n#define CLWRAP_ENTERED_", file.index, "\n#elif !defined(CLWRAP_ENTERED_",
                  file.index, ")"});
        const bool defined_elsewhere = reached_or_ask(site_of(site, npos));
        out_.add({"\n#endif\n"});
        return !defined_elsewhere;
    }

    /// Pastes the innermost file up to the end of its next directive.
    void advance() {
        if (out_.text().size() > max_source_bytes) {
            result_.problem = join({"with its includes pasted in, the source is larger than clwrap's limit of ",
                                    max_source_bytes >> 20, " MiB", include_chain(open_files_)});
            return;
        }
        FileCursor& cursor = top();
        if (cursor.next_directive == cursor.file->scan.directives.size()) return leave();
        const std::uint64_t site = site_of(cursor.site, cursor.next_directive);
        const Directive& directive = cursor.file->scan.directives[cursor.next_directive++];
        cursor.line = directive.line + cursor.line_shift;
        const std::size_t open_here = conditionals_ - cursor.conditionals - (cursor.file->once_macro.empty() ? 0 : 1);
        const bool is_guard = cursor.trusted_guard && open_here == (directive.kind == Kind::open ? 0 : 1);
        if (directive.kind == Kind::open) ++conditionals_;
        if (directive.kind == Kind::close) --conditionals_;
        if (!is_guard && (directive.kind == Kind::branch || directive.kind == Kind::close)) branches_.close();
        if (!is_guard && (directive.kind == Kind::branch || directive.kind == Kind::open)) branches_.open();

        cursor.copy_to(directive.begin, out_);
        const std::size_t depth = open_files_.size();
        const std::size_t size_before = out_.text().size();
        const bool replaced = replace(directive, site);
        if (replaced) open_files_[depth - 1].copied = directive.end;
        // A directive of one line that is merely dropped leaves its newline, and so the line numbers as they are.
        const bool lines_moved =
            replaced && (out_.text().size() > size_before || directive.last_line != directive.line);
        if (open_files_.size() == depth) top().end_directive(lines_moved, out_);
    }

    /// Writes what stands in for the directive. False if it stays as it is.
    bool replace(const Directive& directive, std::uint64_t site) {
        switch (directive.kind) {
            case Kind::include: return include(directive, site);
            case Kind::once: out_.add({"#define ", top().file->once_macro}); return true;
            case Kind::define:
            case Kind::undefine: macros_.note(directive, top().maybe_earlier); return false;
            case Kind::line: return top().follow_line(directive, conditionals_, out_);
            default: return answer_has_include(directive);
        }
    }

    bool answer_has_include(const Directive& directive) {
        // Any `__has_include` so far has counted as a hidden input.
        if (result_.hidden_input.empty() || !has_word("if elif", leading_word(directive.text))) return false;
        const std::string condition = with_has_include_unwrapped(directive.text, macros_);
        if (!contains(condition, has_include_operator)) return false;
        out_.add({"#", with_has_include_answered(condition, *top().file, files_, macros_)});
        return true;
    }

    SourceFile* resolve(const Directive& directive, std::string_view name) {
        return name.empty() ? nullptr : files_.resolve(*top().file, name, starts_with(directive.text, "include_next"));
    }

    bool include(const Directive& directive, std::uint64_t site) {
        const std::string_view operand = directive.operand();
        const bool by_macro = !leading_word(operand).empty();
        std::string name(by_macro ? macros_.header_of(operand) : header_name(operand));
        // The words between angle brackets may be macros themselves.
        if (by_macro && (name.empty() || (name[0] == '<' && uses_rule_of_1_1()))) {
            const std::string id = join({hexadecimal(site, 16), "!m"});
            const std::string_view report = report_of(id, reached_);
            if (report.empty()) {
                if (!uses_rule_of_1_1() || !include_computed(directive, site, id)) ask_for_expansion(operand, id);
                return true;
            }
            name = header_name(trimmed(report.substr(id.size())));
        }
        SourceFile* const file = resolve(directive, name);
        if (file == nullptr) return leave_to_driver(name, site);
        if (is_included(*file)) return true;
        // A macro may name another file each time, so what it includes proves nothing for later.
        if (by_macro) branches_.open();
        const std::size_t depth = open_files_.size();
        if (may_paste(*file, site)) enter(*file, site);
        if (by_macro && open_files_.size() == depth) branches_.close();
        if (by_macro && open_files_.size() != depth) ++top().branches;
        return true;
    }

    /// Has the compiler report what `operand` expands to.
    void ask_for_expansion(std::string_view operand, std::string_view id) {
        out_.add({"\n#define CLWRAP_QUOTE(x) #x\n#define CLWRAP_EXPAND(x) CLWRAP_QUOTE(x)\n#pragma GCC error \"",
                  question_prefix, id, " \" CLWRAP_EXPAND(", operand, ")\n"});
    }

    /// Includes the file that the operand's macros name, if their definitions are certain. The other words of the name
    /// could be macros of the driver's, such as `linux`, and in that case the compiler is asked after all.
    bool include_computed(const Directive& directive, std::uint64_t site, std::string_view id) {
        const MacroExpansion expansion(macros_, directive.operand());
        const std::string& name = expansion.text;
        // Compilers differ in the spaces that they keep between angle brackets.
        if (header_name(name).size() != name.size() || (starts_with(name, "<") && contains(name, " "))) return false;
        SourceFile* const file = resolve(directive, name);
        if (file == nullptr) return false;
        out_.add({"\n#if 0"});
        for (std::string_view rest = expansion.plain_names; !rest.empty();)
            out_.add({" || defined(", take_until(rest, ' '), ")"});
        ask_for_expansion(directive.operand(), id);
        out_.add({"#endif\n"});
        result_.has_computed_include = true;
        if (!is_included(*file) && may_paste(*file, site)) enter(*file, site);
        return true;
    }

    /// The driver may have a header of its own by that name. If not, it is the one to say so.
    bool leave_to_driver(std::string_view name, std::uint64_t site) {
        if (branches_.in_doubt() && !reached_or_ask(site)) return true;
        macros_.lost_track = true;
        result_.hidden_input = join({"an #include ", name, " in ", top().name, " is left to the driver"});
        if (!name.empty())
            result_.missing.push_back(
                join({name, " was looked for in ", files_.search_path(*top().file, name), include_chain(open_files_)}));
        return false;
    }

    bool may_paste(const SourceFile& file, std::uint64_t site) {
        const bool is_guarded = stays_defined(file.guard, file), again = file.times_pasted != 0;
        std::size_t reentries = 0;
        bool unconditional = false;
        for (std::size_t i = 0; again && i < open_files_.size(); ++i) {
            if (open_files_[i].file != &file) continue;
            ++reentries;
            unconditional = unconditional || open_files_[i].conditionals == conditionals_;
        }
        if (reentries != 0 && is_guarded) return false;
        const Location here{top().name, top().line};
        if (!file.problem.empty()) {
            stop(site, here, {file.problem});
        } else if (unconditional || reentries >= max_reentries) {
            stop(site, here,
                 {"'", file.name, "' includes itself without end; give it #pragma once or an include guard"});
        } else if (open_files_.size() >= max_depth) {
            stop(site, here, {"includes are nested deeper than clwrap's limit of ", max_depth});
        } else {
            // Pasting whatever might be needed can grow without bound, so from some point on the compiler is asked.
            const bool over_budget = out_.text().size() > 3 * files_.total_bytes + (std::size_t{256} << 10);
            const bool costly =
                again && ((over_budget && !branches_.is_confirmed()) || (reentries >= 2 && reached_.empty()));
            if (costly && !reached_or_ask(site, is_guarded ? file.guard.c_str() : "")) return false;
            if (costly) branches_.confirm();
            return true;
        }
        return false;
    }

    SourceFiles& files_;
    const std::string_view reached_;
    PastedSource result_;
    PastedText& out_ = result_.pasted;
    List<FileCursor> open_files_;
    std::size_t conditionals_ = 0;  // Open now, in all files.
    Branches branches_;             // Those of them that might be false.
    MacroTable macros_{branches_};
};

/// Reads a source, and pastes it by `rules`. The result has no `files`.
inline PastedSource pasted_as(PastingRules rules, const SourceParts& parts, const BuildSettings& settings,
                              std::string_view reached = {}) {
    SourceFiles files(parts, settings, rules);
    PastedSource source = Paster::paste(files, reached);
    source.files = nullptr;
    return source;
}

}  // namespace detail
CLWRAP_IMPL_END
