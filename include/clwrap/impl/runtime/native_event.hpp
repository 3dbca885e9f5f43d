#pragma once

#include <chrono>
#include <cstdint>
#include <thread>

#include "clwrap/detail/function_ref.hpp"
#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/base/environment.hpp"
#include "clwrap/impl/device/device_state.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// One of the driver's events, under shared ownership.
struct NativeEvent final : Counted {
    Handle<cl_event> handle;
};
using EventRef = Ref<NativeEvent>;

/// CL_QUEUED down to CL_COMPLETE, or the negative code of a failed command or query.
inline cl_int status_of(cl_event event) noexcept {
    cl_int status = CL_COMPLETE;
    const cl_int code =
        driver().GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return code == CL_SUCCESS ? status : code;
}

/// Sleeps between two looks at something that cannot be waited for. Pauses are short at first, so that short commands
/// are not held up, and the longest bounds the delay.
class Pauses {
public:
    void sleep() noexcept {
#ifdef _WIN32
        // The shortest sleep there lasts 15.6 ms, so a wait that has not yet lasted as long only yields.
        if (host_time() - start_ < 16'000'000) return std::this_thread::yield();
#endif
        std::this_thread::sleep_for(std::chrono::microseconds(next_));
        next_ = next_ < 250 ? next_ * 2 : 500;
    }

private:
    int next_ = 10;
#ifdef _WIN32
    std::int64_t start_ = host_time();
#endif
};

/// The end of a wait with a time limit.
class Deadline {
public:
    explicit Deadline(std::chrono::duration<double> limit) noexcept : seconds_(limit.count()) {}

    /// Asks `is_done` until it says yes or the time is up, and at least once. Returns its last answer.
    bool poll(FunctionRef<bool()> is_done) const {
        for (Pauses pauses; !is_done(); pauses.sleep()) {
            if (!(static_cast<double>(host_time() - start_) * 1e-9 < seconds_)) return false;
        }
        return true;
    }

private:
    std::int64_t start_ = host_time();
    double seconds_;
};

/// Waits, and returns CL_SUCCESS or why the command failed. A sleeping wait needs the event's queue flushed.
inline cl_int wait_for(cl_event event, bool sleeping) noexcept {
    for (Pauses pauses; sleeping && status_of(event) > CL_COMPLETE;) pauses.sleep();
    // Also after polling, which does not synchronise memory.
    const cl_int code = driver().WaitForEvents(1, &event);
    if (code != CL_SUCCESS && code != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return code;
    // Asked even after success, which NVIDIA reports for a failed user event.
    const cl_int status = status_of(event);
    return status < 0 ? status : code;
}

/// The start and end of a command on its device's clock, and when it was enqueued.
struct Timestamps {
    cl_ulong queued = 0, start = 0, end = 0;

    /// In nanoseconds, whatever the device counts in.
    cl_int read(const DeviceState& device, cl_event first, cl_event last) noexcept {
        cl_int code =
            driver().GetEventProfilingInfo(first, CL_PROFILING_COMMAND_QUEUED, sizeof queued, &queued, nullptr);
        if (code == CL_SUCCESS)
            code = driver().GetEventProfilingInfo(first, CL_PROFILING_COMMAND_START, sizeof start, &start, nullptr);
        if (code == CL_SUCCESS)
            code = driver().GetEventProfilingInfo(last, CL_PROFILING_COMMAND_END, sizeof end, &end, nullptr);
        if (device.quirks.timestamps_count_ticks) {
            for (cl_ulong* time : {&queued, &start, &end}) *time = *time * 125 / 3;
        }
        return code;
    }
    std::int64_t duration() const noexcept { return end > start ? static_cast<std::int64_t>(end - start) : 0; }
};

}  // namespace detail
CLWRAP_COMMAND_END
