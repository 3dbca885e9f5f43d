#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "clwrap/detail/config.hpp"
#include "clwrap/fwd.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

using LogSink = std::function<void(LogLevel, const std::string&)>;

/// What ContextOptions has collected.
struct ContextSettings {
    LogSink log;
    LogLevel log_level{};       // Set with the sink.
    int stderr_log_level = -1;  // A LogLevel as a number, or -1 for none.
    bool profiling = false;
    bool collect_profile = false;
    bool print_profile = false;
    bool guard_zones = false;
    bool check_all = false;
    bool check_strict = false;
    bool check_nan = false;
    bool tune_launches = true;
    bool staging = true;
    bool force_staging = false;  // For tests; see StagingLimits::forcing().
    bool sleeping_waits = false;
    std::size_t pool_limit = std::size_t{1} << 30;
    cl_command_queue default_queue = nullptr;
    std::string trace;
    std::string save_folder;  // Where the checker keeps guilty launches; empty for nowhere.
    std::vector<cl_context_properties> properties;
};

/// What QueueOptions has collected.
struct QueueSettings {
    cl_command_queue_properties bits = 0;
    std::vector<cl_bitfield> properties;  // As the driver takes them: a name, then its value.
    bool manual_order = false;
    std::string name{};
};

}  // namespace detail
CLWRAP_NAMESPACE_END
