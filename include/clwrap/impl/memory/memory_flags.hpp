#pragma once

#include "clwrap/access.hpp"
#include "clwrap/impl/base/error.hpp"
#include "clwrap/impl/base/failure.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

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

}  // namespace detail
CLWRAP_IMPL_END
