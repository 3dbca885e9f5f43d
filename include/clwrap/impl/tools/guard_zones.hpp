#pragma once

#include <cstddef>
#include <mutex>
#include <string>

#include "clwrap/impl/kernel/submit_launch.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline std::size_t guard_size(const ContextState& context) {
    std::size_t size = 4096;
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        if (context.device(i).alignment > size) size = context.device(i).alignment;
    }
    return size;
}

/// What a guard zone holds. Under the checker, a launch that reads a zone has only been warned of, so there it must
/// also be harmless as an index.
inline std::string guard_pattern(const ContextState& context) {
    std::string pattern(guard_size(context), '\xA5');
    for (std::size_t i = 0; i < pattern.size() && context.settings.check_all; ++i)
        pattern[i] = i % 8 == 0 ? '\xA5' : '\0';
    return pattern;
}

/// The zones near the buffers of one command. They are read after it, and then get the pattern again.
class GuardCheck final : public Counted {
public:
    explicit GuardCheck(const ContextState& context) : pattern_(guard_pattern(context)) {}

    /// Adds the zones of an argument's buffer that are near enough for a slight overrun to reach.
    void watch(const MemoryView& view, std::size_t element, const std::string& subject) {
        const Allocation& whole = *view.allocation;
        if (view.bytes == 0 || whole.margin == 0) return;
        const std::size_t data_end = whole.bytes - whole.margin;
        if (view.offset - whole.margin < pattern_.size())
            zones_.push_back({subject, view.root(), 0, view.offset, view.bytes, element, pattern_});
        if (data_end - (view.offset + view.bytes) < pattern_.size())
            zones_.push_back({subject, view.root(), data_end, view.offset, view.bytes, element, pattern_});
    }

    bool empty() const noexcept { return zones_.empty(); }

    cl_int read_and_restore(Steps& steps) {
        cl_int code = CL_SUCCESS;
        const auto add = [&](auto function, const Zone& zone, char* host) {
            if (code != CL_SUCCESS) return;
            code = steps.add([&](const Step& step) {
                return function(step.queue, zone.root, CL_FALSE, zone.start, pattern_.size(), host, step.wait_count,
                                step.waits, step.event);
            });
        };
        for (Zone& zone : zones_) add(driver().EnqueueReadBuffer, zone, zone.found.data());
        for (const Zone& zone : zones_) add(driver().EnqueueWriteBuffer, zone, pattern_.data());
        last_ = steps.last_event();
        return code;
    }

    bool ready() const noexcept { return !last_ || status_of(last_->handle.get()) <= CL_COMPLETE; }

    /// Waits for the reads, and throws if the command has written to a zone.
    void verify() const {
        if (!last_ || wait_for(last_->handle.get(), false) != CL_SUCCESS) return;
        for (const Zone& zone : zones_) {
            if (zone.found == pattern_) continue;
            const bool past_end = zone.start != 0;
            std::size_t nearest = past_end ? 0 : pattern_.size() - 1;
            while (zone.found[nearest] == pattern_[nearest]) nearest = past_end ? nearest + 1 : nearest - 1;
            const std::size_t byte = zone.start + nearest;
            const std::size_t index = past_end ? (byte - zone.view_offset) / zone.element
                                               : (zone.view_offset - byte + zone.element - 1) / zone.element;
            throw_error(CL_OUT_OF_RESOURCES,
                        {zone.subject, " has ", zone.view_bytes / zone.element, " elements, but the kernel wrote ",
                         past_end ? "past its end, at offset " : "before its start, at offset -", index});
        }
    }

private:
    struct Zone {
        std::string subject;
        cl_mem root;        // Only until the reads are enqueued.
        std::size_t start;  // In the root buffer.
        std::size_t view_offset, view_bytes, element;
        std::string found;
    };

    std::string pattern_;
    List<Zone> zones_;
    EventRef last_;
};

/// Reports kernels that write just outside a buffer. A launch waits for its kernel; one that a user event holds up is
/// reported by a later wait.
class GuardZones final : public Observer {
public:
    explicit GuardZones(const ContextState& context) noexcept : context_(context) {}

    std::size_t margin() const override { return guard_size(context_); }

