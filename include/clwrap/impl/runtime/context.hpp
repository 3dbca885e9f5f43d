#pragma once

#include <vector>

#include "clwrap/impl/device/selector.hpp"
#include "clwrap/impl/runtime/queue.hpp"
#include "clwrap/impl/runtime/user_event.hpp"

CLWRAP_NAMESPACE_BEGIN

/// One or more devices of a platform, with a default queue each. Buffers and programs belong to a context, and keep
/// it alive. When the last of them goes, the context waits for its work.
class Context : public detail::Shared<detail::ContextState> {
public:
    /// On the best device. Throws NoDeviceError if there is none.
    Context() : Context(Selector()) {}
    /// On the best device, with options.
    explicit Context(const ContextOptions& options) : Context(Selector(), options) {}
    /// On the best device that `selector` matches, which may be a DeviceType. Throws NoDeviceError if none does.
    explicit Context(const Selector& selector, const ContextOptions& options = {}) {
        detail::throw_if(make(selector, options, state_));
    }
    /// On `device`.
    explicit Context(const Device& device, const ContextOptions& options = {}) {
        detail::throw_if(make({&device, 1}, options, state_));
    }
    /// On all of `devices`, which must share a platform. The first runs commands that name no queue.
    explicit Context(const std::vector<Device>& devices, const ContextOptions& options = {}) {
        detail::throw_if(make(span(devices), options, state_));
    }

    /// The constructor without throwing.
    static Result<Context> try_create(const Selector& selector = {}, const ContextOptions& options = {}) {
        return detail::attempt<Context, detail::ContextState>(
            [&](auto& made) { return make(selector, options, made); });
    }
    /// The constructor without throwing.
    static Result<Context> try_create(const Device& device, const ContextOptions& options = {}) {
        return try_create(std::vector<Device>{device}, options);
    }
    /// The constructor without throwing.
    static Result<Context> try_create(const std::vector<Device>& devices, const ContextOptions& options = {}) {
        return detail::attempt<Context, detail::ContextState>(
            [&](auto& made) { return make(span(devices), options, made); });
    }

    /// Wraps `native`, and adds a reference. If it is wrapped already, this is that context, with its options.
    static Context retain(cl_context native, const ContextOptions& options = {}) {
        return Context(detail::wrap_context(detail::retained(native), detail::Internals::state(options)));
    }
    /// As retain(), but takes over the caller's reference.
    static Context adopt(cl_context native, const ContextOptions& options = {}) {
        return Context(detail::wrap_context(detail::adopted(native), detail::Internals::state(options)));
    }
    /// The OpenCL handle.
    cl_context native() const { return state().handle.get(); }

    /// The first device.
    Device device() const { return state().devices.front(); }
    /// All devices.
    std::vector<Device> devices() const { return state().devices; }
    /// Any `CL_CONTEXT_...` value; see Device::info().
    template <class T>
    T info(cl_context_info what) const {
        return detail::query<T>(native(), what);
    }

    /// The default queue: in order, on the first device.
    Queue queue() const { return queue(device()); }
    /// The default queue of one of the context's devices.
    Queue queue(const Device& owner) const {
        return wrap(state().default_queues[detail::device_index(state(), owner.native())]);
    }
    /// A new queue on the first device. Throws UnsupportedError for an option that the device lacks.
    Queue make_queue(const QueueOptions& options = {}) const { return make_queue(device(), options); }
    /// A new queue on one of the context's devices.
    Queue make_queue(const Device& owner, const QueueOptions& options = {}) const {
        detail::Ref<detail::QueueState> made;
        detail::throw_if(detail::make_queue(state(), detail::device_index(state(), owner.native()),
                                            detail::Internals::state(options), made));
        return wrap(made);
    }
    /// An event that the host ends.
    UserEvent make_user_event() const {
        const detail::Ref<detail::EventState> event = new detail::EventState;
        state().note_user_event();
        event->context = state_;
        event->first = event->last = new detail::SharedEvent;
        event->last->made_here = true;
        event->gates.push_back(event->last);
        cl_int code = CL_SUCCESS;
        *event->last->handle.receiver() = detail::driver().CreateUserEvent(native(), &code);
        detail::check(code, "making a user event");
        return detail::Internals::make<UserEvent>(event, true);
    }

    /// Returns when all commands of all queues have ended. Fails as Queue::finish() does.
    void finish() const {
        const std::vector<detail::Ref<detail::QueueState>> queues = state().queues();
        for (const auto& each : queues) {
            if (queues.size() > 1) detail::check(each->flush(), "flushing a queue");
        }
        for (const auto& each : queues) state().finish(*each);
    }

    /// Waits for all commands, and returns where the time has gone so far.
    /// Needs ContextOptions::collect_profile(), a timeline, or `CLWRAP_PROFILE=1`.
    Profile profile() const {
        if (!state().recorder) {
            detail::throw_error(
                CL_PROFILING_INFO_NOT_AVAILABLE,
                {"profile() needs a context made with ContextOptions().collect_profile(), or CLWRAP_PROFILE=1"});
        }
        finish();
        return state().recorder->profile();
    }

    /// Whether both are the same context.
    friend bool operator==(const Context& a, const Context& b) noexcept { return a.state_.get() == b.state_.get(); }
    /// Whether they are different contexts.
    friend bool operator!=(const Context& a, const Context& b) noexcept { return !(a == b); }

private:
    friend struct detail::Internals;
    using StateRef = detail::Ref<detail::ContextState>;
    explicit Context(StateRef state) noexcept : Shared(std::move(state)) {}

    static detail::Failure make(span<const Device> devices, const ContextOptions& options, StateRef& made) {
        return detail::make_context(devices, detail::Internals::state(options), made);
    }
    static detail::Failure make(const Selector& selector, const ContextOptions& options, StateRef& made) {
        detail::Ref<detail::DeviceState> picked;
        if (detail::Failure failed = detail::pick_device(detail::Internals::state(selector), picked)) return failed;
        const auto device = detail::Internals::make<Device>(picked);
        return make({&device, 1}, options, made);
    }

    Queue wrap(const detail::Ref<detail::QueueState>& queue) const {
        return detail::Internals::make<Queue>(state_.get(), queue);
    }
};

CLWRAP_NAMESPACE_END
