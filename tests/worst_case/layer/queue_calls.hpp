#pragma once

// Queues and events.

#include "calls.hpp"

namespace worst_case {

inline cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                     cl_int*) {
    const auto queue = std::make_shared<Queue>();
    queue->context = get<Context>(context);
    require(std::count(queue->context->devices.begin(), queue->context->devices.end(), device) != 0, CL_INVALID_DEVICE);
    require(properties <= (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE), CL_INVALID_VALUE);
    queue->device = device;
    queue->properties = properties;
    return publish(queue, queue->context);
}

inline cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                                     const cl_queue_properties* list, cl_int*) {
    cl_command_queue_properties properties = 0;
    for (; list != nullptr && *list != 0; list += 2) {
        require(*list == CL_QUEUE_PROPERTIES, CL_INVALID_VALUE);
        properties = list[1];
    }
    return create_queue(context, device, properties, nullptr);
}

inline void get_queue_info(cl_command_queue given, cl_command_queue_info name, std::size_t room, void* value,
                           std::size_t* needed) {
    const auto queue = get<Queue>(given);
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_QUEUE_CONTEXT: return answer.one(native(queue->context));
        case CL_QUEUE_DEVICE: return answer.one(queue->device);
        case CL_QUEUE_REFERENCE_COUNT: return answer.one(queue->references);
        case CL_QUEUE_PROPERTIES: return answer.one(queue->properties);
        default: throw Refusal{CL_INVALID_VALUE};
    }
}

inline void flush(cl_command_queue queue) { scheduler().flush(*get<Queue>(queue)); }

inline void finish(cl_command_queue given) {
    const auto queue = get<Queue>(given);
    const std::uint64_t last = queue->last_serial;
    scheduler().flush(*queue);
    scheduler().wait_until([&] { return queue->pending.empty() || queue->pending.front()->serial > last; });
}

template <cl_command_type type>
void enqueue_join(cl_command_queue queue, cl_uint count, const cl_event* waits, cl_event* event) {
    Command(queue, type, {count, waits, event}).enqueue(nullptr);
}

inline cl_event create_user_event(cl_context context, cl_int*) {
    const auto event = std::make_shared<Event>();
    event->context = get<Context>(context);
    return publish(event, event->context);
}

inline void set_user_event_status(cl_event given, cl_int status) {
    const auto event = get<Event>(given);
    require(!event->queue, CL_INVALID_EVENT);
    require(status <= CL_COMPLETE, CL_INVALID_VALUE);
    require(!event->has_ended(), CL_INVALID_OPERATION);
    scheduler().end(*event, status);
}

/// Flushes the events' own queues, and no queue that those wait for.
inline void wait_for_events(cl_uint count, const cl_event* given) {
    require(count != 0 && given != nullptr, CL_INVALID_VALUE);
    std::vector<std::shared_ptr<Event>> events;
    for (cl_uint i = 0; i < count; ++i) {
        events.push_back(use_event(given[i]));
        require(events.back()->context == events.front()->context, CL_INVALID_CONTEXT);
        if (events.back()->queue && !events.back()->is_flushed()) scheduler().flush(*events.back()->queue);
    }
    for (const auto& event : events) scheduler().wait_until([&] { return event->has_ended(); });
    for (const auto& event : events)
        require(event->status == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
}

inline void get_event_info(cl_event given, cl_event_info name, std::size_t room, void* value, std::size_t* needed) {
    const auto event = use_event(given);
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_EVENT_COMMAND_QUEUE: return answer.one(native(event->queue));
        case CL_EVENT_CONTEXT: return answer.one(native(event->context));
        case CL_EVENT_COMMAND_TYPE: return answer.one(event->type);
        case CL_EVENT_REFERENCE_COUNT: return answer.one(event->references);
        case CL_EVENT_COMMAND_EXECUTION_STATUS:
            return answer.one<cl_int>(event->queue && !event->is_flushed() ? CL_QUEUED : event->status);
        default: throw Refusal{CL_INVALID_VALUE};
    }
}

inline void get_profiling_info(cl_event given, cl_profiling_info name, std::size_t room, void* value,
                               std::size_t* needed) {
    const auto event = use_event(given);
    require(event->queue && (event->queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0 && event->status == CL_COMPLETE,
            CL_PROFILING_INFO_NOT_AVAILABLE);
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_PROFILING_COMMAND_QUEUED:
        case CL_PROFILING_COMMAND_SUBMIT: return answer.one(event->queued_at);
        case CL_PROFILING_COMMAND_START: return answer.one(event->started_at);
        case CL_PROFILING_COMMAND_END:
        case CL_PROFILING_COMMAND_COMPLETE: return answer.one(event->ended_at);
        default: throw Refusal{CL_INVALID_VALUE};
    }
}

/// A callback for an earlier status also comes only when the command has ended.
inline void set_event_callback(cl_event given, cl_int wanted, void (*function)(cl_event, cl_int, void*), void* data) {
    const auto event = use_event(given);
    require(function != nullptr && wanted >= CL_COMPLETE && wanted <= CL_SUBMITTED, CL_INVALID_VALUE);
    ++event->references;
    const auto callback = [=] {
        const cl_int status = event->status < 0 ? event->status : wanted;
        {
            const Unlocked unlocked;
            function(given, status, data);
        }
        drop_reference(*event);
    };
    if (event->has_ended()) return scheduler().call_back(callback, event->queue);
    event->callbacks.emplace_back(callback);
}

inline void add_queue_calls() {
    WORST_CASE_CALL(clCreateCommandQueue, create_queue);
    WORST_CASE_CALL(clCreateCommandQueueWithProperties, create_queue_with_properties);
    WORST_CASE_CALL(clGetCommandQueueInfo, get_queue_info);
    WORST_CASE_CALL(clRetainCommandQueue, retain<Queue>);
    WORST_CASE_CALL(clReleaseCommandQueue, release<Queue>);
    WORST_CASE_CALL(clFlush, flush);
    WORST_CASE_CALL(clFinish, finish);
    WORST_CASE_CALL(clEnqueueMarkerWithWaitList, enqueue_join<CL_COMMAND_MARKER>);
    WORST_CASE_CALL(clEnqueueBarrierWithWaitList, enqueue_join<CL_COMMAND_BARRIER>);
    WORST_CASE_CALL(clCreateUserEvent, create_user_event);
    WORST_CASE_CALL(clSetUserEventStatus, set_user_event_status);
    WORST_CASE_CALL(clWaitForEvents, wait_for_events);
    WORST_CASE_CALL(clGetEventInfo, get_event_info);
    WORST_CASE_CALL(clGetEventProfilingInfo, get_profiling_info);
    WORST_CASE_CALL(clSetEventCallback, set_event_callback);
    WORST_CASE_CALL(clRetainEvent, retain<Event>);
    WORST_CASE_CALL(clReleaseEvent, release<Event>);
}

}  // namespace worst_case
