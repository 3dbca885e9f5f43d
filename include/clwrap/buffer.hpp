#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "clwrap/buffer_or_image.hpp"

CLWRAP_NAMESPACE_BEGIN

/// An array of `T` in device memory. Sizes and offsets count elements.
///
/// Commands go to the context's default queue unless their Order says otherwise. A range that does not fit throws
/// ArgumentError before anything changes. Reads and writes block; commands that return an Event do not.
template <class T>
class Buffer : public BufferOrImage<Buffer<T>, T, detail::MemoryView> {
public:
    /// An empty object, to assign to later.
    Buffer() noexcept = default;
    /// `count` uninitialised elements, which may be none.
    Buffer(const Context& context, std::size_t count, Access access = Access::read_write)
        : Buffer(context, count, detail::flags_of(access)) {}
    /// `count` copies of `value`.
    Buffer(const Context& context, std::size_t count, const T& value, Access access = Access::read_write)
        : Buffer(context, count, value, detail::flags_of(access)) {}
    /// @private Makes `{}` the value, where it would be an Access and leave the elements uninitialised.
    Buffer(const Context& context, std::size_t count, std::initializer_list<detail::NoElement> /*value*/)
        : Buffer(context, count, detail::blank<T>()) {}
    /// A copy of `host`.
    Buffer(const Context& context, span<const T> host, Access access = Access::read_write)
        : Buffer(context, host, detail::flags_of(access)) {}
    /// @private The compiler shows the next comment.
    template <class Range, detail::IfRangeOfOtherThan<T, Range> = 0>
    Buffer(const Context&, Range&&, Access = {}) = delete;  // The range has another type; convert it.
    /// A copy of the listed elements.
    Buffer(const Context& context, std::initializer_list<T> elements, Access access = Access::read_write)
        : Buffer(context, span<const T>(elements.begin(), elements.size()), access) {}
    /// `count` uninitialised elements, with further flags.
    template <int = 0>  // A template loses a tie, so a value in braces, such as `{0}`, is not taken for flags.
    Buffer(const Context& context, std::size_t count, MemoryFlags flags) {
        detail::throw_if(detail::make_buffer(Internals::state(context), count, element_size(), flags, this->state_));
    }
    /// `count` copies of `value`, with further flags.
    Buffer(const Context& context, std::size_t count, const T& value, MemoryFlags flags)
        : Buffer::BufferOrImage(detail::make_filled(Internals::state(context), &value, count, element_size(), flags)) {}
    /// A copy of `host`, with further flags. `CL_MEM_COPY_HOST_PTR` may be among them.
    Buffer(const Context& context, span<const T> host, MemoryFlags flags)
        : Buffer::BufferOrImage(
              detail::make_copy(Internals::state(context), host.data(), host.size(), element_size(), flags)) {}
    /// @private The compiler shows the next comment.
    template <class Range, detail::IfRangeOfOtherThan<T, Range> = 0>
    Buffer(const Context&, Range&&, MemoryFlags) = delete;  // The range has another type; convert it.
    /// A copy of the listed elements, with further flags.
    Buffer(const Context& context, std::initializer_list<T> elements, MemoryFlags flags)
        : Buffer(context, span<const T>(elements.begin(), elements.size()), flags) {}
    /// The constructor without throwing. A driver may put off allocating until the first use.
    static Result<Buffer> try_create(const Context& context, std::size_t count, Access access = Access::read_write) {
        return try_create(context, count, detail::flags_of(access));
    }
    /// try_create() with further flags.
    static Result<Buffer> try_create(const Context& context, std::size_t count, MemoryFlags flags) {
        return detail::attempt<Buffer, detail::MemoryView>([&](auto& view) {
            return detail::make_buffer(Internals::state(context), count, element_size(), flags, view);
        });
    }
    /// A buffer on `host` itself, which must outlive it. Touch `host` only while it is mapped, or after the last copy
    /// of the buffer has gone, which waits for the context's work. A container that is moved in is kept by the buffer
    /// instead. A discrete GPU may keep a copy all the same. Where none is kept, a launch refuses it for a pointer to
    /// vectors unless `host` is aligned to their size.
    template <class Range>
    static Buffer borrow(const Context& context, Range&& host, Access access = Access::read_write) {
        static_assert(!detail::is_range<Range> || !detail::is_temporary<Range> || detail::has_allocator<Range> ||
                          detail::is_std_array<Range>,
                      "clwrap: a Buffer cannot borrow a temporary view; name it, or pass span(view)");
        if constexpr (detail::check_host_range<T, Range>()) {
            return Buffer(detail::borrow_buffer(
                Internals::state(context), detail::keep_alive<T>(std::forward<Range>(host)), element_size(), access));
        } else {
            return {};
        }
    }
    /// Wraps `native`, and adds a reference.
    static Buffer retain(cl_mem native) { return Buffer(detail::wrap_buffer(native, false, element_size())); }
    /// Wraps `native`, and takes over the caller's reference.
    static Buffer adopt(cl_mem native) { return Buffer(detail::wrap_buffer(native, true, element_size())); }

    /// The number of elements.
    std::size_t size() const { return size_bytes() / sizeof(T); }
    /// The number of bytes.
    std::size_t size_bytes() const { return detail::byte_count(state()); }
    /// Whether there are no elements.
    bool empty() const { return size() == 0; }
    /// The elements before its first in the buffer that was allocated; 0 unless it is a slice.
    std::size_t offset() const { return detail::byte_offset(state()) / sizeof(T); }

