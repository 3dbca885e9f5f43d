#pragma once

#include <cstdio>
#include <functional>
#include <mutex>
#include <string>

#include "clwrap/impl/base/error.hpp"
#include "clwrap/impl/base/ref.hpp"

CLWRAP_NAMESPACE_BEGIN

/// How much a log tells. Each level includes those before it.
enum class LogLevel {
    warning,  ///< The driver's notifications, failed builds, and features that had to be turned off.
    info,     ///< The chosen device, and each build with its log.
    debug,    ///< Cache look-ups, type probes and repeated builds.
};

namespace detail {

using LogSink = std::function<void(LogLevel, const std::string&)>;

inline std::string log_line(LogLevel level, const std::string& message) {
    constexpr const char* names[] = {"warning", "info", "debug"};
    return join({"clwrap ", names[static_cast<int>(level)], ": ", message, "\n"});
}

/// Sends a context's messages to the user's sink, one at a time, and to standard error as `CLWRAP_LOG` asks.
class Log {
public:
    /// Returns false if `CLWRAP_LOG` holds no level.
    bool open(const LogSink& sink, LogLevel level) {
        sink_ = sink;
        if (sink_) sink_level_ = static_cast<int>(level);
        if (!environment_switch("CLWRAP_LOG")) return true;
        const std::string asked = lowered(environment("CLWRAP_LOG"));
        stderr_level_ = equal(asked, "warning") ? 0 : has_word("info 1", asked) ? 1 : equal(asked, "debug") ? 2 : -1;
        return stderr_level_ >= 0;
    }

    bool wants(LogLevel level) const noexcept {
        return static_cast<int>(level) <= sink_level_ || static_cast<int>(level) <= stderr_level_;
    }

    void write(LogLevel level, Pieces pieces) noexcept {
        if (!wants(level)) return;
        ignore_exceptions([&] {
            const std::string message = join(pieces);
            const std::lock_guard<std::recursive_mutex> lock(mutex_);
            if (static_cast<int>(level) <= stderr_level_) std::fputs(log_line(level, message).c_str(), stderr);
            if (static_cast<int>(level) <= sink_level_) sink_(level, message);
        });
    }

private:
    std::recursive_mutex mutex_;  // A sink may itself use the context.
    LogSink sink_;
    int sink_level_ = -1;
    int stderr_level_ = -1;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
