#pragma once

#include <mutex>
#include <string>

#include "clwrap/impl/kernel/set_arguments.hpp"
#include "clwrap/impl/kernel/splitting.hpp"
#include "clwrap/impl/memory/guard_zones.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Waits for the context's work when it goes, unless dismissed: a failed launch must not leave the device at work
/// on host memory that is about to be freed.
class DrainOnFailure {
public:
    explicit DrainOnFailure(ContextState& context) noexcept : context_(&context) {}
    DrainOnFailure(const DrainOnFailure&) = delete;
    DrainOnFailure& operator=(const DrainOnFailure&) = delete;
    ~DrainOnFailure() {
        if (context_ != nullptr) ignore_exceptions([&] { context_->drain(); });
    }
    void dismiss() noexcept { context_ = nullptr; }

private:
    ContextState* context_;
};

/// Tells the driver which other shared virtual memory the kernel reaches.
inline void announce_reached_svm(KernelState& kernel, Arguments arguments) {
    std::vector<const void*> reached;
    for (const Argument& argument : span(arguments.first, arguments.count)) {
        if (argument.type->kind != ArgumentType::Kind::svm) continue;
        for (const void* pointer : svm_reached(argument)) {
            if (pointer != nullptr) reached.push_back(pointer);
        }
    }
    if (reached.empty() && !kernel.has_reached_svm) return;
    // An earlier list may name memory that is gone. Some drivers refuse an empty one, so it is replaced if possible.
    for (const Argument& argument : span(arguments.first, arguments.count)) {
        if (argument.type->kind == ArgumentType::Kind::svm && svm_pointer(argument) != nullptr)
            reached.push_back(svm_pointer(argument));
    }
    const cl_int code = newer_driver().SetKernelExecInfo.function(kernel.handle.get(), newer::kernel_svm_pointers,
                                                                  reached.size() * sizeof(void*), reached.data());
    if (!reached.empty()) check(code, "naming the shared virtual memory that a kernel reaches");
    kernel.has_reached_svm = !reached.empty();
}

/// Enqueues `part`. `command` is null for a launch that needs no events and waits for none.
inline cl_int enqueue_part(const KernelState& kernel, QueueState& queue, const Range& part, Command* command) {
    if (command != nullptr)
        return command->step(part.enqueue(command->queue(), kernel.handle.get(), command->wait_count(),
                                          command->wait_list(), command->event()));
    const cl_int code = part.enqueue(queue.handle.get(), kernel.handle.get(), 0, nullptr, nullptr);
    queue.note_submitted();
    return code;
}

inline cl_int enqueue_split(const KernelState& kernel, QueueState& queue, const Range& range,
                                            Command* command) {
    Range parts[4];
    const std::size_t count =
        split(range, ample_group(range.global, ample_group_size(kernel, queue), *queue.device), parts);
    for (std::size_t i = 0; i < count; ++i) {
        const cl_int code = enqueue_part(kernel, queue, parts[i], command);
        if (code != CL_SUCCESS && i == 0) return code;
        if (code != CL_SUCCESS) explain_refusal(kernel, queue, range, code);
    }
    return CL_SUCCESS;
}

/// Sets the arguments and enqueues the range, in parts if it is awkward. If it returns a failure, nothing has run.
inline cl_int try_kernel(KernelState& kernel, QueueState& queue, const LaunchState& launch, const Range& range,
                         Arguments arguments, Command* command) {
    const std::lock_guard<std::mutex> lock(kernel.mutex);
    if (kernel.uses_local_memory) check_local_memory(kernel, queue, arguments.first, arguments.count);
    set_arguments(kernel, arguments.first, arguments.count);
    if (arguments.borrow_host_memory || kernel.has_reached_svm) announce_reached_svm(kernel, arguments);
    if (range.global.has_zero()) {
        if (command != nullptr) command->step_nothing();
        return CL_SUCCESS;
    }
    return !range.has_local && should_split(kernel, range.global, launch.independent)
               ? enqueue_split(kernel, queue, range, command)
               : enqueue_part(kernel, queue, range, command);
}

// Room is made without the kernel's mutex, which comes after the context's gate mutex.
inline void run_kernel(KernelState& kernel, QueueState& queue, const LaunchState& launch, const Range& range,
                       Arguments arguments, Command* command) {
    const cl_int code =
        with_room(*kernel.context, [&] { return try_kernel(kernel, queue, launch, range, arguments, command); });
    if (code != CL_SUCCESS) explain_refusal(kernel, queue, range, code);
}

inline void run_as_command(KernelState& kernel, const LaunchState& launch, const Range& range,
                                           Arguments arguments, Command& command) {
    run_kernel(kernel, command.queue_state(), launch, range, arguments, &command);
    if (!command.recorded()) return;
    command.record(Activity::kernel, kernel.signature.name, 0,
                   {R"("global":")", range.global.text(range.dimensions), R"(","local":")",
                    range.has_local ? range.local.text(range.dimensions) : "automatic", "\""});
}

inline Ref<EventState> run_guarded(KernelState& kernel, const LaunchState& launch, const Range& range,
                                               Arguments arguments) {
    ContextState& context = *kernel.context;
    const Ref<GuardCheck> guards = new GuardCheck;
    for (std::size_t i = 0; i < arguments.count; ++i) {
        const Argument& argument = arguments.first[i];
        check_argument(kernel, i, argument);
        if (argument.type->kind == ArgumentType::Kind::buffer) {
            guards->watch(*static_cast<MemoryView*>(const_cast<void*>(argument.data)), argument.type->element.size,
                          kernel.subject(i));
        } else if (argument.type->kind == ArgumentType::Kind::image) {
            const auto& image = *static_cast<const ImageState*>(argument.data);
            if (image.buffer) guards->watch(*image.buffer, image.pixel, kernel.subject(i));
        } else if (argument.type->kind == ArgumentType::Kind::raw ||
                   argument.type->kind == ArgumentType::Kind::foreign_buffer) {
            guards->distrust_neighbours();
        }
    }
    const std::uint64_t ended = context.commands_ended.load();
    const bool idle = context.drain();
    DrainOnFailure drain(context);
    Ref<EventState> event;
    bool must_defer = inside_driver_callback();
    {
        Command command(context, Internals::state(launch.order), Command::Mode::tracked);
        must_defer = must_defer || command.is_gated();
        guards->read_before(command, idle && !must_defer);
        command.restart_clock();
        run_as_command(kernel, launch, range, arguments, command);
        event = command.event_state();
        guards->read_after(command);
        if (must_defer) context.defer(guards.get());
        if (!must_defer) check(wait_for(command.last_event()->handle.get(), false), "a launch between guard zones");
    }
    drain.dismiss();
    if (context.commands_begun.load() != ended + 1) guards->distrust_neighbours();
    if (!must_defer) guards->verify();
    return event;
}

/// A launch that waits for events, makes one, or is observed. Returns the event if `tracked`.
inline Ref<EventState> run_in_full(KernelState& kernel, const LaunchState& launch, const Range& range,
                                                   Arguments arguments, bool tracked) {
    if (kernel.context->settings.guard_zones && !range.global.has_zero())
        return run_guarded(kernel, launch, range, arguments);
    Command command(*kernel.context, Internals::state(launch.order),
                    tracked ? Command::Mode::tracked : Command::Mode::silent);
    run_as_command(kernel, launch, range, arguments, command);
    return tracked ? command.event_state() : Ref<EventState>();
}

}  // namespace detail
CLWRAP_NAMESPACE_END
