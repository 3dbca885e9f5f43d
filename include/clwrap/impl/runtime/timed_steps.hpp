#pragma once

#include "clwrap/impl/runtime/steps.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// Whether add_timed_steps() can be used for this operation.
inline bool can_time(const Steps& steps) noexcept {
    const QueueState& queue = steps.queue();
    if (queue.profiling || queue.timing.set_property != nullptr) return true;
    // The launch would go to another queue, which a driver may hold up together with any that is blocked. And a marker
    // on an out-of-order queue waits for all its commands, also for those that the user's own code holds up.
    return !steps.context().user_events->blocks_any_queue() && !queue.blocked.load() &&
           !(queue.out_of_order && queue.exposed.load());
}

/// Gives timestamps to the steps that `add_steps` adds, though their queue takes none otherwise: on many drivers a
/// profiling queue slows every command. If the driver refuses, they run without.
inline cl_int add_timed_steps(Steps& steps, FunctionRef<cl_int()> add_steps) {
    QueueState& queue = steps.queue();
    steps.want_events();
    if (queue.profiling) return add_steps();

    QueueTiming& timing = queue.timing;
    if (timing.set_property != nullptr) {
        const auto set_timestamps = [&](cl_bool on) {
            timing.set_property(queue.handle.get(), CL_QUEUE_PROFILING_ENABLE, on, nullptr);
        };
        set_timestamps(CL_TRUE);
        const OnExit switch_off([&] { set_timestamps(CL_FALSE); });
        return add_steps();
    }
    if (!timing.profiling_queue)
        *timing.profiling_queue.receiver() = driver().CreateCommandQueue(steps.context().handle.get(), queue.device->id,
                                                                         CL_QUEUE_PROFILING_ENABLE, nullptr);
    return timing.profiling_queue ? steps.add_on(timing.profiling_queue.get(), add_steps) : add_steps();
}

}  // namespace detail
CLWRAP_COMMAND_END
