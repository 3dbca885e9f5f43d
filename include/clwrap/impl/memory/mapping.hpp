#pragma once

#include <cstddef>

#include "clwrap/impl/memory/buffer_commands.hpp"

CLWRAP_NAMESPACE_BEGIN

/// What the host will do with mapped memory.
enum class MapMode {
    read_write,  ///< Both.
    read,        ///< Only read, so nothing is copied back.
    overwrite,   ///< Write every element, so nothing is copied out first.
};

namespace detail {

constexpr cl_map_flags flags_for(MapMode mode) noexcept {
    return mode == MapMode::read        ? CL_MAP_READ
           : mode == MapMode::overwrite ? CL_MAP_WRITE_INVALIDATE_REGION
                                        : CL_MAP_READ | CL_MAP_WRITE;
}

struct MappingState final : Counted {
    static constexpr const char* kind = "Mapping";

    Placement placement;
    Ref<Counted> owner;          // Of `memory`.
    Ref<Allocation> allocation;  // If the memory is a buffer's.
    cl_mem memory = nullptr;
    void* address = nullptr;
    std::size_t bytes = 0;
    std::size_t row_pitch = 0, slice_pitch = 0;
    bool has_gaps = false;  // Between an image's rows or slices: padding, or pixels that were not mapped.

    ~MappingState() override {
        if (address == nullptr) return;
        const auto unmapped = [&] { return ignore_exceptions([&] { unmap(); }); };
        if (!unmapped() && address != nullptr)
            unmapped();  // What the host wrote is at stake, so a failure gets a second try.
    }

    /// Maps through `enqueue(command, code)`, which returns the address.
    template <class Enqueue>
    void map(ContextState& context, const Placement& order, Enqueue&& enqueue) {
        Command command(context, order, Command::Mode::blocking);
        placement.context = &context;
        placement.queue = &command.queue_state();
        if (bytes == 0) return;
        const cl_int code = with_room(context, [&] {
            cl_int mapped = CL_SUCCESS;
            address = enqueue(command, mapped);
            return command.step(mapped);
        });
        if (code != CL_SUCCESS) address = nullptr;
        if (address != nullptr && allocation) ++allocation->mappings;
        conclude(command, code, "map", bytes);
        context.after_wait();
    }

    void unmap() {
        if (address == nullptr) return;
        Ref<EventState> done;
        {
            Command command(*placement.context, placement, Command::Mode::tracked);
            conclude(command,
                     command.step(driver().EnqueueUnmapMemObject(command.queue(), memory, address, command.wait_count(),
                                                                 command.wait_list(), command.event())),
                     "unmap", bytes);
            done = command.event_state();
        }
        address = nullptr;
        bytes = 0;
        if (allocation) --allocation->mappings;
        // Waited for, so that other queues see what the host wrote.
        if (done->gates.empty() && !inside_driver_callback()) check(done->wait(), "unmapping");
    }
};

}  // namespace detail

/// A buffer's or an image's memory as a host range. It is unmapped when its last copy goes.
template <class T>
class Mapping : public detail::Shared<detail::MappingState> {
public:
    /// An empty object, to assign to later.
    Mapping() noexcept = default;
    /// The first element's address.
    T* data() const { return static_cast<T*>(state().address); }
    /// The number of elements. Throws ArgumentError for an image with gaps between its rows, which is no range.
    std::size_t size() const {
        if (state().has_gaps && state().bytes != 0) {
            detail::throw_argument_error(CL_INVALID_OPERATION, {"this mapping of an image has gaps between its rows, and is no "
                                                  "range; use mapping(x, y, z), or data() with the pitches"});
        }
        return state().bytes / sizeof(T);
    }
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
    std::size_t row_pitch() const { return state().row_pitch / sizeof(T); }
    /// Elements from one slice or layer of a mapped image to the next.
    std::size_t slice_pitch() const { return state().slice_pitch / sizeof(T); }
    /// Unmaps now, and throws Error if that fails. The range and its copies are then empty.
    void unmap() const { state().unmap(); }

private:
    friend struct detail::Internals;
    explicit Mapping(detail::Ref<detail::MappingState> state) noexcept : Shared(std::move(state)) {}
};

CLWRAP_NAMESPACE_END
