#pragma once

#include <cstddef>
#include <cstdio>
#include <type_traits>
#include <vector>

inline int failures = 0;

inline void check(bool holds, const char* file, int line, const char* what) {
    if (holds) return;
    ++failures;
    std::printf("%s:%d: FAILED: %s\n", file, line, what);
}

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

/// Checks the value of an expression, and also its exact type.
#define CHECK_IS(Type, expected, ...)                                         \
    static_assert(std::is_same_v<std::decay_t<decltype(__VA_ARGS__)>, Type>); \
    CHECK((__VA_ARGS__) == (expected))

#define CHECK_THROWS(Kind, ...) \
    check(throws<Kind>([&] { (void)(__VA_ARGS__); }), __FILE__, __LINE__, #__VA_ARGS__ " throws " #Kind)

#ifdef __cpp_exceptions
template <class Kind, class Action>
bool throws(const Action& action) {
    try {
        action();
    } catch (const Kind& error) {
        return error.code() < 0 && *error.what() != '\0';
    }
    return false;
}
#endif

/// Returns `supported`, and says what is left out without it.
inline bool available(bool supported, const char* feature) {
    if (!supported) std::printf("SKIPPED [released programs] the device lacks %s\n", feature);
    return supported;
}

using Ints = std::vector<int>;
using Sizes = std::vector<std::size_t>;
