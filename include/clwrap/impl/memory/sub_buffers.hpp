#pragma once

#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "clwrap/impl/ordering/regions.hpp"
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

/// Whether the driver crashes if a sub-buffer is freed at the wrong time, so that SubBuffers has to choose the time.
inline bool is_strict_about_sub_buffers(const Quirks& quirks) noexcept {
    return quirks.crashes_freeing_sub_buffer || quirks.crashes_freeing_older_sub_buffer;
}

/// The sub-buffers of one buffer, on a driver that is strict about them. One whose slice has gone is idle, and may
/// serve another slice. It is released only once no command holds it. Otherwise the driver would free it when that
/// command ends, on its own thread and in the order of the commands. The number of idle ones is kept small, because
/// PoCL visits all sub-buffers for each command on the buffer.
class SubBuffers {
public:
    /// An idle one for `region`; null if there is none. The caller holds the buffer's mutex.
    Handle<cl_mem> take(const cl_buffer_region& region) noexcept {
        if (idle_count_ == 0) return {};
        for (Entry& entry : entries_) {
            if (!entry.idle || !is_same_region(entry.region, region)) continue;
            --idle_count_;
            return std::move(entry.idle);
        }
        return {};
    }

    /// Takes note of a new one, which must later be made idle. The caller holds the buffer's mutex.
    void add(const cl_buffer_region& region, cl_mem made) { entries_.push_back({region, made, {}, 0}); }

    /// Keeps `handle` as an idle one, or releases it if add() was not told of it. The caller holds the buffer's mutex.
    void make_idle(Handle<cl_mem> handle) noexcept {
        for (std::size_t i = entries_.size(); handle && i-- > 0;) {
            if (entries_[i].handle != handle.get()) continue;
            entries_[i].idle = std::move(handle);
            entries_[i].idle_number = ++last_number_;
            ++idle_count_;
            return;
        }
    }

    /// As make_idle(). When too many are idle, this frees some, and may wait for the commands on `buffer` to do so.
    void give_back(MemoryObject& buffer, Handle<cl_mem> handle) {
        std::unique_lock<std::mutex> lock(buffer.mutex);
        make_idle(std::move(handle));
        if (idle_count_ <= most_idle_) return;

        // Other threads may make more idle during a wait, which says nothing about the commands of those.
        const std::uint64_t newest = last_number_;
        ContextState& context = *buffer.context;
        const std::uint64_t queues = buffer.uses.load();
        if (context.device().quirks.crashes_freeing_older_sub_buffer) {
            // NVIDIA's count of references does not include commands, so only a wait shows that they have ended.
            lock.unlock();
            const bool any_is_blocked = has_blocked_commands(context, queues);
            const bool has_waited = wait_for_unblocked_commands(context, queues);
            lock.lock();
            if (has_waited && !any_is_blocked) free_idle(newest, Overlapped::keep);
        } else {
            free_idle(newest, Overlapped::free);
            if (idle_count_ > usual_most_idle / 2) {
                lock.unlock();
                wait_for_unblocked_commands(context, queues);
                lock.lock();
                free_idle(newest, Overlapped::free);
            }
        }
        most_idle_ = idle_count_ < usual_most_idle / 2 ? usual_most_idle : 2 * idle_count_;
    }

    /// For a buffer of the driver's that is going: the idle ones, the oldest first, so that the List frees the newest
    /// first. It forgets the others.
    List<Handle<cl_mem>> take_all() {
        List<Handle<cl_mem>> all;
        for (Entry& entry : entries_) {
            if (entry.idle) all.push_back(std::move(entry.idle));
        }
        entries_.clear();
        idle_count_ = 0;
        return all;
    }

private:
    static constexpr std::size_t usual_most_idle = 64;

    struct Entry {
        cl_buffer_region region;
        cl_mem handle;              // Null once it is freed.
        Handle<cl_mem> idle;        // The same, while no slice owns it.
        std::uint64_t idle_number;  // They are numbered in the order in which they become idle.
    };

    /// What becomes of an idle one that a newer one overlaps.
    enum class Overlapped { keep, free };

    /// Frees the idle ones with a number up to `newest` that nothing else holds, the last made first.
    void free_idle(std::uint64_t newest, Overlapped overlapped) noexcept {
        for (std::size_t i = entries_.size(); i-- > 0;) {
            Entry& entry = entries_[i];
            if (!entry.idle || entry.idle_number > newest || (overlapped == Overlapped::keep && has_newer_overlap(i)) ||
                !is_last_reference(entry.handle))
                continue;
            entry = {};
            --idle_count_;
        }
        entries_.erase_if([](const Entry& entry) { return entry.handle == nullptr; });
    }

    bool has_newer_overlap(std::size_t index) const noexcept {
        const cl_buffer_region& own = entries_[index].region;
        for (std::size_t i = index + 1; i < entries_.size(); ++i) {
            const cl_buffer_region& other = entries_[i].region;
            if (entries_[i].handle != nullptr && regions_overlap({own.origin, own.size}, {other.origin, other.size}))
                return true;
        }
        return false;
    }

    List<Entry> entries_;  // The oldest first.
    std::size_t idle_count_ = 0, most_idle_ = usual_most_idle;
    std::uint64_t last_number_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
