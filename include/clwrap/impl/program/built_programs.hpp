#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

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
        for (Entry* entry = entries_.begin(); entry != entries_.end(); ++entry) {
            if (entry->key != key || entry->program->exposed.load()) continue;
            Entry found = std::move(*entry);
            entries_.erase(entry);
            return entries_.push_back(std::move(found));
        }
        return {};
    }

    /// Replaces any entry with the same key, and forgets the least recently used until the rest are within the limits.
    void add(Entry entry) {
        List<Entry> forgotten;  // Outlives the lock, since releasing a program can take the driver a while.
        const std::lock_guard<std::mutex> lock(mutex_);
        for (std::size_t i = entries_.size(); i-- > 0;) {
            if (entries_[i].key == entry.key || entries_[i].program->exposed.load()) forget(i, forgotten);
        }
        text_bytes_ += text_bytes_of(entry);
        entries_.push_back(std::move(entry));
        while (entries_.size() > max_programs || text_bytes_ > max_text_bytes) forget(0, forgotten);
    }

private:
    static std::size_t text_bytes_of(const Entry& entry) noexcept {
        return entry.program->recipe.units.front().text.size();
    }

    void forget(std::size_t index, List<Entry>& forgotten) {
        text_bytes_ -= text_bytes_of(entries_[index]);
        forgotten.push_back(std::move(entries_[index]));
        entries_.erase(&entries_[index]);
    }

    std::mutex mutex_;
    List<Entry> entries_;  // The least recently used first.
    std::size_t text_bytes_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
