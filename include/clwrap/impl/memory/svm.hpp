#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "clwrap/impl/memory/driver_allocator.hpp"

CLWRAP_NAMESPACE_BEGIN

/// The kinds of shared virtual memory.
enum class Svm {
    coarse,        ///< Host and device take turns. A launch that uses it returns when the host has it back.
    fine,          ///< Both may use it at once. The host sees a kernel's writes after a wait.
    fine_atomics,  ///< Fine, and atomic operations work across host and device.
};

/// Whether `device` has this kind of shared virtual memory.
inline bool supports_svm(const Device& device, Svm kind = Svm::coarse) {
    namespace newer = detail::newer;
    const cl_bitfield needed = kind == Svm::coarse ? newer::svm_coarse_buffer
                               : kind == Svm::fine ? newer::svm_fine_buffer
                                                   : newer::svm_fine_buffer | newer::svm_atomics;
    return (detail::InfoReader(device.native()).value<cl_ulong>(newer::device_svm_capabilities) & needed) == needed &&
           detail::newer_driver().SVMAlloc.function != nullptr;
}

namespace detail {

/// A coarse allocation stays mapped for the host, except while launches have it on loan.
class SvmAllocation final : public HostAllocation {
public:
    cl_int open(const ContextState& context, std::size_t size, cl_bitfield flags) {
        shared_virtual = true;
        coarse_ = (flags & newer::memory_svm_fine) == 0;
        context_ = retained(context.handle.get());
        const cl_int code = coarse_ ? queue_.open(context.handle.get(), context.device().id) : CL_SUCCESS;
        if (code != CL_SUCCESS) return code;
        first = static_cast<char*>(newer_driver().SVMAlloc.function(context_.get(), flags, size, 0));
        bytes = size;
        return first == nullptr ? CL_MEM_OBJECT_ALLOCATION_FAILURE : set_mapped(true);
    }
    ~SvmAllocation() override {
        if (first == nullptr) return;
        set_mapped(false);
        newer_driver().SVMFree.function(context_.get(), first);
    }

    bool coarse() const noexcept { return coarse_; }

    /// Each call needs a take_back(), whatever it returns.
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
        const cl_int code =
            mapped ? newer_driver().EnqueueSVMMap.function(queue_.handle.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                                           first, bytes, 0, nullptr, nullptr)
                   : newer_driver().EnqueueSVMUnmap.function(queue_.handle.get(), first, 0, nullptr, nullptr);
        if (code != CL_SUCCESS) return code;
        mapped_ = mapped;
        return driver().Finish(queue_.handle.get());
    }

    Handle<cl_context> context_;
    ServiceQueue queue_;
    std::mutex mutex_;
    std::size_t loans_ = 0;
    bool coarse_ = false;
    bool mapped_ = false;
};

}  // namespace detail

/// A standard allocator of shared virtual memory, whose addresses mean the same in a kernel. The host may use it
/// whenever no launch does. It is never freed under a running kernel.
template <class T>
class SvmAllocator : public detail::DriverAllocator {
public:
    /// The element type.
    using value_type = T;

    /// Allocates in `context`. Throws UnsupportedError if one of its devices lacks this kind.
    SvmAllocator(const Context& context, Svm kind = Svm::coarse)
        : DriverAllocator(context, CL_MEM_READ_WRITE | (kind != Svm::coarse ? detail::newer::memory_svm_fine : 0) |
                                       (kind == Svm::fine_atomics ? detail::newer::memory_svm_atomics : 0)) {
        for (const Device& device : context_->devices) {
            if (supports_svm(device, kind)) continue;
            detail::throw_or_abort(
                detail::unsupported(detail::Internals::state(device),
                                    {kind == Svm::coarse ? "coarse" : "fine", "-grained shared virtual memory",
                                     kind == Svm::fine_atomics ? " with atomics" : ""}));
        }
    }
    /// The same allocator for another type.
    template <class U>
    SvmAllocator(const SvmAllocator<U>& other) noexcept : DriverAllocator(other) {}

    /// Memory for `count` elements. Throws Error if there is not enough.
    T* allocate(std::size_t count) const {
        return allocate_as<T, detail::SvmAllocation>(
            count, "shared virtual memory",
            [&](auto& allocation, std::size_t bytes) { return allocation.open(*context_, bytes, flags_); });
    }
};

/// A `std::vector` in shared virtual memory. It is a kernel argument as it stands.
template <class T>
class SvmVector : public std::vector<T, SvmAllocator<T>> {
public:
    /// `count` value-initialised elements.
    explicit SvmVector(const Context& context, std::size_t count = 0, Svm kind = Svm::coarse)
        : std::vector<T, SvmAllocator<T>>(count, SvmAllocator<T>(context, kind)) {}
    /// A copy of `host`.
    SvmVector(const Context& context, span<const T> host, Svm kind = Svm::coarse)
        : std::vector<T, SvmAllocator<T>>(host.begin(), host.end(), SvmAllocator<T>(context, kind)) {}
    /// A copy of the listed elements.
    SvmVector(const Context& context, std::initializer_list<T> elements, Svm kind = Svm::coarse)
        : SvmVector(context, span<const T>(elements), kind) {}
};

CLWRAP_NAMESPACE_END
