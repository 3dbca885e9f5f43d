#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "clwrap/detail/memory_calls.hpp"
#include "clwrap/impl/memory/context_memory.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

constexpr Access access_in(cl_mem_flags flags) noexcept {
    return (flags & CL_MEM_READ_ONLY) != 0    ? Access::read_only
           : (flags & CL_MEM_WRITE_ONLY) != 0 ? Access::write_only
                                              : Access::read_write;
}

struct MemoryView;

/// One buffer of the driver's, which views share.
struct Allocation final : Counted, MemoryObject {
    Handle<cl_mem> root;              // Null if there are no bytes.
    std::size_t margin = 0;           // What an observer has asked for at each end, and `bytes` includes.
    std::size_t capacity = 0;         // Of `root`, if clwrap has made it.
    Ref<IdleBuffers> pool;            // Where `root` goes afterwards.
    bool is_temporary = false;        // The user has not asked for the pool.
    const char* host = nullptr;       // The user's memory that it lives on.
    OwnedContainer container;         // Of `host`, if the user has handed it over.
    bool borrowed = false;            // `host` must be free of commands when this goes.
    bool root_is_sub_buffer = false;  // Its parent is out of reach; see Quirks::forgets_released_parent.
    std::atomic<int> mappings{0}, images{0};

    // The context's lock guards these.
    Ref<NativeRecord> record;       // Null until it has sub-buffers, or other code may have its handle.
    List<MemoryView*> views;        // Only those that were made while it had margins.
    Ref<QueueProgress> step_queue;  // Of the operation whose steps use it, if it was made for those.

    /// Lets other wrappers of `root` find this one's record. It is then never reused.
    void share() {
        const ContextLock lock = context->lock();
        if (!record) record = new NativeRecord(activity);
        if (root) context->memory->native_records.add(root.get(), *record);
    }

    /// A sub-buffer for `region` of the root, which must be given back. The caller holds the context's lock.
    SubBuffer* sub_buffer(const cl_buffer_region& region) {
        if (root_is_sub_buffer) {
            throw_argument_error(CL_INVALID_MEM_OBJECT,
                                 {"this slice can have no handle: it is part of a wrapped sub-buffer, whose parent '",
                                  context->device().name, "' has forgotten; wrap it before the parent is released"});
        }
        if (!record) record = new NativeRecord(activity);
        if (SubBuffer* const known = record->sub_buffers.take(region)) return known;
        if (context->device().quirks.sub_buffers_need_resident_parent && record->sub_buffers.is_new()) make_resident();
        return record->sub_buffers.add(root.get(), region);
    }

private:
    /// See Quirks::sub_buffers_need_resident_parent.
    void make_resident() {
        cl_int code = CL_SUCCESS;
        cl_command_queue queue = context->service_queue(code);
        const auto migrate = [&] {
            cl_mem whole = root.get();
            code = driver().EnqueueMigrateMemObjects(queue, 1, &whole, 0, 0, nullptr, nullptr);
            if (code == CL_SUCCESS) code = driver().Finish(queue);
        };
        if (queue != nullptr) migrate();
        // Not free_pools(), which waits for the user's commands.
        if (queue != nullptr && code != CL_SUCCESS && context->memory->clear_pools()) migrate();
        check(code, "moving a buffer to the device, to slice it");
    }
};

inline void destroy(Allocation* allocation) noexcept { allocation->context->code.destroy_allocation(allocation); }

/// A buffer of the driver's, and a byte in it.
struct BufferPosition {
    cl_mem buffer;
    std::size_t offset;
};

/// A range of an allocation: the state of a Buffer.
struct MemoryView final : Counted {
    static constexpr const char* kind = "Buffer";

    MemoryView(Allocation* whole, std::size_t first, std::size_t size)
        : allocation(whole), context(whole->context.get()), offset(first), bytes(size) {
        CLWRAP_ASSERT(first <= whole->bytes && size <= whole->bytes - first);
        if (first == 0 && size == whole->bytes && size != 0) handle = whole->root.get();
        if (!is_listed) return;
        const ContextLock lock = context->lock();
        whole->views.push_back(this);
        index_in_views = whole->views.size() - 1;
    }

