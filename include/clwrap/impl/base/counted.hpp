#pragma once

#include <atomic>
#include <cstddef>

#include "clwrap/detail/ref.hpp"
#include "clwrap/impl/base/error.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Base of all state that a Ref owns. It has no virtual function, since that would tie an object to the shared library
/// that made it.
class Counted {
public:
    Counted() = default;
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;

    void add_owner() const noexcept { owners_.fetch_add(1, std::memory_order_relaxed); }
    /// Returns whether that was the last.
    bool remove_owner() const noexcept { return owners_.fetch_sub(1, std::memory_order_acq_rel) == 1; }
    /// Adds an owner, unless the object has none: it is then still being made, or already being destroyed.
    bool try_add_owner() const noexcept {
        std::size_t seen = owners_.load();
        while (seen != 0 && !owners_.compare_exchange_weak(seen, seen + 1)) {
        }
        return seen != 0;
    }
    bool has_one_owner() const noexcept { return owners_.load() == 1; }

protected:
    ~Counted() = default;

private:
    mutable std::atomic<std::size_t> owners_{0};
};

// Where GCC 16 sees this test, it concludes that the object may be null, and warns of each use that follows.
template <class T>
CLWRAP_DETAIL_NOINLINE void acquire(const T* object) noexcept {
    if (object != nullptr) object->add_owner();
}

/// Destroys an object that has lost its last owner. A type that needs more than `delete` has an overload.
template <class T>
CLWRAP_DETAIL_INLINE inline void destroy(T* object) noexcept {
    delete object;
}

template <class T>
CLWRAP_DETAIL_NOINLINE void release(const T* object) noexcept {
    if (object->remove_owner()) destroy(const_cast<T*>(object));
}

template <class State>
void throw_empty() {
    throw_error(CL_INVALID_OPERATION, {"this ", State::kind, " is empty: it was moved from, or never given a value"});
}

}  // namespace detail
CLWRAP_NAMESPACE_END
