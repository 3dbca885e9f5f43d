#pragma once

#include <cstddef>
#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/base/handle.hpp"
#include "clwrap/impl/runtime/log.hpp"
#include "clwrap/options.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API QueueOptions& QueueOptions::manual_order(bool enable) noexcept {
    settings_.manual_order = enable;
    return *this;
}
CLWRAP_API QueueOptions& QueueOptions::name(std::string text) {
    settings_.name = std::move(text);
    return *this;
}
CLWRAP_API QueueOptions& QueueOptions::property(cl_bitfield name, cl_bitfield value) {
    if (name == 0) detail::throw_argument_error(CL_INVALID_PROPERTY, {"0 is not the name of a queue property"});
    if (name == CL_QUEUE_PROPERTIES) return set(value, true);
    std::vector<cl_bitfield>& list = settings_.properties;
    std::size_t at = 0;
    while (at < list.size() && list[at] != name) at += 2;
    if (at == list.size()) list.resize(at + 2, name);
    list[at + 1] = value;
    return *this;
}

CLWRAP_API QueueOptions& QueueOptions::set(cl_command_queue_properties bit, bool enable) noexcept {
    settings_.bits = enable ? settings_.bits | bit : settings_.bits & ~bit;
    return *this;
}

CLWRAP_API ContextOptions& ContextOptions::trace(const std::filesystem::path& file) {
    settings_.trace = detail::path_text(file);
    return *this;
}

CLWRAP_API ContextOptions& ContextOptions::default_queue(cl_command_queue native) {
    detail::require_native(native);
    return set(settings_.default_queue, native);
}

CLWRAP_API ContextOptions& ContextOptions::property(cl_context_properties name, cl_context_properties value) {
    settings_.properties.push_back(name);
    settings_.properties.push_back(value);
    return *this;
}

CLWRAP_API ContextOptions& ContextOptions::log(std::ostream& stream, LogLevel level) {
    return log([&stream](LogLevel each,
                         const std::string& message) { stream << detail::log_line(each, message) << std::flush; },
               level);
}

CLWRAP_IMPL_END
