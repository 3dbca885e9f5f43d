#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>

#include "clwrap/impl/base/failure.hpp"
#include "clwrap/impl/base/process_state.hpp"
#include "clwrap/impl/runtime/context_code.hpp"
#include "clwrap/impl/runtime/launch_history.hpp"
#include "clwrap/impl/runtime/log.hpp"
#include "clwrap/impl/runtime/observer.hpp"
#include "clwrap/impl/runtime/queue_list.hpp"
#include "clwrap/impl/runtime/user_events/user_events.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

struct BuiltPrograms;
struct ContextMemory;
class DataOrder;

/// Everything that the objects of one context share. They own it, and nothing in here owns it in turn.
///
/// One lock guards whatever its commands touch: the queues and their positions, the order by data, the user events, the
/// arguments of kernels, and dropped memory. It is held while commands are enqueued, which makes the several commands
/// of one call look like one to other threads. It is never held while waiting for the device, while logging, or while a
/// user's callback runs.
class ContextState final : public Counted {
public:
    static constexpr const char* kind = "Context";

    explicit ContextState(const ContextCode& makers_code) : code(makers_code) {}

    const ContextCode code;
    Handle<cl_context> handle;
    List<Device> devices;
    ContextSettings settings;
    const Ref<Log> shared_log = new Log;
    Log& log = *shared_log;
    List<Ref<Observer>> observers;  // The first sees an operation first.
    const Ref<CallbackThreads> callbacks = new CallbackThreads;

    const Ref<ContextMutex> shared_mutex = new ContextMutex;
    std::recursive_mutex& mutex = shared_mutex->mutex;
    /// Set in the child of a `fork`, which has none of the driver's threads, and may have inherited the lock as held.
    const std::atomic<bool>& is_forked_child = process_state().is_forked_child;

    QueueList queue_list;
    LaunchHistory launch_history;
    List<std::string> debug_lines;        // Made under the lock, for the log. The next operation that ends writes them.
    List<Ref<QueueState>> device_queues;  // One for each device.
    std::atomic<bool> has_dropped_memory{false};

    /// A command may wait for something that the host has yet to do, unseen: the user has the handle of a queue, or a
    /// command follows a wrapped event, or polls shared memory. Only expect_unseen_waits() sets it.
    std::atomic<bool> may_wait_unseen{false};

    Ref<UserEvents> user_events;
    Ref<DataOrder> data_order;
    Ref<ContextMemory> memory;
    Ref<BuiltPrograms> built_programs;

    DeviceState& device(std::size_t index = 0) const { return Internals::state(devices[index]); }

    /// Takes the context's lock, except in the child of a `fork`. One thread may take it several times.
    ContextLock lock() const {
        return is_forked_child.load() ? ContextLock(mutex, std::defer_lock) : ContextLock(mutex);
    }

    /// A number that is never 0 and never repeats in this context, unlike the address of a handle.
    std::uint64_t next_serial() noexcept { return last_serial_.fetch_add(1, std::memory_order_relaxed) + 1; }

    static bool is_in_forked_child() noexcept { return process_state().is_forked_child.load(); }

    /// Whether a wait for the device could never end: in the child of a `fork`, and at exit on some drivers.
    static bool must_not_wait() noexcept { return driver_has_ended().load(); }

    void note_build(std::string_view title, std::int64_t start) const {
        for (const Ref<Observer>& observer : observers) observer->built(title, start);
        code.finish_work_at_exit();  // The context may have been made on another thread than the main one.
    }

    /// An in-order queue on the first device, for clwrap's own commands that must never wait behind the user's. Whoever
    /// enqueues there also waits for it, so it is not among queues(). Null, with the driver's `status`, if it cannot be
    /// made.
    QueueState* service(cl_int& status) {
        const ContextLock held = lock();
        status = CL_SUCCESS;
        if (service_) return service_.get();
        const Ref<QueueState> made = new QueueState;
        made->device = &device();
        made->manual_order = true;
        made->profiling = settings.profiling;
        *made->handle.receiver() = driver().CreateCommandQueue(
            handle.get(), device().id, made->profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
        if (status == CL_SUCCESS) service_ = made;
        return service_.get();
    }

    /// The handle of service().
    cl_command_queue service_queue(cl_int& status) {
        return service(status) != nullptr ? service_->handle.get() : nullptr;
    }

    /// Whether the driver might hold up service() together with a queue that waits for the host. clwrap then takes
    /// another way where it has one.
    bool service_may_stall() const {
        return !device().quirks.queues_progress_apart && (may_wait_unseen.load() || user_events->is_in_use());
    }

    /// Where service() may come to stall, keeps the context from getting its first user event. So an answer of
    /// service_may_stall() holds for as long as this is held. It is taken before the context's lock.
    std::unique_lock<std::recursive_mutex> keep_user_events_out() {
        if (device().quirks.queues_progress_apart || user_events->is_in_use() || is_in_forked_child()) return {};
        return std::unique_lock<std::recursive_mutex>(first_user_event_);
    }

    List<Ref<QueueState>> queues() const {
        const ContextLock held = lock();
        return queue_list.all();
    }

    /// See QueueList::default_queue().
    Ref<QueueState> default_queue() const {
        const ContextLock held = lock();
        return queue_list.default_queue();
    }

private:
    std::recursive_mutex first_user_event_;
    std::atomic<std::uint64_t> last_serial_{0};
    Ref<QueueState> service_;
};

inline void destroy(ContextState* context) noexcept { context->code.destroy_context(context); }

/// Null, unless this is the child of a `fork`. There a driver hangs or crashes.
CLWRAP_DETAIL_IMPL inline Failure refusal_in_forked_child() {
    if (!ContextState::is_in_forked_child()) return {};
    return make_error(Error(CL_INVALID_CONTEXT,
                            "the child of a fork() cannot use OpenCL, since the driver's threads stayed "
                            "with its parent; fork before the first Context is made, or exec"));
}

inline void refuse_in_forked_child() {
    if (ContextState::is_in_forked_child()) throw_if(refusal_in_forked_child());
}

/// The context of a native object, which `name` asks it for. It is defined where contexts are made.
inline Ref<ContextState> context_of(InfoSource object, cl_uint name);

/// The error for a driver's `code` after `doing` something on `queue`, which may be null, with the likely cause.
[[noreturn]] CLWRAP_DETAIL_IMPL inline void throw_queue_error(ContextState& context, const QueueState* queue,
                                                              cl_int code, Pieces doing) {
    std::string message = driver_error(code, doing).what();
    const bool may_be_crash = code == CL_OUT_OF_RESOURCES || code == CL_INVALID_COMMAND_QUEUE ||
                              code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST || code == CL_INVALID_EVENT ||
                              code <= -1000;
    std::string kernels;
    const ContextLock lock = context.lock();
    for (const Ref<QueueState>& each : context.queue_list.all()) context.launch_history.list_unfinished(*each, kernels);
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

inline void flush_queue(ContextState& context, const QueueState& queue) {
    const cl_int code = queue.flush();
    if (code != CL_SUCCESS) throw_queue_error(context, &queue, code, {"flushing a queue"});
}

}  // namespace detail
CLWRAP_COMMAND_END
