#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "clwrap/impl/kernel/enqueue_range.hpp"
#include "clwrap/impl/kernel/set_arguments.hpp"
#include "clwrap/impl/memory/slice_copies.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Lets the next `count` launches that are like this one go through repeat_launch().
inline void allow_repeats(const KernelLaunch& launch, const QueueState& queue, const Range& range,
                          std::uint32_t count) {
    RepeatableLaunch& last = launch.kernel.repeatable;
    last.remaining = last.granted = count;
    last.queue_number = queue.number;
    last.geometry = launch.geometry;
    last.range = range;
    last.offset = launch.geometry.offset_dimensions != 0 ? last.range.offset.at : nullptr;
    last.local = range.has_local ? last.range.local.at : nullptr;
    last.any_size_below = any_size_below(launch);
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        ParameterState& parameter = launch.kernel.parameters[i];
        // A buffer without an identity must not be taken for the next one.
        if (!parameter.is_set && parameter.type.kind() == ArgumentKind::buffer) last.granted = last.remaining = 0;
        parameter.may_write = !is_only_read(parameter, launch.arguments[i]);
    }
}

/// Sets the arguments and enqueues the range. If it returns a failure, the kernel has not run.
inline cl_int enqueue_launch(KernelLaunch& launch, const SliceCopies& copies, Steps& steps,
                             std::string& debug_message) {
    KernelState& kernel = launch.kernel;
    RepeatableLaunch& last = kernel.repeatable;
    if (kernel.planner) kernel.planner->repeated(last.granted - last.remaining);
    last.granted = last.remaining = 0;

    List<Argument> with_copies;
    for (std::size_t i = 0; i < launch.arguments.size() && !copies.empty(); ++i) {
        const MemoryView* const stand_in = copies.stand_in(i);
        with_copies.push_back(stand_in != nullptr ? with_buffer(launch.arguments[i], *stand_in) : launch.arguments[i]);
    }
    set_arguments(kernel, copies.empty() ? launch.arguments : Arguments(with_copies.data(), with_copies.size()));
    announce_reached_svm(kernel, launch.arguments);

    const cl_int copied = copies.copy_in(steps);
    if (copied != CL_SUCCESS) return copied;
    EnqueuedRange done = enqueue_range(launch, steps);
    if (done.code != CL_SUCCESS) return done.code;
    copies.copy_back(steps);
    debug_message = std::move(done.debug_message);
    if (copies.empty() && !kernel.has_reached_svm && kernel.context->observers.empty())
        allow_repeats(launch, steps.queue(), done.range, done.repeats);
    return CL_SUCCESS;
}

/// Checks the types of arguments that differ from the last launch's. That may build a program, for the message, and so
/// is done before the context's lock is taken for the launch.
inline void check_new_types(const KernelState& kernel, Arguments arguments) {
    ContextLock lock = kernel.context->lock();
    std::size_t first_new = 0;
    while (first_new < arguments.size() && kernel.parameters[first_new].type == arguments[first_new].type) ++first_new;
    lock.unlock();
    for (std::size_t i = first_new; i < arguments.size(); ++i) check_type(kernel, i, arguments[i].type);
}

/// The memory that a launch's arguments name.
class LaunchMemory {
public:
    LaunchMemory(const KernelLaunch& launch, const DeviceState& device)
        : uses(launch.arguments.size()), passed(launch.arguments.size()) {
        const KernelState& kernel = launch.kernel;
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            Argument argument = launch.arguments[i];
            MemoryView* const view = buffer_in(argument);
            const bool may_write = !is_only_read(kernel.parameters[i], argument);
            const bool is_foreign = foreign_buffer_in(argument) != nullptr;
            if (!is_foreign && context_in(argument) == nullptr) continue;
            // Memory of another context is refused before it is touched under this one's lock.
            if (is_foreign || context_in(argument) != kernel.context.get()) check_argument(kernel, i, argument);
            if (is_foreign)
                argument =
                    with_buffer(argument, *wrapped_.push_back(wrap_buffer(retained(foreign_buffer_in(argument)), 1)));
            MemoryUse use = use_of(argument, may_write);
            if (use.memory == nullptr) continue;
            if (view != nullptr && !view->needs_copy_for(device))
                use.repeated = &view->last_launches[may_write ? 1 : 0];
            if (const ImageState* image = image_in(argument)) use.repeated = &image->last_launches[may_write ? 1 : 0];
            uses.push_back(use);
            passed.push_back({i, view, use});
        }
    }

    Few<MemoryUse> uses;
    Few<PassedMemory> passed;

private:
    List<Ref<MemoryView>> wrapped_;  // For buffers of CLHPP's.
};

/// Hands a launch to submit(), once no argument is a marked host range.
inline Ref<EventState> submit_launch(KernelLaunch& launch, QueueState& queue, span<const Event> waits, bool tracked) {
    KernelState& kernel = launch.kernel;
    ContextState& context = *kernel.context;
    const bool is_empty = launch.range.global.has_zero();
    if (kernel.uses_local_memory || is_empty || !context.observers.empty())
        check_local_memory(kernel, queue, launch.arguments);
    // An empty launch sets no arguments, since not every driver takes the null of an empty buffer. Observers get only
    // arguments that suit.
    if (is_empty || !context.observers.empty()) {
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) check_argument(kernel, i, launch.arguments[i]);
    } else {
        check_new_types(kernel, launch.arguments);
    }

    const LaunchMemory memory(launch, *queue.device);
    const SliceCopies copies(queue, is_empty ? span<const PassedMemory>() : memory.passed.all(),
                             [&](std::size_t index) { return kernel.subject(index); });
    std::string debug_message;
    const auto enqueue = [&](Steps& steps) { return enqueue_launch(launch, copies, steps, debug_message); };
    const auto explain = [&](cl_int code) { explain_refusal(kernel, queue, launch.range, code); };
    const FunctionRef<void(cl_int)> explain_failure = explain;

    Operation operation(kernel.signature.name.c_str(), Operation::Kind::launch,
                        tracked ? Operation::Mode::tracked : Operation::Mode::silent, context, queue, enqueue);
    operation.waits = waits;
    operation.is_empty = is_empty;
    if (!is_empty) operation.uses = memory.uses.all();
    operation.explain_failure = &explain_failure;
    operation.launch = &launch;
    operation.arguments = &launch.arguments;
    operation.shared_memory = launch.shared_memory;
    if (kernel.variables) operation.variables = &kernel.variables->use;
    Ref<EventState> event = submit(operation);
    if (!debug_message.empty()) context.log.write(LogLevel::debug, {debug_message});
    return event;
}

}  // namespace detail
CLWRAP_IMPL_END
