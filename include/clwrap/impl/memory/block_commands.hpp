#pragma once

#include <cstddef>

#include "clwrap/impl/memory/allocate.hpp"
#include "clwrap/impl/memory/block.hpp"
#include "clwrap/impl/memory/transfer.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The host's side of a transfer of the block `on_device`, in bytes. Throws unless the two sides suit each other.
inline ByteBlock host_side(const HostBlock& host, const BlockLayout& on_device, std::size_t element,
                           Direction direction) {
    if (host.block != nullptr) {
        const bool writing = direction == Direction::to_device;
        require_matching(writing ? *host.block : on_device, writing ? on_device : *host.block);
        require_inside(*host.block, host.bytes.size / element, "a host range");
        return {*host.block, element, 0};
    }
    ByteBlock packed(on_device, element, 0);
    packed.origin = {};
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
    packed.row_pitch = host.row_bytes;
    packed.slice_pitch = slice_bytes;
    return packed;
}

/// Completes `asked` with the host's side, which lies at `on_host` of `source`, and runs it. Returns null if it
/// `blocks`.
inline Ref<TransferState> run_block_transfer(TransferRequest asked, const ByteBlock& on_host, HostBlockSource source,
                                             bool blocks) {
    if (!blocks) check_placement(*asked.use.memory->context, asked.placement);
    HostBlock host = source(!blocks);
    if (asked.copy.bytes() != 0)
        asked.copy.host = static_cast<char*>(const_cast<void*>(host.bytes.first)) + on_host.start();
    asked.copy.row_pitch = on_host.row_pitch;
    asked.copy.slice_pitch = on_host.slice_pitch;
    if (!blocks) return start_transfer(asked, host.bytes);
    transfer(asked);
    return {};
}

/// require_inside() for a block of `view`.
inline void require_inside(const BlockLayout& block, const MemoryView& view, std::size_t element) {
    if (block.whole.product() > view.bytes / element)
        require_inside(block, view.bytes / element, described(view.use(0, 0, true, false), "a buffer"));
}

CLWRAP_API Ref<TransferState> transfer_block(MemoryView& view, Direction direction, HostBlockSource host,
                                             const BlockLayout& block, std::size_t element, const Placement& placement,
                                             bool blocks) {
    const bool writing = direction == Direction::to_device;
    const ByteBlock on_host = host_side(host(false), block, element, direction);
    require_inside(block, view, element);
    const HostCopy copy{direction, nullptr, ByteBlock(block, element, 0)};
    const MemoryUse use = view.use(copy.block.region_at(view.offset), !writing, writing);
    return run_block_transfer({writing ? "block write" : "block read", copy, &view, use, placement}, on_host, host,
                              blocks);
}

CLWRAP_API Event copy_block(MemoryView& from, const BlockLayout& from_block, MemoryView& to,
                            const BlockLayout& to_block, std::size_t element, const Placement& placement) {
    require_same_context(*from.context, *to.context);
    require_matching(from_block, to_block);
    require_inside(from_block, from, element);
    require_inside(to_block, to, element);
    const ByteBlock source(from_block, element, 0);
    const MemoryUse uses[] = {from.use(source.region_at(from.offset), true, false),
                              to.use(ByteBlock(to_block, element, 0).region_at(to.offset), false, true)};
    const Ref<QueueState> queue = queue_for(*from.context, placement);
    // Within one buffer a driver demands equal pitches and no overlap; a stop in between lifts both limits.
    const Ref<MemoryView> between = from.root() == to.root()
                                        ? allocate_for_steps(*from.context, *queue, {source.region.product(), 1})
                                        : Ref<MemoryView>();
    return submit(
        *queue, placement, {"block copy", Operation::Kind::copy, uses, source.region.product()}, [&](Steps& steps) {
            const auto add = [&](MemoryView& a, const BlockLayout& a_block, MemoryView& b, const BlockLayout& b_block) {
                const BufferPosition a_start = a.start_for_block_copy(), b_start = b.start_for_block_copy();
                const ByteBlock x(a_block, element, a_start.offset), y(b_block, element, b_start.offset);
                return steps.enqueue(driver().EnqueueCopyBufferRect, a_start.buffer, b_start.buffer, x.origin.at,
                                     y.origin.at, x.region.at, x.row_pitch, x.slice_pitch, y.row_pitch, y.slice_pitch);
            };
            if (!between) return add(from, from_block, to, to_block);
            const BlockLayout packed{from_block.axes, 3, from_block.extent, {{0, 0, 0}}, from_block.extent};
            const cl_int code = add(from, from_block, *between, packed);
            return code == CL_SUCCESS ? add(*between, packed, to, to_block) : code;
        });
}

}  // namespace detail
CLWRAP_IMPL_END
