#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "clwrap/impl/observe/log.hpp"
#include "clwrap/impl/observe/profile.hpp"
#include "clwrap/impl/observe/timeline.hpp"
#include "clwrap/impl/runtime/queue_state.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A command whose times have not been read yet.
struct Record final : Counted {
    Activity activity = Activity::kernel;
    std::string name;
    std::string details;  // Members of a JSON object.
    std::uint64_t bytes = 0;
    std::int64_t enqueued = 0;  // On the host's clock.
    Ref<QueueState> queue;
    EventRef first, last;
};

/// Turns a context's commands into a profile and a timeline, holding only those that are still running.
class Recorder final : public Counted {
public:
    Recorder(Timeline* timeline, Log& log) noexcept : timeline_(timeline), log_(log) {}

    /// Returns the command to wait for when the host has run too far ahead of the device, or null.
    Ref<Record> add(Record* record) {
        const std::lock_guard<std::mutex> lock(mutex_);
        pending_.emplace_back(record);
        if (pending_.size() < next_harvest_) return {};
        harvest_locked();
        return pending_.size() > most_pending ? static_cast<Record*>(pending_[pending_.size() / 2].get()) : nullptr;
    }

    void add_build(std::string_view name, std::int64_t start) {
        const std::int64_t duration = host_time() - start;
        const std::lock_guard<std::mutex> lock(mutex_);
        add_to_profile(profile_, Activity::build, name, duration, 0);
        if (timeline_ == nullptr) return;
        std::string batch;
        if (build_track_ == 0) Timeline::format_track(batch, build_track_ = next_serial(), "builds");
        timeline_->format_event(batch, build_track_, "build", name, start, duration, "");
        write(batch);
    }

    /// Takes in every command that has finished.
    void harvest() {
        const std::lock_guard<std::mutex> lock(mutex_);
        harvest_locked();
    }

    Profile profile() {
        const std::lock_guard<std::mutex> lock(mutex_);
        harvest_locked();
        return profile_;
    }

    std::string table() {
        const std::lock_guard<std::mutex> lock(mutex_);
        return profile_.table();
    }

private:
    static constexpr std::size_t harvest_interval = 1024;
    static constexpr std::size_t most_pending = 4096;

    void harvest_locked() {
        std::string batch;
        std::size_t kept = 0;
        for (const Ref<Counted>& entry : pending_) {
            const auto& record = static_cast<const Record&>(*entry);
            const cl_int status = status_of(record.last->handle.get());
            Timestamps times;
            if (status > CL_COMPLETE) {
                pending_[kept++] = entry;
            } else if (status == CL_COMPLETE &&
                       times.read(record.first->handle.get(), record.last->handle.get()) == CL_SUCCESS) {
                add_to_profile(profile_, record.activity, record.name, times.duration(), record.bytes);
                if (timeline_ != nullptr) format(batch, record, times);
            }
        }
        while (pending_.size() > kept) pending_.pop_back();
        next_harvest_ = kept + harvest_interval;
        if (!batch.empty()) write(batch);
    }

    // Device clocks have their own origins and drift, so each command is placed by the host's time of its enqueue.
    void format(std::string& batch, const Record& record, const Timestamps& times) {
        QueueState& queue = *record.queue;
        if (queue.track == 0) {
            queue.track = next_serial();
            Timeline::format_track(batch, queue.track, join({"queue ", ++tracks_, " on ", queue.device->name}));
        }
        std::int64_t start = record.enqueued;
        if (times.queued != 0 && times.start > times.queued)
            start += static_cast<std::int64_t>(times.start - times.queued);
        if (!queue.out_of_order && start < queue.track_end) start = queue.track_end;
        queue.track_end = start + times.duration();
        timeline_->format_event(batch, queue.track, record.activity == Activity::kernel ? "kernel" : "transfer",
                                record.name, start, times.duration(), record.details);
    }

    void write(const std::string& batch) {
        if (timeline_->write(batch)) return;
        log_.write(LogLevel::warning, {"the timeline could not be written, and ends here"});
        timeline_ = nullptr;
    }

    std::mutex mutex_;
    std::vector<Ref<Counted>> pending_;
    std::size_t next_harvest_ = harvest_interval;
    Profile profile_;
    Timeline* timeline_;
    Log& log_;
    std::uint64_t build_track_ = 0;
    std::size_t tracks_ = 0;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
