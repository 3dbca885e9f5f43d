#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <utility>

#include "clwrap/impl/kernel/range.hpp"
#include "clwrap/impl/kernel/set_arguments.hpp"
#include "clwrap/impl/runtime/timed_steps.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What an Operation of Kind::launch runs.
struct KernelLaunch {
    KernelState& kernel;
    const LaunchGeometry& geometry;
    Range range;
    Arguments arguments;  // With a buffer in the place of each marked host range.
    Arguments given;      // As the user passed them.

    span<const HostUse> shared_memory{};  // The allocations of shared virtual memory that the arguments name.
    Shape shape{};                        // Once it is enqueued: how clwrap has divided it.
    // What one observer tells the later ones.
    bool is_in_bounds = false;  // It is known to write nothing outside its arguments.
    bool may_wait = true;       // The host may wait for it.

    bool may_choose_groups() const noexcept {
        return !range.has_local && (geometry.independent || kernel.facts.notices_groups.empty());
    }
    bool may_split() const noexcept {
        return may_choose_groups() && (geometry.independent || !kernel.facts.notices_range);
    }
};

constexpr std::size_t fewest_tuned_items = 1024;

/// See RepeatableLaunch::any_size_below.
inline std::size_t any_size_below(const KernelLaunch& launch) noexcept {
    if (launch.range.has_local || launch.geometry.offset_dimensions != 0) return 0;
    if (!launch.may_choose_groups()) return UINT32_MAX;
    return launch.range.global.product() < fewest_tuned_items ? fewest_tuned_items : 0;
}

inline Planner::Plan plan_launch(const KernelLaunch& launch, const Steps& steps) {
    KernelState& kernel = launch.kernel;
    const QueueState& queue = steps.queue();
    const std::size_t most = kernel.limits[queue.device_index].most_chosen;
    if (!launch.may_choose_groups() || launch.range.global.product() < fewest_tuned_items || most == 0) return {};
    if (kernel.planner && (queue.may_be_timed || queue.profiling) && queue.device->gives_times())
        return kernel.planner->plan(queue, launch.range, launch.may_split(), can_time(steps));
    return {launch.may_split() ? shape_by_rule(launch.range.global, most, *queue.device) : Shape()};
}

/// If it returns a failure, nothing has run. `first`, if given, gets the event of the first part.
inline cl_int enqueue_parts(const KernelLaunch& launch, const Parts& parts, Steps& steps, EventRef* first = nullptr) {
    KernelState& kernel = launch.kernel;
    for (std::size_t i = 0; i < parts.count; ++i) {
        const cl_int code = steps.add([&](const Step& step) {
            return parts.list[i].enqueue(step.queue, kernel.launched, step.wait_count, step.waits, step.event);
        });
        if (code != CL_SUCCESS && i == 0) return code;
        if (code != CL_SUCCESS) explain_refusal(kernel, steps.queue(), launch.range, code);
        if (i == 0 && first != nullptr) *first = steps.last_event();
    }
    kernel.last_launch->queue_number = steps.queue().number;
    kernel.last_launch->position = steps.position();
    return CL_SUCCESS;
}

inline cl_int enqueue_timed_parts(const KernelLaunch& launch, const Parts& parts, Steps& steps) {
    return add_timed_steps(steps, [&] {
        EventRef first;
        const cl_int code = enqueue_parts(launch, parts, steps, &first);
        if (code == CL_SUCCESS) launch.kernel.planner->timed(first, steps.last_event());
        return code;
    });
}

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

    Planner::Plan plan = plan_launch(launch, steps);
    debug_message = std::move(plan.debug_message);
    if (queue.out_of_order && plan.shape.kind == Shape::Kind::groups_and_tails) steps.want_events();
    launch.shape = plan.shape;
    const Parts parts(launch.range, plan.shape, *queue.device);

    const cl_int code = plan.timed ? enqueue_timed_parts(launch, parts, steps) : enqueue_parts(launch, parts, steps);
    if (code != CL_SUCCESS && plan.shape.kind != Shape::Kind::drivers_choice) {
        // The shape was to blame only if the driver's own choice works.
        launch.shape = {};
        const cl_int plain_code = enqueue_parts(launch, Parts(launch.range, {}, *queue.device), steps);
        if (plain_code == CL_SUCCESS && kernel.planner) kernel.planner->refused();
        return plain_code;
    }

    if (code == CL_SUCCESS && parts.count == 1 && (steps.is_untracked() || steps.series() != 0) &&
        !kernel.has_reached_svm)
        allow_repeats(launch, steps, parts.list[0], plan.repeats);
    return code;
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
