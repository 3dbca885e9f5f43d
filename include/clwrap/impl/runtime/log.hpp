#pragma once

#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>

#include "clwrap/detail/context_settings.hpp"
#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/base/environment.hpp"
#include "clwrap/impl/runtime/completion.hpp"
#include "clwrap/log.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

inline std::string log_line(LogLevel level, const std::string& message) {
    constexpr const char* names[] = {"warning", "info", "debug"};
    return join({"clwrap ", names[static_cast<int>(level)], ": ", message, "\n"});
}

/// Sends a context's messages to the user's sink, one at a time, and to standard error as `CLWRAP_LOG` asks.
class Log final : public Counted {
public:
    /// `stderr_level` is a LogLevel as a number, or -1 for none.
    void open(const LogSink& sink, LogLevel level, int stderr_level) {
        sink_ = sink;
        if (sink_) sink_level_ = static_cast<int>(level);
        stderr_level_ = stderr_level;
    }

    /// After this the sink is not called again, though the driver may still send notifications.
    void close() {
        const std::lock_guard<std::recursive_mutex> lock(mutex_);
        sink_ = nullptr;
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
            if (static_cast<int>(level) <= sink_level_ && sink_) sink_(level, message);
        });
    }

    /// A warning that the user must see: without a log it goes to standard error.
    void alert(Pieces pieces) {
        if (wants(LogLevel::warning)) return write(LogLevel::warning, pieces);
        std::fputs(log_line(LogLevel::warning, join(pieces)).c_str(), stderr);
    }

    /// What the driver passes back with a notification. It is no pointer, since the driver's context can outlive this.
    std::uintptr_t notification_id = 0;
    Ref<CallbackThreads> callbacks;  // Where notifications are written.

private:
    std::recursive_mutex mutex_;  // A sink may itself use the context.
    LogSink sink_;
    int sink_level_ = -1;
    int stderr_level_ = -1;
};

}  // namespace detail

CLWRAP_IMPL_END
