#pragma once

#include <type_traits>
#include <utility>

#include "clwrap/base/span.hpp"
#include "clwrap/runtime/event.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

struct TransferState final : Counted {
    static constexpr const char* kind = "Transfer";

    Ref<EventState> event;
    Ref<Counted> container;

    ~TransferState() override {
        if (!event) return;
        bool handed_over = false;
        quietly([&] {
            // Waiting for a user event here could be a deadlock, and with the data in hand there is no need to.
            if (!container || event->status() <= CL_COMPLETE || !event->context->must_not_block()) return;
            event->context->retire(container);
            handed_over = true;
        });
        if (!handed_over) event->wait_quietly();
    }
};

template <class T>
inline constexpr bool is_span = false;
template <class T>
inline constexpr bool is_span<span<T>> = true;

/// The elements of `host`. A temporary is first moved into `state`, where it stays put.
template <class T, class Range>
span<T> keep_alive(TransferState& state, Range&& host) {
    using Plain = std::remove_cv_t<std::remove_reference_t<Range>>;
    if constexpr (std::is_lvalue_reference_v<Range> || is_span<Plain>) {
        return host;
    } else {
        auto* const box = new Boxed<Plain>(std::forward<Range>(host));
        state.container = box;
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
