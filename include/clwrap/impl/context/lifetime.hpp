#pragma once

#if defined(__linux__)
#include <sys/syscall.h>
#include <unistd.h>
#elif defined(__APPLE__)
#include <pthread.h>
#endif

#include "clwrap/impl/base/registry.hpp"
#include "clwrap/impl/kernel/host_launch.hpp"
#include "clwrap/impl/ordering/submit_in_order.hpp"
#include "clwrap/impl/program/built_program.hpp"
#include "clwrap/impl/tuning/self_tuner.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Waits for the context's work, and lets its observers report. Returns whether all work has ended.
inline bool finish_and_report(ContextState& context) {
    if (!context.default_queue()) {  // Making it has failed, and the driver may have said why.
        context.callbacks->let_finish();
        return true;
    }
    // Callbacks may enqueue, and commands may lead to callbacks.
    drain(context);
    context.callbacks->let_finish();
    const bool idle = drain(context);
    for (const Ref<Observer>& observer : context.observers) observer->ending(idle);
    return idle;
}

// The child of a fork destroys nothing. Other threads may have held locks, and the profile and timeline are the
// parent's.

inline void destroy_context(ContextState* context) noexcept {
    if (context->is_in_forked_child()) return;
    Registry<ContextState>::instance().remove(context);
    bool idle = false;
    ignore_exceptions([&] { idle = finish_and_report(*context); });
    if (context->memory && idle) ignore_exceptions([&] { context->memory->dropped.sweep(); });
    if (context->memory && !idle) {
        context->memory->dropped.leak();
        context->memory->small_uploads.leak();
    }
    Registry<Log>::instance().remove(&context->log);
    ignore_exceptions([&] { context->log.close(); });
    // These still use the rest.
    context->observers.clear();
    context->memory = {};
    context->data_order = {};
    delete context;
}

inline void destroy_kernel(KernelState* kernel) noexcept {
    if (!ContextState::is_in_forked_child()) delete kernel;
}

inline bool on_main_thread() noexcept {
#if defined(__linux__)
    return syscall(SYS_gettid) == getpid();
#elif defined(__APPLE__)
    return pthread_main_np() != 0;
#else
    return false;
#endif
}

/// Has the living contexts finish their work when the process exits.
///
/// A driver's statics may be gone before a user's static Context is, and PoCL crashes if a launch is pending then.
/// The main thread's thread_local objects are destroyed before any static, which is the last safe moment.
inline void finish_work_at_exit() {
    struct Finisher {
        ~Finisher() {
            if (ContextState::is_in_forked_child()) return;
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

/// See QueueList::set_default().
inline void forget_thread_at_exit() {
    struct Forgetter {
        ~Forgetter() {
            if (ContextState::is_in_forked_child()) return;
            Registry<ContextState>::instance().find([](ContextState& context) {
                const ContextLock lock = context.lock();
                context.queue_list.forget_thread();
                return false;
            });
        }
    };
    static thread_local const Forgetter forgetter;
}

/// The functions of this executable or shared library.
inline ContextCode own_code() noexcept {
    ContextCode code{};
    code.submit = submit_operation;
    code.launch = run_launch;
    code.transfer = run_transfer;
    code.await_host_memory = await_commands_on_host_memory;
    code.finish_queue = finish_queue;
    code.wait_for_event = wait_for_event;
    code.free_dropped = [](ContextState& context) { context.memory->dropped.sweep(); };
    code.free_pools = free_pools;
    code.destroy_allocation = destroy_allocation;
    code.destroy_kernel = destroy_kernel;
    code.destroy_context = destroy_context;
    code.make_planner = [](KernelState& kernel) -> Planner* { return new SelfTuner(kernel); };
    code.describe_struct = describe_struct;
    code.finish_work_at_exit = finish_work_at_exit;
    code.forget_thread_at_exit = forget_thread_at_exit;
    return code;
}

}  // namespace detail
CLWRAP_IMPL_END
