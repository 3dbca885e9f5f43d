#pragma once

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "clwrap/impl/base/error_codes.hpp"

CLWRAP_NAMESPACE_BEGIN

/// Every failure that clwrap reports. `what()` tells what was tried, on what, and why it failed.
class Error : public std::runtime_error {
public:
    /// An error with an OpenCL code and a complete message.
    Error(cl_int code, const std::string& message) : std::runtime_error(message), code_(code) {}
    /// The driver's code, or the one that is closest where clwrap found the fault itself.
    cl_int code() const noexcept { return code_; }

private:
    cl_int code_;
};

/// No device matches, or there is no driver.
class NoDeviceError : public Error {
public:
    using Error::Error;
};

/// An argument, a size or a range is wrong.
class ArgumentError : public Error {
public:
    using Error::Error;
};

/// The device lacks a feature.
class UnsupportedError : public Error {
public:
    using Error::Error;
};

namespace detail {

/// Throws, or prints and aborts where exceptions are off.
template <class E>
[[noreturn]] void throw_or_abort(const E& error) {
#if CLWRAP_DETAIL_EXCEPTIONS
    throw error;
#else
    std::fprintf(stderr, "clwrap: %s\n", error.what());
    std::abort();
#endif
}

/// The error for a driver call that returned `code` while clwrap was `doing` something.
inline Error driver_error(cl_int code, Pieces doing) {
    return {code, join({join(doing), " failed: ", error_message(code)})};
}

[[noreturn]] inline void throw_error(cl_int code, Pieces message) { throw_or_abort(Error(code, join(message))); }
[[noreturn]] inline void throw_argument_error(cl_int code, Pieces message) { throw_or_abort(ArgumentError(code, join(message))); }
[[noreturn]] inline void throw_driver_error(cl_int code, Pieces doing) { throw_or_abort(driver_error(code, doing)); }

inline void check(cl_int code, const char* doing) {
    if (code != CL_SUCCESS) throw_driver_error(code, {doing});
}

/// Runs `work` where nothing may escape: in a destructor, or on a driver's thread. Returns whether it succeeded.
template <class Work>
bool ignore_exceptions(Work&& work) noexcept {
#if CLWRAP_DETAIL_EXCEPTIONS
    try {
        work();
    } catch (...) {
        return false;
    }
#else
    work();
#endif
    return true;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