    Failure allocated(Allocation& allocation) override {
        if (allocation.margin == 0) return {};
        cl_int code = CL_SUCCESS;
        cl_command_queue queue = allocation.context->service_queue(code);
        const std::string pattern = guard_pattern(context_);
        for (const std::size_t offset : {std::size_t{0}, allocation.bytes - allocation.margin}) {
            if (code != CL_SUCCESS) break;
            code = retry_after_freeing_pools(*allocation.context, [&] {
                return driver().EnqueueWriteBuffer(queue, allocation.root.get(), CL_TRUE, offset, pattern.size(),
                                                   pattern.data(), 0, nullptr, nullptr);
            });
        }
        if (code == CL_SUCCESS) code = driver().Finish(queue);
        return code == CL_SUCCESS ? Failure() : make_driver_error(code, {"writing the guard zones of a buffer"});
    }

    Ref<EventState> observe(const Operation& operation, Proceed proceed) override {
        const Counting counting(operation.uses);
        const KernelLaunch* const launch = operation.launch;
        if (operation.arguments == nullptr || operation.is_empty || (launch != nullptr && launch->is_in_bounds))
            return proceed(operation);

        ContextState& context = *operation.context;
        const Ref<GuardCheck> zones = zones_of(operation);
        Ref<EventState> event = proceed(operation);
        DrainOnFailure drain_on_failure(context);
        const Event command = as_event(event);
        const auto enqueue = [&](Steps& steps) { return zones->read_and_restore(steps); };
        Operation reading("checking guard zones", Operation::Kind::internal, Operation::Mode::tracked, context,
                          *operation.queue, enqueue);
        reading.waits = {&command, 1};
        const Ref<EventState> last = zones->empty() ? event : proceed(reading);
        const bool deferred = last->blocker || context.must_not_wait() || (launch != nullptr && !launch->may_wait);
        const cl_int code = deferred ? CL_SUCCESS : last->wait();
        if (code != CL_SUCCESS) throw_queue_error(context, operation.queue, code, {"a launch between guard zones"});
        drain_on_failure.dismiss();
        if (deferred) {
            const std::lock_guard<std::mutex> lock(mutex_);
            deferred_.push_back(zones);
        } else {
            zones->verify();
        }
        return event;
    }

    void after_wait() override {
        while (const Ref<GuardCheck> zones = take_ready()) zones->verify();
    }

    void ending(bool idle) override {
        const std::lock_guard<std::mutex> lock(mutex_);
        // The device may still write to these, and a leak is the lesser evil.
        for (std::size_t i = 0; i < deferred_.size() && !idle; ++i) deferred_[i]->add_owner();
    }

private:
    /// Tells remove_margins() that the memory of an operation is in use.
    struct Counting {
        explicit Counting(span<const MemoryUse> used) : uses(used) {
            for (const MemoryUse& use : uses) {
                const ContextLock lock = use.memory->context->lock();
                ++use.memory->observed_operations;
            }
        }
        Counting(const Counting&) = delete;
        Counting& operator=(const Counting&) = delete;
        ~Counting() {
            for (const MemoryUse& use : uses) --use.memory->observed_operations;
        }
        span<const MemoryUse> uses;
    };

    static Ref<GuardCheck> zones_of(const Operation& operation) {
        Ref<GuardCheck> zones = new GuardCheck(*operation.context);
        for (std::size_t i = 0; i < operation.arguments->size(); ++i) {
            const Argument& argument = (*operation.arguments)[i];
            const ImageState* const image = image_in(argument);
            const MemoryView* const view = image != nullptr ? image->buffer.get() : buffer_in(argument);
            if (view == nullptr) continue;
            zones->watch(*view, image != nullptr ? image->pixel : argument.type.element().size,
                         operation.launch != nullptr ? operation.launch->kernel.subject(i)
                                                     : join({operation.name, ": argument ", i}));
        }
        return zones;
    }

    Ref<GuardCheck> take_ready() {
        const std::lock_guard<std::mutex> lock(mutex_);
        for (auto at = deferred_.begin(); at != deferred_.end(); ++at) {
            if (!(*at)->ready()) continue;
            Ref<GuardCheck> zones = *at;
            deferred_.erase(at);
            return zones;
        }
        return {};
    }

    const ContextState& context_;
    std::mutex mutex_;
    List<Ref<GuardCheck>> deferred_;
};

}  // namespace detail
CLWRAP_IMPL_END
