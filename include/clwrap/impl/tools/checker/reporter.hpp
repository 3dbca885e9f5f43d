#pragma once

#include <mutex>
#include <string>

#include "clwrap/impl/tools/checker/notes.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Decides which findings stop a command, and tells each of the others once.
class Reporter {
public:
    explicit Reporter(ContextState& context) noexcept : context_(context) {}

    /// The finding that stops a command, or null.
    const Finding* stopping(const Findings& findings) const noexcept {
        const bool is_strict = context_.settings.check_strict && !has_error(findings);
        return first_of(findings, is_strict ? Finding::Kind::warning : Finding::Kind::error);
    }

    /// Whether a warning with this key would be told.
    bool is_new(const std::string& key) {
        const std::lock_guard<std::mutex> lock(mutex_);
        return context_.settings.check_strict || !told_.contains(key);
    }

    /// Logs all findings but `stop`.
    void tell(const Findings& findings, const Finding* stop) {
        for (const Finding& finding : findings) {
            if (finding.kind == Finding::Kind::note) context_.log.write(LogLevel::debug, {finding.message});
            std::unique_lock<std::mutex> lock(mutex_);
            if (&finding == stop || finding.key.empty() || told_.contains(finding.key)) continue;
            told_.push_back(finding.key);
            lock.unlock();
            context_.log.alert({finding.message, finding.details});
        }
    }

private:
    ContextState& context_;
    std::mutex mutex_;  // Guards `told_`.
    List<std::string> told_;
};

}  // namespace detail
CLWRAP_IMPL_END
