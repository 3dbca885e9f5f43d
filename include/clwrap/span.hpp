#pragma once

#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

#include "clwrap/detail/pieces.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// False, but only once `T` is known: for the `static_assert` of an overload that exists to refuse a mistake.
template <class T>
inline constexpr bool never = false;

/// The element type of a host range, with its const.
template <class Range>
using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Range&>()))>;

template <class T, class = void>
inline constexpr bool is_range = false;
template <class T>
inline constexpr bool is_range<T, std::void_t<ElementOf<T>, decltype(std::size(std::declval<T&>()))>> = true;

namespace lookup {
using std::begin;
template <class T>
using Iterator = decltype(begin(std::declval<const T&>()));
}  // namespace lookup

template <class T, class = void>
inline constexpr bool is_iterable = false;
template <class T>
inline constexpr bool is_iterable<T, std::void_t<lookup::Iterator<T>>> = true;

template <class T, class = void>
inline constexpr bool has_strides = false;
template <class T>
inline constexpr bool has_strides<T, std::void_t<decltype(std::declval<T&>().outerStride())>> = true;

/// Whether `T` is clwrap's span or the standard's.
template <class T, class = void>
inline constexpr bool is_span = false;
template <class T>
inline constexpr bool is_span<T, std::void_t<typename T::element_type, decltype(T::extent)>> = true;

/// The number of elements. A block of an Eigen matrix has data() and size() too, but may have gaps.
template <class Range>
std::size_t contiguous_size(Range& range) {
    if constexpr (has_strides<Range>) {
        if ((range.innerSize() > 1 && range.innerStride() != 1) ||
            (range.outerSize() > 1 && range.outerStride() != range.innerSize())) {
            throw_argument_error(CL_INVALID_VALUE,
                                 {"this matrix view is not contiguous; pass the whole matrix and a Block"});
        }
    }
    return static_cast<std::size_t>(std::size(range));
}

}  // namespace detail

/// A host range that does not own its elements. Anything with `std::data` and `std::size` converts to it.
template <class T>
class span {
public:
    /// An empty range.
    CLWRAP_DETAIL_INLINE constexpr span() noexcept = default;
    /// `count` elements from `first` on.
    CLWRAP_DETAIL_INLINE constexpr span(T* first, std::size_t count) noexcept : data_(first), size_(count) {}
    /// The elements of `range`. Throws ArgumentError for a matrix view with gaps.
    template <class Range,
              std::enable_if_t<
                  detail::is_range<Range> && std::is_convertible_v<detail::ElementOf<Range> (*)[], T (*)[]>, int> = 0>
    span(Range&& range) : data_(std::data(range)), size_(detail::contiguous_size(range)) {}

    /// The first element's address.
    CLWRAP_DETAIL_INLINE constexpr T* data() const noexcept { return data_; }
    /// The number of elements.
    CLWRAP_DETAIL_INLINE constexpr std::size_t size() const noexcept { return size_; }
    /// Whether there are no elements.
    CLWRAP_DETAIL_INLINE constexpr bool empty() const noexcept { return size_ == 0; }
    /// The start of the range.
    CLWRAP_DETAIL_INLINE constexpr T* begin() const noexcept { return data_; }
    /// The end of the range.
    CLWRAP_DETAIL_INLINE constexpr T* end() const noexcept { return data_ + size_; }
    /// An element, unchecked.
    CLWRAP_DETAIL_INLINE constexpr T& operator[](std::size_t index) const noexcept { return data_[index]; }

private:
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

/// Deduces the element type from a host range.
template <class Range>
span(Range&&) -> span<detail::ElementOf<Range>>;

namespace detail {

template <class T>
inline constexpr bool is_span<span<T>> = true;

/// Whether a forwarded range dies with the expression, and takes its elements along.
template <class Range>
inline constexpr bool is_temporary = !std::is_lvalue_reference_v<Range> && !is_span<std::remove_cv_t<Range>>;

}  // namespace detail

/// A host range as bytes, which any global or constant pointer accepts: `in(as_bytes(floats))` for a `uchar*`.
template <class Range, std::enable_if_t<detail::is_range<Range>, int> = 0>
auto as_bytes(Range&& range) {
    static_assert(!detail::is_temporary<Range>,
                  "clwrap: as_bytes() would outlive a temporary container; give the container a name");
    using Byte = std::conditional_t<std::is_const_v<detail::ElementOf<Range>>, const std::byte, std::byte>;
    const span<detail::ElementOf<Range>> elements = range;
    return span<Byte>(reinterpret_cast<Byte*>(elements.data()), elements.size() * sizeof(*elements.data()));
}

CLWRAP_NAMESPACE_END
