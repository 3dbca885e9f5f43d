#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "clwrap/detail/argument.hpp"
#include "clwrap/image.hpp"
#include "clwrap/sampler.hpp"
#include "clwrap/svm.hpp"

CLWRAP_NAMESPACE_BEGIN

/// The argument for a `local T*`: room for `count` elements in each work-group.
template <class T>
detail::LocalArgument<T> local(std::size_t count) noexcept {
    return {count};
}

/// Marks a host range, or one value, that the kernel reads through a pointer. It is unchanged, and free again when the
/// launch returns. On a Buffer or an Image it says that this command only reads it, so that other readers may run at
/// the same time.
template <class Range>
auto in(Range&& range) {
    return detail::mark<detail::ArgumentKind::in>(std::forward<Range>(range));
}

/// Marks a host range, or one variable, that the kernel writes, all of it: an element that it skips has no defined
/// value afterwards. The launch returns when the range holds the results.
template <class Range>
auto out(Range&& range) {
    return detail::mark<detail::ArgumentKind::out>(std::forward<Range>(range));
}

/// Marks a host range, or one variable, that the kernel reads and writes. The launch returns when the range holds the
/// results.
template <class Range>
auto inout(Range&& range) {
    return detail::mark<detail::ArgumentKind::inout>(std::forward<Range>(range));
}

/// Marks a pointer into memory from an SvmAllocator. `reached` names one address in each other allocation that the
/// kernel gets to by following pointers.
template <class T>
detail::SvmArgument<std::remove_const_t<T>> svm(T* pointer, std::vector<const void*> reached = {}) {
    return {pointer, std::move(reached)};
}

/// Hands the bytes of `value` to the driver, unchecked and unconverted: for a pipe, or a handle of an extension.
template <class T>
detail::RawArgument<T> raw(const T& value) noexcept {
    static_assert(std::is_trivially_copyable_v<T>, "clwrap: raw() takes a trivially copyable value");
    return {value};
}
CLWRAP_NAMESPACE_END
