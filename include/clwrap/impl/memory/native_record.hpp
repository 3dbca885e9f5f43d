#pragma once

#include <map>
#include <utility>

#include "clwrap/impl/memory/sub_buffers.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

class NativeRecords;

/// What all who wrap one object of the driver's share: a buffer, an image, or the variables of a program. A plug-in may
/// wrap a handle anew in each call, so this outlives them until their commands have ended.
struct NativeRecord final : Counted {
    explicit NativeRecord(Ref<MemoryActivity> shared) noexcept : activity(std::move(shared)) {}
    inline ~NativeRecord();

    const Ref<MemoryActivity> activity;
    SubBuffers sub_buffers;
    NativeRecords* listed_in = nullptr;  // Once other code has the handle.
    const void* handle = nullptr;
};

/// Finds the record of a handle that other code has. It does not own them. The context's lock guards it.
class NativeRecords {
public:
    explicit NativeRecords(const ContextState& context) noexcept : context_(context) {}

    /// Makes `record` that of `handle`, unless it is already.
    void add(const void* handle, NativeRecord& record) {
        const ContextLock lock = context_.lock();
        if (record.listed_in != nullptr) return;
        records_[handle] = &record;
        record.listed_in = this;
        record.handle = handle;
    }

    /// The record of `handle`, or else a new one. `memory` comes to share its activity.
    Ref<NativeRecord> join(const void* handle, MemoryObject& memory) {
        const ContextLock lock = context_.lock();
        const auto found = records_.find(handle);
        const bool is_alive = found != records_.end() && found->second->try_add_owner();
        Ref<NativeRecord> record = is_alive ? found->second : new NativeRecord(memory.activity);
        if (is_alive) record->remove_owner();
        add(handle, *record);
        memory.activity = record->activity;
        return record;
    }

    void remove(const NativeRecord& record) noexcept {
        const ContextLock lock = context_.lock();
        const auto found = records_.find(record.handle);
        if (found != records_.end() && found->second == &record) records_.erase(found);
    }

private:
    const ContextState& context_;
    std::map<const void*, NativeRecord*> records_;
};

inline NativeRecord::~NativeRecord() {
    if (listed_in != nullptr) listed_in->remove(*this);
}

}  // namespace detail
CLWRAP_IMPL_END
