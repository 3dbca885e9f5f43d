#pragma once

#include <utility>
#include <vector>

#include "clwrap/options.hpp"
#include "clwrap/profile.hpp"
#include "clwrap/queue.hpp"
#include "clwrap/selector.hpp"

CLWRAP_NAMESPACE_BEGIN

/// One or more devices of a platform, with a default queue each. Buffers and programs belong to a context, and keep
/// it alive. When the last of them goes, the context waits for its work.
class Context : public detail::Shared<detail::ContextState>, public InfoQueries<Context> {
public:
    /// On the best device. Throws NoDeviceError if there is none.
    Context();
    /// On the best device, with options.
    explicit Context(const ContextOptions& options);
    /// On the best device that `selector` matches, which may be a DeviceType. Throws NoDeviceError if none does.
    explicit Context(const Selector& selector, const ContextOptions& options = {});
    /// On `device`.
    explicit Context(const Device& device, const ContextOptions& options = {});
    /// On all of `devices`, which must share a platform. The first runs commands that name no queue.
    explicit Context(const std::vector<Device>& devices, const ContextOptions& options = {});

    /// The constructor without throwing.
    static Result<Context> try_create(const Selector& selector = {}, const ContextOptions& options = {});
    /// The constructor without throwing.
    static Result<Context> try_create(const Device& device, const ContextOptions& options = {});
    /// The constructor without throwing.
    static Result<Context> try_create(const std::vector<Device>& devices, const ContextOptions& options = {});

    /// Wraps `native`, and adds a reference. If it is wrapped already, this is that context, and of `options` only the
    /// default queue counts.
    static Context retain(cl_context native, const ContextOptions& options = {});
    /// As retain(), but takes over the caller's reference.
    static Context adopt(cl_context native, const ContextOptions& options = {});
    /// The OpenCL handle.
    cl_context native() const;

    /// The first device.
    Device device() const;
    /// All devices.
    std::vector<Device> devices() const;

    /// The default queue: in order, on the first device, unless ContextOptions::default_queue() has named another.
    Queue queue() const;
    /// The default queue of one of the context's devices.
    Queue queue(const Device& owner) const;
    /// A new queue on the first device. Throws UnsupportedError for an option that the device lacks.
    Queue make_queue(const QueueOptions& options = {}) const;
    /// A new queue on one of the context's devices.
    Queue make_queue(const Device& owner, const QueueOptions& options = {}) const;
    /// An event that the host ends.
    UserEvent make_user_event() const;

    /// Returns when all commands of all queues have ended. Fails as Queue::finish() does.
    void finish() const;
    /// finish(), unless that takes longer than `limit`. Returns whether the commands have ended.
    bool finish_for(std::chrono::duration<double> limit) const;

    /// Waits for all commands, and returns where the time has gone so far.
    /// Needs ContextOptions::collect_profile(), a timeline, or `CLWRAP_PROFILE=1`.
    Profile profile() const;

    /// Whether both are the same context.
    friend bool operator==(const Context& a, const Context& b) noexcept { return a.state_.get() == b.state_.get(); }
    /// Whether they are different contexts.
    friend bool operator!=(const Context& a, const Context& b) noexcept { return !(a == b); }

private:
    friend struct detail::Internals;
    friend class InfoQueries<Context>;
    static constexpr cl_uint first_query = CL_CONTEXT_REFERENCE_COUNT, last_query = 0x108F;
    detail::InfoSource info_source() const { return native(); }

    explicit Context(detail::Ref<detail::ContextState> state) noexcept : Shared(std::move(state)) {}

    Queue wrap(const detail::Ref<detail::QueueState>& queue) const;
};

CLWRAP_NAMESPACE_END
