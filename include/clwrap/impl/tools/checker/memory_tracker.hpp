#pragma once

#include <cstddef>
#include <mutex>

#include "clwrap/impl/tools/checker/command_history.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Follows which bytes of each buffer and image are unwritten, and which are mapped.
class MemoryTracker {
public:
    explicit MemoryTracker(ContextState& context) noexcept : context_(context) {}

    /// Refuses a write to memory that is mapped, even for reading, and gives `command` its footprints.
    void check_transfer(const Operation& operation, PendingCommand& command) {
        const Lock lock(mutex_);
        for (const MemoryUse& use : operation.uses) {
            const MemoryNotes& notes = notes_of_memory(*use.memory);
            const ByteSet bytes(use.region);
            Footprint& footprint = command.footprints.emplace_back();
            footprint.memory_id = notes.id;
            if (use.writes) footprint.written = bytes;
            if (use.reads) footprint.read = bytes;
            footprint.subject = title_of(operation) + name_suffix(use);
            footprint.key = operation.name;
            for (const MemoryNotes::Mapped& mapped : notes.mappings) {
                if (!use.writes ||
                    (operation.kind != Operation::Kind::transfer && operation.kind != Operation::Kind::copy))
                    break;
                if (!mapped.bytes.within(bytes).empty())
                    throw_error(CL_INVALID_OPERATION,
                                {"the ", operation.name, " of ", operation.bytes, " bytes uses memory",
                                 name_suffix(use), " that is mapped; let the Mapping go first, or call its unmap()"});
            }
        }
    }

    /// After a transfer has been enqueued.
    void note_transfer(const Operation& operation) {
        const Lock lock(mutex_);
        ByteSet still_unwritten;  // A copy of bytes that nothing wrote is not written either.
        const MemoryUse* const uses = operation.uses.data();
        if (operation.kind == Operation::Kind::copy && uses[0].region.bytes == operation.bytes &&
            uses[1].region.bytes == operation.bytes)
            still_unwritten = notes_of_memory(*uses[0].memory)
                                  .unwritten.within(ByteSet(uses[0].region))
                                  .moved(uses[0].region.offset, uses[1].region.offset);
        for (const MemoryUse& use : operation.uses) {
            MemoryNotes& notes = notes_of_memory(*use.memory);
            if (&notes == &unknown_memory_) continue;
            const ByteSet bytes(use.region);
            if (use.writes && (!notes.unwritten.empty() || !still_unwritten.empty()))
                notes.unwritten = notes.unwritten.without(bytes).with(still_unwritten);
            if (operation.kind == Operation::Kind::map) notes.mappings.push_back({bytes, use.writes});
            if (operation.kind != Operation::Kind::unmap) continue;
            const auto is_this = [&](const MemoryNotes::Mapped& mapped) {
                return mapped.writes == use.writes && mapped.bytes.without(bytes).empty() &&
                       bytes.without(mapped.bytes).empty();
            };
            const auto* const found = notes.mappings.find_if(is_this);
            if (found != nullptr) notes.mappings.erase(found);
        }
    }

    /// After a launch has been enqueued. `filled` has the bytes of each of its uses that it may have given values.
    void note_launch(const Operation& operation, const List<ByteSet>& filled) {
        const Lock lock(mutex_);
        for (std::size_t i = 0; i < filled.size(); ++i) {
            MemoryNotes& notes = notes_of_memory(*operation.uses[i].memory);
            notes.unwritten = notes.unwritten.without(filled[i]);
        }
    }

    /// Gives `region`, which is the memory of `use`, its id and its varied bytes. Returns the mappings of that memory.
    List<MemoryNotes::Mapped> describe(Region& region, const MemoryUse& use) {
        const ByteSet extent(use.region);
        const Lock lock(mutex_);
        const MemoryNotes& notes = notes_of_memory(*use.memory);
        region.memory_id = notes.id;
        region.varied = (region.is_write_only ? extent : notes.unwritten.within(extent)).moved(region.offset, 0);
        return notes.mappings;
    }

private:
    using Lock = std::lock_guard<std::mutex>;

    /// The caller holds the mutex.
    MemoryNotes& notes_of_memory(MemoryObject& memory) {
        // The notes on memory of another state of this context are another checker's.
        if (memory.context.get() != &context_) return unknown_memory_;
        if (!memory.notes) {
            auto* const notes = new MemoryNotes;
            memory.notes = notes;
            notes->id = context_.next_serial();
            if (memory.starts_unwritten) notes->unwritten = {0, memory.bytes};
        }
        auto& notes = static_cast<MemoryNotes&>(*memory.notes);
        if (memory.exposed.load()) notes.unwritten = {};
        return notes;
    }

    ContextState& context_;
    std::mutex mutex_;  // Guards all MemoryNotes.
    MemoryNotes unknown_memory_;
};

}  // namespace detail
CLWRAP_IMPL_END
