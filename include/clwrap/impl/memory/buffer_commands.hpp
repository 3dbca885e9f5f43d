#pragma once

#include <cstring>
#include <string>

#include "clwrap/impl/memory/allocation.hpp"
#include "clwrap/impl/memory/staging.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// The commands on a buffer's bytes. Callers have checked the ranges.

enum class Direction { to_device, to_host };

inline void check_transfer(cl_int code, const char* operation, std::size_t bytes, const Command& command) {
    if (code != CL_SUCCESS)
        throw_driver_error(code, {operation, " of ", bytes, " bytes on '", command.queue_state().device->name, "'"});
}

/// Ends a command that moved `bytes`: reports its failure, or records it.
inline void conclude(Command& command, cl_int code, const char* operation, std::size_t bytes) {
    if (code != CL_SUCCESS) check_transfer(code, operation, bytes, command);
    command.record_transfer(operation, bytes);
}

/// Reads or writes. Returns the event in Mode::tracked.
inline Ref<EventState> transfer(const MemoryView& view, Direction direction, const void* host,
                                                std::size_t offset, std::size_t bytes, const Placement& placement,
                                                Command::Mode mode = Command::Mode::blocking) {
    Command command(*view.context, placement, mode);
    const bool blocking = mode == Command::Mode::blocking;
    const bool writing = direction == Direction::to_device;
    auto* const memory = static_cast<char*>(const_cast<void*>(host));
    const std::size_t start = view.offset + offset;
    if (bytes == 0) {
        if (mode != Command::Mode::tracked) return {};
        command.step_nothing();
        return command.event_state();
    }
    const cl_bool block = blocking ? CL_TRUE : CL_FALSE;
    const cl_int code = with_room(*view.context, [&] {
        cl_int staged = CL_SUCCESS;
        if (blocking && StagedTransfer::run(command, view.root(), start, memory, bytes, writing, staged)) return staged;
        return command.step(
            writing ? driver().EnqueueWriteBuffer(command.queue(), view.root(), block, start, bytes, memory,
                                                  command.wait_count(), command.wait_list(), command.event())
                    : driver().EnqueueReadBuffer(command.queue(), view.root(), block, start, bytes, memory,
                                                 command.wait_count(), command.wait_list(), command.event()));
    });
    conclude(command, code, writing ? "write" : "read", bytes);
    if (mode == Command::Mode::silent) return {};
    if (!blocking) {
        command.queue_state().flush();  // So that it overlaps with what the host does next. Any wait flushes too.
        return command.event_state();
    }
    if (!writing) command.note_completed();
    view.context->after_wait();
    return {};
}

inline cl_int copy_step(Command& command, cl_mem from, std::size_t from_offset, cl_mem to, std::size_t to_offset,
                        std::size_t bytes) {
    return with_room(command.context(), [&] {
        return command.step(driver().EnqueueCopyBuffer(command.queue(), from, to, from_offset, to_offset, bytes,
                                                       command.wait_count(), command.wait_list(), command.event()));
    });
}

inline void require_same_context(const ContextState* from, const ContextState* to) {
    if (from != to) throw_argument_error(CL_INVALID_CONTEXT, {"the destination of a copy belongs to another context"});
}

inline Event copy(const MemoryView& from, const MemoryView& to, std::size_t offset, const Placement& placement) {
    require_same_context(from.context, to.context);
    const std::size_t start = to.offset + offset;
    if (from.bytes != 0 && from.root() == to.root() && from.offset < start + from.bytes &&
        start < from.offset + from.bytes) {
        throw_argument_error(CL_MEM_COPY_OVERLAP,
               {"a copy of ", from.bytes, " bytes from byte ", from.offset - from.allocation->guard, " to byte ",
                start - from.allocation->guard, " of the same buffer overlaps itself"});
    }
    Command command(*from.context, placement, Command::Mode::tracked);
    if (from.bytes == 0) {
        command.step_nothing();
    } else {
        conclude(command, copy_step(command, from.root(), from.offset, to.root(), start, from.bytes), "copy",
                 from.bytes);
    }
    return command.result();
}

/// Fills `bytes` bytes, which are whole patterns and not none.
inline cl_int fill_steps(Command& command, cl_mem buffer, std::size_t start, std::size_t bytes, const void* pattern,
                         std::size_t size) {
    const auto* const first = static_cast<const char*>(pattern);
    const auto driver_takes = [&](std::size_t length) {
        return (length & (length - 1)) == 0 && length <= 128 && start % length == 0;
    };
    if (!driver_takes(size) && std::memcmp(first, first + 1, size - 1) == 0) size = 1;
    if (driver_takes(size)) {
        return with_room(command.context(), [&] {
            return command.step(driver().EnqueueFillBuffer(command.queue(), buffer, pattern, size, start, bytes,
                                                           command.wait_count(), command.wait_list(), command.event()));
        });
    }
    // Any other pattern is repeated on the host for a start, which the device then doubles until it is enough.
    constexpr std::size_t seed_size = 65536;
    std::string seed;
    while (seed.size() < bytes && seed.size() < seed_size) seed.append(first, size);
    const Ref<MemoryView> source =
        allocate(command.context(), {seed.size(), 1, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, seed.data()});
    cl_int code = copy_step(command, source->root(), 0, buffer, start, seed.size());
    for (std::size_t done = seed.size(); done < bytes && code == CL_SUCCESS; done *= 2) {
        code = copy_step(command, buffer, start, buffer, start + done, bytes - done < done ? bytes - done : done);
    }
    return code;
}

inline Event fill(const MemoryView& view, std::size_t offset, std::size_t bytes, const void* pattern, std::size_t size,
                  const Placement& placement) {
    Command command(*view.context, placement, Command::Mode::tracked);
    if (bytes == 0) {
        command.step_nothing();
    } else {
        conclude(command, fill_steps(command, view.root(), view.offset + offset, bytes, pattern, size), "fill", bytes);
    }
    return command.result();
}

inline Event migrate(ContextState& context, cl_mem memory, std::size_t bytes, cl_mem_migration_flags flags,
                     const Placement& placement) {
    Command command(context, placement, Command::Mode::tracked);
    if (memory == nullptr) {
        command.step_nothing();
    } else {
        conclude(command,
                 command.step(driver().EnqueueMigrateMemObjects(
                     command.queue(), 1, &memory, flags, command.wait_count(), command.wait_list(), command.event())),
                 "migration", bytes);
    }
    return command.result();
}

/// A buffer that holds a copy of `host`, complete on return and without a wait for the default queue's user events.
inline Ref<MemoryView> allocate_copy(ContextState& context, const void* host, std::size_t count, std::size_t element,
                                     cl_mem_flags flags) {
    const bool worth_staging = context.settings.staging && context.device().is_discrete_gpu() &&
                               count * element >= StagingArea::smallest_transfer;
    if (!worth_staging && !context.settings.guard_zones && !context.recorder)
        return allocate(context, {count, element, flags | CL_MEM_COPY_HOST_PTR, host});
    Ref<MemoryView> view = allocate(context, {count, element, flags});
    Placement placement;
    if (context.default_queues.front()->gated.load()) {
        placement.context = &context;
        throw_if(make_queue(context, 0, 0, placement.queue));
    }
    transfer(*view, Direction::to_device, host, 0, view->bytes, placement);
    return view;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
