#pragma once

#include "clwrap/impl/runtime/context_state.hpp"

#if defined(__linux__)
#include <sys/syscall.h>
#include <unistd.h>
#elif defined(__APPLE__)
#include <pthread.h>
#endif

CLWRAP_NAMESPACE_BEGIN
namespace detail {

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
            ignore_exceptions([] {
                for (const Ref<Counted>& living : ContextState::roster().living()) {
                    auto& context = static_cast<ContextState&>(*living);
                    if (context.device().is_oclgrind()) driver_has_ended() = true;
                    context.drain();
                    context.report();  // Under exit(), a context on the stack never ends.
                }
            });
        }
    };
    if (on_main_thread()) {
        static thread_local const Finisher finisher;
    }
}

}  // namespace detail
CLWRAP_NAMESPACE_END
