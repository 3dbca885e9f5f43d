#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/base/failure.hpp"
#include "clwrap/impl/base/process_state.hpp"
#include "clwrap/impl/runtime/context_code.hpp"
#include "clwrap/impl/runtime/launch_history.hpp"
#include "clwrap/impl/runtime/log.hpp"
#include "clwrap/impl/runtime/observer.hpp"
#include "clwrap/impl/runtime/user_events/user_events.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

struct BuiltPrograms;
struct ContextMemory;
class DataOrder;
struct KernelTools;

/// Everything that the objects of one context share. They own it, and nothing in here owns it in turn.
class ContextState final : public Counted {
public:
    static constexpr const char* kind = "Context";

    explicit ContextState(const ContextCode& makers_code) : code(makers_code) {}

    const ContextCode code;
    Handle<cl_context> handle;
    std::vector<Device> devices;
    ContextSettings settings;
    const Ref<Log> shared_log = new Log;
    Log& log = *shared_log;
    List<Ref<Observer>> observers;  // The first sees an operation first.
    LaunchHistory launch_history;
    const Ref<CallbackState> callbacks = new CallbackState;
    const KernelTools* kernel_tools = nullptr;

    List<Ref<QueueState>> device_queues;  // One for each device.
    std::atomic<QueueState*> default_queue{nullptr};
    /// Every launch must be an Operation with an event: it is observed, or a user event may fail it; see Quirks.
    std::atomic<bool> launches_need_events{false};
    std::atomic<bool> has_retired_memory{false};
    /// A command may wait for something that the host has yet to do, unseen: it follows a wrapped event, or polls
    /// shared memory.
    std::atomic<bool> may_wait_unseen{false};
    /// Held while a kernel whose handle the user has is launched, since several Kernels may wrap that handle.
    std::mutex exposed_kernel_mutex;

    std::atomic<std::uint64_t> ordered_queues{0};  // How many it has ever had without manual order.
    Ref<UserEvents> user_events;
    Ref<DataOrder> data_order;
    Ref<ContextMemory> memory;
    Ref<BuiltPrograms> built_programs;

    DeviceState& device(std::size_t index = 0) const { return Internals::state(devices[index]); }

    /// A number that is never 0 and never repeats in this context, unlike the address of a handle.
    std::uint64_t next_serial() noexcept { return last_serial_.fetch_add(1, std::memory_order_relaxed) + 1; }

    /// Whether this is the child of a `fork`, which has none of the driver's threads.
    static bool is_in_forked_child() noexcept { return process_state().is_forked_child.load(); }

    /// Whether a wait for the device could never end here.
    bool must_not_wait() const noexcept { return callbacks->is_inside() || driver_has_ended().load(); }

    void note_build(std::string_view title, std::int64_t start) const {
        for (const Ref<Observer>& observer : observers) observer->built(title, start);
        code.finish_work_at_exit();  // The context may have been made on another thread than the main one.
    }

    /// An in-order queue on the first device, for clwrap's own commands that must never wait behind the user's.
    /// Null, with the driver's `status`, if it cannot be made.
    cl_command_queue service_queue(cl_int& status) {
        const std::lock_guard<std::mutex> lock(mutex_);
        status = CL_SUCCESS;
        if (!service_queue_)
            *service_queue_.receiver() = driver().CreateCommandQueue(handle.get(), device().id, 0, &status);
        return service_queue_.get();
    }

    /// Adds a queue, and drops those that no user holds and whose work has ended.
    void add_queue(const Ref<QueueState>& queue) {
        const std::lock_guard<std::mutex> lock(mutex_);
        queues_.erase_if(poll_unused_queue);
        queue->number = ++queues_made_;
        queue->untracked = queue->manual_order;
        if (!queue->manual_order) {
            // Launches are recorded from here on, so that the new queue need wait for no more than it touches.
            ++ordered_queues;
            for (const Ref<QueueState>& earlier : queues_) earlier->untracked = earlier->manual_order;
        }
        queues_.push_back(queue);
    }

