#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <thread>

#include "clwrap/impl/ordering/regions.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// An operation that later ones may have to wait for. The mutex of DataOrder guards what is not atomic.
struct RecordedCommand final : Counted {
    static constexpr std::uint64_t unfinished = UINT64_MAX;

    Ref<QueueState> queue;
    std::string name;
    std::thread::id caller;
    bool blocking = false;
    // When its call began and returned, on a clock that counts both. Calls of two threads may overlap.
    std::uint64_t called = 0;
    std::atomic<std::uint64_t> returned{unfinished};

    // These do not change once the call has returned.
    std::uint64_t position = 0;  // It has ended when this many commands of its queue have.
    EventRef event;              // Null for a launch that has none.
    Ref<Blocker> blocker;

    std::atomic<bool> seen_ended{false};
    List<std::uint64_t> following_queues;                   // The in-order queues that have waited for it, by number.
    std::uint64_t last_found_by = 0, last_followed_by = 0;  // The `called` of a later command.

    bool has_returned() const noexcept { return returned.load() != unfinished; }
    bool has_ended() const noexcept {
        return seen_ended.load() || (has_returned() && position <= queue->completed.load());
    }
    /// Whether its queue alone runs it before `later`.
    bool precedes(const RecordedCommand& later) const noexcept {
        return queue.get() == later.queue.get() && !queue->out_of_order && returned.load() < later.called;
    }
};

/// Bytes that a command reads or writes.
struct DataAccess {
    std::uintptr_t space;  // The driver's buffer or image that the region lies in; 0 for the host's memory.
    MemoryRegion region;
    bool writes;
};

/// The accesses of commands that may still be pending. Finding those that overlap a region takes a time that grows with
/// their number, and only as the logarithm of all.
class AccessTable {
public:
    struct Entry {
        DataAccess access;
        Ref<RecordedCommand> command;
    };
    /// Returns whether the entry is to stay.
    using Visitor = FunctionRef<bool(const Entry&)>;
    enum class Kinds { writes, reads, writes_then_reads };

    std::size_t size() const noexcept { return entries_.size(); }

    void add(const DataAccess& access, const Ref<RecordedCommand>& command) {
        unsigned bits = 0;
        for (std::size_t rest = end_of(access.region) - access.region.offset; rest > 1; rest /= 2) ++bits;
        entries_.insert({{access.space, access.writes ? bits : bits + first_reading_group, access.region.offset},
                         {access, command}});
    }

    /// Visits the entries of those kinds that overlap `access`. Those that have ended are dropped.
    void visit_overlapping(const DataAccess& access, Kinds kinds, Visitor visit) {
        const std::size_t first = access.region.offset, end = end_of(access.region);
        const Key beyond{access.space, kinds == Kinds::writes ? first_reading_group : 2 * first_reading_group, 0};
        Key key{access.space, kinds == Kinds::reads ? first_reading_group : 0, 0};
        for (auto at = entries_.lower_bound(key); at != entries_.end() && at->first < beyond;) {
            key.group = at->first.group;
            const std::size_t longest = (std::size_t{2} << key.group % first_reading_group) - 1;
            key.start = first > longest ? first - longest : 0;
            if (at->first.start < key.start) at = entries_.lower_bound(key);
            while (at != entries_.end() && at->first < Key{key.space, key.group, end}) {
                const Entry& entry = at->second;
                const bool stays = !entry.command->has_ended() &&
                                   (!regions_overlap(entry.access.region, access.region) || visit(entry));
                at = stays ? std::next(at) : entries_.erase(at);
            }
            const Key next_group{key.space, key.group + 1, 0};
            if (at != entries_.end() && at->first < next_group) at = entries_.lower_bound(next_group);
        }
    }

    /// Visits every entry, and drops those that have ended.
    void visit_all(FunctionRef<void(const Entry&)> visit) {
        for (auto at = entries_.begin(); at != entries_.end();) {
            const bool stays = !at->second.command->has_ended();
            if (stays) visit(at->second);
            at = stays ? std::next(at) : entries_.erase(at);
        }
    }

private:
    // A group holds either the reads or the writes of one space whose lengths have the same number of bits. So a search
    // knows how far before its own start an entry of the group can begin and still reach it.
    static constexpr unsigned first_reading_group = 64;
    struct Key {
        std::uintptr_t space;
        unsigned group;
        std::size_t start;

        bool operator<(const Key& other) const noexcept {
            return space != other.space   ? space < other.space
                   : group != other.group ? group < other.group
                                          : start < other.start;
        }
    };

    std::multimap<Key, Entry> entries_;
};

}  // namespace detail
CLWRAP_IMPL_END
