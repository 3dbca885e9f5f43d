#pragma once

#include <cstddef>
#include <string>

#include "clwrap/impl/tools/checker/findings.hpp"
#include "clwrap/impl/tools/checker/number_set.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Which bytes of one buffer or image are unwritten, and which are mapped. The context's lock guards it.
struct MemoryNotes final : ObserverNotes {
    struct Mapped {
        MemoryRegion region;
        bool writes;
    };

    ByteSet unwritten;
    List<Mapped> mappings;
};

/// The caller holds the context's lock.
inline Ref<MemoryNotes> notes_of(MemoryObject& memory, const ContextState& context) {
    // The notes on memory of another state of this context are another checker's.
    if (memory.context.get() != &context) return new MemoryNotes;
    const bool is_new = !memory.notes;
    if (is_new) memory.notes = new MemoryNotes;
    auto* const notes = static_cast<MemoryNotes*>(memory.notes.get());
    if (is_new && memory.starts_unwritten) notes->unwritten = {0, memory.bytes};
    if (memory.exposed.load()) notes->unwritten = {};
    return notes;
}

/// What one command does with one buffer or image.
struct Footprint {
    Ref<MemoryNotes> memory;
    ByteSet filled;             // All that may have been given values.
    ByteSet written;            // What surely has.
    ByteSet read;               // Of a launch, all that it could read; a rehearsal must tell which of it matters.
    std::size_t region = npos;  // Of a launch's RecordedLaunch.
    std::string subject;        // Such as "the write", or "saxpy (argument 2 'y')".
    std::string key;            // What a warning about it is given once for.
};

/// One for each of an operation's uses. Of a launch that only tells what it may fill, until a rehearsal tells more.
/// Refuses a write to memory that is mapped, even for reading.
inline List<Footprint> footprints_of(const Operation& operation) {
    const ContextLock lock = operation.context->lock();
    const bool moves_data = operation.kind == Operation::Kind::transfer || operation.kind == Operation::Kind::copy;
    List<Footprint> footprints;
    for (const MemoryUse& use : operation.uses) {
        Footprint& footprint = footprints.emplace_back();
        footprint.memory = notes_of(*use.memory, *operation.context);
        if (use.writes || operation.launch != nullptr) footprint.filled = ByteSet(use.region);
        if (operation.launch != nullptr) continue;
        footprint.written = footprint.filled;
        if (use.reads) footprint.read = ByteSet(use.region);
        footprint.subject = title_of(operation) + name_suffix(use);
        footprint.key = operation.name;
        for (const MemoryNotes::Mapped& mapped : footprint.memory->mappings) {
            if (moves_data && footprint.written.overlaps(ByteSet(mapped.region)))
                throw_error(CL_INVALID_OPERATION,
                            {"the ", operation.name, " of ", operation.bytes, " bytes uses memory", name_suffix(use),
                             " that is mapped; let the Mapping go first, or call its unmap()"});
        }
    }
    return footprints;
}

/// Brings the notes up to date once `operation` has been enqueued.
inline void note_footprints(const Operation& operation, const List<Footprint>& footprints) {
    const ContextLock lock = operation.context->lock();
    const MemoryUse* const uses = operation.uses.data();
    ByteSet still_unwritten;  // A copy of bytes that nothing wrote is not written either.
    if (operation.kind == Operation::Kind::copy && !footprints.empty() && uses[0].region.bytes == operation.bytes &&
        uses[1].region.bytes == operation.bytes)
        still_unwritten = footprints[0]
                              .memory->unwritten.within(footprints[0].read)
                              .moved(uses[0].region.offset, uses[1].region.offset);
    for (std::size_t i = 0; i < footprints.size(); ++i) {
        MemoryNotes& notes = *footprints[i].memory;
        if (!footprints[i].filled.empty() && (!notes.unwritten.empty() || !still_unwritten.empty()))
            notes.unwritten = notes.unwritten.without(footprints[i].filled).with(still_unwritten);
        if (operation.kind == Operation::Kind::map) notes.mappings.push_back({uses[i].region, uses[i].writes});
        if (operation.kind != Operation::Kind::unmap) continue;
        const auto* const found = notes.mappings.find_if([&](const MemoryNotes::Mapped& mapped) {
            return mapped.writes == uses[i].writes && is_same_region(mapped.region, uses[i].region);
        });
        if (found != nullptr) notes.mappings.erase(found);
    }
}

}  // namespace detail
CLWRAP_IMPL_END
