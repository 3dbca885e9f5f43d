#pragma once

#include <cstddef>
#include <string>
#include <utility>

#include "clwrap/impl/base/failure.hpp"
#include "clwrap/impl/device/newer_calls.hpp"
#include "clwrap/impl/runtime/fence.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline std::size_t device_index(const ContextState& context, cl_device_id device) {
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        if (context.device(i).id == device) return i;
    }
    throw_argument_error(CL_INVALID_DEVICE,
                         {"device '", InfoReader(device).text(CL_DEVICE_NAME), "' is not part of this context"});
}

/// For a queue that the user has made, or gives a command. The caller holds the context's lock.
inline void note_queue_in_use(ContextState& context, QueueState& queue) {
    QueueList& queues = context.queue_list;
    // From here on launches take events; see launches_take_events().
    if (queues.set_in_use(queue, true) && queues.ordered_count() == 2 && context.may_wait_unseen.load())
        mark_all_queues(context);
    // Launches are quicker again once all but one queue have gone.
    constexpr std::uint64_t interval = 256;
    if (queues.ordered_count() > 1 && queue.progress->last() % interval == interval - 1) queues.sweep();
}

/// Takes a queue of the driver's into `context`. `made` has the properties that it was made with.
inline Ref<QueueState> add_queue(ContextState& context, Handle<cl_command_queue> handle, std::size_t device,
                                 const QueueSettings& made, bool profiling) {
    Ref<QueueState> queue = new QueueState;
    queue->handle = std::move(handle);
    queue->device = &context.device(device);
    // This reference is never given up.
    if (queue->device->sub_device && queue->device->quirks.reads_released_sub_device)
        check(retain_native(queue->device->id), "retaining a sub-device");
    queue->device_index = device;
    queue->name = made.name;
    queue->manual_order = made.manual_order;
    queue->out_of_order = (made.bits & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;

    queue->profiling = profiling;

    const ContextLock lock = context.lock();
    context.queue_list.add(queue);
    return queue;
}

/// A queue with properties beyond those of OpenCL 1.2.
inline Failure create_queue_with_properties(const ContextState& context, const DeviceState& device,
                                            const QueueSettings& settings, Handle<cl_command_queue>& made) {
    auto* const create = core_or_extension(NewerDriver(device).CreateCommandQueueWithProperties, device, 200,
                                           "clCreateCommandQueueWithPropertiesKHR");
    if (create == nullptr ||
        (version_number(device.version) < 200 && !has_word(device.extensions, "cl_khr_create_command_queue")))
        return make_error(unsupported(device, {"queue properties"}));
    std::string names;
    for (std::size_t i = 0; i < settings.properties.size(); i += 2)
        append_item(names, ", ", {"0x", hexadecimal(settings.properties[i], 4), " = ", settings.properties[i + 1]});
    List<cl_bitfield> list(settings.properties.data(), settings.properties.data() + settings.properties.size());
    for (const cl_bitfield value : {cl_bitfield{CL_QUEUE_PROPERTIES}, settings.bits, cl_bitfield{0}})
        list.push_back(value);
    cl_int code = CL_SUCCESS;
    *made.receiver() = create(context.handle.get(), device.id, list.data(), &code);
    return code == CL_SUCCESS
               ? Failure()
               : make_driver_error(code, {"making a queue on '", device.name, "' with the properties ", names});
}

inline Failure make_queue(ContextState& context, std::size_t device, const QueueSettings& asked,
                          Ref<QueueState>& queue) {
    if (Failure refused = refusal_in_forked_child()) return refused;
    const DeviceState& facts = context.device(device);
    const bool profiling = context.settings.profiling || (asked.bits & CL_QUEUE_PROFILING_ENABLE) != 0;
    const bool may_be_timed = context.settings.tune_launches && facts.gives_times();
    SetQueueProperty* set_property = may_be_timed && !profiling && facts.quirks.can_switch_timestamps
                                         ? NewerDriver(facts).SetCommandQueueProperty.function
                                         : nullptr;
    const cl_command_queue_properties bits =
        asked.bits | (profiling || set_property != nullptr ? CL_QUEUE_PROFILING_ENABLE : 0);
    const cl_command_queue_properties lacking = bits & ~facts.queue_properties;
    if ((lacking & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0)
        return make_error(unsupported(facts, {"out-of-order queues"}));
    if ((lacking & CL_QUEUE_PROFILING_ENABLE) != 0)
        return make_error(unsupported(facts, {"timing its commands, which profiling, a profile and a timeline need"}));

    Handle<cl_command_queue> handle;
    if (asked.properties.empty()) {
        cl_int code = CL_SUCCESS;
        *handle.receiver() = driver().CreateCommandQueue(context.handle.get(), facts.id, bits, &code);
        if (code != CL_SUCCESS) return make_driver_error(code, {"making a queue on '", facts.name, "'"});
    } else if (Failure failed = create_queue_with_properties(context, facts, {bits, asked.properties}, handle)) {
        return failed;
    }

    if (set_property != nullptr &&
        set_property(handle.get(), CL_QUEUE_PROFILING_ENABLE, CL_FALSE, nullptr) != CL_SUCCESS)
        set_property = nullptr;
    const ContextLock lock = context.lock();
    queue = add_queue(context, std::move(handle), device, {bits, {}, asked.manual_order, asked.name}, profiling);
    queue->may_be_timed = may_be_timed;
    queue->timing.set_property = set_property;
    return {};
}

/// For a queue whose handle other code has, and may enqueue on unseen.
inline void expose_queue(ContextState& context, QueueState& queue) {
    expect_unseen_waits(context);
    queue.exposed = true;
}

/// The state of a native queue of `context`.
inline Ref<QueueState> wrap_queue(ContextState& context, cl_command_queue native) {
    const ContextLock lock = context.lock();
    Ref<QueueState> queue = context.queue_list.find(native);
    if (!queue) {
        const std::size_t device = device_index(context, query<cl_device_id>(native, CL_QUEUE_DEVICE));
        const auto bits = query<cl_command_queue_properties>(native, CL_QUEUE_PROPERTIES);
        queue = add_queue(context, retained(native), device, {bits, {}}, (bits & CL_QUEUE_PROFILING_ENABLE) != 0);
    }
    note_queue_in_use(context, *queue);
    expose_queue(context, *queue);
    return queue;
}

/// Has later commands of `queue` wait for those of `other` so far, except those that a user event holds up. Order by
/// data has clwrap's own commands follow these too. The caller holds the context's lock.
inline void follow_unblocked_commands(const ContextState& context, const QueueState& queue, const QueueState& other) {
    if (&other == &queue || !other.may_be_busy()) return;
    for (const EventRef& event : context.user_events->mark_unblocked(other)) {
        if (event) mark_after(queue.handle.get(), event->handle.get());
    }
}

/// Makes `queue` the default one; see QueueList::default_queue(). Its commands then follow those of this thread's
/// previous one, unless another thread still sends its own there.
inline void switch_default_queue(ContextState& context, const Ref<QueueState>& queue) {
    context.code.forget_thread_at_exit();
    const ContextLock lock = context.lock();
    const QueueState& previous = *context.queue_list.default_queue();
    if (!context.queue_list.is_default_elsewhere(previous)) follow_unblocked_commands(context, *queue, previous);
    context.queue_list.set_default(queue);
}

}  // namespace detail
CLWRAP_IMPL_END
