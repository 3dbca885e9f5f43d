#pragma once
// A correct kernel named `run`, and the faults that can be planted in it.
//
// Its lines that start with `//!` say how it is launched, in parts that semicolons separate:
//
//     launch SIZES [in SIZES]       input NAME TYPE COUNT     picture NAME WIDTH HEIGHT    sampler NAME
//     number VALUE                  output NAME TYPE COUNT    canvas NAME WIDTH HEIGHT     local NAME COUNT
//
// Comments tag the lines that a finding must name: `@reads NAME`, `@writes NAME` and `@samples NAME` for an argument,
// `@local NAME` and `@private NAME` for an array, `@fills NAME` for a statement that gives local memory its first
// value, and `@barrier` for a barrier that is needed. `@computes` is where local memory goes into a built-in before it
// reaches a result. Each buffer must be used up to its last element.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <regex>
#include <sstream>
#include <string>
#include <vector>

namespace planted {

struct Argument {
    std::string role, name, type;
    std::size_t count = 0, height = 0;  // `count` is also a number's value, and an image's width.
};

/// What is wrong with an argument.
enum class Flaw { none, too_small, unwritten, read_only, normalized };

struct Fault {
    std::string kind;
    std::vector<std::string> words;  // A finding must hold all of these,
    std::vector<std::size_t> lines;  // and one of these lines.
    bool needs_oclgrind = false;
    std::size_t argument = 0;
    Flaw flaw = Flaw::none;
};

inline bool holds(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

class Subject {
public:
    explicit Subject(const std::filesystem::path& file) : name(file.filename().string()) {
        std::ifstream stream(file);
        for (std::string line; std::getline(stream, line);) {
            lines_.push_back(line);
            original += line + "\n";
            std::istringstream parts(line.rfind("//!", 0) == 0 ? line.substr(3) : "");
            for (std::string part; std::getline(parts, part, ';');) read_part(std::istringstream(part));
        }
        planted_lines_ = lines_;
        for (std::size_t i = 0; i < arguments.size(); ++i) plant_in_argument(i);
        bool is_in_kernel = false;
        for (std::size_t i = 0; i < lines_.size(); ++i) {
            if (holds(lines_[i], " run(")) replace(i, " run\\(", " run(int planted, ");
            is_in_kernel = is_in_kernel || holds(lines_[i], " run(");
            if (is_in_kernel) plant_in_line(i);
            with_faults += planted_lines_[i] + "\n";
        }
    }

    std::string name, original;
    /// The text in which a further first parameter turns on the fault with that index. So all of them share one build.
    std::string with_faults;
    std::vector<std::size_t> global, local;
    std::vector<Argument> arguments;
    std::vector<Fault> faults;

private:
    void read_part(std::istringstream words) {
        Argument argument;
        words >> argument.role;
        if (argument.role == "launch") {
            std::vector<std::size_t>* sizes = &global;
            for (std::string word; words >> word;) {
                if (word == "in") sizes = &local;
                if (word != "in") sizes->push_back(std::stoul(word));
            }
            return;
        }
        if (argument.role != "number") words >> argument.name;
        if (argument.role == "input" || argument.role == "output") words >> argument.type;
        words >> argument.count >> argument.height;
        arguments.push_back(argument);
    }

    /// The numbers of the lines that hold `tag`.
    std::vector<std::size_t> tagged(const std::string& tag) const {
        std::vector<std::size_t> found;
        for (std::size_t i = 0; i < lines_.size(); ++i) {
            if (holds(lines_[i], tag)) found.push_back(i + 1);
        }
        return found;
    }

    std::vector<std::size_t> first_uses() const {
        return tagged(holds(original, "@computes") ? "@computes" : "@writes");
    }

    void plant_in_argument(std::size_t index) {
        const Argument& argument = arguments[index];
        const auto add = [&](const char* kind, Flaw flaw, const char* words, const std::string& tag,
                             bool needs_oclgrind = false) {
            const std::string quoted = flaw == Flaw::normalized ? "" : "'" + argument.name + "'";
            faults.push_back({kind, {quoted, words}, tagged(tag + " " + argument.name), needs_oclgrind, index, flaw});
        };
        const std::string& role = argument.role;
        if (role == "input") add("read past the end", Flaw::too_small, "read past its end", "@reads");
        if (role == "input" || role == "picture")
            add("unwritten input", Flaw::unwritten, "nothing has written", "@reads");
        if (role == "output") add("write past the end", Flaw::too_small, "wrote past its end", "@writes");
        if (role == "output") add("read-only output", Flaw::read_only, "read_only", "@writes");
        if (role == "canvas") add("write outside an image", Flaw::too_small, "wrote outside", "@writes");
        if (role == "local") add("small local argument", Flaw::too_small, "local memory of", "@local", true);
        if (role == "sampler") add("wrong sampler", Flaw::normalized, "sampler", "@samples", true);
    }

    /// Changes the first match on a line. False if there is none.
    bool replace(std::size_t line, const std::string& pattern, const std::string& replacement) {
        const std::string before = planted_lines_[line];
        planted_lines_[line] =
            std::regex_replace(before, std::regex(pattern), replacement, std::regex_constants::format_first_only);
        return planted_lines_[line] != before;
    }

    void plant_in_line(std::size_t line) {
        const std::vector<std::size_t> here{line + 1};
        // In `replacement`, ON is the condition for the fault.
        const auto add = [&](const Fault& fault, const std::string& pattern, const std::string& replacement) {
            const std::string condition = "(planted == " + std::to_string(faults.size()) + ")";
            if (replace(line, pattern, std::regex_replace(replacement, std::regex("ON"), condition)))
                faults.push_back(fault);
        };
        const std::string statement = "^ *(.*;)  //", me = "get_local_id(0)";
        const std::regex tag_pattern("@(\\w+) ?(\\w*)");
        const std::string& text = lines_[line];
        for (std::sregex_iterator tag(text.begin(), text.end(), tag_pattern), end; tag != end; ++tag) {
            const std::string verb = (*tag)[1], array = (*tag)[2], quoted = "'" + array + "'",
                              use = "\\b" + array + "\\[";
            const auto is_it = [&](const Argument& argument) { return argument.name == array; };
            const bool is_argument = std::any_of(arguments.begin(), arguments.end(), is_it);
            if (verb == "reads") {
                add({"const cast away", {quoted, "points to const"}, here}, use,
                    "$& (ON ? ((global uchar*)" + array + ")[0] = 1 : 0) * 0 + ");
                add({"read before the start", {quoted, "read before its start"}, here}, use,
                    "(" + array + " - ON * 2048)[");
            } else if (verb == "writes") {
                // The checker reports no race for global memory in a kernel with atomics.
                if (!holds(original, "atomic")) add({"race", {quoted, "race"}, here}, use, "$&ON ? 0 : ");
                add({"write before the start", {quoted, "wrote before its start"}, here}, use,
                    "(" + array + " - ON * 2048)[");
            } else if (verb == "local" || verb == "private") {
                add({verb + " overrun", {is_argument ? "local memory of" : "outside a " + verb + " array"}, here, true},
                    use, "(" + array + " + ON * 64)[");
            } else if (verb == "fills") {
                add({"unwritten local memory", {"local memory that nothing has written"}, first_uses(), true},
                    statement, "{ if (!ON || " + me + " != 1) $1 }  //");
            } else if (verb == "barrier") {
                add({"divergent barrier", {"must reach the same"}, tagged("@barrier"), true}, statement,
                    "if (!ON || " + me + " != 1) { $1 }  //");
                add({"wrong flag", {"CLK_LOCAL_MEM_FENCE\n"}, here, true}, statement,
                    "if (ON) barrier(CLK_GLOBAL_MEM_FENCE); else { $1 }  //");
                add({"missing barrier", {"barrier is missing"}, tagged("@local"), true}, statement,
                    "if (!ON) { $1 }  //");
            }
        }
    }

    std::vector<std::string> lines_, planted_lines_;
};

}  // namespace planted
