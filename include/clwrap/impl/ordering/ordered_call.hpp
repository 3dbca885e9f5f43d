#pragma once

#include <cstddef>
#include <cstdint>
#include <thread>

#include "clwrap/impl/ordering/data_order.hpp"
#include "clwrap/impl/ordering/launch_events.hpp"
#include "clwrap/impl/runtime/submit.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline DataAccess access_of(const HostUse& use) noexcept { return {0, use.region, use.writes}; }

inline DataAccess access_of(const MemoryUse& use) noexcept {
    DataAccess access{reinterpret_cast<std::uintptr_t>(use.memory->identity), use.region, use.writes};
    if (use.memory->host_address == nullptr) return access;
    access.space = 0;
    access.region.offset += reinterpret_cast<std::uintptr_t>(use.memory->host_address);
    return access;
}

/// Whether a command may wait for `earlier`: not if a user event holds that up, or has made it fail. If another thread
/// is still enqueueing it, this waits for that thread.
inline bool can_wait_for(ContextState& context, const RecordedCommand& earlier) {
    for (Pauses pauses; !earlier.has_returned(); pauses.sleep()) {
        if (earlier.caller == std::this_thread::get_id() || context.must_not_wait() ||
            (earlier.blocking && context.user_events->blocks(*earlier.queue)))
            return false;
    }
    return !earlier.has_ended() && context.user_events->status(earlier.blocker) == CL_COMPLETE;
}

/// Submits one operation after the earlier commands that touch the same bytes, and records it for later ones.
class OrderedCall {
public:
    explicit OrderedCall(const Operation& operation)
        : operation_(operation), context_(*operation.context), order_(*context_.data_order) {
        accesses_.reserve(operation.uses.size() + operation.shared_memory.size() + 1);
        for (const MemoryUse& use : operation.uses) add_access(access_of(use));
        for (const HostUse& use : operation.shared_memory) add_access(access_of(use));
        add_access(access_of(operation.host));
        command_->queue = operation.queue;
        command_->name = operation.launch != nullptr ? operation.name : join({"the ", operation.name});
        command_->caller = std::this_thread::get_id();
        command_->blocking = operation.mode == Operation::Mode::blocking;
    }
    OrderedCall(const OrderedCall&) = delete;
    OrderedCall& operator=(const OrderedCall&) = delete;
    // After an exception some steps may have been enqueued, so the command stays, as one without an event.
    ~OrderedCall() {
        if (!command_->has_returned()) ignore_exceptions([&] { order_.end(*command_, {}, {}); });
    }

    Ref<EventState> run() {
        Ref<RecordedCommand> untracked;
        List<Conflict> conflicts = order_.begin(command_, accesses_, untracked);
        if (untracked) add_untracked_conflict(untracked, conflicts);
        conflicts.erase_if([&](const Conflict& conflict) {
            if (can_wait_for(context_, *conflict.earlier)) return false;
            if (context_.log.wants(LogLevel::debug) && is_unordered_behind_user_event(*conflict.earlier))
                log_conflict(conflict, false);
            return true;
        });

        Operation ordered = operation_;
        bool follows_all = true;
        for (const Conflict* conflict : without_implied(conflicts))
            follows_all = wait_for_command(*conflict) && follows_all;
        if (!waits_.empty()) {
            ordered.added_waits = waits_.size();
            if (command_->blocking) wait_on_host(context_, *operation_.queue, {waits_.data(), waits_.size()});
            waits_.append(operation_.waits.begin(), operation_.waits.end());
            ordered.waits = {waits_.data(), waits_.size()};
        }
        if (ordered.mode == Operation::Mode::silent && launches_take_events(*operation_.queue))
            ordered.mode = Operation::Mode::tracked;

        Ref<EventState> event = show_to_observers(ordered, 0);
        if (event && !command_->blocking) {
            command_->event = event->last;
            command_->blocker = event->blocker;
        }
        command_->seen_ended = command_->blocking;
        if (!follows_all) conflicts.clear();
        order_.end(*command_, accesses_, conflicts);
        return event;
    }

private:
    void add_access(const DataAccess& access) {
        if (!is_empty(access.region)) accesses_.push_back(access);
    }

