#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include "clwrap/impl/memory/block_commands.hpp"
#include "clwrap/impl/memory/mapping.hpp"
#include "clwrap/impl/memory/transfer.hpp"
#include "clwrap/impl/runtime/context.hpp"

CLWRAP_NAMESPACE_BEGIN

/// An array of `T` in device memory. Sizes and offsets count elements.
///
/// Commands go to the context's default queue unless their Order says otherwise. A range that does not fit throws
/// ArgumentError before anything changes. Reads and writes block; commands that return an Event do not.
template <class T>
class Buffer : public detail::Shared<detail::MemoryView> {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_const_v<T>,
                  "clwrap: a Buffer holds numbers, vectors or trivially copyable structs, without const");

public:
    /// The element type.
    using value_type = T;

    /// An empty object, to assign to later.
    Buffer() noexcept = default;
    /// `count` uninitialised elements, which may be none.
    Buffer(const Context& context, std::size_t count, Access access = Access::read_write)
        : Shared(detail::allocate(Internals::state(context), {count, sizeof(T), detail::flags_for(access)})) {}
    /// A copy of `host`.
    Buffer(const Context& context, span<const T> host, Access access = Access::read_write)
        : Shared(detail::allocate_copy(Internals::state(context), host.data(), host.size(), sizeof(T),
                                       detail::flags_for(access))) {}
    /// A copy of the listed elements.
    Buffer(const Context& context, std::initializer_list<T> elements, Access access = Access::read_write)
        : Buffer(context, span<const T>(elements.begin(), elements.size()), access) {}
    /// The constructor without throwing. A driver may put off allocating until the first use.
    static Result<Buffer> try_create(const Context& context, std::size_t count, Access access = Access::read_write) {
        return detail::attempt<Buffer, detail::MemoryView>([&](auto& view) {
            return detail::allocate(Internals::state(context), {count, sizeof(T), detail::flags_for(access)}, view);
        });
    }
    /// A buffer on `host` itself, which must outlive it. Touch `host` only while it is mapped, or after the last copy
    /// of the buffer has gone, which waits for the context's work. A discrete GPU may keep a copy all the same.
    /// Where none is kept, a launch refuses it for a pointer to vectors unless `host` is aligned to their size.
    template <class Range>
    static Buffer borrow(const Context& context, Range&& host, Access access = Access::read_write) {
        static_assert(std::is_lvalue_reference_v<Range> || detail::is_span<Range>,
                      "clwrap: a Buffer cannot borrow a temporary");
        const span<T> elements = host;
        Buffer buffer(detail::allocate(
            Internals::state(context),
            {elements.size(), sizeof(T), detail::flags_for(access) | CL_MEM_USE_HOST_PTR, elements.data()}));
        buffer.state().allocation->loan =
            access == Access::read_only ? detail::Allocation::Loan::read : detail::Allocation::Loan::written;
        return buffer;
    }
    /// Wraps `native`, and adds a reference.
    static Buffer retain(cl_mem native) { return Buffer(detail::wrap_buffer(detail::retained(native), sizeof(T))); }
    /// Wraps `native`, and takes over the caller's reference.
    static Buffer adopt(cl_mem native) { return Buffer(detail::wrap_buffer(detail::adopted(native), sizeof(T))); }
    /// The OpenCL handle; null without elements. Throws ArgumentError for a slice that the device cannot align.
    cl_mem native() const {
        state().allocation->exposed = true;
        return state().users_handle();
    }

    /// The number of elements.
    std::size_t size() const { return state().bytes / sizeof(T); }
    /// The number of bytes.
    std::size_t size_bytes() const { return state().bytes; }
    /// Whether there are no elements.
    bool empty() const { return size() == 0; }
    /// The context that it belongs to.
    Context context() const { return Internals::make<Context>(state().allocation->context); }
    /// Any `CL_MEM_...` value of native(); see Device::info().
    template <class Value>
    Value info(cl_mem_info what) const {
        return detail::query<Value>(state().users_handle(), what);
    }

    /// Copies `host` into the buffer from element `offset` on, and returns when `host` is free again.
    void write(span<const T> host, std::size_t offset = 0, const Order& order = {}) const {
        move(Direction::to_device, host, offset, order, true);
    }
    /// write() from element 0 on.
    void write(span<const T> host, const Order& order) const { write(host, 0, order); }
    /// Fills `host` from element `offset` on, and returns when it holds the data.
    void read(span<T> host, std::size_t offset = 0, const Order& order = {}) const {
        move(Direction::to_host, host, offset, order, true);
    }
    /// read() from element 0 on.
    void read(span<T> host, const Order& order) const { read(host, 0, order); }
    /// All elements.
    std::vector<T> to_vector(const Order& order = {}) const {
        std::vector<T> host(size());
        read(host, order);
        return host;
    }

    /// Starts a write(). The transfer takes over a temporary container; any other must outlive it, unchanged.
    template <class Range>
    Transfer write_async(Range&& host, std::size_t offset = 0, const Order& order = {}) const {
        return start<const T>(Direction::to_device, std::forward<Range>(host), offset, order);
    }
    /// write_async() from element 0 on.
    template <class Range>
    Transfer write_async(Range&& host, const Order& order) const {
        return write_async(std::forward<Range>(host), 0, order);
    }
    /// Starts a read(). `host` must outlive the transfer, and holds the data when that has ended.
    template <class Range>
    Transfer read_async(Range&& host, std::size_t offset = 0, const Order& order = {}) const {
        return start<T>(Direction::to_host, std::forward<Range>(host), offset, order);
    }
    /// read_async() from element 0 on.
    template <class Range>
    Transfer read_async(Range&& host, const Order& order) const {
        return read_async(std::forward<Range>(host), 0, order);
    }

    /// Sets every element to `value`, whatever its size.
    Event fill(const T& value, const Order& order = {}) const { return fill(value, 0, size(), order); }
    /// Sets `count` elements from `offset` on to `value`.
    Event fill(const T& value, std::size_t offset, std::size_t count, const Order& order = {}) const {
        state().require_range("a fill", offset, count, sizeof(T));
        return detail::fill(state(), offset * sizeof(T), count * sizeof(T), &value, sizeof(T), Internals::state(order));
    }
    /// Copies all elements into `target`, from its element `offset` on. Use slice() for a part of the source.
    Event copy_to(const Buffer& target, std::size_t offset = 0, const Order& order = {}) const {
        target.state().require_range("a copy", offset, size(), sizeof(T));
        return detail::copy(state(), target.state(), offset * sizeof(T), Internals::state(order));
    }
    /// copy_to() from element 0 on.
    Event copy_to(const Buffer& target, const Order& order) const { return copy_to(target, 0, order); }

    /// Copies the block `from` of `host` to the block `to` of the buffer, which has the same size.
    void write_block(span<const T> host, const Block& from, const Block& to, const Order& order = {}) const {
        detail::transfer_block(state(), Internals::state(to), Direction::to_device, host.data(), host.size(),
                               Internals::state(from), sizeof(T), Internals::state(order));
    }
    /// Copies the block `from` of the buffer to the block `to` of `host`.
    void read_block(span<T> host, const Block& from, const Block& to, const Order& order = {}) const {
        detail::transfer_block(state(), Internals::state(from), Direction::to_host, host.data(), host.size(),
                               Internals::state(to), sizeof(T), Internals::state(order));
    }
    /// Copies the block `from` of the buffer to the block `to` of `target`. The two may overlap.
    Event copy_block_to(const Buffer& target, const Block& from, const Block& to, const Order& order = {}) const {
        return detail::copy_block(state(), Internals::state(from), target.state(), Internals::state(to), sizeof(T),
                                  Internals::state(order));
    }

    /// `count` elements from `offset` on, in the same memory. Any offset does for transfers; a kernel argument must
    /// start at a multiple of Device::slice_alignment() bytes.
    Buffer slice(std::size_t offset, std::size_t count) const {
        state().require_range("a slice", offset, count, sizeof(T));
        return Buffer(
            new detail::MemoryView(state().allocation.get(), state().offset + offset * sizeof(T), count * sizeof(T)));
    }
    /// The same memory under another type. Throws ArgumentError unless it holds a whole number of `U`.
    template <class U>
    Buffer<U> as() const {
        if (size_bytes() % sizeof(U) != 0) {
            detail::throw_argument_error(CL_INVALID_VALUE, {"a buffer of ", size_bytes(), " bytes cannot be viewed as elements of ",
                                              sizeof(U), " bytes"});
        }
        return Internals::make<Buffer<U>>(state_);
    }
    /// The same memory as bytes, which any global or constant pointer accepts.
    Buffer<std::byte> as_bytes() const { return as<std::byte>(); }

    /// The elements as a host range. Kernels must not use the buffer meanwhile, unless both sides only read.
    /// Throws ArgumentError for a view that starts where a `T` cannot be aligned.
    Mapping<T> map(MapMode mode = MapMode::read_write, const Order& order = {}) const {
        const detail::MemoryView& view = state();
        if (!view.is_aligned_to(alignof(T))) {
            detail::throw_argument_error(CL_INVALID_VALUE,
                           {"this view cannot be mapped, because its elements need an alignment of ", alignof(T),
                            " bytes, which its start lacks; read() and write() need none"});
        }
        const detail::Ref<detail::MappingState> mapping = new detail::MappingState;
        mapping->allocation = view.allocation;
        mapping->memory = view.root();
        mapping->bytes = view.bytes;
        mapping->map(*view.context, Internals::state(order), [&](detail::Command& command, cl_int& code) {
            return detail::driver().EnqueueMapBuffer(command.queue(), view.root(), CL_TRUE, detail::flags_for(mode),
                                                     view.offset, view.bytes, 0, nullptr, command.event(), &code);
        });
        return Internals::make<Mapping<T>>(mapping);
    }
    /// map() for reading and writing.
    Mapping<T> map(const Order& order) const { return map(MapMode::read_write, order); }

    /// Moves the memory, all of it for a slice, to the device of the order's queue ahead of its use there.
    Event migrate(const Order& order = {}) const { return migrate_with(0, order); }
    /// Moves the memory to the host.
    Event migrate_to_host(const Order& order = {}) const { return migrate_with(CL_MIGRATE_MEM_OBJECT_HOST, order); }

