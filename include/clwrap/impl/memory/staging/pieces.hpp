#pragma once

#include <cstddef>

#include "clwrap/impl/memory/staging/pinned_ring.hpp"
#include "clwrap/impl/memory/staging/shared_copy.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Moves the bytes of one transfer through a ring of pinned memory. Its pieces are numbered from 0, and take the slots
/// in turn. The driver is called while the helpers copy, and not between two copies.
class StagedPieces {
public:
    /// For the bytes of `copy` from `first` on. `start_copy` offers a piece and its place in the ring to `shared`.
    StagedPieces(const HostCopy& copy, std::size_t first, Steps& steps, PinnedRing& ring, SharedCopy& shared,
                 FunctionRef<void(const HostCopy&, char*)> start_copy) noexcept
        : copy_(copy), steps_(steps), ring_(ring), shared_(shared), start_copy_(start_copy), next_byte_(first) {}

    /// Returns whether all has moved. Even after a failure, no command is pending on return.
    bool move(std::size_t smallest_piece) noexcept {
        const std::size_t quarter = (copy_.bytes() - next_byte_) / 4;
        const std::size_t wanted = quarter < smallest_piece ? smallest_piece : quarter;
        piece_size_ = wanted < ring_.largest_piece() ? wanted : ring_.largest_piece();
        copy_.to_device() ? write() : read();
        for (std::size_t i = 0; i < StagingLimits::slot_count; ++i) await(i);
        return code_ == CL_SUCCESS;
    }

private:
    struct Slot {
        HostCopy piece;
        char* place = nullptr;  // In the ring.
        Handle<cl_event> event;
    };

    Slot& slot(std::size_t i) noexcept { return under_way_[i % StagingLimits::slot_count]; }

    void write() noexcept {
        std::size_t i = 0;
        for (; await(i) && cut(i); ++i) {
            start_copy_(slot(i).piece, slot(i).place);
            if (i != 0) send(i - 1);
            shared_.finish();
        }
        if (code_ == CL_SUCCESS) send(i - 1);
    }

    void read() noexcept {
        std::size_t sent = 0;
        while (sent < StagingLimits::slot_count && cut(sent)) send(sent++);
        for (std::size_t i = 0; i < sent && await(i); ++i) {
            start_copy_(slot(i).piece, slot(i).place);
            if (i != 0 && cut(sent)) send(sent++);
            shared_.finish();
        }
    }

    /// Makes the next bytes piece `i`. Returns false if there are none, or after a failure.
    bool cut(std::size_t i) noexcept {
        if (next_byte_ == copy_.bytes() || code_ != CL_SUCCESS) return false;
        const HostCopy& piece = slot(i).piece = copy_.part(next_byte_, piece_size_);
        slot(i).place = ring_.next_place(piece.bytes());
        next_byte_ += piece.bytes();
        return true;
    }

    void send(std::size_t i) noexcept {
        code_ =
            slot(i).piece.packed_at(slot(i).place).enqueue({queue_, 0, nullptr, slot(i).event.receiver(), CL_FALSE});
        if (code_ == CL_SUCCESS) steps_.show_to_observers(slot(i).event.get());
        if (code_ == CL_SUCCESS) code_ = driver().Flush(queue_);
    }

    /// Waits until the bus has done with piece `i`. Returns false after any failure.
    bool await(std::size_t i) noexcept {
        const Handle<cl_event> event(slot(i).event.release());
        const cl_int waited = event ? wait_for(event.get(), false) : CL_SUCCESS;
        // A failed wait proves nothing, and its place is about to be used again.
        if (waited != CL_SUCCESS) driver().Finish(queue_);
        if (code_ == CL_SUCCESS) code_ = waited;
        return code_ == CL_SUCCESS;
    }

    const HostCopy& copy_;
    Steps& steps_;
    cl_command_queue queue_ = steps_.queue().handle.get();
    PinnedRing& ring_;
    SharedCopy& shared_;
    FunctionRef<void(const HostCopy&, char*)> start_copy_;
    std::size_t next_byte_, piece_size_ = 0;
    cl_int code_ = CL_SUCCESS;
    Slot under_way_[StagingLimits::slot_count];
};

}  // namespace detail
CLWRAP_IMPL_END
