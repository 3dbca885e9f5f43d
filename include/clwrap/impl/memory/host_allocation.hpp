#pragma once

#include <cstddef>
#include <mutex>

#include "clwrap/impl/device/newer_calls.hpp"
#include "clwrap/impl/runtime/context_state.hpp"
#include "clwrap/impl/runtime/operation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Memory that the driver gave the host: pinned, or shared virtual. Destroying the object frees it. It must not outlive
/// its context, which it does not own.
class HostAllocation final : public Counted {
public:
    explicit HostAllocation(ContextState& context) noexcept : context_(context) {}

    ~HostAllocation() {
        if (first == nullptr || context_.must_not_wait()) return;
        if (svm_ != nullptr) {
            set_mapped(false);
            svm_->SVMFree.function(context_.handle.get(), first);
            return;
        }
        driver().EnqueueUnmapMemObject(queue_, pinned_.get(), first, 0, nullptr, nullptr);
        context_.service_may_stall() ? driver().Flush(queue_) : driver().Finish(queue_);
    }

    char* first = nullptr;
    std::size_t bytes = 0;

    /// Page-locked memory. OpenCL has no call for it, but drivers lock a mapped CL_MEM_ALLOC_HOST_PTR buffer. That
    /// is done on `idle_queue`, or without one on the context's own.
    cl_int open_pinned(std::size_t size, cl_command_queue idle_queue = nullptr) {
        cl_int code = CL_SUCCESS;
        queue_ = context_.service_queue(code);
        if (code == CL_SUCCESS)
            *pinned_.receiver() =
                driver().CreateBuffer(context_.handle.get(), CL_MEM_ALLOC_HOST_PTR, size, nullptr, &code);
        if (code != CL_SUCCESS) return code;
        first = static_cast<char*>(driver().EnqueueMapBuffer(idle_queue != nullptr ? idle_queue : queue_, pinned_.get(),
                                                             CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, nullptr,
                                                             nullptr, &code));
        bytes = size;
        return code;
    }

    /// Shared virtual memory. If it is coarse it stays mapped for the host, except while launches have it on loan.
    cl_int open_shared(const NewerDriver& calls, std::size_t size, cl_bitfield flags) {
        svm_ = &calls;
        coarse_ = (flags & newer::memory_svm_fine) == 0;
        cl_int code = CL_SUCCESS;
        if (coarse_) queue_ = context_.service_queue(code);
        if (code != CL_SUCCESS) return code;
        first = static_cast<char*>(calls.SVMAlloc.function(context_.handle.get(), flags, size, 0));
        bytes = size;
        return first == nullptr ? CL_MEM_OBJECT_ALLOCATION_FAILURE : set_mapped(true);
    }

    bool is_shared_virtual() const noexcept { return svm_ != nullptr; }
    bool is_coarse() const noexcept { return coarse_; }

    /// Hands coarse memory to the device. Each call needs a take_back(), whatever it returns.
    cl_int lend() noexcept {
        const std::lock_guard<std::mutex> lock(mutex_);
        ++loans_;
        return set_mapped(false);
    }
    cl_int take_back() noexcept {
        const std::lock_guard<std::mutex> lock(mutex_);
        return --loans_ == 0 ? set_mapped(true) : CL_SUCCESS;
    }

private:
    cl_int set_mapped(bool mapped) noexcept {
        if (!coarse_ || mapped == mapped_) return CL_SUCCESS;
        const cl_int code = mapped ? svm_->EnqueueSVMMap.function(queue_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, first,
                                                                  bytes, 0, nullptr, nullptr)
                                   : svm_->EnqueueSVMUnmap.function(queue_, first, 0, nullptr, nullptr);
        if (code != CL_SUCCESS) return code;
        mapped_ = mapped;
        return driver().Finish(queue_);
    }

    ContextState& context_;
    cl_command_queue queue_ = nullptr;
    Handle<cl_mem> pinned_;
    const NewerDriver* svm_ = nullptr;
    std::mutex mutex_;  // Guards `loans_` and `mapped_`.
    std::size_t loans_ = 0;
    bool coarse_ = false;
    bool mapped_ = false;
};

/// Finds the host allocation that an address lies in.
class HostAllocations {
public:
    void add(const Ref<HostAllocation>& allocation) {
        const std::lock_guard<std::mutex> lock(mutex_);
        sorted_.insert(first_above(allocation->first), allocation);
    }

    Ref<HostAllocation> find(const void* address) {
        const std::lock_guard<std::mutex> lock(mutex_);
        const Ref<HostAllocation>* const above = first_above(address);
        if (above == sorted_.begin() || address_of(address) - address_of(above[-1]->first) >= above[-1]->bytes)
            return {};
        return above[-1];
    }

    /// Forgets and returns the allocation that starts at `first`; null if there is none.
    Ref<HostAllocation> remove(const void* first) {
        const std::lock_guard<std::mutex> lock(mutex_);
        const auto above = first_above(first);
        if (above == sorted_.begin() || above[-1]->first != first) return {};
        Ref<HostAllocation> allocation = above[-1];
        sorted_.erase(above - 1);
        return allocation;
    }

private:
    const Ref<HostAllocation>* first_above(const void* address) const noexcept {
        return sorted_.partition_point(
            [&](const Ref<HostAllocation>& each) { return address_of(each->first) <= address_of(address); });
    }

    std::mutex mutex_;
    List<Ref<HostAllocation>> sorted_;
};

}  // namespace detail
CLWRAP_IMPL_END
