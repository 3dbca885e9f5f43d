#pragma once

#include "clwrap/impl/base/process.hpp"
#include "clwrap/impl/base/registry.hpp"
#include "clwrap/impl/kernel/host_launch.hpp"
#include "clwrap/impl/ordering/submit_in_order.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Waits for the context's work, and lets its observers report. Returns whether all work has ended.
inline bool finish_and_report(ContextState& context) {
    const bool idle = drain(context);
    // The child of a fork leaves the profile and the timeline to its parent.
    for (const Ref<Observer>& observer : context.observers) {
        if (!context.is_in_forked_child() && context.default_queue.load() != nullptr) observer->ending(idle);
    }
    return idle;
}

inline void destroy_context(ContextState* context) noexcept {
    Registry<ContextState>::instance().remove(context);
    bool idle = false;
    ignore_exceptions([&] { idle = finish_and_report(*context); });
    if (context->memory && !idle) context->memory->retired.leak();
    Registry<Log>::instance().remove(&context->log);
    ignore_exceptions([&] { context->log.close(); });
    // These still use the rest.
    context->observers.clear();
    context->memory = {};
    context->data_order = {};
    delete context;
}

inline void destroy_kernel(KernelState* kernel) noexcept { delete kernel; }

/// Has the living contexts finish their work when the process exits.
///
/// A driver's statics may be gone before a user's static Context is, and PoCL crashes if a launch is pending then.
/// The main thread's thread_local objects are destroyed before any static, which is the last safe moment.
inline void finish_work_at_exit() {
    struct Finisher {
        ~Finisher() {
            // Under exit(), a context on the stack never ends, so it reports here too.
            List<Ref<ContextState>> finished;
            const auto is_unfinished = [&](ContextState& context) {
                return finished.find_if([&](const Ref<ContextState>& each) { return each.get() == &context; }) ==
                       nullptr;
            };
            ignore_exceptions([&] {
                while (const Ref<ContextState> context = Registry<ContextState>::instance().find(is_unfinished)) {
                    finished.push_back(context);
                    if (context->device().quirks.unusable_at_exit) driver_has_ended() = true;
                    finish_and_report(*context);
                }
            });
        }
    };
    if (on_main_thread()) {
        static thread_local const Finisher finisher;
    }
}

/// The functions of this executable or shared library.
inline ContextCode own_code() noexcept {
    ContextCode code{};
    code.submit = submit_operation;
    code.launch = run_launch;
    code.transfer = run_transfer;
    code.await_host_memory = await_conflicting_commands;
    code.finish_queue = finish_queue;
    code.wait_for_event = wait_for_event;
    code.free_retired = [](ContextState& context) { context.memory->retired.sweep(); };
    code.free_pools = free_pools;
    code.destroy_allocation = destroy_allocation;
    code.destroy_kernel = destroy_kernel;
    code.destroy_context = destroy_context;
    code.finish_work_at_exit = finish_work_at_exit;
    return code;
}

}  // namespace detail
CLWRAP_IMPL_END
