#pragma once

#include <cstddef>
#include <cstdint>

#include "clwrap/impl/memory/staging/pinned_ring.hpp"
#include "clwrap/impl/memory/staging/shared_copy.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Where the commands of a staged transfer go.
struct StagingRoute {
    cl_command_queue queue;
    FunctionRef<void(cl_event)> enqueued;  // Is told of each command, and does not throw.

    cl_int enqueue(const HostCopy& part, Handle<cl_event>& event, cl_bool blocking) const noexcept {
        const cl_int code = part.enqueue({queue, 0, nullptr, event.receiver(), blocking});
        if (code == CL_SUCCESS) enqueued(event.get());
        return code;
    }
};

/// Moves one part of `copy`, from byte `first` up to at most `end`, with the plain call, and waits for it.
/// Advances `first`.
inline cl_int move_unstaged(const HostCopy& copy, std::size_t& first, std::size_t end,
                            const StagingRoute& route) noexcept {
    const HostCopy part = copy.part(first, end - first);
    Handle<cl_event> event;
    const cl_int code = route.enqueue(part, event, CL_TRUE);
    if (code != CL_SUCCESS) return code;
    first += part.bytes();
    return wait_for(event.get(), false);
}

/// What one staged transfer needs while it runs: a ring of pinned memory, and a copy that other threads help with.
class Lane {
public:
    SharedCopy shared;

    bool is_open() const noexcept { return ring_.size() != 0; }

    /// Counts a transfer of `bytes` that the lane is given, and opens the lane or gives it a larger ring if that is
    /// due. After a failure it is as before.
    void prepare(ContextState& context, cl_command_queue idle_queue, std::size_t bytes,
                 const StagingLimits& limits) noexcept {
        limits_ = limits;
        const std::size_t size = limits.ring_after(moved_ += bytes);
        if (std::exchange(ring_asked_for_, size) != size)
            ignore_exceptions([&] { ring_.grow(context, idle_queue, size); });
    }

    /// Moves the bytes of `copy` from `first` on. Even after a failure, no command is pending on return.
    cl_int move(const HostCopy& copy, std::size_t first, const StagingRoute& route,
                FunctionRef<void()> call_helpers) noexcept {
        const std::size_t quarter = (copy.bytes() - first) / 4;
        const std::size_t wanted = quarter < limits_.smallest_piece ? limits_.smallest_piece : quarter;
        const std::size_t piece = wanted < ring_.largest_piece() ? wanted : ring_.largest_piece();
        Run run{*this, copy, route, call_helpers, first, piece, CL_SUCCESS, {}};
        if (copy.to_device()) {
            run.write();
        } else {
            run.read();
        }
        for (std::size_t i = 0; i < StagingLimits::slot_count; ++i) run.await(i);
        return run.code;
    }

private:
    /// One transfer. Its pieces are numbered from 0, and take the slots in turn. The driver is called while the helpers
    /// copy, and not between two copies.
    struct Run {
        Lane& lane;
        const HostCopy& copy;
        const StagingRoute& route;
        FunctionRef<void()> call_helpers;
        std::size_t next_byte, piece_size;
        cl_int code = CL_SUCCESS;
        struct Slot {
            HostCopy piece;
            char* place = nullptr;  // In the ring.
            Handle<cl_event> event;
        } under_way[StagingLimits::slot_count]{};

        Slot& slot(std::size_t i) noexcept { return under_way[i % StagingLimits::slot_count]; }

        void write() noexcept {
            std::size_t i = 0;
            for (; await(i) && cut(i); ++i) {
                start_copy(i);
                if (i != 0) send(i - 1);
                lane.shared.finish();
            }
            if (code == CL_SUCCESS) send(i - 1);
        }

        void read() noexcept {
            std::size_t sent = 0;
            while (sent < StagingLimits::slot_count && cut(sent)) send(sent++);
            for (std::size_t i = 0; i < sent && await(i); ++i) {
                start_copy(i);
                if (i != 0 && cut(sent)) send(sent++);
                lane.shared.finish();
            }
        }

        /// Makes the next bytes piece `i`. Returns false if there are none, or after a failure.
        bool cut(std::size_t i) noexcept {
            if (next_byte == copy.bytes() || code != CL_SUCCESS) return false;
            const HostCopy& piece = slot(i).piece = copy.part(next_byte, piece_size);
            slot(i).place = lane.ring_.next_place(piece.bytes());
            next_byte += piece.bytes();
            return true;
        }

        void start_copy(std::size_t i) noexcept {
            lane.shared.start(slot(i).piece, slot(i).place, lane.limits_.smallest_share);
            call_helpers();
        }

        void send(std::size_t i) noexcept {
            code = route.enqueue(slot(i).piece.packed_at(slot(i).place), slot(i).event, CL_FALSE);
            if (code == CL_SUCCESS) code = driver().Flush(route.queue);
        }

        /// Waits until the bus has done with piece `i`. Returns false after any failure.
        bool await(std::size_t i) noexcept {
            const Handle<cl_event> event(slot(i).event.release());
            const cl_int waited = event ? wait_for(event.get(), false) : CL_SUCCESS;
            // A failed wait proves nothing, and its place is about to be used again.
            if (waited != CL_SUCCESS) driver().Finish(route.queue);
            if (code == CL_SUCCESS) code = waited;
            return code == CL_SUCCESS;
        }
    };

    StagingLimits limits_;
    PinnedRing ring_;
    std::size_t ring_asked_for_ = 0;  // The size last asked for, so that one that failed is not tried again.
    std::uint64_t moved_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
