#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <thread>

#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/base/text.hpp"

#ifdef __linux__
#include <sched.h>
#endif
#ifdef _WIN32
// Declared here because <windows.h> would give every user its macros.
extern "C" {
__declspec(dllimport) void* __stdcall GetCurrentProcess();
#ifdef _WIN64
__declspec(dllimport) int __stdcall GetProcessAffinityMask(void*, unsigned long long*, unsigned long long*);
#else
__declspec(dllimport) int __stdcall GetProcessAffinityMask(void*, unsigned long*, unsigned long*);
#endif
}
#endif

CLWRAP_IMPL_BEGIN
namespace detail {

/// How many processors' time Linux's control groups allow this process, rounded down; SIZE_MAX if they set no limit.
/// `root` stands before each path.
inline std::size_t processor_quota(const std::string& root) {
    const auto read = [](std::string_view folder, const char* name) {
        std::string text;
        File(join({folder, name}), false).read(text, 65536);
        return text;
    };
    std::size_t least = SIZE_MAX;
    const std::string groups = read(root, "/proc/self/cgroup");
    for (std::string_view lines = groups; !lines.empty();) {
        // A line is NUMBER:CONTROLLERS:PATH, and that of version 2 names no controller.
        std::string_view path = take_until(lines, '\n');
        take_until(path, ':');
        const std::string_view controllers = take_until(path, ':');
        if (!controllers.empty() && !contains(join({",", controllers, ","}), ",cpu,")) continue;
        // Each group above limits it too, and a container sees its own group at the top.
        for (bool more = true; more; path = path.substr(0, path.rfind('/'))) {
            more = contains(path, "/");
            const std::string folder = join({root, "/sys/fs/cgroup/", controllers, path});
            const std::string limit =
                controllers.empty()
                    ? read(folder, "/cpu.max")
                    : join({trimmed(read(folder, "/cpu.cfs_quota_us")), " ", read(folder, "/cpu.cfs_period_us")});
            std::string_view rest = limit;
            std::size_t quota = 0, period = 0;
            if (parse_number(take_until(rest, ' '), quota) && parse_number(trimmed(rest), period) && period != 0 &&
                quota / period < least)
                least = quota / period;
        }
    }
    return least;
}

/// How many processors the threads that this one starts can keep busy, under its affinity and the process's quota.
inline std::size_t usable_processors() {
    std::size_t count = std::thread::hardware_concurrency();
#if defined(__linux__)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) count = static_cast<std::size_t>(CPU_COUNT(&allowed));
    const std::size_t quota = processor_quota("");
    if (quota < count) count = quota;
#elif defined(_WIN32)
#ifdef _WIN64
    unsigned long long allowed = 0, all = 0;
#else
    unsigned long allowed = 0, all = 0;
#endif
    if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) != 0 && allowed != 0) {
        for (count = 0; allowed != 0; allowed &= allowed - 1) ++count;
    }
#endif
    return count;
}

}  // namespace detail
CLWRAP_IMPL_END
