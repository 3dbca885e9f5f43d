#pragma once

#include <cstddef>
#include <filesystem>
#include <ostream>
#include <string>
#include <type_traits>
#include <utility>

#include "clwrap/detail/context_settings.hpp"
#include "clwrap/detail/ref.hpp"
#include "clwrap/log.hpp"

CLWRAP_NAMESPACE_BEGIN

/// How to make a Queue. By default it runs commands in order, and times them if its context does.
class QueueOptions {
public:
    /// Times each command, for Event::duration().
    QueueOptions& profiling(bool enable = true) noexcept { return set(CL_QUEUE_PROFILING_ENABLE, enable); }
    /// Lets commands overtake each other, unless they touch the same bytes or `after()` orders them.
    QueueOptions& out_of_order(bool enable = true) noexcept {
        return set(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, enable);
    }

    /// Leaves order to `after()` alone: the queue's commands neither wait for others that touch the same bytes, nor
    /// make those wait.
    QueueOptions& manual_order(bool enable = true) noexcept;
    /// Names the queue in messages, the profile and the timeline.
    QueueOptions& name(std::string text);
    /// Adds a `CL_QUEUE_...` property of OpenCL 2.0 or of an extension, such as a priority or throttle hint. A later
    /// value replaces an earlier one.
    QueueOptions& property(cl_bitfield name, cl_bitfield value);

private:
    friend struct detail::Internals;
    const detail::QueueSettings& state() const noexcept { return settings_; }
    QueueOptions& set(cl_command_queue_properties bit, bool enable) noexcept;

    detail::QueueSettings settings_;
};

/// How to make a Context.
class ContextOptions {
public:
    /// Times the commands of every queue, for Event::duration().
    ContextOptions& profiling(bool enable = true) noexcept { return set(settings_.profiling, enable); }
    /// Adds up the time of all commands, for Context::profile(). `CLWRAP_PROFILE=1` does too, and prints it.
    ContextOptions& collect_profile(bool enable = true) noexcept { return set(settings_.collect_profile, enable); }
    /// Writes a timeline in the Chrome trace format, as `CLWRAP_TRACE` does. Contexts may share a file.
    ContextOptions& trace(const std::filesystem::path& file);
    /// Reports kernels that write just outside a buffer, as `CLWRAP_CHECK=1` does. Launches then wait.
    ContextOptions& guard_zones(bool enable = true) noexcept { return set(settings_.guard_zones, enable); }
    /// Finds faults inside launches, as `CLWRAP_CHECK=all` does. Launches then take many times as long.
    ContextOptions& check_all(bool enable = true) noexcept { return set(settings_.check_all, enable); }
    /// check_all(), and what that would warn of throws, as under `CLWRAP_CHECK=strict`.
    ContextOptions& check_strict(bool enable = true) noexcept { return set(settings_.check_strict, enable); }
    /// check_all(), and a launch that writes a NaN though its arguments held none throws, as under `CLWRAP_CHECK=nan`.
    ContextOptions& check_nan(bool enable = true) noexcept { return set(settings_.check_nan, enable); }
    /// Whether launches without a local size learn their fastest one. On by default; `CLWRAP_TUNE=0` turns it off.
    ContextOptions& tune_launches(bool enable) noexcept { return set(settings_.tune_launches, enable); }
    /// For Context::retain() and adopt(): commands that name no queue go to this in-order queue of the application's.
    /// That holds for the calling thread, and for those that have named none.
    ContextOptions& default_queue(cl_command_queue native);
    /// Whether large blocking transfers to and from a discrete GPU go through pinned memory on a few threads. On by
    /// default.
    ContextOptions& staging(bool enable) noexcept { return set(settings_.staging, enable); }
    /// Makes waits sleep, where a driver would keep a core busy. They end a fraction of a millisecond later.
    ContextOptions& sleeping_waits(bool enable = true) noexcept { return set(settings_.sleeping_waits, enable); }
    /// The most idle bytes that the context's own pool keeps, for marked ranges and temporaries. By default 1 GiB.
    ContextOptions& pool_limit(std::size_t bytes) noexcept { return set(settings_.pool_limit, bytes); }
    /// Adds a `CL_CONTEXT_...` property, as graphics sharing needs.
    ContextOptions& property(cl_context_properties name, cl_context_properties value);
    /// Logs to `stream`, which must outlive the context.
    ContextOptions& log(std::ostream& stream, LogLevel level = LogLevel::info);
    /// Logs to `callback(level, message)` or `callback(message)`. A context calls it from one thread at a time,
    /// which may be one of clwrap's, and ignores what it throws.
    template <class Callback, std::enable_if_t<!std::is_convertible_v<Callback&, std::ostream&>, int> = 0>
    ContextOptions& log(Callback&& callback, LogLevel level = LogLevel::info) {
        if constexpr (std::is_invocable_v<Callback&, LogLevel, const std::string&>) {
            settings_.log = std::forward<Callback>(callback);
        } else {
            settings_.log = [sink = std::forward<Callback>(callback)](LogLevel, const std::string& message) mutable {
                sink(message);
            };
        }
        return set(settings_.log_level, level);
    }

private:
    friend struct detail::Internals;
    const detail::ContextSettings& state() const noexcept { return settings_; }
    template <class T>
    ContextOptions& set(T& setting, T value) noexcept {
        setting = value;
        return *this;
    }

    detail::ContextSettings settings_;
};

CLWRAP_NAMESPACE_END
