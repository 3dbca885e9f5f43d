#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "clwrap/impl/kernel/submit_launch.hpp"
#include "clwrap/impl/memory/buffer_commands.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// A launch whose arguments include marked host ranges or shared virtual memory. It moves them to the device and back.
class HostLaunch {
public:
    HostLaunch(KernelLaunch& launch, QueueState& queue, span<const Event> waits)
        : launch_(launch),
          kernel_(launch.kernel),
          context_(*kernel_.context),
          queue_(queue),
          waits_(waits),
          given_(launch.given),
          passed_(given_.begin(), given_.end()),
          views_(given_.size()) {}
    HostLaunch(const HostLaunch&) = delete;
    HostLaunch& operator=(const HostLaunch&) = delete;
    ~HostLaunch() {
        for (const Ref<HostAllocation>& loan : loans_) loan->take_back();
    }

    Ref<EventState> run(bool tracked) {
        const bool idle = launch_.range.global.has_zero();
        check_before_moving_data();
        sends_copies_ = has_only_small_inputs();
        for (const Argument& argument : given_) reads_back_ = reads_back_ || (!idle && comes_back(argument));
        DrainOnFailure drain(context_);
        if (sends_copies_) drain.dismiss();
        for (std::size_t i = 0; i < given_.size(); ++i) {
            if (given_[i].type.kind() == Kind::svm) lend_svm(i);
            if (given_[i].type.is_host_range()) move_to_device(i, idle);
        }
        // A blocking read on an in-order queue waits for the kernel, and spares it an event.
        const bool wait = (uses_host_memory_ || reads_back_) && (!reads_back_ || queue_.out_of_order);
        launch_.arguments = {passed_.data(), passed_.size()};
        launch_.shared_memory = {shared_memory_.data(), shared_memory_.size()};
        Ref<EventState> event = submit_launch(launch_, queue_, waits_, tracked || wait);
        if (wait) context_.code.wait_for_event(*event);
        for (std::size_t i = 0; i < given_.size(); ++i) {
            // Where the buffer lies in the range itself, this copies nothing, and is how the specification synchronises
            // it.
            if (!idle && comes_back(given_[i]))
                transfer_elements(*views_[i], Direction::to_host, given_[i].data, 0, views_[i]->bytes, 1, placement_);
        }
        drain.dismiss();
        while (!loans_.empty()) {
            const cl_int code = loans_.back()->take_back();
            loans_.pop_back();
            check(code, "mapping shared virtual memory for the host");
        }
        return event;
    }

private:
    using Kind = ArgumentKind;

    struct Bytes {
        std::uintptr_t first;
        std::size_t size;

        bool overlaps(const Bytes& other) const noexcept {
            return size != 0 && other.size != 0 && (first - other.first < other.size || other.first - first < size);
        }
    };

    static bool comes_back(const Argument& argument) noexcept {
        return argument.type.kind() >= Kind::out && argument.count != 0;
    }

