#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "clwrap/detail/function_ref.hpp"
#include "clwrap/detail/placement.hpp"
#include "clwrap/device.hpp"
#include "clwrap/event.hpp"
#include "clwrap/span.hpp"

CLWRAP_NAMESPACE_BEGIN

namespace detail {

struct Arguments;
template <class... Memory>
struct LentMemory;

}  // namespace detail

/// A sequence of commands for one device. Context::queue() and Context::make_queue() give one.
class Queue : public InfoQueries<Queue> {
public:
    /// An empty object, to assign to later.
    Queue() noexcept = default;
    /// Wraps `native`, and adds a reference.
    static Queue retain(cl_command_queue native);
    /// Wraps `native`, and takes over the caller's reference.
    static Queue adopt(cl_command_queue native);
    /// The OpenCL handle.
    cl_command_queue native() const;
    /// False for an object that was moved from or default-constructed.
    explicit operator bool() const noexcept { return static_cast<bool>(parts_.queue); }

    /// The device that runs the commands.
    Device device() const;
    /// Whether commands are timed.
    bool is_profiling() const;
    /// Whether commands may overtake each other.
    bool is_out_of_order() const;

    /// Hands the commands so far to the device.
    void flush() const;
    /// Returns when all commands so far have ended. Throws Error, once, if one waited on an event that failed.
    void finish() const;
    /// finish(), unless that takes longer than `limit`. Returns whether the commands have ended.
    bool finish_for(std::chrono::duration<double> limit) const;
    /// An event that ends with `events`, or without any, with all commands so far.
    Event marker(const std::vector<Event>& events = {}) const;
    /// A marker that later commands also wait for, on an out-of-order queue too.
    Event barrier(const std::vector<Event>& events = {}) const;

    /// Runs another library's commands as one of clwrap's: ordered by their data, with an event, and under `name` in
    /// the profile and in messages. Each of `memory` is a Buffer or an Image, which counts as written unless it is in
    /// in(). `function` is called at once, with an in-order `cl_command_queue` and a `cl_mem` for each of them, which
    /// are good until it returns. It may wait for the device or call clwrap. If it throws, what it has enqueued is
    /// still ordered.
    /// If it returns a `cl_int` or an enumerator other than 0, that is a failure, and is thrown as an Error.
    template <class Function, class... Memory>
    Event run_native(std::string_view name, Function&& function, const Memory&... memory) const {
        using Lent = detail::LentMemory<Memory...>;
        return run_with_handles(name, Lent(memory...), [&](cl_command_queue queue, const cl_mem* handles) {
            return Lent::call(function, queue, handles, std::index_sequence_for<Memory...>());
        });
    }

    /// Whether both are the same queue.
    friend bool operator==(const Queue& a, const Queue& b) noexcept {
        return a.parts_.queue.get() == b.parts_.queue.get();
    }
    /// Whether they are different queues.
    friend bool operator!=(const Queue& a, const Queue& b) noexcept { return !(a == b); }

private:
    friend struct detail::Internals;
    friend class InfoQueries<Queue>;
    static constexpr cl_uint first_query = CL_QUEUE_CONTEXT, last_query = 0x109F;

    Queue(detail::ContextState* context, const detail::Ref<detail::QueueState>& queue) noexcept
        : parts_{context, queue} {}

    const detail::QueueParts& state() const;

    detail::InfoSource info_source() const;

    // As the user asked for them: without the timestamps that self-tuning switches on for a moment.
    cl_command_queue_properties properties() const;
    template <class T>
    void amend_answer([[maybe_unused]] cl_uint what, [[maybe_unused]] T& answer) const {
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle
        if constexpr (std::is_integral_v<T> && sizeof(T) == sizeof(cl_command_queue_properties)) {
            if (what == CL_QUEUE_PROPERTIES) answer = static_cast<T>(properties());
        }
    }

    Event synchronise(bool is_barrier, const std::vector<Event>& events) const;
    Event run_with_handles(std::string_view name, const detail::Arguments& arguments,
                           detail::FunctionRef<cl_int(cl_command_queue, const cl_mem*)> function) const;

    detail::QueueParts parts_;
};

namespace detail {

/// Whether a `T` is what on() or after() takes.
template <class T>
inline constexpr bool belongs_in_order =
    std::is_same_v<T, Queue> || std::is_same_v<T, Event> || std::is_same_v<T, UserEvent> ||
    std::is_same_v<T, std::vector<Event>> || std::is_same_v<T, Transfer>;

}  // namespace detail

/// The last argument of a command: the queue that it goes to, and the events that it waits for.
class Order {
public:
    /// The default queue, and no events.
    Order() = default;
    /// @private Gives one short compile error for a queue or an event that stands where any command takes an Order.
    template <class Other, std::enable_if_t<detail::belongs_in_order<Other>, int> = 0>
    Order(const Other& /*other*/) {
        static_assert(detail::never<Other>,
                      "clwrap: a command takes its queue as on(queue), and what it waits for as after(events)");
    }

    /// Uses `queue` in place of the context's default one.
    Order& on(const Queue& queue);
    /// Waits for these events, transfers, or ranges of either, from any queue of the context. An empty one is no wait.
    template <class... Events>
    Order& after(const Events&... events) {
        (add(events), ...);
        return *this;
    }
    /// Waits for the listed events.
    Order& after(std::initializer_list<Event> events) { return after(span(events)); }

    /// @private
    operator const detail::Placement&() const noexcept { return placement_; }

private:
    template <class Events>
    void add(const Events& events) {
        if constexpr (std::is_convertible_v<const Events&, Event>) {
            if (!is_empty(events)) add_event(events);
        } else {
            static_assert(detail::is_iterable<Events>,
                          "clwrap: after() takes events, transfers, or ranges of either; for a cl::Event use "
                          "from_clhpp, and for a cl_event Event::retain");
            if constexpr (detail::is_iterable<Events>) {
                for (const auto& event : events) add(event);
            }
        }
    }

    template <class Object>
    static bool is_empty([[maybe_unused]] const Object& object) noexcept {
        if constexpr (std::is_base_of_v<detail::Shared<detail::TransferState>, Object>) {
            return !object;
        } else {
            return false;
        }
    }
    void add_event(const Event& event);

    detail::Placement placement_;
};

/// Sends a command to `queue`: `buffer.fill(0, on(queue).after(event))`.
Order on(const Queue& queue);

/// Makes a command on the default queue wait for `events`.
template <class... Events>
Order after(const Events&... events) {
    return std::move(Order().after(events...));
}

/// Makes a command on the default queue wait for the listed events.
Order after(std::initializer_list<Event> events);

CLWRAP_NAMESPACE_END
