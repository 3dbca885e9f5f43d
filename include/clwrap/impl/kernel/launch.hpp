#pragma once

#include <cstddef>
#include <type_traits>

#include "clwrap/impl/memory/block.hpp"
#include "clwrap/impl/runtime/queue.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

template <class Size>
std::size_t launch_size(Size size, const char* what) {
    return checked_size(size, CL_INVALID_GLOBAL_WORK_SIZE, "a launch's ", what);
}

template <class... Sizes>
Triple launch_sizes(std::size_t unused_axes, const char* what, Sizes... sizes) {
    return checked_sizes(unused_axes, CL_INVALID_GLOBAL_WORK_SIZE, "a launch's ", what, sizes...);
}

struct LaunchState {
    Triple size;  // In work-items, or in groups.
    Triple local{{1, 1, 1}};
    Triple offset{{0, 0, 0}};
    unsigned char dimensions = 1, local_dimensions = 0, offset_dimensions = 0;
    bool counts_groups = false;
    bool round_up = false;
    bool independent = false;
    bool only_size = true;  // Nothing else has been said.
    Order order{};
};

}  // namespace detail

/// The range of a launch, and where and when it runs. Sizes are any integers; a negative one throws ArgumentError.
class Launch {
public:
    /// 1 to 3 global sizes. With a size of 0 the launch checks its arguments and does nothing.
    template <class... Sizes, detail::IfSizes<Sizes...> = 0>
    Launch(Sizes... sizes) : state_{detail::launch_sizes(1, "size", sizes...)} {
        state_.dimensions = sizeof...(Sizes);
    }
    /// 1 to 3 numbers of work-groups. It needs local(), unless the kernel has a `reqd_work_group_size`.
    template <class... Sizes, detail::IfSizes<Sizes...> = 0>
    static Launch groups(Sizes... counts) {
        Launch launch(counts...);
        launch.refined().counts_groups = true;
        return launch;
    }

    /// The size of a work-group, in as many dimensions as the launch. Without it the kernel's `reqd_work_group_size`
    /// is used, or one is chosen.
    template <class... Sizes, detail::IfSizes<Sizes...> = 0>
    Launch& local(Sizes... sizes) {
        refined().local = detail::launch_sizes(1, "local size", sizes...);
        state_.local_dimensions = sizeof...(Sizes);
        return *this;
    }
    /// The first global id, in as many dimensions as the launch.
    template <class... Sizes, detail::IfSizes<Sizes...> = 0>
    Launch& offset(Sizes... firsts) {
        refined().offset = detail::launch_sizes(0, "offset", firsts...);
        state_.offset_dimensions = sizeof...(Sizes);
        return *this;
    }
    /// Rounds the global size up to whole work-groups. The kernel must ignore the ids that this adds.
    Launch& round_up() noexcept {
        refined().round_up = true;
        return *this;
    }
    /// Vouches that the kernel's results depend on nothing of the range but `get_global_id`, so that an awkward size
    /// may run as full groups and a tail.
    Launch& independent() noexcept {
        refined().independent = true;
        return *this;
    }
    /// Uses `queue` in place of the context's default one.
    Launch& on(const Queue& queue) {
        refined().order.on(queue);
        return *this;
    }
    /// Waits for these events, transfers, or ranges of either.
    template <class... Events>
    Launch& after(const Events&... events) {
        refined().order.after(events...);
        return *this;
    }
    /// Waits for the listed events.
    Launch& after(std::initializer_list<Event> events) { return after(span(events)); }

private:
    friend struct detail::Internals;
    const detail::LaunchState& state() const noexcept { return state_; }

    detail::LaunchState& refined() noexcept {
        state_.only_size = false;
        return state_;
    }

    detail::LaunchState state_;
};

CLWRAP_NAMESPACE_END
