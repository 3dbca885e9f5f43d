#pragma once

#include <cstddef>
#include <mutex>
#include <utility>

#include "clwrap/impl/runtime/fence.hpp"
#include "clwrap/impl/runtime/operation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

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
            if (spare.region.origin != region.origin || spare.region.size != region.size) continue;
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

}  // namespace detail
CLWRAP_IMPL_END
