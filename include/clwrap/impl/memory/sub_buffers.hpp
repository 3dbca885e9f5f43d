#pragma once

#include <cstddef>
#include <cstdint>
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

/// Whether the driver crashes if a sub-buffer is freed at the wrong time, so that SubBuffers has to choose the time.
inline bool is_strict_about_sub_buffers(const Quirks& quirks) noexcept {
    return quirks.crashes_freeing_sub_buffer || quirks.crashes_freeing_older_sub_buffer;
}

/// The sub-buffers of one buffer, on a driver that is strict about them. One whose slice has gone is idle, and may
/// serve another slice. It is freed only once no command holds it, since the driver would else choose the thread and
/// the order. PoCL visits them all for each command on the buffer, so few stay idle.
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
            entries_[i].idle_since = ++made_idle_;
            ++idle_count_;
            return;
        }
    }

    /// As make_idle(). When too many are idle, this frees some, and may wait for the commands on `buffer` to do so.
    void give_back(MemoryObject& buffer, Handle<cl_mem> handle) {
        std::unique_lock<std::mutex> lock(buffer.mutex);
        make_idle(std::move(handle));
        if (idle_count_ <= most_idle_) return;

        const std::uint64_t now = made_idle_;
        ContextState& context = *buffer.context;
        const bool newest_first = context.device().quirks.crashes_freeing_older_sub_buffer;
        // NVIDIA's count of references is not known to include commands, so there only a wait shows that they have
        // ended.
        if (!newest_first) free_idle(now, false);
        if (idle_count_ > usual_most_idle / 2) {
            lock.unlock();
            const std::uint64_t queues = buffer.uses.load();
            const bool is_all = !has_blocked_commands(context, queues);
            const bool have_ended = wait_for_unblocked_commands(context, queues) && is_all;
            lock.lock();
            if (have_ended || !newest_first) free_idle(now, newest_first);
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
        cl_mem handle;             // Null once it is freed.
        Handle<cl_mem> idle;       // The same, while no slice owns it.
        std::uint64_t idle_since;  // A value of `made_idle_`.
    };

    /// Frees those that were idle at `time` and that nothing else holds.
    void free_idle(std::uint64_t time, bool newest_first) noexcept {
        for (std::size_t i = entries_.size(); i-- > 0;) {
            Entry& entry = entries_[i];
            if (!entry.idle || entry.idle_since > time || (newest_first && has_newer_overlap(i)) ||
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
            if (entries_[i].handle != nullptr && other.origin < own.origin + own.size &&
                own.origin < other.origin + other.size)
                return true;
        }
        return false;
    }

    List<Entry> entries_;  // The oldest first.
    std::size_t idle_count_ = 0, most_idle_ = usual_most_idle;
    std::uint64_t made_idle_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
