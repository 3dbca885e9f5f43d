#pragma once

#include <string>

#include "clwrap/impl/tools/checker/assertions.hpp"
#include "clwrap/impl/tools/checker/recorded_launch.hpp"
#include "clwrap/impl/tools/checker/whole_range.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The objects of one launch's kernel that the checker runs. In all of them assert() is on. Each is null if it cannot
/// be built.
class KernelVariants {
public:
    KernelVariants(const KernelLaunch& launch, Scratch& scratch, AssertionRecord& assertions)
        : kernel_(launch.kernel), range_(launch.range), notes_(notes_of(kernel_)) {
        const std::string record = notes_.needs_record ? assertions.prefix(scratch) : "";
        if (notes_.rehearsed && notes_.record_prefix == record) return;
        notes_.record_prefix = record;
        notes_.rehearsed = {};
        const Recipe& recipe = kernel_.program->recipe;
        const auto try_prefix = [&](const std::string& more) {
            if (notes_.rehearsed) return;
            notes_.prefix = more.empty() ? more
                                         : join({own_function_macro(recipe), record,
                                                 writes_images(kernel_) ? checked_image_writes(recipe) : "", more});
            notes_.rehearsed = build("", true);
        };
        // A work-item that left early would miss its group's barriers.
        if (!record.empty() && has_assertions(recipe) && kernel_.facts.notices_groups.empty())
            try_prefix(stopping_assert(kernel_.signature.name));
        if (!record.empty()) try_prefix(continuing_assert);
        try_prefix("");
    }

    /// Whether its assertions and its writes to images report to the record.
    bool checks_assertions() const noexcept { return !notes_.prefix.empty(); }

    /// One that prints nothing.
    cl_kernel silent() const noexcept { return notes_.rehearsed.get(); }

    /// A silent one whose groups see the whole launch when they run alone.
    cl_kernel for_parts() {
        if (!kernel_.facts.notices_range) return silent();
        if (!for_parts_) for_parts_ = build(whole_range_prefix(kernel_.program->recipe, range_), true);
        return for_parts_.get();
    }

    /// One that prints. With `in_parts` it is otherwise like for_parts().
    Handle<cl_kernel> printing(bool in_parts) const {
        const bool replaces = in_parts && kernel_.facts.notices_range;
        return build(replaces ? whole_range_prefix(kernel_.program->recipe, range_) : "", false);
    }

private:
    /// With `is_silent`, printf evaluates its arguments and prints nothing.
    Handle<cl_kernel> build(const std::string& more, bool is_silent) const {
        BuiltProgram& built = *kernel_.program;
        const std::size_t index = built.find_kernel(kernel_.signature.name);
        cl_program program = index != npos ? variant(notes_.prefix + more, is_silent && kernel_.facts.prints) : nullptr;
        cl_int code = CL_SUCCESS;
        return Handle<cl_kernel>(program != nullptr
                                     ? driver().CreateKernel(program, built.kernels[index].driver_name.c_str(), &code)
                                     : nullptr);
    }

    cl_program variant(const std::string& prefix, bool is_silent) const {
        if (prefix.empty() && !is_silent) return kernel_.program->handle.get();
        List<ProgramNotes::Variant>& variants = notes_of(*kernel_.program).variants;
        for (const ProgramNotes::Variant& known : variants) {
            if (known.prefix == prefix && known.is_silent == is_silent) return known.program.get();
        }
        // The first printf makes a comma expression of any call, even `(printf)(...)`, but has no value. The second
        // has one, but needs variadic macros, and would miss a name in parentheses.
        const Recipe& recipe = kernel_.program->recipe;
        Handle<cl_program> program = build_after(prefix, is_silent ? "printf (void)" : nullptr);
        if (!program && is_silent && !recipe.mentions("printf)") && !recipe.mentions("printf )"))
            program = build_after(prefix, "printf(...) ((void)(__VA_ARGS__), 0)");
        if (variants.size() == 16) variants.erase(variants.begin());
        variants.push_back({prefix, is_silent, std::move(program)});
        return variants.back().program.get();
    }

    /// Null if that fails, or if the program takes back one of the macros.
    Handle<cl_program> build_after(std::string prefix, const char* printf_macro) const {
        std::string suffix = check_of_replaced_built_ins(prefix);
        if (printf_macro != nullptr) {
            append(prefix, {"#undef printf\n#define ", printf_macro, "\n"});
            suffix += "\n#ifndef printf\n#error the program has brought printf back\n#endif\n";
        }
        const Recipe& recipe = kernel_.program->recipe;
        DriverBuild build =
            recipe.build_variant(*kernel_.context, {prefix, List<std::string>(recipe.units.size(), suffix), " -w"});
        return build.code == CL_SUCCESS ? std::move(build.program) : Handle<cl_program>();
    }

    const KernelState& kernel_;
    const Range range_;
    KernelNotes& notes_;
    Handle<cl_kernel> for_parts_;
};

}  // namespace detail
CLWRAP_IMPL_END
