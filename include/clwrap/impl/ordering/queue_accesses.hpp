#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <string>

#include "clwrap/impl/ordering/regions.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Bytes that a command reads or writes.
struct DataAccess {
    MemoryRegion region;
    /// What a driver may touch for it, which holds `region`. Commands whose reaches overlap are ordered too, unless a
    /// user event holds the earlier one up. See Quirks::sub_buffers_are_independent.
    MemoryRegion reach;
    bool writes;
};

class QueueAccesses;

/// An access of a command that may still be pending. The context's lock guards it.
struct RecordedAccess final : Counted {
    DataAccess access{};
    Ref<QueueProgress> queue;
    std::uint64_t position = 0;  // Of the command; 0 until that is enqueued.
    std::string command;         // Its name, if the debug log is on.

    // These are the command's only if `event_position` is its position. Most launches have no event.
    std::uint64_t event_position = 0;
    EventRef event;
    Ref<Blocker> blocker;

    bool is_obsolete = false;          // The command has ended, or a later one follows it and covers these bytes.
    QueueAccesses* list = nullptr;     // Null once it has left that.
    std::uint64_t repeatable_in = 0;   // See QueueAccesses::period.
    std::uint64_t region_changes = 0;  // How often it has been taken for other bytes.
    std::uint64_t taken_by = 0;        // The number of the last command that was given it; see take_entries().

    bool has_event() const noexcept { return event && event_position == position; }
    bool is_blocked() const noexcept { return has_event() && is_open(blocker); }

    /// Whether no later command has to wait for it, as far as is known without asking the driver.
    bool is_over() const noexcept {
        return is_obsolete || queue->has_passed(position) || (has_event() && blocker && blocker->status() < 0);
    }
};

/// The pending reads, or the pending writes, of one queue in one memory. Finding those that overlap a region takes a
/// time that grows with their number, and only as the logarithm of all.
class QueueAccesses final : public Counted {
public:
    explicit QueueAccesses(const QueueState& owner) noexcept
        : queue(owner.progress), out_of_order(owner.out_of_order), manual_order(owner.manual_order) {}
    ~QueueAccesses() {
        for (const auto& entry : entries_) entry.second->list = nullptr;
    }

    const Ref<QueueProgress> queue;
    const bool out_of_order, manual_order;

    /// Grows whenever another command may have come to conflict with an entry. A launch that repeats one of the same
    /// period therefore has nothing to wait for, and only moves its entry on.
    std::uint64_t period = 1;
    RecordedAccess* newest = nullptr;  // That of the last command; null if it has left.
    Interval bounds{SIZE_MAX, 0};      // Holds the reach of all entries.

    bool empty() const noexcept { return entries_.empty(); }
    std::size_t size() const noexcept { return entries_.size(); }

    /// The entry that a command is to take, once it is enqueued: that of an earlier one which it will stand for, or
    /// else a new one. `blocker` is the command's, and `command` its number.
    Ref<RecordedAccess> entry_for(const DataAccess& access, const Ref<Blocker>& blocker, std::uint64_t command) {
        const Key key = key_of(access.reach);
        const auto after = entries_.upper_bound(key);
        if (after != entries_.begin() && !(std::prev(after)->first < key)) {
            RecordedAccess& earlier = *std::prev(after)->second;
            // If the command fails, those that it stands for must fail with it.
            const bool fails_too =
                blocker ? earlier.has_event() && earlier.blocker.get() == blocker.get() : !earlier.is_blocked();
            const bool follows = (!out_of_order || manual_order) && fails_too &&
                                 region_covers(access.reach, earlier.access.reach) &&
                                 (!blocker || region_covers(access.region, earlier.access.region));
            if (earlier.taken_by != command && (follows || (earlier.position != 0 && earlier.is_over())))
                return take(earlier, access, command);
        }
        const Ref<RecordedAccess> entry = new RecordedAccess;
        entry->queue = queue;
        entries_.insert(after, {key, entry});
        entry->list = this;
        entry->access = access;
        return take(*entry, access, command);
    }

