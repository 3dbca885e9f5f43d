#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <utility>

#include "clwrap/impl/kernel/enqueue_range.hpp"
#include "clwrap/impl/kernel/set_arguments.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Lets the next `count` launches that are like this one go through repeat_launch().
inline void allow_repeats(const KernelLaunch& launch, const Steps& steps, const Range& range, std::uint32_t count) {
    const QueueState& queue = steps.queue();
    RepeatableLaunch& last = launch.kernel.repeatable;
    const bool is_same_series = last.series == steps.series();
    last = {count,
            count,
            queue.number,
            launch.geometry,
            range,
            launch.geometry.offset_dimensions != 0 ? last.range.offset.at : nullptr,
            range.has_local ? last.range.local.at : nullptr,
            any_size_below(launch),
            steps.series()};
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        ParameterState& parameter = launch.kernel.parameters[i];
        // A buffer without an identity must not be taken for the next one.
        if (!parameter.is_set && parameter.type.kind() == ArgumentKind::buffer) last.granted = last.remaining = 0;
        parameter.use_bits = queue.bit();
        const bool writes = !is_only_read(parameter, launch.arguments[i]);
        if (last.series != 0) {
            const bool keeps_previous = is_same_series && parameter.recorded_as_written == writes;
            parameter.recorded[1] = keeps_previous ? parameter.recorded[0] : parameter.identity;
            parameter.recorded[0] = parameter.identity;
            parameter.recorded_as_written = writes;
        } else if (!queue.manual_order) {
            parameter.use_bits |= writes ? MemoryObject::written_untracked : MemoryObject::read_untracked;
        }
    }
}

/// Sets the arguments and enqueues the range. If it returns a failure, nothing has run.
inline cl_int enqueue_launch(KernelLaunch& launch, Steps& steps, std::string& debug_message) {
    KernelState& kernel = launch.kernel;
    const QueueState& queue = steps.queue();
    const std::lock_guard<std::mutex> lock(kernel.mutex);
    std::unique_lock<std::mutex> handle_lock(kernel.context->exposed_kernel_mutex, std::defer_lock);
    if (kernel.exposed.load()) handle_lock.lock();
    RepeatableLaunch& last = kernel.repeatable;
    if (kernel.planner) kernel.planner->repeated(last.granted - last.remaining);
    last.granted = last.remaining = 0;

    if (kernel.uses_local_memory) check_local_memory(kernel, queue, launch.arguments);
    set_arguments(kernel, launch.arguments);
    announce_reached_svm(kernel, launch.arguments);

    EnqueuedRange done = enqueue_range(launch, steps);
    debug_message = std::move(done.debug_message);
    if (done.code == CL_SUCCESS && (steps.is_untracked() || steps.series() != 0) && !kernel.has_reached_svm)
        allow_repeats(launch, steps, done.range, done.repeats);
    return done.code;
}

/// The buffers and images among a launch's arguments. An ordinary number of them needs no allocation.
class LaunchUses {
public:
    explicit LaunchUses(const KernelLaunch& launch)
        : many_(launch.arguments.size() > std::size(few_) ? launch.arguments.size() : 0) {
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            MemoryUse use = use_of(launch.arguments[i]);
            if (use.memory == nullptr) continue;
            use.reads = true;
            use.writes = !is_only_read(launch.kernel.parameters[i], launch.arguments[i]) &&
                         use.memory->access != Access::read_only;
            (many_.empty() ? few_ : many_.data())[count_++] = use;
        }
    }

    span<const MemoryUse> all() const noexcept { return {many_.empty() ? few_ : many_.data(), count_}; }

private:
    MemoryUse few_[8];
    List<MemoryUse> many_;
    std::size_t count_ = 0;
};

/// Hands a launch to submit(), once no argument is a marked host range.
inline Ref<EventState> submit_launch(KernelLaunch& launch, QueueState& queue, span<const Event> waits, bool tracked) {
    KernelState& kernel = launch.kernel;
    ContextState& context = *kernel.context;
    const bool is_empty = launch.range.global.has_zero();
    // An empty launch sets no arguments, since not every driver takes the null of an empty buffer. Observers get only
    // arguments that suit.
    if (is_empty || !context.observers.empty()) {
        check_local_memory(kernel, queue, launch.arguments);
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) check_argument(kernel, i, launch.arguments[i]);
    }
    const LaunchUses uses(launch);
    std::string debug_message;
    const auto enqueue = [&](Steps& steps) {
        // The pools are freed without the kernel's mutex, which comes after that of the user events.
        const cl_int code =
            retry_after_freeing_pools(context, [&] { return enqueue_launch(launch, steps, debug_message); });
        if (code != CL_SUCCESS) explain_refusal(kernel, queue, launch.range, code);
        return code;
    };
    Ref<EventState> event = submit({kernel.signature.name.c_str(),
                                    Operation::Kind::launch,
                                    tracked ? Operation::Mode::tracked : Operation::Mode::silent,
                                    &context,
                                    &queue,
                                    waits,
                                    is_empty ? span<const MemoryUse>() : uses.all(),
                                    0,
                                    enqueue,
                                    is_empty,
                                    &launch,
                                    {},
                                    launch.shared_memory});
    if (!debug_message.empty()) context.log.write(LogLevel::debug, {debug_message});
    return event;
}

}  // namespace detail
CLWRAP_IMPL_END
