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

/// The state of a native context: the living one if there is one, so that all its objects share queues and options.
inline Ref<ContextState> wrap_context(Handle<cl_context> handle, const ContextSettings& settings = {}) {
    static auto* const one_at_a_time = new std::recursive_mutex;
    const std::lock_guard<std::recursive_mutex> lock(*one_at_a_time);
    Ref<ContextState> context =
        Registry<ContextState>::instance().find([&](ContextState& each) { return each.handle.get() == handle.get(); });
    if (!context) {
        throw_if(start_context(settings, context));
        context->handle = std::move(handle);
        context->wrapped = true;
        for (cl_device_id id : query<std::vector<cl_device_id>>(context->handle.get(), CL_CONTEXT_DEVICES))
            context->devices.push_back(Device::retain(id));
        throw_if(complete_context(*context));
    }
    if (settings.default_queue != nullptr) use_default_queue(*context, settings.default_queue);
    return context;
}

inline Ref<ContextState> context_of(InfoSource object, cl_uint name) {
    return wrap_context(retained(query<cl_context>(object, name)));
}

}  // namespace detail
CLWRAP_IMPL_END
