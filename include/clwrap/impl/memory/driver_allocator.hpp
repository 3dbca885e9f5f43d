#pragma once

#include <cstddef>
#include <utility>

#include "clwrap/impl/memory/context_memory.hpp"
#include "clwrap/impl/runtime/submit.hpp"
#include "clwrap/svm.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

CLWRAP_API void DriverAllocator::deallocate(const void* first, std::size_t /*count*/) const noexcept {
    if (ContextState::is_in_forked_child()) return;
    // Without memory for its entry, the allocation stays until the context ends.
    ignore_exceptions([&] {
        Ref<Dropped> entry = new Dropped(Fence(*context_), 0);
        entry->allocation = context_->memory->host_allocations.remove(first);
        if (!entry->allocation) return;
        entry->bytes = entry->allocation->bytes;
        context_->memory->dropped.add(std::move(entry));
    });
}

CLWRAP_API DriverAllocator::DriverAllocator(const Context& context) : context_(&Internals::state(context)), flags_(0) {}

CLWRAP_API DriverAllocator::DriverAllocator(const Context& context, Svm kind)
    : context_(&Internals::state(context)),
      flags_(CL_MEM_READ_WRITE | (kind != Svm::coarse ? newer::memory_svm_fine : 0) |
             (kind == Svm::fine_atomics ? newer::memory_svm_atomics : 0)) {
    if (kind == Svm::fine_atomics) expect_unseen_waits(*context_);
    for (const Device& device : context_->devices) {
        if (supports_svm(device, kind)) continue;
        throw_or_abort(unsupported(Internals::state(device),
                                   {kind == Svm::coarse ? "coarse" : "fine", "-grained shared virtual memory",
                                    kind == Svm::fine_atomics ? " with atomics" : ""}));
    }
}

CLWRAP_API void* DriverAllocator::allocate_bytes(std::size_t count, std::size_t element) const {
    if (count == 0) return nullptr;
    refuse_in_forked_child();
    ContextMemory& memory = *context_->memory;
    memory.dropped.sweep();
    memory.dropped.wait_until_within_limit();
    Ref<HostAllocation> allocation;
    const auto open = [&] {
        allocation = new HostAllocation(*context_);
        return flags_ == 0 ? allocation->open_pinned(count * element)
                           : allocation->open_shared(memory.calls, count * element, flags_);
    };
    const cl_int code =
        count > SIZE_MAX / 2 / element ? CL_INVALID_BUFFER_SIZE : retry_after_freeing_pools(*context_, open);
    if (code != CL_SUCCESS) {
        throw_driver_error(code, {"allocating ", count, " elements of ", element, " bytes of ",
                                  flags_ == 0 ? "pinned" : "shared virtual", " memory for '", context_->device().name,
                                  "', whose limit is ", context_->device().max_allocation, " bytes,"});
    }
    memory.host_allocations.add(allocation);
    return allocation->first;
}

}  // namespace detail

CLWRAP_API bool supports_svm(const Device& device, Svm kind) {
    namespace newer = detail::newer;
    const cl_bitfield needed = kind == Svm::coarse ? newer::svm_coarse_buffer
                               : kind == Svm::fine ? newer::svm_fine_buffer
                                                   : newer::svm_fine_buffer | newer::svm_atomics;
    return (detail::InfoReader(device.native()).value<cl_ulong>(newer::device_svm_capabilities) & needed) == needed &&
           detail::NewerDriver(detail::Internals::state(device)).SVMAlloc.function != nullptr;
}

CLWRAP_IMPL_END
