#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>

#include "clwrap/impl/memory/allocate.hpp"
#include "clwrap/impl/memory/transfer.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

inline BufferPosition operator+(const BufferPosition& start, std::size_t bytes) noexcept {
    return {start.buffer, start.offset + bytes};
}

inline cl_int copy_step(Steps& steps, const BufferPosition& from, const BufferPosition& to, std::size_t bytes) {
    return steps.enqueue(driver().EnqueueCopyBuffer, from.buffer, to.buffer, from.offset, to.offset, bytes);
}

CLWRAP_API Event copy(MemoryView& from, MemoryView& to, std::size_t offset, std::size_t element,
                      const Placement& placement) {
    to.require_range("a copy", offset, from.bytes / element, element);
    offset *= element;
    require_same_context(*from.context, *to.context);
    const std::size_t start = to.offset + offset;
    if (from.bytes != 0 && from.root() == to.root() && from.offset < start + from.bytes &&
        start < from.offset + from.bytes) {
        throw_argument_error(CL_MEM_COPY_OVERLAP,
                             {"a copy of ", from.bytes, " bytes from byte ", byte_offset(from), " to byte ",
                              start - from.allocation->margin, " of ",
                              described(from.use(0, 0, true, false), "the same buffer"), " overlaps itself"});
    }
    // Two sub-buffers that overlap must not be used at once either.
    const bool apart =
        from.root() != to.root() || (from.missing_alignment() == 0 && to.missing_alignment() == 0 &&
                                     (from.offset + from.bytes <= to.offset || to.offset + to.bytes <= from.offset));
    MemoryUse uses[] = {from.use(0, from.bytes, true, false), to.use(offset, from.bytes, false, true)};
    if (!apart) uses[0].handle_bytes = uses[1].handle_bytes = 0;
    return submit(placement, {"copy", Operation::Kind::copy, uses, from.bytes}, [&](Steps& steps) {
        return apart ? copy_step(steps, from.start(), to.start() + offset, from.bytes)
                     : copy_step(steps, {from.root(), from.offset}, {to.root(), to.offset + offset}, from.bytes);
    });
}

/// The steps that fill bytes of a buffer with a pattern of any size.
class Filling {
public:
    /// For `bytes` bytes from byte `offset` of a root buffer on, which are whole patterns. `pattern` must outlive this.
    Filling(ContextState& context, const QueueState& queue, std::size_t offset, std::size_t bytes, const void* pattern,
            std::size_t size)
        : bytes_(bytes), pattern_(static_cast<const char*>(pattern)), size_(size) {
        const auto driver_takes = [&] {
            return (size_ & (size_ - 1)) == 0 && size_ <= 128 && size_ <= queue.device->alignment &&
                   offset % size_ == 0;
        };
        if (!driver_takes() && std::memcmp(pattern_, pattern_ + 1, size - 1) == 0) size_ = 1;
        if (driver_takes() || bytes == 0) return;
        // Any other pattern is repeated on the host for a start, which the device then doubles until it is enough.
        constexpr std::size_t seed_size = 65536;
        std::string seed;
        while (seed.size() < bytes && seed.size() < seed_size) seed.append(pattern_, size);
        seed_ =
            allocate_for_steps(context, queue, {seed.size(), 1, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, seed.data()});
    }

    cl_int add_steps(Steps& steps, const BufferPosition& start) const {
        if (!seed_)
            return steps.enqueue(driver().EnqueueFillBuffer, start.buffer, pattern_, size_, start.offset, bytes_);
        cl_int code = copy_step(steps, seed_->start(), start, seed_->bytes);
        for (std::size_t done = seed_->bytes; done < bytes_ && code == CL_SUCCESS; done *= 2)
            code = copy_step(steps, start, start + done, (std::min)(bytes_ - done, done));
        return code;
    }

private:
    std::size_t bytes_;
    const char* pattern_;
    std::size_t size_;
    Ref<MemoryView> seed_;
};

CLWRAP_API Event fill(MemoryView& view, const void* value, std::size_t offset, std::size_t count, std::size_t element,
                      const Placement& placement) {
    view.require_range("a fill", offset, count, element);
    const Ref<QueueState> queue = queue_for(*view.context, placement);
    const MemoryUse use = view.use(offset * element, count * element, false, true);
    const Filling filling(*view.context, *queue, use.region.offset, use.region.bytes, value, element);
    return submit(*queue, placement, {"fill", Operation::Kind::transfer, {&use, 1}, use.region.bytes},
                  [&](Steps& steps) { return filling.add_steps(steps, view.start() + offset * element); });
}

CLWRAP_API Event migrate(const MemoryView& view, cl_mem_migration_flags flags, const Placement& placement) {
    MemoryUse use = view.use(0, view.bytes, false, false);
    use.handle_bytes = 0;
    const auto enqueue = [&](Steps& steps) {
        cl_mem memory = view.root();
        return steps.enqueue(driver().EnqueueMigrateMemObjects, cl_uint{1}, &memory, flags);
    };
    return submit(placement, {"migration", Operation::Kind::transfer, {&use, 1}, view.allocation->bytes}, enqueue);
}

}  // namespace detail
CLWRAP_COMMAND_END
