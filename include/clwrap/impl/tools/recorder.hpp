#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/impl/kernel/submit_launch.hpp"
#include "clwrap/impl/tools/profile.hpp"
#include "clwrap/impl/tools/timeline.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Turns a context's commands into a profile and a timeline, holding only those that are still running.
class Recorder final : public Observer {
public:
    /// `timeline` may be null. With `prints`, the profile goes to standard error at the end.
    Recorder(ContextState& context, Timeline* timeline, bool prints)
        : context_(context), timeline_(timeline), prints_(prints) {}

    Ref<EventState> observe(const Operation& operation, Proceed proceed) override {
        using Kind = Operation::Kind;
        const std::int64_t enqueued = host_time();
        Ref<EventState> event = proceed(operation);
        if (!event || operation.is_empty || !operation.queue->profiling || operation.kind > Kind::launch) return event;
        const Ref<Record> record = new Record;
        record->name = operation.name;
        record->bytes = operation.bytes;
        record->enqueued = enqueued;
        record->queue = operation.queue;
        record->position = operation.queue->progress->last();
        record->first = event->first;
        record->last = event->last;
        record->awaited = event->awaited;
        record->is_transfer = operation.kind < Kind::native;
        if (const KernelLaunch* launch = operation.launch) {
            const Range& range = launch->range;
            record->global_size = range.global.text(range.dimensions);
            record->local_size =
                range.has_local ? range.local.text(range.dimensions) : launch->shape.text(range.dimensions);
        }
        const Fence backlog = add(record);
        backlog.wait(context_);
        return event;
    }

    void built(std::string_view title, std::int64_t start) override {
        const std::int64_t duration = host_time() - start;
        std::unique_lock<std::mutex> lock(mutex_);
        add_to_profile(profile_, Activity::build, title, duration, 0);
        std::string batch;
        if (timeline_ != nullptr)
            timeline_->format_event(batch, build_tracks_.place(*timeline_, start, start + duration, batch), "build",
                                    title, start, duration, "");
        write(batch, lock);
    }

    void read_profile(Profile& profile) override {
        std::unique_lock<std::mutex> lock(mutex_);
        const std::string batch = collect_finished();
        profile.rows = in_profile_order(profile_);
        write(batch, lock);
    }

    void ending(bool /*idle*/) override {
        Profile profile;
        read_profile(profile);
        if (prints_.exchange(false))
            std::fputs(join({"clwrap profile of ", context_.device().name, "\n", profile.table()}).c_str(), stderr);
    }

private:
    static constexpr std::size_t collecting_interval = 1024;
    static constexpr std::size_t most_pending = 4096;

    /// A command whose times have not been read yet.
    struct Record final : Counted {
        std::string name;
        bool is_transfer = false;
        std::string global_size, local_size;  // Of a launch.
        std::uint64_t bytes = 0;
        std::int64_t enqueued = 0;  // On the host's clock.
        Ref<QueueState> queue;
        std::uint64_t position = 0;  // In that queue, or a later one.
        EventRef first, last;
        List<EventRef> awaited;  // The earlier commands that touch the same bytes.
    };
    /// Where a command lies in the timeline.
    struct Drawn {
        const NativeEvent* event;  // Only to be compared.
        Timeline::Point start;
        std::int64_t end;
    };

    struct QueueTracks {
        std::uint64_t queue_number;
        Tracks tracks;
    };

    /// Returns what to wait for when the host has run too far ahead of the device.
    Fence add(const Ref<Record>& record) {
        std::unique_lock<std::mutex> lock(mutex_);
        pending_.push_back(record);
        if (pending_.size() < next_collecting_) return {};
        const std::string batch = collect_finished();
        Fence backlog;
        if (pending_.size() > most_pending) {
            const Record& middle = *pending_[pending_.size() / 2];
            backlog.add({middle.queue->progress, middle.position});
        }
        write(batch, lock);
        return backlog;
    }

