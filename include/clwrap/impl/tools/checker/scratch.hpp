#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>

#include "clwrap/impl/kernel/shape.hpp"
#include "clwrap/impl/memory/buffer_commands.hpp"
#include "clwrap/impl/tools/checker/kernels.hpp"
#include "clwrap/impl/tools/checker/watchdog.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The checker's own queue, kernels and buffers on one device.
///
/// It keeps the first failure of the driver, and does nothing after that until reset(), so that its user needs to check
/// only once.
class Scratch final : public Counted {
public:
    enum KernelName { prepare, inspect, list_edges, find_nan, look_around, fill_local, kernel_count };
    static constexpr std::size_t record_size = 1024;

    /// One argument of those kernels: a buffer, a number, the bytes of a vector, or a size of local memory.
    struct Value {
        Value(const cl_mem& memory) noexcept : size(sizeof(cl_mem)), bytes(&memory) {}
        Value(std::size_t count) noexcept : number(static_cast<cl_uint>(count)) {}
        Value(const std::string& vector) noexcept : size(vector.size()), bytes(vector.data()) {}
        Value(std::size_t local_bytes, std::nullptr_t) noexcept : size(local_bytes), bytes(nullptr) {}
        Value(const Value&) = delete;

        cl_uint number = 0;
        std::size_t size = sizeof number;
        const void* bytes = &number;
    };
    using Values = std::initializer_list<Value>;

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
        const char* const names[] = {"prepare", "inspect", "list_edges", "find_nan", "look_around", "fill_local"};
        for (std::size_t i = 0; i < kernel_count && ok(); ++i) {
            *kernels_[i].receiver() = driver().CreateKernel(program_.get(), names[i], &status_);
            if (ok())
                group_ = std::clamp<std::size_t>(
                    InfoReader(InfoSource(kernels_[i].get(), device.id)).value<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE),
                    1, group_);
        }
        record_ = allocate(record_size);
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
        buffers_.erase_if(
            [&](const Ref<Spare>& spare) { return !ok() || ++spare->idle_rounds > 8 || spare->parts.size() > 256; });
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
        Spare& made = *buffers_.push_back(new Spare);
        made.capacity = capacity;
        made.memory = allocate(capacity);
        return made.memory.get();
    }

    /// A part of one of those. It lives as long as its parent; see Quirks::crashes_freeing_older_sub_buffer.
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

    /// One end of a copy: a buffer from `offset` on, or all of an image of a known size.
    struct End {
        cl_mem memory = nullptr;
        std::size_t offset = 0;
        const Triple* image_size = nullptr;
    };

    void copy(const End& from, const End& to, std::size_t bytes) {
        const std::size_t corner[3] = {};
        if (!ok()) return;
        if (from.image_size != nullptr)
            return note(driver().EnqueueCopyImageToBuffer(queue(), from.memory, to.memory, corner, from.image_size->at,
                                                          to.offset, 0, nullptr, nullptr));
        if (to.image_size != nullptr)
            return note(driver().EnqueueCopyBufferToImage(queue(), from.memory, to.memory, from.offset, corner,
                                                          to.image_size->at, 0, nullptr, nullptr));
        note(driver().EnqueueCopyBuffer(queue(), from.memory, to.memory, from.offset, to.offset, bytes, 0, nullptr,
                                        nullptr));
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

    /// Runs one of the kernels on at least `items` work-items. `more` are further arguments.
    void run(KernelName name, std::size_t items, Values arguments, Values more = {}) {
        const std::size_t global = (items + group_ - 1) / group_ * group_;
        launch(name, {1, {{global, 1, 1}}, {}, {{group_, 1, 1}}, true}, arguments, more);
    }

    /// Leaves `value` in local memory, where on most devices the next kernel finds it unless it writes there first.
    void fill_local_memory(cl_uint value) {
        const auto bytes = static_cast<std::size_t>((std::min<std::uint64_t>)(device.local_memory / 2, 32768));
        run(fill_local, group_ * 16 * device.compute_units,
            {{bytes, nullptr}, bytes / sizeof value, std::size_t{value}});
    }

    /// The local size that the driver picks for a launch without one; zeros on failure.
    Triple drivers_group(const Range& range) {
        launch(look_around, {range.dimensions, range.global, {}, {}, false}, {record()}, {});
        cl_ulong found[4] = {};
        read(record(), 0, found, sizeof found);
        record_address_ = found[3];
        return {{static_cast<cl_uint>(found[0]), static_cast<cl_uint>(found[1]), static_cast<cl_uint>(found[2])}};
    }

    /// A small buffer that stays, for an AssertionRecord, and its address on the device; 0 on failure.
    cl_mem record() const noexcept { return record_.get(); }
    cl_ulong record_address() {
        if (record_address_ != 0) return record_address_;
        drivers_group({1, {{1, 1, 1}}, {}, {}, false});
        reset();
        return record_address_;
    }

private:
    Handle<cl_mem> allocate(std::size_t bytes) {
        if (!ok()) return {};
        return Handle<cl_mem>(driver().CreateBuffer(context.handle.get(), CL_MEM_READ_WRITE, bytes, nullptr, &status_));
    }

    void launch(KernelName name, const Range& range, Values arguments, Values more) {
        cl_kernel kernel = kernels_[name].get();
        for (cl_uint i = 0; i < arguments.size() + more.size() && ok(); ++i) {
            const Value& value = i < arguments.size() ? arguments.begin()[i] : more.begin()[i - arguments.size()];
            note(driver().SetKernelArg(kernel, i, value.size, value.bytes));
        }
        if (ok()) note(range.enqueue(queue(), kernel, 0, nullptr, nullptr));
    }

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
    Handle<cl_mem> record_;
    cl_ulong record_address_ = 0;
};

}  // namespace detail
CLWRAP_IMPL_END
