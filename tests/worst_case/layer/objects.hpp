#pragma once

// The objects that the scheduler works with.

#include <cstdint>
#include <functional>
#include <list>
#include <map>

#include "handles.hpp"

namespace worst_case {

using Bytes = std::vector<char>;

struct Device : Object {
    using Native = cl_device_id;
    static constexpr const char* name = "device";
    static constexpr cl_int invalid = CL_INVALID_DEVICE;
};

struct Context : Object {
    using Native = cl_context;
    static constexpr const char* name = "context";
    static constexpr cl_int invalid = CL_INVALID_CONTEXT;

    std::vector<cl_device_id> devices;
    std::vector<cl_context_properties> properties;
};

/// The bytes of a buffer and of all its sub-buffers, as the device sees them.
struct Allocation {
    std::shared_ptr<char> bytes;
    std::size_t size = 0;
};

struct Event;

struct Queue : Object {
    using Native = cl_command_queue;
    static constexpr const char* name = "queue";
    static constexpr cl_int invalid = CL_INVALID_COMMAND_QUEUE;
    void on_last_release() override;

    std::shared_ptr<Context> context;
    cl_device_id device = nullptr;
    cl_command_queue_properties properties = 0;
    const bool needs_flush = happens(Behaviour::needs_flush);
    const bool shares_hardware = happens(Behaviour::shared_queues);  // With all such queues of its device.
    const bool keeps_order = happens(Behaviour::no_overtaking);

    std::list<std::shared_ptr<Event>> pending;
    std::deque<std::shared_ptr<Event>> with_wait_list;  // If it shares hardware: the commands that may be blocked.
    std::weak_ptr<Event> last_barrier;
    std::uint64_t last_serial = 0, flushed_serial = 0;

    bool is_in_order() const { return (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0; }
};

/// A command or a user event. It has a handle only if the caller has asked for one.
struct Event : Object {
    using Native = cl_event;
    static constexpr const char* name = "event";
    static constexpr cl_int invalid = CL_INVALID_EVENT;

    std::shared_ptr<Context> context;
    std::shared_ptr<Queue> queue;  // Null for a user event.
    const char* call = current_call;
    cl_command_type type = CL_COMMAND_USER;
    cl_int status = CL_SUBMITTED;
    std::uint64_t serial = 0;  // Counts the commands of all queues.
    cl_ulong queued_at = 0, started_at = 0, ended_at = 0;

    std::vector<std::shared_ptr<Event>> waits;
    std::weak_ptr<Event> barrier;
    bool follows_whole_queue = false;

    std::function<void()> work;
    std::vector<std::shared_ptr<Allocation>> uses;
    std::map<Allocation*, Bytes> device_copies;  // What its device had fetched before another one changed it.
    std::vector<std::function<void()>> callbacks;

    bool has_ended() const { return status <= CL_COMPLETE; }
    bool is_flushed() const { return serial <= queue->flushed_serial; }
};

/// get(), for a use in which a driver may follow the event's pointer to its queue.
inline std::shared_ptr<Event> use_event(cl_event given) {
    std::shared_ptr<Event> event = get<Event>(given);
    if (event->queue && event->queue->references == 0 && happens(Behaviour::released_queues))
        fail_run(std::string(current_call) + " uses the event of a " + event->call + " whose queue has been released");
    return event;
}

}  // namespace worst_case
