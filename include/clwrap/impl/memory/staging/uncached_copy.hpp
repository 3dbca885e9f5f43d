#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "clwrap/detail/config.hpp"

#if defined(__SSE2__) && defined(__OPTIMIZE__)
#include <emmintrin.h>
#endif

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// memcpy, for bytes that this processor will not read soon. On x86 they bypass its caches, which saves reading each
/// line first, and from which the bus would fetch them more slowly than from memory. Without optimisation, the loop for
/// that would lose to memcpy.
CLWRAP_DETAIL_NOINLINE inline void copy_uncached(char* to, const char* from, std::size_t bytes) noexcept {
    std::size_t done = 0;
#if defined(__SSE2__) && defined(__OPTIMIZE__)
    // The fence at the end is only worth its time for many lines.
    constexpr std::size_t line = 64, page = 4096;
    if (bytes >= page) {
        done = (line - reinterpret_cast<std::uintptr_t>(to) % line) % line;
        std::memcpy(to, from, done);
        for (; bytes - done >= line; done += line) {
            // The processor's own prefetching stops at the end of a page.
            if (bytes - done > page) _mm_prefetch(from + done + page, _MM_HINT_T1);
            auto* const target = static_cast<__m128i*>(static_cast<void*>(to + done));
            const auto* const source = static_cast<const __m128i*>(static_cast<const void*>(from + done));
            for (std::size_t i = 0; i < line / sizeof(__m128i); ++i)
                _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
        }
        _mm_sfence();
    }
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace detail
CLWRAP_NAMESPACE_END
