#pragma once

// What every call of the driver has in common, and what every clEnqueue... call has.

#include <tuple>
#include <type_traits>

#include "scheduler.hpp"

namespace worst_case {

/// Makes `function` the driver's `entry`. It runs under layer_mutex and reports errors by throwing a Refusal. A due
/// callback may run before it and after it.
template <auto function, class Result, class... Parameters>
void add_call(Result (*&entry)(Parameters...), const char* name) {
    static const char* const its_name = name;
    entry = [](Parameters... arguments) -> Result {
        const std::lock_guard<std::mutex> lock(layer_mutex);
        current_call = its_name;
        scheduler().callbacks.run_inside_call();
        cl_int code = CL_SUCCESS;
        [[maybe_unused]] std::conditional_t<std::is_pointer_v<Result>, Result, void*> made = nullptr;
        try {
            if constexpr (std::is_pointer_v<Result>) {
                made = function(arguments...);
            } else {
                function(arguments...);
            }
        } catch (const Refusal& refusal) {
            code = refusal.code;
        }
        scheduler().callbacks.run_inside_call();
        if constexpr (std::is_pointer_v<Result>) {
            [[maybe_unused]] const auto last = std::get<sizeof...(Parameters) - 1>(std::tuple(arguments...));
            if constexpr (std::is_same_v<decltype(last), cl_int* const>) {
                if (last != nullptr) *last = code;
            }
            return made;
        } else {
            return static_cast<Result>(code);
        }
    };
}

#define WORST_CASE_CALL(name, function) add_call<function>(dispatch_table.name, #name)

/// The last three arguments of a clEnqueue... call.
struct Events {
    cl_uint count;
    const cl_event* waits;
    cl_event* result;
};

/// A command while its call puts it together.
class Command {
public:
    Command(cl_command_queue queue, cl_command_type type, Events events) : result_(events.result) {
        event_->queue = get<Queue>(queue);
        event_->context = event_->queue->context;
        event_->type = type;
        require((events.count == 0) == (events.waits == nullptr), CL_INVALID_EVENT_WAIT_LIST);
        for (cl_uint i = 0; i < events.count; ++i) {
            require(events.waits[i] != nullptr, CL_INVALID_EVENT_WAIT_LIST);
            event_->waits.push_back(use_event(events.waits[i]));
            require(event_->waits.back()->context == event_->context, CL_INVALID_CONTEXT);
        }
        const bool joins = type == CL_COMMAND_MARKER || type == CL_COMMAND_BARRIER;
        event_->follows_whole_queue = event_->queue->is_in_order() || (joins && events.count == 0);
        event_->barrier = event_->queue->last_barrier;
    }

    const std::shared_ptr<Context>& context() const { return event_->context; }

    void uses(const std::shared_ptr<Allocation>& allocation) const {
        if (allocation) event_->uses.push_back(allocation);
    }

    /// `work` runs on the device's thread, under layer_mutex.
    void enqueue(std::function<void()> work, cl_bool blocking = CL_FALSE) const {
        add(std::move(work));
        finish_call(blocking);
    }

    /// `take` gets the `size` bytes of `host`, as they were either during the call or when the command runs.
    void enqueue_write(const void* host, std::size_t size, const std::function<void(const char*)>& take,
                       cl_bool blocking) const {
        require(host != nullptr, CL_INVALID_VALUE);
        const auto* const bytes = static_cast<const char*>(host);
        const bool returns_early = blocking != CL_FALSE && happens(Behaviour::early_returns);
        if (!returns_early && !happens(Behaviour::early_writes)) return enqueue([=] { take(bytes); }, blocking);
        add([take, copy = Bytes(bytes, bytes + size)] { take(copy.data()); });
        // The host's memory is free, so a blocking write may return before the buffer has the data.
        if (returns_early) scheduler().flush(*event_->queue);
        finish_call(returns_early && is_ready(*event_) && !a_wait_has_failed(*event_) ? CL_FALSE : blocking);
    }

    void enqueue_read(const void* host, std::function<void()> give, cl_bool blocking) const {
        require(host != nullptr, CL_INVALID_VALUE);
        add(std::move(give));
        if (event_->waits.empty() && happens(Behaviour::early_reads) && is_behind_user_event(*event_))
            std::exchange(event_->work, nullptr)();
        finish_call(blocking);
    }

private:
    void add(std::function<void()> work) const {
        event_->work = std::move(work);
        if (event_->type == CL_COMMAND_BARRIER) event_->queue->last_barrier = event_;
        scheduler().add(event_);
    }

    void finish_call(cl_bool blocking) const {
        if (blocking != CL_FALSE) {
            scheduler().flush(*event_->queue);
            scheduler().wait_until([this] { return event_->has_ended(); });
            check(event_->status);
        }
        if (result_ != nullptr) *result_ = publish(event_, event_->context);
    }

    const std::shared_ptr<Event> event_ = std::make_shared<Event>();
    cl_event* result_;
};

}  // namespace worst_case
