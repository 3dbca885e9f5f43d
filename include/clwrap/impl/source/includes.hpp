#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/source/flat_text.hpp"
#include "clwrap/impl/source/questions.hpp"
#include "clwrap/impl/source/source_files.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// The result of one pass.
struct Flattened {
    FlatText flat;
    TextTraits traits;
    std::string problem;               // What stops the build for sure. It may start with a location.
    std::vector<std::string> missing;  // Pairs: the name of an include that is left to the driver, and its story.
};

/// Pastes includes in, and leaves every conditional to the compiler; see questions.hpp.
class Flattener {
public:
    Flattener(SourceFiles& files, const Answers& answers, Flattened& result)
        : files_(files), answers_(answers), result_(result), out_(result.flat) {
        for (std::size_t i = 0; i < files.roots().size(); ++i) {
            SourceFile& root = files[files.roots()[i]];
            if (!root.problem.empty() && result.problem.empty()) result.problem = root.problem;
            if (result.problem.empty() && !is_included(root)) enter(root, site_of(0, i));
            // A loop and no recursion, since the limit on depth is more than a small stack holds.
            while (!frames_.empty() && result.problem.empty()) advance();
        }
    }

private:
    using Kind = Directive::Kind;

    /// A file that is being pasted.
    struct Frame final : Counted {
        Frame(const SourceFile& pasted_file, const Frame* includer)
            : file(pasted_file),
              parent(includer),
              depth(includer != nullptr ? includer->depth + 1 : 0),
              name(pasted_file.name) {}

        const SourceFile& file;
        const Frame* parent;
        std::size_t depth;
        std::uint64_t site = 0;
        std::size_t conditionals = 0;  // Open at its start.
        std::size_t branches = 0;      // Opened for it, and to be closed after it.
        bool once = false, trusted_guard = false;

        std::string name;  // These two follow the user's own #line.
        std::size_t line_shift = 0;
        std::size_t line = 0;
        bool shifted = false;  // Lines were added, so each branch must say again where it is.
        std::size_t next_directive = 0, next_stray = 0, copied = 0;
    };

    enum Fact { touched = 1, redefined = 2, undefined = 4, pasted = 8, fact_bits = 4 };
    static constexpr std::size_t max_reentries = 200;  // The depth at which compilers give up.

    static std::uint64_t site_of(std::uint64_t parent, std::size_t index) noexcept {
        const std::uint64_t parts[] = {parent, index};
        return checksum({reinterpret_cast<const char*>(parts), sizeof parts});
    }
    static std::string once_macro(const SourceFile& file) { return join({"CLWRAP_ONCE_", file.index}); }
    static bool has_once(const SourceFile& file) noexcept {
        bool found = false;
        for (const Directive& directive : file.scan.directives) found = found || directive.kind == Kind::once;
        return found;
    }
    /// The macro that keeps the file from being included twice; empty if that is not certain.
    static std::string guard_of(const SourceFile& file) {
        for (const Directive& directive : file.scan.directives) {
            if (directive.kind == Kind::once) return once_macro(file);
            if (directive.kind == Kind::open || directive.kind == Kind::include) break;
        }
        return file.scan.guard;
    }

    /// Whether `guard`, once defined, stays so.
    bool holds(const std::string& guard) const noexcept {
        return !guard.empty() && !result_.traits.restores_macros && (macros_.get(guard) & undefined) == 0;
    }
    bool is_included(const SourceFile& file) const {
        const std::string guard = guard_of(file);
        return holds(guard) && branches_.is_open(defined_in_.get(guard));
    }
    bool over_budget() const noexcept { return out_.text().size() > 3 * files_.bytes() + (std::size_t{256} << 10); }

    static std::string chain(const Frame& frame) {
        constexpr std::size_t most_shown = 12;
        std::string text;
        for (const Frame* at = &frame; at != nullptr; at = at->parent) {
            const bool shown = frame.depth - at->depth < most_shown / 2 || at->depth < most_shown / 2;
            if (shown) append(text, {"\n  included from ", at->name, ":", at->line});
            if (!shown && at->depth == most_shown / 2) text += "\n  ...";
        }
        return text;
    }

    /// Returns whether the compiler has reached `site`. If that is not known, asks it, unless `unless` is defined.
    bool reached(std::uint64_t site, std::string_view unless = {}) {
        const std::string id = hexadecimal(site, 16);
        if (answers_.find(id) != nullptr) return true;
        out_.add({unless.empty() ? "" : "\n#ifndef ", unless, "\n#error ", question_prefix, id,
                  unless.empty() ? "\n" : "\n#endif\n"});
        return false;
    }

