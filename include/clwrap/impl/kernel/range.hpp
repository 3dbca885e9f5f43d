#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "clwrap/impl/kernel/kernel_state.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

[[noreturn]] CLWRAP_DETAIL_IMPL inline void refuse_uneven(const KernelState& kernel, const Range& range) {
    kernel.refuse_launch(CL_INVALID_WORK_GROUP_SIZE,
                         {"the global size ", range.global.text(range.dimensions),
                          " is not a multiple of the local size ", range.local.text(range.dimensions),
                          "; add round_up() and let the kernel ignore the extra ids, or leave the local size out"});
}

inline bool is_uneven(const Range& range) noexcept {
    bool uneven = false;
    for (cl_uint axis = 0; axis < range.dimensions; ++axis)
        uneven = uneven || range.global.at[axis] % range.local.at[axis] != 0;
    return uneven;
}

inline void choose_local_size(const KernelState& kernel, const QueueState& queue, const LaunchGeometry& launch,
                              Range& range) {
    const Triple& required = kernel.required_group;
    if (required.at[0] != 0) {
        if (range.has_local && !(range.local == required)) {
            kernel.refuse_launch(CL_INVALID_WORK_GROUP_SIZE,
                                 {"the local size is ", range.local.text(range.dimensions),
                                  ", but the kernel has reqd_work_group_size ", required.text(3)});
        }
        for (std::size_t axis = range.dimensions; axis < 3; ++axis) {
            if (required.at[axis] != 1)
                kernel.refuse_launch(CL_INVALID_WORK_GROUP_SIZE,
                                     {"the launch has ", range.dimensions,
                                      " dimensions, but the kernel has reqd_work_group_size ", required.text(3)});
        }
        range.local = required;
        range.has_local = true;
    }
    if (range.has_local) return;
    if (launch.counts_groups)
        kernel.refuse_launch(CL_INVALID_WORK_GROUP_SIZE, {"Launch::groups needs a local size; add local()"});
    const std::size_t most = (std::min)(kernel.limits[queue.device_index].most_chosen, std::size_t{256});
    if (!launch.round_up || most == 0) return;
    range.local = preferred_local_size(range.global, most, *queue.device);
    range.has_local = true;
}

inline void check_local_size(const KernelState& kernel, const QueueState& queue, const Range& range) {
    const DeviceState& device = *queue.device;
    if (range.local.has_zero())
        kernel.refuse_launch(CL_INVALID_WORK_GROUP_SIZE,
                             {"the local size ", range.local.text(range.dimensions), " has no work-items"});
    // Neither limit alone is true everywhere: NVIDIA reports 256 for a kernel and runs up to 1024, and AMD reports 256
    // for the device and enforces only the kernel's.
    const std::size_t most = (std::max)(device.max_group, kernel.limits[queue.device_index].max_group);
    if (range.local.product() > most) {
        kernel.refuse_launch(CL_INVALID_WORK_GROUP_SIZE,
                             {"the local size ", range.local.text(range.dimensions), " is above the limit of '",
                              device.name, "', which is ", most, " work-items; make it smaller, or leave it out"});
    }
    for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
        if (range.local.at[axis] <= device.max_items[axis]) continue;
        kernel.refuse_launch(CL_INVALID_WORK_ITEM_SIZE,
                             {"the local size is ", range.local.at[axis], " in dimension ", axis,
                              ", where the limit of '", device.name, "' is ", device.max_items[axis]});
    }
}

/// Works out and checks what the launch says beyond its size.
inline void refine_range(const KernelState& kernel, const QueueState& queue, const LaunchGeometry& launch,
                         Range& range) {
    for (const unsigned given : {launch.local_dimensions, launch.offset_dimensions}) {
        if (given == 0 || given == range.dimensions) continue;
        kernel.refuse_launch(CL_INVALID_WORK_DIMENSION,
                             {"the launch has ", range.dimensions, " dimensions, but its ",
                              given == launch.local_dimensions ? "local size" : "offset", " has ", given});
    }
    // Nothing will run, and a local size that was worked out from an empty input is often 0 too.
    if (range.global.has_zero()) return;
    choose_local_size(kernel, queue, launch, range);
    if (range.has_local) check_local_size(kernel, queue, range);
    for (cl_uint axis = 0; axis < range.dimensions; ++axis) {
        std::size_t& size = range.global.at[axis];
        bool overflows = false;
        if (launch.counts_groups || launch.round_up) {
            const std::size_t local = range.local.at[axis];
            const std::size_t groups = launch.counts_groups ? size : size / local + (size % local != 0 ? 1 : 0);
            overflows = groups > SIZE_MAX / local;
            size = groups * local;
        }
        if (overflows || size > SIZE_MAX - range.offset.at[axis])
            kernel.refuse_launch(CL_INVALID_GLOBAL_WORK_SIZE, {"the ids of dimension ", axis, " do not fit a size_t"});
    }
    if (range.has_local && !kernel.facts.may_have_uneven_groups && is_uneven(range)) refuse_uneven(kernel, range);
}

/// The range that a launch means. Throws if the kernel or the device cannot take it.
inline Range range_of(const KernelState& kernel, const QueueState& queue, const LaunchGeometry& launch) {
    Range range{launch.dimensions, launch.size, launch.offset, launch.local, launch.local_dimensions != 0};
    refine_range(kernel, queue, launch, range);
    for (cl_uint axis = 0; axis < range.dimensions && queue.device->quirks.ids_have_32_bits && !range.global.has_zero();
         ++axis) {
        if (std::uint64_t{range.global.at[axis]} + range.offset.at[axis] <= UINT32_MAX) continue;
        kernel.refuse_launch(CL_INVALID_GLOBAL_WORK_SIZE,
                             {"the ids of dimension ", axis, " do not fit the 32 bits in which '", queue.device->name,
                              "' keeps them; use two dimensions, or let each work-item do more"});
    }
    return range;
}

[[noreturn]] CLWRAP_DETAIL_IMPL inline void explain_refusal(const KernelState& kernel, const QueueState& queue,
                                                            const Range& range, cl_int code) {
    const std::size_t most = kernel.limits[queue.device_index].max_group;
    if (range.has_local && (code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES) && most != 0 &&
        range.local.product() > most) {
        kernel.refuse_launch(
            code, {"the local size ", range.local.text(range.dimensions), " is above this kernel's limit on '",
                   queue.device->name, "', which is ", most, " work-items"});
    }
    if (range.has_local && code == CL_INVALID_WORK_GROUP_SIZE && is_uneven(range)) refuse_uneven(kernel, range);
    throw_queue_error(
        *kernel.context, &queue, code,
        {kernel.signature.to_string(), ": the launch of ", range.global.text(range.dimensions), " work-items",
         range.has_local ? join({" in groups of ", range.local.text(range.dimensions)}) : "", " on '",
         queue.device->name, "'"});
}

}  // namespace detail
CLWRAP_COMMAND_END
