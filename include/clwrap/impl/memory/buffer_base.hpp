#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string_view>
#include <utility>

#include "clwrap/buffer.hpp"
#include "clwrap/impl/memory/buffer_commands.hpp"
#include "clwrap/impl/memory/mapping.hpp"
#include "clwrap/impl/memory/memory_flags.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

CLWRAP_API MemoryFlags BufferBase::flags_of(Access access) noexcept { return MemoryFlags(flags_for(access)); }

CLWRAP_API Failure BufferBase::try_make(const Context& context, std::size_t count, std::size_t element,
                                        MemoryFlags flags, Ref<MemoryView>& view) {
    keep_read_for_debugger();
    if (Failure refused = check_memory_flags(flags, false)) return refused;
    return allocate(Internals::state(context), {count, element, allocation_flags(flags)}, view);
}

CLWRAP_API Ref<MemoryView> BufferBase::make(const Context& context, std::size_t count, std::size_t element,
                                            MemoryFlags flags) {
    Ref<MemoryView> view;
    throw_if(try_make(context, count, element, flags, view));
    return view;
}

CLWRAP_API Ref<MemoryView> BufferBase::make_copy(const Context& context, const void* host, std::size_t count,
                                                 std::size_t element, MemoryFlags flags) {
    keep_read_for_debugger();
    throw_if(check_memory_flags(flags, true));
    return allocate_copy(Internals::state(context), host, count, element, allocation_flags(flags));
}

CLWRAP_API Ref<MemoryView> BufferBase::make_filled(const Context& context, std::size_t count, const void* value,
                                                   std::size_t element, MemoryFlags flags) {
    keep_read_for_debugger();
    throw_if(check_memory_flags(flags, false));
    return allocate_filled(Internals::state(context), value, count, element, allocation_flags(flags));
}

CLWRAP_API Ref<MemoryView> BufferBase::make_on_host(const Context& context, HostBytes host, std::size_t element,
                                                    Access access) {
    keep_read_for_debugger();
    return borrow_buffer(Internals::state(context), std::move(host), element, access);
}

CLWRAP_API Ref<MemoryView> BufferBase::wrap(cl_mem native, bool adopt, std::size_t element) {
    keep_read_for_debugger();
    return wrap_buffer(adopt ? adopted(native) : retained(native), element);
}

CLWRAP_API cl_mem BufferBase::expose() const { return expose_buffer(state()); }

CLWRAP_API void BufferBase::set_name(std::string_view text) const {
    (state().is_slice ? state().name : state().allocation->name) = text;
}

CLWRAP_API InfoSource BufferBase::info_source() const {
    state().allocation->share();  // The answer to a query can be its handle.
    return state().users_handle();
}

CLWRAP_API std::size_t BufferBase::byte_count() const { return state().bytes; }

CLWRAP_API std::size_t BufferBase::byte_offset() const { return state().offset - state().allocation->margin; }
CLWRAP_API Context BufferBase::owner() const { return Internals::make<Context>(state().allocation->context); }

CLWRAP_API void BufferBase::move(Direction direction, const void* host, std::size_t offset, std::size_t count,
                                 std::size_t element, const Order& order) const {
    state().require_range(direction == Direction::to_device ? "a write" : "a read", offset, count, element);
    transfer_range(state(), direction, host, offset * element, count * element, Internals::state(order));
}

CLWRAP_API Transfer BufferBase::start_move(Direction direction, FunctionRef<HostBytes()> take, std::size_t offset,
                                           std::size_t count, std::size_t element, const Order& order) const {
    state().require_range(direction == Direction::to_device ? "a write" : "a read", offset, count, element);
    check_placement(*state().context, Internals::state(order));
    HostBytes host = take();
    return start_transfer(*state().context, host, [&] {
        return transfer_range(state(), direction, host.first, offset * element, host.size, Internals::state(order),
                              Operation::Mode::tracked);
    });
}

