#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "clwrap/impl/memory/allocation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// Buffers whose handles come from other code, or go to it.

/// The view of a native buffer. A sub-buffer is traced to its parent, because sub-buffers cannot nest.
CLWRAP_API Ref<MemoryView> wrap_buffer(cl_mem native, bool adopt, std::size_t element) {
    Handle<cl_mem> handle = adopt ? adopted(native) : retained(native);
    if (query<cl_mem_object_type>(native, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER)
        throw_argument_error(CL_INVALID_MEM_OBJECT, {"this cl_mem is not a buffer; an image is wrapped by Image"});
    const auto bytes = query<std::size_t>(native, CL_MEM_SIZE);
    auto* parent = query<cl_mem>(native, CL_MEM_ASSOCIATED_MEMOBJECT);
    const Ref<ContextState> context = context_of(native, CL_MEM_CONTEXT);
    const Ref<Allocation> allocation = new Allocation;
    allocation->context = context;
    allocation->access = access_in(query<cl_mem_flags>(native, CL_MEM_FLAGS));
    if (parent != nullptr && context->device().quirks.forgets_released_parent &&
        InfoReader(parent).value<std::size_t>(CL_MEM_SIZE) == 0) {
        allocation->root_is_sub_buffer = true;
        parent = nullptr;
    }
    allocation->root = retained(parent != nullptr ? parent : native);
    allocation->bytes = query<std::size_t>(allocation->root.get(), CL_MEM_SIZE);
    allocation->host_address = allocation->host =
        static_cast<const char*>(query<void*>(allocation->root.get(), CL_MEM_HOST_PTR));
    allocation->exposed = true;
    allocation->record = context->memory->native_records.join(allocation->root.get(), *allocation);
    const std::size_t offset = parent != nullptr ? query<std::size_t>(native, CL_MEM_OFFSET) : 0;
    Ref<MemoryView> view = new MemoryView(allocation.get(), offset, bytes);
    view->is_slice = parent != nullptr;
    view->handle = native;
    view->wrapped = std::move(handle);
    require_whole_elements(*view, element);
    return view;
}

/// Moves the data of `allocation` to a buffer without margins, which unlike a sub-buffer can be sliced by other code.
/// It changes nothing if something else has the present address: a handle that was given out, a mapping, an image, a
/// command that cannot be waited for, or one that another thread is enqueueing.
inline void remove_margins(Allocation& allocation) {
    ContextState& context = *allocation.context;
    ContextLock lock = context.lock();
    const auto is_shared = [&] { return allocation.record && allocation.record->listed_in != nullptr; };
    if (allocation.margin == 0 || is_shared() || context.must_not_wait()) return;
    const Fence commands = commands_on(allocation);
    lock.unlock();
    commands.wait(context);
    lock.lock();
    if (allocation.margin == 0 || is_shared() || context.service_may_stall() || allocation.mappings.load() != 0 ||
        allocation.images.load() != 0 || allocation.observed_operations.load() != 0 ||
        !commands_on(allocation).poll(context))
        return;

    const std::size_t bytes = allocation.bytes - 2 * allocation.margin;
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = context.service_queue(code);
    Handle<cl_mem> plain;
    if (code == CL_SUCCESS)
        *plain.receiver() =
            driver().CreateBuffer(context.handle.get(), flags_of(allocation.access).bits(), bytes, nullptr, &code);
    if (code == CL_SUCCESS)
        code = driver().EnqueueCopyBuffer(queue, allocation.root.get(), plain.get(), allocation.margin, 0, bytes, 0,
                                          nullptr, nullptr);
    if (code == CL_SUCCESS) code = driver().Finish(queue);
    if (code != CL_SUCCESS) return;  // The sub-buffer serves all but those who slice it.

    for (MemoryView* view : allocation.views) {
        view->offset -= allocation.margin;
        view->handle = view->bytes == bytes ? plain.get() : nullptr;
        view->sub_buffer = nullptr;
        view->serial = context.next_serial();
    }
    allocation.record = {};  // Frees the sub-buffers, which lie in the old root.
    allocation.root = std::move(plain);
    allocation.capacity = allocation.bytes = bytes;
    allocation.margin = 0;
    allocation.exposed = true;  // What observers have noted of its bytes no longer holds.
}

CLWRAP_API InfoSource info_source_of(MemoryView& view) {
    view.allocation->share();  // The answer to a query can be its handle.
    return view.users_handle();
}

CLWRAP_API cl_mem expose(MemoryView& view) {
    Allocation& allocation = *view.allocation;
    remove_margins(allocation);
    allocation.share();
    allocation.exposed = true;
    cl_mem handle = view.users_handle();
    if (handle == nullptr || handle == view.root() || !view.context->device().quirks.forgets_released_parent)
        return handle;
    const ContextLock lock = view.context->lock();
    if (view.keeps_parent) return handle;
    Handle<cl_mem> parent = retained(view.root());
    check(driver().SetMemObjectDestructorCallback(handle, view.context->memory->release_parent, parent.get()),
          "keeping the parent of a sub-buffer");
    view.keeps_parent = parent.release() != nullptr;
    return handle;
}

}  // namespace detail
CLWRAP_IMPL_END
