#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/program/recipe.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// A driver reports a typedef or a struct by name only. To learn more, the program is built again with a probe for each
// question: an empty kernel whose reqd_work_group_size holds the answer, which can be read without a launch.

constexpr std::size_t probe_widths[] = {1, 2, 3, 4, 8, 16};
constexpr std::size_t probe_sampler = 16;  // Beside 1 + a Scalar, and 0 for a struct.
/// Intel's GPU runtime and Mesa keep only 16 bits of each dimension, so a size or an offset is spread over two.
constexpr std::size_t probe_radix = 32768;

/// What every text needs between its own end and its probes.
inline std::string probe_preamble() {
    std::string code = "\n#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n#ifdef "
                       "cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";
    // Sources that are shared with a host's compiler define these away.
    code += "#undef __attribute__\n#undef reqd_work_group_size\n";
    for (const char* name : scalar_names) {
        for (const std::size_t width : probe_widths)
            append(code, {"#undef ", name, width == 1 ? "" : join({width}), "\n"});
    }
    return code;
}

/// A macro that came after the kernel must not change what the words of `code` mean.
inline std::string undefine_words(std::string_view code) {
    std::string lines = "\n";
    while (!code.empty()) {
        const std::string_view word = leading_word(code);
        if (!word.empty() && !is_digit(word[0]) && word[0] != '_') append(lines, {"#undef ", word, "\n"});
        code.remove_prefix(word.empty() ? 1 : word.size());
    }
    return lines;
}

/// A kernel whose attribute holds the constant expressions `bytes` and `kind`. If they do not compile, the log names
/// `label`, either as the file or by showing the line, which holds it too.
inline std::string probe_kernel(std::string_view name, std::string_view label, std::string_view bytes,
                                std::string_view kind) {
    return join({"#line 1 \"", label, "\"\n__kernel __attribute__((reqd_work_group_size(", bytes, " % ", probe_radix,
                 " + 1, ", kind, " + 1, ", bytes, " / ", probe_radix, " + 1))) void ", name, "(__global int* ", label,
                 "_unused) {}\n"});
}

/// The probe for the size and kind of the typedef `name`_t. Arrays of vectors are tested for on request only, because
/// NVIDIA preprocesses even what it has cached, so that each test costs time in every run.
inline std::string type_probe(const std::string& name, bool vector_arrays) {
    std::string code = join({"enum { ", name, "_kind = 0\n"});
    for (std::size_t scalar = 0; scalar < std::size(scalar_names); ++scalar) {
        const bool is_half = scalar == static_cast<std::size_t>(Scalar::f16);
        const char* const needs = is_half                                           ? "cl_khr_fp16"
                                  : scalar == static_cast<std::size_t>(Scalar::f64) ? "cl_khr_fp64"
                                                                                    : nullptr;
        const auto test = [&](std::size_t width, const char* suffix) {
            append(code, {"+ __builtin_types_compatible_p(", name, "_t, ",
                          built_in(static_cast<Scalar>(scalar), probe_widths[width]).name(), suffix, ") * ",
                          (scalar + 1) * 8 + width, "\n"});
        };
        // A plain half can be pointed to without its extension.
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
    return code += probe_kernel(name, join({name, "_t"}), join({"sizeof(", name, "_t)"}), join({name, "_kind"}));
}

struct ProbeAnswer {
    std::size_t bytes = npos;  // npos if there is no answer.
    std::size_t kind = 0;

    bool is_sampler() const noexcept { return kind / 8 == probe_sampler; }
    /// For the answer of a type_probe(); untyped if there is none.
    Element element() const noexcept {
        if (bytes == 0 || bytes == npos) return {};
        const std::size_t scalar = kind / 8;
        const bool known = scalar >= 1 && scalar <= std::size(scalar_names) && kind % 8 < std::size(probe_widths);
        return known ? built_in(static_cast<Scalar>(scalar - 1), probe_widths[kind % 8]) : structure_of_size(bytes);
    }
};

inline ProbeAnswer read_probe(const ContextState& context, cl_program program, const std::string& name) {
    cl_int code = CL_SUCCESS;
    const Handle<cl_kernel> kernel(driver().CreateKernel(program, name.c_str(), &code));
    if (code != CL_SUCCESS) return {};
    const auto size =
        InfoReader(InfoSource(kernel.get(), context.device().id)).value<Triple>(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
    if (size.at[0] == 0 || size.at[1] == 0 || size.at[2] == 0) return {};
    return {(size.at[2] - 1) * probe_radix + size.at[0] - 1, size.at[1] - 1};
}

/// Builds the program with `probes[i]` after text i. Nothing of it runs, so it is not optimised, unless it builds only
/// that way: an `inline` function has no definition to link against where calls to it are not inlined.
inline DriverBuild build_probes(const ContextState& context, const Recipe& recipe, const List<std::string>& probes) {
    Recipe::Changes changes{{}, probes, " -cl-opt-disable", false};
    DriverBuild build = recipe.build_variant(context, changes);
    // An error in a probe itself, which the log shows by the probe's label, would only come again.
    const std::string log = build.code == CL_SUCCESS ? std::string() : build.log(context.device());
    if (build.code == CL_SUCCESS || contains(log, "_t:1:") || contains(log, "_t_unused")) return build;
    changes.flags.clear();
    return recipe.build_variant(context, changes);
}

/// Whether text number `unit` may know `type`. Linked texts have their own types.
inline bool may_know_type(const Recipe& recipe, std::size_t unit, std::string_view type) noexcept {
    return !recipe.linked || contains(recipe.units[unit].text, type.substr(type.rfind(' ') + 1));
}

}  // namespace detail
CLWRAP_IMPL_END
