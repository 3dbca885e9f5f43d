#pragma once

#include <initializer_list>
#include <utility>
#include <vector>

#include "clwrap/impl/runtime/submit.hpp"
#include "clwrap/queue.hpp"

CLWRAP_NAMESPACE_BEGIN

CLWRAP_API Queue Queue::retain(cl_command_queue native) {
    detail::require_native(native);
    const detail::Ref<detail::ContextState> context = detail::context_of(native, CL_QUEUE_CONTEXT);
    return {context.get(), detail::wrap_queue(*context, native)};
}

CLWRAP_API Queue Queue::adopt(cl_command_queue native) { return retain(detail::adopted(native).get()); }

CLWRAP_API cl_command_queue Queue::native() const {
    detail::expose_queue(*state().context, *state().queue);
    return parts_.queue->handle.get();
}

CLWRAP_API Device Queue::device() const { return state().context->devices[parts_.queue->device_index]; }

CLWRAP_API bool Queue::is_profiling() const { return state().queue->profiling; }

CLWRAP_API bool Queue::is_out_of_order() const { return state().queue->out_of_order; }

CLWRAP_API void Queue::flush() const { detail::flush_queue(*state().context, *state().queue); }
CLWRAP_API void Queue::finish() const { state().context->code.finish_queue(*parts_.context, *parts_.queue); }

CLWRAP_API bool Queue::finish_for(std::chrono::duration<double> limit) const {
    return detail::finish_before(*state().context, *state().queue, detail::Deadline(limit));
}
CLWRAP_API Event Queue::marker(const std::vector<Event>& events) const { return synchronise(false, events); }

CLWRAP_API Event Queue::barrier(const std::vector<Event>& events) const { return synchronise(true, events); }

CLWRAP_API const detail::QueueParts& Queue::state() const {
    if (!parts_.queue) detail::throw_empty<detail::QueueState>();
    return parts_;
}

CLWRAP_API detail::InfoSource Queue::info_source() const { return state().queue->handle.get(); }

CLWRAP_API cl_command_queue_properties Queue::properties() const {
    const auto bits = detail::query<cl_command_queue_properties>(info_source(), CL_QUEUE_PROPERTIES);
    return is_profiling() ? bits : bits & ~cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE};
}

CLWRAP_API Event Queue::synchronise(bool is_barrier, const std::vector<Event>& events) const {
    const Order order = after(events);
    const detail::Placement& placement = order;
    return detail::submit_marker(*state().context, *state().queue, placement.waits, is_barrier);
}

CLWRAP_API Order& Order::on(const Queue& queue) {
    placement_.on = detail::Internals::state(queue);
    return *this;
}

CLWRAP_API void Order::add_event(const Event& event) {
    if (event) placement_.waits.push_back(event);
}

CLWRAP_API Order on(const Queue& queue) { return std::move(Order().on(queue)); }

CLWRAP_API Order after(std::initializer_list<Event> events) { return std::move(Order().after(events)); }

CLWRAP_NAMESPACE_END
