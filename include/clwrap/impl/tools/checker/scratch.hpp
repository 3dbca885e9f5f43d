#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>

#include "clwrap/impl/kernel/shape.hpp"
#include "clwrap/impl/memory/buffer_commands.hpp"
#include "clwrap/impl/tools/checker/kernels.hpp"
#include "clwrap/impl/tools/checker/number_set.hpp"
#include "clwrap/impl/tools/checker/watchdog.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The checker's own queue, kernels and buffers on one device.
///
/// It keeps the first failure of the driver, and does nothing after that until reset(), so that its user needs to check
/// only once.
class Scratch {
public:
    enum KernelName { prepare, inspect, list_edges, find_nan, find_address, find_group, fill_local, kernel_count };

    /// One argument of those kernels: a buffer, a number, or the bytes of a vector.
    struct Value {
        Value(cl_mem memory) noexcept : size(sizeof(cl_mem)), buffer(memory) {}
        Value(std::size_t count) noexcept : size(sizeof(cl_uint)), number(static_cast<cl_uint>(count)) {}
        Value(const std::string& bytes) noexcept : size(bytes.size()), vector(bytes.data()) {}

        std::size_t size;
        cl_mem buffer = nullptr;
        std::optional<cl_uint> number;
        const char* vector = nullptr;
    };

