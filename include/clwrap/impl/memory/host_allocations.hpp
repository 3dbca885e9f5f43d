#pragma once

#include <cstdint>
#include <mutex>
#include <vector>

#include "clwrap/impl/runtime/context_state.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Memory that the driver gave the host: pinned, or shared virtual. Destroying the object frees it.
struct HostAllocation : Counted {
    char* first = nullptr;
    std::size_t bytes = 0;
    bool shared_virtual = false;
};

/// Finds the host allocation that an address lies in.
class HostAllocations final : public Counted {
public:
    explicit HostAllocations(ContextState& /*context*/) noexcept {}
    static HostAllocations& of(ContextState& context) {
        return context.attachment<HostAllocations>(ContextState::host_allocations);
    }

    void add(HostAllocation* allocation) {
        const std::lock_guard<std::mutex> lock(mutex_);
        sorted_.insert(sorted_.begin() + static_cast<std::ptrdiff_t>(count_up_to(allocation->first)), allocation);
    }

    Ref<HostAllocation> find(const void* address) {
        const std::lock_guard<std::mutex> lock(mutex_);
        const std::size_t position = count_up_to(address);
        if (position == 0) return {};
        HostAllocation& candidate = at(position - 1);
        return number(address) - number(candidate.first) < candidate.bytes ? &candidate : nullptr;
    }

    /// Frees the allocation at `first` once no command that was enqueued so far can be using it.
    static void free_when_idle(ContextState& context, const void* first) noexcept {
        ignore_exceptions([&] {
            const Ref<Counted> allocation = of(context).remove(first);
            if (allocation) context.retire(allocation);
        });
    }

private:
    static std::uintptr_t number(const void* address) noexcept { return reinterpret_cast<std::uintptr_t>(address); }
    HostAllocation& at(std::size_t index) const noexcept { return static_cast<HostAllocation&>(*sorted_[index]); }

    std::size_t count_up_to(const void* address) const noexcept {
        std::size_t low = 0;
        for (std::size_t high = sorted_.size(); low < high;) {
            const std::size_t middle = low + (high - low) / 2;
            if (number(at(middle).first) <= number(address)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    Ref<Counted> remove(const void* first) {
        const std::lock_guard<std::mutex> lock(mutex_);
        const std::size_t position = count_up_to(first);
        if (position == 0 || at(position - 1).first != first) return {};
        Ref<Counted> allocation = sorted_[position - 1];
        sorted_.erase(sorted_.begin() + static_cast<std::ptrdiff_t>(position - 1));
        return allocation;
    }

    std::mutex mutex_;
    std::vector<Ref<Counted>> sorted_;
};

/// Page-locked memory. OpenCL has no call for it, but drivers lock a mapped CL_MEM_ALLOC_HOST_PTR buffer.
class PinnedAllocation final : public HostAllocation {
public:
    cl_int open(const ContextState& context, std::size_t size) {
        cl_int code = queue_.open(context.handle.get(), context.device().id);
        if (code == CL_SUCCESS)
            *memory_.receiver() =
                driver().CreateBuffer(context.handle.get(), CL_MEM_ALLOC_HOST_PTR, size, nullptr, &code);
        if (code != CL_SUCCESS) return code;
        first = static_cast<char*>(driver().EnqueueMapBuffer(queue_.handle.get(), memory_.get(), CL_TRUE,
                                                             CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, nullptr, nullptr,
                                                             &code));
        bytes = size;
        return code;
    }
    ~PinnedAllocation() override {
        if (first == nullptr) return;
        driver().EnqueueUnmapMemObject(queue_.handle.get(), memory_.get(), first, 0, nullptr, nullptr);
        if (!inside_driver_callback()) driver().Finish(queue_.handle.get());
    }

private:
    ServiceQueue queue_;
    Handle<cl_mem> memory_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
