#pragma once

#include <cstdint>
#include <cstring>
#include <mutex>

#include "clwrap/impl/kernel/set_arguments.hpp"
#include "clwrap/kernel.hpp"

CLWRAP_NAMESPACE_BEGIN

namespace detail {

// The launch in a loop: the same queue and geometry as the last one, and arguments of the types that have passed their
// checks before. It decides and reports nothing. Whatever is unusual goes to run_launch().

/// Sets a vector or a struct. Any other argument must be the one that the driver holds.
CLWRAP_DETAIL_NOINLINE inline bool repeat_other_argument(const KernelState& kernel, cl_uint index,
                                                         const Argument& argument) {
    const ParameterState& parameter = kernel.parameters[index];
    if (argument.type.kind() == ArgumentKind::value)
        return !parameter.converts &&
               driver().SetKernelArg(kernel.launched, index, argument.type.element().size, argument.data) == CL_SUCCESS;
    std::uint64_t identity = 0;
    return parameter.is_set && identify(kernel, argument, identity) && identity == parameter.identity;
}

/// Sets the arguments, as long as that needs no check and no conversion. Returns whether it has set them all.
inline bool repeat_arguments(KernelState& kernel, const QueueState& queue, const Arguments arguments) {
    cl_kernel handle = kernel.launched;
    ParameterState* parameter = kernel.parameters.data();
    cl_uint index = 0;
    for (const Argument* argument = arguments.begin(); argument != arguments.end(); ++argument, ++parameter, ++index) {
        if (parameter->type != argument->type) return false;
        const ArgumentKind kind = argument->type.kind();
        std::uint64_t identity = argument->number;
        const void* value = &argument->number;
        std::size_t size = argument->type.element().size;
        cl_mem memory = nullptr;
        if (kind == ArgumentKind::buffer) {
            const auto* const view = static_cast<const MemoryView*>(argument->data);
            if (view == nullptr || view->context != kernel.context.get()) return false;
            identity = view->serial;
            if (parameter->identity == identity && parameter->is_set) continue;
            memory = view->handle.load();
            if (memory == nullptr || view->allocation->host != nullptr) return false;
            if (!queue.manual_order)
                view->allocation->note_untracked_use(may_write(*parameter, *argument, *view->allocation));
            value = &memory;
            size = sizeof(cl_mem);
        } else if (kind == ArgumentKind::number) {
            if (parameter->identity == identity && parameter->is_set) continue;
            if (parameter->converts) return false;
        } else if (repeat_other_argument(kernel, index, *argument)) {
            continue;
        } else {
            return false;
        }
        parameter->identity = identity;
        parameter->is_set = driver().SetKernelArg(handle, index, size, value) == CL_SUCCESS;
        if (!parameter->is_set) return false;
    }
    return true;
}

/// For a kernel whose handle the user has, and may have given other arguments: sets again what repeat_arguments() took
/// to be in place. Returns whether the driver took them all.
CLWRAP_DETAIL_NOINLINE inline bool restore_arguments(const KernelState& kernel, const Arguments arguments) {
    for (cl_uint i = 0; i < arguments.size(); ++i) {
        const ParameterState& parameter = kernel.parameters[i];
        const ArgumentKind kind = parameter.type.kind();
        if (kind == ArgumentKind::value) continue;
        cl_mem memory = kind == ArgumentKind::buffer ? buffer_in(arguments[i])->handle.load() : nullptr;
        const void* value = &parameter.native_value;
        if (kind == ArgumentKind::buffer) value = &memory;
        if (kind == ArgumentKind::number && !parameter.converts) value = &arguments[i].number;
        if (kind == ArgumentKind::local) value = nullptr;
        if (driver().SetKernelArg(kernel.launched, i, parameter.native_size, value) != CL_SUCCESS) return false;
    }
    return true;
}

inline bool agree_but_for_size(const LaunchGeometry& a, const LaunchGeometry& b) noexcept {
    const LaunchForm &form_of_a = a, &form_of_b = b;
    return std::memcmp(&form_of_a, &form_of_b, sizeof(LaunchForm)) == 0 &&
           (a.local_dimensions == 0 || a.local == b.local) && (a.offset_dimensions == 0 || a.offset == b.offset);
}

/// Whether a launch that differs from the last in its size alone can go to the driver as it is. If so, `last` takes
/// that size.
CLWRAP_DETAIL_NOINLINE inline bool repeat_with_other_size(RepeatableLaunch& last, const Triple& size) noexcept {
    if (size.has_zero() || size.product() >= last.any_size_below) return false;
    last.range.global = last.geometry.size = size;
    return true;
}

/// Returns false, having enqueued nothing, if the launch is not of this kind.
inline bool repeat_launch(KernelState& kernel, const LaunchState& launch, const Arguments& arguments) {
    ContextState& context = *kernel.context;
    const Placement& placement = Internals::state(launch.order);
    if (placement.on.queue && placement.on.context.get() != &context) return false;
    QueueState& queue = placement.on.queue ? *placement.on.queue : *context.default_queue.load();
    if (!placement.waits.empty() || context.launches_need_events.load(std::memory_order_relaxed) ||
        queue.blocked.load(std::memory_order_relaxed) || !queue.untracked.load(std::memory_order_relaxed))
        return false;

    const std::lock_guard<std::mutex> lock(kernel.mutex);
    RepeatableLaunch& last = kernel.repeatable;
    if (last.remaining == 0 || last.queue_number != queue.number || arguments.size() != kernel.parameters.size())
        return false;
    const LaunchGeometry& geometry = launch.geometry;
    if (!agree_but_for_size(last.geometry, geometry)) return false;
    if (!(last.geometry.size == geometry.size) && !repeat_with_other_size(last, geometry.size)) return false;
    std::unique_lock<std::mutex> handle_lock(context.exposed_kernel_mutex, std::defer_lock);
    if (kernel.exposed.load(std::memory_order_relaxed)) handle_lock.lock();
    if (!repeat_arguments(kernel, queue, arguments) || (handle_lock && !restore_arguments(kernel, arguments)))
        return false;
    const UntrackedCall call(queue);
    if (!call.is_allowed()) return false;
    const Range& range = last.range;
    if (driver().EnqueueNDRangeKernel(queue.handle.get(), kernel.launched, range.dimensions,
                                      last.geometry.offset_dimensions != 0 ? range.offset.at : nullptr, range.global.at,
                                      range.has_local ? range.local.at : nullptr, 0, nullptr, nullptr) != CL_SUCCESS)
        return false;
    --last.remaining;
    kernel.last_launch->position.store(queue.note_submitted(), std::memory_order_relaxed);
    return true;
}

CLWRAP_API void launch_kernel(KernelState& kernel, const LaunchState& launch, const Arguments& arguments) {
    if (!repeat_launch(kernel, launch, arguments)) kernel.context->code.launch(kernel, launch, arguments, false);
}

CLWRAP_API Event enqueue_kernel(KernelState& kernel, const LaunchState& launch, const Arguments& arguments) {
    return as_event(kernel.context->code.launch(kernel, launch, arguments, true));
}

}  // namespace detail

CLWRAP_NAMESPACE_END