    Scratch(ContextState& owner, std::size_t device_index, Watchdog& contexts_watchdog)
        : context(owner),
          watchdog(contexts_watchdog),
          device(owner.device(device_index)),
          vector_size(device.type == DeviceType::cpu ? 64 : 16) {
        *queue_.receiver() = driver().CreateCommandQueue(context.handle.get(), device.id, 0, &status_);
        const std::string text =
            join({"#define V uint", vector_size / 4, "\n#define AS_V as_uint", vector_size / 4,
                  "\n#define LANES (V)(0, 1, 2, 3",
                  vector_size == 16 ? ")" : ", 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)", checker_source});
        const char* first = text.c_str();
        if (ok())
            *program_.receiver() = driver().CreateProgramWithSource(context.handle.get(), 1, &first, nullptr, &status_);
        if (ok()) note(driver().BuildProgram(program_.get(), 1, &device.id, "-w", nullptr, nullptr));
        const char* const names[] = {"prepare",      "inspect",    "list_edges", "find_nan",
                                     "find_address", "find_group", "fill_local"};
        for (std::size_t i = 0; i < kernel_count && ok(); ++i) {
            *kernels_[i].receiver() = driver().CreateKernel(program_.get(), names[i], &status_);
            if (ok())
                group_ = std::clamp<std::size_t>(
                    InfoReader(InfoSource(kernels_[i].get(), device.id)).value<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE),
                    1, group_);
        }
        setup_status_ = status_;
    }

    ContextState& context;
    Watchdog& watchdog;
    const DeviceState& device;
    const std::size_t vector_size;  // The bytes that one work-item handles.

    cl_command_queue queue() const noexcept { return queue_.get(); }
    cl_int status() const noexcept { return status_; }
    bool ok() const noexcept { return status_ == CL_SUCCESS; }
    void note(cl_int code) noexcept {
        if (ok()) status_ = code;
    }

    /// Ends a rehearsal: forgets its failure, and keeps its buffers for the next, since new ones are slow at first use.
    void reset() noexcept {
        if (queue_) driver().Finish(queue());
        const auto is_stale = [](const Ref<Spare>& spare) {
            return ++spare->idle_rounds > 8 || spare->parts.size() > 256;
        };
        buffers_.erase_if(is_stale);
        if (!ok()) buffers_.clear();
        status_ = setup_status_;
    }

    /// Frees the buffers that the running rehearsal does not use. Returns whether there were any.
    bool free_idle() noexcept {
        const std::size_t before = buffers_.size();
        buffers_.erase_if([](const Ref<Spare>& spare) { return spare->idle_rounds != 0; });
        return buffers_.size() != before;
    }

    /// A buffer of at least `bytes`, until reset().
    cl_mem buffer(std::size_t bytes) {
        const std::size_t capacity = IdleBuffers::capacity_for(bytes);
        std::uint64_t used = capacity, kept = 0;
        for (const Ref<Spare>& spare : buffers_) {
            (spare->idle_rounds == 0 ? used : kept) += spare->capacity;
            if (spare->idle_rounds == 0 || spare->capacity != capacity) continue;
            spare->idle_rounds = 0;
            return spare->memory.get();
        }
        // Some drivers grant what they do not have, and the process dies when it is used.
        if (used > device.global_memory / 4 * 3) note(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        if (used + kept > device.global_memory / 4) free_idle();
        if (!ok()) return nullptr;
        const Ref<Spare> made = new Spare;
        made->capacity = capacity;
        *made->memory.receiver() =
            driver().CreateBuffer(context.handle.get(), CL_MEM_READ_WRITE, capacity, nullptr, &status_);
        buffers_.push_back(made);
        return made->memory.get();
    }

    /// A part of one of those. It lives as long as its parent; see Quirks::crashes_freeing_sub_buffer.
    cl_mem sub_buffer(cl_mem parent, const cl_buffer_region& region) {
        for (const Ref<Spare>& spare : buffers_) {
            if (spare->memory.get() != parent || !ok()) continue;
            for (const Part& part : spare->parts) {
                if (part.region.origin == region.origin && part.region.size == region.size) return part.handle.get();
            }
            spare->parts.push_back({region, Handle<cl_mem>(driver().CreateSubBuffer(
                                                parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status_))});
            return spare->parts.back().handle.get();
        }
        return nullptr;
    }

    void copy(cl_mem from, std::size_t offset, cl_mem to, std::size_t bytes, std::size_t to_offset = 0) {
        if (ok()) note(driver().EnqueueCopyBuffer(queue(), from, to, offset, to_offset, bytes, 0, nullptr, nullptr));
    }
    void copy_image(cl_mem image, const Triple& size, cl_mem to, std::size_t offset) {
        const std::size_t corner[3] = {};
        if (ok())
            note(driver().EnqueueCopyImageToBuffer(queue(), image, to, corner, size.at, offset, 0, nullptr, nullptr));
    }
    void fill(cl_mem memory, std::size_t offset, std::size_t bytes, cl_uchar value) {
        const cl_uint4 pattern{{value * 0x01010101U, value * 0x01010101U, value * 0x01010101U, value * 0x01010101U}};
        if (ok())
            note(driver().EnqueueFillBuffer(queue(), memory, &pattern,
                                            (offset | bytes) % sizeof pattern == 0 ? sizeof pattern : 1, offset, bytes,
                                            0, nullptr, nullptr));
    }
    void write(cl_mem memory, const std::string& bytes) {
        if (ok())
            note(driver().EnqueueWriteBuffer(queue(), memory, CL_TRUE, 0, bytes.size(), bytes.data(), 0, nullptr,
                                             nullptr));
    }
    void read(cl_mem memory, std::size_t offset, void* to, std::size_t bytes) {
        if (ok()) note(driver().EnqueueReadBuffer(queue(), memory, CL_TRUE, offset, bytes, to, 0, nullptr, nullptr));
    }

    /// Sets arguments of one of the kernels, from `first` on. A Value without any contents is local memory of its size.
    void set(KernelName name, cl_uint first, std::initializer_list<Value> values) {
        for (const Value& value : values) {
            const void* const bytes = value.number              ? static_cast<const void*>(&*value.number)
                                      : value.buffer != nullptr ? static_cast<const void*>(&value.buffer)
                                                                : value.vector;
            if (ok()) note(driver().SetKernelArg(kernels_[name].get(), first++, value.size, bytes));
        }
    }

    /// Runs it on at least `items` work-items.
    void run(KernelName name, std::size_t items) {
        const std::size_t global = (items + group_ - 1) / group_ * group_;
        if (ok())
            note(driver().EnqueueNDRangeKernel(queue(), kernels_[name].get(), 1, nullptr, &global, &group_, 0, nullptr,
                                               nullptr));
    }

    /// The local size that the driver picks for a launch without one; zeros on failure.
    Triple drivers_group(const Range& range) {
        cl_mem found = buffer(16);
        set(find_group, 0, {found});
        if (ok())
            note(Range{range.dimensions, range.global, {}, {}, false}.enqueue(queue(), kernels_[find_group].get(), 0,
                                                                              nullptr, nullptr));
        cl_uint sizes[3] = {};
        read(found, 0, sizes, sizeof sizes);
        return {{sizes[0], sizes[1], sizes[2]}};
    }

    /// The first NaN in `bytes` of `memory` from vector `start` on, where each element of `size` bytes has `numbers`;
    /// see real_numbers(). It is empty if there is none.
    ByteSet::Run first_nan(cl_mem memory, std::size_t start, std::size_t bytes, std::size_t size,
                           const List<cl_uint>& numbers) {
        if (numbers.empty() || bytes < size) return {};
        cl_mem table = buffer(numbers.size() * sizeof(cl_uint)), found = buffer(16);
        write(table, {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(cl_uint)});
        fill(found, 0, 16, 0xFF);
        cl_uint first[2] = {UINT32_MAX, UINT32_MAX};
        for (const std::size_t items : {bytes / size, std::size_t{1}}) {
            set(find_nan, 0,
                {memory, start, bytes / size, size, table, numbers.size() / 2, std::size_t{first[0]}, found});
            run(find_nan, items);
            read(found, 0, first, sizeof first);
            if (first[0] == UINT32_MAX) return {};
        }
        if (first[1] >= numbers.size() / 2) return {};
        const std::size_t offset = first[0] * size + numbers[std::size_t{2} * first[1]];
        return {offset, offset + numbers[std::size_t{2} * first[1] + 1]};
    }

    /// The same for bytes of the host.
    bool has_nan(const std::string& bytes, const List<cl_uint>& numbers) {
        if (numbers.empty()) return false;
        cl_mem copy = buffer(bytes.size());
        write(copy, bytes);
        return first_nan(copy, 0, bytes.size(), bytes.size(), numbers).end != 0;
    }

    /// Leaves `value` in local memory, where on most devices the next kernel finds it unless it writes there first.
    void fill_local_memory(cl_uint value) {
        Value memory(cl_mem{});
        memory.size = static_cast<std::size_t>((std::min<std::uint64_t>)(device.local_memory / 2, 32768));
        set(fill_local, 0, {memory, memory.size / sizeof value, std::size_t{value}});
        run(fill_local, group_ * 16 * device.compute_units);
    }

private:
    struct Part {
        cl_buffer_region region;
        Handle<cl_mem> handle;
    };
    struct Spare final : Counted {
        Handle<cl_mem> memory;
        // A List destroys its last element first, as Quirks::crashes_freeing_older_sub_buffer demands.
        List<Part> parts;
        std::size_t capacity = 0;
        int idle_rounds = 0;  // 0 while it is in use.
    };

    cl_int status_ = CL_SUCCESS, setup_status_ = CL_SUCCESS;
    Handle<cl_command_queue> queue_;
    Handle<cl_program> program_;
    Handle<cl_kernel> kernels_[kernel_count];
    std::size_t group_ = 256;
    List<Ref<Spare>> buffers_;
};

}  // namespace detail
CLWRAP_IMPL_END
