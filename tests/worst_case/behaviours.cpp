// The layer does what it says, so that a suite which passes under it has been put to the test. These use the C calls
// alone, and need WORST_CASE=all=always.
#include <thread>

#include "support/support.hpp"

namespace {

struct UnderLayer {
    const Context context{Platform::of(shared_context().device()).devices()};
    const Queue first = context.make_queue(context.devices()[0]), second = context.make_queue(context.devices()[0]);
    const Buffer<int> buffer{context, {1, 1}};
    cl_command_queue queue = first.native();
    cl_mem memory = buffer.native();
    cl_event gate = clCreateUserEvent(context.native(), nullptr);

    /// Sets one element to 2.
    cl_event fill(cl_command_queue where, std::size_t index, cl_event after = nullptr) const {
        const int two = 2;
        cl_event filled = nullptr;
        REQUIRE(clEnqueueFillBuffer(where, memory, &two, sizeof two, index * sizeof two, sizeof two,
                                    after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr,
                                    &filled) == CL_SUCCESS);
        return filled;
    }

    int read(std::size_t index = 0) const {
        int value = 0;
        clEnqueueReadBuffer(queue, memory, CL_TRUE, index * sizeof value, sizeof value, &value, 0, nullptr, nullptr);
        return value;
    }

    static cl_int status_after_a_while(cl_event event) {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        cl_int status = 0;
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
        return status;
    }

    void open_gate() const { REQUIRE(clSetUserEventStatus(gate, CL_COMPLETE) == CL_SUCCESS); }
};

}  // namespace

TEST_CASE_METHOD(UnderLayer, "a write takes its bytes during the call", "[layer]") {
    int value = 5;
    clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, sizeof value, &value, 1, &gate, nullptr);
    value = 6;
    open_gate();
    CHECK(read() == 5);
}

TEST_CASE_METHOD(UnderLayer, "a blocking write returns before it has run", "[layer]") {
    fill(second.native(), 1, gate);
    clFlush(second.native());
    const int value = 5;
    cl_event written = nullptr;
    clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, sizeof value, &value, 0, nullptr, &written);
    CHECK(status_after_a_while(written) == CL_SUBMITTED);
    open_gate();
    clFinish(second.native());
    CHECK(read() == 5);
}

TEST_CASE_METHOD(UnderLayer, "a read on a blocked queue is copied during the call", "[layer]") {
    fill(queue, 0, gate);
    int value = 0;
    clEnqueueReadBuffer(queue, memory, CL_FALSE, 0, sizeof value, &value, 0, nullptr, nullptr);
    open_gate();
    clFinish(queue);
    CHECK(value == 1);
}

TEST_CASE_METHOD(UnderLayer, "nothing starts before a flush", "[layer]") {
    CHECK(status_after_a_while(fill(queue, 0)) == CL_QUEUED);
    CHECK(read() == 2);
}

TEST_CASE_METHOD(UnderLayer, "a blocked command holds up later ones of other queues, and no earlier one", "[layer]") {
    cl_event earlier = fill(second.native(), 1);
    fill(queue, 0, gate);
    cl_event later = fill(second.native(), 1);
    clFlush(queue);
    CHECK(clWaitForEvents(1, &earlier) == CL_SUCCESS);
    CHECK(status_after_a_while(later) == CL_SUBMITTED);
    open_gate();
    CHECK(clWaitForEvents(1, &later) == CL_SUCCESS);
}

TEST_CASE_METHOD(UnderLayer, "the newest command that is ready runs first", "[layer]") {
    int value = 0;
    fill(queue, 0, gate);
    clEnqueueReadBuffer(second.native(), memory, CL_FALSE, 0, sizeof value, &value, 1, &gate, nullptr);
    for (cl_command_queue each : {queue, second.native()}) clFlush(each);
    open_gate();
    clFinish(second.native());
    CHECK(value == 1);
}

TEST_CASE_METHOD(UnderLayer, "a callback runs inside a call", "[layer]") {
    static std::thread::id runner;
    clSetEventCallback(
        gate, CL_COMPLETE, [](cl_event, cl_int, void*) { runner = std::this_thread::get_id(); }, nullptr);
    open_gate();
    CHECK(runner == std::this_thread::get_id());
}

TEST_CASE_METHOD(UnderLayer, "a mapping is a copy", "[layer]") {
    void* mapped =
        clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_WRITE, 0, sizeof(int), 0, nullptr, nullptr, nullptr);
    *static_cast<int*>(mapped) = 5;
    CHECK(read() == 1);
    clEnqueueUnmapMemObject(queue, memory, mapped, 0, nullptr, nullptr);
    CHECK(read() == 5);
}

TEST_CASE_METHOD(UnderLayer, "of two devices that write to one buffer at once, one loses its data", "[layer]") {
    const Queue elsewhere = context.make_queue(context.devices()[1]);
    const cl_event fills[] = {fill(queue, 0), fill(elsewhere.native(), 1)};
    clWaitForEvents(2, fills);
    CHECK(read(0) + read(1) == 3);
}

// Each of these ends the process. tests.cmake looks for the message.

TEST_CASE_METHOD(UnderLayer, "released_object", "[.]") {
    clReleaseEvent(gate);
    fill(queue, 0, gate);
}

TEST_CASE_METHOD(UnderLayer, "released_queue", "[.]") {
    cl_command_queue own =
        clCreateCommandQueueWithProperties(context.native(), first.device().native(), nullptr, nullptr);
    cl_event filled = fill(own, 0);
    clReleaseCommandQueue(own);
    clWaitForEvents(1, &filled);
}
