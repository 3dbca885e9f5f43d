#pragma once

#include <cstdint>
#include <vector>

#include "clwrap/impl/kernel/enqueue.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A launch whose arguments include marked host ranges or shared virtual memory. It moves them to the device and back.
class HostLaunch {
public:
    HostLaunch(KernelState& kernel, const LaunchState& launch, Arguments arguments)
        : kernel_(kernel),
          context_(*kernel.context),
          launch_(launch),
          given_(arguments.first, arguments.count),
          passed_(given_.begin(), given_.end()),
          held_(given_.size()) {
        placement_.context = &context_;
        placement_.queue = &queue_for(context_, Internals::state(launch.order));
    }
    HostLaunch(const HostLaunch&) = delete;
    HostLaunch& operator=(const HostLaunch&) = delete;
    ~HostLaunch() {
        for (const Ref<Counted>& loan : loans_) static_cast<SvmAllocation&>(*loan).take_back();
    }

    Ref<EventState> run(bool tracked) {
        const Range range = range_of(kernel_, *placement_.queue, launch_);
        const bool idle = range.global.has_zero();
        check_before_moving_data();
        for (const Argument& argument : given_) reads_back_ = reads_back_ || (!idle && comes_back(argument));
        DrainOnFailure drain(context_);
        for (std::size_t i = 0; i < given_.size(); ++i) {
            if (given_[i].type->kind == Kind::svm) lend_svm(i);
            if (given_[i].type->is_host_range()) move_to_device(i, idle);
        }
        // A blocking read on an in-order queue waits for the kernel, and spares it an event.
        const bool wait = (uses_host_memory_ || reads_back_) && (!reads_back_ || placement_.queue->out_of_order);
        Ref<EventState> event =
            run_in_full(kernel_, launch_, range, {passed_.data(), passed_.size(), true}, tracked || wait);
        if (wait) check(event->wait(), "a launch on host memory");
        for (std::size_t i = 0; i < given_.size(); ++i) {
            if (idle || !comes_back(given_[i])) continue;
            // Where the buffer lies in the range itself, this copies nothing, and is how the specification synchronises
            // it.
            const auto& view = static_cast<MemoryView&>(*held_[i]);
            transfer(view, Direction::to_host, given_[i].data, 0, view.bytes, placement_);
        }
        drain.dismiss();
        while (!loans_.empty()) {
            const cl_int code = static_cast<SvmAllocation&>(*loans_.back()).take_back();
            loans_.pop_back();
            check(code, "mapping shared virtual memory for the host");
        }
        return event;
    }

private:
    using Kind = ArgumentType::Kind;

    struct Bytes {
        std::uintptr_t first;
        std::size_t size;

        bool overlaps(const Bytes& other) const noexcept {
            return size != 0 && other.size != 0 && (first - other.first < other.size || other.first - first < size);
        }
    };

    static bool comes_back(const Argument& argument) noexcept {
        return argument.type->kind >= Kind::out && argument.key != 0;
    }

    void check_before_moving_data() {
        const std::lock_guard<std::mutex> lock(kernel_.mutex);
        for (std::size_t i = 0; i < given_.size(); ++i) {
            const ArgumentType* const type = given_[i].type;
            // What came back would be whatever the device's memory held.
            if (type->kind == Kind::out && kernel_.slots[i].rule.read_only && !kernel_.traits.may_drop_const) {
                kernel_.refuse_argument(i, CL_INVALID_ARG_VALUE,
                                        {"is marked out(), but the kernel cannot write to it; write in()"});
            }
            for (std::size_t earlier = 0; earlier < i && comes_back(given_[i]); ++earlier) {
                if (!comes_back(given_[earlier]) || !host_bytes(given_[i]).overlaps(host_bytes(given_[earlier])))
                    continue;
                kernel_.refuse_argument(
                    i, CL_INVALID_ARG_VALUE,
                    {"overlaps argument ", earlier,
                     ", and the results of one would overwrite those of the other; pass one Buffer for both"});
            }
            if (kernel_.slots[i].type != (type->is_host_range() ? type->as_buffer : type))
                check_type(kernel_, i, *type);
        }
    }

    /// The events may be producing the host data, so they end before it is touched.
    void wait_for_events() {
        if (waited_ || Internals::state(launch_.order).waits.empty()) return;

        wait_on_host(context_, Internals::state(launch_.order));
        waited_ = true;
    }

    /// The host memory that an argument lets the kernel touch.
    Bytes host_bytes(const Argument& argument) const noexcept {
        if (argument.type->is_host_range())
            return {reinterpret_cast<std::uintptr_t>(argument.data),
                    static_cast<std::size_t>(argument.key) * argument.type->element.size};
        if (argument.type->kind == Kind::svm || argument.type->kind == Kind::foreign_buffer ||
            argument.type->kind == Kind::raw)
            return {0, SIZE_MAX};
        const MemoryView* view =
            argument.type->kind == Kind::buffer ? static_cast<const MemoryView*>(argument.data) : nullptr;
        if (argument.type->kind == Kind::image && argument.data != nullptr)
            view = static_cast<const ImageState*>(argument.data)->buffer.get();
        if (view == nullptr || view->allocation->host == nullptr) return {0, 0};
        return {reinterpret_cast<std::uintptr_t>(view->allocation->host) + view->offset, view->bytes};
    }

