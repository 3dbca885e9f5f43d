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
                                                         const Argument& argument, const QueueProgress& queue) {
    const ParameterState& parameter = kernel.parameters[index];
    if (argument.type.kind() == ArgumentKind::value)
        return !parameter.converts &&
               driver().SetKernelArg(kernel.launched, index, argument.type.element().size, argument.data) == CL_SUCCESS;
    std::uint64_t identity = 0;
    if (!parameter.is_set || !identify(kernel, argument, identity) || identity != parameter.identity) return false;
    const ImageState* const image = image_in(argument);
    return image == nullptr || image->last_launches[parameter.may_write ? 1 : 0].repeat(queue);
}

/// Sets the arguments, as long as that needs no check, no conversion and no wait for another queue. Returns whether it
/// has set them all. While a launch may be repeated, every parameter that has an identity is set.
CLWRAP_DETAIL_NOINLINE inline bool repeat_arguments(KernelState& kernel, const Argument* argument, cl_uint count,
                                                    const QueueProgress& queue) {
    ParameterState* parameter = kernel.parameters.data();
    for (cl_uint index = 0; index != count; ++index, ++argument, ++parameter) {
        if (parameter->type != argument->type) return false;
        const ArgumentKind kind = argument->type.kind();
        if (kind == ArgumentKind::number) {
            if (parameter->identity == argument->number) continue;
            if (parameter->converts) return false;
            parameter->native_value = parameter->identity = argument->number;
        } else if (kind == ArgumentKind::buffer) {
            const auto* const view = static_cast<const MemoryView*>(argument->data);
            if (view == nullptr || view->context != kernel.context.get()) return false;
            if (!view->last_launches[parameter->may_write ? 1 : 0].repeat(queue) && view->bytes != 0) return false;
            if (parameter->identity == view->serial) continue;
            cl_mem memory = view->handle.load();
            if (memory == nullptr || view->allocation->host != nullptr) return false;
            parameter->identity = view->serial;
            std::memcpy(&parameter->native_value, &memory, sizeof(cl_mem));
        } else if (repeat_other_argument(kernel, index, *argument, queue)) {
            continue;
        } else {
            return false;
        }
        if (driver().SetKernelArg(kernel.launched, index, parameter->native_size, &parameter->native_value) !=
            CL_SUCCESS) {
            parameter->is_set = false;
            kernel.repeatable.remaining = 0;
            return false;
        }
    }
    return true;
}

CLWRAP_DETAIL_INLINE inline bool repeat_enqueue(KernelState& kernel, const QueueState& queue) {
    RepeatableLaunch& last = kernel.repeatable;
    if ((kernel.variables && !kernel.variables->last_launch.repeat(*queue.progress)) ||
        driver().EnqueueNDRangeKernel(queue.handle.get(), kernel.launched, last.range.dimensions, last.offset,
                                      last.range.global.at, last.local, 0, nullptr, nullptr) != CL_SUCCESS)
        return false;
    --last.remaining;
    kernel.last_launch->position = queue.progress->advance();
    return true;
}

/// For a kernel whose handle the user has, and may have given other arguments: sets them all again, and enqueues.
CLWRAP_DETAIL_NOINLINE inline bool repeat_exposed(KernelState& kernel, QueueState& queue, const Arguments& arguments) {
    const auto count = static_cast<cl_uint>(arguments.size());
    if (!repeat_arguments(kernel, arguments.data(), count, *queue.progress)) return false;
    for (cl_uint i = 0; i < count; ++i) {
        const ParameterState& parameter = kernel.parameters[i];
        const ArgumentKind kind = parameter.type.kind();
        if (kind != ArgumentKind::value &&
            driver().SetKernelArg(kernel.launched, i, parameter.native_size,
                                  kind == ArgumentKind::local ? nullptr : &parameter.native_value) != CL_SUCCESS)
            return false;
    }
    return repeat_enqueue(kernel, queue);
}

CLWRAP_DETAIL_INLINE inline bool agree_but_for_size(const LaunchGeometry& a, const LaunchGeometry& b) noexcept {
    const LaunchForm &form_of_a = a, &form_of_b = b;
    return std::memcmp(&form_of_a, &form_of_b, sizeof(LaunchForm)) == 0 &&
           (a.local_dimensions == 0 || a.local == b.local) && (a.offset_dimensions == 0 || a.offset == b.offset);
}

/// Whether a launch that differs from the last in its size alone can go to the driver without a new plan. If so, the
/// last launch takes that size.
CLWRAP_DETAIL_NOINLINE inline bool repeat_with_other_size(KernelState& kernel, const Triple& size) noexcept {
    RepeatableLaunch& last = kernel.repeatable;
    if (size.has_zero()) return false;
    if (size.product() >= last.any_size_below) {
        if (!kernel.planner || last.offset != nullptr || size.product() >= UINT32_MAX ||
            !kernel.planner->resize(last.range, size, last.granted - last.remaining))
            return false;
        last.local = last.range.has_local ? last.range.local.at : nullptr;
    }
    last.range.global = last.geometry.size = size;
    return true;
}

/// Returns false, having enqueued nothing, if the launch is not of this kind. A Binding passes its own `arguments`,
/// which the context's lock guards.
CLWRAP_DETAIL_INLINE inline bool repeat_launch(KernelState& kernel, const LaunchState& launch,
                                               const Arguments& arguments) {
    ContextState& context = *kernel.context;
    const Placement& placement = launch.order;
    if (context.is_forked_child.load(std::memory_order_relaxed) || !placement.waits.empty() ||
        (placement.on.queue && placement.on.context.get() != &context))
        return false;

    const std::lock_guard<std::recursive_mutex> lock(context.mutex);
    QueueState& queue = placement.on.queue ? *placement.on.queue : *context.queue_list.default_queue();
    if (queue.blocked.load(std::memory_order_relaxed) || launches_take_events(context, queue)) return false;
    RepeatableLaunch& last = kernel.repeatable;
    if (last.remaining == 0 || last.queue_number != queue.number || arguments.size() != kernel.parameters.size())
        return false;
    const LaunchGeometry& geometry = launch.geometry;
    if (!agree_but_for_size(last.geometry, geometry)) return false;
    if (!(last.geometry.size == geometry.size) && !repeat_with_other_size(kernel, geometry.size)) return false;
    const bool is_enqueued =
        kernel.exposed.load(std::memory_order_relaxed)
            ? repeat_exposed(kernel, queue, arguments)
            : repeat_arguments(kernel, arguments.data(), static_cast<cl_uint>(arguments.size()), *queue.progress) &&
                  repeat_enqueue(kernel, queue);
    // Some records may have moved on to the next position, which therefore must not become that of a blocked command.
    if (!is_enqueued) queue.progress->advance();
    return is_enqueued;
}

CLWRAP_API void launch_kernel(KernelState& kernel, const LaunchState& launch, const Arguments& arguments) {
    if (!repeat_launch(kernel, launch, arguments)) kernel.context->code.launch(kernel, launch, arguments, false);
}

CLWRAP_API Event enqueue_kernel(KernelState& kernel, const LaunchState& launch, const Arguments& arguments) {
    return as_event(kernel.context->code.launch(kernel, launch, arguments, true));
}

}  // namespace detail

CLWRAP_NAMESPACE_END
