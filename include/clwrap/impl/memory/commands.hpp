#pragma once

#include <cstddef>
#include <string>

#include "clwrap/impl/runtime/submit.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What the commands on memory share: all but their steps.
struct MemoryCommand {
    const char* name;
    Operation::Kind kind;
    Operation::Mode mode;
    span<const MemoryUse> uses;
    std::size_t bytes;  // 0 makes it an empty operation.
};

inline Ref<EventState> submit(ContextState& context, const Placement& placement, const MemoryCommand& command,
                              FunctionRef<cl_int(Steps&)> enqueue) {
    const Ref<QueueState> queue = queue_for(context, placement);
    return submit({command.name, command.kind, command.mode, &context, queue.get(), placement.waits, command.uses,
                   command.bytes, enqueue, command.bytes == 0});
}

/// For messages: the name that the user gave `memory`, in quotes, or else `unnamed`.
inline std::string described(const MemoryObject& memory, const char* unnamed) {
    return memory.name.empty() ? unnamed : join({"'", memory.name, "'"});
}

inline Event as_event(const Ref<EventState>& event) { return Internals::make<Event>(event); }

inline void require_same_context(ContextState& from, ContextState& to) {
    if (&from != &to)
        throw_argument_error(CL_INVALID_CONTEXT, {"the destination of a copy belongs to another context"});
}

/// A placement on which a blocking command waits for no user event, for filling a new buffer or image.
inline Placement unblocked_placement(ContextState& context) {
    Placement placement;
    if (!context.default_queue.load()->blocked.load()) return placement;
    placement.on.context = &context;
    throw_if(make_queue(context, 0, {0, {}, true}, placement.on.queue));
    return placement;
}

}  // namespace detail
CLWRAP_IMPL_END
