#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "clwrap/impl/memory/buffer_commands.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// Buffer's constructors. A new buffer's contents are complete on return, so that every queue sees them. Like
// CL_MEM_COPY_HOST_PTR, making it waits for none of the user's commands.

/// Refuses flags that contradict each other, or a constructor that `copies_host` or does not. Flags that clwrap does
/// not know are the driver's to judge.
inline Failure check_memory_flags(MemoryFlags flags, bool copies_host) {
    const auto has = [&](cl_mem_flags flag) { return (flags.bits() & flag) != 0; };
    const auto refuse = [](Pieces reason) {
        return make_argument_error(CL_INVALID_VALUE, {"a buffer's MemoryFlags have ", join(reason)});
    };
    struct Flag {
        cl_mem_flags bit;
        const char* name;
    };
    static constexpr Flag exclusive[2][3] = {{{CL_MEM_READ_WRITE, "CL_MEM_READ_WRITE"},
                                              {CL_MEM_WRITE_ONLY, "CL_MEM_WRITE_ONLY"},
                                              {CL_MEM_READ_ONLY, "CL_MEM_READ_ONLY"}},
                                             {{CL_MEM_HOST_WRITE_ONLY, "CL_MEM_HOST_WRITE_ONLY"},
                                              {CL_MEM_HOST_READ_ONLY, "CL_MEM_HOST_READ_ONLY"},
                                              {CL_MEM_HOST_NO_ACCESS, "CL_MEM_HOST_NO_ACCESS"}}};
    for (const auto& group : exclusive) {
        const char* earlier = nullptr;
        for (const Flag& flag : group) {
            if (!has(flag.bit)) continue;
            if (earlier != nullptr) return refuse({earlier, " and ", flag.name, ", which contradict each other"});
            earlier = flag.name;
        }
    }
    if (has(CL_MEM_USE_HOST_PTR)) {
        return refuse({"CL_MEM_USE_HOST_PTR, which contradicts a constructor that ",
                       copies_host ? "copies its host range" : "has no host range",
                       "; for a buffer on host memory use Buffer::borrow(context, host)"});
    }
    if (has(CL_MEM_COPY_HOST_PTR) && !copies_host) {
        return refuse({"CL_MEM_COPY_HOST_PTR, which contradicts a constructor that has no host range; pass the range "
                       "in the place of the count, or leave the flag out"});
    }
    return {};
}

/// The flags for an AllocationRequest: with an access, and without the one that says how the contents get there.
constexpr cl_mem_flags allocation_flags(MemoryFlags flags) noexcept {
    const cl_mem_flags bits = flags.bits() & ~cl_mem_flags{CL_MEM_COPY_HOST_PTR};
    return (bits & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) != 0 ? bits : bits | CL_MEM_READ_WRITE;
}

/// A placement behind none of the user's commands, for filling a new buffer. The caller waits for its command.
inline Placement service_placement(ContextState& context) {
    cl_int code = CL_SUCCESS;
    Placement placement{{&context, context.service(code)}, {}};
    check(code, "making a queue, to fill a new buffer");
    return placement;
}

CLWRAP_API Failure make_buffer(ContextState& context, std::size_t count, std::size_t element, MemoryFlags flags,
                               Ref<MemoryView>& view) {
    if (Failure refused = check_memory_flags(flags, false)) return refused;
    return allocate(context, {count, element, allocation_flags(flags)}, view);
}

CLWRAP_API Ref<MemoryView> make_copy(ContextState& context, const void* host, std::size_t count, std::size_t element,
                                     MemoryFlags given) {
    throw_if(check_memory_flags(given, true));
    const cl_mem_flags flags = allocation_flags(given);
    // From this size on, staging makes up for the separate write. Observers want to see that, and want margins.
    const bool worth_staging =
        count * element >= 16 * StagingLimits::MiB && context.memory->stager.serves(context.device());
    await_host_memory(context, {{address_of(host), count * element}, false});
    const auto turn = context.keep_user_events_out();
    if ((!worth_staging && context.observers.empty()) || !are_plain_flags(flags) || context.service_may_stall() ||
        context.must_not_wait())
        return allocate(context, {count, element, flags | CL_MEM_COPY_HOST_PTR, host});
    Ref<MemoryView> view = allocate(context, {count, element, flags});
    transfer_elements(*view, Direction::to_device, host, 0, count, element, service_placement(context));
    return view;
}

CLWRAP_API Ref<MemoryView> make_filled(ContextState& context, const void* value, std::size_t count, std::size_t element,
                                       MemoryFlags given) {
    throw_if(check_memory_flags(given, false));
    const cl_mem_flags flags = allocation_flags(given);
    const auto turn = context.keep_user_events_out();
    if (count != 0 && count <= context.device().max_allocation / element && context.service_may_stall()) {
        std::string all(static_cast<const char*>(value), element);
        all.reserve(count * element);
        while (all.size() < count * element) all.append(all, 0, count * element - all.size());
        return allocate(context, {count, element, flags | CL_MEM_COPY_HOST_PTR, all.data()});
    }
    Ref<MemoryView> view = allocate(context, {count, element, flags});
    if (count != 0) fill(*view, value, 0, count, element, service_placement(context)).wait();
    return view;
}

CLWRAP_API Ref<MemoryView> borrow_buffer(ContextState& context, HostBytes host, std::size_t element, Access access) {
    // A driver may take a copy at once.
    await_host_memory(context, {{address_of(host.first), host.size}, false});
    Ref<MemoryView> view =
        allocate(context, {host.size / element, element, flags_of(access).bits() | CL_MEM_USE_HOST_PTR, host.first});
    view->allocation->borrowed = !host.container;
    view->allocation->container = with_code_kept(std::move(host.container));
    return view;
}

}  // namespace detail
CLWRAP_IMPL_END
