#pragma once

#include <cstddef>
#include <utility>

#include "clwrap/detail/host_memory.hpp"
#include "clwrap/event.hpp"

CLWRAP_NAMESPACE_BEGIN

/// A read or write that is under way. Its last copy waits for it when it goes, so that the host memory is free again.
/// One that has taken over a temporary container does not wait if its event was asked for, as `after()` does.
class [[nodiscard]] Transfer : public detail::Shared<detail::TransferState> {
public:
    /// An empty object, to assign to later.
    Transfer() noexcept = default;
    /// Returns when the transfer has ended. Throws Error if it failed.
    void wait() const;
    /// The transfer's event.
    Event event() const;
    /// The transfer's event, so that `after(transfer)` works.
    operator Event() const { return event(); }
    /// The OpenCL handle of the event.
    cl_event native() const;

private:
    friend struct detail::Internals;
    explicit Transfer(detail::Ref<detail::TransferState> state) noexcept : Shared(std::move(state)) {}
};

/// Host memory of any element type whose rows start `row_bytes` apart, as the frames of cameras and codecs do. The
/// slices of a volume start `slice_bytes` apart, or with 0, right after one another. Images and blocks of buffers take
/// it.
template <class Range>
auto pitched(Range&& host, std::size_t row_bytes, std::size_t slice_bytes = 0) {
    static_assert(detail::is_range<Range>, "clwrap: pitched() takes a contiguous host range, or span(pointer, count)");
    if constexpr (detail::is_range<Range>) {
        return detail::Pitched<Range>{std::forward<Range>(host), row_bytes, slice_bytes};
    } else {
        return detail::Pitched<span<std::byte>>{{}, row_bytes, slice_bytes};  // It causes no further error.
    }
}

CLWRAP_NAMESPACE_END
