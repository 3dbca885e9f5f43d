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

/// Sets one argument, if that needs no check and no conversion.
inline bool repeat_argument(const KernelState& kernel, cl_uint index, const Argument& argument,
                            ParameterState& parameter) {
    if (parameter.type != argument.type) return false;
    const ArgumentKind kind = argument.type.kind();
    cl_int code = CL_SUCCESS;
    if (kind == ArgumentKind::number) {
        if (parameter.held == argument.number && parameter.holds) return true;
        if (parameter.converts) return false;
        parameter.held = argument.number;
        code = driver().SetKernelArg(kernel.handle.get(), index, argument.type.element().size, &argument.number);
    } else if (kind == ArgumentKind::buffer) {
        const auto* const view = static_cast<const MemoryView*>(argument.data);
        if (view == nullptr || view->context != kernel.context.get()) return false;
        if (parameter.held == view->serial && parameter.holds) return true;
        cl_mem memory = view->handle.load();
        if (memory == nullptr || view->allocation->host != nullptr) return false;
        parameter.held = view->serial;
        code = driver().SetKernelArg(kernel.handle.get(), index, sizeof(cl_mem), &memory);
    } else if (kind == ArgumentKind::value) {
        return !parameter.converts && driver().SetKernelArg(kernel.handle.get(), index, argument.type.element().size,
                                                            argument.data) == CL_SUCCESS;
    } else {
        std::uint64_t identity = 0;
        return parameter.holds && identify(kernel, argument, identity) && identity == parameter.held;
    }
    return parameter.holds = code == CL_SUCCESS;
}

/// Returns false, having enqueued nothing, if the launch is not of this kind.
inline bool repeat_launch(KernelState& kernel, const LaunchState& launch, const Arguments& arguments) {
    ContextState& context = *kernel.context;
    const Placement& placement = Internals::state(launch.order);
    if (placement.on.queue && placement.on.context.get() != &context) return false;
    QueueState& queue = placement.on.queue ? *placement.on.queue : *context.default_queue.load();
    if (!placement.waits.empty() || context.launches_need_events.load(std::memory_order_relaxed) ||
        queue.blocked.load(std::memory_order_relaxed))
        return false;

    const std::lock_guard<std::mutex> lock(kernel.mutex);
    RepeatableLaunch& last = kernel.repeatable;
    if (last.remaining == 0 || last.queue_number != queue.number || arguments.size() != kernel.parameters.size() ||
        std::memcmp(&last.geometry, &launch.geometry, sizeof last.geometry) != 0)
        return false;
    ParameterState* parameter = kernel.parameters.data();
    cl_uint index = 0;
    for (const Argument& argument : arguments) {
        if (!repeat_argument(kernel, index++, argument, *parameter++)) return false;
    }
    if (last.range.enqueue(queue.handle.get(), kernel.handle.get(), 0, nullptr, nullptr) != CL_SUCCESS) return false;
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