    MemoryView(const MemoryView&) = delete;
    MemoryView& operator=(const MemoryView&) = delete;
    ~MemoryView() {
        if ((!is_listed && sub_buffer == nullptr) || context->is_in_forked_child()) return;
        ContextLock lock = context->lock();
        if (is_listed) {
            List<MemoryView*>& views = allocation->views;
            views[index_in_views] = views.back();
            views.back()->index_in_views = index_in_views;
            views.pop_back();
        }
        if (sub_buffer == nullptr) return;
        const Ref<NativeRecord> record = allocation->record;  // free_idle() may give up the lock.
        SubBuffers& sub_buffers = record->sub_buffers;
        sub_buffers.give_back(*sub_buffer);
        if (sub_buffers.has_too_many_idle() && !context->must_not_wait())
            ignore_exceptions([&] { sub_buffers.free_idle(*allocation, lock, commands_on(*allocation)); });
    }

    Ref<Allocation> allocation;
    ContextState* context;
    std::uint64_t serial = context->next_serial();
    std::size_t offset;  // In the root buffer, so past a margin.
    std::size_t bytes;
    std::atomic<cl_mem> handle{nullptr};             // What a kernel gets, once it is known.
    SubBuffer* sub_buffer = nullptr;                 // That clwrap has made for it.
    Handle<cl_mem> wrapped;                          // What the user has given instead.
    bool keeps_parent = false;                       // See expose().
    const bool is_listed = allocation->margin != 0;  // In Allocation::views.
    std::size_t index_in_views = 0;
    bool is_slice = false;
    std::string name;                         // Of a slice. Empty unless the user has given one.
    mutable RepeatedAccess last_launches[2];  // That only reads it, and that may write it.

    cl_mem root() const noexcept { return allocation->root.get(); }

    /// `count` bytes from the view's byte `first` on, as an operation uses them.
    MemoryUse use(std::size_t first, std::size_t count, bool reads, bool writes) const noexcept {
        return use({offset + first, count}, reads, writes);
    }

    /// `region` of the root, as an operation uses it through start().
    MemoryUse use(const MemoryRegion& region, bool reads, bool writes) const noexcept {
        const std::size_t lacking = missing_alignment(), before = lacking == 0 ? 0 : offset % lacking;
        return {allocation.get(),
                region,
                reads,
                writes,
                offset - before,
                is_reached_through_root() ? 0 : before + bytes,
                name};
    }

    /// Whether no sub-buffer is made for a transfer alone, since sub-buffers are a risk or a cost to the driver.
    bool is_reached_through_root() const noexcept {
        const Quirks& quirks = context->device().quirks;
        return quirks.sub_buffers_slow_commands || quirks.sub_buffers_need_resident_parent ||
               allocation->root_is_sub_buffer;
    }

    /// Where a transfer finds the first byte of a view that is not empty.
    ///
    /// The specification leaves it undefined to use a buffer and one of its sub-buffers at once, and a kernel may be at
    /// work on another slice. So a slice is reached through its own sub-buffer, or if it is not aligned, through the
    /// smallest that holds it.
    BufferPosition start() {
        if (cl_mem known = handle.load()) return {known, 0};
        if (is_reached_through_root()) return {root(), offset};
        if (missing_alignment() == 0) return {exact_handle(""), 0};
        const std::size_t before = offset % missing_alignment();
        const ContextLock lock = context->lock();
        if (sub_buffer == nullptr) sub_buffer = allocation->sub_buffer({offset - before, before + bytes});
        return {sub_buffer->handle.get(), before};
    }

    /// As start(), for a copy of a block or of an image.
    BufferPosition start_for_block_copy() {
        return context->device().quirks.fails_block_copy_of_sub_buffer ? BufferPosition{root(), offset} : start();
    }

