#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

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
        if (timeline_ != nullptr)
            timeline_->format_event(batch_, place(nullptr, start, duration).track, "build", title, start, duration, "");
        write(lock);
    }

    void read_profile(Profile& profile) override {
        std::unique_lock<std::mutex> lock(mutex_);
        collect_finished();
        profile.rows = std::vector<ProfileRow>(profile_.begin(), profile_.end());
        write(lock);
    }

    void ending(bool /*idle*/) override {
        Profile profile;
        read_profile(profile);
        const std::lock_guard<std::mutex> lock(mutex_);
        if (std::exchange(prints_, false))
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

    struct Track {
        std::uint64_t queue_number;  // 0 for builds.
        std::uint64_t id;
        std::int64_t end;  // Of its last event.
    };

    /// Returns what to wait for when the host has run too far ahead of the device.
    Fence add(const Ref<Record>& record) {
        std::unique_lock<std::mutex> lock(mutex_);
        pending_.push_back(record);
        if (pending_.size() < next_collecting_) return {};
        collect_finished();
        Fence backlog;
        if (pending_.size() > most_pending) {
            const Record& middle = *pending_[pending_.size() / 2];
            backlog.add({middle.queue->progress, middle.position});
        }
        write(lock);
        return backlog;
    }

    /// Takes in every command that has finished.
    void collect_finished() {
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
            if (timeline_ != nullptr) draw(*record, times);
        }
        next_collecting_ = pending_.size() + collecting_interval;
    }

    /// Where an event of `queue`, or with null a build, starts. A viewer needs events on one track not to overlap, so
    /// it goes to the first track that is free, or on an in-order queue, after the last event.
    Timeline::Point place(const QueueState* queue, std::int64_t start, std::int64_t duration) {
        const std::uint64_t number = queue != nullptr ? queue->number : 0;
        std::size_t count = 0;
        for (Track& track : tracks_) {
            if (track.queue_number != number) continue;
            if (queue != nullptr && !queue->out_of_order) start = (std::max)(start, track.end);
            ++count;
            if (track.end > start) continue;
            track.end = start + duration;
            return {track.id, start};
        }
        std::string name = queue != nullptr ? join({queue->description(), " on ", queue->device->name}) : "builds";
        if (count != 0) append(name, {" (", count + 1, ")"});
        return {tracks_.push_back({number, timeline_->add_track(batch_, name), start + duration}).id, start};
    }

    /// Device clocks have their own origins and drift, so each command is placed by the host's time of its enqueue.
    void draw(const Record& record, const Timestamps& times) {
        std::int64_t start = record.enqueued;
        if (times.queued != 0 && times.start > times.queued)
            start += static_cast<std::int64_t>(times.start - times.queued);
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
        const Timeline::Point point = place(record.queue.get(), start, times.duration());
        timeline_->format_event(batch_, point.track, record.is_transfer ? "transfer" : "kernel", record.name,
                                point.time, times.duration(), details);
        for (const Timeline::Point& cause : causes) timeline_->format_arrow(batch_, cause, point);
        if (drawn_.size() < 2 * most_pending) drawn_.emplace_back();
        drawn_[drawn_count_++ % (2 * most_pending)] = {record.last.get(), point, point.time + times.duration()};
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
    void write(std::unique_lock<std::mutex>& lock) {
        if (batch_.empty() || timeline_->write(std::exchange(batch_, {}))) return;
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
    std::string batch_;  // What the timeline has yet to get.
    List<Track> tracks_;
    List<Drawn> drawn_;  // The newest commands, in a ring.
    std::size_t drawn_count_ = 0;
    bool prints_;
};

}  // namespace detail
CLWRAP_IMPL_END
