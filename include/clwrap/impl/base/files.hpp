#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#ifndef _WIN32
#include <sys/file.h>
#endif

#include "clwrap/impl/base/unicode.hpp"

// Not between CLWRAP_IMPL_BEGIN and its end: unless GCC optimises it, glibc's fortified fread draws a false warning.
CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Appends the rest of `stream` to `bytes`, or stops once there are more than `limit`. False on failure.
inline bool read_stream(std::FILE* stream, std::string& bytes, std::size_t limit) {
    char chunk[16384];
    std::size_t got = sizeof chunk;
    while (got == sizeof chunk && bytes.size() <= limit) {
        got = std::fread(chunk, 1, sizeof chunk, stream);
        bytes.append(chunk, got);
    }
    return std::ferror(stream) == 0;
}

}  // namespace detail
CLWRAP_NAMESPACE_END

CLWRAP_IMPL_BEGIN
namespace detail {

// Inside clwrap a path is a UTF-8 string with forward slashes, or on POSIX the name's own bytes.

inline std::string path_text(const std::filesystem::path& path) {
#ifdef _WIN32
    const auto text = path.generic_u8string();
    return {text.begin(), text.end()};
#else
    return path.native();
#endif
}

inline std::filesystem::path native_path(std::string_view text) {
#if defined(_WIN32) && defined(__cpp_char8_t)
    const std::string valid = valid_utf8(text);
    return std::u8string(valid.begin(), valid.end());
#elif defined(_WIN32)
    return std::filesystem::u8path(valid_utf8(text));
#else
    return std::string(text);
#endif
}

/// An open file, closed when it goes.
class File {
public:
    File(const std::string& path, bool for_writing) : stream_(open(path, for_writing ? "wb" : "rb", false)) {}

    /// Opens `path` for writing, and keeps others who call this from doing so. Sets `taken` if one of them has it open.
    static File claim(const std::string& path, bool& taken) {
        std::error_code ignored;
        const bool is_file = std::filesystem::is_regular_file(native_path(path), ignored);
#ifdef _WIN32
        std::FILE* const stream = open(path, "wb", true);
        taken = is_file && stream == nullptr && File(path, false);
#else
        // An existing file is emptied only once the lock is had.
        std::FILE* const stream = open(path, is_file ? "r+b" : "wb", true);
        taken = stream != nullptr && flock(fileno(stream), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK && is_file;
        if (stream != nullptr && is_file && !taken) std::filesystem::resize_file(native_path(path), 0, ignored);
#endif
        return File(stream);
    }
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() {
        if (stream_ != nullptr) std::fclose(stream_);
    }

    explicit operator bool() const noexcept { return stream_ != nullptr; }

    /// Reads to the end, or until there are more than `limit` bytes. False on failure, as for a folder.
    bool read(std::string& bytes, std::size_t limit) {
        return stream_ != nullptr && read_stream(stream_, bytes, limit);
    }
    bool write(std::string_view bytes) noexcept {
        return stream_ != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size() &&
               std::fflush(stream_) == 0;
    }
    bool step_back(std::size_t bytes) noexcept { return std::fseek(stream_, -static_cast<long>(bytes), SEEK_CUR) == 0; }

private:
    explicit File(std::FILE* stream) noexcept : stream_(stream) {}

    static std::FILE* open(const std::string& path, std::string_view mode, [[maybe_unused]] bool sole_writer) {
#ifdef _WIN32
        // MSVC's /sdl makes the plain _wfopen an error.
        constexpr int deny_writing = 0x20, deny_nothing = 0x40;
        return _wfsopen(native_path(path).c_str(), std::wstring(mode.begin(), mode.end()).c_str(),
                        sole_writer ? deny_writing : deny_nothing);
#else
        return std::fopen(path.c_str(), std::string(mode).c_str());
#endif
    }
    std::FILE* stream_;
};

}  // namespace detail
CLWRAP_IMPL_END