    /// Stops the build, if the compiler gets here. That is trusted only when no question comes before it.
    void stop(std::uint64_t site, const Frame& frame, Pieces problem) {
        const std::string id = hexadecimal(site, 16);
        if (branches_.in_doubt() && answers_.find(join({id, "!"})) == nullptr)
            return out_.add({"\n#error ", question_prefix, id, "!\n"});
        // A problem of the file itself is met before it is entered.
        const Frame* const includer = &frame == top() ? &frame : frame.parent;
        result_.problem = join(
            {frame.name, ":", frame.line, ":1: error: ", join(problem), includer != nullptr ? chain(*includer) : ""});
    }

    Frame* top() const noexcept { return frames_.empty() ? nullptr : static_cast<Frame*>(frames_.back().get()); }

    /// Starts pasting `file`.
    void enter(const SourceFile& file, std::uint64_t site) {
        const Ref<Frame> frame = new Frame(file, top());
        result_.traits.add(file.scan.traits);
        if (file.scan.problem != nullptr) {
            frame->line = file.scan.problem_line;
            return stop(site, *frame, {file.scan.problem});
        }
        frames_.emplace_back(frame.get());
        frame->site = site;
        frame->conditionals = conditionals_;
        frame->once = has_once(file);
        const std::string guard = guard_of(file);
        const bool again = (macros_.get(once_macro(file)) & pasted) != 0;
        macros_[once_macro(file)] |= pasted;
        if (!guard.empty()) defined_in_[guard] = branches_.current();
        if (frame->once) {
            out_.add({"\n#ifndef ", once_macro(file), "\n"});
            ++conditionals_;
            frame->branches = again && !equal(guard, once_macro(file)) ? 1 : 0;
            if (frame->branches != 0) branches_.open();
        }
        frame->trusted_guard = trust_guard(file, site, again);
        out_.continue_at({frame->name, 1});
    }

    void leave(Frame& frame) {
        copy_to(frame, frame.file.text.size());
        out_.add({frame.once ? "\n#endif\n" : "\n"});
        for (; frame.branches != 0; --frame.branches) branches_.close();
        conditionals_ = frame.conditionals;
        frames_.pop_back();
        if (top() != nullptr) end_directive(*top(), true);
    }

    /// A guard adds no doubt if only its own file defines it: then the text inside is compiled now, or was before.
    /// The driver or another file might define it too, so the compiler checks that.
    bool trust_guard(const SourceFile& file, std::uint64_t site, bool again) {
        const std::string& guard = file.scan.guard;
        if (!holds(guard) || (!again && (macros_.get(guard) & touched) != 0)) return false;
        out_.add({"\n#ifndef ", guard, "\n#define CLWRAP_ENTERED_", file.index, "\n#elif !defined(CLWRAP_ENTERED_",
                  file.index, ")"});
        const bool defined_elsewhere = reached(site_of(site, npos));
        out_.add({"\n#endif\n"});
        return !defined_elsewhere;
    }

    /// Pastes the innermost file up to the end of its next directive.
    void advance() {
        Frame& frame = *top();
        if (frame.next_directive == frame.file.scan.directives.size()) return leave(frame);
        const std::uint64_t site = site_of(frame.site, frame.next_directive);
        const Directive& directive = frame.file.scan.directives[frame.next_directive++];
        frame.line = directive.line + frame.line_shift;
        const std::size_t open_here = conditionals_ - frame.conditionals - (frame.once ? 1 : 0);
        const bool is_guard = frame.trusted_guard && open_here == (directive.kind == Kind::open ? 0 : 1);
        if (directive.kind == Kind::open) ++conditionals_;
        if (directive.kind == Kind::close) --conditionals_;
        if (!is_guard && (directive.kind == Kind::branch || directive.kind == Kind::close)) branches_.close();
        if (!is_guard && (directive.kind == Kind::branch || directive.kind == Kind::open)) branches_.open();

        copy_to(frame, directive.begin);
        const std::size_t size_before = out_.text().size();
        const bool replaced = replace(frame, directive, site);
        if (replaced) frame.copied = directive.end;
        // Dropping one line leaves its newline, and so the numbers as they are.
        if (top() == &frame)
            end_directive(frame,
                          replaced && (out_.text().size() > size_before || directive.last_line != directive.line));
    }

