#pragma once

#include <cstdint>
#include <mutex>

#include "clwrap/impl/program/built_program.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The programs that a context has lately built from source, so that it does not build them again.
struct BuiltPrograms final : Counted {
    static constexpr std::size_t max_programs = 32;
    static constexpr std::size_t max_text_bytes = std::size_t{32} << 20;

    /// Null if there is none with this BuiltProgram::reuse_key.
    Ref<BuiltProgram> find(std::uint64_t key) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (const Ref<BuiltProgram>& program : programs_) {
            if (program->reuse_key == key && !program->exposed.load()) return program;
        }
        return {};
    }

    /// Puts `latest` first, in place of any with its key, and forgets those that no longer fit in the limits.
    void note_use(const Ref<BuiltProgram>& latest) {
        std::size_t bytes = latest->recipe.units.front().text.size();
        if (bytes > max_text_bytes) return;
        List<Ref<BuiltProgram>> kept;  // Outlives the lock, since releasing a program can take the driver a while.
        kept.push_back(latest);
        const std::lock_guard<std::mutex> lock(mutex_);
        for (const Ref<BuiltProgram>& program : programs_) {
            if (program->reuse_key == latest->reuse_key || program->exposed.load()) continue;
            bytes += program->recipe.units.front().text.size();
            if (kept.size() < max_programs && bytes <= max_text_bytes) kept.push_back(program);
        }
        programs_.swap(kept);
    }

private:
    std::mutex mutex_;
    List<Ref<BuiltProgram>> programs_;  // The most recently used first.
};

}  // namespace detail
CLWRAP_IMPL_END
