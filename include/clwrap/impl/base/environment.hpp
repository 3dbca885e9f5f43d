#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>

#include "clwrap/impl/base/text.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The value of an environment variable; empty when it is not set.
inline std::string environment(const char* name) {
#ifdef _WIN32
    // MSVC's /sdl makes getenv an error.
    std::size_t size = 0;
    getenv_s(&size, nullptr, 0, name);
    std::string value(size, '\0');
    return size != 0 && getenv_s(&size, value.data(), size, name) == 0 ? value.c_str() : "";
#else
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
#endif
}

/// Whether an on/off variable is set to anything but a word for off.
inline bool environment_switch(const char* name) {
    const std::string value = lowered(environment(name));
    return !value.empty() && !has_word("0 off false no", value);
}

/// Nanoseconds on the host's steady clock.
inline std::int64_t host_time() noexcept {
    return std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

}  // namespace detail
CLWRAP_IMPL_END
