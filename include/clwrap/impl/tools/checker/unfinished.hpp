#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <utility>

#include "clwrap/impl/tools/checker/crash_notice.hpp"
#include "clwrap/impl/tools/checker/notes.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The text of the CrashNotice for a launch. Only on a CPU device can a kernel end the process.
inline std::string crash_text(const KernelLaunch& launch, const DeviceState& device) {
    if (device.type != DeviceType::cpu) return {};
    std::string empty;
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        const MemoryView* const view = buffer_in(launch.arguments[i]);
        if (view != nullptr && view->bytes == 0)
            append(empty, {", or to ", launch.kernel.argument_name(i), ", which is empty"});
    }
    return join({"clwrap: the process has crashed during a launch of ", launch.kernel.signature.to_string(), " on ",
                 launch.range.global.text(launch.range.dimensions),
                 " work-items; look for an access far outside its arguments", empty, "\n"});
}

/// The launches that the checker could not wait for, and the commands behind user events, until they have ended. They
/// are what a long wait may be held by, and a launch keeps its CrashNotice so long.
class UnfinishedCommands {
public:
    struct Command {
        std::string subject;  // Such as "the read on the default queue".
        bool waits_for_user_event;
        EventRef event;
        Ref<CrashNotice> notice;
    };

    /// The oldest are those that hold up the rest, so further ones are dropped if there are many.
    void add(Command command) {
        constexpr std::size_t most = 16;
        const std::lock_guard<std::mutex> lock(mutex_);
        if (commands_.size() < most) commands_.push_back(std::move(command));
    }

    void forget_ended() {
        const std::lock_guard<std::mutex> lock(mutex_);
        commands_.erase_if(
            [](const Command& command) { return status_of(command.event->handle.get()) <= CL_COMPLETE; });
    }

    /// The warning for `wait`, such as "the read", once that has lasted ten seconds.
    std::string explain(const std::string& wait) {
        forget_ended();
        const std::lock_guard<std::mutex> lock(mutex_);
        const std::string start = wait + " has lasted ten seconds";
        if (commands_.empty()) return start + "; look for a user event that nobody ends";
        const Command& first = commands_.front();
        const bool is_held = first.waits_for_user_event && status_of(first.event->handle.get()) > CL_RUNNING;
        return join({start, ", and ", first.subject,
                     is_held ? " still waits for a user event; call its complete()"
                             : " has not ended; look for a loop without an end"});
    }

private:
    std::mutex mutex_;
    List<Command> commands_;  // The oldest first.
};

}  // namespace detail
CLWRAP_IMPL_END