    /// Copies `host` into the buffer from element `offset` on, and returns when `host` is free again.
    void write(span<const T> host, std::size_t offset = 0, const Order& order = {}) const {
        detail::transfer_elements(state(), Direction::to_device, host.data(), offset, host.size(), sizeof(T), order);
    }
    /// write() from element 0 on.
    void write(span<const T> host, const Order& order) const { write(host, 0, order); }
    /// Fills `host` from element `offset` on, and returns when it holds the data.
    void read(span<T> host, std::size_t offset = 0, const Order& order = {}) const {
        detail::transfer_elements(state(), Direction::to_host, host.data(), offset, host.size(), sizeof(T), order);
    }
    /// read() from element 0 on.
    void read(span<T> host, const Order& order) const { read(host, 0, order); }
    /// All elements.
    std::vector<T> to_vector(const Order& order = {}) const {
        if constexpr (std::is_same_v<T, bool>) {
            const std::vector<unsigned char> bytes = as<unsigned char>().to_vector(order);
            return {bytes.begin(), bytes.end()};
        } else {
            std::vector<T> host = detail::blanks<T>(size());
            read(host, order);
            return host;
        }
    }

    /// The element at `index`. It blocks, as read() does.
    T get(std::size_t index, const Order& order = {}) const {
        T value = detail::blank<T>();
        read({std::addressof(value), 1}, index, order);
        return value;
    }
    /// Sets the element at `index`. It blocks, as write() does.
    void set(std::size_t index, const T& value, const Order& order = {}) const {
        write(span<const T>(std::addressof(value), 1), index, order);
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
        return detail::fill(state(), &value, offset, count, sizeof(T), order);
    }
    /// Copies all elements into `target`, from its element `offset` on. Use slice() for a part of the source.
    Event copy_to(const Buffer& target, std::size_t offset = 0, const Order& order = {}) const {
        return detail::copy(state(), target.state(), offset, sizeof(T), order);
    }
    /// copy_to() from element 0 on.
    Event copy_to(const Buffer& target, const Order& order) const { return copy_to(target, 0, order); }

    /// `count` elements from `offset` on, in the same memory. As an argument, one that does not start at a multiple of
    /// Device::slice_alignment() bytes is copied on the device before the command, and back afterwards unless it is
    /// only read.
    Buffer slice(std::size_t offset, std::size_t count) const {
        return Buffer(detail::slice_of(state(), offset, count, sizeof(T)));
    }
    /// The same memory under another type. Throws ArgumentError unless it holds a whole number of `U`.
    template <class U>
    Buffer<U> as() const {
        detail::require_whole_elements(state(), sizeof(U));
        return Internals::make<Buffer<U>>(this->state_);
    }
    /// The same memory as bytes, which any global or constant pointer accepts.
    Buffer<std::byte> as_bytes() const { return as<std::byte>(); }

    /// The elements as a host range. Commands must not use them meanwhile, unless both sides only read.
    /// Throws ArgumentError for a view that starts where a `T` cannot be aligned.
    Mapping<T> map(MapMode mode = MapMode::read_write, const Order& order = {}) const {
        return Internals::make<Mapping<T>>(detail::map_buffer(state(), alignof(T), mode, order));
    }
    /// map() for reading and writing.
    Mapping<T> map(const Order& order) const { return map(MapMode::read_write, order); }

    /// Moves the memory, all of it for a slice, to the device of the order's queue ahead of its use there.
    Event migrate(const Order& order = {}) const { return detail::migrate(state(), 0, order); }
    /// Moves the memory to the host.
    Event migrate_to_host(const Order& order = {}) const {
        return detail::migrate(state(), CL_MIGRATE_MEM_OBJECT_HOST, order);
    }

    /// @private Gives one short compile error for an argument that write() cannot take.
    template <class Other, class... Rest, detail::IfNoRangeOf<const T, Other> = 0>
    void write(Other&& /*host*/, const Rest&... /*rest*/) const {
        detail::check_host_range<const T, Other>();
    }
    /// @private Gives one short compile error for an argument that read() cannot take.
    template <class Other, class... Rest, detail::IfNoRangeOf<T, Other> = 0>
    void read(Other&& /*host*/, const Rest&... /*rest*/) const {
        detail::check_host_range<T, Other>();
    }
    /// @private Gives one short compile error for an argument that copy_to() cannot take.
    template <class Other, class... Rest, detail::IfNoneOf<Other, Buffer> = 0>
    Event copy_to(const Other& /*other*/, const Rest&... /*rest*/) const {
        return detail::refuse_copy<Other, Event>();
    }

private:
    friend struct detail::Internals;
    using Buffer::BufferOrImage::element_size, Buffer::BufferOrImage::state;
    using Internals = detail::Internals;
    using Direction = detail::Direction;

    explicit Buffer(detail::Ref<detail::MemoryView> view) noexcept : Buffer::BufferOrImage(std::move(view)) {}

    template <class Element, class Range>
    Transfer start(Direction direction, Range&& host, std::size_t offset, const Order& order) const {
        if constexpr (detail::check_host_range<Element, Range>()) {
            const auto take = [&] { return detail::keep_alive<Element>(std::forward<Range>(host)); };
            return Internals::make<Transfer>(
                detail::start_transfer(state(), direction, take, offset, span<Element>(host).size(), sizeof(T), order));
        } else {
            return {};
        }
    }
};

/// Deduces the element type from a host range.
template <class Range, std::enable_if_t<detail::is_range<Range>, int> = 0>
Buffer(const Context&, Range&&, Access = Access::read_write) -> Buffer<std::remove_const_t<detail::ElementOf<Range>>>;
/// The same with further flags.
template <class Range, std::enable_if_t<detail::is_range<Range>, int> = 0>
Buffer(const Context&, Range&&, MemoryFlags) -> Buffer<std::remove_const_t<detail::ElementOf<Range>>>;

CLWRAP_NAMESPACE_END
