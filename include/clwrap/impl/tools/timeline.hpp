#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/base/environment.hpp"
#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/base/list.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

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
    /// The timeline at `path`, which all contexts share until the process ends; null if it cannot be written. Where
    /// another process, or a shared library with its own copy of this, is writing `trace.json`, it goes to
    /// `trace.2.json` and so on.
    static Timeline* open(const std::string& path) {
        static auto* const mutex = new std::mutex;
        static auto* const all = new List<Timeline*>;
        const std::lock_guard<std::mutex> lock(*mutex);
        std::error_code ignored;
        const std::filesystem::path asked = std::filesystem::absolute(native_path(path), ignored);
        for (Timeline* timeline : *all) {
            if (std::filesystem::equivalent(timeline->asked_, asked, ignored)) return timeline;
        }
        bool is_taken = true;
        for (int number = 1; is_taken && number < 1000; ++number) {
            std::filesystem::path file = asked;
            if (number > 1) file.replace_extension(native_path(join({".", number, path_text(asked.extension())})));
            auto* const timeline = new Timeline(asked, path_text(file), is_taken);
            if (!is_taken && timeline->write(R"({"displayTimeUnit":"ns","traceEvents":[)"
                                             "\n"
                                             R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"clwrap"}})"))
                return all->push_back(timeline);
            delete timeline;
        }
        return nullptr;
    }

    /// Adds a new track's name to `batch`, and returns its number.
    std::uint64_t add_track(std::string& batch, std::string_view name) {
        const std::uint64_t track = ++tracks_;
        append(batch, {",\n", R"({"ph":"M","pid":1,"tid":)", track, R"(,"name":"thread_name","args":{"name":)",
                       json_string(name), "}}"});
        return track;
    }

    /// `details` are the members of a JSON object.
    void format_event(std::string& batch, std::uint64_t track, const char* category, std::string_view name,
                      std::int64_t start, std::int64_t duration, std::string_view details) const {
        append(batch, {",\n", R"({"ph":"X","pid":1,"tid":)", track, R"(,"cat":")", category, R"(","name":)",
                       json_string(name), R"(,"ts":)", microseconds_at(start), R"(,"dur":)",
                       fixed_point(static_cast<std::uint64_t>(duration), 3), R"(,"args":{)", details, "}}"});
    }

    /// The start of an event.
    struct Point {
        std::uint64_t track;
        std::int64_t time;
    };

    /// Adds an arrow from one event to another that waited for it.
    void format_arrow(std::string& batch, const Point& from, const Point& to) {
        const std::uint64_t id = ++arrows_;
        for (const Point* end : {&from, &to}) {
            append(batch,
                   {",\n", end == &from ? R"({"ph":"s")" : R"({"ph":"f","bp":"e")", R"(,"pid":1,"tid":)", end->track,
                    R"(,"cat":"order","name":"same bytes","id":)", id, R"(,"ts":)", microseconds_at(end->time), "}"});
        }
    }

    bool write(std::string_view batch) {
        constexpr std::string_view ending = "\n]}\n";
        const std::lock_guard<std::mutex> lock(mutex_);
        return file_.write(join({batch, ending})) && file_.step_back(ending.size());
    }

private:
    Timeline(std::filesystem::path asked, const std::string& file, bool& is_taken)
        : asked_(std::move(asked)), file_(File::claim(file, is_taken)) {}

    std::string microseconds_at(std::int64_t time) const {
        return fixed_point(static_cast<std::uint64_t>(time > origin_ ? time - origin_ : 0), 3);
    }

    std::atomic<std::uint64_t> tracks_{0}, arrows_{0};
    std::mutex mutex_;
    const std::filesystem::path asked_;
    File file_;
    std::int64_t origin_ = host_time();
};

}  // namespace detail
CLWRAP_IMPL_END