inline Transfer transfer_buffer_block(MemoryView& view, Direction direction, HostBlockSource host, const Block& part,
                                      std::size_t element, const Order& order, Operation::Mode mode) {
    const BlockLayout& block = Internals::state(part);
    const bool writing = direction == Direction::to_device;
    const ByteBlock local = host_side(host(false), block, element, direction);
    require_inside(block, view, element);
    const HostCopy copy{direction, nullptr, ByteBlock(block, element, 0)};
    return transfer_block(
        {writing ? "block write" : "block read", copy, &view,
         view.use(copy.block.region_at(view.offset), !writing, writing), Internals::state(order), mode},
        local, host);
}

CLWRAP_API void BufferBase::move_block(Direction direction, HostBlockSource host, const Block& part,
                                       std::size_t element, const Order& order) const {
    static_cast<void>(transfer_buffer_block(state(), direction, host, part, element, order, Operation::Mode::blocking));
}

CLWRAP_API Transfer BufferBase::start_block(Direction direction, HostBlockSource host, const Block& part,
                                            std::size_t element, const Order& order) const {
    return transfer_buffer_block(state(), direction, host, part, element, order, Operation::Mode::tracked);
}

CLWRAP_API Event BufferBase::fill_elements(const void* value, std::size_t offset, std::size_t count,
                                           std::size_t element, const Order& order) const {
    state().require_range("a fill", offset, count, element);
    return as_event(fill(state(), offset * element, count * element, value, element, Internals::state(order)));
}

CLWRAP_API Event BufferBase::copy_elements(const BufferBase& target, std::size_t offset, std::size_t element,
                                           const Order& order) const {
    target.state().require_range("a copy", offset, state().bytes / element, element);
    return as_event(copy(state(), target.state(), offset * element, Internals::state(order)));
}

CLWRAP_API Event BufferBase::copy_part(const BufferBase& target, const Block& from, const Block& to,
                                       std::size_t element, const Order& order) const {
    return as_event(copy_block(state(), Internals::state(from), target.state(), Internals::state(to), element,
                               Internals::state(order)));
}

CLWRAP_API Event BufferBase::migrate_with(cl_mem_migration_flags flags, const Order& order) const {
    return as_event(migrate(state(), flags, Internals::state(order)));
}

CLWRAP_API Ref<MemoryView> BufferBase::view_part(std::size_t offset, std::size_t count, std::size_t element) const {
    state().require_range("a slice", offset, count, element);
    Ref<MemoryView> slice =
        new MemoryView(state().allocation.get(), state().offset + offset * element, count * element);
    slice->is_slice = true;
    slice->name = state().name;
    return slice;
}

CLWRAP_API Ref<MemoryView> BufferBase::view_as(std::size_t element) const {
    if (state().bytes % element != 0)
        throw_argument_error(CL_INVALID_VALUE, {"a buffer of ", state().bytes,
                                                " bytes cannot be viewed as elements of ", element, " bytes"});
    return state_;
}

CLWRAP_API Ref<MappingState> BufferBase::map_elements(std::size_t alignment, MapMode mode, const Order& order) const {
    MemoryView& view = state();
    if (!view.is_aligned_to(alignment)) {
        throw_argument_error(CL_INVALID_VALUE,
                             {"this view cannot be mapped, because its elements need an alignment of ", alignment,
                              " bytes, which its start lacks; read() and write() need none"});
    }
    Ref<MappingState> mapping = new MappingState;
    mapping->view = state_;
    mapping->use = view.use(0, view.bytes, true, true);
    mapping->bytes = view.bytes;
    mapping->map(Internals::state(order), mode, [&](const Step& step, cl_int& code) {
        const BufferPosition start = view.start();
        mapping->memory = start.buffer;
        return driver().EnqueueMapBuffer(step.queue, start.buffer, step.blocking, flags_for(mode), start.offset,
                                         view.bytes, step.wait_count, step.waits, step.event, &code);
    });
    return mapping;
}

CLWRAP_API const char* read_for_debugger(MemoryView* view, std::size_t first, std::size_t bytes, void* host) noexcept {
    static char reason[1024];
    const Failure failed = catch_errors([&] {
        Internals::make<Buffer<std::byte>>(Ref<MemoryView>(view)).read({static_cast<std::byte*>(host), bytes}, first);
        return Failure();
    });
    if (!failed) return nullptr;
    std::snprintf(reason, sizeof reason, "%s", failed->error().what());
    return reason;
}

}  // namespace detail

CLWRAP_IMPL_END
