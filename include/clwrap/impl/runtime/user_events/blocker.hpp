#pragma once

#include <cstddef>
#include <thread>
#include <utility>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/runtime/completion.hpp"
#include "clwrap/impl/runtime/native_event.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The user events that a command waits for, directly or through other commands: either one user event, or all of some
/// other blockers, its parents. Commands share blockers, so each costs a constant amount however many user events are
/// open. The context's lock guards all of it.
struct Blocker final : Counted {
    std::size_t open = 0;  // The parents that have not ended, or 1 for a user event that has not; 0 after a failure.
    cl_int failure = CL_SUCCESS;
    List<Ref<Blocker>> parents, dependents;  // Both are emptied when it ends, which breaks the cycle of owners.
    List<Ref<Completion>> callbacks;         // To run if it fails.
    Handle<cl_event> own_event;         // A user event of clwrap's that ends just after the blocker; see SafeWaits.
    List<Handle<cl_event>> held_waits;  // What its commands wait for, until it ends; see SafeWaits.
    bool polled = false;      // Someone else has the handle of one of its user events, and may end that unseen.
    bool visited = false;     // During one walk.
    Ref<Blocker> next_ended;  // See end_blocker(), which must not need memory.

    // Of a user event.
    EventRef user_event;
    std::thread::id maker;    // Of no thread if clwrap did not make it.
    Handle<cl_event> marker;  // Waits for it alone; see SafeWaits.

    /// CL_SUBMITTED while it is open, then CL_COMPLETE or the code of its failure.
    cl_int status() const noexcept { return open != 0 ? CL_SUBMITTED : failure; }
};
using Blockers = List<Ref<Blocker>>;

inline bool is_open(const Ref<Blocker>& blocker) noexcept { return blocker && blocker->open != 0; }

/// `blocker`, or the ancestor that is all that it still waits for. This keeps chains of ended blockers short.
inline Blocker* simplified(Blocker* blocker) noexcept {
    while (!blocker->user_event && blocker->open == 1) blocker = blocker->parents.find_if(is_open)->get();
    return blocker;
}

/// A blocker for those of `parts` that are open; null if none is.
inline Ref<Blocker> all_of(const Blockers& parts) {
    Blockers distinct;
    distinct.reserve(parts.size());  // So that no mark of a visit is left behind.
    for (const Ref<Blocker>& part : parts) {
        if (is_open(part) && !std::exchange(simplified(part.get())->visited, true))
            distinct.push_back(simplified(part.get()));
    }
    for (const Ref<Blocker>& part : distinct) part->visited = false;
    if (distinct.size() <= 1) return distinct.empty() ? Ref<Blocker>() : distinct.front();
    Ref<Blocker> combined = new Blocker;
    for (const Ref<Blocker>& part : distinct) {
        while (!part->dependents.empty() && !is_open(part->dependents.back())) part->dependents.pop_back();
        part->dependents.push_back(combined);
        combined->polled = combined->polled || part->polled;
    }
    combined->open = distinct.size();
    combined->parents = std::move(distinct);
    return combined;
}

/// `first` and the open blockers that `links` lead to from it, the nearest first, until there are `most`.
inline Blockers walk(const Ref<Blocker>& first, Blockers Blocker::*links, std::size_t most = SIZE_MAX) {
    Blockers found;
    const OnExit unmark([&] {
        for (const Ref<Blocker>& each : found) each->visited = false;
    });
    if (is_open(first)) found.push_back(first);
    for (std::size_t i = 0; i < found.size(); ++i) {
        for (const Ref<Blocker>& next : (*found[i]).*links) {
            if (found.size() >= most) break;
            if (is_open(next) && !next->visited) found.push_back(next)->visited = true;
        }
    }
    return Blockers(found);  // A copy, since `unmark` still needs the list.
}

/// The open user events among the `most` nearest ancestors of `blocker`, which may be null.
inline Blockers open_user_events(const Ref<Blocker>& blocker, std::size_t most = SIZE_MAX) {
    Blockers events;
    for (const Ref<Blocker>& each : walk(blocker, &Blocker::parents, most)) {
        if (each->user_event) events.push_back(each);
    }
    return events;
}

/// Ends an open user event's blocker with `status`. All others that end with it follow it through `next_ended`.
inline void end_blocker(Blocker& user_event, cl_int status) noexcept {
    user_event.open = 0;
    for (Blocker *next = &user_event, *last = next; next != nullptr; next = next->next_ended.get()) {
        Blocker& blocker = *next;
        blocker.failure = status;
        for (const Ref<Blocker>& dependent : blocker.dependents) {
            if (!is_open(dependent)) continue;
            dependent->open = status < 0 ? 0 : dependent->open - 1;
            if (!is_open(dependent)) last = (last->next_ended = dependent).get();
        }
        blocker.parents.clear();
        blocker.dependents.clear();
    }
}

}  // namespace detail
CLWRAP_IMPL_END
