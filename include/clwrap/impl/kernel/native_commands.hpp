#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <string_view>

#include "clwrap/impl/kernel/argument_kinds.hpp"
#include "clwrap/impl/kernel/slice_copies.hpp"
#include "clwrap/impl/memory/native_buffers.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// One call of Queue::run_native().
class NativeCommands {
public:
    using Function = FunctionRef<cl_int(cl_command_queue, const cl_mem*)>;

    NativeCommands(ContextState& context, std::string_view name, const Arguments& arguments, Function function)
        : context_(context), name_(name), arguments_(arguments), function_(function) {
        bool has_image = false;
        for (const Argument& argument : arguments) has_image = has_image || image_in(argument) != nullptr;
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const Argument& argument = arguments[i];
            if (argument.data == nullptr)
                throw_argument_error(CL_INVALID_MEM_OBJECT,
                                     {subject(i), " is empty: it was moved from, or never given a value"});
            if (context_in(argument) != &context)
                throw_argument_error(
                    CL_INVALID_CONTEXT,
                    {subject(i), " belongs to another context than the queue; make both from one Context"});
            // The margins of a tool make a buffer's handle a sub-buffer, which the function may copy to an image.
            if (has_image && buffer_in(argument) != nullptr && context.device().quirks.fails_block_copy_of_sub_buffer)
                remove_margins(*buffer_in(argument)->allocation);
            uses_.push_back(use_of(argument, !argument.type.is_only_read())).argument = i;
        }
    }

    /// A failure of the function is thrown once its commands are in order.
    Ref<EventState> run(QueueState& queue) {
        Ref<EventState> event = queue.out_of_order ? submit_beside(queue) : submit_to(queue, {});
#if CLWRAP_DETAIL_EXCEPTIONS
        if (thrown_) std::rethrow_exception(thrown_);
#endif
        // Libraries pass OpenCL's own codes on, but give those of its extensions meanings of their own.
        if (status_ < 0 && status_ > -1000) throw_driver_error(status_, {name_});
        if (status_ != CL_SUCCESS) throw_error(status_, {name_, " failed: the library returned status ", status_});
        return event;
    }

private:
    std::string subject(std::size_t index) const { return join({name_, ": argument ", index}); }

    /// Libraries count on their commands running in order, and a barrier that made them wait would hold up all later
    /// work. So they go to an in-order queue, which waits for the last barrier of `queue`. A marker on `queue` then
    /// waits for them.
    Ref<EventState> submit_beside(QueueState& queue) {
        ContextLock lock = context_.user_events->lock();
        const Ref<QueueState>& earlier = queue.in_order_twin;
        if (!earlier || earlier->blocked.load() || earlier->has_failed.load() || earlier->lent.load() != 0) {
            const QueueSettings settings{
                queue.profiling ? cl_bitfield{CL_QUEUE_PROFILING_ENABLE} : 0, {}, queue.manual_order, queue.name};
            throw_if(make_queue(context_, queue.device_index, settings, queue.in_order_twin));
        }
        const Ref<QueueState> twin = queue.in_order_twin;
        List<Event> barrier;
        if (queue.last_barrier && status_of(queue.last_barrier->handle.get()) >= CL_COMPLETE) {
            const Ref<EventState> state = new EventState;
            state->context = &context_;
            state->queue = &queue;
            state->first = state->last = queue.last_barrier;
            state->blocker = context_.user_events->blocker_of(queue, true);
            barrier.push_back(as_event(state));
        }
        lock.unlock();
        const Event done = as_event(submit_to(*twin, {barrier.data(), barrier.size()}));
        submit_marker(context_, queue, {&done, 1});
        return &Internals::state(done);
    }

    Ref<EventState> submit_to(QueueState& queue, span<const Event> waits) {
        const auto describe = [&](std::size_t index) { return subject(index); };
        const SliceCopies copies(queue, arguments_, {uses_.data(), uses_.size()}, describe);
        const auto enqueue = [&](Steps& steps) {
            List<cl_mem> handles;
            for (const Argument& each : copies.arguments())
                handles.push_back(buffer_in(each) != nullptr ? buffer_in(each)->users_handle()
                                                             : image_in(each)->handle.get());
            // The first step takes the wait list, and the last one's event stands for all that has come between.
            const cl_int code = copies.empty() ? steps.add_marker() : copies.copy_in(steps);
            if (code != CL_SUCCESS) return code;
            steps.lend_queue([&](cl_command_queue lent) { call(lent, handles.data()); });
            copies.copy_back(steps);
            check(steps.add_marker(), "enqueueing a marker after another library's commands");
            return code;
        };
        Operation operation(name_.c_str(), Operation::Kind::native, Operation::Mode::tracked, context_, queue, enqueue);
        operation.waits = waits;
        operation.uses = {uses_.data(), uses_.size()};
        operation.arguments = &arguments_;
        return submit(operation);
    }

    void call(cl_command_queue queue, const cl_mem* handles) noexcept {
#if CLWRAP_DETAIL_EXCEPTIONS
        try {
            status_ = function_(queue, handles);
        } catch (...) {
            thrown_ = std::current_exception();
        }
#else
        status_ = function_(queue, handles);
#endif
    }

    ContextState& context_;
    const std::string name_;
    const Arguments& arguments_;
    Function function_;
    List<MemoryUse> uses_;
    cl_int status_ = CL_SUCCESS;
    std::exception_ptr thrown_;
};

}  // namespace detail

CLWRAP_API Event Queue::run_with_handles(std::string_view name, const detail::Arguments& arguments,
                                         detail::FunctionRef<cl_int(cl_command_queue, const cl_mem*)> function) const {
    detail::refuse_in_forked_child();
    return detail::as_event(detail::NativeCommands(*state().context, name, arguments, function).run(*parts_.queue));
}

CLWRAP_IMPL_END