    void end_directive(Frame& frame, bool lines_moved) {
        const Directive& directive = frame.file.scan.directives[frame.next_directive - 1];
        copy_to(frame, directive.end < frame.file.text.size() ? directive.end + 1 : directive.end);
        frame.shifted = frame.shifted || lines_moved;
        if (lines_moved || (frame.shifted && (directive.kind == Kind::branch || directive.kind == Kind::close))) {
            out_.continue_at({frame.name, directive.last_line + 1 + frame.line_shift});
        }
        if (out_.text().size() > max_source_bytes && result_.problem.empty()) {
            result_.problem = join({"with its includes pasted in, the source is larger than clwrap's limit of ",
                                    max_source_bytes >> 20, " MiB", chain(frame)});
        }
    }

    /// Compilers only warn of an invisible character, or take it into a name. An @ is an error where it is compiled.
    void copy_to(Frame& frame, std::size_t end) {
        const SourceFile& file = frame.file;
        std::size_t& next_stray = frame.next_stray;
        std::size_t begin = std::exchange(frame.copied, end);
        const std::string_view text = file.text;
        for (; next_stray < file.scan.strays.size() && file.scan.strays[next_stray].offset < end; ++next_stray) {
            const Stray& stray = file.scan.strays[next_stray];
            if (stray.offset < begin || !pasted_character(stray.character.point)->invisible) continue;
            out_.add({text.substr(begin, stray.offset - begin), std::string_view("@   ", stray.character.bytes)});
            begin = stray.offset + stray.character.bytes;
        }
        out_.add({text.substr(begin, end - begin)});
    }

    /// Writes what stands in for the directive. False if it stays as it is.
    bool replace(Frame& frame, const Directive& directive, std::uint64_t site) {
        switch (directive.kind) {
            case Kind::include: return include(frame, directive, site);
            case Kind::once:
                macros_[once_macro(frame.file)] |= touched;
                out_.add({"#define ", once_macro(frame.file)});
                return true;
            case Kind::define:
            case Kind::undefine: note_macro(directive); return false;
            case Kind::line: return follow_line(frame, directive);
            default: return contains(directive.text, "__has_include") && answer_has_include(frame, directive);
        }
    }

    void note_macro(const Directive& directive) {
        const std::string_view name = leading_word(directive.operand());
        const std::string_view value = trimmed(directive.operand().substr(name.size()));
        std::size_t& facts = macros_[name];
        facts |=
            touched | (directive.kind == Kind::undefine ? undefined : 0) | ((facts & touched) != 0 ? redefined : 0);
        if ((facts & redefined) != 0 || branches_.in_doubt() || header_name(value).empty()) return;
        header_macros_.emplace_back(std::string(value));
        facts |= header_macros_.size() << fact_bits;
    }

    /// The `"name"` or `<name>` that `text` starts with; else empty.
    static std::string_view header_name(std::string_view text) noexcept {
        const std::size_t end = starts_with(text, "\"")  ? text.find('"', 1)
                                : starts_with(text, "<") ? text.find('>')
                                                         : npos;
        return end == npos || end < 2 ? std::string_view() : text.substr(0, end + 1);
    }

    bool follow_line(Frame& frame, const Directive& directive) {
        std::string_view rest = directive.operand();
        std::size_t number = 0;
        const bool numbered = parse_number(take_until(rest, ' '), number);
        const std::string_view name = header_name(rest);
        if (!numbered || conditionals_ > frame.conditionals + (frame.file.scan.guard.empty() ? 0 : 1) ||
            (!rest.empty() && (name.empty() || contains(name, "\\")))) {
            if (!name.empty()) out_.expect_name(name.substr(1, name.size() - 2));
            return false;
        }
        if (!name.empty()) frame.name = name.substr(1, name.size() - 2);
        frame.line_shift = number - directive.last_line - 1;
        out_.add({"\n"});
        return true;
    }

    bool answer_has_include(const Frame& frame, const Directive& directive) {
        constexpr std::string_view operation = "__has_include";
        std::string_view rest = directive.text;
        out_.add({"#"});
        for (std::size_t at = rest.find(operation); at != npos; at = rest.find(operation)) {
            const std::string_view call = trimmed(rest.substr(at + operation.size()));
            const std::string_view inside = starts_with(call, "(") ? trimmed(call.substr(1)) : call.substr(0, 0);
            const std::string_view operand = header_name(inside).empty() ? leading_word(inside) : header_name(inside);
            const std::string* const macro = plain_header_macro(operand);
            const std::string_view name = header_name(macro != nullptr ? *macro : operand);
            const std::size_t end =
                name.empty() ? npos
                             : rest.find(')', static_cast<std::size_t>(operand.data() - rest.data()) + operand.size());
            const bool found = end != npos && files_.resolve(frame.file, name) != nullptr;
            out_.add({rest.substr(0, at), found ? "1" : operation});
            rest.remove_prefix(found ? end + 1 : at + operation.size());
        }
        out_.add({rest});
        return true;
    }

