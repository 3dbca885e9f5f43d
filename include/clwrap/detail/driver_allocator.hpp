#pragma once

#include <cstddef>
#include <type_traits>

#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/states.hpp"
#include "clwrap/fwd.hpp"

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
    void deallocate(const void* first, std::size_t /*count*/) const noexcept;

    friend bool operator==(const DriverAllocator& a, const DriverAllocator& b) noexcept {
        return a.context_.get() == b.context_.get() && a.flags_ == b.flags_;
    }
    friend bool operator!=(const DriverAllocator& a, const DriverAllocator& b) noexcept { return !(a == b); }

protected:
    /// Of pinned memory.
    explicit DriverAllocator(const Context& context);

    /// Of shared virtual memory.
    DriverAllocator(const Context& context, Svm kind);

    template <class T>
    T* allocate_as(std::size_t count) const {
        static_assert(alignof(T) <= sizeof(cl_long16), "clwrap: a driver aligns its memory to 128 bytes, and no more");
        return static_cast<T*>(
            allocate_bytes(count, sizeof(T)));  // NOLINT(bugprone-sizeof-expression): shared memory holds pointers
    }

private:
    void* allocate_bytes(std::size_t count, std::size_t element) const;

    Ref<ContextState> context_;
    cl_bitfield flags_;  // For clSVMAlloc; 0 for pinned memory.
};

}  // namespace detail

CLWRAP_NAMESPACE_END
