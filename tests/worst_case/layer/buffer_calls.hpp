#pragma once

// Reads, writes, copies and fills of buffers.

#include "memory_calls.hpp"

namespace worst_case {

using Triple = std::array<std::size_t, 3>;

inline Triple triple(const std::size_t* values) {
    require(values != nullptr, CL_INVALID_VALUE);
    return {values[0], values[1], values[2]};
}

/// Rows of bytes within a buffer or host memory. A plain range is one row.
struct Rows {
    Rows(std::size_t offset, std::size_t size) : Rows({offset, 0, 0}, {size, 1, 1}, 0, 0) {}
    Rows(const Triple& origin, const Triple& sizes, std::size_t given_row_pitch, std::size_t given_slice_pitch)
        : region(sizes),
          row_pitch(given_row_pitch != 0 ? given_row_pitch : region[0]),
          slice_pitch(given_slice_pitch != 0 ? given_slice_pitch : row_pitch * region[1]),
          first(origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch) {
        require(region[0] != 0 && count() != 0 && row_pitch >= region[0] && slice_pitch >= row_pitch * region[1],
                CL_INVALID_VALUE);
    }

    std::size_t count() const { return region[1] * region[2]; }
    std::size_t start(std::size_t row) const {
        return first + row % region[1] * row_pitch + row / region[1] * slice_pitch;
    }
    std::size_t end() const { return start(count() - 1) + region[0]; }

    Triple region;
    std::size_t row_pitch, slice_pitch, first;
};

inline void copy_rows(const char* source, const Rows& from, char* target, const Rows& to) {
    for (std::size_t row = 0; row < from.count(); ++row)
        std::memmove(target + to.start(row), source + from.start(row), from.region[0]);
}

inline void require_rows(const Memory& buffer, const Rows& rows) {
    require_range(buffer, rows.first, rows.end() - rows.first);
    require(rows.slice_pitch % rows.row_pitch == 0, CL_INVALID_VALUE);
}

inline void read_rows(const Command& command, cl_mem given, cl_bool blocking, const Rows& from, void* host,
                      const Rows& to) {
    const auto buffer = used_by(command, given, forbids_reading);
    require_rows(*buffer, from);
    command.enqueue_read(
        host, [=] { copy_rows(buffer->bytes(), from, static_cast<char*>(host), to); }, blocking);
}

inline void write_rows(const Command& command, cl_mem given, cl_bool blocking, const Rows& to, const void* host,
                       const Rows& from) {
    const auto buffer = used_by(command, given, forbids_writing);
    require_rows(*buffer, to);
    command.enqueue_write(
        host, from.end(), [=](const char* bytes) { copy_rows(bytes, from, buffer->bytes(), to); }, blocking);
}

inline void copy_between_buffers(const Command& command, cl_mem given_source, const Rows& from, cl_mem given_target,
                                 const Rows& to) {
    const auto source = used_by(command, given_source), target = used_by(command, given_target);
    require_rows(*source, from);
    require_rows(*target, to);
    if (source->allocation == target->allocation) {
        for (std::size_t i = 0, j = 0; i < from.count() && j < to.count();) {
            const std::size_t a = source->offset + from.start(i), b = target->offset + to.start(j);
            require(a + from.region[0] <= b || b + to.region[0] <= a, CL_MEM_COPY_OVERLAP);
            ++(a < b ? i : j);
        }
    }
    command.enqueue([=] { copy_rows(source->bytes(), from, target->bytes(), to); });
}

inline void read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset, std::size_t size,
                        void* host, cl_uint count, const cl_event* waits, cl_event* event) {
    read_rows({queue, CL_COMMAND_READ_BUFFER, {count, waits, event}}, buffer, blocking, {offset, size}, host,
              {0, size});
}

inline void write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset, std::size_t size,
                         const void* host, cl_uint count, const cl_event* waits, cl_event* event) {
    write_rows({queue, CL_COMMAND_WRITE_BUFFER, {count, waits, event}}, buffer, blocking, {offset, size}, host,
               {0, size});
}

