#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <string>

#include "clwrap/impl/kernel/submit_launch.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The byte that guard zones hold.
constexpr unsigned char guard_pattern = 0xA5;

inline std::size_t guard_size(const ContextState& context) {
    std::size_t size = 4096;
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        if (context.device(i).alignment > size) size = context.device(i).alignment;
    }
    return size;
}

/// The bytes just before or after one argument of a launch.
struct GuardZone {
    std::string subject;
    const MemoryView* view;  // Only until the reads are enqueued.
    std::size_t start;       // In the root buffer.
    std::size_t view_offset, view_bytes, element;
    bool has_pattern;  // Else it is the neighbouring data of a slice, and is compared with how it was.
    std::string before, after;
};

/// The surroundings of one launch's buffers.
///
/// Zones with the pattern are read after the kernel, and get the pattern again. A slice's neighbours are read before
/// and after, which proves something only if nothing else can have written them.
class GuardCheck final : public Counted {
public:
    /// Names one buffer argument. All must be named before read_before().
    void watch(const MemoryView& view, std::size_t element, const std::string& subject) {
        if (view.bytes == 0) return;
        const Allocation& whole = *view.allocation;
        const std::size_t reach = guard_size(*view.context);
        const std::size_t end = view.offset + view.bytes;
        const std::size_t data_end = whole.bytes - whole.margin;
        const auto add = [&](std::size_t first, std::size_t last, bool has_pattern) {
            const std::string pattern(last - first, static_cast<char>(guard_pattern));
            zones_.push_back({subject, &view, first, view.offset, view.bytes, element, has_pattern, pattern, pattern});
        };
        // Even an empty zone stays in the list, where it stands for its view.
        add(view.offset - whole.margin < reach ? whole.margin : view.offset - reach, view.offset, false);
        add(end, data_end - end < reach ? data_end : end + reach, false);
        if (view.offset - whole.margin < reach) add(0, whole.margin, true);
        if (data_end - end < reach) add(data_end, whole.bytes, true);
    }

    /// Leaves out the neighbours that something else may write. `alone` says that no other command can run beside the
    /// launch. Returns whether there is anything for read_before() to do.
    bool choose_neighbours(bool alone) {
        bool any = false;
        for (GuardZone& zone : zones_) {
            if (zone.has_pattern) continue;
            const Allocation& whole = *zone.view->allocation;
            if (!alone || whole.mappings.load() != 0 || whole.host != nullptr) zone.before.clear();
            for (const GuardZone& other : zones_) cut_out(zone, *other.view);
            zone.after.resize(zone.before.size());
            any = any || !zone.before.empty();
        }
        return any;
    }

    cl_int read_before(Steps& steps) {
        cl_int code = CL_SUCCESS;
        for (GuardZone& zone : zones_) {
            if (code == CL_SUCCESS && !zone.has_pattern) code = move(steps, zone, zone.before, Direction::to_host);
        }
        return code;
    }

    cl_int read_after(Steps& steps) {
        cl_int code = CL_SUCCESS;
        for (GuardZone& zone : zones_) {
            if (code == CL_SUCCESS) code = move(steps, zone, zone.after, Direction::to_host);
        }
        for (GuardZone& zone : zones_) {
            if (code == CL_SUCCESS && zone.has_pattern) code = move(steps, zone, zone.before, Direction::to_device);
        }
        last_ = steps.last_event();
        return code;
    }

    /// For when another thread has enqueued something meanwhile, or an argument may be any buffer.
    void distrust_neighbours() noexcept { trust_neighbours_ = false; }

    bool ready() const noexcept { return !last_ || status_of(last_->handle.get()) <= CL_COMPLETE; }

    /// Waits for the reads, and throws if the kernel has written to a zone.
    void verify() const {
        if (!last_ || wait_for(last_->handle.get(), false) != CL_SUCCESS) return;
        for (const GuardZone& zone : zones_) {
            if (zone.before == zone.after || (!zone.has_pattern && !trust_neighbours_)) continue;
            const bool past_end = zone.start >= zone.view_offset + zone.view_bytes;
            std::size_t nearest = past_end ? 0 : zone.before.size() - 1;
            while (zone.before[nearest] == zone.after[nearest]) nearest = past_end ? nearest + 1 : nearest - 1;
            const std::size_t byte = zone.start + nearest;
            const std::size_t index = past_end ? (byte - zone.view_offset) / zone.element
                                               : (zone.view_offset - byte + zone.element - 1) / zone.element;
            throw_error(CL_OUT_OF_RESOURCES,
                        {zone.subject, " has ", zone.view_bytes / zone.element, " elements, but the kernel wrote ",
                         past_end ? "past its end, at offset " : "before its start, at offset -", index});
        }
    }

private:
    /// Shrinks a zone of neighbours to the part next to its slice that `argument` does not cover.
    static void cut_out(GuardZone& zone, const MemoryView& argument) {
        const std::size_t end = zone.start + zone.before.size();
        const std::size_t argument_end = argument.offset + argument.bytes;
        if (argument.root() != zone.view->root() || argument.offset >= end || argument_end <= zone.start) return;
        if (zone.start >= zone.view_offset + zone.view_bytes) {
            zone.before.resize(argument.offset > zone.start ? argument.offset - zone.start : 0);
        } else {
            zone.start = argument_end < end ? argument_end : end;
            zone.before.resize(end - zone.start);
        }
    }

