#pragma once

#include <exception>
#include <type_traits>
#include <utility>

#include "clwrap/impl/base/span.hpp"
#include "clwrap/impl/runtime/user_event.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

struct TransferState final : Counted {
    static constexpr const char* kind = "Transfer";

    Ref<EventState> event;
    Ref<Counted> container;
    bool owns_elements = false;  // And not just a view of them.
    const int exceptions_at_start = std::uncaught_exceptions();

    ~TransferState() override {
        bool handed_over = false;
        if (event && !event->gates.empty()) ignore_exceptions([&] { handed_over = avoid_deadlock(); });
        if (event && !handed_over) event->wait_quietly();
    }

private:
    /// The user event that the transfer waits on may be this thread's to complete, later. Returns whether the data is
    /// safe without a wait.
    bool avoid_deadlock() const {
        if (owns_elements && event->status() > CL_COMPLETE) {
            event->context->retire(container);
            return true;
        }
        // An exception has skipped the code that would have completed it.
        for (const EventRef& gate : event->gates) {
            if (gate->made_here && std::uncaught_exceptions() > exceptions_at_start)
                settle_user_event(*event->context, *gate, CL_INVALID_EVENT);
        }
        return false;
    }
};

/// Whether `T` is clwrap's span or the standard's.
template <class T, class = void>
inline constexpr bool is_span = false;
template <class T>
inline constexpr bool is_span<span<T>> = true;
template <class T>
inline constexpr bool is_span<T, std::void_t<typename T::element_type, decltype(T::extent)>> = true;

template <class T, class = void>
inline constexpr bool has_allocator = false;
template <class T>
inline constexpr bool has_allocator<T, std::void_t<typename T::allocator_type>> = true;

/// The elements of `host`. A temporary is first moved into `state`, where it stays put.
template <class T, class Range>
span<T> keep_alive(TransferState& state, Range&& host) {
    using Plain = std::remove_cv_t<std::remove_reference_t<Range>>;
    if constexpr (std::is_lvalue_reference_v<Range> || is_span<Plain>) {
        return host;
    } else {
        auto* const box = new Boxed<Plain>(std::forward<Range>(host));
        state.container = box;
        state.owns_elements = has_allocator<Plain>;
        return box->value;
    }
}

}  // namespace detail

/// A read or write that is under way. Its last copy waits for it when it goes, so that the host memory is free again.
class [[nodiscard]] Transfer : public detail::Shared<detail::TransferState> {
public:
    /// An empty object, to assign to later.
    Transfer() noexcept = default;
    /// Returns when the transfer has ended. Throws Error if it failed.
    void wait() const { event().wait(); }
    /// The transfer's event.
    Event event() const { return detail::Internals::make<Event>(state().event); }
    /// The transfer's event, so that `after(transfer)` works.
    operator Event() const { return event(); }
    /// The OpenCL handle of the event.
    cl_event native() const { return state().event->native(); }

private:
    friend struct detail::Internals;
    explicit Transfer(detail::Ref<detail::TransferState> state) noexcept : Shared(std::move(state)) {}
};

CLWRAP_NAMESPACE_END