    /// The buffer or image of the access with that index; null for the host's memory.
    const MemoryObject* memory_of(std::size_t access) const noexcept {
        for (const MemoryUse& use : operation_.uses) {
            if (!is_empty(use.region) && access-- == 0) return use.memory;
        }
        return nullptr;
    }

    void add_untracked_conflict(const Ref<RecordedCommand>& launches, List<Conflict>& conflicts) const {
        for (std::size_t i = 0; const MemoryObject* const memory = memory_of(i); ++i) {
            const std::uint64_t uses = memory->uses.load();
            const bool written = (uses & MemoryObject::written_untracked) != 0 && memory->access != Access::read_only;
            const bool read = (uses & (MemoryObject::read_untracked | MemoryObject::written_untracked)) != 0;
            if (!written && !(read && accesses_[i].writes)) continue;
            conflicts.push_back({launches, written, i});
            return;
        }
    }

    /// Leaves out the commands that an in-order queue runs before another of them.
    static List<const Conflict*> without_implied(const List<Conflict>& conflicts) {
        List<const Conflict*> latest, unordered;
        for (const Conflict& conflict : conflicts) {
            const RecordedCommand& command = *conflict.earlier;
            if (command.queue->out_of_order) {
                unordered.push_back(&conflict);
            } else if (!latest.find_if([&](const Conflict* other) { return command.precedes(*other->earlier); })) {
                latest.erase_if([&](const Conflict* other) { return other->earlier->precedes(command); });
                latest.push_back(&conflict);
            }
        }
        latest.append(unordered.begin(), unordered.end());
        return latest;
    }

    /// Whether the user has passed the event of `earlier`, or that of a later command of its queue.
    bool is_given(const RecordedCommand& earlier) const {
        for (const Event& given : operation_.waits) {
            const EventState& state = Internals::state(given);
            if (state.last.get() == earlier.event.get() ||
                (state.queue.get() == earlier.queue.get() && state.position >= earlier.position))
                return true;
        }
        return false;
    }

    /// Whether an open user event holds `earlier` up, and the user has not asked to wait for it either.
    bool is_unordered_behind_user_event(const RecordedCommand& earlier) const {
        return earlier.has_returned() && context_.user_events->status(earlier.blocker) > CL_COMPLETE &&
               !is_given(earlier);
    }

    /// Adds the events of an earlier command to the waits. Returns false if they may stand for only a part of it, as
    /// for untracked launches of which a user event holds up the last.
    bool wait_for_command(const Conflict& conflict) {
        const RecordedCommand& earlier = *conflict.earlier;
        const bool is_whole = earlier.event || !earlier.queue->blocked.load();
        if (is_given(earlier)) return true;
        note_needed(*earlier.queue, earlier.position);
        for (const EventRef& event : order_.events_of(earlier)) {
            // Some drivers fail every marker of a queue on which a user event has failed.
            if (earlier.queue->has_failed.load() && status_of(event->handle.get()) < 0) continue;
            const Ref<EventState> state = new EventState;
            state->context = &context_;
            state->queue = earlier.queue;
            state->first = state->last = event;
            waits_.push_back(Internals::make<Event>(state));
        }
        if (context_.log.wants(LogLevel::debug)) log_conflict(conflict, true);
        return is_whole && (earlier.event || !earlier.queue->blocked.load());
    }

    void log_conflict(const Conflict& conflict, bool waits) const {
        const MemoryObject* const memory = memory_of(conflict.access);
        const std::string bytes = memory == nullptr      ? "the same host memory"
                                  : memory->name.empty() ? "the same bytes"
                                                         : join({"'", memory->name, "'"});
        context_.log.write(
            LogLevel::debug,
            {command_->name, " on ", operation_.queue->description(), waits ? " waits for " : " does not wait for ",
             conflict.earlier->name, " on ", conflict.earlier->queue->description(),
             waits ? ", because it " : ", which an open user event holds up, though it ",
             accesses_[conflict.access].writes ? "writes " : "reads ", bytes, " after a ",
             conflict.earlier_writes ? "write" : "read", " there"});
    }

    const Operation& operation_;
    ContextState& context_;
    DataOrder& order_;
    const Ref<RecordedCommand> command_ = new RecordedCommand;
    List<DataAccess> accesses_;
    List<Event> waits_;
};

}  // namespace detail
CLWRAP_IMPL_END
