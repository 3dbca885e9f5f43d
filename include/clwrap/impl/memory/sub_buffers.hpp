#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>

#include "clwrap/impl/ordering/data_order.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// A sub-buffer, which all slices of the same range share. The context's lock guards it.
struct SubBuffer final : Counted {
    Handle<cl_mem> handle;
    std::size_t origin = 0, size = 0;
    std::uint64_t made = 0, became_idle = 0;  // Both are on one count, which gives their order.
    std::size_t users = 0;                    // It is idle without any.
};

/// The sub-buffers of one buffer of the driver's. The context's lock guards them.
///
/// Drivers are at their weakest in freeing these. PoCL and AMD crash if their own thread does it while a command on the
/// buffer is being enqueued, and NVIDIA if a newer one overlaps it. So one whose slices have gone stays for the next,
/// and is released only once its commands have ended, under the lock, and newest first.
class SubBuffers {
public:
    SubBuffers() = default;
    SubBuffers(const SubBuffers&) = delete;
    SubBuffers& operator=(const SubBuffers&) = delete;
    /// None may have a user.
    ~SubBuffers() {
        while (!all_.empty()) all_.pop_back();
    }

    bool empty() const noexcept { return all_.empty(); }

    /// Whether add() has yet to be called for this buffer.
    bool is_new() const noexcept { return !parent_; }

    /// The one for `region`, with one more user; null if there is none.
    SubBuffer* take(const cl_buffer_region& region) noexcept {
        const auto found = by_range_.find({region.origin, region.size});
        if (found == by_range_.end()) return nullptr;
        if (found->second->users++ == 0) --idle_count_;
        return found->second;
    }

    /// Makes one for `region` of `parent`, with one user.
    SubBuffer* add(cl_mem parent, const cl_buffer_region& region) {
        if (!parent_) parent_ = retained(parent);
        const Ref<SubBuffer> made = new SubBuffer;
        made->origin = region.origin;
        made->size = region.size;
        made->made = ++count_;
        cl_int code = CL_SUCCESS;
        *made->handle.receiver() = driver().CreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code);
        check(code, "making a sub-buffer for a slice");
        all_.push_back(made);
        ++idle_count_;
        by_range_[{region.origin, region.size}] = made.get();
        if (region.size > longest_) longest_ = region.size;
        return take(region);
    }

    /// Removes a user.
    void give_back(SubBuffer& sub_buffer) noexcept {
        if (--sub_buffer.users != 0) return;
        sub_buffer.became_idle = ++count_;
        ++idle_count_;
    }

    bool has_too_many_idle() const noexcept { return idle_count_ > most_idle_; }

    /// Frees idle ones. Where they would otherwise pile up, or slow each command down, it gives up `lock` and waits for
    /// `commands`, which covers all those on `buffer` so far.
    void free_idle(const MemoryObject& buffer, ContextLock& lock, const Fence& commands) {
        const ContextState& context = *buffer.context;
        // Other threads may make more idle during the wait, which says nothing about the commands of those.
        const std::uint64_t now = count_;
        most_idle_ = SIZE_MAX;
        const Quirks& quirks = context.device().quirks;
        if (quirks.crashes_freeing_older_sub_buffer || quirks.sub_buffers_slow_commands) {
            lock.unlock();
            ignore_exceptions([&] { commands.wait(context, std::chrono::milliseconds(100)); });
            lock.lock();
        }
        ignore_exceptions([&] {
            if (earlier_commands_.poll(context)) free_those_idle_by(buffer, idle_before_);
            earlier_commands_ = commands;
            idle_before_ = now;
            if (earlier_commands_.poll(context)) free_those_idle_by(buffer, now);
            earlier_commands_.request_marks(context);  // For the next time.
        });
        // Each call also visits the sub-buffers in use. The more there are, the more must become idle before the next
        // call, or dropping many slices would take quadratic time.
        most_idle_ = size_at_next_sweep(idle_count_) + (all_.size() - idle_count_) / 8;
    }

    /// Whether releasing them all now would free them within that call, as far as the driver's counts tell.
    bool are_unheld() const noexcept {
        return all_.find_if([](const Ref<SubBuffer>& each) { return is_held(*each); }) == nullptr;
    }

private:
    static bool is_held(const SubBuffer& sub_buffer) noexcept {
        return InfoReader(sub_buffer.handle.get()).value<cl_uint>(CL_MEM_REFERENCE_COUNT) > 1;
    }

    void free_those_idle_by(const MemoryObject& buffer, std::uint64_t time) noexcept {
        const ContextState& context = *buffer.context;
        // A running call may be in the driver with the buffer right now.
        for (const RunningCall* call : context.data_order->running_calls) {
            for (const TableAccess& each : call->accesses) {
                if (each.use != nullptr && each.use->memory->activity.get() == buffer.activity.get()) return;
            }
        }
        const bool minds_overlap = context.device().quirks.crashes_freeing_older_sub_buffer;
        for (std::size_t i = all_.size(); i-- > 0;) {
            const SubBuffer& each = *all_[i];
            if (each.users != 0 || each.became_idle > time || (minds_overlap && has_newer_overlap(each)) ||
                is_held(each))
                continue;
            by_range_.erase({each.origin, each.size});
            all_[i] = {};
            --idle_count_;
        }
        all_.erase_if([](const Ref<SubBuffer>& each) { return !each; });
    }

    bool has_newer_overlap(const SubBuffer& own) const noexcept {
        for (auto at = by_range_.lower_bound({own.origin + own.size, 0}); at != by_range_.begin();) {
            const SubBuffer& other = *(--at)->second;
            if (other.origin + longest_ <= own.origin) break;
            if (other.made > own.made && other.origin + other.size > own.origin) return true;
        }
        return false;
    }

    Handle<cl_mem> parent_;     // Intel's CPU runtime and PoCL 7 need it to outlive its sub-buffers.
    List<Ref<SubBuffer>> all_;  // The oldest first.
    std::map<std::pair<std::size_t, std::size_t>, SubBuffer*> by_range_;
    std::size_t longest_ = 0, idle_count_ = 0, most_idle_ = size_at_next_sweep(0);
    std::uint64_t count_ = 0;
    Fence earlier_commands_;  // Covers the commands of those that were idle by `idle_before_`.
    std::uint64_t idle_before_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
