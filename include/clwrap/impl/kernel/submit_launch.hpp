#pragma once

#include <cstddef>

#include "clwrap/impl/base/few.hpp"
#include "clwrap/impl/kernel/enqueue_range.hpp"
#include "clwrap/impl/kernel/set_arguments.hpp"
#include "clwrap/impl/kernel/slice_copies.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Sets the arguments and enqueues the range. If it returns a failure, the kernel has not run.
inline cl_int enqueue_launch(KernelLaunch& launch, const SliceCopies& copies, Steps& steps) {
    KernelState& kernel = launch.kernel;
    RepeatableLaunch& last = kernel.repeatable;
    if (kernel.planner) kernel.planner->repeated(last.granted - last.remaining);
    last.granted = last.remaining = 0;
    set_arguments(kernel, copies.arguments());
    announce_reached_svm(kernel, launch.arguments);
    const bool may_repeat = copies.empty() && !kernel.has_reached_svm && kernel.context->observers.empty();
    cl_int code = copies.copy_in(steps);
    if (code == CL_SUCCESS) code = enqueue_range(launch, steps, may_repeat);
    if (code == CL_SUCCESS) copies.copy_back(steps);
    return code;
}

/// Lists the memory that a launch's arguments name. `wrapped` gets the views that it makes for buffers of CLHPP's.
inline void list_uses(const KernelLaunch& launch, const DeviceState& device, Few<MemoryUse>& uses,
                      List<Ref<MemoryView>>& wrapped) {
    const KernelState& kernel = launch.kernel;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const Argument& argument = launch.arguments[i];
        const ContextState* const context = context_in(argument);
        if (context == nullptr && foreign_buffer_in(argument) == nullptr) continue;
        // Memory of another context is refused before it is touched under this one's lock.
        if (context != kernel.context.get()) check_argument(kernel, i, argument);
        if (sampler_in(argument) != nullptr) continue;
        const bool may_write = !is_only_read(kernel.parameters[i], argument);
        MemoryUse& use = uses.push_back(use_of(with_foreign_wrapped(argument, wrapped), may_write));
        use.argument = i;
        const MemoryView* const view = buffer_in(argument);
        if (view != nullptr && !view->needs_copy_for(device)) use.repeated = &view->last_launches[may_write ? 1 : 0];
        if (const ImageState* image = image_in(argument)) use.repeated = &image->last_launches[may_write ? 1 : 0];
    }
}

/// Hands a launch to submit(), once no argument is a marked host range. The types of the arguments have been checked.
inline Ref<EventState> submit_launch(KernelLaunch& launch, QueueState& queue, span<const Event> waits, bool tracked) {
    KernelState& kernel = launch.kernel;
    ContextState& context = *kernel.context;
    const bool is_empty = launch.range.global.has_zero();
    if (kernel.uses_local_memory || is_empty || !context.observers.empty())
        check_local_memory(kernel, queue, launch.arguments);
    // An empty launch sets no arguments, since not every driver takes the null of an empty buffer. Observers get only
    // arguments that suit.
    for (std::size_t i = 0; i < launch.arguments.size() && (is_empty || !context.observers.empty()); ++i)
        check_argument(kernel, i, launch.arguments[i]);

    List<Ref<MemoryView>> wrapped;
    Few<MemoryUse> uses(launch.arguments.size());
    if (!is_empty) list_uses(launch, *queue.device, uses, wrapped);
    const auto subject = [&](std::size_t index) { return kernel.subject(index); };
    const SliceCopies copies(queue, launch.arguments, uses.all(), subject);
    const auto enqueue = [&](Steps& steps) { return enqueue_launch(launch, copies, steps); };
    const auto explain = [&](cl_int code) { explain_refusal(kernel, queue, launch.range, code); };
    const FunctionRef<void(cl_int)> explain_failure = explain;

    Operation operation(kernel.signature.name.c_str(), Operation::Kind::launch,
                        tracked ? Operation::Mode::tracked : Operation::Mode::silent, context, queue, enqueue);
    operation.waits = waits;
    operation.is_empty = is_empty;
    operation.uses = uses.all();
    operation.explain_failure = &explain_failure;
    operation.launch = &launch;
    operation.arguments = &launch.arguments;
    operation.shared_memory = launch.shared_memory;
    if (kernel.variables) operation.variables = &kernel.variables->use;
    return submit(operation);
}

}  // namespace detail
CLWRAP_COMMAND_END
