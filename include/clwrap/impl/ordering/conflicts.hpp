#pragma once

#include <chrono>
#include <cstddef>
#include <thread>

#include "clwrap/impl/ordering/data_order.hpp"
#include "clwrap/impl/runtime/steps.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// An earlier command that a new one has to follow.
struct Conflict {
    Ref<RecordedAccess> earlier;
    const TableAccess* access;  // The new command's.
};

/// The commands that one with `accesses` has to follow, less those that their queue runs before another of them.
/// `queue` is null for the host itself. The caller holds the context's lock.
inline List<Conflict> find_conflicts(const ContextState& context, const Accesses& accesses, const QueueState* queue,
                                     AccessTable::Own own) {
    for (RunningCall* call : context.data_order->running_calls) {
        if (call->counts_as_enqueued() && DataOrder::conflict(call->accesses, accesses))
            record_as_enqueued(context, *call);
    }
    List<Conflict> conflicts;
    for (const TableAccess& each : accesses) {
        each.table->find_conflicts(each.access, queue, own, [&](RecordedAccess& earlier) {
            // Only the last few are compared, which bounds the cost. One wait too many does no harm.
            constexpr std::size_t compared = 8;
            for (std::size_t i = conflicts.size(); i-- > 0 && i + compared >= conflicts.size();) {
                const RecordedAccess& other = *conflicts[i].earlier;
                if (other.queue.get() != earlier.queue.get()) continue;
                if (earlier.list->out_of_order && other.position != earlier.position) continue;
                if (other.position < earlier.position) conflicts[i] = {&earlier, &each};
                return;
            }
            conflicts.push_back({&earlier, &each});
        });
    }
    return conflicts;
}

/// What stands for the end of a command that is not over: its own event, or else the first mark after it. It has no
/// event if that mark has failed, as every marker does on some drivers once a user event has.
inline Wait wait_for_entry(ContextState& context, const RecordedAccess& earlier) {
    QueueState& queue = *earlier.queue->queue;
    Wait wait{earlier.event, earlier.blocker, &queue};
    if (!earlier.has_event()) {
        const bool is_blocked = context.user_events->blocks(queue);
        wait = {(is_blocked ? queue.progress->mark_from(earlier.position) : queue.mark(earlier.position)).event,
                {},
                &queue};
        if (!wait.event) throw_queue_error(context, &queue, CL_OUT_OF_RESOURCES, {"enqueueing a marker"});
    }
    if (queue.has_failed.load() && status_of(wait.event->handle.get()) < 0) wait.event = {};
    return wait;
}

/// Gives up `lock` until the commands of `conflicts` have ended. Throws if one fails.
inline void await_conflicts(ContextState& context, ContextLock& lock, const List<Conflict>& conflicts) {
    for (const Conflict& conflict : conflicts) {
        RecordedAccess& earlier = *conflict.earlier;
        if (earlier.is_over()) continue;
        const std::uint64_t position = earlier.position;
        const Wait wait = wait_for_entry(context, earlier);
        lock.unlock();
        cl_int code = context.user_events->wait(wait.blocker);
        const bool is_user_events_failure = code != CL_SUCCESS;
        if (code == CL_SUCCESS && wait.event) code = wait.queue->flush();
        if (code == CL_SUCCESS && wait.event)
            code = wait_for(wait.event->handle.get(), context.settings.sleeping_waits);
        if (is_user_events_failure) throw_after_failed_event(code);
        if (code != CL_SUCCESS)
            throw_queue_error(context, wait.queue.get(), code, {"waiting for an earlier command on the same bytes"});
        lock = context.user_events->lock();
        if (wait.event && !wait.queue->out_of_order) earlier.queue->note_passed(position);
        if (earlier.position == position) earlier.is_obsolete = true;
    }
}

/// What a wait for the host's memory does about a command that a user event holds up.
enum class Blocked { await, await_others, skip };

/// Gives up `lock` while `earlier` is blocked, and throws if that takes long and this thread has made one of its user
/// events. That thread is most likely to end it after the call, which the user does not expect to wait.
CLWRAP_DETAIL_IMPL inline void refuse_own_user_event(ContextState& context, ContextLock& lock,
                                                     const RecordedAccess& earlier) {
    const Ref<Blocker> blocker = earlier.blocker;
    lock.unlock();
    Deadline(std::chrono::seconds(10)).poll([&] { return context.user_events->status(blocker) <= CL_COMPLETE; });
    lock.lock();
    for (const Ref<Blocker>& each : open_user_events(blocker)) {
        if (each->maker != std::this_thread::get_id()) continue;
        throw_error(CL_INVALID_OPERATION,
                    {"an asynchronous write has waited 10 s for a read into the same host memory, which a user event "
                     "holds up. '",
                     context.device().name,
                     "' may take the bytes of a write during its call, so end the event first, or "
                     "write from a callback of the read"});
    }
}

/// Gives up `lock` for as long as a command conflicts with `access` to the host's memory. See await_host_memory().
/// Returns whether it has given it up.
inline bool await_host_access(ContextState& context, ContextLock& lock, const HostUse& use, const QueueState* queue,
                              Blocked blocked = Blocked::await) {
    TableAccess access = context.data_order->access_of(use);
    const Accesses accesses(&access, 1);
    for (bool has_waited = false;; has_waited = true) {
        if (RunningCall* const call = context.data_order->call_on_same_bytes(accesses, queue)) {
            wait_for_call(context, lock, call);
            continue;
        }
        List<Conflict> conflicts = find_conflicts(context, accesses, queue, AccessTable::Own::always);
        conflicts.erase_if(
            [&](const Conflict& each) { return blocked == Blocked::skip && each.earlier->is_blocked(); });
        for (const Conflict& each : conflicts) {
            if (blocked == Blocked::await_others && each.earlier->is_blocked())
                refuse_own_user_event(context, lock, *each.earlier);
        }
        if (conflicts.empty()) return has_waited;
        await_conflicts(context, lock, conflicts);
    }
}

/// What ContextCode::await_host_memory does.
inline void await_commands_on_host_memory(ContextState& context, const HostUse& use, const QueueState* queue) {
    if (is_empty(use.region) || context.must_not_wait()) return;
    ContextLock lock = context.user_events->lock();
    await_host_access(context, lock, use, queue);
}

}  // namespace detail
CLWRAP_COMMAND_END
