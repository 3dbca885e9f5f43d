#pragma once

#include <cstddef>

#include "clwrap/impl/memory/allocate.hpp"
#include "clwrap/impl/memory/block.hpp"
#include "clwrap/impl/memory/transfer.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A block in the terms of the driver's rectangular commands, which count the first axis in bytes.
struct ByteBlock {
    ByteBlock(const BlockLayout& block, std::size_t element, std::size_t offset) noexcept
        : row_pitch(block.whole.at[0] * element),
          slice_pitch(row_pitch * block.whole.at[1]),
          origin(block.origin),
          region(block.extent) {
        origin.at[0] = origin.at[0] * element + offset;
        region.at[0] *= element;
    }

    /// The same block as `other`, in memory that it starts at and that has these pitches.
    ByteBlock(const ByteBlock& other, std::size_t row_bytes, std::size_t slice_bytes) noexcept
        : row_pitch(row_bytes), slice_pitch(slice_bytes), origin{{0, 0, 0}}, region(other.region) {}

    std::size_t start() const noexcept { return origin.at[0] + origin.at[1] * row_pitch + origin.at[2] * slice_pitch; }

    /// As an operation uses it, where the block's whole starts at byte `offset` of `memory`.
    MemoryUse use(MemoryObject& memory, std::size_t offset, bool writing) const noexcept {
        return {&memory,
                {offset + start(), region.at[0], region.at[1], row_pitch, region.at[2], slice_pitch},
                !writing,
                writing};
    }

    std::size_t row_pitch, slice_pitch;
    Triple origin, region;
};

/// The host's side of a transfer of the block `on_device`, in bytes. Throws unless the two sides suit each other.
inline ByteBlock host_side(const HostBlock& host, const BlockLayout& on_device, std::size_t element,
                           Direction direction) {
    if (host.block != nullptr) {
        const bool writing = direction == Direction::to_device;
        require_matching(writing ? *host.block : on_device, writing ? on_device : *host.block);
        require_inside(*host.block, host.bytes.size / element, "a host range");
        return {*host.block, element, 0};
    }
    const ByteBlock packed(on_device, element, 0);
    const std::size_t* const size = packed.region.at;
    if (on_device.extent.has_zero()) return packed;
    if (host.row_bytes < size[0])
        throw_argument_error(CL_INVALID_VALUE,
                             {"a row has ", size[0], " bytes, but pitched() was given a row pitch of ", host.row_bytes,
                              "; the pitch counts bytes"});
    const std::size_t rows_bytes = Triple{{host.row_bytes, size[1], 1}}.product();
    if (host.slice_bytes != 0 && host.slice_bytes < rows_bytes)
        throw_argument_error(CL_INVALID_VALUE, {"a slice has ", rows_bytes,
                                                " bytes, but pitched() was given a slice pitch of ", host.slice_bytes});
    const std::size_t slice_bytes = host.slice_bytes != 0 && size[2] > 1 ? host.slice_bytes : rows_bytes;
    // The last row needs no padding.
    const std::size_t before_last_slice = Triple{{slice_bytes, size[2] - 1, 1}}.product();
    const std::size_t last_slice = rows_bytes - host.row_bytes + size[0];
    if (rows_bytes == SIZE_MAX || before_last_slice > host.bytes.size ||
        last_slice > host.bytes.size - before_last_slice) {
        throw_argument_error(
            CL_INVALID_VALUE,
            {"a block of ", block_text(on_device, on_device.extent), " with a row pitch of ", host.row_bytes,
             " bytes goes past the end of a host range of ", host.bytes.size, " bytes"});
    }
    return {packed, host.row_bytes, slice_bytes};
}

/// A read or write of a block of a buffer or an image.
struct BlockTransfer {
    const char* name;
    Direction direction;
    MemoryUse use;
    ByteBlock on_host;
    /// Makes the driver's call for `slices` slices from slice `first` of the block on, which start at `host`.
    FunctionRef<cl_int(const Step&, char* host, std::size_t first, std::size_t slices, std::size_t slice_pitch)> call;
};

