#pragma once

#include <string>

#include "clwrap/impl/program/built_program.hpp"
#include "clwrap/impl/tools/checker/assertions.hpp"
#include "clwrap/impl/tools/checker/built_in_calls.hpp"
#include "clwrap/impl/tools/checker/whole_range.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// The builds of a kernel that the checker runs. The Rehearser's mutex guards them.

/// What the checker keeps with one program.
struct ProgramNotes final : ObserverNotes {
    /// A build of it with some text in front.
    struct Variant {
        std::string prefix;
        bool is_silent;
        Handle<cl_program> program;  // Null if it could not be built.
    };

    List<Variant> variants;                                    // The last few.
    Recipe::Variables variables = Recipe::Variables::unknown;  // Until the compiler has been asked.
};

inline ProgramNotes& notes_of(BuiltProgram& program) {
    if (!program.notes) program.notes = new ProgramNotes;
    return static_cast<ProgramNotes&>(*program.notes);
}

/// What the checker keeps with one kernel.
struct KernelNotes final : ObserverNotes {
    explicit KernelNotes(const KernelState& kernel) : identity(kernel.signature.to_string()) {
        if (!kernel.program || kernel.program->recipe.units.empty()) return;
        identity += kernel.program->identity();
        calls = BuiltInCalls(kernel.program->analysis(), kernel.signature.name);
        needs_record = has_assertions(kernel.program->recipe) || writes_images(kernel);
        Recipe::Unit first = kernel.program->recipe.units.front();
        decimal_comma = decimal_comma_in(take_defines(first.flags) + first.text);
    }

    std::string identity;  // The same for all objects of this kernel.
    BuiltInCalls calls;
    std::string decimal_comma;  // See decimal_comma_in().
    bool needs_record = false;  // It has assertions or writes images, and so reports to an AssertionRecord.

    // Set by build_silent().
    Handle<cl_kernel> silent;
    cl_ulong record_address = 0;
    std::string checks;  // The text that makes it report to the record at that address; empty if it does not.
};

inline KernelNotes& notes_of(const KernelState& kernel) noexcept { return static_cast<KernelNotes&>(*kernel.notes); }

/// Null if the build fails, or if the program takes back one of the macros.
inline Handle<cl_program> build_after(const KernelState& kernel, std::string prefix, const char* printf_macro) {
    std::string suffix = check_of_replaced_built_ins(prefix);
    if (printf_macro != nullptr) {
        append(prefix, {"#undef printf\n#define ", printf_macro, "\n"});
        suffix += "\n#ifndef printf\n#error the program has brought printf back\n#endif\n";
    }
    const Recipe& recipe = kernel.program->recipe;
    DriverBuild build =
        recipe.build_variant(*kernel.context, {prefix, List<std::string>(recipe.units.size(), suffix), " -w"});
    return build.code == CL_SUCCESS ? std::move(build.program) : Handle<cl_program>();
}

/// With `is_silent`, printf evaluates its arguments and prints nothing.
inline cl_program program_variant(const KernelState& kernel, const std::string& prefix, bool is_silent) {
    if (prefix.empty() && !is_silent) return kernel.program->handle.get();
    List<ProgramNotes::Variant>& variants = notes_of(*kernel.program).variants;
    for (const ProgramNotes::Variant& known : variants) {
        if (known.prefix == prefix && known.is_silent == is_silent) return known.program.get();
    }
    // The first printf makes a comma expression of any call, even `(printf)(...)`, but has no value. The second has
    // one, but needs variadic macros, and would miss a name in parentheses.
    const Recipe& recipe = kernel.program->recipe;
    Handle<cl_program> program = build_after(kernel, prefix, is_silent ? "printf (void)" : nullptr);
    if (!program && is_silent && !recipe.mentions("printf)") && !recipe.mentions("printf )"))
        program = build_after(kernel, prefix, "printf(...) ((void)(__VA_ARGS__), 0)");
    if (variants.size() == 16) variants.erase(variants.begin());
    return variants.push_back({prefix, is_silent, std::move(program)}).program.get();
}

/// A new object of the kernel, with its checks; null if it cannot be built. Unless `whole` is null, its groups see that
/// launch when they run alone.
inline Handle<cl_kernel> kernel_variant(const KernelState& kernel, const Range* whole, bool is_silent = true) {
    const BuiltProgram& built = *kernel.program;
    std::string prefix = notes_of(kernel).checks;
    if (whole != nullptr && kernel.facts.notices_range) prefix += whole_range_prefix(built.recipe, *whole);
    const std::size_t index = built.find_kernel(kernel.signature.name);
    cl_program program = index != npos ? program_variant(kernel, prefix, is_silent && kernel.facts.prints) : nullptr;
    if (program == nullptr) return {};
    cl_int code = CL_SUCCESS;
    return Handle<cl_kernel>(driver().CreateKernel(program, built.kernels[index].driver_name.c_str(), &code));
}

/// Gives the notes a variant for the device of `scratch` that prints nothing, with the best checks that build.
inline void build_silent(const KernelState& kernel, Scratch& scratch) {
    KernelNotes& notes = notes_of(kernel);
    const cl_ulong address = notes.needs_record ? scratch.record_address() : 0;
    if (notes.silent && notes.record_address == address) return;
    notes.record_address = address;
    const auto builds_with = [&](const std::string& assert_macro) {
        notes.checks = assert_macro.empty() ? "" : recording_checks(kernel, address) + assert_macro;
        notes.silent = kernel_variant(kernel, nullptr);
        return static_cast<bool>(notes.silent);
    };
    // A work-item that left early would miss its group's barriers.
    const bool may_stop = address != 0 && has_assertions(kernel.program->recipe) && kernel.facts.notices_groups.empty();
    if (may_stop && builds_with(stopping_assert(kernel.signature.name))) return;
    if (address == 0 || !builds_with(continuing_assert)) builds_with("");
}

}  // namespace detail
CLWRAP_IMPL_END
