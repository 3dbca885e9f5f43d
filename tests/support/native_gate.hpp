#pragma once

#include "support/support.hpp"

/// Holds up a queue with a user event that clwrap knows nothing of, until it is opened or goes.
class NativeGate {
public:
    NativeGate(const Context& context, const Queue& queue) : event_(clCreateUserEvent(context.native(), nullptr)) {
        REQUIRE(clEnqueueBarrierWithWaitList(queue.native(), 1, &event_, nullptr) == CL_SUCCESS);
    }
    NativeGate(const NativeGate&) = delete;
    NativeGate& operator=(const NativeGate&) = delete;
    ~NativeGate() { open(); }

    void open() {
        if (event_ == nullptr) return;
        clSetUserEventStatus(event_, CL_COMPLETE);
        clReleaseEvent(std::exchange(event_, nullptr));
    }

private:
    cl_event event_;
};

/// Oclgrind spins in a flush behind such an event, and the checker waits for each command.
#define SKIP_UNLESS_QUEUES_CAN_BE_HELD() \
    SKIP_UNLESS(!running_on("Oclgrind") && !under_checker(), "a queue cannot be held by a native user event here")
