#pragma once

#include <cstddef>
#include <cstdint>
#include <thread>
#include <utility>

#include "clwrap/impl/runtime/queue_state.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// The queues of a context. Its lock guards them.
class QueueList {
public:
    /// In the order in which they were added.
    const List<Ref<QueueState>>& all() const noexcept { return queues_; }

    /// How many of them may need each other's commands: those without manual order that are in use.
    CLWRAP_DETAIL_INLINE std::size_t ordered_count() const noexcept { return ordered_count_; }

    /// Counts `queue` as in use or not. Returns whether that has changed ordered_count().
    bool set_in_use(QueueState& queue, bool is_in_use) noexcept {
        if (queue.manual_order || std::exchange(queue.demand.is_in_use, is_in_use) == is_in_use) return false;
        ordered_count_ = is_in_use ? ordered_count_ + 1 : ordered_count_ - 1;
        return true;
    }

    /// Adds a queue and numbers it.
    CLWRAP_DETAIL_IMPL void add(const Ref<QueueState>& queue) {
        sweep();
        queues_.push_back(queue);
        queue->progress->number = queue->number = ++last_number_;
    }

    /// Drops the queues that no user holds and whose work has ended. Many are looked at only once they have grown by
    /// half.
    CLWRAP_DETAIL_IMPL void sweep() {
        constexpr std::size_t few = 16;
        if (queues_.size() > few && queues_.size() < next_sweep_) return;
        queues_.erase_if([&](const Ref<QueueState>& queue) { return can_go(queue); });
        next_sweep_ = size_at_next_sweep(queues_.size());
    }

    /// Null if `native` is none of them.
    CLWRAP_DETAIL_IMPL Ref<QueueState> find(cl_command_queue native) const noexcept {
        for (const Ref<QueueState>& queue : queues_) {
            if (queue->handle.get() == native) return queue;
        }
        return {};
    }

    /// Where this thread's commands go if they name no queue: to the last one that this thread has made the default,
    /// or else to the last that any has. Null while the context is being made.
    CLWRAP_DETAIL_INLINE QueueState* default_queue() const noexcept {
        return named_.empty() ? last_default_.get() : default_of_this_thread();
    }

    /// For a new context.
    void set_first_default(const Ref<QueueState>& queue) noexcept { last_default_ = queue; }

    /// Makes `queue` the default. forget_thread() must be called before this thread ends.
    CLWRAP_DETAIL_IMPL void set_default(const Ref<QueueState>& queue) {
        // The first default counts as in use again at its next command.
        if (last_default_->number == 1 && queue->number != 1) set_in_use(*last_default_, false);
        forget_thread();
        named_.push_back({std::this_thread::get_id(), queue});
        last_default_ = queue;
    }

    CLWRAP_DETAIL_IMPL void forget_thread() noexcept {
        named_.erase_if([](const Named& each) { return each.thread == std::this_thread::get_id(); });
    }

    /// Whether another thread has made `queue` its default.
    CLWRAP_DETAIL_IMPL bool is_default_elsewhere(const QueueState& queue) const noexcept {
        return named_.find_if([&](const Named& each) {
            return each.queue.get() == &queue && each.thread != std::this_thread::get_id();
        }) != nullptr;
    }

private:
    struct Named {
        std::thread::id thread;
        Ref<QueueState> queue;
    };

    QueueState* default_of_this_thread() const noexcept {
        const std::thread::id self = std::this_thread::get_id();
        for (const Named& each : named_) {
            if (each.thread == self) return each.queue.get();
        }
        return last_default_.get();
    }

    /// Whether no user holds `queue` and its work has ended. To find that out it may enqueue a marker, for a later call
    /// to look at.
    CLWRAP_DETAIL_IMPL bool can_go(const Ref<QueueState>& queue) noexcept {
        if (!queue->has_one_owner()) return false;
        set_in_use(*queue, false);
        if (queue->blocked.load()) return false;
        const std::uint64_t last = queue->position_so_far();
        queue->exposed = false;  // What is enqueued on the handle from now on is no concern of clwrap's.
        if (queue->progress->has_passed(last)) return true;
        EventRef marker;
        ignore_exceptions([&] { marker = queue->mark(last).event; });
        // On some drivers every marker fails once a command has.
        return marker && (status_of(marker->handle.get()) < 0 || queue->progress->poll(last));
    }

    List<Ref<QueueState>> queues_;
    std::size_t ordered_count_ = 0, next_sweep_ = 0;
    std::uint64_t last_number_ = 0;
    Ref<QueueState> last_default_;
    List<Named> named_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
