#pragma once

#include "clwrap/impl/base/counted.hpp"
#include "clwrap/result.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// An error with its class. Like an exception, it needs the shared library that made it.
struct HeldError : Counted {
    virtual ~HeldError() = default;
    virtual const Error& error() const noexcept = 0;
    [[noreturn]] virtual void throw_again() const = 0;
};

template <class E>
Failure make_error(const E& error) {
    struct Held final : HeldError {
        explicit Held(const E& original) : held(original) {}
        const Error& error() const noexcept override { return held; }
        [[noreturn]] void throw_again() const override { throw_or_abort(held); }
        E held;
    };
    return new Held(error);
}

inline Failure make_driver_error(cl_int code, Pieces doing) { return make_error(driver_error(code, doing)); }
inline Failure make_argument_error(cl_int code, Pieces message) {
    return make_error(ArgumentError(code, join(message)));
}

CLWRAP_API void throw_if(const Failure& failed) {
    if (failed) failed->throw_again();
}

CLWRAP_API const Error& error_of(const Failure& failed) {
    if (!failed) throw_error(CL_INVALID_OPERATION, {"this Result holds a value, and no error"});
    return failed->error();
}

CLWRAP_API Failure catch_errors(FunctionRef<Failure()> work) {
#if CLWRAP_DETAIL_EXCEPTIONS
    try {
        return work();
    } catch (const ArgumentError& error) {
        return make_error(error);
    } catch (const UnsupportedError& error) {
        return make_error(error);
    } catch (const Error& error) {
        return make_error(error);
    }
#else
    return work();
#endif
}

}  // namespace detail
CLWRAP_IMPL_END
