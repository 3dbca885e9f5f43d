#pragma once

#include <atomic>
#include <cstddef>
#include <cstring>
#include <mutex>
#include <thread>

#include "clwrap/impl/memory/context_memory.hpp"
#include "clwrap/impl/runtime/steps.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The sizes of staging. The pinned area has two pieces for each thread.
struct Staging {
    static constexpr std::size_t piece = std::size_t{2} << 20;
    static constexpr std::size_t most_threads = 8;
    static constexpr std::size_t smallest_transfer = std::size_t{16} << 20;
};

/// A blocking transfer in pieces. A driver copies pageable memory to pinned on one thread, which is what limits it;
/// here several threads copy, each into one of its two pieces while the other is on the bus.
class StagedTransfer {
public:
    /// Returns false, having done nothing, where staging would not help.
    static bool run(Steps& steps, cl_mem buffer, std::size_t offset, char* host, std::size_t bytes, bool writing,
                    cl_int& code) {
        ContextState& context = steps.context();
        if (bytes < Staging::smallest_transfer || !context.settings.staging || !steps.queue().device->is_discrete_gpu())
            return false;
        ContextMemory& memory = *context.memory;
        if (memory.host_allocations.find(host)) return false;
        std::unique_lock<std::mutex> lock(memory.staging.mutex, std::try_to_lock);
        if (!lock) return false;
        const cl_int problem = prepare(memory, context);
        if (problem != CL_SUCCESS) {
            lock.unlock();
            context.log.write(LogLevel::warning,
                              {"transfers are not staged, for lack of pinned memory: ", error_message(problem)});
        }
        if (problem != CL_SUCCESS || memory.staging.unavailable) return false;
        StagedTransfer transfer(steps, buffer, offset, host, bytes, writing);
        code = transfer.run_on_threads(memory.staging.area->first);
        return true;
    }

private:
    struct Slot {
        char* memory = nullptr;
        std::size_t start = 0, size = 0;
        EventRef event;
    };

    StagedTransfer(Steps& steps, cl_mem buffer, std::size_t offset, char* host, std::size_t bytes,
                   bool writing) noexcept
        : steps_(steps), buffer_(buffer), offset_(offset), host_(host), bytes_(bytes), writing_(writing) {}

    /// Makes the pinned area, the first time. Returns the driver's code if that has just failed.
    static cl_int prepare(ContextMemory& memory, ContextState& context) {
        if (memory.staging.area || memory.staging.unavailable) return CL_SUCCESS;
        memory.staging.area = new HostAllocation(context);
        const cl_int code = memory.staging.area->open_pinned(Staging::most_threads * 2 * Staging::piece);
        memory.staging.unavailable = code != CL_SUCCESS;
        if (memory.staging.unavailable) memory.staging.area = {};
        return code;
    }

    cl_int run_on_threads(char* pinned) {
        // Earlier commands end first: they may still use the host range, and the threads should not spin meanwhile.
        if (!steps_.queue().out_of_order) note(steps_.queue().finish());
        const std::size_t cores = std::thread::hardware_concurrency();
        std::thread helpers[Staging::most_threads - 1];
        for (std::size_t i = 1; i < Staging::most_threads && i < cores; ++i) {
            ignore_exceptions(
                [&] { helpers[i - 1] = std::thread([this, pinned, i] { work(pinned + i * 2 * Staging::piece); }); });
        }
        work(pinned);
        for (std::thread& helper : helpers) {
            if (helper.joinable()) helper.join();
        }
        if (code_ != CL_SUCCESS) steps_.queue().finish();
        return code_;
    }

    void work(char* memory) noexcept {
        Slot pair[2];
        pair[0].memory = memory;
        pair[1].memory = memory + Staging::piece;
        const bool finished = ignore_exceptions([&] {
            for (std::size_t turn = 0; code_ == CL_SUCCESS; turn ^= 1) {
                complete(pair[turn]);
                if (!start(pair[turn])) break;
            }
        });
        if (!finished) note(CL_OUT_OF_HOST_MEMORY);
        for (Slot& slot : pair) complete(slot);
    }

    bool start(Slot& slot) {
        slot.start = next_.fetch_add(Staging::piece);
        if (slot.start >= bytes_) return false;
        slot.size = bytes_ - slot.start < Staging::piece ? bytes_ - slot.start : Staging::piece;
        if (writing_) std::memcpy(slot.memory, host_ + slot.start, slot.size);
        const EventRef event = new NativeEvent;
        const std::lock_guard<std::mutex> lock(mutex_);
        const cl_int code =
            writing_ ? driver().EnqueueWriteBuffer(steps_.queue().handle.get(), buffer_, CL_FALSE, offset_ + slot.start,
                                                   slot.size, slot.memory, 0, nullptr, event->handle.receiver())
                     : driver().EnqueueReadBuffer(steps_.queue().handle.get(), buffer_, CL_FALSE, offset_ + slot.start,
                                                  slot.size, slot.memory, 0, nullptr, event->handle.receiver());
        if (!note(code)) return false;
        slot.event = event;
        steps_.note_event(event);
        return note(driver().Flush(steps_.queue().handle.get()));
    }

    void complete(Slot& slot) noexcept {
        if (!slot.event) return;
        if (note(wait_for(slot.event->handle.get(), false)) && !writing_)
            std::memcpy(host_ + slot.start, slot.memory, slot.size);
        slot.event = {};
    }

    bool note(cl_int code) noexcept {
        if (code != CL_SUCCESS) code_ = code;
        return code == CL_SUCCESS;
    }

    Steps& steps_;
    cl_mem buffer_;
    std::size_t offset_;
    char* host_;
    std::size_t bytes_;
    bool writing_;
    std::mutex mutex_;  // Keeps the first and last event in the order of the queue.
    std::atomic<std::size_t> next_{0};
    std::atomic<cl_int> code_{CL_SUCCESS};
};

}  // namespace detail
CLWRAP_IMPL_END