    /// The header name that `macro` stands for, if it has but one definition and that is one; else null.
    const std::string* plain_header_macro(std::string_view macro) const noexcept {
        const std::size_t facts = macros_.get(macro);
        const bool plain = facts >> fact_bits != 0 && (facts & redefined) == 0 && !result_.traits.restores_macros;
        return plain ? &header_macros_[(facts >> fact_bits) - 1] : nullptr;
    }

    /// The header name that a macro gives. Where that is not plain to see, asks, and returns nothing.
    bool expand(std::string_view operand, std::uint64_t site, std::string_view& name) {
        const std::string id = join({hexadecimal(site, 16), "!m"});
        const std::string* text = plain_header_macro(operand);
        if (text == nullptr) text = answers_.find(id);
        if (text != nullptr) name = header_name(*text);
        if (text == nullptr) {
            out_.add({"\n#define CLWRAP_QUOTE(x) #x\n#define CLWRAP_EXPAND(x) CLWRAP_QUOTE(x)\n#pragma GCC error \"",
                      question_prefix, id, " \" CLWRAP_EXPAND(", operand, ")\n"});
        }
        return text != nullptr;
    }

    bool include(const Frame& frame, const Directive& directive, std::uint64_t site) {
        const std::string_view operand = directive.operand();
        std::string_view name = header_name(operand);
        if (name.empty() && !leading_word(operand).empty() && !expand(operand, site, name)) return true;
        const SourceFile* const file =
            name.empty() ? nullptr : files_.resolve(frame.file, name, starts_with(directive.text, "include_next"));
        if (file == nullptr) return leave_to_driver(frame, name, site);
        if (is_included(*file)) return true;
        // A macro may name another file each time, so what it includes proves nothing for later.
        const bool by_macro = header_name(operand).empty();
        if (by_macro) branches_.open();
        if (may_paste(frame, *file, site)) enter(*file, site);
        if (by_macro && top() == &frame) branches_.close();
        if (by_macro && top() != &frame) ++top()->branches;
        return true;
    }

    /// The driver may have a header of its own by that name. If not, it is the one to say so.
    bool leave_to_driver(const Frame& frame, std::string_view name, std::uint64_t site) {
        if (branches_.in_doubt() && !reached(site)) return true;
        result_.traits.add(unseen_text);
        if (name.empty()) return false;
        result_.missing.emplace_back(std::string(name.substr(1, name.size() - 2)));
        result_.missing.push_back(
            join({name, " was looked for in ", files_.search_path(frame.file, name), chain(frame)}));
        return false;
    }

    bool may_paste(const Frame& frame, const SourceFile& file, std::uint64_t site) {
        const std::string guard = guard_of(file);
        const bool again = (macros_.get(once_macro(file)) & pasted) != 0;
        std::size_t reentries = 0;
        bool unconditional = false;
        for (const Frame* at = again ? &frame : nullptr; at != nullptr; at = at->parent) {
            if (&at->file != &file) continue;
            ++reentries;
            unconditional = unconditional || at->conditionals == conditionals_;
        }
        if (reentries != 0 && holds(guard)) return false;
        if (!file.problem.empty()) {
            stop(site, frame, {file.problem});
        } else if (unconditional || reentries >= max_reentries) {
            stop(site, frame,
                 {"'", file.name, "' includes itself without end; give it #pragma once or an include guard"});
        } else if (frame.depth + 1 >= max_include_depth) {
            stop(site, frame, {"includes are nested deeper than clwrap's limit of ", max_include_depth});
        } else {
            // Pasting whatever might be needed can grow without bound, so from some point on the compiler is asked.
            const bool costly =
                again && ((over_budget() && !branches_.is_confirmed()) || (reentries >= 2 && answers_.empty()));
            if (costly && !reached(site, holds(guard) ? guard : "")) return false;
            if (costly) branches_.confirm();
            return true;
        }
        return false;
    }

    SourceFiles& files_;
    const Answers& answers_;
    Flattened& result_;
    FlatText& out_;
    std::vector<Ref<Counted>> frames_;
    NameTable macros_;  // The facts of each macro, and above them 1 + an index into header_macros_.
    std::vector<std::string> header_macros_;
    std::size_t conditionals_ = 0;  // Open now, in all files.
    Branches branches_;             // Those of them that might be false.
    NameTable defined_in_;          // For each guard, the branch in which it is sure to be defined.
};

}  // namespace detail
CLWRAP_NAMESPACE_END