inline void copy_buffer(cl_command_queue queue, cl_mem source, cl_mem target, std::size_t from, std::size_t to,
                        std::size_t size, cl_uint count, const cl_event* waits, cl_event* event) {
    copy_between_buffers({queue, CL_COMMAND_COPY_BUFFER, {count, waits, event}}, source, {from, size}, target,
                         {to, size});
}

inline void read_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const std::size_t* origin,
                           const std::size_t* host_origin, const std::size_t* region, std::size_t row_pitch,
                           std::size_t slice_pitch, std::size_t host_row_pitch, std::size_t host_slice_pitch,
                           void* host, cl_uint count, const cl_event* waits, cl_event* event) {
    read_rows({queue, CL_COMMAND_READ_BUFFER_RECT, {count, waits, event}}, buffer, blocking,
              {triple(origin), triple(region), row_pitch, slice_pitch}, host,
              {triple(host_origin), triple(region), host_row_pitch, host_slice_pitch});
}

inline void write_rectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const std::size_t* origin,
                            const std::size_t* host_origin, const std::size_t* region, std::size_t row_pitch,
                            std::size_t slice_pitch, std::size_t host_row_pitch, std::size_t host_slice_pitch,
                            const void* host, cl_uint count, const cl_event* waits, cl_event* event) {
    write_rows({queue, CL_COMMAND_WRITE_BUFFER_RECT, {count, waits, event}}, buffer, blocking,
               {triple(origin), triple(region), row_pitch, slice_pitch}, host,
               {triple(host_origin), triple(region), host_row_pitch, host_slice_pitch});
}

inline void copy_rectangle(cl_command_queue queue, cl_mem source, cl_mem target, const std::size_t* from,
                           const std::size_t* to, const std::size_t* region, std::size_t from_row_pitch,
                           std::size_t from_slice_pitch, std::size_t to_row_pitch, std::size_t to_slice_pitch,
                           cl_uint count, const cl_event* waits, cl_event* event) {
    copy_between_buffers({queue, CL_COMMAND_COPY_BUFFER_RECT, {count, waits, event}}, source,
                         {triple(from), triple(region), from_row_pitch, from_slice_pitch}, target,
                         {triple(to), triple(region), to_row_pitch, to_slice_pitch});
}

inline void fill_buffer(cl_command_queue queue, cl_mem given, const void* pattern, std::size_t pattern_size,
                        std::size_t offset, std::size_t size, cl_uint count, const cl_event* waits, cl_event* event) {
    const Command command(queue, CL_COMMAND_FILL_BUFFER, {count, waits, event});
    const auto buffer = used_by(command, given);
    require_range(*buffer, offset, size);
    require(pattern != nullptr && pattern_size != 0 && 128 % pattern_size == 0, CL_INVALID_VALUE);
    require(offset % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE);
    const Bytes element(static_cast<const char*>(pattern), static_cast<const char*>(pattern) + pattern_size);
    command.enqueue([=] {
        char* const bytes = buffer->bytes() + offset;
        std::memcpy(bytes, element.data(), pattern_size);
        for (std::size_t done = pattern_size; done < size; done *= 2)
            std::memcpy(bytes + done, bytes, std::min(done, size - done));
    });
}

inline void add_buffer_calls() {
    WORST_CASE_CALL(clEnqueueReadBuffer, read_buffer);
    WORST_CASE_CALL(clEnqueueWriteBuffer, write_buffer);
    WORST_CASE_CALL(clEnqueueCopyBuffer, copy_buffer);
    WORST_CASE_CALL(clEnqueueReadBufferRect, read_rectangle);
    WORST_CASE_CALL(clEnqueueWriteBufferRect, write_rectangle);
    WORST_CASE_CALL(clEnqueueCopyBufferRect, copy_rectangle);
    WORST_CASE_CALL(clEnqueueFillBuffer, fill_buffer);
}

}  // namespace worst_case
