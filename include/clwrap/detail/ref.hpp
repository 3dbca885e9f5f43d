#pragma once

#include <utility>

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Adds an owner to `object`, if any. Like the two below it is defined with the implementation, where `T` is complete.
template <class T>
CLWRAP_DETAIL_COMMAND void acquire(const T* object) noexcept;
/// Removes an owner from `object`, and destroys it if that was the last.
template <class T>
CLWRAP_DETAIL_COMMAND void release(const T* object) noexcept;
/// Reports the use of a public object that has no state.
template <class State>
[[noreturn]] CLWRAP_DETAIL_IMPL void throw_empty();

/// Shared ownership of a Counted. Unlike a `std::shared_ptr` it keeps no pointer to code, so it stays valid after the
/// shared library that made the object has been unloaded.
template <class T>
class Ref {
public:
    CLWRAP_DETAIL_INLINE Ref() noexcept = default;
    CLWRAP_DETAIL_INLINE Ref(T* object) noexcept : object_(object) { detail::acquire(object); }
    CLWRAP_DETAIL_INLINE Ref(const Ref& other) noexcept : Ref(other.object_) {}
    CLWRAP_DETAIL_INLINE Ref(Ref&& other) noexcept : object_(other.object_) { other.object_ = nullptr; }
    CLWRAP_DETAIL_INLINE Ref& operator=(Ref other) noexcept {
        T* const previous = object_;
        object_ = other.object_;
        other.object_ = previous;
        return *this;
    }
    ~Ref() {
        if (object_ != nullptr) detail::release(object_);
    }

    CLWRAP_DETAIL_INLINE T* get() const noexcept { return object_; }
    CLWRAP_DETAIL_INLINE T* operator->() const noexcept { return object_; }
    CLWRAP_DETAIL_INLINE T& operator*() const noexcept { return *object_; }
    CLWRAP_DETAIL_INLINE explicit operator bool() const noexcept { return object_ != nullptr; }

private:
    T* object_ = nullptr;
};

/// Gives clwrap's own code the state of a public object, and its private constructors.
struct Internals {
    template <class Object>
    CLWRAP_DETAIL_INLINE static auto& state(const Object& object) {
        return object.state();
    }
    template <class Object>
    CLWRAP_DETAIL_INLINE static auto* state_if_any(const Object& object) noexcept {
        return object.state_.get();
    }
    template <class Object, class... Parts>
    static Object make(Parts&&... parts) {
        return Object(std::forward<Parts>(parts)...);
    }
};

/// Base of the public handles: a copy shares `State`, and an empty one reports its use.
template <class State>
class Shared {
public:
    /// False for an object that was moved from or default-constructed.
    explicit operator bool() const noexcept { return static_cast<bool>(state_); }

protected:
    Shared() noexcept = default;
    explicit Shared(Ref<State> state) noexcept : state_(std::move(state)) {}

    State& state() const {
        if (!state_) throw_empty<State>();
        return *state_;
    }

    Ref<State> state_;

private:
    friend struct Internals;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
