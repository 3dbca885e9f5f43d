#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

#include "clwrap/impl/memory/allocate.hpp"
#include "clwrap/impl/memory/transfer.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// The commands on a buffer's bytes. Callers have checked the ranges.

inline BufferPosition operator+(const BufferPosition& start, std::size_t bytes) noexcept {
    return {start.buffer, start.offset + bytes};
}

inline cl_int copy_step(Steps& steps, const BufferPosition& from, const BufferPosition& to, std::size_t bytes) {
    return steps.add([&](const Step& step) {
        return driver().EnqueueCopyBuffer(step.queue, from.buffer, to.buffer, from.offset, to.offset, bytes,
                                          step.wait_count, step.waits, step.event);
    });
}

/// Copies all of `from` to `to`, from its byte `offset` on.
inline Ref<EventState> copy(MemoryView& from, MemoryView& to, std::size_t offset, const Placement& placement) {
    require_same_context(*from.context, *to.context);
    const std::size_t start = to.offset + offset;
    if (from.bytes != 0 && from.root() == to.root() && from.offset < start + from.bytes &&
        start < from.offset + from.bytes) {
        throw_argument_error(CL_MEM_COPY_OVERLAP,
                             {"a copy of ", from.bytes, " bytes from byte ", from.offset - from.allocation->margin,
                              " to byte ", start - from.allocation->margin, " of ",
                              described(*from.allocation, "the same buffer"), " overlaps itself"});
    }
    const MemoryUse uses[] = {from.use(0, from.bytes, true, false), to.use(offset, from.bytes, false, true)};
    return submit(*from.context, placement, {"copy", Operation::Kind::copy, Operation::Mode::tracked, uses, from.bytes},
                  [&](Steps& steps) {
                      // Two sub-buffers that overlap must not be used at once either.
                      const bool apart =
                          from.root() != to.root() ||
                          (from.missing_alignment() == 0 && to.missing_alignment() == 0 &&
                           (from.offset + from.bytes <= to.offset || to.offset + to.bytes <= from.offset));
                      return apart ? copy_step(steps, from.start(), to.start() + offset, from.bytes)
                                   : copy_step(steps, {from.root(), from.offset}, {to.root(), start}, from.bytes);
                  });
}

/// Fills `bytes` bytes, which are whole patterns and not none.
inline cl_int fill_steps(Steps& steps, const BufferPosition& start, std::size_t bytes, const void* pattern,
                         std::size_t size) {
    const auto* const first = static_cast<const char*>(pattern);
    const auto driver_takes = [&](std::size_t length) {
        return (length & (length - 1)) == 0 && length <= 128 && start.offset % length == 0;
    };
    if (!driver_takes(size) && std::memcmp(first, first + 1, size - 1) == 0) size = 1;
    if (driver_takes(size)) {
        return steps.add([&](const Step& step) {
            return driver().EnqueueFillBuffer(step.queue, start.buffer, pattern, size, start.offset, bytes,
                                              step.wait_count, step.waits, step.event);
        });
    }
    // Any other pattern is repeated on the host for a start, which the device then doubles until it is enough.
    constexpr std::size_t seed_size = 65536;
    std::string seed;
    while (seed.size() < bytes && seed.size() < seed_size) seed.append(first, size);
    const Ref<MemoryView> source =
        allocate_for_steps(steps, {seed.size(), 1, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, seed.data()});
    cl_int code = copy_step(steps, source->start(), start, seed.size());
    for (std::size_t done = seed.size(); done < bytes && code == CL_SUCCESS; done *= 2)
        code = copy_step(steps, start, start + done, (std::min)(bytes - done, done));
    return code;
}

inline Ref<EventState> fill(MemoryView& view, std::size_t offset, std::size_t bytes, const void* pattern,
                            std::size_t size, const Placement& placement) {
    const MemoryUse use = view.use(offset, bytes, false, true);
    return submit(*view.context, placement,
                  {"fill", Operation::Kind::transfer, Operation::Mode::tracked, {&use, 1}, bytes},
                  [&](Steps& steps) { return fill_steps(steps, view.start() + offset, bytes, pattern, size); });
}

inline Ref<EventState> migrate(const MemoryView& view, cl_mem_migration_flags flags, const Placement& placement) {
    cl_mem memory = view.root();
    const MemoryUse use = view.use(0, view.bytes, false, false);
    return submit(*view.context, placement,
                  {"migration", Operation::Kind::transfer, Operation::Mode::tracked, {&use, 1}, view.allocation->bytes},
                  [&](Steps& steps) {
                      return steps.add([&](const Step& step) {
                          return driver().EnqueueMigrateMemObjects(step.queue, 1, &memory, flags, step.wait_count,
                                                                   step.waits, step.event);
                      });
                  });
}

/// A buffer that holds a copy of `host`, complete on return.
inline Ref<MemoryView> allocate_copy(ContextState& context, const void* host, std::size_t count, std::size_t element,
                                     cl_mem_flags flags) {
    // From this size on, staging makes up for having to wait for the queue.
    const bool worth_staging =
        stages_transfers(context, context.device()) && count * element >= 16 * StagingLimits::MiB;
    await_host_memory(context, {{reinterpret_cast<std::uintptr_t>(host), count * element}, false});
    if ((!worth_staging && context.observers.empty()) || context.must_not_wait())
        return allocate(context, {count, element, flags | CL_MEM_COPY_HOST_PTR, host});
    Ref<MemoryView> view = allocate(context, {count, element, flags});
    transfer_range(*view, Direction::to_device, host, 0, view->bytes, unblocked_placement(context));
    return view;
}

}  // namespace detail
CLWRAP_IMPL_END
