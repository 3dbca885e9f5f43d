#pragma once

#include <cstdint>
#include <vector>

#include "clwrap/impl/base/span.hpp"
#include "clwrap/impl/runtime/process_exit.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

inline std::size_t device_index(const ContextState& context, cl_device_id device) {
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        if (context.device(i).id == device) return i;
    }
    throw_argument_error(CL_INVALID_DEVICE, {"device '", InfoReader(device).text(CL_DEVICE_NAME), "' is not part of this context"});
}

inline Ref<QueueState> add_queue(ContextState& context, Handle<cl_command_queue> handle, std::size_t device,
                                             cl_command_queue_properties bits) {
    Ref<QueueState> queue = new QueueState;
    queue->handle = std::move(handle);
    queue->device = &context.device(device);
    // PoCL's queues do not retain a sub-device, and its threads still read it after the last wait. So it is never
    // freed.
    if (queue->device->sub_device && queue->device->is_pocl())
        check(retain_native(queue->device->id), "retaining a sub-device");
    queue->device_index = device;
    queue->gates.mutex = &context.gate_mutex;
    queue->returns_early = queue->device->is_rusticl();
    queue->out_of_order = (bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    queue->profiling = (bits & CL_QUEUE_PROFILING_ENABLE) != 0;
    context.add_queue(queue);
    return queue;
}

inline Failure make_queue(ContextState& context, std::size_t device, cl_command_queue_properties bits,
                                      Ref<QueueState>& queue) {
    if (context.settings.profiling || context.recorder) bits |= CL_QUEUE_PROFILING_ENABLE;
    const DeviceState& facts = context.device(device);
    if ((bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE &
         ~InfoReader(facts.id).value<cl_ulong>(CL_DEVICE_QUEUE_PROPERTIES)) != 0) {
        return make_error(unsupported(facts, {"out-of-order queues"}));
    }
    cl_int code = CL_SUCCESS;
    Handle<cl_command_queue> handle(driver().CreateCommandQueue(context.handle.get(), facts.id, bits, &code));
    if (code != CL_SUCCESS) return make_driver_error(code, {"making a queue on '", facts.name, "'"});
    queue = add_queue(context, std::move(handle), device, bits);
    return {};
}

/// Adds what the environment asks for to the context's settings, and starts its log and its recorder.
inline Failure start_observing(ContextState& context) {
    ContextSettings& settings = context.settings;
    if (!context.log.open(settings.log, settings.log_level)) {
        return make_argument_error(CL_INVALID_VALUE,
                       {"CLWRAP_LOG is '", environment("CLWRAP_LOG"), "', but must be warning, info or debug"});
    }
    settings.guard_zones = settings.guard_zones || environment_switch("CLWRAP_CHECK");
    if (settings.trace.empty() && environment_switch("CLWRAP_TRACE")) settings.trace = environment("CLWRAP_TRACE");
    Timeline* const timeline = settings.trace.empty() ? nullptr : Timeline::open(settings.trace);
    if (!settings.trace.empty() && timeline == nullptr) {
        return make_argument_error(CL_INVALID_VALUE, {"the timeline '", settings.trace,
                                          "' cannot be written; check CLWRAP_TRACE or ContextOptions::trace"});
    }
    if (timeline != nullptr || settings.collect_profile || environment_switch("CLWRAP_PROFILE"))
        context.recorder = new Recorder(timeline, context.log);
    context.observed = context.recorder || settings.guard_zones;
    return {};
}

inline Failure start_queues(ContextState& context) {
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        Ref<QueueState> queue;
        if (Failure failed = make_queue(context, i, 0, queue)) return failed;
        context.default_queues.push_back(queue);
        context.log.write(LogLevel::info, {"using ", context.device(i).description(), ", ", context.device(i).version});
    }
    context.print_profile = environment_switch("CLWRAP_PROFILE");
    ContextState::roster().add(&context);
    finish_work_at_exit();
    return {};
}

