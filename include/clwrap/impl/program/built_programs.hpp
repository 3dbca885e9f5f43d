#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "clwrap/impl/program/built_program.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The programs that a context has lately built from source, so that it does not build them again.
struct BuiltPrograms final : Counted {
    static constexpr std::size_t max_programs = 32;
    static constexpr std::size_t max_text_bytes = std::size_t{32} << 20;

    struct Entry {
        std::uint64_t key = 0;  // A checksum of the settings and the first pass's text. It only finds a candidate.
        ReachedSites reached;   // With these, pasting gives the text of the last pass.
        Ref<BuiltProgram> program;
    };

    /// Its program is null if there is none.
    Entry find(std::uint64_t key) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (Slot& slot : slots_) {
            if (slot.entry.key != key || slot.entry.program->exposed.load()) continue;
            slot.last_use = ++clock_;
            return slot.entry;
        }
        return {};
    }

    /// Replaces any entry with the same key, and forgets the least recently used until the rest are within the limits.
    void add(Entry entry) {
        List<Slot> forgotten;  // Outlives the lock, since releasing a program can take the driver a while.
        const std::lock_guard<std::mutex> lock(mutex_);
        for (std::size_t i = slots_.size(); i-- > 0;) {
            if (slots_[i].entry.key == entry.key || slots_[i].entry.program->exposed.load()) forget(i, forgotten);
        }
        text_bytes_ += text_bytes_of(entry);
        slots_.push_back({std::move(entry), ++clock_});
        while (slots_.size() > max_programs || text_bytes_ > max_text_bytes) {
            std::size_t oldest = 0;
            for (std::size_t i = 1; i < slots_.size(); ++i)
                oldest = slots_[i].last_use < slots_[oldest].last_use ? i : oldest;
            forget(oldest, forgotten);
        }
    }

private:
    struct Slot {
        Entry entry;
        std::uint64_t last_use;
    };

    static std::size_t text_bytes_of(const Entry& entry) noexcept {
        return entry.program->recipe.units.front().text.size();
    }

    void forget(std::size_t index, List<Slot>& forgotten) {
        text_bytes_ -= text_bytes_of(slots_[index].entry);
        forgotten.push_back(std::move(slots_[index]));
        if (index + 1 != slots_.size()) slots_[index] = std::move(slots_.back());
        slots_.pop_back();
    }

    std::mutex mutex_;
    List<Slot> slots_;
    std::size_t text_bytes_ = 0;
    std::uint64_t clock_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
