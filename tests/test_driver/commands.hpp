#pragma once

// How the test driver orders commands. One runs on the calling thread as soon as all that it waits for has ended, or
// with Control::works_only_when_awaited, once the host waits for it.

#include <utility>

#include "objects.hpp"

namespace test_driver {

/// A reference to a buffer, for a command that may run later.
class HeldMemory {
public:
    explicit HeldMemory(cl_mem memory) : memory_(share(memory)) {}
    HeldMemory(const HeldMemory& other) : HeldMemory(other.memory_) {}
    HeldMemory& operator=(const HeldMemory&) = delete;
    ~HeldMemory() { release(memory_); }
    cl_mem operator->() const { return memory_; }

private:
    cl_mem memory_;
};

/// The parameters that all commands have.
struct Request {
    cl_command_queue queue;
    cl_uint wait_count;
    const cl_event* waits;
    cl_event* event;
    cl_bool blocking = CL_FALSE;
    cl_command_type type = CL_COMMAND_READ_BUFFER;
};

inline bool has_ended(cl_event event) { return event->status <= CL_COMPLETE; }

/// Runs a command whose waits have ended, or fails it.
inline void execute(cl_event command) {
    cl_command_queue queue = command->queue;
    const bool fails = command->doomed || queue->broken;
    if (!fails) command->work();
    command->work = nullptr;
    command->status = fails ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
    queue->broken = fails && control().failure_ends_queue;
    queue->pending.erase(command);
    if (queue->blocker == command) queue->blocker = nullptr;
    for (cl_event wait : std::exchange(command->waits, {})) release(wait);
}

/// Runs what the end of `event` sets free, and then the callbacks. Takes over a reference.
inline void announce_end(cl_event event) {
    std::vector<cl_event> ended{event};
    for (std::size_t i = 0; i < ended.size(); ++i) {
        for (const auto& [command, listed] : std::exchange(ended[i]->dependants, {})) {
            command->doomed = command->doomed || (listed && ended[i]->status < 0);
            if (--command->outstanding != 0 || !command->wanted) continue;
            execute(command);
            ended.push_back(command);
        }
    }
    for (cl_event each : ended) {
        for (const auto& [function, data] : std::exchange(each->callbacks, {})) function(each, each->status, data);
        release(each);
    }
}

/// Runs `event` and all that it needs, as far as user events allow.
inline void work_towards(cl_event event) {
    std::vector<cl_event> needed{share(event)};
    while (!needed.empty()) {
        cl_event next = needed.back();
        needed.pop_back();
        if (!has_ended(next) && !std::exchange(next->wanted, true)) {
            for (cl_event wait : next->waits) needed.push_back(share(wait));
            if (next->outstanding == 0) {
                execute(next);
                announce_end(next);
            }
        }
        release(next);
    }
}

/// The driver has one thread, so a wait that a user event holds up could never end. It is refused instead.
inline cl_int wait_for(cl_event event) {
    if (!has_ended(event)) ++control().host_waits;
    work_towards(event);
    if (!has_ended(event)) return CL_INVALID_OPERATION;
    return event->status < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

inline cl_int finish(cl_command_queue queue) {
    while (!queue->pending.empty()) {
        cl_event command = share(*queue->pending.begin());
        const cl_int code = wait_for(command);
        release(command);
        if (code == CL_INVALID_OPERATION) return code;
    }
    return CL_SUCCESS;
}

inline cl_event make_event(const Request& request) {
    auto* const event = make_in<_cl_event>(request.queue->context);
    event->queue = share(request.queue);
    event->type = request.type;
    if (request.event != nullptr) ++control().events_made;
    return event;
}

/// Enqueues a command that cannot run yet. It holds a reference to itself until it has ended.
inline cl_int defer(const Request& request, std::function<void()> work) {
    cl_command_queue queue = request.queue;
    cl_event command = make_event(request);
    command->status = CL_QUEUED;
    command->wanted = false;
    command->work = std::move(work);
    const auto follow = [&](cl_event earlier, bool listed) {
        command->doomed = command->doomed || earlier->status < 0;
        if (has_ended(earlier)) return;
        command->waits.push_back(share(earlier));
        earlier->dependants.emplace_back(command, listed);
        ++command->outstanding;
    };
    for (cl_uint i = 0; i < request.wait_count; ++i)
        follow(request.waits[i], request.waits[i]->queue != queue || !control().ignores_failures_in_own_queue);
    if (queue->blocker != nullptr) follow(queue->blocker, false);
    const bool joins = request.type == CL_COMMAND_MARKER || request.type == CL_COMMAND_BARRIER;
    if (queue->out_of_order() && joins && request.wait_count == 0) {
        for (cl_event earlier : queue->pending) follow(earlier, false);
    }
    if (!queue->out_of_order() || request.type == CL_COMMAND_BARRIER) queue->blocker = command;
    queue->pending.insert(command);

    share(command);
    if (!control().works_only_when_awaited) work_towards(command);
    const cl_int code = request.blocking == CL_TRUE ? wait_for(command) : CL_SUCCESS;
    if (request.event != nullptr && code == CL_SUCCESS) *request.event = share(command);
    release(command);
    return code;
}

/// Enqueues `work`. If that can run at once and needs no event, nothing is allocated.
template <class Work>
cl_int submit(const Request& request, Work work) {
    control().wait_list_entries += static_cast<long>(request.wait_count);
    const bool unhindered = std::all_of(request.waits, request.waits + request.wait_count,
                                        [](cl_event event) { return event->status == CL_COMPLETE; });
    if (!unhindered || !request.queue->pending.empty() || request.queue->broken || control().works_only_when_awaited)
        return defer(request, std::move(work));
    work();
    if (request.event != nullptr) *request.event = make_event(request);
    return CL_SUCCESS;
}

}  // namespace test_driver
