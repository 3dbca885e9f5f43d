#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "clwrap/impl/context/lifetime.hpp"
#include "clwrap/impl/context/makers.hpp"
#include "clwrap/impl/context/tools.hpp"
#include "clwrap/impl/context/variables.hpp"
#include "clwrap/impl/device/selection.hpp"
#include "clwrap/impl/program/built_programs.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A state with `settings` and what the environment adds to them, its log and its observers.
inline Failure start_context(const ContextSettings& asked, Ref<ContextState>& context) {
    if (Failure refused = refusal_in_forked_child()) return refused;
    keep_library_loaded(reinterpret_cast<AnyFunction>(&destroy_context));
    announce_context_maker();
    [[maybe_unused]] const volatile auto kept_in_program = &read_for_debugger;  // No code calls it.
    context = new ContextState(own_code());
    ContextSettings& settings = context->settings = asked;
    const std::string refusal = apply_variables(settings);
    if (!refusal.empty()) return make_argument_error(CL_INVALID_VALUE, {refusal});
    context->log.open(std::exchange(settings.log, nullptr), settings.log_level, settings.stderr_log_level);
    return add_tools(*context);
}

/// The rest of a context that has its handle and its devices.
inline Failure complete_context(ContextState& context) {
    context.callbacks->runs_at_once = context.device().quirks.flush_runs_commands;
    context.user_events =
        new UserEvents(context.handle.get(), context.device().quirks, context.shared_mutex, context.callbacks);
    context.data_order = new DataOrder;
    context.memory = new ContextMemory(context);
    context.built_programs = new BuiltPrograms;
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        if (Failure failed = make_queue(context, i, {}, context.device_queues.emplace_back())) return failed;
        context.log.write(LogLevel::info, {"using ", context.device(i).description(), ", ", context.device(i).version});
    }
    context.queue_list.set_first_default(context.device_queues.front());
    Registry<ContextState>::instance().add(&context);
    finish_work_at_exit();
    return {};
}

inline void CL_CALLBACK log_notification(const char* message, const void* /*details*/, std::size_t /*size*/,
                                         void* id) noexcept {
    ignore_exceptions([&] {
        const Ref<Log> log = Registry<Log>::instance().find(
            [&](Log& each) { return each.notification_id == reinterpret_cast<std::uintptr_t>(id); });
        if (!log) return;
        // The sink may use the context, which the call that the driver reports on may have locked.
        const auto write = [log, text = std::string(message)](cl_int /*status*/) {
            log->write(LogLevel::warning, {"the driver reports: ", text});
        };
        Ref<Completion>(new Completion(log->callbacks, write))->post(CL_COMPLETE);
    });
}

/// Makes the driver's context, with a callback for its notifications if the log wants them.
inline Failure create_native_context(ContextState& context) {
    List<cl_device_id> ids(context.devices.size());
    for (std::size_t i = 0; i < ids.size(); ++i) ids[i] = context.device(i).id;
    const std::vector<cl_context_properties>& asked = context.settings.properties;
    List<cl_context_properties> properties(asked.data(), asked.data() + asked.size());
    bool has_platform = false;
    for (std::size_t i = 0; i < properties.size(); i += 2)
        has_platform = has_platform || properties[i] == CL_CONTEXT_PLATFORM;
    const cl_context_properties ending[] = {CL_CONTEXT_PLATFORM,
                                            reinterpret_cast<cl_context_properties>(context.device().platform), 0};
    for (std::size_t i = has_platform ? 2 : 0; i < 3; ++i) properties.push_back(ending[i]);

    const bool listening = context.log.wants(LogLevel::warning);
    if (listening) {
        static std::atomic<std::uintptr_t> last_id{0};
        context.log.notification_id = ++last_id;
        context.log.callbacks = context.callbacks;
        Registry<Log>::instance().add(&context.log);
    }
    void* const id =
        reinterpret_cast<void*>(context.log.notification_id);  // NOLINT(performance-no-int-to-ptr): never dereferenced
    cl_int code = CL_SUCCESS;
    *context.handle.receiver() = driver().CreateContext(properties.data(), static_cast<cl_uint>(ids.size()), ids.data(),
                                                        listening ? log_notification : nullptr, id, &code);
    return code == CL_SUCCESS ? Failure()
                              : make_driver_error(code, {"making a context on '", context.device().name, "'"});
}

inline Failure make_context(span<const Device> devices, const ContextOptions& options, Ref<ContextState>& made) {
    const ContextSettings& settings = Internals::state(options);
    if (devices.empty())
        return make_error(
            NoDeviceError(CL_DEVICE_NOT_FOUND, "a context needs at least one device, but the list is empty"));
    if (settings.default_queue != nullptr)
        return make_argument_error(
            CL_INVALID_CONTEXT,
            {"a new context cannot have an existing queue; give default_queue() to Context::retain"});
    const DeviceState& first = Internals::state(devices[0]);
    for (const Device& device : devices) {
        const DeviceState& facts = Internals::state(device);
        if (facts.platform != first.platform) {
            return make_argument_error(CL_INVALID_DEVICE, {"the devices of a context must share a platform, but got ",
                                                           first.description(), " and ", facts.description()});
        }
    }
    Ref<ContextState> context;
    Failure failed = start_context(settings, context);
    if (failed) return failed;
    for (const Device& device : devices) {
        if (!context->devices.contains(device)) context->devices.push_back(device);
    }
    failed = create_native_context(*context);
    if (!failed) failed = complete_context(*context);
    if (!failed) made = context;
    return failed;
}

inline Failure make_context(const Selector& selector, const ContextOptions& options, Ref<ContextState>& made) {
    Ref<DeviceState> picked;
    if (Failure failed = pick_device(Internals::state(selector), picked)) return failed;
    const auto device = Internals::make<Device>(picked);
    return make_context({&device, 1}, options, made);
}

}  // namespace detail
CLWRAP_IMPL_END
