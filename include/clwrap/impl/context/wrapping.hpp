#pragma once

#include <mutex>
#include <utility>
#include <vector>

#include "clwrap/impl/context/setup.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Makes the application's own queue the default one.
inline void use_default_queue(ContextState& context, cl_command_queue native) {
    if (query<cl_context>(native, CL_QUEUE_CONTEXT) != context.handle.get())
        throw_argument_error(CL_INVALID_CONTEXT, {"the queue given to default_queue() belongs to another context"});
    const Ref<QueueState> queue = wrap_queue(context, native);
    if (queue->out_of_order)
        throw_argument_error(CL_INVALID_COMMAND_QUEUE, {"the default queue must run its commands in order; name an "
                                                        "out-of-order one with on(Queue::retain(queue))"});
    switch_default_queue(context, queue);
}

/// A state for a context that no library of this build knows. If one of another build does, the two share its queue.
inline Ref<ContextState> make_wrapping_state(Handle<cl_context> handle, const ContextSettings& settings) {
    Handle<cl_command_queue> lent;
    for (const ContextMaker* maker = process_state().newest_maker.load(); maker != nullptr && !lent;
         maker = maker->older)
        *lent.receiver() = maker->lend_queue(handle.get());
    Ref<ContextState> context;
    throw_if(start_context(settings, context));
    context->handle = std::move(handle);
    for (cl_device_id id : query<std::vector<cl_device_id>>(context->handle.get(), CL_CONTEXT_DEVICES))
        context->devices.push_back(Device::retain(id));
    throw_if(complete_context(*context));
    if (lent) use_default_queue(*context, lent.get());
    return context;
}

/// The living state of a native context in any library of this build, or else a new one.
inline Ref<ContextState> find_or_make_state(Handle<cl_context> handle, const ContextSettings& settings) {
    if (makers_of_own_build().empty()) announce_context_maker();
    const std::lock_guard<std::recursive_mutex> lock(
        *static_cast<std::recursive_mutex*>(makers_of_own_build().back()->wrapping_mutex));
    Ref<ContextState> context;
    for (const ContextMaker* maker : makers_of_own_build()) {
        if (!context) maker->find_state(handle.get(), &context);
    }
    return context ? context : make_wrapping_state(std::move(handle), settings);
}

/// The state of a native context. All of its objects share one, and so their queues, their options and their order.
inline Ref<ContextState> wrap_context(Handle<cl_context> handle, const ContextSettings& settings = {}) {
    refuse_in_forked_child();
    Ref<ContextState> context = find_own_context(handle.get());
    if (!context) context = find_or_make_state(std::move(handle), settings);
    if (settings.default_queue != nullptr) use_default_queue(*context, settings.default_queue);
    return context;
}

inline Ref<ContextState> context_of(InfoSource object, cl_uint name) {
    return wrap_context(retained(query<cl_context>(object, name)));
}

}  // namespace detail
CLWRAP_IMPL_END
