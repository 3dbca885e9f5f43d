#pragma once

#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>

#include "clwrap/impl/base/unicode.hpp"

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
    File(const std::string& path, bool for_writing) {
#ifdef _WIN32
        constexpr int share_with_all = 0x40;  // _SH_DENYNO. MSVC's /sdl makes the plain _wfopen an error.
        stream_ = _wfsopen(native_path(path).c_str(), for_writing ? L"wb" : L"rb", share_with_all);
#else
        stream_ = std::fopen(path.c_str(), for_writing ? "wb" : "rb");
#endif
    }
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    ~File() {
        if (stream_ != nullptr) std::fclose(stream_);
    }

    explicit operator bool() const noexcept { return stream_ != nullptr; }

    /// Reads to the end, or until there are more than `limit` bytes. False on failure, as for a folder.
    bool read(std::string& bytes, std::size_t limit) {
        if (stream_ == nullptr) return false;
        char chunk[16384];
        std::size_t got = sizeof chunk;
        while (got == sizeof chunk && bytes.size() <= limit) {
            got = std::fread(chunk, 1, sizeof chunk, stream_);
            bytes.append(chunk, got);
        }
        return std::ferror(stream_) == 0;
    }
    bool write(std::string_view bytes) noexcept {
        return stream_ != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size() &&
               std::fflush(stream_) == 0;
    }
    bool step_back(std::size_t bytes) noexcept { return std::fseek(stream_, -static_cast<long>(bytes), SEEK_CUR) == 0; }

private:
    std::FILE* stream_;
};

}  // namespace detail
CLWRAP_IMPL_END
