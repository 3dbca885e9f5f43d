#pragma once

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <numeric>
#include <optional>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include "check.hpp"

using namespace clwrap;

template <class T>
std::string printed(const T& value) {
    std::ostringstream text;
    text << value;
    return text.str();
}

/// Checks what all handles share: they start empty, copies are the same object, and a move empties them.
template <class Handle>
void check_handle(const Handle& handle) {
    static_assert(std::is_nothrow_default_constructible_v<Handle> && std::is_nothrow_move_constructible_v<Handle>);
    static_assert(!std::is_convertible_v<Handle, bool>);
    Handle copy;
    CHECK(!copy);
    copy = handle;
    const Handle moved = std::move(copy);
    CHECK(moved && !copy);  // NOLINT(bugprone-use-after-move)
}

/// Checks retain(), and adopt() of the reference that `add_reference` adds.
template <class Handle, class AddReference>
void check_native(const Handle& handle, AddReference add_reference) {
    check_handle(handle);
    CHECK(Handle::retain(handle.native()).native() == handle.native());
    CHECK(add_reference(handle.native()) == CL_SUCCESS);
    CHECK(Handle::adopt(handle.native()).native() == handle.native());
}

inline std::size_t count_files(const std::filesystem::path& folder) {
    std::size_t count = 0;
    if (!std::filesystem::exists(folder)) return count;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) count += entry.is_regular_file();
    return count;
}

inline const char* const scale_code = "kernel void scale(global int* x, int factor) { x[get_global_id(0)] *= factor; }";
