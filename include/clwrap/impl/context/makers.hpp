#pragma once

#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>
#include <vector>

#ifndef _WIN32
#include <pthread.h>
#endif

#include "clwrap/impl/base/process_state.hpp"
#include "clwrap/impl/base/registry.hpp"
#include "clwrap/impl/runtime/queue_setup.hpp"

#define CLWRAP_DETAIL_QUOTE(name) #name
#define CLWRAP_DETAIL_QUOTE_VALUE(name) CLWRAP_DETAIL_QUOTE(name)

CLWRAP_IMPL_BEGIN
namespace detail {

/// An executable or shared library that has made a context, as all copies of clwrap in the process see it. That library
/// stays loaded, and this is never freed. It holds only types of C; see ProcessState.
struct ContextMaker {
    const ContextMaker* older;
    const char* build;  // Two copies of clwrap can share objects if these are equal.
    /// For copies of any build: the default queue of the context, with a reference, on which later commands follow all
    /// work so far that no user event holds up. Null if this library has no such context.
    cl_command_queue (*lend_queue)(cl_context);

    // Only for copies of the same build.
    void (*find_state)(cl_context, void* result);  // `result` is a Ref<ContextState>.
    void* wrapping_mutex;                          // A std::recursive_mutex.
};

/// The release, the settings, and what tells the standard library's layouts and heaps apart.
inline std::string own_build() {
#ifdef _WIN32
    const auto heap = reinterpret_cast<std::uintptr_t>(stderr);  // A DLL with a runtime of its own has its own heap.
#else
    const std::uintptr_t heap = 0;
#endif
    return join({CLWRAP_DETAIL_QUOTE_VALUE(CLWRAP_DETAIL_ABI), " ", CLWRAP_VERSION, " ", sizeof(ContextState), " ",
                 sizeof(std::string), " ", sizeof(std::vector<int>), " ", heap});
}

inline Ref<ContextState> find_own_context(cl_context native) {
    return Registry<ContextState>::instance().find([&](ContextState& each) { return each.handle.get() == native; });
}

inline cl_command_queue lend_own_queue(cl_context native) noexcept {
    cl_command_queue lent = nullptr;
    ignore_exceptions([&] {
        const Ref<ContextState> context = find_own_context(native);
        if (!context) return;
        const ContextLock lock = context->lock();
        QueueState& queue = *context->queue_list.default_queue();
        expose_queue(*context, queue);
        for (const Ref<QueueState>& other : context->queues()) follow_unblocked_commands(*context, queue, *other);
        lent = retained(queue.handle.get()).release();
    });
    return lent;
}

/// Lets the other libraries of the process find the contexts that this one makes, and watches for a `fork`.
inline void announce_context_maker() {
    static const ContextMaker* const announced = [] {
        const auto find_state = [](cl_context native, void* result) {
            *static_cast<Ref<ContextState>*>(result) = find_own_context(native);
        };
        keep_library_loaded(reinterpret_cast<AnyFunction>(+find_state));
        keep_library_loaded(reinterpret_cast<AnyFunction>(&lend_own_queue));
        static const std::string* const build = new std::string(own_build());
        auto* const maker =
            new ContextMaker{nullptr, build->c_str(), lend_own_queue, find_state, new std::recursive_mutex};
        while (!process_state().newest_maker.compare_exchange_weak(maker->older, maker)) {
        }
#ifndef _WIN32
        pthread_atfork(nullptr, nullptr,
                       [] { process_state().is_forked_child = process_state().driver_has_ended = true; });
#endif
        return maker;
    }();
    static_cast<void>(announced);
}

/// The makers whose objects this copy of clwrap can use, the oldest last.
inline List<const ContextMaker*> makers_of_own_build() {
    const std::string build = own_build();
    List<const ContextMaker*> makers;
    for (const ContextMaker* maker = process_state().newest_maker.load(); maker != nullptr; maker = maker->older) {
        if (build == maker->build) makers.push_back(maker);
    }
    return makers;
}

}  // namespace detail
CLWRAP_IMPL_END
