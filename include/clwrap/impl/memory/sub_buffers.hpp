#pragma once

#include <cstddef>
#include <mutex>
#include <utility>

#include "clwrap/impl/runtime/fence.hpp"
#include "clwrap/impl/runtime/operation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline bool is_same_region(const cl_buffer_region& a, const cl_buffer_region& b) noexcept {
    return a.origin == b.origin && a.size == b.size;
}

/// Whether releasing `sub_buffer` now would free it within that call, and not later on a thread of the driver's.
inline bool is_last_reference(cl_mem sub_buffer) noexcept {
    return InfoReader(sub_buffer).value<cl_uint>(CL_MEM_REFERENCE_COUNT) <= 1;
}

/// The sub-buffers of one buffer whose slices have gone, until no command holds them; see
/// Quirks::crashes_freeing_sub_buffer. Such a driver visits them all for each command on the buffer, so there are few.
class SpareSubBuffers {
public:
    struct Spare {
        cl_buffer_region region;
        Handle<cl_mem> handle;
    };

    /// Null if there is none for `region`. The caller holds the buffer's mutex.
    Handle<cl_mem> take(const cl_buffer_region& region) noexcept {
        for (Spare& spare : spares_) {
            if (!is_same_region(spare.region, region)) continue;
            Handle<cl_mem> handle = std::move(spare.handle);
            spares_.erase(&spare);
            return handle;
        }
        return {};
    }

    /// When there are too many, this frees the older ones, and may wait for the commands on `buffer` to do so.
    void keep(MemoryObject& buffer, Spare spare) {
        std::unique_lock<std::mutex> lock(buffer.mutex);
        spares_.push_back(std::move(spare));
        if (spares_.size() <= most_) return;
        free_older();
        if (spares_.size() > usual_most * 3 / 4) {
            lock.unlock();
            wait_for_unblocked_commands(*buffer.context, buffer.uses.load());
            lock.lock();
            free_older();
        }
        most_ = spares_.size() < usual_most / 2 ? usual_most : 2 * spares_.size();
    }

    /// For a buffer that is going.
    List<Spare> take_all() noexcept { return std::move(spares_); }

private:
    static constexpr std::size_t usual_most = 64;

    void free_older() {
        const Spare* const newer = spares_.size() > usual_most / 2 ? spares_.end() - usual_most / 2 : spares_.begin();
        spares_.erase_if([&](const Spare& spare) { return &spare < newer && is_last_reference(spare.handle.get()); });
    }

    List<Spare> spares_;  // The oldest first.
    std::size_t most_ = usual_most;
};

/// All sub-buffers of one buffer, under Quirks::crashes_freeing_older_sub_buffer. One whose slice has gone stays, and
/// may serve another, until no newer one overlaps it. The buffer's mutex guards it.
class SubBufferOrder {
public:
    /// Null if there is no idle one for `region`.
    Handle<cl_mem> take(const cl_buffer_region& region) {
        for (Entry& entry : entries_) {
            if (!entry.is_idle || !is_same_region(entry.region, region)) continue;
            Handle<cl_mem> handle = retained(entry.handle.get());
            entry.is_idle = false;
            return handle;
        }
        return {};
    }

    void add(const cl_buffer_region& region, cl_mem made) { entries_.push_back({region, retained(made), false}); }

    /// Empties `handle`, which may be one that add() was told of, and frees all that can go then.
    void give_back(Handle<cl_mem>& handle) noexcept {
        const Entry* const found =
            entries_.find_if([&](const Entry& entry) { return entry.handle.get() == handle.get(); });
        handle = {};
        if (found == nullptr) return;
        const auto index = static_cast<std::size_t>(found - entries_.begin());
        entries_[index].is_idle = true;
        if (has_newer_overlap(index)) return;
        for (std::size_t i = index + 1; i-- > 0;) {
            if (entries_[i].is_idle && !has_newer_overlap(i)) entries_[i].handle = {};
        }
        entries_.erase_if([](const Entry& entry) { return !entry.handle; });
    }

private:
    struct Entry {
        cl_buffer_region region;
        Handle<cl_mem> handle;
        bool is_idle;
    };

    bool has_newer_overlap(std::size_t index) const noexcept {
        const cl_buffer_region& own = entries_[index].region;
        for (std::size_t i = index + 1; i < entries_.size(); ++i) {
            const cl_buffer_region& other = entries_[i].region;
            if (entries_[i].handle && other.origin < own.origin + own.size && own.origin < other.origin + other.size)
                return true;
        }
        return false;
    }

    List<Entry> entries_;  // The oldest first.
};

}  // namespace detail
CLWRAP_IMPL_END
