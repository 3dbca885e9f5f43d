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
        const std::string record = notes_.has_assertions ? assertions.prefix(scratch) : "";
        if (notes_.rehearsed && notes_.record_prefix == record) return;
        notes_.record_prefix = record;
        notes_.rehearsed = {};
        const auto try_prefix = [&](const std::string& prefix) {
            if (notes_.rehearsed) return;
            notes_.prefix = prefix;
            notes_.rehearsed = build("", true);
        };
        // A work-item that left early would miss its group's barriers.
        if (!record.empty() && kernel_.facts.notices_groups.empty())
            try_prefix(record + stopping_assert(kernel_.signature.name));
        if (!record.empty()) try_prefix(record + continuing_assert);
        try_prefix("");
    }

    /// Whether its assertions report to the record.
    bool checks_assertions() const noexcept { return !notes_.prefix.empty(); }

    /// One that prints nothing.
    cl_kernel silent() const noexcept { return notes_.rehearsed.get(); }

    /// A silent one whose groups see the whole launch when they run alone.
    cl_kernel for_parts() {
        if (!kernel_.facts.notices_range) return silent();
        const Recipe& recipe = kernel_.program->recipe;
        if (!for_parts_ && can_replace_built_ins(recipe)) for_parts_ = build(whole_range_prefix(recipe, range_), true);
        return for_parts_.get();
    }

    /// One that prints. With `in_parts` it is otherwise like for_parts().
    Handle<cl_kernel> printing(bool in_parts) const {
        const bool replaces = in_parts && kernel_.facts.notices_range;
        return build(replaces ? whole_range_prefix(kernel_.program->recipe, range_) : "", false);
    }

private:
    Handle<cl_kernel> build(const std::string& more, bool is_silent) const {
        return kernel_.program->variant_kernel(*kernel_.context, kernel_.signature.name, notes_.prefix + more,
                                               is_silent && kernel_.facts.prints);
    }

    const KernelState& kernel_;
    const Range range_;
    KernelNotes& notes_;
    Handle<cl_kernel> for_parts_;
};

}  // namespace detail
CLWRAP_IMPL_END