    static cl_int move(Steps& steps, const GuardZone& zone, std::string& bytes, Direction direction) {
        if (bytes.empty()) return CL_SUCCESS;
        return steps.add([&](const Step& step) {
            const auto enqueue = [&](auto function) {
                return function(step.queue, zone.view->root(), CL_FALSE, zone.start, bytes.size(), bytes.data(),
                                step.wait_count, step.waits, step.event);
            };
            return direction == Direction::to_host ? enqueue(driver().EnqueueReadBuffer)
                                                   : enqueue(driver().EnqueueWriteBuffer);
        });
    }

    List<GuardZone> zones_;
    EventRef last_;
    bool trust_neighbours_ = true;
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
        const std::string pattern(allocation.margin, static_cast<char>(guard_pattern));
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
        const std::uint64_t ended_before = ended_.load();
        const Running running(*this, operation.uses);
        if (operation.launch == nullptr || operation.is_empty || operation.launch->is_in_bounds)
            return proceed(operation);

        ContextState& context = *operation.context;
        const Ref<GuardCheck> zones = zones_of(*operation.launch);
        const bool idle = operation.launch->may_wait && drain(context);
        DrainOnFailure drain_on_failure(context);
        const auto run = [&](span<const Event> waits, FunctionRef<cl_int(Steps&)> enqueue) {
            return proceed({"checking guard zones",
                            Operation::Kind::internal,
                            Operation::Mode::tracked,
                            &context,
                            operation.queue,
                            waits,
                            {},
                            0,
                            enqueue});
        };
        Operation launch = operation;
        Event previous;
        bool alone = idle;
        for (const Event& event : operation.waits) alone = alone && !Internals::state(event).is_blocked();
        if (zones->choose_neighbours(alone)) {
            previous = as_event(run(operation.waits, [&](Steps& steps) { return zones->read_before(steps); }));
            launch.waits = {&previous, 1};
        }
        Ref<EventState> event = proceed(launch);
        previous = as_event(event);
        const Ref<EventState> read = run({&previous, 1}, [&](Steps& steps) { return zones->read_after(steps); });
        const bool deferred = event->blocker || context.must_not_wait() || !operation.launch->may_wait;
        const cl_int code = deferred ? CL_SUCCESS : (read ? read : event)->wait();
        if (code != CL_SUCCESS) throw_queue_error(context, operation.queue, code, {"a launch between guard zones"});
        drain_on_failure.dismiss();
        if (begun_.load() != ended_before + 1) zones->distrust_neighbours();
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
    /// Counts the operations that have begun and ended. That tells a launch whether it ran alone, and remove_margins()
    /// whether a buffer is in use.
    struct Running {
        Running(GuardZones& zones, span<const MemoryUse> used) : ended(zones.ended_), uses(used) {
            ++zones.begun_;
            for (const MemoryUse& use : uses) {
                const std::lock_guard<std::mutex> lock(use.memory->mutex);
                ++use.memory->operations_begun;
            }
        }
        Running(const Running&) = delete;
        Running& operator=(const Running&) = delete;
        ~Running() {
            for (const MemoryUse& use : uses) ++use.memory->operations_returned;
            ++ended;
        }
        std::atomic<std::uint64_t>& ended;
        span<const MemoryUse> uses;
    };

    static Ref<GuardCheck> zones_of(const KernelLaunch& launch) {
        Ref<GuardCheck> zones = new GuardCheck;
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            const Argument& argument = launch.arguments[i];
            const ImageState* const image = image_in(argument);
            if (const MemoryView* view = buffer_in(argument))
                zones->watch(*view, argument.type.element().size, launch.kernel.subject(i));
            if (image != nullptr && image->buffer) zones->watch(*image->buffer, image->pixel, launch.kernel.subject(i));
            if (argument.type.kind() == ArgumentKind::raw || argument.type.kind() == ArgumentKind::foreign_buffer)
                zones->distrust_neighbours();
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
    std::atomic<std::uint64_t> begun_{0}, ended_{0};
    std::mutex mutex_;
    List<Ref<GuardCheck>> deferred_;
};

}  // namespace detail
CLWRAP_IMPL_END
