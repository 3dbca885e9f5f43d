#pragma once

#include <cstddef>
#include <vector>

#include "clwrap/impl/context/wrapping.hpp"
#include "clwrap/impl/device/selection.hpp"
#include "clwrap/impl/runtime/user_event.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API Context::Context() : Context(Selector()) {}

CLWRAP_API Context::Context(const ContextOptions& options) : Context(Selector(), options) {}

CLWRAP_API Context::Context(const Selector& selector, const ContextOptions& options) {
    detail::throw_if(detail::make_context(selector, options, state_));
}

CLWRAP_API Context::Context(const Device& device, const ContextOptions& options) {
    detail::throw_if(detail::make_context({&device, 1}, options, state_));
}

CLWRAP_API Context::Context(const std::vector<Device>& devices, const ContextOptions& options) {
    detail::throw_if(detail::make_context(span(devices), options, state_));
}

CLWRAP_API Result<Context> Context::try_create(const Selector& selector, const ContextOptions& options) {
    return detail::attempt<Context, detail::ContextState>(
        [&](auto& made) { return detail::make_context(selector, options, made); });
}

CLWRAP_API Result<Context> Context::try_create(const Device& device, const ContextOptions& options) {
    return try_create(std::vector<Device>{device}, options);
}

CLWRAP_API Result<Context> Context::try_create(const std::vector<Device>& devices, const ContextOptions& options) {
    return detail::attempt<Context, detail::ContextState>(
        [&](auto& made) { return detail::make_context(span(devices), options, made); });
}

CLWRAP_API Context Context::retain(cl_context native, const ContextOptions& options) {
    return Context(detail::wrap_context(detail::retained(native), detail::Internals::state(options)));
}

CLWRAP_API Context Context::adopt(cl_context native, const ContextOptions& options) {
    return Context(detail::wrap_context(detail::adopted(native), detail::Internals::state(options)));
}

CLWRAP_API cl_context Context::native() const { return state().handle.get(); }

CLWRAP_API Device Context::device() const { return state().devices.front(); }

CLWRAP_API std::vector<Device> Context::devices() const { return {state().devices.begin(), state().devices.end()}; }

CLWRAP_API Queue Context::queue() const { return wrap(state().default_queue()); }

CLWRAP_API Queue Context::queue(const Device& owner) const {
    const std::size_t index = detail::device_index(state(), owner.native());
    const detail::Ref<detail::QueueState> usual = state().default_queue();
    return wrap(usual->device_index == index ? usual : state().device_queues[index]);
}

CLWRAP_API Queue Context::make_queue(const QueueOptions& options) const { return make_queue(device(), options); }

CLWRAP_API Queue Context::make_queue(const Device& owner, const QueueOptions& options) const {
    detail::Ref<detail::QueueState> made;
    detail::throw_if(detail::make_queue(state(), detail::device_index(state(), owner.native()),
                                        detail::Internals::state(options), made));
    const detail::ContextLock lock = state().lock();
    detail::note_queue_in_use(state(), *made);
    return wrap(made);
}

CLWRAP_API UserEvent Context::make_user_event() const {
    return detail::Internals::make<UserEvent>(detail::make_user_event(state()), true);
}

CLWRAP_API void Context::finish() const {
    const detail::List<detail::Ref<detail::QueueState>> queues = state().queues();
    for (const auto& each : queues) {
        if (queues.size() > 1) wrap(each).flush();
    }
    detail::Failure first_failure;
    for (const auto& each : queues) {
        const detail::Failure failed = detail::catch_errors([&] {
            wrap(each).finish();
            return detail::Failure();
        });
        if (!first_failure) first_failure = failed;
    }
    detail::throw_if(first_failure);
}

CLWRAP_API bool Context::finish_for(std::chrono::duration<double> limit) const {
    const detail::Deadline deadline(limit);
    const detail::List<detail::Ref<detail::QueueState>> queues = state().queues();
    for (const auto& each : queues) wrap(each).flush();
    for (const auto& each : queues) {
        if (!detail::finish_before(state(), *each, deadline)) return false;
    }
    return true;
}

CLWRAP_API Profile Context::profile() const {
    detail::throw_if(detail::refusal_of_tool("Context::profile()", "the profile"));
    if (!detail::has_recorder(state().settings)) {
        detail::throw_error(
            CL_PROFILING_INFO_NOT_AVAILABLE,
            {"profile() needs a context made with ContextOptions().collect_profile(), or CLWRAP_PROFILE=1"});
    }
    finish();
    Profile result;
    for (const auto& observer : state().observers) observer->read_profile(result);
    return result;
}

CLWRAP_API Queue Context::wrap(const detail::Ref<detail::QueueState>& queue) const {
    return detail::Internals::make<Queue>(state_.get(), queue);
}

CLWRAP_IMPL_END
