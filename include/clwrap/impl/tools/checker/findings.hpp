#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <utility>

#include "clwrap/impl/kernel/submit_launch.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Gives each warning of one context once.
class Reporter final : public Counted {
public:
    explicit Reporter(Ref<Log> log) noexcept : log_(std::move(log)) {}

    bool has_told(const std::string& key) {
        const std::lock_guard<std::mutex> lock(mutex_);
        return told_.contains(key);
    }

    void tell_once(const std::string& key, Pieces warning) {
        std::unique_lock<std::mutex> lock(mutex_);
        if (told_.contains(key)) return;
        told_.push_back(key);
        lock.unlock();
        log_->alert(warning);
    }

private:
    const Ref<Log> log_;
    std::mutex mutex_;  // Guards `told_`.
    List<std::string> told_;
};

/// " ('halo')" for memory that the user has named; else empty.
inline std::string name_suffix(const MemoryUse& use) {
    const std::string name = use.memory != nullptr ? described(use, "") : "";
    return name.empty() ? name : join({" (", name, ")"});
}

/// "the read", or the name that the user has given to another library's commands.
inline std::string title_of(const Operation& operation) {
    return join({operation.kind == Operation::Kind::native ? "" : "the ", operation.name});
}

/// How a message about parameter `index` starts, or with npos one about the whole launch.
inline std::string subject_of(const KernelLaunch& launch, std::size_t index) {
    if (index == npos) return join({launch.kernel.signature.to_string(), ":"});
    return join({launch.kernel.subject(index), name_suffix(use_of(launch.arguments[index]))});
}

/// Something that the checker has to say about a command.
struct Finding {
    enum class Kind {
        error,    // It stops the command.
        warning,  // It is told once for each `key`, or under check_strict() it stops the command.
        limit,    // What the checker cannot do. It is told once for each `key`.
        note,     // For the debug log.
    };

    Kind kind;
    std::string key, message;
    std::string places{};  // Further lines.
    cl_int code = CL_INVALID_OPERATION;
};

/// The findings of one command. They are told only when the checker holds no lock, since the log's sink may use the
/// context.
class Findings {
public:
    Findings(const Operation& operation, Reporter& reporter) noexcept : operation_(operation), reporter_(reporter) {}

    List<Finding> all;
    std::string kernel_identity;  // Of a launch; see KernelNotes.

    /// The key for some `topic` of a launch's parameter `index`, or with npos of the whole launch.
    std::string key_of(std::size_t index, const char* topic) const {
        return join({kernel_identity, " ", index, " ", topic});
    }

    /// Whether a further warning with this key would be told, and so is worth a search for its place.
    bool is_new(const std::string& key) const {
        return (is_strict() || !reporter_.has_told(key)) &&
               all.find_if([&](const Finding& earlier) { return earlier.key == key; }) == nullptr;
    }

    void warn(std::size_t index, const char* topic, Pieces message, Finding::Kind kind = Finding::Kind::warning) {
        const std::string key = key_of(index, topic);
        if (is_new(key)) all.push_back({kind, key, join({subject_of(*operation_.launch, index), " ", join(message)})});
    }

    void cannot_rehearse(Pieces reason) {
        warn(npos, "rehearsal",
             {"the launch cannot be rehearsed, because ", join(reason),
              "; it gets only the checks that need no rehearsal"},
             Finding::Kind::limit);
    }

    bool has_error() const { return first_of(Finding::Kind::error) != nullptr; }

    /// The finding that stops the command, or null. A Mapping ends in its destructor, which cannot throw.
    const Finding* stopping() const {
        if (operation_.kind == Operation::Kind::unmap) return nullptr;
        return first_of(is_strict() && !has_error() ? Finding::Kind::warning : Finding::Kind::error);
    }

    /// Logs all but the one that stops the command.
    void tell() const {
        for (const Finding& finding : all) {
            if (finding.kind == Finding::Kind::note) operation_.context->log.write(LogLevel::debug, {finding.message});
            if (!finding.key.empty() && &finding != stopping())
                reporter_.tell_once(finding.key, {finding.message, finding.places});
        }
    }

private:
    bool is_strict() const noexcept { return operation_.context->settings.check_strict; }
    const Finding* first_of(Finding::Kind kind) const {
        return all.find_if([&](const Finding& finding) { return finding.kind == kind; });
    }

    const Operation& operation_;
    Reporter& reporter_;
};

}  // namespace detail
CLWRAP_IMPL_END