    /// Whether the kernel may work on the range itself: only if it could not tell that from a copy.
    bool can_share(std::size_t index) const noexcept {
        const DeviceState& device = *placement_.queue->device;
        const ParameterRule& rule = kernel_.slots[index].rule;
        if (!device.shares_memory || context_.settings.guard_zones) return false;
        if (given_[index].type->kind == Kind::in && (!rule.read_only || kernel_.traits.may_drop_const)) return false;

        // No type is aligned beyond the largest power of two in its size.
        const std::size_t size = rule.element.size;
        std::size_t alignment = size & (0 - size);
        if (alignment < kernel_.traits.widest_type) alignment = kernel_.traits.widest_type;
        if (alignment > device.alignment || rule.element.scalar == Scalar::untyped) alignment = device.alignment;
        const Bytes own = host_bytes(given_[index]);
        if (own.first % alignment != 0) return false;
        for (std::size_t i = 0; i < given_.size(); ++i) {
            if (i != index && own.overlaps(host_bytes(given_[i]))) return false;
        }
        return true;
    }

    void move_to_device(std::size_t index, bool idle) {
        const Argument& range = given_[index];
        AllocationRequest request{idle ? 0 : static_cast<std::size_t>(range.key), range.type->element.size};
        const bool shared = request.count != 0 && can_share(index);
        wait_for_events();
        if (shared) {
            // Earlier commands may be reading into the range, and a driver may take a copy of it at once.
            if (!placement_.queue->out_of_order && placement_.queue->may_be_busy()) context_.finish(*placement_.queue);
            request.flags = CL_MEM_USE_HOST_PTR | (range.type->kind == Kind::in ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE);
            request.host = range.data;
        } else {
            request.pool = &context_.attachment<BlockPool>(ContextState::pool);
        }
        const Ref<MemoryView> view = allocate(context_, request);
        held_[index] = view.get();
        passed_[index] = {range.type->as_buffer, view->serial, view.get()};
        if (view->bytes == 0) return;
        uses_host_memory_ = uses_host_memory_ || shared;
        if (shared || range.type->kind == Kind::out) return;
        // The read at the end waits for these writes too, unless they are large enough to be staged.
        const bool awaited = reads_back_ && !placement_.queue->out_of_order && !placement_.queue->gated.load() &&
                             view->bytes < StagingArea::smallest_transfer;
        transfer(*view, Direction::to_device, range.data, 0, view->bytes, placement_,
                 awaited ? Command::Mode::silent : Command::Mode::blocking);
    }

    void lend_svm(std::size_t index) {
        lend_allocation(index, svm_pointer(given_[index]));
        for (const void* pointer : svm_reached(given_[index])) lend_allocation(index, pointer);
    }

    void lend_allocation(std::size_t index, const void* pointer) {
        if (pointer == nullptr) return;
        const Ref<HostAllocation> found = HostAllocations::of(context_).find(pointer);
        if (!found || !found->shared_virtual) {
            kernel_.refuse_argument(index, CL_INVALID_ARG_VALUE,
                                    {"points to memory that no SvmAllocator of the kernel's context has allocated"});
        }
        auto& allocation = static_cast<SvmAllocation&>(*found);
        if (!allocation.coarse()) return;
        wait_for_events();
        loans_.emplace_back(&allocation);
        uses_host_memory_ = true;
        check(allocation.lend(), "handing shared virtual memory to the device");
    }

    KernelState& kernel_;
    ContextState& context_;
    const LaunchState& launch_;
    Placement placement_;  // The launch's queue, without its events.
    span<const Argument> given_;
    std::vector<Argument> passed_;
    std::vector<Ref<Counted>> held_;  // The view that stands in for each marked range.
    std::vector<Ref<Counted>> loans_;
    bool waited_ = false;
    bool uses_host_memory_ = false;
    bool reads_back_ = false;
};

/// Any launch. Returns the event if `tracked`.
inline Ref<EventState> launch_kernel(KernelState& kernel, const LaunchState& launch,
                                                     Arguments arguments, bool tracked) {
    if (arguments.count != kernel.slots.size()) refuse_count(kernel, arguments.count);
    if (arguments.borrow_host_memory) return HostLaunch(kernel, launch, arguments).run(tracked);
    const Placement& placement = Internals::state(launch.order);
    QueueState& queue = queue_for(*kernel.context, placement);
    const Range range = range_of(kernel, queue, launch);
    if (tracked || kernel.context->observed || !placement.waits.empty() ||
        queue.gated.load(std::memory_order_relaxed) || kernel.context->wants_all_events.load(std::memory_order_relaxed))
        return run_in_full(kernel, launch, range, arguments, tracked);
    run_kernel(kernel, queue, launch, range, arguments, nullptr);
    return {};
}

}  // namespace detail
CLWRAP_NAMESPACE_END
