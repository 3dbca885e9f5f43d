#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "clwrap/detail/function_ref.hpp"
#include "clwrap/detail/sizes.hpp"
#include "clwrap/span.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// A container of the user's that clwrap has taken over, without its type. Its elements stay where they are.
class OwnedContainer {
public:
    OwnedContainer() noexcept = default;
    template <class Container>
    explicit OwnedContainer(Container* container) noexcept
        : container_(container), destroy_([](void* erased) noexcept { delete static_cast<Container*>(erased); }) {}
    OwnedContainer(OwnedContainer&& other) noexcept { *this = std::move(other); }
    OwnedContainer& operator=(OwnedContainer&& other) noexcept {
        std::swap(container_, other.container_);
        std::swap(destroy_, other.destroy_);
        return *this;
    }
    ~OwnedContainer() {
        if (container_ != nullptr) destroy_(container_);
    }

    explicit operator bool() const noexcept { return container_ != nullptr; }
    /// The user's code that must stay loaded.
    auto destructor() const noexcept { return destroy_; }

private:
    void* container_ = nullptr;
    void (*destroy_)(void*) noexcept = nullptr;
};

/// A host range without its type.
struct HostBytes {
    const void* first = nullptr;
    std::size_t size = 0;
    OwnedContainer container{};  // If the range was a temporary.
    bool owns_elements = false;  // The container is no mere view of them.
};

template <class T, class = void>
inline constexpr bool has_allocator = false;
template <class T>
inline constexpr bool has_allocator<T, std::void_t<typename T::allocator_type>> = true;

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t count>
inline constexpr bool is_std_array<std::array<T, count>> = true;

template <class T>
HostBytes bytes_of(span<T> elements) noexcept {
    return {elements.data(), elements.size() * sizeof(T)};
}

/// The elements of `host`, as `T`. A temporary is first moved to where it stays put.
template <class T, class Range>
HostBytes keep_alive(Range&& host) {
    if constexpr (is_temporary<Range>) {
        using Container = std::remove_cv_t<Range>;
        auto* const kept = new Container(std::forward<Range>(host));
        OwnedContainer owner(kept);
        const span<T> elements = *kept;
        return {elements.data(), elements.size() * sizeof(T), std::move(owner),
                has_allocator<Container> || is_std_array<Container>};
    } else {
        return bytes_of(span<T>(host));
    }
}

/// What pitched() returns. `Range` is a reference, a span, or a container that was moved in.
template <class Range>
struct Pitched {
    Range range;
    std::size_t row_bytes, slice_bytes;
};

template <class T>
inline constexpr bool is_pitched = false;
template <class Range>
inline constexpr bool is_pitched<Pitched<Range>> = true;

/// Gives the one error that says why `Range` cannot stand for elements of `T`, and returns whether it can.
template <class T, class Range>
constexpr bool check_host_range() noexcept {
    constexpr bool suits = std::is_constructible_v<span<T>, Range&>;
    if constexpr (is_pitched<std::decay_t<Range>>) {
        static_assert(suits, "clwrap: pitched() memory needs a shape; use write_block() or read_block() with a Block");
    } else if constexpr (!suits && !is_range<Range>) {
        static_assert(suits, "clwrap: this takes a contiguous host range; for one element use get() or set(), and for "
                             "a pointer span(pointer, count)");
    } else if constexpr (!suits && std::is_constructible_v<span<const T>, Range&>) {
        static_assert(suits, "clwrap: the device may write to this host range, so it cannot be const");
    } else {
        static_assert(
            suits,
            "clwrap: the host range has another element type; convert it, or use as<T>(), as_bytes() or pitched()");
    }
    return suits;
}

/// Enables the overloads that turn a wrong host range into that one error, and not a list of candidates.
template <class T, class Range>
using IfNoRangeOf = std::enable_if_t<!std::is_convertible_v<Range, span<T>>, int>;

/// The same for constructors. Theirs are deleted, so that `std::is_constructible` still tells the truth.
template <class T, class Range>
using IfRangeOfOtherThan = std::enable_if_t<
    is_range<Range> && !std::is_convertible_v<Range, span<const T>> && !std::is_convertible_v<Range, std::size_t>, int>;
/// The same where pitched() memory will do too.
template <class T, class Range>
using IfNoBlockOf = std::enable_if_t<!is_pitched<std::decay_t<Range>>, IfNoRangeOf<T, Range>>;

/// Enables the overloads that refuse an `Other` for the far end of a copy on the device.
template <class Other, class... Ends>
using IfNoneOf = std::enable_if_t<!(std::is_convertible_v<const Other&, const Ends&> || ...), int>;

/// Gives their one error.
template <class Other, class Returned>
Returned refuse_copy() {
    static_assert(never<Other>,
                  "clwrap: both ends of this copy must be device memory of one element type; use as<T>() "
                  "for a Buffer's bytes, read() or write() for a host range, and image.copy_from(buffer)");
    return {};
}

enum class Direction { to_device, to_host };

/// The host's side of a rectangular transfer, without its type.
struct HostBlock {
    HostBytes bytes;
    // Of elements; if null, the pitches count, and the block starts at the first byte.
    const BlockLayout* block = nullptr;
    std::size_t row_bytes = 0, slice_bytes = 0;
};

/// Takes the host's side of a transfer. With `take` false it only looks, so that a mistake leaves a container with its
/// owner.
using HostBlockSource = FunctionRef<HostBlock(bool take)>;

template <class T, class Range>
HostBlock host_block(Range&& host, const BlockLayout& block, bool take) {
    if constexpr (check_host_range<T, Range>()) {
        return {take ? keep_alive<T>(std::forward<Range>(host)) : bytes_of(span<T>(host)), &block};
    } else {
        return {};
    }
}

template <Direction direction, class Range>
HostBlock host_block(Pitched<Range>& host, bool take) {
    using T = ElementOf<Range>;
    static_assert(direction == Direction::to_device || !std::is_const_v<T>,
                  "clwrap: the device may write to this host range, so it cannot be const");
    return {take ? keep_alive<T>(std::forward<Range>(host.range)) : bytes_of(span<T>(host.range)), nullptr,
            host.row_bytes, host.slice_bytes};
}

}  // namespace detail
CLWRAP_NAMESPACE_END
