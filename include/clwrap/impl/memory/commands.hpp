#pragma once

#include <cstddef>

#include "clwrap/impl/ordering/memory_object.hpp"
#include "clwrap/impl/runtime/submit.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// A command on memory that returns an event, without its steps.
struct MemoryCommand {
    const char* name;
    Operation::Kind kind;
    span<const MemoryUse> uses;
    std::size_t bytes;  // 0 makes it an empty operation.
};

/// `queue` is the one that `placement` means.
inline Event submit(QueueState& queue, const Placement& placement, const MemoryCommand& command,
                    FunctionRef<cl_int(Steps&)> enqueue) {
    const bool blocks = command.kind == Operation::Kind::map;
    Operation operation(command.name, command.kind, blocks ? Operation::Mode::blocking : Operation::Mode::tracked,
                        *command.uses[0].memory->context, queue, enqueue);
    operation.waits = placement.waits;
    operation.uses = command.uses;
    operation.bytes = command.bytes;
    operation.is_empty = command.bytes == 0;
    operation.blocking = Operation::Blocking::one_call;
    return as_event(submit(operation));
}

inline Event submit(const Placement& placement, const MemoryCommand& command, FunctionRef<cl_int(Steps&)> enqueue) {
    return submit(*queue_for(*command.uses[0].memory->context, placement), placement, command, enqueue);
}

inline void require_same_context(ContextState& from, ContextState& to) {
    if (&from != &to)
        throw_argument_error(CL_INVALID_CONTEXT, {"the destination of a copy belongs to another context"});
}

}  // namespace detail
CLWRAP_COMMAND_END
