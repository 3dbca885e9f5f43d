#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include "clwrap/impl/memory/host_allocations.hpp"
#include "clwrap/impl/runtime/context.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// What the standard allocators on a driver's memory share. A copy keeps the context alive.
class DriverAllocator {
public:
    using propagate_on_container_move_assignment = std::true_type;
    using propagate_on_container_swap = std::true_type;

    // No move: a container that was moved from must still be able to allocate.
    DriverAllocator(const DriverAllocator&) = default;
    DriverAllocator& operator=(const DriverAllocator&) = default;
    ~DriverAllocator() = default;

    /// Frees the memory once no command that was enqueued so far can be using it.
    void deallocate(const void* first, std::size_t /*count*/) const noexcept {
        HostAllocations::free_when_idle(*context_, first);
    }

    friend bool operator==(const DriverAllocator& a, const DriverAllocator& b) noexcept {
        return a.context_.get() == b.context_.get() && a.flags_ == b.flags_;
    }
    friend bool operator!=(const DriverAllocator& a, const DriverAllocator& b) noexcept { return !(a == b); }

protected:
    DriverAllocator(const Context& context, cl_bitfield flags) : context_(&Internals::state(context)), flags_(flags) {}

    /// `open(allocation, bytes)` gets the memory from the driver, and returns its code.
    template <class T, class Kind, class Open>
    T* allocate_as(std::size_t count, const char* what, Open&& open) const {
        static_assert(alignof(T) <= sizeof(cl_long16), "clwrap: a driver aligns its memory to 128 bytes, and no more");
        constexpr std::size_t element = sizeof(T);  // NOLINT(bugprone-sizeof-expression): shared memory holds pointers
        if (count == 0) return nullptr;
        context_->sweep();
        const Ref<Kind> allocation = new Kind;
        const cl_int code =
            count > SIZE_MAX / 2 / element ? CL_INVALID_BUFFER_SIZE : open(*allocation, count * element);
        if (code != CL_SUCCESS) {
            throw_driver_error(
                code, {"allocating ", count, " elements of ", element, " bytes of ", what, " for '",
                       context_->device().name, "', whose limit is ", context_->device().max_allocation, " bytes,"});
        }
        HostAllocations::of(*context_).add(allocation.get());
        return static_cast<T*>(static_cast<void*>(allocation->first));
    }

    Ref<ContextState> context_;
    cl_bitfield flags_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
