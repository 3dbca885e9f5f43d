#include "allocation_count.hpp"

#include <dlfcn.h>
#include <execinfo.h>

#include <cstdlib>
#include <cstring>
#include <new>

namespace {

thread_local long count = 0, until_failure = 0;

/// The test driver is written in C++, but as a driver it must not throw.
[[maybe_unused]] bool is_inside_test_driver() noexcept {
    void* frames[32];
    for (int i = backtrace(frames, 32); i-- > 0;) {
        Dl_info library{};
        if (dladdr(frames[i], &library) != 0 && std::strstr(library.dli_fname, "libtest_driver") != nullptr)
            return true;
    }
    return false;
}

}  // namespace

long fail_allocation(long number) noexcept {
    const long left = until_failure;
    until_failure = number;
    return left;
}

long allocation_count() noexcept { return count; }

#ifdef CLWRAP_TEST_THREAD_SANITIZER
// Its operator new cannot be replaced, but calls this.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" void __sanitizer_malloc_hook(const volatile void* /*memory*/, std::size_t /*size*/) { ++count; }
#else
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept {
    ++count;
    if (until_failure != 0 && !is_inside_test_driver() && --until_failure == 0) return nullptr;
    return std::malloc(size == 0 ? 1 : size);
}

void* operator new(std::size_t size) {
    void* const memory = operator new(size, std::nothrow);
    if (memory == nullptr) throw std::bad_alloc();
    return memory;
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*size*/) noexcept { std::free(memory); }
#endif
