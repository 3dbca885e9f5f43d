#pragma once

#include "clwrap/detail/config.hpp"

#ifndef _WIN32
#include <pthread.h>
#include <unistd.h>
#endif
#ifdef __linux__
#include <sys/syscall.h>
#endif

CLWRAP_IMPL_BEGIN
namespace detail {

inline bool on_main_thread() noexcept {
#if defined(__linux__)
    return syscall(SYS_gettid) == getpid();
#elif defined(__APPLE__)
    return pthread_main_np() != 0;
#else
    return false;
#endif
}

}  // namespace detail
CLWRAP_IMPL_END
