#pragma once

#include <cstddef>
#include <cstdint>

#include "clwrap/impl/ordering/queue_accesses.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// The accesses of pending commands to one buffer or image, or to the host's memory. The context's lock guards it.
///
/// They are kept apart by queue. So while one in-order queue has all the work on some memory, nothing is searched.
class AccessTable {
public:
    /// Whose commands a search looks at, besides those of the other queues without manual order.
    enum class Own { if_out_of_order, always };

    /// Visits the entries that a command of `queue` with `access` has to follow. `queue` is null for the host itself.
    void find_conflicts(const DataAccess& access, const QueueState* queue, Own own,
                        FunctionRef<void(RecordedAccess&)> found) {
        find_in(writes_, access, queue, own, found);
        if (access.writes) find_in(reads_, access, queue, own, found);
    }

    /// See QueueAccesses::entry_for().
    Ref<RecordedAccess> entry_for(const DataAccess& access, const QueueState& queue, const Ref<Blocker>& blocker,
                                  std::uint64_t command) {
        Lists& lists = access.writes ? writes_ : reads_;
        std::size_t at = lists.size();
        while (at != 0 && lists[at - 1]->queue->number > queue.number) --at;
        if (at == 0 || lists[at - 1]->queue->number != queue.number)
            lists.insert(lists.begin() + at++, new QueueAccesses(queue));
        QueueAccesses& list = *lists[at - 1];
        const std::size_t before = list.size();
        Ref<RecordedAccess> entry = list.entry_for(access, blocker, command);
        size_ += list.size() - before;
        return entry;
    }

    /// Drops the entries that are over, if enough have been added since the last time.
    void sweep_now_and_then(const ContextState& context) {
        if (size_ < next_sweep_) return;
        size_ = 0;
        for (Lists* lists : {&reads_, &writes_}) {
            for (const Ref<QueueAccesses>& list : *lists) {
                list->sweep(context);
                size_ += list->size();
            }
            lists->erase_if([](const Ref<QueueAccesses>& list) { return list->empty(); });
        }
        next_sweep_ = size_at_next_sweep(size_);
    }

    /// Has the next launch on this memory take the full path, with all its checks.
    void forbid_repeats() noexcept {
        for (const Lists* lists : {&reads_, &writes_}) {
            for (const Ref<QueueAccesses>& list : *lists) ++list->period;
        }
    }

    /// Is passed once all commands that are on record have ended, also those under manual order.
    Fence fence() const {
        Fence fence;
        for (const Lists* lists : {&reads_, &writes_}) {
            for (const Ref<QueueAccesses>& list : *lists) {
                list->queue->poll(0);  // Lets go of the events of marks that are passed.
                if (list->empty()) continue;
                fence.add({list->queue, list->newest != nullptr ? list->newest->position : list->queue->last()});
            }
        }
        return fence;
    }

    /// Visits the commands on `region` that a user event holds up, also those under manual order.
    CLWRAP_DETAIL_IMPL void find_blocked(const MemoryRegion& region, FunctionRef<void(RecordedAccess&)> found) {
        for (const Lists* lists : {&reads_, &writes_}) {
            for (const Ref<QueueAccesses>& list : *lists) {
                list->find({region, region, true}, 0, [&](RecordedAccess& entry) {
                    if (entry.is_blocked()) found(entry);
                });
            }
        }
    }

private:
    using Lists = List<Ref<QueueAccesses>>;  // In the order of the queues' numbers.

    static void find_in(Lists& lists, const DataAccess& access, const QueueState* queue, Own own,
                        FunctionRef<void(RecordedAccess&)> found) {
        const Interval bytes{access.reach.offset, end_of(access.reach)};
        const bool is_manual = queue != nullptr && queue->manual_order;
        bool has_empty = false;
        for (const Ref<QueueAccesses>& each : lists) {
            QueueAccesses& list = *each;
            if (!list.bounds.overlaps(bytes)) continue;
            const bool is_own = queue != nullptr && list.queue.get() == queue->progress.get();
            // Order by data leaves a queue with manual order to its own order, if it has one.
            const bool counts = !is_own             ? !list.manual_order && !is_manual
                                : list.out_of_order ? !is_manual
                                                    : own == Own::always;
            if (!counts) continue;
            if (!is_own) ++list.period;
            const QueueState* const other = list.queue->queue;
            const bool has_followed = own != Own::always && other != nullptr && other->demand.follower == queue->number;
            list.find(access, has_followed ? other->demand.followed_to : 0, found);
            has_empty = has_empty || list.empty();
        }
        if (has_empty) lists.erase_if([](const Ref<QueueAccesses>& list) { return list->empty(); });
    }

    Lists reads_, writes_;
    std::size_t size_ = 0;  // At least the number of entries.
    std::size_t next_sweep_ = size_at_next_sweep(0);
};

}  // namespace detail
CLWRAP_COMMAND_END
