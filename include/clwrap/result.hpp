#pragma once

#include <optional>
#include <utility>

#include "clwrap/detail/function_ref.hpp"
#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/states.hpp"
#include "clwrap/error.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Throws the error, if there is one.
void throw_if(const Failure& failed);
/// The error. It is an error to ask where there is none.
const Error& error_of(const Failure& failed);
/// What `work` returns, or the Error that it throws.
Failure catch_errors(FunctionRef<Failure()> work);

}  // namespace detail

/// A `T`, or the error that the throwing form would have thrown. The `try_` functions return it.
template <class T>
class [[nodiscard]] Result {
public:
    /// Whether there is a value.
    bool has_value() const noexcept { return !failure_; }
    /// Whether there is a value.
    explicit operator bool() const noexcept { return has_value(); }
    /// The value. Without one, throws the error, or prints it and aborts where exceptions are off.
    T value() const {
        detail::throw_if(failure_);
        return *value_;
    }
    /// The same as value().
    T operator*() const { return value(); }
    /// Reaches into the value; fails as value() does.
    const T* operator->() const {
        detail::throw_if(failure_);
        return &*value_;
    }
    /// The error, of its own class, such as BuildError. It is an error to ask where there is a value.
    const Error& error() const { return detail::error_of(failure_); }

private:
    friend struct detail::Internals;
    explicit Result(T value) : value_(std::move(value)) {}
    explicit Result(const detail::Failure& failure) : failure_(failure) {}

    std::optional<T> value_;
    detail::Failure failure_;
};

namespace detail {

/// Runs `make`, which fills a `Ref<State>` or returns a failure, and wraps the outcome as a `T`.
template <class T, class State, class Make>
Result<T> attempt(Make&& make) {
    Ref<State> state;
    const Failure failed = catch_errors([&]() -> Failure { return make(state); });
    return failed ? Internals::make<Result<T>>(failed) : Internals::make<Result<T>>(Internals::make<T>(state));
}

}  // namespace detail
CLWRAP_NAMESPACE_END
