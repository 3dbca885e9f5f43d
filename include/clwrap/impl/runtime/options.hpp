#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <type_traits>
#include <vector>

#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/base/shared.hpp"
#include "clwrap/impl/observe/log.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

struct ContextSettings {
    LogSink log;
    LogLevel log_level = LogLevel::info;
    bool profiling = false;
    bool collect_profile = false;
    bool guard_zones = false;
    bool staging = true;
    bool sleeping_waits = false;
    std::size_t pool_limit = std::size_t{1} << 30;
    std::string trace;
    std::vector<cl_context_properties> properties;
};

}  // namespace detail

/// How to make a Queue. By default it runs commands in order, and times them if its context does.
class QueueOptions {
public:
    /// Times each command, for Event::duration().
    QueueOptions& profiling(bool enable = true) noexcept { return set(CL_QUEUE_PROFILING_ENABLE, enable); }
    /// Lets commands run in any order that their wait lists allow.
    QueueOptions& out_of_order(bool enable = true) noexcept {
        return set(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, enable);
    }

private:
    friend struct detail::Internals;
    const cl_command_queue_properties& state() const noexcept { return bits_; }
    QueueOptions& set(cl_command_queue_properties bit, bool enable) noexcept {
        bits_ = enable ? bits_ | bit : bits_ & ~bit;
        return *this;
    }

    cl_command_queue_properties bits_ = 0;
};

/// How to make a Context.
class ContextOptions {
public:
    /// Times the commands of every queue, for Event::duration().
    ContextOptions& profiling(bool enable = true) noexcept { return set(settings_.profiling, enable); }
    /// Adds up the time of all commands, for Context::profile(). `CLWRAP_PROFILE=1` does too, and prints it.
    ContextOptions& collect_profile(bool enable = true) noexcept { return set(settings_.collect_profile, enable); }
    /// Writes a timeline in the Chrome trace format, as `CLWRAP_TRACE` does. Contexts may share a file.
    ContextOptions& trace(const std::filesystem::path& file) {
        settings_.trace = detail::path_text(file);
        return *this;
    }
    /// Reports kernels that write just outside a buffer, as `CLWRAP_CHECK=1` does. Launches then wait.
    ContextOptions& guard_zones(bool enable = true) noexcept { return set(settings_.guard_zones, enable); }
    /// Whether large blocking transfers to a discrete GPU go through pinned memory on a few threads. On by default.
    ContextOptions& staging(bool enable) noexcept { return set(settings_.staging, enable); }
    /// Makes waits sleep, where a driver would keep a core busy. They end a fraction of a millisecond later.
    ContextOptions& sleeping_waits(bool enable = true) noexcept { return set(settings_.sleeping_waits, enable); }
    /// The most idle bytes that the pool behind `in`, `out` and `inout` keeps. By default 1 GiB.
    ContextOptions& pool_limit(std::size_t bytes) noexcept {
        settings_.pool_limit = bytes;
        return *this;
    }
    /// Adds a `CL_CONTEXT_...` property, as graphics sharing needs.
    ContextOptions& property(cl_context_properties name, cl_context_properties value) {
        settings_.properties.push_back(name);
        settings_.properties.push_back(value);
        return *this;
    }
    /// Logs to `stream`, which must outlive the context.
    ContextOptions& log(std::ostream& stream, LogLevel level = LogLevel::info) {
        return log([&stream](LogLevel each,
                             const std::string& message) { stream << detail::log_line(each, message) << std::flush; },
                   level);
    }
    /// Logs to `callback(level, message)` or `callback(message)`. A context calls it from one thread at a time,
    /// which may be the driver's, and ignores what it throws.
    template <class Callback, std::enable_if_t<!std::is_convertible_v<Callback&, std::ostream&>, int> = 0>
    ContextOptions& log(Callback&& callback, LogLevel level = LogLevel::info) {
        if constexpr (std::is_invocable_v<Callback&, LogLevel, const std::string&>) {
            settings_.log = std::forward<Callback>(callback);
        } else {
            settings_.log = [sink = std::forward<Callback>(callback)](LogLevel, const std::string& message) mutable {
                sink(message);
            };
        }
        settings_.log_level = level;
        return *this;
    }

private:
    friend struct detail::Internals;
    const detail::ContextSettings& state() const noexcept { return settings_; }
    ContextOptions& set(bool& setting, bool enable) noexcept {
        setting = enable;
        return *this;
    }

    detail::ContextSettings settings_;
};

CLWRAP_NAMESPACE_END
