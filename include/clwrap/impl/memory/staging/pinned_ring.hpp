#pragma once

#include <cstddef>
#include <utility>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/memory/staging/limits.hpp"
#include "clwrap/impl/runtime/context_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A lane's pinned memory. Each piece lies after the last, and at the end they start again from the beginning. A device
/// is slow to write to memory that a processor has in its cache, so this leaves each place unused for as long as it
/// can.
class PinnedRing {
public:
    /// Its bytes; 0 until it has grown.
    std::size_t size() const noexcept { return size_; }
    std::size_t largest_piece() const noexcept { return size_ / (2 * StagingLimits::slot_count); }

    /// Room for one pixel, which is no part of the ring. It stays valid when the ring grows.
    char* spare() const noexcept { return parts_.front().first; }

    /// A place for a piece of at most largest_piece() bytes. It overlaps none of the last `slot_count` places.
    char* next_place(std::size_t bytes) noexcept {
        const std::size_t aligned = (bytes + alignment - 1) / alignment * alignment;
        if (used_ + aligned > size_) used_ = 0;
        return parts_.back().first + spare_bytes + std::exchange(used_, used_ + aligned);
    }

    /// Goes over to new memory of `size` bytes, or on failure stays as it is. The old memory is kept, since commands
    /// may be pending on the spare. OpenCL has no call for pinned memory, but drivers lock a mapped
    /// CL_MEM_ALLOC_HOST_PTR buffer.
    cl_int grow(cl_context context, cl_command_queue queue, std::size_t size) {
        parts_.reserve(parts_.size() + 1);
        Part part;
        cl_int code = CL_SUCCESS;
        *part.buffer.receiver() =
            driver().CreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, spare_bytes + size, nullptr, &code);
        if (code != CL_SUCCESS) return code;
        part.first =
            static_cast<char*>(driver().EnqueueMapBuffer(queue, part.buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                         0, spare_bytes + size, 0, nullptr, nullptr, &code));
        if (code != CL_SUCCESS) return code;
        parts_.push_back(std::move(part));
        size_ = size;
        used_ = 0;
        return code;
    }

    /// Enqueues the unmapping of all its memory, which must be done before the ring is destroyed.
    void unmap(cl_command_queue queue) const noexcept {
        for (const Part& part : parts_)
            driver().EnqueueUnmapMemObject(queue, part.buffer.get(), part.first, 0, nullptr, nullptr);
    }

private:
    static constexpr std::size_t alignment = 256, spare_bytes = 4096;

    struct Part {
        Handle<cl_mem> buffer;
        char* first = nullptr;
    };

    List<Part> parts_;  // The last is in use.
    std::size_t size_ = 0, used_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
