#pragma once

#include <string_view>
#include <type_traits>
#include <utility>

#include "clwrap/block.hpp"
#include "clwrap/context.hpp"
#include "clwrap/detail/memory_calls.hpp"
#include "clwrap/transfer.hpp"
#include "clwrap/values.hpp"

CLWRAP_NAMESPACE_BEGIN

/// What a Buffer and an Image of `T` inherit. `Object` is that class.
template <class Object, class T, class State>
class BufferOrImage : public detail::Shared<State>, public InfoQueries<Object> {
public:
    /// The type of an element or a pixel.
    using value_type = T;

    /// The OpenCL handle; null for a buffer without elements. Throws ArgumentError for a slice that the device cannot
    /// align; Queue::run_native() takes any.
    cl_mem native() const { return detail::expose(this->state()); }
    /// The context that it belongs to.
    Context context() const { return detail::owner_of(this->state()); }
    /// Names it for messages. Copies share the name, and so do slices that have none of their own. An image on a buffer
    /// names all of that buffer. Do it before other threads use the memory.
    void name(std::string_view text) const { detail::set_name(this->state(), text); }

    /// Copies the block `from` of `host` to the block `to` of this memory, which has the same size.
    void write_block(span<const T> host, const Block& from, const Block& to, const Order& order = {}) const {
        move_block<Direction::to_device>(host, from, to, order, true);
    }
    /// Copies pitched() host memory to the block `to`.
    template <class Range>
    void write_block(detail::Pitched<Range> host, const Block& to, const Order& order = {}) const {
        move_block<Direction::to_device>(host, to, order, true);
    }
    /// Starts a write_block(). `host` is treated as by write_async().
    template <class Range>
    Transfer write_block_async(Range&& host, const Block& from, const Block& to, const Order& order = {}) const {
        return Internals::make<Transfer>(
            move_block<Direction::to_device>(std::forward<Range>(host), from, to, order, false));
    }
    /// Starts a write_block() from pitched() host memory.
    template <class Range>
    Transfer write_block_async(detail::Pitched<Range> host, const Block& to, const Order& order = {}) const {
        return Internals::make<Transfer>(move_block<Direction::to_device>(host, to, order, false));
    }
    /// Copies the block `from` of this memory to the block `to` of `host`.
    void read_block(span<T> host, const Block& from, const Block& to, const Order& order = {}) const {
        move_block<Direction::to_host>(host, to, from, order, true);
    }
    /// Copies the block `from` to pitched() host memory.
    template <class Range>
    void read_block(detail::Pitched<Range> host, const Block& from, const Order& order = {}) const {
        move_block<Direction::to_host>(host, from, order, true);
    }
    /// Starts a read_block(). `host` is treated as by read_async().
    template <class Range>
    Transfer read_block_async(Range&& host, const Block& from, const Block& to, const Order& order = {}) const {
        return Internals::make<Transfer>(
            move_block<Direction::to_host>(std::forward<Range>(host), to, from, order, false));
    }
    /// Starts a read_block() to pitched() host memory.
    template <class Range>
    Transfer read_block_async(detail::Pitched<Range> host, const Block& from, const Order& order = {}) const {
        return Internals::make<Transfer>(move_block<Direction::to_host>(host, from, order, false));
    }
    /// Copies the block `from` to the block `to` of `target`. In a buffer the two may overlap; in an image that throws
    /// ArgumentError.
    Event copy_block_to(const Object& target, const Block& from, const Block& to, const Order& order = {}) const {
        return detail::copy_block(this->state(), from, Internals::state(target), to, sizeof(T), order);
    }

    /// @private Gives one short compile error for an argument that write_block() cannot take.
    template <class Other, class... Rest, detail::IfNoBlockOf<const T, Other> = 0>
    void write_block(Other&& /*host*/, const Rest&... /*rest*/) const {
        detail::check_host_range<const T, Other>();
    }
    /// @private Gives one short compile error for an argument that read_block() cannot take.
    template <class Other, class... Rest, detail::IfNoBlockOf<T, Other> = 0>
    void read_block(Other&& /*host*/, const Rest&... /*rest*/) const {
        detail::check_host_range<T, Other>();
    }
    /// @private Gives one short compile error for an argument that copy_block_to() cannot take.
    template <class Other, class... Rest, detail::IfNoneOf<Other, Object> = 0>
    Event copy_block_to(const Other& /*other*/, const Rest&... /*rest*/) const {
        return detail::refuse_copy<Other, Event>();
    }

protected:
    using Internals = detail::Internals;
    using Direction = detail::Direction;

    BufferOrImage() noexcept = default;
    explicit BufferOrImage(detail::Ref<State> state) noexcept : detail::Shared<State>(std::move(state)) {}

    // The type is checked where memory is made, so that a `Buffer<Incomplete>` can be a member.
    static constexpr std::size_t element_size() noexcept {
        static_assert(!std::is_const_v<T> || is_image,
                      "clwrap: a Buffer's elements cannot be const; use Access::read_only");
        detail::check_element<T>();
        return sizeof(T);
    }

private:
    friend class InfoQueries<Object>;
    static constexpr bool is_image = std::is_same_v<State, detail::ImageState>;
    static constexpr cl_uint first_query = CL_MEM_TYPE, last_query = is_image ? 0x111F : 0x110F;

    detail::InfoSource info_source() const { return detail::info_source_of(this->state()); }

    template <Direction direction, class Range>
    auto move_block(Range&& host, const Block& on_host, const Block& part, const Order& order, bool blocks) const {
        using Element = std::conditional_t<direction == Direction::to_device, const T, T>;
        const auto source = [&](bool take) {
            return detail::host_block<Element>(std::forward<Range>(host), on_host, take);
        };
        return detail::transfer_block(this->state(), direction, source, part, sizeof(T), order, blocks);
    }
    template <Direction direction, class Range>
    auto move_block(detail::Pitched<Range>& host, const Block& part, const Order& order, bool blocks) const {
        const auto source = [&](bool take) { return detail::host_block<direction>(host, take); };
        return detail::transfer_block(this->state(), direction, source, part, sizeof(T), order, blocks);
    }
};

CLWRAP_NAMESPACE_END
