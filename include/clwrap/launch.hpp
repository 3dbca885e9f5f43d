#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "clwrap/detail/sizes.hpp"
#include "clwrap/queue.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

template <class Size>
std::size_t launch_size(Size size, const char* what) {
    return checked_size(size, CL_INVALID_GLOBAL_WORK_SIZE, "a launch's ", what);
}

template <class... Sizes>
Triple launch_sizes(std::size_t padding, const char* what, Sizes... sizes) {
    return checked_sizes(padding, CL_INVALID_GLOBAL_WORK_SIZE, "a launch's ", what, sizes...);
}

/// Which sizes a Launch has, and what they mean. It is eight bytes without padding, so two are compared in one step.
struct LaunchForm {
    std::uint8_t dimensions = 1, local_dimensions = 0, offset_dimensions = 0;
    bool counts_groups = false;
    bool round_up = false;
    bool independent = false;
    std::uint8_t unused[2] = {};
};

/// What a Launch says of its range.
struct LaunchGeometry : LaunchForm {
    Triple size;  // In work-items, or in groups.
    Triple local{{1, 1, 1}};
    Triple offset{{0, 0, 0}};
};

struct LaunchState {
    LaunchGeometry geometry;
    Order order{};
};

/// The number of elements of an array; -1 for any other type.
template <class T>
inline constexpr std::ptrdiff_t array_length = -1;
template <class T, std::size_t count>
inline constexpr std::ptrdiff_t array_length<T[count]> = count;
template <class T, std::size_t count>
inline constexpr std::ptrdiff_t array_length<std::array<T, count>> = count;

/// Whether `T` is an array or a span of sizes. A container or a string is none, since one that stands first in a launch
/// is more likely an argument whose size was forgotten.
template <class T, class = void>
inline constexpr bool is_size_array = false;
template <class T>
inline constexpr bool is_size_array<T, std::enable_if_t<is_size<std::remove_cv_t<ElementOf<const T>>>>> =
    !std::is_convertible_v<const T&, const char*> && (array_length<T> >= 0 || is_span<T>);

/// Puts `given` into `sizes`, as launch_sizes() would, and returns how many there are.
template <class Range>
std::uint8_t read_launch_sizes(const Range& given, std::size_t padding, const char* what, Triple& sizes) {
    static_assert(array_length<Range> != 0 && array_length<Range> <= 3, "clwrap: a launch has 1 to 3 dimensions");
    const std::size_t count = std::size(given);
    if (count < 1 || count > 3) {
        throw_argument_error(CL_INVALID_WORK_DIMENSION,
                             {"a launch has 1 to 3 dimensions, but its ", what, " has ", count});
    }
    Triple read{{padding, padding, padding}};
    for (std::size_t axis = 0; axis < count; ++axis) read.at[axis] = launch_size(given[axis], what);
    sizes = read;
    return static_cast<std::uint8_t>(count);
}

}  // namespace detail

/// The range of a launch, and where and when it runs. Sizes are any integers; a negative one throws ArgumentError.
class Launch {
public:
    /// 1 to 3 global sizes. With a size of 0 the launch checks its arguments and does nothing.
    template <class... Sizes, detail::IfSizes<Sizes...> = 0>
    Launch(Sizes... sizes) : state_{{{}, detail::launch_sizes(1, "size", sizes...)}} {
        state_.geometry.dimensions = sizeof...(Sizes);
    }
    /// The same from a C array, a `std::array`, or `span(sizes, dimensions)`, which local(), offset() and groups() take
    /// too. Throws ArgumentError unless it has 1 to 3 elements.
    template <class Range, std::enable_if_t<detail::is_size_array<Range>, int> = 0>
    Launch(const Range& sizes) : state_{} {
        state_.geometry.dimensions = detail::read_launch_sizes(sizes, 1, "size", state_.geometry.size);
    }
    /// 1 to 3 numbers of work-groups. It needs local(), unless the kernel has a `reqd_work_group_size`.
    template <class... Sizes, detail::IfSizes<Sizes...> = 0>
    static Launch groups(Sizes... counts) {
        Launch launch(counts...);
        launch.state_.geometry.counts_groups = true;
        return launch;
    }
    /// groups() from an array or a span.
    template <class Range, std::enable_if_t<detail::is_size_array<Range>, int> = 0>
    static Launch groups(const Range& counts) {
        Launch launch(counts);
        launch.state_.geometry.counts_groups = true;
        return launch;
    }

    /// The size of a work-group, in as many dimensions as the launch. Without it the kernel's `reqd_work_group_size`
    /// is used, or one is chosen.
    template <class... Sizes, detail::IfSizes<Sizes...> = 0>
    Launch& local(Sizes... sizes) {
        state_.geometry.local = detail::launch_sizes(1, "local size", sizes...);
        state_.geometry.local_dimensions = sizeof...(Sizes);
        return *this;
    }
    /// local() from an array or a span.
    template <class Range, std::enable_if_t<detail::is_size_array<Range>, int> = 0>
    Launch& local(const Range& sizes) {
        state_.geometry.local_dimensions = detail::read_launch_sizes(sizes, 1, "local size", state_.geometry.local);
        return *this;
    }
    /// The first global id, in as many dimensions as the launch.
    template <class... Sizes, detail::IfSizes<Sizes...> = 0>
    Launch& offset(Sizes... firsts) {
        state_.geometry.offset = detail::launch_sizes(0, "offset", firsts...);
        state_.geometry.offset_dimensions = sizeof...(Sizes);
        return *this;
    }
    /// offset() from an array or a span.
    template <class Range, std::enable_if_t<detail::is_size_array<Range>, int> = 0>
    Launch& offset(const Range& firsts) {
        state_.geometry.offset_dimensions = detail::read_launch_sizes(firsts, 0, "offset", state_.geometry.offset);
        return *this;
    }
    /// Rounds the global size up to whole work-groups. The kernel must ignore the ids that this adds.
    Launch& round_up() noexcept {
        state_.geometry.round_up = true;
        return *this;
    }
    /// Vouches that the kernel's results depend on nothing of the range but `get_global_id`, so that clwrap may choose
    /// its groups and split it even where the source does not show that.
    Launch& independent() noexcept {
        state_.geometry.independent = true;
        return *this;
    }
    /// Uses `queue` in place of the context's default one.
    Launch& on(const Queue& queue) {
        state_.order.on(queue);
        return *this;
    }
    /// Waits for these events, transfers, or ranges of either.
    template <class... Events>
    Launch& after(const Events&... events) {
        state_.order.after(events...);
        return *this;
    }
    /// Waits for the listed events.
    Launch& after(std::initializer_list<Event> events) { return after(span(events)); }

private:
    friend struct detail::Internals;
    const detail::LaunchState& state() const noexcept { return state_; }

    detail::LaunchState state_;
};
CLWRAP_NAMESPACE_END