    /// Takes in every command that has finished, and returns them as the timeline's text.
    std::string collect_finished() {
        std::string batch;
        for (const Ref<Record>& record : std::exchange(pending_, {})) {
            const cl_int status = status_of(record->last->handle.get());
            Timestamps times;
            if (status > CL_COMPLETE) pending_.push_back(record);
            if (status != CL_COMPLETE || times.read(*record->queue->device, record->first->handle.get(),
                                                    record->last->handle.get()) != CL_SUCCESS)
                continue;
            const std::string& queue_name = record->queue->name;
            add_to_profile(profile_, record->is_transfer ? Activity::transfer : Activity::kernel,
                           queue_name.empty() ? record->name : join({record->name, " on ", queue_name}),
                           times.duration(), record->bytes, record->local_size);
            if (timeline_ != nullptr) format(batch, *record, times);
        }
        next_collecting_ = pending_.size() + collecting_interval;
        return batch;
    }

    Tracks& tracks_of(const QueueState& queue) {
        for (QueueTracks& known : queue_tracks_) {
            if (known.queue_number == queue.number) return known.tracks;
        }
        queue_tracks_.push_back({queue.number, Tracks(join({queue.description(), " on ", queue.device->name}))});
        return queue_tracks_.back().tracks;
    }

    /// Device clocks have their own origins and drift, so each command is placed by the host's time of its enqueue.
    void format(std::string& batch, const Record& record, const Timestamps& times) {
        Tracks& tracks = tracks_of(*record.queue);
        std::int64_t start = record.enqueued;
        if (times.queued != 0 && times.start > times.queued)
            start += static_cast<std::int64_t>(times.start - times.queued);
        if (!record.queue->out_of_order) start = (std::max)(start, tracks.end());
        List<Timeline::Point> causes;
        for (const EventRef& event : record.awaited) {
            const Drawn* const cause = find_drawn(*event);
            if (cause == nullptr) continue;
            causes.push_back(cause->start);
            start = (std::max)(start, cause->end);
        }
        const std::string details =
            record.is_transfer ? join({"\"bytes\":", record.bytes})
            : !record.global_size.empty()
                ? join({R"("global":")", record.global_size, R"(","local":")", record.local_size, "\""})
                : "";
        const std::uint64_t track = tracks.place(*timeline_, start, start + times.duration(), batch);
        timeline_->format_event(batch, track, record.is_transfer ? "transfer" : "kernel", record.name, start,
                                times.duration(), details);
        for (const Timeline::Point& cause : causes) timeline_->format_arrow(batch, cause, {track, start});
        if (drawn_.size() < 2 * most_pending) drawn_.emplace_back();
        drawn_[drawn_count_++ % (2 * most_pending)] = {record.last.get(), {track, start}, start + times.duration()};
    }

    /// The newest comes first, since an older entry may be of another event that had the same address.
    const Drawn* find_drawn(const NativeEvent& event) const noexcept {
        for (std::size_t age = 1; age <= drawn_.size(); ++age) {
            const Drawn& drawn = drawn_[(drawn_count_ - age) % (2 * most_pending)];
            if (drawn.event == &event) return &drawn;
        }
        return nullptr;
    }

    /// Gives up `lock` before it logs, since the log's sink may use the context.
    void write(const std::string& batch, std::unique_lock<std::mutex>& lock) {
        if (batch.empty() || timeline_->write(batch)) return;
        timeline_ = nullptr;
        lock.unlock();
        context_.log.write(LogLevel::warning, {"the timeline could not be written, and ends here"});
    }

    ContextState& context_;
    std::mutex mutex_;  // Guards what follows.
    List<Ref<Record>> pending_;
    std::size_t next_collecting_ = collecting_interval;
    List<ProfileRow> profile_;
    Timeline* timeline_;
    List<QueueTracks> queue_tracks_;
    List<Drawn> drawn_;  // The newest commands, in a ring.
    std::size_t drawn_count_ = 0;
    Tracks build_tracks_{"builds"};
    std::atomic<bool> prints_;
};

}  // namespace detail
CLWRAP_IMPL_END
