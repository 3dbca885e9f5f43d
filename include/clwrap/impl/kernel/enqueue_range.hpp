#pragma once

#include <cstddef>
#include <cstdint>

#include "clwrap/impl/kernel/argument_kinds.hpp"
#include "clwrap/impl/kernel/kernel_launch.hpp"
#include "clwrap/impl/kernel/range.hpp"
#include "clwrap/impl/runtime/timed_steps.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Smaller ranges are left to the driver. Without a loop, so few work-items take less time than their launch.
inline std::size_t fewest_tuned_items(const KernelState& kernel) noexcept { return kernel.facts.may_loop ? 64 : 1024; }

/// See RepeatableLaunch::any_size_below.
inline std::size_t any_size_below(const KernelLaunch& launch) noexcept {
    if (launch.range.has_local || launch.geometry.offset_dimensions != 0) return 0;
    if (!launch.may_choose_groups()) return UINT32_MAX;
    const std::size_t fewest = fewest_tuned_items(launch.kernel);
    return launch.range.global.product() < fewest ? fewest : 0;
}

inline Planner::Plan plan_launch(const KernelLaunch& launch, const Steps& steps) {
    KernelState& kernel = launch.kernel;
    const QueueState& queue = steps.queue();
    const std::size_t most = kernel.limits[queue.device_index].most_chosen;
    if (!launch.may_choose_groups() || launch.range.global.product() < fewest_tuned_items(kernel) || most == 0)
        return {};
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

/// Chooses the shape of a launch whose arguments are set, and enqueues it. If it returns a failure, nothing has run.
inline cl_int enqueue_range(KernelLaunch& launch, Steps& steps, bool may_repeat) {
    const QueueState& queue = steps.queue();
    const Planner::Plan plan = plan_launch(launch, steps);
    if (queue.out_of_order && plan.shape.kind == Shape::Kind::groups_and_tails) steps.want_events();
    launch.shape = plan.shape;
    const Parts parts(launch.range, plan.shape, *queue.device);
    cl_int code = plan.timed ? enqueue_timed_parts(launch, parts, steps) : enqueue_parts(launch, parts, steps);
    if (code == CL_SUCCESS && may_repeat && parts.count == 1) allow_repeats(launch, queue, parts.list[0], plan.repeats);
    if (code == CL_SUCCESS || plan.shape.kind == Shape::Kind::drivers_choice) return code;
    // The shape was to blame only if the driver's own choice works.
    launch.shape = {};
    code = enqueue_parts(launch, Parts(launch.range, {}, *queue.device), steps);
    if (code == CL_SUCCESS && launch.kernel.planner) launch.kernel.planner->refused();
    return code;
}

}  // namespace detail
CLWRAP_COMMAND_END
