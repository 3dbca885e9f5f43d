#pragma once

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN

/// How much a log tells. Each level includes those before it.
enum class LogLevel {
    warning,  ///< The checker's warnings, the driver's notifications, failed builds, and features that had to be turned
              ///< off.
    info,     ///< The chosen device, and each build with its log.
    debug,    ///< Cache look-ups, type probes, repeated builds, and what self-tuning decides.
};

CLWRAP_NAMESPACE_END
