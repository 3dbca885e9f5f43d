#pragma once

#include <cstdio>
#include <cstdlib>

#include "clwrap/error.hpp"
#include "clwrap/impl/base/assertion.hpp"
#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN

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
[[noreturn]] CLWRAP_API void throw_argument_error(cl_int code, Pieces message) {
    throw_or_abort(ArgumentError(code, join(message)));
}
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

/// Runs `work`, which must not throw, however its scope is left.
template <class Work>
class OnExit {
public:
    CLWRAP_DETAIL_INLINE explicit OnExit(const Work& work) noexcept : work_(work) {}
    OnExit(const OnExit&) = delete;
    OnExit& operator=(const OnExit&) = delete;
    CLWRAP_DETAIL_INLINE ~OnExit() { work_(); }

private:
    Work work_;
};

}  // namespace detail

CLWRAP_IMPL_END
