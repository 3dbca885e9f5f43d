#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/kernel/parameter_rule.hpp"
#include "clwrap/impl/program/recipe.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// A driver reports a typedef or a struct by name only. To learn more, the program is built again with a probe for each
// question: an empty kernel whose reqd_work_group_size holds the answer, which can be read without a launch.

/// A question about a type, or about one of its members, and the compiler's answer.
class Probe {
public:
    std::size_t unit;  // The text of the Recipe that is asked.
    std::string type;
    std::string member{};  // Such as ".a[0].b"; empty for the type itself.

    Element element{};  // Untyped if there is no answer.
    bool is_sampler = false;
    std::size_t bytes = 0, offset = 0;

    /// What every text needs between its own end and its probes.
    static std::string preamble() {
        std::string code = "\n#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
                           "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";
        // Sources that are shared with a host's compiler define these away.
        code += "#undef __attribute__\n#undef reqd_work_group_size\n";
        for (std::size_t kind = 0; kind < built_in_kinds; ++kind)
            append(code, {"#undef ", built_in_of(kind).name(), "\n"});
        return code;
    }

    /// The kernels that ask, of which the first is called `name`. If they do not compile, the log holds `name`_t.
    std::string code(const std::string& name, std::string_view text) const {
        std::string out;
        // A macro that came after the kernel must not change what the words of the type mean.
        for (std::string_view rest = type; !rest.empty();) {
            const std::string_view word = leading_word(rest);
            if (!word.empty() && !is_digit(word[0]) && word[0] != '_') append(out, {"#undef ", word, "\n"});
            rest.remove_prefix(word.empty() ? 1 : word.size());
        }
        const std::string label = join({name, "_t"}), path = member.empty() ? member : member.substr(1);
        append(out, {"#line 1 \"", label, "\"\ntypedef ",
                     path.empty() ? type : join({"__typeof__(((", type, "*)0)->", path, ")"}), " ", label, ";\nenum { ",
                     name, "_kind = 0\n", kind_tests(label, path.empty() && may_be_array(text)), "};\n",
                     kernel(name, label, join({"sizeof(", label, ")"}), join({name, "_kind"}))});
        if (path.empty()) return out;
        return out += kernel(join({name, "_offset"}), label, join({"__builtin_offsetof(", type, ", ", path, ")"}), "0");
    }

    void read_answer(const ContextState& context, cl_program program, const std::string& name) {
        std::size_t kind = 0, unused = 0;
        if (!read(context, program, name, bytes, kind)) return;
        if (!member.empty() && !read(context, program, join({name, "_offset"}), offset, unused)) return;
        is_sampler = kind == sampler_kind;
        if (bytes != 0)
            element = kind >= 1 && kind <= built_in_kinds ? built_in_of(kind - 1) : structure_of_size(bytes);
    }

private:
    static constexpr std::size_t widths[] = {1, 2, 3, 4, 8, 16};
    // The kind of a type is 0 for a struct, 1 more than its number for built_in_of(), or this.
    static constexpr std::size_t built_in_kinds = std::size(scalar_names) * std::size(widths),
                                 sampler_kind = built_in_kinds + 1;
    /// Intel's GPU runtime and Mesa keep only 16 bits of each dimension, so a size or an offset is spread over two.
    static constexpr std::size_t radix = 32768;

    static Element built_in_of(std::size_t number) noexcept {
        return built_in(static_cast<Scalar>(number / std::size(widths)), widths[number % std::size(widths)]);
    }

    bool may_be_array(std::string_view text) const noexcept {
        for (std::size_t at = text.find(type); at != npos; at = text.find(type, at + 1)) {
            const std::size_t next = text.find_first_not_of(" \t\n", at + type.size());
            if (next != npos && text[next] == '[') return true;
        }
        return false;
    }

    /// Terms whose sum is the kind of `label`. Arrays of vectors are tested for on request only, because NVIDIA
    /// preprocesses even what it has cached, so that each test costs time in every run.
    static std::string kind_tests(std::string_view label, bool vector_arrays) {
        std::string code;
        const auto test = [&](std::string_view other, const char* suffix, std::size_t kind) {
            append(code, {"+ __builtin_types_compatible_p(", label, ", ", other, suffix, ") * ", kind, "\n"});
        };
        for (std::size_t number = 0; number < built_in_kinds; ++number) {
            const Element other = built_in_of(number);
            const char* const needs = other.scalar == Scalar::f16   ? "cl_khr_fp16"
                                      : other.scalar == Scalar::f64 ? "cl_khr_fp64"
                                                                    : nullptr;
            // A plain half can be pointed to without its extension.
            if (other.name() == "half") test("half", "", number + 1);
            if (needs != nullptr && other.width == 1) append(code, {"#ifdef ", needs, "\n"});
            if (other.name() != "half") test(other.name(), "", number + 1);
            // A pointer to an array takes what a pointer to its elements does.
            if (other.width == 1 || vector_arrays) test(other.name(), "[]", number + 1);
            if (needs != nullptr && other.width == 16) code += "#endif\n";
        }
        test("signed char", "", 1);  // A type of its own beside `char`.
        test("sampler_t", "", sampler_kind);
        return code;
    }