    /// Whether the first byte's address is a multiple of `alignment`, which the driver's own memory is taken to start
    /// at.
    bool is_aligned_to(std::size_t alignment) const noexcept {
        return bytes == 0 || (address_of(allocation->host) + offset) % alignment == 0;
    }

    /// The alignment in bytes that the view lacks to be a sub-buffer on any device; 0 if it has one.
    std::size_t missing_alignment() const noexcept {
        if (offset == 0) return 0;
        std::size_t least = 0;
        for (std::size_t i = 0; i < context->devices.size(); ++i) {
            const std::size_t alignment = context->device(i).alignment;
            if (offset % alignment == 0) return 0;
            if (least == 0 || alignment < least) least = alignment;
        }
        return least;
    }

    /// Whether it can have no handle of its own that `device` takes, and so travels through a copy as an argument.
    bool needs_copy_for(const DeviceState& device) const noexcept {
        return bytes != 0 && !wrapped && (offset % device.alignment != 0 || (is_slice && !can_have_handle()));
    }

    bool can_have_handle() const noexcept {
        return handle.load() != nullptr || (missing_alignment() == 0 && !allocation->root_is_sub_buffer);
    }

    /// The handle of exactly this range; null if it is empty. `subject` starts the message if there can be none.
    cl_mem exact_handle(std::string_view subject) {
        if (bytes != 0 && handle.load() == nullptr) handle = own_sub_buffer(subject);
        return handle.load();
    }

    /// As exact_handle(), and of the right size too, which a pooled buffer need not be.
    cl_mem users_handle() {
        const char* const subject = "the buffer asked for its handle";
        return bytes != 0 && allocation->capacity > allocation->bytes ? own_sub_buffer(subject) : exact_handle(subject);
    }

    cl_mem own_sub_buffer(std::string_view subject) {
        if (const std::size_t alignment = missing_alignment()) {
            throw_argument_error(
                CL_MISALIGNED_SUB_BUFFER_OFFSET,
                {subject, " is a slice that starts at byte ", offset - allocation->margin,
                 ", but the device needs an alignment of ", alignment,
                 " bytes; use the whole buffer and an offset, or for another library Queue::run_native()"});
        }
        const ContextLock lock = context->lock();
        if (sub_buffer == nullptr) sub_buffer = allocation->sub_buffer({offset, bytes});
        return sub_buffer->handle.get();
    }

    /// Throws unless `count` elements from `first` on lie inside.
    void require_range(const char* operation, std::size_t first, std::size_t count, std::size_t element) const {
        const std::size_t size = bytes / element;
        if (first > size || count > size - first) {
            throw_argument_error(CL_INVALID_VALUE, {operation, " of ", count, " elements at offset ", first,
                                                    " goes past the end of a buffer of ", size, " elements"});
        }
    }
};

CLWRAP_API std::size_t byte_count(const MemoryView& view) noexcept { return view.bytes; }
CLWRAP_API std::size_t byte_offset(const MemoryView& view) noexcept { return view.offset - view.allocation->margin; }
CLWRAP_API Context owner_of(const MemoryView& view) { return Internals::make<Context>(view.allocation->context); }
CLWRAP_API void set_name(MemoryView& view, std::string_view text) {
    (view.is_slice ? view.name : view.allocation->name) = text;
}

CLWRAP_API void require_whole_elements(const MemoryView& view, std::size_t element) {
    if (view.bytes % element != 0)
        throw_argument_error(CL_INVALID_VALUE, {"a buffer of ", view.bytes,
                                                " bytes cannot be viewed as whole elements of ", element, " bytes"});
}

CLWRAP_API Ref<MemoryView> slice_of(const MemoryView& view, std::size_t offset, std::size_t count,
                                    std::size_t element) {
    view.require_range("a slice", offset, count, element);
    Ref<MemoryView> slice = new MemoryView(view.allocation.get(), view.offset + offset * element, count * element);
    slice->is_slice = true;
    slice->name = view.name;
    return slice;
}

}  // namespace detail
CLWRAP_COMMAND_END
