#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/impl/kernel/kernel_state.hpp"
#include "clwrap/impl/tools/checker/byte_set.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What the checker knows of one buffer or image.
struct MemoryNotes final : ObserverNotes {
    struct Mapped {
        ByteSet bytes;
        bool writes;
    };

    std::uint64_t id = 0;
    ByteSet unwritten;
    List<Mapped> mappings;
};

/// What the checker knows of one kernel.
struct KernelNotes final : ObserverNotes {
    std::string identity;  // The same for all objects of this kernel.
    Handle<cl_kernel> silent_kernel;
};

/// The commands that have ended when an event has, by their numbers in Ordering.
struct EventNotes final : ObserverNotes {
    ByteSet commands;
};

/// Something that may be intended. It is told once for each `key`.
struct Warning {
    std::string key, message;
};
using Warnings = List<Warning>;

inline KernelNotes& notes_of(const KernelState& kernel) noexcept { return static_cast<KernelNotes&>(*kernel.notes); }

/// Adds a warning of some `kind` about parameter `index`, or with npos about the whole launch.
inline void warn(Warnings& warnings, const KernelState& kernel, std::size_t index, const char* kind, Pieces message) {
    warnings.push_back({join({notes_of(kernel).identity, " ", index, " ", kind}),
                        join({index == npos ? join({kernel.signature.to_string(), ":"}) : kernel.subject(index), " ",
                              join(message)})});
}

}  // namespace detail
CLWRAP_IMPL_END
