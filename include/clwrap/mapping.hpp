#pragma once

#include <cstddef>
#include <utility>

#include "clwrap/detail/ref.hpp"
#include "clwrap/detail/states.hpp"

CLWRAP_NAMESPACE_BEGIN

/// What the host will do with mapped memory.
enum class MapMode {
    read_write,  ///< Both.
    read,        ///< Only read, so nothing is copied back.
    overwrite,   ///< Write every element, so nothing is copied out first.
};

namespace detail {

/// Where a mapping lies. A Mapping reads it directly, since a call for each element would be slow.
struct MappedMemory {
    void* address = nullptr;                     // Null once it is unmapped.
    std::size_t row_pitch = 0, slice_pitch = 0;  // In bytes.
};
const MappedMemory& mapped_memory(const MappingState& mapping) noexcept;

/// Throws if the mapping is no range.
std::size_t mapped_bytes(const MappingState& mapping);

void end_mapping(MappingState& mapping);

}  // namespace detail

/// A buffer's or an image's memory as a host range. It is unmapped when its last copy goes.
template <class T>
class Mapping : public detail::Shared<detail::MappingState> {
public:
    /// An empty object, to assign to later.
    Mapping() noexcept = default;
    /// The first element's address.
    T* data() const { return static_cast<T*>(memory().address); }
    /// The number of elements. Throws ArgumentError for an image with gaps between its rows, which is no range.
    std::size_t size() const { return detail::mapped_bytes(state()) / sizeof(T); }
    /// The start of the range.
    T* begin() const { return data(); }
    /// The end of the range.
    T* end() const { return data() + size(); }
    /// An element, unchecked.
    T& operator[](std::size_t index) const { return data()[index]; }
    /// A pixel of a mapped image, unchecked, counted from the corner of the mapped block.
    T& operator()(std::size_t x, std::size_t y = 0, std::size_t z = 0) const {
        return data()[x + y * row_pitch() + z * slice_pitch()];
    }
    /// Elements from one row of a mapped image to the next.
    std::size_t row_pitch() const { return memory().row_pitch / sizeof(T); }
    /// Elements from one slice or layer of a mapped image to the next.
    std::size_t slice_pitch() const { return memory().slice_pitch / sizeof(T); }
    /// Unmaps now, and throws Error if that fails. The range and its copies are then empty.
    void unmap() const { detail::end_mapping(state()); }

private:
    friend struct detail::Internals;
    explicit Mapping(detail::Ref<detail::MappingState> state) noexcept
        : Shared(std::move(state)), memory_(&detail::mapped_memory(*state_)) {}

    const detail::MappedMemory& memory() const {
        state();  // Refuses an empty object.
        return *memory_;
    }

    const detail::MappedMemory* memory_ = nullptr;  // Part of the state.
};

CLWRAP_NAMESPACE_END
