#pragma once

#include <cstddef>
#include <new>

#include "clwrap/impl/base/assertion.hpp"
#include "clwrap/span.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A list whose greatest size is known from the start, and which needs no allocation if that is small. It serves the
/// arguments of one command, so that a launch allocates nothing even where it cannot repeat the last.
template <class T>
class Few {
public:
    explicit Few(std::size_t most)
        : first_(static_cast<T*>(most <= usual ? inside_ : ::operator new(most * sizeof(T)))), most_(most) {}
    Few(const Few&) = delete;
    Few& operator=(const Few&) = delete;
    ~Few() {
        while (size_ != 0) first_[--size_].~T();
        if (most_ > usual) ::operator delete(first_);
    }

    CLWRAP_DETAIL_INLINE T& push_back(const T& value) noexcept {
        CLWRAP_ASSERT(size_ < most_);
        return *::new (first_ + size_++) T(value);
    }

    CLWRAP_DETAIL_INLINE T* begin() const noexcept { return first_; }
    CLWRAP_DETAIL_INLINE T* end() const noexcept { return first_ + size_; }
    CLWRAP_DETAIL_INLINE span<T> all() const noexcept { return {first_, size_}; }

private:
    static constexpr std::size_t usual = 8;

    alignas(T) char inside_[usual * sizeof(T)];
    T* const first_;
    const std::size_t most_;
    std::size_t size_ = 0;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