// The driver gets a serial number and no pointer, because its context can outlive ours.
inline void CL_CALLBACK log_notification(const char* message, const void* /*details*/, std::size_t /*size*/,
                                                     void* serial) noexcept {
    const bool was_inside = std::exchange(inside_driver_callback(), true);
    ignore_exceptions([&] {
        for (const Ref<Counted>& living : ContextState::roster().living()) {
            auto& context = static_cast<ContextState&>(*living);
            if (context.serial == reinterpret_cast<std::uintptr_t>(serial))
                context.log.write(LogLevel::warning, {"the driver reports: ", message});
        }
    });
    inside_driver_callback() = was_inside;
}

inline Failure make_context(span<const Device> devices, const ContextSettings& settings,
                                        Ref<ContextState>& made) {
    if (devices.empty())
        return make_error(
            NoDeviceError(CL_DEVICE_NOT_FOUND, "a context needs at least one device, but the list is empty"));
    const Ref<ContextState> context = new ContextState;
    const DeviceState& first = Internals::state(devices[0]);
    std::vector<cl_device_id> ids(devices.size());
    for (const Device& device : devices) {
        const DeviceState& facts = Internals::state(device);
        if (facts.platform != first.platform) {
            return make_argument_error(CL_INVALID_DEVICE, {"the devices of a context must share a platform, but got ",
                                               first.description(), " and ", facts.description()});
        }
        bool repeated = false;
        for (cl_device_id id : ids) repeated = repeated || id == facts.id;
        if (repeated) continue;
        ids[context->devices.size()] = facts.id;
        context->devices.push_back(device);
    }
    context->settings = settings;
    if (Failure failed = start_observing(*context)) return failed;

    std::vector<cl_context_properties>& properties = context->settings.properties;
    bool has_platform = false;
    for (std::size_t i = 0; i < properties.size(); i += 2)
        has_platform = has_platform || properties[i] == CL_CONTEXT_PLATFORM;
    const cl_context_properties ending[] = {CL_CONTEXT_PLATFORM,
                                            reinterpret_cast<cl_context_properties>(first.platform), 0};
    for (std::size_t i = has_platform ? 2 : 0; i < 3; ++i) properties.push_back(ending[i]);

    const bool listening = context->log.wants(LogLevel::warning);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): never dereferenced
    void* const serial = reinterpret_cast<void*>(static_cast<std::uintptr_t>(listening ? context->serial : 0));
    cl_int code = CL_SUCCESS;
    context->handle =
        Handle<cl_context>(driver().CreateContext(properties.data(), static_cast<cl_uint>(context->devices.size()),
                                                  ids.data(), listening ? log_notification : nullptr, serial, &code));
    if (code != CL_SUCCESS) return make_driver_error(code, {"making a context on '", first.name, "'"});
    if (Failure failed = start_queues(*context)) return failed;
    made = context;
    return {};
}

/// The state of a native context: the living one if there is one, so that all its objects share queues and options.
inline Ref<ContextState> wrap_context(Handle<cl_context> handle, const ContextSettings& settings = {}) {
    static auto* const one_at_a_time = new std::recursive_mutex;
    const std::lock_guard<std::recursive_mutex> lock(*one_at_a_time);
    for (const Ref<Counted>& living : ContextState::roster().living()) {
        auto& context = static_cast<ContextState&>(*living);
        if (context.handle.get() == handle.get()) return &context;
    }
    Ref<ContextState> context = new ContextState;
    context->handle = std::move(handle);
    for (cl_device_id id : query<std::vector<cl_device_id>>(context->handle.get(), CL_CONTEXT_DEVICES))
        context->devices.push_back(Device::retain(id));
    context->settings = settings;
    throw_if(start_observing(*context));
    throw_if(start_queues(*context));
    return context;
}

/// The context of a native object, which `name` asks it for.
inline Ref<ContextState> context_of(InfoSource object, cl_uint name) {
    return wrap_context(retained(query<cl_context>(object, name)));
}

}  // namespace detail
CLWRAP_NAMESPACE_END