private:
    friend struct detail::Internals;
    using Internals = detail::Internals;
    using Direction = detail::Direction;

    explicit Buffer(detail::Ref<detail::MemoryView> view) noexcept : Shared(std::move(view)) {}

    detail::Ref<detail::EventState> move(Direction direction, span<const T> host, std::size_t offset,
                                         const Order& order, bool blocking) const {
        state().require_range(direction == Direction::to_device ? "a write" : "a read", offset, host.size(), sizeof(T));
        return detail::transfer(state(), direction, host.data(), offset * sizeof(T), host.size() * sizeof(T),
                                Internals::state(order),
                                blocking ? detail::Command::Mode::blocking : detail::Command::Mode::tracked);
    }

    template <class Element, class Range>
    Transfer start(Direction direction, Range&& host, std::size_t offset, const Order& order) const {
        // Checked before a moved container is taken, so that a mistake leaves it with its owner.
        state().require_range(direction == Direction::to_device ? "a write" : "a read", offset,
                              span<Element>(host).size(), sizeof(T));
        if constexpr (!std::is_lvalue_reference_v<Range>)
            detail::check_placement(*state().context, Internals::state(order));
        const detail::Ref<detail::TransferState> transfer = new detail::TransferState;
        transfer->event =
            move(direction, detail::keep_alive<Element>(*transfer, std::forward<Range>(host)), offset, order, false);
        return Internals::make<Transfer>(transfer);
    }

    Event migrate_with(cl_mem_migration_flags flags, const Order& order) const {
        return detail::migrate(*state().context, state().root(), state().allocation->bytes, flags,
                               Internals::state(order));
    }
};

/// Deduces the element type from a host range.
template <class Range, std::enable_if_t<detail::is_range<Range>, int> = 0>
Buffer(const Context&, Range&&, Access = Access::read_write) -> Buffer<std::remove_const_t<detail::ElementOf<Range>>>;

CLWRAP_NAMESPACE_END
