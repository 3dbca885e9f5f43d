#pragma once

#include <cstddef>
#include <initializer_list>
#include <vector>

#include "clwrap/context.hpp"
#include "clwrap/detail/driver_allocator.hpp"

CLWRAP_NAMESPACE_BEGIN

/// The kinds of shared virtual memory.
enum class Svm {
    coarse,        ///< Host and device take turns. A launch that uses it returns when the host has it back.
    fine,          ///< Both may use it at once. The host sees a kernel's writes after a wait.
    fine_atomics,  ///< Fine, and atomic operations work across host and device.
};

/// Whether `device` has this kind of shared virtual memory.
bool supports_svm(const Device& device, Svm kind = Svm::coarse);

/// A standard allocator of shared virtual memory, whose addresses mean the same in a kernel. The host may use it
/// whenever no launch does. It is never freed under a running kernel.
template <class T>
class SvmAllocator : public detail::DriverAllocator {
public:
    /// The element type.
    using value_type = T;

    /// Allocates in `context`. Throws UnsupportedError if one of its devices lacks this kind.
    SvmAllocator(const Context& context, Svm kind = Svm::coarse) : DriverAllocator(context, kind) {}
    /// The same allocator for another type.
    template <class U>
    SvmAllocator(const SvmAllocator<U>& other) noexcept : DriverAllocator(other) {}

    /// Memory for `count` elements. Throws Error if there is not enough.
    T* allocate(std::size_t count) const { return allocate_as<T>(count); }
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
