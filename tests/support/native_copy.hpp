#pragma once

#include <stdexcept>

#include "support/support.hpp"

/// Copies as another library would. It takes two commands of the driver's, so that one which came between would show.
template <class T>
Event copy_in_two_native_commands(const Queue& queue, const Buffer<T>& from, const Buffer<T>& to) {
    const std::size_t bytes = from.size_bytes(), half = bytes / 2;
    const auto copy = [&](cl_command_queue native, cl_mem source, cl_mem target) {
        if (clEnqueueCopyBuffer(native, source, target, 0, 0, half, 0, nullptr, nullptr) != CL_SUCCESS ||
            clEnqueueCopyBuffer(native, source, target, half, half, bytes - half, 0, nullptr, nullptr) != CL_SUCCESS)
            throw std::runtime_error("the driver has refused a copy");
    };
    return queue.run_native("native copy", copy, in(from), to);
}
