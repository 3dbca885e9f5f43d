#pragma once

#include <cstddef>
#include <cstdint>
#include <thread>

#include "clwrap/impl/ordering/launch_events.hpp"
#include "clwrap/impl/ordering/memory_object.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// One access of a command, with the table that it belongs in.
struct TableAccess {
    AccessTable* table;
    DataAccess access;
    const MemoryUse* use;       // Null for the host's memory.
    Ref<RecordedAccess> entry;  // Once the command has one.
};

using Accesses = span<TableAccess>;

/// A call whose command is under way without the context's lock, and so has no position yet: a blocking transfer, or
/// another library's commands. A call on the same bytes waits on the host until it has returned.
struct RunningCall {
    const Operation& operation;
    Accesses accesses;
    std::thread::id thread{};
    std::uint64_t serial = 0;  // 0 until it runs.
    bool is_given_up = false;  // Another thread has stopped waiting for it; see wait_for_call().

    QueueState& queue() const noexcept { return *operation.queue; }
    bool lends_queue() const noexcept { return operation.kind == Operation::Kind::native; }
    /// Whether it makes one blocking call of the driver's, which may be far behind.
    bool is_one_call() const noexcept { return operation.blocking == Operation::Blocking::one_call; }
    /// Whether a command of this thread follows what the call has enqueued so far, and does not wait for it to return.
    bool counts_as_enqueued() const noexcept { return is_given_up || thread == std::this_thread::get_id(); }
};

/// What a context keeps for order by data, beside the table of each memory object. Its lock guards all of it.
class DataOrder final : public Counted {
public:
    AccessTable host_memory;
    List<RunningCall*> running_calls;
    std::size_t waiting_calls = 0;  // Those that wait for a running one.
    bool has_kept_call_waiting = false;
    std::uint64_t commands_recorded = 0;

    TableAccess access_of(const HostUse& use) noexcept {
        return {&host_memory, {use.region, use.region, use.writes}, nullptr, {}};
    }

    TableAccess access_of(const MemoryUse& use) noexcept {
        const MemoryObject& memory = *use.memory;
        const ContextState& context = *memory.context;
        const Quirks& quirks = context.device().quirks;
        const MemoryRegion whole{0, memory.bytes};
        DataAccess access{use.region, use.region, use.writes};
        if (context.devices.size() > 1 && !quirks.devices_share_one_copy) {
            access.region = access.reach = whole;
        } else if (!quirks.sub_buffers_are_independent) {
            access.reach = use.handle_bytes != 0 ? MemoryRegion{use.handle_offset, use.handle_bytes} : whole;
        }
        TableAccess made{&memory.activity->table, access, &use, {}};
        if (memory.host_address == nullptr) return made;
        made.table = &host_memory;
        made.access.region.offset += address_of(memory.host_address);
        made.access.reach.offset += address_of(memory.host_address);
        return made;
    }

    /// A running call that touches the same bytes as `accesses`, where one of the two writes; null if there is none.
    RunningCall* call_on_same_bytes(const Accesses& accesses, const QueueState* queue) const noexcept {
        for (RunningCall* call : running_calls) {
            const bool is_ordered = !call->queue().manual_order && (queue == nullptr || !queue->manual_order);
            if ((is_ordered || &call->queue() == queue) && !call->counts_as_enqueued() &&
                conflict(call->accesses, accesses))
                return call;
        }
        return nullptr;
    }

    static bool conflict(const Accesses& first, const Accesses& second) noexcept {
        for (const TableAccess& a : first) {
            for (const TableAccess& b : second) {
                if (a.table == b.table && (a.access.writes || b.access.writes) &&
                    regions_overlap(a.access.reach, b.access.reach))
                    return true;
            }
        }
        return false;
    }
};

/// Gives each access of a command on `queue` an entry of its own. `blocker` is the command's.
inline void take_entries(DataOrder& order, const Accesses& accesses, const QueueState& queue,
                         const Ref<Blocker>& blocker) {
    const std::uint64_t command = ++order.commands_recorded;
    for (TableAccess& each : accesses) each.entry = each.table->entry_for(each.access, queue, blocker, command);
}

/// Gives the entries of a command that has been enqueued its position, and its event if it has one.
inline void record_command(const Accesses& accesses, std::uint64_t position, const EventRef& event,
                           const Ref<Blocker>& blocker) noexcept {
    for (TableAccess& each : accesses) {
        RecordedAccess& entry = *each.entry;
        if (entry.list == nullptr) continue;
        if (!is_same_region(entry.access.region, each.access.region)) ++entry.region_changes;
        entry.access = each.access;
        entry.position = entry.event_position = position;
        entry.event = blocker || !entry.list->manual_order ? event : EventRef();
        entry.blocker = blocker;
        entry.is_obsolete = false;
        entry.list->newest = &entry;
        if (each.use == nullptr || each.use->repeated == nullptr) continue;
        *each.use->repeated = {each.entry, entry.region_changes};
        entry.repeatable_in = entry.list->period;
    }
}

/// Records a running call as a command that ends with all that its queue has got so far.
CLWRAP_DETAIL_IMPL inline void record_as_enqueued(const ContextState& context, RunningCall& call) {
    const Ref<Blocker> blocker = context.user_events->blocker_of(call.queue());
    const EventRef marker = blocker ? context.user_events->mark(call.queue()) : EventRef();
    take_entries(*context.data_order, call.accesses, call.queue(), blocker);
    record_command(call.accesses, call.queue().progress->advance(), marker, blocker);
}

/// Gives up `lock` until `call` has returned.
///
/// Some calls may be waiting for this very thread: one that blocks in the driver, behind an event that clwrap cannot
/// see; a function of run_native() on a queue that may be blocked; and any such function, if this thread is in one too.
/// Nothing tells whether their commands have reached the driver, but after half a second they are taken to have. A call
/// of the first kind is not made again once any has kept a thread waiting.
CLWRAP_DETAIL_IMPL inline void wait_for_call(const ContextState& context, ContextLock& lock, RunningCall* call) {
    DataOrder& order = *context.data_order;
    const std::uint64_t serial = call->serial;
    const auto is_running = [&] { return order.running_calls.contains(call) && call->serial == serial; };
    const auto is_own = [](const RunningCall* each) { return each->thread == std::this_thread::get_id(); };
    const bool may_need_this_thread =
        call->is_one_call() ||
        (call->lends_queue() && (call->queue().blocked.load() || context.user_events->may_block_unlisted_commands() ||
                                 order.running_calls.find_if(is_own) != nullptr));
    order.has_kept_call_waiting = true;
    ++order.waiting_calls;
    // Pauses are counted and not timed, since the whole process may be stopped for a while.
    int pauses_left = 1000;
    for (Pauses pauses; is_running() && !call->is_given_up && !(may_need_this_thread && --pauses_left == 0);) {
        lock.unlock();
        pauses.sleep();
        lock.lock();
    }
    --order.waiting_calls;
    if (is_running()) call->is_given_up = true;
}

}  // namespace detail
CLWRAP_COMMAND_END
