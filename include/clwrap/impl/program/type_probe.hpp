#pragma once

#include <string>
#include <vector>

#include "clwrap/impl/kernel/parameter_rule.hpp"
#include "clwrap/impl/memory/block.hpp"
#include "clwrap/impl/program/recipe.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// A driver reports a typedef or a struct by name only. To learn more, the program is built again with a kernel for
// each such type, whose reqd_work_group_size holds the answers and can be read without a launch.

constexpr std::size_t probe_widths[] = {1, 2, 3, 4, 8, 16};
constexpr std::size_t probe_sampler = 16;  // Beside 1 + a Scalar, and 0 for a struct.

inline std::string probe_name(std::size_t text, std::size_t type) {
    return join({"clwrap_probe_", text, "_", type});
}

/// Whether `text` may declare `type` as an array.
inline bool precedes_bracket(std::string_view text, std::string_view type) noexcept {
    for (std::size_t at = text.find(type); at != npos; at = text.find(type, at + 1)) {
        const std::size_t next = text.find_first_not_of(" \t\n", at + type.size());
        if (next != npos && text[next] == '[') return true;
    }
    return false;
}

/// Arrays of vectors are tested for on request only: NVIDIA preprocesses even what it has cached, so each test counts.
inline std::string probe_kernel(std::string_view type, const std::string& name, bool vector_arrays) {
    std::string code = "\n";
    // A macro that came after the kernel must not change what its parameter's type means.
    for (std::string_view rest = type; !rest.empty();) {
        const std::string_view word = leading_word(rest);
        if (!word.empty() && !is_digit(word[0]) && word[0] != '_') append(code, {"#undef ", word, "\n"});
        rest.remove_prefix(word.empty() ? 1 : word.size());
    }
    append(code, {"typedef ", type, " ", name, "_t;\nenum { ", name, "_kind = 0\n"});
    for (std::size_t scalar = 0; scalar < std::size(scalar_names); ++scalar) {
        const char* const needs = scalar == static_cast<std::size_t>(Scalar::f16)   ? "cl_khr_fp16"
                                  : scalar == static_cast<std::size_t>(Scalar::f64) ? "cl_khr_fp64"
                                                                                    : nullptr;
        const auto test = [&](std::size_t width, const char* suffix) {
            append(code, {"+ __builtin_types_compatible_p(", name, "_t, ",
                          built_in(static_cast<Scalar>(scalar), probe_widths[width]).name(), suffix, ") * ",
                          (scalar + 1) * 8 + width, "\n"});
        };
        // A plain half can be pointed to without its extension.
        const bool is_half = scalar == static_cast<std::size_t>(Scalar::f16);
        if (is_half) test(0, "");
        if (needs != nullptr) append(code, {"#ifdef ", needs, "\n"});
        for (std::size_t width = 0; width < std::size(probe_widths); ++width) {
            if (width != 0 || !is_half) test(width, "");
            // A pointer to an array takes what a pointer to its elements does.
            if (width == 0 || vector_arrays) test(width, "[]");
        }
        if (needs != nullptr) code += "#endif\n";
    }
    // `signed char` is a type of its own beside `char`.
    append(code, {"+ __builtin_types_compatible_p(", name, "_t, signed char) * 8\n+ __builtin_types_compatible_p(",
                  name, "_t, sampler_t) * ", probe_sampler * 8, " };\n"});
    append(code, {"#line 1 \"", name, "_t\"\n__kernel __attribute__((reqd_work_group_size(sizeof(", name, "_t) + 1, ",
                  name, "_kind + 1, 1))) void ", name, "(__global int* clwrap_unused) {}\n"});
    return code;
}

