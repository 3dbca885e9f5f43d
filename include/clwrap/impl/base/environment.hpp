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

/// One of clwrap's own variables, as people type it: in any letter case, and perhaps with blanks or a pair of quotes
/// around it, which Windows and files of settings leave in.
struct Variable {
    explicit Variable(const char* variable) : name(variable), text(trimmed(environment(variable))) {
        if (text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0])
            text = std::string(trimmed(std::string_view(text).substr(1, text.size() - 2)));
        word = lowered(text);
    }

    bool is_set() const noexcept { return !text.empty(); }
    bool is_on() const noexcept { return is_set() && has_word("1 on true yes", word); }
    bool is_off() const noexcept { return is_set() && has_word("0 off false no", word); }
    /// Whether it holds anything but a word for on or off, such as a path.
    bool is_other() const noexcept { return is_set() && !is_on() && !is_off(); }

    /// The message for a value that is none of the `known` ones.
    std::string refusal(std::string_view known) const { return join({name, " is '", text, "', but must be ", known}); }

    const char* name;
    std::string text;  // For a path.
    std::string word;  // In lower case.
};

/// Nanoseconds on the host's steady clock.
inline std::int64_t host_time() noexcept {
    return std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

}  // namespace detail
CLWRAP_IMPL_END
