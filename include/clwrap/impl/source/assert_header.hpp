#pragma once

#include "clwrap/detail/config.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What a kernel gets for `#include <assert.h>`, unless the user has a header of that name. Only the checker's variant
/// of a program defines CLWRAP_KERNEL_ASSERT. As in C, the header may be included again after a change of NDEBUG.
inline constexpr const char* assert_header = R"(#undef assert
#if defined(CLWRAP_KERNEL_ASSERT) && !defined(NDEBUG)
#define assert(condition) CLWRAP_KERNEL_ASSERT((condition), #condition)
#else
#define assert(condition) ((void)0)
#endif
)";

}  // namespace detail
CLWRAP_IMPL_END
