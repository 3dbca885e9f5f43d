#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/runtime/native_event.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

struct QueueState;

/// The size at which a list that is swept now and then, and has `size` entries left, is swept again. Sweeps then cost a
/// constant time for each entry, and a list whose entries all go within two sweeps stays short.
constexpr std::size_t size_at_next_sweep(std::size_t size) noexcept { return size + (size < 128 ? 64 : size / 2); }

/// How far a queue has come: the one answer to whether it has passed a position.
///
/// Launches have no events, so commands are counted instead. The nth command of a queue has position n, and the queue
/// has passed n when that command and all before it have ended. That becomes known through the user's waits, and
/// through *marks*: events that end once a position is passed. This object may outlive its queue, which has then passed
/// every position. The context's lock guards all but the reading of the two counters.
class QueueProgress final : public Counted {
public:
    QueueState* queue = nullptr;  // Null once the context has let it go.
    std::uint64_t number = 0;     // That of the queue.

    /// The position of the last command.
    CLWRAP_DETAIL_INLINE std::uint64_t last() const noexcept { return last_.load(std::memory_order_relaxed); }

    /// Counts a command that the driver has taken, and returns its position.
    CLWRAP_DETAIL_INLINE std::uint64_t advance() noexcept {
        const std::uint64_t position = last() + 1;
        last_.store(position, std::memory_order_relaxed);
        return position;
    }

    /// Whether `position` is known to be passed, without asking the driver.
    bool has_passed(std::uint64_t position) const noexcept { return position <= passed_.load(); }

    /// Notes what a wait has shown. It needs no lock.
    void note_passed(std::uint64_t position) noexcept {
        std::uint64_t seen = passed_.load();
        while (seen < position && !passed_.compare_exchange_weak(seen, position)) {
        }
    }

    /// As has_passed(), after asking the driver about the marks. It drops those that are passed.
    CLWRAP_DETAIL_COMMAND bool poll(std::uint64_t position) noexcept {
        for (; oldest_ < marks_.size(); ++oldest_) {
            Mark& mark = marks_[oldest_];
            if (!has_passed(mark.position)) {
                cl_event event = mark.event->handle.get();
                if (has_passed(position) || status_of(event) > CL_COMPLETE) break;
                // Unlike a wait, the status does not promise that other queues see the results.
                if (wait_for(event, false) == CL_SUCCESS) note_passed(mark.position);
            }
            mark.event = {};
        }
        return has_passed(position);
    }

    /// An event that ends once a position is passed.
    struct Mark {
        std::uint64_t position = 0;
        EventRef event;
    };

    /// Keeps `mark`, unless there is a later one. No user event may hold it up.
    CLWRAP_DETAIL_COMMAND void add(const Mark& mark) {
        poll(0);
        if (marks_.size() - oldest_ >= next_poll_) {
            poll(UINT64_MAX);
            next_poll_ = size_at_next_sweep(marks_.size() - oldest_);
        }
        if (2 * oldest_ >= marks_.size()) {
            marks_.erase_if([](const Mark& each) { return !each.event; });
            oldest_ = 0;
        }
        if (marks_.empty() || marks_.back().position < mark.position) marks_.push_back(mark);
    }

    /// The first mark at or after `position`; one without an event if there is none.
    CLWRAP_DETAIL_COMMAND Mark mark_from(std::uint64_t position) const noexcept {
        const Mark* const first =
            marks_.partition_point([&](const Mark& each) { return !each.event || each.position < position; });
        return first != marks_.end() ? *first : Mark();
    }

    /// For a queue that is about to be released. Some drivers' events must not be used after that.
    CLWRAP_DETAIL_COMMAND void forget_queue() noexcept {
        queue = nullptr;
        marks_.clear();
        oldest_ = 0;
        passed_ = UINT64_MAX;
    }

private:
    std::atomic<std::uint64_t> last_{0}, passed_{0};
    List<Mark> marks_;  // In the order of their positions. Those before `oldest_` have no event.
    std::size_t oldest_ = 0, next_poll_ = 8;
};

/// A place among the commands of a queue.
struct QueuePosition {
    Ref<QueueProgress> queue;  // Null for none.
    std::uint64_t position = 0;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
