#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "clwrap/context.hpp"
#include "clwrap/detail/driver_allocator.hpp"

CLWRAP_NAMESPACE_BEGIN

/// A standard allocator of page-locked host memory, which a discrete GPU reads and writes at the speed of its bus.
template <class T>
class PinnedAllocator : public detail::DriverAllocator {
public:
    /// The element type.
    using value_type = T;

    /// Allocates for transfers in `context`.
    PinnedAllocator(const Context& context) : DriverAllocator(context) {}
    /// The same allocator for another type.
    template <class U>
    PinnedAllocator(const PinnedAllocator<U>& other) noexcept : DriverAllocator(other) {}

    /// Memory for `count` elements. Throws Error if there is not enough.
    T* allocate(std::size_t count) const { return allocate_as<T>(count); }
};

/// A `std::vector` in page-locked memory. Allocating is slow, so make it once and reuse it.
template <class T>
class PinnedVector : public std::vector<T, PinnedAllocator<T>> {
public:
    /// `count` copies of `value`, for transfers in `context`.
    explicit PinnedVector(const Context& context, std::size_t count = 0, const T& value = T())
        : std::vector<T, PinnedAllocator<T>>(count, value, PinnedAllocator<T>(context)) {}
    /// A copy of `host`.
    PinnedVector(const Context& context, span<const T> host)
        : std::vector<T, PinnedAllocator<T>>(host.begin(), host.end(), PinnedAllocator<T>(context)) {}
    /// A copy of the listed elements.
    PinnedVector(const Context& context, std::initializer_list<T> elements)
        : PinnedVector(context, span<const T>(elements)) {}
};

CLWRAP_NAMESPACE_END