    /// Visits the entries after position `after` that a command with `access` has to follow. If the queue runs in order
    /// that is only the last of them.
    void find(const DataAccess& access, std::uint64_t after, FunctionRef<void(RecordedAccess&)> found) {
        const auto conflicts = [&](const RecordedAccess& entry) {
            return entry.position > after && (entry.is_blocked() ? regions_overlap(entry.access.region, access.region)
                                                                 : regions_overlap(entry.access.reach, access.reach));
        };
        if (!out_of_order && newest != nullptr && !newest->is_over()) {
            if (newest->position <= after) return;
            if (conflicts(*newest)) return found(*newest);
        }
        RecordedAccess* last = nullptr;
        std::size_t overlapping = 0;
        for (auto at = entries_.begin(); at != entries_.end();) {
            Key key = at->first;
            const Interval columns = columns_of(access.reach, key.pitch);
            const std::size_t widest = (std::size_t{2} << key.width_bits) - 1;
            key.column = columns.first > widest ? columns.first - widest : 0;
            at = entries_.lower_bound(key);
            for (key.column = columns.end; at != entries_.end() && at->first < key;) {
                RecordedAccess& entry = *at->second;
                if (entry.is_over()) {
                    at = is_being_taken(entry) ? std::next(at) : erase(at);
                    continue;
                }
                ++at;
                // To wait for a later command than need be is cheaper than to find the last of very many.
                constexpr std::size_t very_many = 64;
                if (regions_overlap(entry.access.region, access.region) && ++overlapping == very_many &&
                    !out_of_order && newest != nullptr && !newest->is_over() && !newest->is_blocked())
                    return found(*newest);
                if (!conflicts(entry)) continue;
                if (out_of_order) found(entry);
                if (!out_of_order && (last == nullptr || last->position < entry.position)) last = &entry;
            }
            at = entries_.lower_bound({key.pitch, key.width_bits + 1, 0});
        }
        if (last != nullptr) found(*last);
    }

    /// Drops the entries that are over, also asking the driver, except those that a launch may yet repeat.
    void sweep(const ContextState& context) {
        queue->poll(UINT64_MAX);
        std::uint64_t last_without_event = 0;
        for (auto at = entries_.begin(); at != entries_.end();) {
            RecordedAccess& entry = *at->second;
            // Under manual order an entry also stands for earlier commands that its own need not follow.
            const bool event_tells = entry.has_event() && !manual_order;
            if (!entry.is_over() && event_tells && !entry.is_blocked()) poll_event(entry);
            if (!entry.is_over() && !event_tells && entry.position > last_without_event)
                last_without_event = entry.position;
            const bool is_wanted = entry.repeatable_in == period && !entry.has_one_owner() && queue->queue != nullptr;
            at = entry.is_over() && !is_wanted && !is_being_taken(entry) ? erase(at) : std::next(at);
        }
        if (last_without_event != 0) mark_for(context, *queue, last_without_event);  // For the next sweep.
    }

private:
    // Entries are in groups of one pitch, whose widths have the same number of bits. So a search knows how far before
    // its own first column an entry of the group can begin and still reach it.
    struct Key {
        std::size_t pitch;
        unsigned width_bits;
        std::size_t column;
        bool operator<(const Key& other) const noexcept {
            return pitch != other.pitch             ? pitch < other.pitch
                   : width_bits != other.width_bits ? width_bits < other.width_bits
                                                    : column < other.column;
        }
    };
    using Entries = std::multimap<Key, Ref<RecordedAccess>>;

    static Key key_of(const MemoryRegion& region) noexcept {
        const std::size_t pitch = pitch_of(region);
        const Interval columns = columns_of(region, pitch);
        unsigned bits = 0;
        for (std::size_t rest = columns.end - columns.first; rest > 1; rest /= 2) ++bits;
        return {pitch, bits, columns.first};
    }

    static bool is_being_taken(const RecordedAccess& entry) noexcept {
        return entry.position == 0 && !entry.has_one_owner();
    }

    Ref<RecordedAccess> take(RecordedAccess& entry, const DataAccess& access, std::uint64_t command) noexcept {
        entry.taken_by = command;
        if (access.reach.offset < bounds.first) bounds.first = access.reach.offset;
        if (end_of(access.reach) > bounds.end) bounds.end = end_of(access.reach);
        return &entry;
    }

    void poll_event(RecordedAccess& entry) const noexcept {
        const cl_int status = status_of(entry.event->handle.get());
        // Unlike a wait, the status does not promise that other queues see the results.
        const bool ended_well = status == CL_COMPLETE && wait_for(entry.event->handle.get(), false) == CL_SUCCESS;
        entry.is_obsolete = ended_well || status < 0;
        if (ended_well && !out_of_order && !entry.blocker) queue->note_passed(entry.position);
    }

    Entries::iterator erase(Entries::iterator at) noexcept {
        if (newest == at->second.get()) newest = nullptr;
        at->second->list = nullptr;
        at->second->event = {};
        return entries_.erase(at);
    }

    Entries entries_;
};

/// Where a buffer or an image keeps the entries of its last launches, so that a repeated launch finds them at once.
struct RepeatedAccess {
    Ref<RecordedAccess> entry;
    std::uint64_t region_changes = 0;  // The entry is that of these bytes for as long as it has the same number.

    /// Moves the entry on to the next command of `queue`. Returns false if that may have to wait for another queue.
    CLWRAP_DETAIL_INLINE bool repeat(const QueueProgress& queue) const noexcept {
        RecordedAccess* const recorded = entry.get();
        if (recorded == nullptr || recorded->queue.get() != &queue || recorded->list == nullptr ||
            recorded->repeatable_in != recorded->list->period || recorded->region_changes != region_changes)
            return false;
        recorded->position = queue.last() + 1;
        recorded->is_obsolete = false;
        recorded->list->newest = recorded;
        return true;
    }
};

}  // namespace detail
CLWRAP_COMMAND_END
