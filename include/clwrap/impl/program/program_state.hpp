#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/program/built_program.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The number of single-character edits between two names, ignoring case.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
    List<std::size_t> row(b.size() + 1);
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = j;
    for (const char c : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replaced = diagonal + (lower(c) == lower(b[j - 1]) ? 0 : 1);
            const std::size_t skipped = 1 + (row[j] < row[j - 1] ? row[j] : row[j - 1]);
            diagonal = row[j];
            row[j] = replaced < skipped ? replaced : skipped;
        }
    }
    return row.back();
}

/// What the copies of one Program or CompiledSource share. Several of these may share what is built.
struct ProgramState final : Counted {
    static constexpr const char* kind = "Program";

    const Ref<ContextState> context;
    const Ref<BuiltProgram> built;

    ProgramState(ContextState& owner, Ref<BuiltProgram> program)
        : context(&owner), built(std::move(program)), spares_(built->kernels.size()) {}

    Ref<KernelState> kernel_at(std::size_t index) {
        Ref<KernelState>& spare = spares_[index];
        {
            const std::lock_guard<std::mutex> lock(mutex_);
            if (spare && spare->has_one_owner() && !spare->exposed.load()) return spare;
        }
        Ref<KernelState> made = built->new_kernel(*context, index);
        Ref<KernelState> replaced;  // Outlives the lock.
        const std::lock_guard<std::mutex> lock(mutex_);
        replaced = std::exchange(spare, made);
        return made;
    }

    /// The names of the kernels, for a message.
    std::string list_names(std::string_view nearest_to) const {
        const List<KernelEntry>& kernels = built->kernels;
        if (kernels.empty()) return "it has none; a kernel is a function that is declared with `kernel`";
        List<std::size_t> distances(kernels.size());
        for (std::size_t i = 0; i < distances.size() && !nearest_to.empty(); ++i)
            distances[i] = edit_distance(nearest_to, kernels[i].signature.name);
        std::string names;
        for (std::size_t distance = 0, listed = 0; listed < distances.size(); ++distance) {
            for (std::size_t i = 0; i < distances.size(); ++i) {
                if (distances[i] != distance) continue;
                append_item(names, ", ", {kernels[i].signature.name});
                ++listed;
            }
        }
        return join({"it has: ", names});
    }

private:
    std::mutex mutex_;  // Guards the spares. Nothing else is locked while it is held.
    // For each kernel, the one that was handed out last. It is used again once nobody else holds it.
    List<Ref<KernelState>> spares_;
};

/// Logs and records a build that began at `start`, and makes the state of its Program.
inline Ref<ProgramState> finish_build(ContextState& context, const Ref<BuiltProgram>& program, std::string_view title,
                                      const char* how, std::int64_t start) {
    const std::string& log = program->report->log;
    context.log.write(LogLevel::info, {"built ", title, how, " in ",
                                       fixed_point(static_cast<std::uint64_t>(host_time() - start) / 100000, 1), " ms",
                                       log.empty() ? "" : ":\n", log});
    context.note_build(title, start);
    return new ProgramState(context, program);
}

}  // namespace detail
CLWRAP_IMPL_END
