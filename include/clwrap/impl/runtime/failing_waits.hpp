#pragma once

#include <atomic>
#include <vector>

#include "clwrap/impl/runtime/queue_state.hpp"
#include "clwrap/impl/runtime/service_queue.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// When a user event fails under an ordinary wait list, some drivers end the process or run the command all the same.
// These are the lists that they get instead.

/// A queue on the device of `queue`, timed as that is.
inline ServiceQueue queue_beside(cl_context context, const QueueState& queue) {
    ServiceQueue side;
    check(side.open(context, queue.device->id, queue.profiling), "waiting for a user event");
    return side;
}

/// A flushed marker on `queue` that waits for `event`, if that is not null.
inline Handle<cl_event> mark_after(cl_command_queue queue, cl_event event) {
    Handle<cl_event> marker;
    cl_int code = driver().EnqueueMarkerWithWaitList(queue, event != nullptr ? 1 : 0,
                                                     event != nullptr ? &event : nullptr, marker.receiver());
    if (code == CL_SUCCESS) code = driver().Flush(queue);
    check(code, "waiting for a user event");
    return marker;
}

/// Gives each of `gates` an echo, an event that every command behind it has on its wait list, on the drivers that need
/// one. The caller holds the gate mutex.
inline void make_echoes(cl_context context, const QueueState& queue, const std::vector<EventRef>& gates) {
    for (const EventRef& gate : gates) {
        if (gate->echo) continue;
        // PoCL takes a failed event off a command's list, and unlocks the command before failing it. If the rest of the
        // list ends just then, the command is run as well. With two that fail, one is always still on the list.
        if (queue.device->is_pocl())
            gate->echo = mark_after(queue_beside(context, queue).handle.get(), gate->handle.get());
        // These run a command unless the gate itself is on its list.
        if (queue.device->is_oclgrind() || queue.device->is_rusticl()) gate->echo = retained(gate->handle.get());
    }
}

inline void add_echoes(std::vector<cl_event>& waits, const std::vector<EventRef>& gates) {
    for (const EventRef& gate : gates) {
        if (gate->echo) waits.push_back(gate->echo.get());
    }
}

/// A user event that is completed with the last of some others, or fails with the first.
struct Verdict final : Counted {
    Handle<cl_event> event;
    std::atomic<std::ptrdiff_t> outstanding{0};

    static void CL_CALLBACK count(cl_event gate, cl_int /*status*/, void* self) noexcept {
        auto* const verdict = static_cast<Verdict*>(self);
        const cl_int status = status_of(gate);
        if (status < 0 ? verdict->outstanding.exchange(0) > 0 : verdict->outstanding.fetch_sub(1) == 1)
            driver().SetUserEventStatus(verdict->event.get(), status);
        verdict->release();
    }
};

/// The way of a gated command on Intel's CPU runtime.
///
/// That frees a command once for each event on its list that fails, and any failure corrupts an out-of-order queue. But
/// it passes no failure along an in-order queue. So the command runs on a side queue, where only a Verdict can fail it,
/// and markers that cannot fail keep its place in its own queue.
class Detour final : public Counted {
public:
    Detour(cl_context context, const QueueState& queue, const std::vector<cl_event>& waits)
        : own_(queue.handle.get()), side_(queue_beside(context, queue)) {
        for (cl_event event : waits) mark_after(side_.handle.get(), event);
        waited_ = mark_after(side_.handle.get(), nullptr);
    }

    /// Ends after the command's wait list, and cannot fail.
    cl_event waited() const noexcept { return waited_.get(); }

    /// Returns the queue for the command's steps, which wait for verdict() alone.
    cl_command_queue leave(cl_context context, const std::vector<EventRef>& gates) {
        mark_after(side_.handle.get(), mark_after(own_, waited()).get());
        verdict_->outstanding = static_cast<std::ptrdiff_t>(gates.size());
        cl_int code = CL_SUCCESS;
        *verdict_->event.receiver() = driver().CreateUserEvent(context, &code);
        for (std::size_t i = 0; i < gates.size() && code == CL_SUCCESS; ++i) {
            verdict_->acquire();
            code = driver().SetEventCallback(gates[i]->handle.get(), CL_COMPLETE, Verdict::count, verdict_.get());
            if (code != CL_SUCCESS) verdict_->release();
        }
        check(code, "waiting for a user event");
        return side_.handle.get();
    }
    cl_event verdict() const noexcept { return verdict_->event.get(); }

    /// Makes the command's own queue wait for the steps so far.
    void rejoin() const { mark_after(own_, mark_after(side_.handle.get(), nullptr).get()); }

private:
    cl_command_queue own_;
    ServiceQueue side_;
    Handle<cl_event> waited_;
    Ref<Verdict> verdict_ = new Verdict;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
