#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A mutex that a thread takes and gives up with one instruction each, as long as no other thread wants it. A
/// `std::mutex` calls the C library for both, which would be a sixth of clwrap's work for a repeated launch. Threads
/// that have to wait sleep. It is not recursive, and a thread must keep it alive until its unlock() has returned.
class InlineMutex {
public:
    void lock() {
        State expected = State::free;
        if (!state_.compare_exchange_strong(expected, State::held, std::memory_order_acquire)) sleep_until_taken();
    }
    void unlock() noexcept {
        if (state_.exchange(State::free, std::memory_order_release) == State::wanted) wake_one();
    }

private:
    enum class State { free, held, wanted };  // `wanted` is held, and others may be asleep.

    CLWRAP_DETAIL_NOINLINE void sleep_until_taken() {
        std::unique_lock<std::mutex> lock(sleepers_);
        while (state_.exchange(State::wanted, std::memory_order_acquire) != State::free) freed_.wait(lock);
    }
    // With `sleepers_` held, no thread is between its test of the state and its sleep.
    CLWRAP_DETAIL_NOINLINE void wake_one() noexcept {
        const std::lock_guard<std::mutex> lock(sleepers_);
        freed_.notify_one();
    }

    std::atomic<State> state_{State::free};
    std::mutex sleepers_;
    std::condition_variable freed_;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