/// Returns an empty Transfer if `blocking`.
inline Transfer transfer_block(const BlockTransfer& asked, HostBlockSource source, const Placement& placement,
                               bool blocking) {
    ContextState& context = *asked.use.memory->context;
    if (!blocking) check_placement(context, placement);
    HostBlock host = source(!blocking);
    const ByteBlock& local = asked.on_host;
    const auto enqueue = [&](Steps& steps) {
        char* const first = static_cast<char*>(const_cast<void*>(host.bytes.first)) + local.start();
        // A driver takes only a slice pitch that is whole rows. With any other, each slice is a step.
        const bool at_once = local.slice_pitch % local.row_pitch == 0;
        const std::size_t slices = at_once ? local.region.at[2] : 1;
        cl_int code = CL_SUCCESS;
        for (std::size_t slice = 0; slice < local.region.at[2] && code == CL_SUCCESS; slice += slices) {
            code = steps.add([&](const Step& step) {
                return asked.call(step, first + slice * local.slice_pitch, slice, slices,
                                  at_once ? local.slice_pitch : 0);
            });
        }
        return code;
    };
    const auto run = [&] {
        return submit(context, placement,
                      {asked.name,
                       Operation::Kind::transfer,
                       blocking ? Operation::Mode::blocking : Operation::Mode::tracked,
                       {&asked.use, 1},
                       local.region.product()},
                      enqueue);
    };
    if (!blocking) return start_transfer(host.bytes, run);
    run();
    return {};
}

inline Ref<EventState> copy_block(MemoryView& from, const BlockLayout& from_block, MemoryView& to,
                                  const BlockLayout& to_block, std::size_t element, const Placement& placement) {
    require_same_context(*from.context, *to.context);
    require_matching(from_block, to_block);
    require_inside(from_block, from.bytes / element, "a buffer");
    require_inside(to_block, to.bytes / element, "a buffer");
    const auto start_of = [](MemoryView& view) {
        return view.context->device().quirks.crashes_copying_block_of_sub_buffer
                   ? BufferPosition{view.root(), view.offset}
                   : view.start();
    };
    const ByteBlock source(from_block, element, 0);
    const MemoryUse uses[] = {source.use(*from.allocation, from.offset, false),
                              ByteBlock(to_block, element, 0).use(*to.allocation, to.offset, true)};
    return submit(
        *from.context, placement,
        {"block copy", Operation::Kind::copy, Operation::Mode::tracked, uses, source.region.product()},
        [&](Steps& steps) {
            const auto add = [&](MemoryView& a, const BlockLayout& a_block, MemoryView& b, const BlockLayout& b_block) {
                const BufferPosition a_start = start_of(a), b_start = start_of(b);
                const ByteBlock x(a_block, element, a_start.offset), y(b_block, element, b_start.offset);
                return steps.add([&](const Step& step) {
                    return driver().EnqueueCopyBufferRect(
                        step.queue, a_start.buffer, b_start.buffer, x.origin.at, y.origin.at, x.region.at, x.row_pitch,
                        x.slice_pitch, y.row_pitch, y.slice_pitch, step.wait_count, step.waits, step.event);
                });
            };
            if (from.root() != to.root()) return add(from, from_block, to, to_block);
            // Within one buffer a driver demands equal pitches and no overlap; a stop in between lifts both limits.
            const BlockLayout packed{from_block.axes, 3, from_block.extent, {{0, 0, 0}}, from_block.extent};
            const Ref<MemoryView> between = allocate(*from.context, {source.region.product(), 1});
            const cl_int code = add(from, from_block, *between, packed);
            return code == CL_SUCCESS ? add(*between, packed, to, to_block) : code;
        });
}

}  // namespace detail
CLWRAP_IMPL_END
