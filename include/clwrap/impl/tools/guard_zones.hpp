#pragma once

#include <algorithm>
#include <cstddef>
#include <mutex>
#include <string>

#include "clwrap/impl/kernel/submit_launch.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Reports kernels that write just outside a buffer. The zones near a command's buffers are read after it, and then get
/// their pattern again. A launch waits for that; one that a user event holds up is reported by a later wait.
class GuardZones final : public Observer {
public:
    explicit GuardZones(const ContextState& context) {
        std::size_t size = 4096;
        for (std::size_t i = 0; i < context.devices.size(); ++i) size = (std::max)(size, context.device(i).alignment);
        // Under the checker, a launch that reads a zone has only been warned of, so it must be harmless as an index.
        for (std::size_t i = 0; i < size; ++i) pattern_ += context.settings.check_all && i % 8 != 0 ? '\0' : '\xA5';
    }

    std::size_t margin() const override { return pattern_.size(); }

    Failure allocated(Allocation& allocation) override {
        if (allocation.margin == 0) return {};
        cl_int code = CL_SUCCESS;
        cl_command_queue queue = allocation.context->service_queue(code);
        for (const std::size_t offset : {std::size_t{0}, allocation.bytes - allocation.margin}) {
            if (code != CL_SUCCESS) break;
            code = retry_after_freeing_pools(*allocation.context, [&] {
                return driver().EnqueueWriteBuffer(queue, allocation.root.get(), CL_TRUE, offset, pattern_.size(),
                                                   pattern_.data(), 0, nullptr, nullptr);
            });
        }
        if (code == CL_SUCCESS) code = driver().Finish(queue);
        return code == CL_SUCCESS ? Failure() : make_driver_error(code, {"writing the guard zones of a buffer"});
    }

    Ref<EventState> observe(const Operation& operation, Proceed proceed) override {
        // Tells remove_margins() that the memory is in use until this call returns.
        for (const MemoryUse& use : operation.uses) {
            const ContextLock lock = use.memory->context->lock();
            ++use.memory->observed_operations;
        }
        const OnExit end_uses([&] {
            for (const MemoryUse& use : operation.uses) --use.memory->observed_operations;
        });
        const KernelLaunch* const launch = operation.launch;
        if (operation.arguments == nullptr || operation.is_empty || (launch != nullptr && launch->is_in_bounds))
            return proceed(operation);

        ContextState& context = *operation.context;
        const Ref<Check> check = zones_of(operation);
        Ref<EventState> event = proceed(operation);
        DrainOnFailure drain_on_failure(context);
        const Event command = as_event(event);
        const auto enqueue = [&](Steps& steps) { return read_and_restore(*check, steps); };
        Operation reading("checking guard zones", Operation::Kind::internal, Operation::Mode::tracked, context,
                          *operation.queue, enqueue);
        reading.waits = {&command, 1};
        const Ref<EventState> last = check->zones.empty() ? event : proceed(reading);
        const bool is_deferred = last->blocker || context.must_not_wait() || (launch != nullptr && !launch->may_wait);
        const cl_int code = is_deferred ? CL_SUCCESS : last->wait();
        if (code != CL_SUCCESS) throw_queue_error(context, operation.queue, code, {"a launch between guard zones"});
        drain_on_failure.dismiss();
        if (!is_deferred) verify(*check);
        const Lock lock(mutex_);
        if (is_deferred && check->last) deferred_.push_back(check);
        return event;
    }

    void after_wait() override {
        while (const Ref<Check> check = take_ended()) verify(*check);
    }

    void ending(bool idle) override {
        // The device may still use the pattern and the checks, and a leak is the lesser evil.
        const Lock lock(mutex_);
        if (!idle && !deferred_.empty()) add_owner();
    }

private:
    using Lock = std::lock_guard<std::mutex>;

    struct Zone {
        std::string subject;
        cl_mem root;        // Only until the reads are enqueued.
        std::size_t start;  // In the root buffer.
        std::size_t view_offset, view_bytes, element;
        std::string found;
    };

    /// The zones of one command.
    struct Check final : Counted {
        List<Zone> zones;
        EventRef last;  // It ends once they have been read.
    };

    /// Those that are near enough to an argument for a slight overrun to reach.
    Ref<Check> zones_of(const Operation& operation) const {
        Ref<Check> check = new Check;
        for (std::size_t i = 0; i < operation.arguments->size(); ++i) {
            const Argument& argument = (*operation.arguments)[i];
            const ImageState* const image = image_in(argument);
            const MemoryView* const view = image != nullptr ? image->buffer.get() : buffer_in(argument);
            if (view == nullptr || view->bytes == 0 || view->allocation->margin == 0) continue;
            const std::size_t front = view->allocation->margin;
            for (const std::size_t start : {std::size_t{0}, view->allocation->bytes - front}) {
                if ((start == 0 ? view->offset - front : start - view->offset - view->bytes) >= margin()) continue;
                check->zones.push_back({operation.launch != nullptr ? operation.launch->kernel.subject(i)
                                                                    : join({operation.name, ": argument ", i}),
                                        view->root(), start, view->offset, view->bytes, element_size_of(argument),
                                        pattern_});
            }
        }
        return check;
    }

    /// Arguments may share a zone, so all are read first.
    cl_int read_and_restore(Check& check, Steps& steps) const {
        cl_int code = CL_SUCCESS;
        for (std::size_t i = 0; i < 2 * check.zones.size() && code == CL_SUCCESS; ++i) {
            Zone& zone = check.zones[i % check.zones.size()];
            code = steps.add([&](const Step& step) {
                return i < check.zones.size()
                           ? driver().EnqueueReadBuffer(step.queue, zone.root, CL_FALSE, zone.start, margin(),
                                                        zone.found.data(), step.wait_count, step.waits, step.event)
                           : driver().EnqueueWriteBuffer(step.queue, zone.root, CL_FALSE, zone.start, margin(),
                                                         pattern_.data(), step.wait_count, step.waits, step.event);
            });
        }
        check.last = steps.last_event();
        return code;
    }

    /// Waits for the reads, and throws if the command has written to a zone.
    void verify(const Check& check) const {
        if (!check.last || wait_for(check.last->handle.get(), false) != CL_SUCCESS) return;
        for (const Zone& zone : check.zones) {
            if (zone.found == pattern_) continue;
            const bool past_end = zone.start != 0;
            std::size_t nearest = past_end ? 0 : margin() - 1;
            while (zone.found[nearest] == pattern_[nearest]) nearest = past_end ? nearest + 1 : nearest - 1;
            const std::size_t byte = zone.start + nearest;
            const std::size_t index = past_end ? (byte - zone.view_offset) / zone.element
                                               : (zone.view_offset - byte + zone.element - 1) / zone.element;
            throw_error(CL_OUT_OF_RESOURCES,
                        {zone.subject, " has ", zone.view_bytes / zone.element, " elements, but the kernel wrote ",
                         past_end ? "past its end, at offset " : "before its start, at offset -", index});
        }
    }

    Ref<Check> take_ended() {
        const Lock lock(mutex_);
        for (const Ref<Check>& each : deferred_) {
            if (status_of(each->last->handle.get()) > CL_COMPLETE) continue;
            Ref<Check> check = each;
            deferred_.erase(&each);
            return check;
        }
        return {};
    }

    std::string pattern_;
    std::mutex mutex_;  // Guards `deferred_`.
    List<Ref<Check>> deferred_;
};

}  // namespace detail
CLWRAP_IMPL_END