    /// Its attribute holds the constant expressions `size` and `kind`. A log shows `label` as its file, or in its line.
    static std::string kernel(std::string_view name, std::string_view label, std::string_view size,
                              std::string_view kind) {
        return join({"#line 1 \"", label, "\"\n__kernel __attribute__((reqd_work_group_size(", size, " % ", radix,
                     " + 1, ", kind, " + 1, ", size, " / ", radix, " + 1))) void ", name, "(__global int* ", label,
                     "_unused) {}\n"});
    }

    static bool read(const ContextState& context, cl_program program, const std::string& name, std::size_t& size,
                     std::size_t& kind) {
        cl_int status = CL_SUCCESS;
        const Handle<cl_kernel> made(driver().CreateKernel(program, name.c_str(), &status));
        if (status != CL_SUCCESS) return false;
        const auto group =
            InfoReader(InfoSource(made.get(), context.device().id)).value<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
        size = (group.at[2] - 1) * radix + group.at[0] - 1;
        kind = group.at[1] - 1;
        return !group.has_zero();
    }
};

inline std::string probe_name(std::size_t index) { return join({"clwrap_probe_", index}); }

/// Builds the program with its probes. Nothing of it runs, so it is not optimised, unless it builds only that way: an
/// `inline` function has no definition to link against where calls to it are not inlined.
inline DriverBuild build_probes(const ContextState& context, const Recipe& recipe, const List<Probe>& probes) {
    Recipe::Changes changes{{}, List<std::string>(recipe.units.size(), Probe::preamble()), " -cl-opt-disable"};
    for (std::size_t i = 0; i < probes.size(); ++i)
        changes.suffixes[probes[i].unit] += probes[i].code(probe_name(i), recipe.units[probes[i].unit].text);
    DriverBuild build = recipe.build_variant(context, changes);
    // An error in a probe itself, which the log shows by the probe's label, would only come again.
    const std::string log = build.code == CL_SUCCESS ? std::string() : build.log(context.device());
    if (build.code == CL_SUCCESS || contains(log, "_t:1:") || contains(log, "_t_unused")) return build;
    changes.flags.clear();
    return recipe.build_variant(context, changes);
}

/// Gets the answers to `probes`. Those that the compiler refuses, such as for an incomplete struct, are removed with
/// the probes of their members, and it is asked again. Returns why a build failed for another reason; else empty.
inline std::string run_probes(const ContextState& context, const Recipe& recipe, List<Probe>& probes) {
    if (probes.empty()) return {};
    const DriverBuild build = build_probes(context, recipe, probes);
    if (build.code == CL_SUCCESS) {
        for (std::size_t i = 0; i < probes.size(); ++i)
            probes[i].read_answer(context, build.program.get(), probe_name(i));
        return {};
    }
    const std::string log = build.log(context.device());
    const List<Probe> asked = probes;
    for (std::size_t i = 0; i < asked.size(); ++i) {
        if (!contains(log, join({probe_name(i), "_t"}))) continue;
        const std::string& path = asked[i].member;
        probes.erase_if([&](const Probe& probe) {
            return probe.type == asked[i].type && starts_with(probe.member, path) &&
                   !is_word_character(probe.member[path.size()]);
        });
    }
    return probes.size() < asked.size() ? run_probes(context, recipe, probes)
                                        : join({error_message(build.code), "\n", log});
}

/// Fills in `types`, whose names are set. One that cannot be found out stays untyped. False if the build failed.
inline bool probe_types(ContextState& context, const Recipe& recipe, List<ProbedType>& types) {
    List<Probe> probes;
    for (const ProbedType& type : types) {
        for (std::size_t unit = 0; unit < recipe.units.size(); ++unit) {
            if (recipe.may_know_type(unit, type.name)) probes.push_back({unit, type.name});
        }
    }
    const std::string problem = run_probes(context, recipe, probes);
    if (!problem.empty()) {
        context.log.write(LogLevel::warning, {"arguments of typedef and struct types are not checked, because the "
                                              "compiler could not be asked about them: ",
                                              problem});
        return false;
    }
    for (ProbedType& type : types) {
        // Each text that may know the type is asked, and all must agree.
        std::size_t answers = 0;
        for (const Probe& probe : probes) {
            if (probe.type != type.name) continue;
            type.element = ++answers == 1 || type.element.name() == probe.element.name() ? probe.element : Element();
            type.is_sampler = probe.is_sampler;
        }
        if (answers != 0)
            context.log.write(LogLevel::debug, {"probed the type ", type.name, ": ",
                                                type.is_sampler ? "a sampler" : type.element.name()});
    }
    return true;
}

}  // namespace detail
CLWRAP_IMPL_END
