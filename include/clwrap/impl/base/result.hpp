#pragma once

#include <optional>
#include <utility>

#include "clwrap/impl/base/shared.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// An error held as a value, with its class.
struct HeldError : Counted {
    virtual const Error& error() const noexcept = 0;
    [[noreturn]] virtual void raise_again() const = 0;
};

/// Empty on success. What applications recover from travels this way, so that it works without exceptions.
using Failure = Ref<HeldError>;

template <class E>
Failure make_error(const E& error) {
    struct Held final : HeldError {
        explicit Held(const E& original) : held(original) {}
        const Error& error() const noexcept override { return held; }
        [[noreturn]] void raise_again() const override { throw_or_abort(held); }
        E held;
    };
    return new Held(error);
}

inline Failure make_driver_error(cl_int code, Pieces doing) { return make_error(driver_error(code, doing)); }
inline Failure make_argument_error(cl_int code, Pieces message) { return make_error(ArgumentError(code, join(message))); }

inline void throw_if(const Failure& failed) {
    if (failed) failed->raise_again();
}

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
    const Error& error() const {
        if (!failure_) detail::throw_error(CL_INVALID_OPERATION, {"this Result holds a value, and no error"});
        return failure_->error();
    }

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
    Failure failed;
#if CLWRAP_DETAIL_EXCEPTIONS
    try {
        failed = make(state);
    } catch (const ArgumentError& error) {
        failed = make_error(error);
    } catch (const UnsupportedError& error) {
        failed = make_error(error);
    } catch (const Error& error) {
        failed = make_error(error);
    }
#else
    failed = make(state);
#endif
    return failed ? Internals::make<Result<T>>(failed) : Internals::make<Result<T>>(Internals::make<T>(state));
}

}  // namespace detail
CLWRAP_NAMESPACE_END
