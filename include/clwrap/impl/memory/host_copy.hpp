#pragma once

#include <cstddef>
#include <cstdint>

#include "clwrap/detail/host_memory.hpp"
#include "clwrap/impl/runtime/steps.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// A block in the terms of the driver's rectangular commands, which count the first axis in bytes.
struct ByteBlock {
    ByteBlock() noexcept = default;
    ByteBlock(const BlockLayout& block, std::size_t element, std::size_t offset) noexcept
        : row_pitch(block.whole.at[0] * element),
          slice_pitch(row_pitch * block.whole.at[1]),
          origin(block.origin),
          region(block.extent) {
        origin.at[0] = origin.at[0] * element + offset;
        region.at[0] *= element;
    }

    std::size_t start() const noexcept { return origin.at[0] + origin.at[1] * row_pitch + origin.at[2] * slice_pitch; }

    /// Its bytes in memory where the block's whole starts at byte `offset`.
    MemoryRegion region_at(std::size_t offset) const noexcept {
        return {offset + start(), region.at[0], region.at[1], row_pitch, region.at[2], slice_pitch};
    }

    std::size_t row_pitch = 0, slice_pitch = 0;
    Triple origin{}, region{};
};

/// One copy between the host's memory and a buffer or an image. A range is a block of one row.
///
/// Its bytes are numbered from 0 as if they had no gaps: row after row, and slice after slice.
struct HostCopy {
    Direction direction = Direction::to_device;
    cl_mem memory = nullptr;
    ByteBlock block;                             // In `memory`.
    std::size_t pixel = 0;                       // Its bytes; 0 for a buffer.
    bool rows_are_layers = false;                // It is an array of 1D images.
    char* host = nullptr;                        // Where byte 0 is.
    std::size_t row_pitch = 0, slice_pitch = 0;  // On the host.

    bool to_device() const noexcept { return direction == Direction::to_device; }
    std::size_t bytes() const noexcept { return block.region.at[0] * block.region.at[1] * block.region.at[2]; }

    /// Whether it has no gaps on either side, in a buffer.
    bool is_range() const noexcept {
        const std::size_t* const size = block.region.at;
        return pixel == 0 && (size[1] == 1 || (row_pitch == size[0] && block.row_pitch == size[0])) &&
               (size[2] == 1 || (slice_pitch == size[0] * size[1] && block.slice_pitch == slice_pitch));
    }

    HostUse host_use() const noexcept {
        const std::size_t* const size = block.region.at;
        return {{address_of(host), size[0], size[1], row_pitch, size[2], slice_pitch}, !to_device()};
    }

    /// The largest part from byte `first` on that one call of the driver can move, with at most `most` bytes or else
    /// one pixel: some of a row, some rows of a slice, or some slices.
    HostCopy part(std::size_t first, std::size_t most) const noexcept {
        const std::size_t* const size = block.region.at;
        const std::size_t x = first % size[0], y = first / size[0] % size[1], z = first / size[0] / size[1];
        const std::size_t unit = pixel != 0 ? pixel : 1, room = most < unit ? unit : most - most % unit;
        const auto fitting = [room](std::size_t left, std::size_t each) {
            return left < room / each ? left : room / each;
        };
        HostCopy result = *this;
        result.host += x + y * row_pitch + z * slice_pitch;
        result.block.origin = {{block.origin.at[0] + x, block.origin.at[1] + y, block.origin.at[2] + z}};
        // A driver takes only a slice pitch that is whole rows.
        result.block.region = x != 0 || room < size[0] ? Triple{{fitting(size[0] - x, 1), 1, 1}}
                              : y != 0 || room < size[0] * size[1] || slice_pitch % row_pitch != 0
                                  ? Triple{{size[0], fitting(size[1] - y, size[0]), 1}}
                                  : Triple{{size[0], size[1], fitting(size[2] - z, size[0] * size[1])}};
        return result;
    }

    /// The same copy, with the host's side at `address` and without gaps.
    HostCopy packed_at(char* address) const noexcept {
        HostCopy result = *this;
        result.host = address;
        result.row_pitch = block.region.at[0];
        result.slice_pitch = block.region.at[0] * block.region.at[1];
        return result;
    }

    /// Makes the driver's call for a part().
    cl_int enqueue(const Step& step) const noexcept {
        const Driver& calls = driver();
        const auto call = [&](auto write, auto read, auto... where) {
            return to_device() ? write(step.queue, memory, step.blocking, where..., host, step.wait_count, step.waits,
                                       step.event)
                               : read(step.queue, memory, step.blocking, where..., host, step.wait_count, step.waits,
                                      step.event);
        };
        if (is_range()) return call(calls.EnqueueWriteBuffer, calls.EnqueueReadBuffer, block.start(), bytes());
        const std::size_t slices = block.region.at[2] > 1 ? slice_pitch : 0, corner[3] = {};
        if (pixel == 0) {
            return call(calls.EnqueueWriteBufferRect, calls.EnqueueReadBufferRect, block.origin.at, corner,
                        block.region.at, block.row_pitch, block.slice_pitch, row_pitch, slices);
        }
        Triple origin = block.origin, region = block.region;
        origin.at[0] /= pixel;
        region.at[0] /= pixel;
        // The layers of a 1D array are slices by the specification and rows to some drivers, so both pitches are given.
        return call(calls.EnqueueWriteImage, calls.EnqueueReadImage, origin.at, region.at, row_pitch,
                    rows_are_layers ? row_pitch : slices);
    }
};

}  // namespace detail
CLWRAP_COMMAND_END
