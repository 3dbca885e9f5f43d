#pragma once

#include <cstdio>
#include <cstdlib>

#include "clwrap/detail/namespace.hpp"

// CLWRAP_ASSERT states what is always true inside clwrap, whatever a user does. It is checked only under
// CLWRAP_ASSERTIONS, which the tests define. Otherwise its condition is compiled but not evaluated.
#ifdef CLWRAP_ASSERTIONS
#define CLWRAP_ASSERT(condition) \
    ((condition) ? static_cast<void>(0) : ::clwrap::detail::fail_assertion(#condition, __FILE__, __LINE__))
#else
#define CLWRAP_ASSERT(condition) static_cast<void>(false && (condition))
#endif

CLWRAP_IMPL_BEGIN
namespace detail {

[[noreturn]] inline void fail_assertion(const char* condition, const char* file, int line) noexcept {
    std::fprintf(stderr, "%s:%d: a fault in clwrap itself: `%s` does not hold\n", file, line, condition);
    std::abort();
}

}  // namespace detail
CLWRAP_IMPL_END
