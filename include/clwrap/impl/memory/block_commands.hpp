#pragma once

#include "clwrap/impl/memory/block.hpp"
#include "clwrap/impl/memory/buffer_commands.hpp"

CLWRAP_NAMESPACE_BEGIN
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
    std::size_t start() const noexcept { return origin.at[0] + origin.at[1] * row_pitch + origin.at[2] * slice_pitch; }

    std::size_t row_pitch, slice_pitch;
    Triple origin, region;
};

inline void transfer_block(const MemoryView& view, const BlockLayout& in_buffer, Direction direction, const void* host,
                           std::size_t host_count, const BlockLayout& on_host, std::size_t element,
                           const Placement& placement) {
    const bool writing = direction == Direction::to_device;
    require_matching(writing ? on_host : in_buffer, writing ? in_buffer : on_host);
    in_buffer.require_inside(view.bytes / element, "a buffer");
    on_host.require_inside(host_count, "a host range");
    Command command(*view.context, placement, Command::Mode::blocking);
    if (in_buffer.extent.has_zero()) return;
    const ByteBlock device(in_buffer, element, view.offset);
    const ByteBlock local(on_host, element, 0);
    const auto enqueue = [&](auto call) {
        return command.step(call(command.queue(), view.root(), CL_TRUE, device.origin.at, local.origin.at,
                                 device.region.at, device.row_pitch, device.slice_pitch, local.row_pitch,
                                 local.slice_pitch, const_cast<void*>(host), command.wait_count(), command.wait_list(),
                                 command.event()));
    };
    const cl_int code = with_room(*view.context, [&] {
        return writing ? enqueue(driver().EnqueueWriteBufferRect) : enqueue(driver().EnqueueReadBufferRect);
    });
    conclude(command, code, writing ? "block write" : "block read", device.region.product());
    view.context->after_wait();
}

inline Event copy_block(const MemoryView& from, const BlockLayout& from_block, const MemoryView& to,
                        const BlockLayout& to_block, std::size_t element, const Placement& placement) {
    require_same_context(from.context, to.context);
    require_matching(from_block, to_block);
    from_block.require_inside(from.bytes / element, "a buffer");
    to_block.require_inside(to.bytes / element, "a buffer");
    Command command(*from.context, placement, Command::Mode::tracked);
    if (from_block.extent.has_zero()) {
        command.step_nothing();
        return command.result();
    }
    const auto step = [&](cl_mem source, const ByteBlock& a, cl_mem target, const ByteBlock& b) {
        return with_room(*from.context, [&] {
            return command.step(driver().EnqueueCopyBufferRect(
                command.queue(), source, target, a.origin.at, b.origin.at, a.region.at, a.row_pitch, a.slice_pitch,
                b.row_pitch, b.slice_pitch, command.wait_count(), command.wait_list(), command.event()));
        });
    };
    const ByteBlock source(from_block, element, from.offset);
    const ByteBlock target(to_block, element, to.offset);
    cl_int code = CL_SUCCESS;
    if (from.root() != to.root()) {
        code = step(from.root(), source, to.root(), target);
    } else {
        // Within one buffer a driver demands equal pitches and no overlap; a stop in between lifts both limits.
        const ByteBlock packed({from_block.axes, 3, from_block.extent, {{0, 0, 0}}, from_block.extent}, element, 0);
        const Ref<MemoryView> between = allocate(*from.context, {source.region.product(), 1});
        code = step(from.root(), source, between->root(), packed);
        if (code == CL_SUCCESS) code = step(between->root(), packed, to.root(), target);
    }
    conclude(command, code, "block copy", source.region.product());
    return command.result();
}

}  // namespace detail
CLWRAP_NAMESPACE_END
