#pragma once

#include <cstddef>

#include "clwrap/impl/memory/image_state.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

constexpr cl_map_flags flags_for(MapMode mode) noexcept {
    return mode == MapMode::read        ? CL_MAP_READ
           : mode == MapMode::overwrite ? CL_MAP_WRITE_INVALIDATE_REGION
                                        : CL_MAP_READ | CL_MAP_WRITE;
}

struct MappingState final : Counted, MappedMemory {
    static constexpr const char* kind = "Mapping";

    Placement placement;
    Ref<MemoryView> view;   // The buffer that is mapped,
    Ref<ImageState> image;  // or the image.
    MemoryUse use{};
    cl_mem memory = nullptr;
    std::size_t bytes = 0;
    std::size_t skipped = 0;  // The bytes that the driver has mapped before `address`.
    bool has_gaps = false;    // Between an image's rows or slices: padding, or pixels that were not mapped.

    ~MappingState() {
        if (ContextState::is_in_forked_child()) return;
        const auto unmapped = [&] { return ignore_exceptions([&] { unmap(); }); };
        if (!unmapped()) unmapped();  // What the host wrote is at stake, so a failure gets a second try.
        note_mapped(false);
    }

    /// Maps `bytes` of `use` through `call(step, code)`, which returns the address.
    void map(const Placement& order, MapMode mode, FunctionRef<void*(const Step&, cl_int&)> call) {
        ContextState& context = *use.memory->context;
        use.reads = mode != MapMode::overwrite;
        use.writes = mode != MapMode::read;
        placement.on = {&context, queue_for(context, order)};
        submit(*placement.on.queue, order, {"map", Operation::Kind::map, {&use, 1}, bytes}, [&](Steps& steps) {
            note_mapped(true);  // Within the operation, so that no other thread's command comes between the two.
            return steps.add([&](const Step& step) {
                cl_int code = CL_SUCCESS;
                void* const mapped = call(step, code);
                if (code == CL_SUCCESS) address = mapped;
                return code;
            });
        });
    }

    /// map() for a buffer, from its byte `first` on.
    void map_bytes_of(MemoryView& buffer, std::size_t first, const Placement& order, MapMode mode) {
        map(order, mode, [&](const Step& step, cl_int& code) {
            const BufferPosition start = buffer.start();
            memory = start.buffer;
            return driver().EnqueueMapBuffer(step.queue, memory, step.blocking, flags_for(mode), start.offset + first,
                                             bytes, step.wait_count, step.waits, step.event, &code);
        });
    }

    void unmap() {
        if (address == nullptr) return;
        ContextState& context = *placement.on.context;
        const Event event = submit(placement, {"unmap", Operation::Kind::unmap, {&use, 1}, bytes}, [&](Steps& steps) {
            return steps.enqueue(driver().EnqueueUnmapMemObject, memory, static_cast<char*>(address) - skipped);
        });
        const EventState& done = Internals::state(event);
        address = nullptr;
        bytes = 0;
        note_mapped(false);
        if (done.blocker || context.must_not_wait()) return;
        // Waited for, so that other queues see what the host wrote.
        check(done.wait(), "unmapping");
        done.note_seen();
    }

private:
    /// Has commands on these bytes refused while the host may write them; see refuse_if_mapped().
    void note_mapped(bool mapped) {
        if (mapped == is_noted_ || is_empty(use.region)) return;
        const ContextLock lock = use.memory->context->lock();
        List<MemoryRegion>& regions = use.memory->activity->mapped_for_writing;
        const auto is_this = [&](const MemoryRegion& each) { return is_same_region(each, use.region); };
        if (use.writes && mapped) regions.push_back(use.region);
        if (use.writes && !mapped) regions.erase(regions.find_if(is_this));
        if (use.writes && mapped) use.memory->context->data_order->access_of(use).table->forbid_repeats();
        if (view) view->allocation->mappings += mapped ? 1 : -1;
        is_noted_ = mapped;
    }

    bool is_noted_ = false;
};

CLWRAP_API const MappedMemory& mapped_memory(const MappingState& mapping) noexcept { return mapping; }

CLWRAP_API std::size_t mapped_bytes(const MappingState& mapping) {
    if (mapping.has_gaps && mapping.bytes != 0) {
        throw_argument_error(CL_INVALID_OPERATION, {"this mapping of an image has gaps between its rows, and is no "
                                                    "range; use mapping(x, y, z), or data() with the pitches"});
    }
    return mapping.bytes;
}

CLWRAP_API void end_mapping(MappingState& mapping) { mapping.unmap(); }

CLWRAP_API Ref<MappingState> map_buffer(MemoryView& view, std::size_t alignment, MapMode mode,
                                        const Placement& placement) {
    if (!view.is_aligned_to(alignment)) {
        throw_argument_error(CL_INVALID_VALUE,
                             {"this view cannot be mapped, because its elements need an alignment of ", alignment,
                              " bytes, which its start lacks; read() and write() need none"});
    }
    Ref<MappingState> mapping = new MappingState;
    mapping->view = &view;
    mapping->use = view.use(0, view.bytes, true, true);
    mapping->bytes = view.bytes;
    mapping->map_bytes_of(view, 0, placement, mode);
    return mapping;
}

}  // namespace detail

CLWRAP_IMPL_END
