#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/impl/runtime/queue_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// When one kernel was last launched.
struct LastLaunch final : Counted {
    std::string kernel_name;
    std::uint64_t queue_number = 0, position = 0;
};

/// Lets an error name the kernels that may have crashed the device, which only a later call reports. The context's lock
/// guards it.
class LaunchHistory {
public:
    /// The entry that a new kernel is to keep up to date.
    Ref<LastLaunch> add(const std::string& kernel_name) {
        if (entries_.size() >= next_pruning_) {
            // Kernels that have gone stay for a while, since their launches may still be running.
            const Ref<LastLaunch>* const newest = entries_.end() - newest_kept;
            entries_.erase_if([&](const Ref<LastLaunch>& entry) { return &entry < newest && entry->has_one_owner(); });
            next_pruning_ = 2 * entries_.size();
        }
        entries_.push_back(new LastLaunch)->kernel_name = kernel_name;
        return entries_.back();
    }

    /// Adds to `names` the kernels that were launched on `queue` since its last good wait.
    void list_unfinished(const QueueState& queue, std::string& names) {
        for (const Ref<LastLaunch>& entry : entries_) {
            const std::string quoted = join({"'", entry->kernel_name, "'"});
            if (entry->queue_number == queue.number && !queue.progress->has_passed(entry->position) &&
                !contains(names, quoted))
                append_item(names, ", ", {quoted});
        }
    }

private:
    static constexpr std::ptrdiff_t newest_kept = 64;

    List<Ref<LastLaunch>> entries_;
    std::size_t next_pruning_ = 2 * newest_kept;
};

}  // namespace detail
CLWRAP_IMPL_END
