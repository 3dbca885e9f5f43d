#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/access.hpp"
#include "clwrap/impl/ordering/access_table.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

/// What commands and mappings do with one buffer or image of the driver's. All that wrap it share this. The context's
/// lock guards it.
struct MemoryActivity final : Counted {
    AccessTable table;  // Not used for memory that lies on the host.
    List<MemoryRegion> mapped_for_writing;
};

/// A buffer or an image of the driver's, as far as operations are concerned.
struct MemoryObject {
    Ref<ContextState> context;
    std::string name;                    // Empty unless the user has given one.
    const void* host_address = nullptr;  // Where its bytes lie in the host's memory, if they do.
    std::size_t bytes = 0;               // Of an image: its pixels without gaps.
    Access access = Access::read_write;
    bool starts_unwritten = false;     // Nobody has given it contents.
    std::atomic<bool> exposed{false};  // The user has a handle, so commands that clwrap cannot see may use it.
    Ref<MemoryActivity> activity = new MemoryActivity;

    Ref<ObserverNotes> notes;
    std::atomic<int> observed_operations{0};  // Those on it that an observer with margins is passing on.
};

/// For messages: the name that the user gave the slice of `use` or its memory, in quotes, or else `unnamed`.
inline std::string described(const MemoryUse& use, const char* unnamed) {
    const std::string_view name = use.slice_name.empty() ? use.memory->name : use.slice_name;
    return name.empty() ? unnamed : join({"'", name, "'"});
}

/// Throws if the host may be writing the bytes of a command. The specification leaves that undefined, and where a
/// mapping is a copy, the command would get the old data. A kernel may well keep away from a part of its argument, so
/// it is refused only if all of that is mapped. The caller holds the context's lock.
inline void refuse_if_mapped(const Operation& operation, const MemoryUse& use) {
    using Kind = Operation::Kind;
    const bool takes_arguments = operation.kind == Kind::launch || operation.kind == Kind::native;
    if (!takes_arguments &&
        ((operation.kind != Kind::transfer && operation.kind != Kind::copy) || (!use.reads && !use.writes)))
        return;
    for (const MemoryRegion& mapped : use.memory->activity->mapped_for_writing) {
        if (takes_arguments ? !region_covers(mapped, use.region) : !regions_overlap(mapped, use.region)) continue;
        throw_error(CL_INVALID_OPERATION,
                    {takes_arguments ? "" : "the ", operation.name, " uses ", described(use, "memory"),
                     " that is mapped for writing; let the Mapping go first, or call its unmap()"});
    }
}

}  // namespace detail
CLWRAP_COMMAND_END