/// Reads one probe's answer into `type`. False if there is none.
inline bool read_probe(const ContextState& context, cl_program program, const std::string& name,
                                   ProbedType& type) {
    cl_int code = CL_SUCCESS;
    const Handle<cl_kernel> kernel(driver().CreateKernel(program, name.c_str(), &code));
    if (code != CL_SUCCESS) return false;
    const auto answer =
        InfoReader(InfoSource(kernel.get(), context.device().id)).value<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if (answer.at[0] < 2 || answer.at[1] == 0) return false;
    const std::size_t scalar = (answer.at[1] - 1) / 8;
    const std::size_t width = (answer.at[1] - 1) % 8;
    type.is_sampler = scalar == probe_sampler;
    const bool known = scalar >= 1 && scalar <= std::size(scalar_names) && width < std::size(probe_widths);
    type.element = known ? built_in(static_cast<Scalar>(scalar - 1), probe_widths[width])
                         : Element{Scalar::structure, 1, answer.at[0] - 1};
    return true;
}

/// Removes the types that the compiler complains of, such as an incomplete struct or void. Returns whether there was
/// one. A log names a probe as the file of its line, or by showing that line.
inline bool drop_unsized_types(const std::string& log, std::size_t texts, std::vector<ProbedType>& types) {
    std::vector<ProbedType> kept;
    for (std::size_t i = 0; i < types.size(); ++i) {
        bool named = false;
        for (std::size_t text = 0; text < texts; ++text)
            named = named || contains(log, join({probe_name(text, i), "_t"}));
        if (!named) kept.push_back(types[i]);
    }
    types.swap(kept);
    return types.size() != kept.size();
}

/// Fills in `types`, whose names are set, with one build, or two if one of them has no size. A type that cannot be
/// found out stays untyped. Returns false if the build failed.
inline bool probe_types(ContextState& context, const Recipe& recipe, std::vector<ProbedType>& types) {
    // Linked texts have their own types, so each that mentions a name is asked, and all must agree.
    const auto mentions = [&](std::size_t text, const ProbedType& type) {
        return !recipe.linked || contains(recipe.texts[text], type.name.substr(type.name.rfind(' ') + 1));
    };
    std::vector<std::string> suffixes(recipe.texts.size());
    for (std::size_t text = 0; text < suffixes.size(); ++text) {
        suffixes[text] = "\n#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n#ifdef "
                         "cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";
        // Sources that are shared with a host's compiler define these away.
        suffixes[text] += "#undef __attribute__\n#undef reqd_work_group_size\n";
        for (const char* name : scalar_names) {
            for (const std::size_t width : probe_widths)
                append(suffixes[text], {"#undef ", name, width == 1 ? "" : join({width}), "\n"});
        }
        for (std::size_t i = 0; i < types.size(); ++i) {
            if (!mentions(text, types[i])) continue;
            suffixes[text] +=
                probe_kernel(types[i].name, probe_name(text, i), precedes_bracket(recipe.texts[text], types[i].name));
        }
    }
    const DriverBuild build = recipe.build_variant(context, "", suffixes, false);
    if (build.code != CL_SUCCESS) {
        if (drop_unsized_types(build.log(context.device()), suffixes.size(), types))
            return types.empty() || probe_types(context, recipe, types);
        context.log.write(LogLevel::warning, {"arguments of typedef and struct types are not checked, because the "
                                              "compiler could not be asked about them: ",
                                              error_message(build.code), "\n", build.log(context.device())});
        return false;
    }
    for (std::size_t i = 0; i < types.size(); ++i) {
        ProbedType& type = types[i];
        for (std::size_t text = 0; text < suffixes.size(); ++text) {
            if (!mentions(text, type)) continue;
            const Element earlier = type.element;
            const bool read = read_probe(context, build.program.get(), probe_name(text, i), type);
            if (read && (earlier.scalar == Scalar::untyped || equal(earlier.name(), type.element.name()))) continue;
            type.element = {};
            break;
        }
        context.log.write(LogLevel::debug,
                          {"probed the type ", type.name, ": ", type.is_sampler ? "a sampler" : type.element.name()});
    }
    return true;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