    void check_before_moving_data() {
        for (std::size_t i = 0; i < given_.size(); ++i) {
            // What came back would be whatever the device's memory held.
            if (given_[i].type.kind() == Kind::out && kernel_.parameters[i].rule.read_only &&
                !kernel_.facts.may_drop_const) {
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
        }
    }

    /// The events may be producing the host data, so they end before it is touched.
    void wait_for_events() {
        if (!waits_.empty() && !std::exchange(waited_, true)) wait_on_host(context_, queue_, waits_);
    }

    /// The host memory that an argument lets the kernel touch.
    static Bytes host_bytes(const Argument& argument) noexcept {
        const Kind kind = argument.type.kind();
        if (argument.type.is_host_range())
            return {address_of(argument.data), argument.count * argument.type.element().size};
        if (kind == Kind::svm || kind == Kind::foreign_buffer || kind == Kind::raw) return {0, SIZE_MAX};
        const MemoryView* const view =
            image_in(argument) != nullptr ? image_in(argument)->buffer.get() : buffer_in(argument);
        if (view == nullptr || view->allocation->host == nullptr) return {0, 0};
        return {address_of(view->allocation->host) + view->offset, view->bytes};
    }

    /// Whether the kernel may work on the range itself: only if it could not tell that from a copy.
    bool can_share(std::size_t index) const noexcept {
        const DeviceState& device = *queue_.device;
        const ParameterRule& rule = kernel_.parameters[index].rule;
        if (!device.shares_memory || wanted_margin(context_) != 0) return false;
        if (given_[index].type.kind() == Kind::in && (!rule.read_only || kernel_.facts.may_drop_const)) return false;

        // No type is aligned beyond the largest power of two in its size.
        const std::size_t size = rule.element.size;
        std::size_t alignment = size & (0 - size);
        if (alignment < kernel_.facts.widest_type) alignment = kernel_.facts.widest_type;
        if (alignment > device.alignment || rule.element.scalar == Scalar::untyped) alignment = device.alignment;
        const Bytes own = host_bytes(given_[index]);
        if (own.first % alignment != 0) return false;
        for (std::size_t i = 0; i < given_.size(); ++i) {
            if (i != index && own.overlaps(host_bytes(given_[i]))) return false;
        }
        return true;
    }

    /// Whether the launch has nothing to wait for once its ranges are copied, which for small ones is quicker than a
    /// wait.
    bool has_only_small_inputs() const noexcept {
        for (const Argument& argument : given_) {
            const bool is_small_input =
                argument.type.kind() == Kind::in && host_bytes(argument).size <= SmallUploads::largest;
            if (argument.type.uses_host_memory() && !is_small_input) return false;
        }
        return true;
    }

    /// Gives a small input a buffer that will hold it, without waiting for the device. Returns false if it cannot.
    bool send_copy(std::size_t index) {
        const Argument& range = given_[index];
        const Bytes bytes = host_bytes(range);
        await_host_memory(context_, {{bytes.first, bytes.size}, false}, &queue_);
        AllocationRequest request{range.count, range.type.element().size};
        if (queue_.device->shares_memory && wanted_margin(context_) == 0) {
            request.flags |= CL_MEM_COPY_HOST_PTR;
            request.host = range.data;
            return pass_buffer(index, request).bytes != 0;
        }
        if (queue_.out_of_order && queue_.manual_order) return false;  // Nothing would put the write before the launch.
        request.pool = context_.memory->own_pool.get();
        request.only_queue = &queue_;
        MemoryView& view = pass_buffer(index, request);
        const auto send = [&](const void* copy) {
            TransferRequest write = range_request(view, Direction::to_device, copy, 0, view.bytes, placement_);
            write.mode = Operation::Mode::silent;
            write.host_is_own = true;
            transfer(write);
        };
        return context_.memory->small_uploads.send_copy(context_, queue_, range.data, bytes.size,
                                                        context_.memory->stager.serves(*queue_.device), send);
    }

    /// Makes the buffer that stands in for a marked range.
    MemoryView& pass_buffer(std::size_t index, const AllocationRequest& request) {
        views_[index] = allocate(context_, request);
        passed_[index] = with_buffer(given_[index], *views_[index]);
        return *views_[index];
    }

    void move_to_device(std::size_t index, bool idle) {
        const Argument& range = given_[index];
        AllocationRequest request{idle ? 0 : range.count, range.type.element().size};
        wait_for_events();
        if (request.count != 0 && sends_copies_ && send_copy(index)) return;
        const bool shared = request.count != 0 && can_share(index);
        if (shared) {
            // Earlier commands may be reading into the range, and a driver may take a copy of it at once.
            if (!queue_.out_of_order && queue_.may_be_busy()) finish_queue(context_, queue_);
            await_host_memory(
                context_, {{host_bytes(range).first, host_bytes(range).size}, range.type.kind() != Kind::in}, &queue_);
            request.flags =
                CL_MEM_USE_HOST_PTR | (range.type.kind() == Kind::in ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE);
            request.host = range.data;
        } else {
            request.pool = context_.memory->own_pool.get();
        }
        MemoryView& view = pass_buffer(index, request);
        if (view.bytes == 0) return;
        uses_host_memory_ = uses_host_memory_ || shared;
        if (shared || range.type.kind() == Kind::out) return;
        TransferRequest write = range_request(view, Direction::to_device, range.data, 0, view.bytes, placement_);
        // The read at the end waits for these writes too.
        if (reads_back_ && !queue_.out_of_order && !queue_.blocked.load()) write.mode = Operation::Mode::silent;
        transfer(write);
    }

    void lend_svm(std::size_t index) {
        lend_allocation(index, given_[index].data);
        for (const void* pointer : svm_reached(given_[index])) lend_allocation(index, pointer);
    }

    void lend_allocation(std::size_t index, const void* pointer) {
        if (pointer == nullptr) return;
        const Ref<HostAllocation> found = context_.memory->host_allocations.find(pointer);
        if (!found || !found->is_shared_virtual()) {
            kernel_.refuse_argument(index, CL_INVALID_ARG_VALUE,
                                    {"points to memory that no SvmAllocator of the kernel's context has allocated; use "
                                     "an SvmVector, or in(), out() or inout()"});
        }
        // What the kernel reaches through a pointer to const need not be const itself.
        const bool only_read = pointer == given_[index].data && kernel_.parameters[index].only_reads;
        shared_memory_.push_back({{address_of(found->first), found->bytes}, !only_read});
        if (!found->is_coarse()) return;
        wait_for_events();
        await_host_memory(context_, {shared_memory_.back().region, true});
        loans_.push_back(found);
        uses_host_memory_ = true;
        check(found->lend(), "handing shared virtual memory to the device");
    }

    KernelLaunch& launch_;
    KernelState& kernel_;
    ContextState& context_;
    QueueState& queue_;
    const Placement placement_{{&context_, &queue_}, {}};
    span<const Event> waits_;
    Arguments given_;
    List<Argument> passed_;
    List<Ref<MemoryView>> views_;  // What stands in for each marked range.
    List<Ref<HostAllocation>> loans_;
    List<HostUse> shared_memory_;
    bool waited_ = false;
    bool uses_host_memory_ = false;
    bool reads_back_ = false;
    bool sends_copies_ = false;
};

/// What ContextCode::launch does: any launch. Returns the event if `tracked`.
inline Ref<EventState> run_launch(KernelState& kernel, const LaunchState& asked, const Arguments& arguments,
                                  bool tracked) {
    refuse_in_forked_child();
    if (arguments.size() != kernel.parameters.size()) refuse_count(kernel, arguments);
    bool uses_host_memory = false;
    for (const Argument& argument : arguments) {
        uses_host_memory = uses_host_memory || argument.type.uses_host_memory();
    }
    const Placement& placement = asked.order;
    const Ref<QueueState> queue = queue_for(*kernel.context, placement);
    KernelLaunch launch{kernel, asked.geometry, range_of(kernel, *queue, asked.geometry), arguments, arguments};
    check_new_types(kernel, arguments);
    return uses_host_memory ? HostLaunch(launch, *queue, placement.waits).run(tracked)
                            : submit_launch(launch, *queue, placement.waits, tracked);
}

}  // namespace detail
CLWRAP_COMMAND_END