    Ref<QueueState> find_queue(cl_command_queue native) {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (const Ref<QueueState>& queue : queues_) {
            if (queue->handle.get() != native) continue;
            queue->retirement_marker = {};
            return queue;
        }
        return {};
    }

    List<Ref<QueueState>> queues() {
        const std::lock_guard<std::mutex> lock(mutex_);
        return queues_;
    }

    /// Commands that name no queue go to `queue` from now on. Earlier ones are kept, since other threads may be using
    /// them.
    void set_default_queue(const Ref<QueueState>& queue) {
        const std::lock_guard<std::mutex> lock(mutex_);
        default_queues_.erase_if([&](const Ref<QueueState>& earlier) { return earlier.get() == queue.get(); });
        default_queues_.push_back(queue);
        default_queue = queue.get();
    }

private:
    /// Whether no user holds `queue` and its work has ended. To find that out it may enqueue a marker, for a later call
    /// to look at.
    static bool poll_unused_queue(const Ref<QueueState>& queue) {
        if (!queue->has_one_owner() || queue->blocked.load()) return false;
        if (!queue->may_be_busy()) return true;
        if (!queue->retirement_marker) queue->retirement_marker = queue->mark();
        return queue->retirement_marker && status_of(queue->retirement_marker->handle.get()) <= CL_COMPLETE;
    }

    std::atomic<std::uint64_t> last_serial_{0};
    std::mutex mutex_;  // Guards what follows.
    Handle<cl_command_queue> service_queue_;
    List<Ref<QueueState>> queues_, default_queues_;
    std::uint64_t queues_made_ = 0;
};

inline void destroy(ContextState* context) noexcept { context->code.destroy_context(context); }

/// Null, unless this is the child of a `fork`. There a driver hangs or crashes.
inline Failure refusal_in_forked_child() {
    if (!ContextState::is_in_forked_child()) return {};
    return make_error(Error(CL_INVALID_CONTEXT,
                            "the child of a fork() cannot use OpenCL, since the driver's threads stayed "
                            "with its parent; fork before the first Context is made, or exec"));
}

/// Throws where a call that waits for the device would hang.
inline void require_waiting_possible(ContextState& context) {
    throw_if(refusal_in_forked_child());
    if (!context.callbacks->is_inside()) return;
    const char* const message = "a callback cannot wait for the device, since it runs on a thread that the driver "
                                "needs; use a command that does not block, or leave the wait to another thread";
    // Nobody sees what a callback throws.
    if (!context.callbacks->has_refused_wait.exchange(true)) context.log.alert({message});
    throw_error(CL_INVALID_OPERATION, {message});
}

/// The context of a native object, which `name` asks it for. It is defined where contexts are made.
inline Ref<ContextState> context_of(InfoSource object, cl_uint name);

/// The error for a driver's `code` after `doing` something on `queue`, which may be null, with the likely cause.
[[noreturn]] inline void throw_queue_error(ContextState& context, const QueueState* queue, cl_int code, Pieces doing) {
    std::string message = driver_error(code, doing).what();
    const bool may_be_crash = code == CL_OUT_OF_RESOURCES || code == CL_INVALID_COMMAND_QUEUE ||
                              code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || code == CL_INVALID_EVENT ||
                              code <= -1000;
    std::string kernels;
    for (const Ref<QueueState>& each : context.queues()) context.launch_history.list_unfinished(*each, kernels);
    if ((may_be_crash || code == CL_INVALID_OPERATION) && queue != nullptr && queue->has_failed.load()) {
        message += "; a user event has failed on this queue before, after which a driver may end the queue for good: "
                   "go on with one from make_queue(), or with a new Context";
    }
    if (may_be_crash && !kernels.empty()) {
        append(message, {"; a kernel may have crashed the device. Launched since the last good wait: ", kernels,
                         ". Run with CLWRAP_CHECK=all to find the fault"});
    }
    throw_or_abort(Error(code, message));
}

}  // namespace detail
CLWRAP_IMPL_END
