#pragma once

#include <string>
#include <utility>

#include "clwrap/impl/program/build_failure.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Whether PTX text declares global memory, other than the compiler's own for strings and for its library's tables.
inline bool ptx_has_variables(std::string_view text) noexcept {
    while (!text.empty()) {
        const std::string_view line = take_until(text, '\n');
        if (contains(line, ".global .align") && !contains(line, ".ptr") && !contains(line, "$_str") &&
            !contains(line, " __cudart_"))
            return true;
    }
    return false;
}

/// All that went to the driver to make a program, kept to build variants of it that answer questions.
struct Recipe {
    /// One text and its options.
    struct Unit {
        std::string text, flags;
    };

    /// What makes a variant differ from the program.
    struct Changes {
        std::string prefix;          // Before each text.
        List<std::string> suffixes;  // After each text; may be empty.
        std::string flags;           // Added for the compiler, with a leading space.
        bool with_argument_info = false;
    };

    List<Unit> units;  // Empty if they are not known.
    bool linked = false;
    std::string link_flags;
    List<std::string> given_binaries;  // What a program with variables was made from, if not from source.

    /// What the driver says of variables that outlive a launch: those at program scope, and static ones.
    enum class Variables {
        none,
        some,
        unknown,  // Its count takes in constant tables too, or it gives none.
    };
    Variables variables = Variables::unknown;

    /// Sets `variables` for `program`, which was made from this.
    void ask_for_variables(const ContextState& context, cl_program program) {
        variables = Variables::none;
        List<std::string> binaries;
        if (context.device().quirks.shows_variables_in_ptx) read_binaries(context, program, binaries);
        for (const std::string& binary : binaries) variables = ptx_has_variables(binary) ? Variables::some : variables;
        for (std::size_t i = 0; i < context.devices.size() && binaries.empty() && variables != Variables::some; ++i) {
            const DeviceState& device = context.device(i);
            const bool is_exact = device.quirks.newest_language_by_default;
            if (!is_exact && is_opencl_c_1()) continue;
            InfoReader reader(InfoSource(program, device.id));
            const auto bytes = reader.value<std::size_t>(newer::program_variable_bytes);
            // OpenCL C 2.0 has them whatever the device says. PoCL 3.1 then builds them, but counts none.
            constexpr cl_uint device_largest_variable = 0x104D;
            const bool counts = InfoReader(device.id).value<std::size_t>(device_largest_variable) != 0;
            const bool may_have_uncounted = counts ? reader.status() != CL_SUCCESS : any_language_starts_with("cl2.");
            // Without the source nothing can tell a table from a variable, and a variable is the safe guess.
            if (bytes != 0 || may_have_uncounted)
                variables = bytes != 0 && (is_exact || units.empty()) ? Variables::some : Variables::unknown;
        }
    }

    DriverBuild build_variant(const ContextState& context, const Changes& changes) const {
        List<Handle<cl_program>> objects(units.size());
        List<cl_program> natives(units.size());
        for (std::size_t i = 0; i < units.size(); ++i) {
            DriverBuild build = build_text(
                context,
                join({changes.prefix, units[i].text, changes.suffixes.empty() ? "" : changes.suffixes[i].c_str()}),
                join({units[i].flags, changes.flags, changes.with_argument_info ? argument_info_flag : ""}), linked);
            if (!linked || build.code != CL_SUCCESS) return build;
            natives[i] = build.program.get();
            objects[i] = std::move(build.program);
        }
        return link_objects(context, natives, link_flags, changes.with_argument_info);
    }

    /// The binaries of `program`, which was made from this; see read_binaries(). If PoCL 7 is asked for them before the
    /// first launch, it never gives that program's variables their initial values. So a second build is asked instead.
    cl_int binaries_of(const ContextState& context, cl_program program, List<std::string>& binaries) const {
        if (!given_binaries.empty()) {
            binaries = given_binaries;
            return CL_SUCCESS;
        }
        if (variables != Variables::some || units.empty()) return read_binaries(context, program, binaries);
        const DriverBuild second = build_variant(context, {{}, {}, {}, true});
        return second.code == CL_SUCCESS ? read_binaries(context, second.program.get(), binaries) : second.code;
    }

    /// False unless there is a binary for every device.
    bool whole_binaries_of(const ContextState& context, cl_program program, List<std::string>& binaries) const {
        return binaries_of(context, program, binaries) == CL_SUCCESS && !binaries.contains({});
    }

    /// Whether `part` stands in any text or its options, if only in a comment.
    bool mentions(std::string_view part) const {
        bool found = false;
        for (const Unit& unit : units) found = found || contains(unit.text, part) || contains(unit.flags, part);
        return found;
    }

    /// Linked texts have their own types.
    bool may_know_type(std::size_t unit, std::string_view type) const noexcept {
        return !linked || contains(units[unit].text, type.substr(type.rfind(' ') + 1));
    }

    /// These take the start of a value of `-cl-std=`, in small letters.
    std::size_t units_in_language(std::string_view start) const {
        std::size_t count = 0;
        for (const Unit& unit : units) count += starts_with(language_of(unit.flags), start) ? 1U : 0U;
        return count;
    }
    bool any_language_starts_with(std::string_view start) const { return units_in_language(start) != 0; }

    bool is_opencl_c_1() const { return !units.empty() && units_in_language("cl1.") == units.size(); }

    /// The decoded texts, with the defines of their options. Empty if the compiler may have seen more than that.
    List<std::string> visible_texts() const {
        List<std::string> texts(units.size());
        for (std::size_t i = 0; i < units.size(); ++i) {
            std::string flags = units[i].flags;
            const std::string defines = take_defines(flags);
            if (!text_hidden_by(flags).empty() || decode_source(units[i].text, texts[i]) != nullptr) return {};
            texts[i].insert(0, defines);
        }
        return texts;
    }
};

}  // namespace detail
CLWRAP_IMPL_END
