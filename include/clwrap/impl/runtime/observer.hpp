#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "clwrap/detail/function_ref.hpp"
#include "clwrap/impl/base/failure.hpp"
#include "clwrap/impl/runtime/queue_state.hpp"
#include "clwrap/profile.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

struct Allocation;
struct Operation;

/// What an observer keeps with a buffer, a kernel or an event. Only the code of the context's maker creates one.
struct ObserverNotes : Counted {
    virtual ~ObserverNotes() = default;
};

/// Hands an operation to the next observer, and in the end to the driver.
using Proceed = FunctionRef<Ref<EventState>(const Operation&)>;

/// A tool that sees all of a context's work. Threads call it at once, without the context's lock.
class Observer : public Counted {
public:
    virtual ~Observer() = default;

    /// Must call `proceed` once for `operation` or a copy, unless it throws, and return that event. It may pass on
    /// operations of its own too. Under an observer every operation that is not empty has an event.
    virtual Ref<EventState> observe(const Operation& operation, Proceed proceed) = 0;

    /// The bytes that it wants before and after each new buffer, a multiple of every device's alignment.
    virtual std::size_t margin() const { return 0; }
    /// A buffer has been made, or taken from a pool. A failure is that of the allocation.
    virtual Failure allocated(Allocation& /*allocation*/) { return {}; }

    /// The user may now know that `event` has ended.
    virtual void event_seen(const EventState& /*event*/) {}
    /// The user has waited for all commands of `queue`.
    virtual void queue_finished(const QueueState& /*queue*/) {}
    /// Around Event::wait() and Queue::finish(), on the waiting thread.
    virtual void wait_begins() {}
    virtual void wait_ends() noexcept {}

    /// After every wait of the user's. It may throw what it has found meanwhile.
    virtual void after_wait() {}
    /// A program has been built, from `start` on the host's clock until now.
    virtual void built(std::string_view /*title*/, std::int64_t /*start*/) {}
    /// Adds the rows that it has collected, for Context::profile().
    virtual void read_profile(Profile& /*profile*/) {}

    /// The context or the process is ending. `idle` says that all commands have ended.
    virtual void ending(bool /*idle*/) {}
    /// The device is out of memory. Returns whether anything was freed.
    virtual bool free_memory() { return false; }
};

}  // namespace detail
CLWRAP_IMPL_END
