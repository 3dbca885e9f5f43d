#pragma once

#include <utility>
#include <vector>

#include "clwrap/impl/runtime/command.hpp"

CLWRAP_NAMESPACE_BEGIN

/// A sequence of commands for one device. Context::queue() and Context::make_queue() give one.
class Queue {
public:
    /// An empty object, to assign to later.
    Queue() noexcept = default;
    /// Wraps `native`, and adds a reference.
    static Queue retain(cl_command_queue native) { return wrap(detail::retained(native)); }
    /// Wraps `native`, and takes over the caller's reference.
    static Queue adopt(cl_command_queue native) { return wrap(detail::adopted(native)); }
    /// The OpenCL handle.
    cl_command_queue native() const {
        state().queue->exposed = true;
        return parts_.queue->handle.get();
    }
    /// False for an object that was moved from or default-constructed.
    explicit operator bool() const noexcept { return static_cast<bool>(parts_.queue); }

    /// The device that runs the commands.
    Device device() const { return state().context->devices[parts_.queue->device_index]; }
    /// Whether commands are timed.
    bool is_profiling() const { return state().queue->profiling; }
    /// Whether commands may overtake each other.
    bool is_out_of_order() const { return state().queue->out_of_order; }
    /// Any `CL_QUEUE_...` value; see Device::info().
    template <class T>
    T info(cl_command_queue_info what) const {
        return detail::query<T>(state().queue->handle.get(), what);
    }

    /// Hands the commands so far to the device.
    void flush() const { detail::check(state().queue->flush(), "flushing a queue"); }
    /// Returns when all commands so far have ended. Throws Error, once, if one waited on an event that failed.
    void finish() const { state().context->finish(*parts_.queue); }
    /// An event that ends with `events`, or without any, with all commands so far.
    Event marker(const std::vector<Event>& events = {}) const { return synchronise(false, events); }
    /// A marker that later commands also wait for, on an out-of-order queue too.
    Event barrier(const std::vector<Event>& events = {}) const { return synchronise(true, events); }

    /// Whether both are the same queue.
    friend bool operator==(const Queue& a, const Queue& b) noexcept {
        return a.parts_.queue.get() == b.parts_.queue.get();
    }
    /// Whether they are different queues.
    friend bool operator!=(const Queue& a, const Queue& b) noexcept { return !(a == b); }

private:
    friend struct detail::Internals;
    struct Parts {
        detail::Ref<detail::ContextState> context;
        detail::Ref<detail::QueueState> queue;
    };

    Queue(detail::ContextState* context, const detail::Ref<detail::QueueState>& queue) noexcept
        : parts_{context, queue} {}

    const Parts& state() const {
        if (!parts_.queue) detail::fail_empty("Queue");
        return parts_;
    }

    static Queue wrap(detail::Handle<cl_command_queue> handle) {
        const detail::Ref<detail::ContextState> context = detail::context_of(handle.get(), CL_QUEUE_CONTEXT);
        detail::Ref<detail::QueueState> queue = context->find_queue(handle.get());
        if (!queue) {
            const std::size_t device =
                detail::device_index(*context, detail::query<cl_device_id>(handle.get(), CL_QUEUE_DEVICE));
            const auto bits = detail::query<cl_command_queue_properties>(handle.get(), CL_QUEUE_PROPERTIES);
            queue = detail::add_queue(*context, std::move(handle), device, bits);
        }
        queue->exposed = true;
        return {context.get(), queue};
    }

    Event synchronise(bool is_barrier, const std::vector<Event>& events) const {
        const auto enqueue =
            is_barrier ? detail::driver().EnqueueBarrierWithWaitList : detail::driver().EnqueueMarkerWithWaitList;
        detail::Command command(*state().context, {parts_.context, parts_.queue, events},
                                is_barrier ? detail::Command::Mode::barrier : detail::Command::Mode::marker);
        detail::check(
            command.step(enqueue(command.queue(), command.wait_count(), command.wait_list(), command.event())),
            "enqueueing a marker or barrier");
        return command.result();
    }

    Parts parts_;
};

/// The last argument of a command: the queue that it goes to, and the events that it waits for.
class Order {
public:
    /// Uses `queue` in place of the context's default one.
    Order& on(const Queue& queue) {
        placement_.context = detail::Internals::state(queue).context;
        placement_.queue = detail::Internals::state(queue).queue;
        return *this;
    }
    /// Waits for these events, transfers, or ranges of either, from any queue of the context.
    template <class... Events>
    Order& after(const Events&... events) {
        (add(events), ...);
        return *this;
    }
    /// Waits for the listed events.
    Order& after(std::initializer_list<Event> events) { return after(span(events)); }

private:
    friend struct detail::Internals;
    const detail::Placement& state() const noexcept { return placement_; }

    template <class Events>
    void add(const Events& events) {
        if constexpr (std::is_convertible_v<const Events&, Event>) {
            const Event event = events;  // NOLINT(performance-unnecessary-copy-initialization): may be a conversion
            detail::Internals::state(event);
            placement_.waits.push_back(event);
        } else {
            static_assert(detail::is_iterable<Events>,
                          "clwrap: after() takes events, transfers, or ranges of either; for a cl::Event use "
                          "from_clhpp, and for a cl_event Event::retain");
            for (const auto& event : events) add(event);
        }
    }

    detail::Placement placement_;
};

/// Sends a command to `queue`: `buffer.fill(0, on(queue).after(event))`.
inline Order on(const Queue& queue) { return std::move(Order().on(queue)); }

/// Makes a command on the default queue wait for `events`.
template <class... Events>
Order after(const Events&... events) {
    return std::move(Order().after(events...));
}

/// Makes a command on the default queue wait for the listed events.
inline Order after(std::initializer_list<Event> events) { return std::move(Order().after(events)); }

CLWRAP_NAMESPACE_END
