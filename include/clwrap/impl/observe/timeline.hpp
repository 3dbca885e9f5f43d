#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <string>

#include "clwrap/impl/base/files.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Nanoseconds on the host's steady clock, which is the one clock of every timeline.
inline std::int64_t host_time() noexcept {
    return std::chrono::duration_cast<std::chrono::nanoseconds>(std::chrono::steady_clock::now().time_since_epoch())
        .count();
}

inline std::string json_string(std::string_view text) {
    std::string out = "\"";
    for (const char c : valid_utf8(text)) {
        if (static_cast<unsigned char>(c) < 0x20) {
            append(out, {"\\u", hexadecimal(static_cast<unsigned char>(c), 4)});
            continue;
        }
        if (c == '"' || c == '\\') out += '\\';
        out += c;
    }
    return out += '"';
}

/// A file in the Chrome trace format. It is complete JSON after every write, however the program ends.
class Timeline {
public:
    /// The timeline at `path`, which all contexts share until the process ends; null if it cannot be written.
    static Timeline* open(const std::string& path) {
        static auto* const mutex = new std::mutex;
        static Timeline* newest = nullptr;
        const std::lock_guard<std::mutex> lock(*mutex);
        for (Timeline* timeline = newest; timeline != nullptr; timeline = timeline->older_) {
            std::error_code ignored;
            if (std::filesystem::equivalent(timeline->path_, native_path(path), ignored)) return timeline;
        }
        auto* const timeline = new Timeline(path, newest);
        if (timeline->write(R"({"displayTimeUnit":"ns","traceEvents":[)"
                            "\n"
                            R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"clwrap"}})")) {
            return newest = timeline;
        }
        delete timeline;
        return nullptr;
    }

    static void format_track(std::string& batch, std::uint64_t track, std::string_view name) {
        append(batch, {",\n", R"({"ph":"M","pid":1,"tid":)", track, R"(,"name":"thread_name","args":{"name":)",
                       json_string(name), "}}"});
    }

    /// `details` are the members of a JSON object.
    void format_event(std::string& batch, std::uint64_t track, const char* category, std::string_view name,
                                  std::int64_t start, std::int64_t duration, std::string_view details) const {
        append(batch,
               {",\n", R"({"ph":"X","pid":1,"tid":)", track, R"(,"cat":")", category, R"(","name":)", json_string(name),
                R"(,"ts":)", fixed_point(static_cast<std::uint64_t>(start > origin_ ? start - origin_ : 0), 3),
                R"(,"dur":)", fixed_point(static_cast<std::uint64_t>(duration), 3), R"(,"args":{)", details, "}}"});
    }

    bool write(std::string_view batch) {
        constexpr std::string_view ending = "\n]}\n";
        const std::lock_guard<std::mutex> lock(mutex_);
        return file_.write(join({batch, ending})) && file_.step_back(ending.size());
    }

private:
    Timeline(const std::string& path, Timeline* older) : file_(path, true), older_(older) {
        std::error_code ignored;
        path_ = std::filesystem::absolute(native_path(path), ignored);
    }

    std::mutex mutex_;
    std::filesystem::path path_;
    File file_;
    Timeline* older_;
    std::int64_t origin_ = host_time();
};

}  // namespace detail
CLWRAP_NAMESPACE_END
