#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "clwrap/impl/base/config.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Base of all shared state. The count sits in the object, which compiles much faster than a shared_ptr per type.
class Counted {
public:
    Counted() = default;
    Counted(const Counted&) = delete;
    Counted& operator=(const Counted&) = delete;
    virtual ~Counted() = default;

    void acquire() const noexcept { owners_.fetch_add(1, std::memory_order_relaxed); }
    void release() const noexcept {
        if (owners_.fetch_sub(1, std::memory_order_acq_rel) == 1) delete this;
    }
    /// Acquires unless the object is being destroyed.
    bool try_acquire() const noexcept {
        std::size_t seen = owners_.load();
        while (seen != 0 && !owners_.compare_exchange_weak(seen, seen + 1)) {
        }
        return seen != 0;
    }
    bool has_one_owner() const noexcept { return owners_.load() == 1; }

private:
    mutable std::atomic<std::size_t> owners_{0};
};

/// Shared ownership of a Counted.
template <class T>
class Ref {
public:
    Ref() noexcept = default;
    Ref(T* object) noexcept : object_(object) {
        if (object_ != nullptr) object_->acquire();
    }
    Ref(const Ref& other) noexcept : Ref(other.object_) {}
    Ref(Ref&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
    Ref& operator=(Ref other) noexcept {
        T* const previous = object_;
        object_ = other.object_;
        other.object_ = previous;
        return *this;
    }
    ~Ref() {
        if (object_ != nullptr) object_->release();
    }

    T* get() const noexcept { return object_; }
    T* operator->() const noexcept { return object_; }
    T& operator*() const noexcept { return *object_; }
    explicit operator bool() const noexcept { return object_ != nullptr; }

private:
    T* object_ = nullptr;
};

/// Puts any value under shared ownership.
template <class T>
struct Boxed final : Counted {
    explicit Boxed(T initial) : value(std::move(initial)) {}
    T value;
};

/// A number that is never 0 and never repeats, unlike the address of a handle.
inline std::uint64_t next_serial() noexcept {
    static std::atomic<std::uint64_t> last{0};
    return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
