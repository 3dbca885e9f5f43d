#pragma once

// Memory objects and their mappings. The layer keeps the bytes of buffers, and lends them to PoCL for kernels.

#include "platform_calls.hpp"

namespace worst_case {

/// What memory holds while its contents are undefined.
constexpr char garbage = 0x5C;
constexpr cl_mem_flags kernel_access = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags host_access = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;
constexpr cl_mem_flags host_pointer_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Of a large block only the start gets garbage, since tests make some that they never touch.
inline std::shared_ptr<char> allocate(std::size_t size) {
    void* bytes = nullptr;
    require(posix_memalign(&bytes, sub_buffer_alignment, size) == 0, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    std::memset(bytes, garbage, std::min<std::size_t>(size, 1 << 20));
    return {static_cast<char*>(bytes), std::free};
}

struct Mapping {
    void* pointer;
    std::function<void()> write_back;  // It also keeps the mapping's own memory.
};

/// A buffer or an image.
struct Memory : Object {
    using Native = cl_mem;
    static constexpr const char* name = "memory object";
    static constexpr cl_int invalid = CL_INVALID_MEM_OBJECT;

    ~Memory() override {
        if (inner != nullptr) pocl().clReleaseMemObject(inner);
        if (destructor_callbacks.empty()) return;
        scheduler().call_back(
            [functions = std::move(destructor_callbacks)] {
                const Unlocked unlocked;
                std::for_each(functions.rbegin(), functions.rend(), [](const auto& function) { function(); });
            },
            nullptr);
    }

    char* bytes() const { return allocation->bytes.get() + offset; }

    std::shared_ptr<Context> context;
    std::shared_ptr<Memory> parent;
    std::shared_ptr<Allocation> allocation;  // Null for an image that is not on a buffer.
    cl_mem inner = nullptr;
    cl_mem_object_type type = CL_MEM_OBJECT_BUFFER;
    cl_mem_flags flags = 0;
    std::size_t offset = 0, size = 0;
    char* host = nullptr;  // Under CL_MEM_USE_HOST_PTR.
    std::vector<Mapping> mappings;
    std::vector<std::function<void()>> destructor_callbacks;
};

/// The memory object that `command` works on. `forbidden` are the flags that rule the command out.
inline std::shared_ptr<Memory> used_by(const Command& command, cl_mem given, cl_mem_flags forbidden = 0) {
    std::shared_ptr<Memory> memory = get<Memory>(given);
    require(memory->context == command.context(), CL_INVALID_CONTEXT);
    require((memory->flags & forbidden) == 0, CL_INVALID_OPERATION);
    command.uses(memory->allocation);
    return memory;
}

constexpr cl_mem_flags forbids_reading = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY;
constexpr cl_mem_flags forbids_writing = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY;

inline bool maps_for_writing(cl_map_flags flags) { return flags != CL_MAP_READ; }

inline cl_mem_flags forbids_mapping(cl_map_flags flags) {
    return ((flags & CL_MAP_READ) != 0 ? forbids_reading : 0) | (maps_for_writing(flags) ? forbids_writing : 0);
}

inline void require_range(const Memory& buffer, std::size_t offset, std::size_t size) {
    require(buffer.type == CL_MEM_OBJECT_BUFFER, CL_INVALID_MEM_OBJECT);
    require(size != 0 && offset <= buffer.size && size <= buffer.size - offset, CL_INVALID_VALUE);
}

inline cl_mem publish_buffer(const std::shared_ptr<Memory>& buffer, const std::shared_ptr<Object>& owner) {
    buffer->inner = created(pocl().clCreateBuffer, pocl().context,
                            (buffer->flags & kernel_access) | CL_MEM_USE_HOST_PTR, buffer->size, buffer->bytes());
    return publish(buffer, owner);
}

inline cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int*) {
    const bool uses_host = (flags & CL_MEM_USE_HOST_PTR) != 0;
    require((flags & ~(kernel_access | host_access | host_pointer_flags)) == 0, CL_INVALID_VALUE);
    require(!uses_host || (flags & host_pointer_flags) == CL_MEM_USE_HOST_PTR, CL_INVALID_VALUE);
    require(size != 0 && size <= pocl().device_info<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE), CL_INVALID_BUFFER_SIZE);
    require((host != nullptr) == (uses_host || (flags & CL_MEM_COPY_HOST_PTR) != 0), CL_INVALID_HOST_PTR);
    const auto buffer = std::make_shared<Memory>();
    buffer->context = get<Context>(context);
    buffer->flags = flags;
    buffer->size = size;
    buffer->host = uses_host ? static_cast<char*>(host) : nullptr;
    buffer->allocation = std::make_shared<Allocation>();
    buffer->allocation->size = size;
    // PoCL's kernels need memory that is aligned for their widest vectors.
    if (uses_host && reinterpret_cast<std::uintptr_t>(host) % sizeof(cl_long16) == 0 &&
        !happens(Behaviour::mapping_copies)) {
        buffer->allocation->bytes.reset(buffer->host, [](char*) {});
    } else {
        buffer->allocation->bytes = allocate(size);
        if (host != nullptr) std::memcpy(buffer->bytes(), host, size);
    }
    return publish_buffer(buffer, buffer->context);
}

/// The flags of a sub-buffer or an image on `parent`.
inline cl_mem_flags inherited_flags(cl_mem_flags own, const Memory& parent) {
    require((own & host_pointer_flags) == 0, CL_INVALID_VALUE);
    const cl_mem_flags limit = parent.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
    require(limit == 0 || (own & kernel_access & ~limit) == 0, CL_INVALID_VALUE);
    for (const cl_mem_flags group : {kernel_access, host_access, host_pointer_flags}) {
        if ((own & group) == 0) own |= parent.flags & group;
    }
    return own;
}

inline cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type, const void* info, cl_int*) {
    const auto buffer = std::make_shared<Memory>();
    buffer->parent = get<Memory>(parent);
    const Memory& whole = *buffer->parent;
    const auto& region = *static_cast<const cl_buffer_region*>(info);
    require(!whole.parent, CL_INVALID_MEM_OBJECT);
    require_range(whole, region.origin, region.size);
    require(region.origin % sub_buffer_alignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    buffer->context = whole.context;
    buffer->allocation = whole.allocation;
    buffer->flags = inherited_flags(flags, whole);
    buffer->offset = region.origin;
    buffer->size = region.size;
    buffer->host = whole.host != nullptr ? whole.host + region.origin : nullptr;
    return publish_buffer(buffer, buffer->parent);
}

inline void get_memory_info(cl_mem given, cl_mem_info name, std::size_t room, void* value, std::size_t* needed) {
    const auto memory = get<Memory>(given);
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_MEM_FLAGS: return answer.one(memory->flags);
        case CL_MEM_HOST_PTR: return answer.one(memory->host);
        case CL_MEM_MAP_COUNT: return answer.one(static_cast<cl_uint>(memory->mappings.size()));
        case CL_MEM_REFERENCE_COUNT: return answer.one(memory->references);
        case CL_MEM_CONTEXT: return answer.one(native(memory->context));
        case CL_MEM_ASSOCIATED_MEMOBJECT: return answer.one(native(memory->parent));
        case CL_MEM_OFFSET: return answer.one(memory->offset);
        default: check(pocl().clGetMemObjectInfo(memory->inner, name, room, value, needed));
    }
}

inline void set_destructor_callback(cl_mem memory, void (*function)(cl_mem, void*), void* data) {
    require(function != nullptr, CL_INVALID_VALUE);
    get<Memory>(memory)->destructor_callbacks.emplace_back([=] { function(memory, data); });
}

inline void* map_buffer(cl_command_queue queue, cl_mem given, cl_bool blocking, cl_map_flags flags, std::size_t offset,
                        std::size_t size, cl_uint count, const cl_event* waits, cl_event* event, cl_int*) {
    const Command command(queue, CL_COMMAND_MAP_BUFFER, {count, waits, event});
    const auto buffer = used_by(command, given, forbids_mapping(flags));
    require_range(*buffer, offset, size);
    char* const on_device = buffer->bytes() + offset;
    const std::shared_ptr<char> copy =
        buffer->host == nullptr && happens(Behaviour::mapping_copies) ? allocate(size) : nullptr;
    char* const mapped = copy ? copy.get() : buffer->host != nullptr ? buffer->host + offset : on_device;
    command.enqueue(
        [buffer, copy, flags, mapped, on_device, size] {
            if (flags != CL_MAP_WRITE_INVALIDATE_REGION) std::memmove(mapped, on_device, size);
        },
        blocking);
    buffer->mappings.push_back({mapped, [copy, flags, mapped, on_device, size] {
                                    if (maps_for_writing(flags)) std::memmove(on_device, mapped, size);
                                    if (copy) std::memset(mapped, garbage, size);
                                }});
    return mapped;
}

inline void unmap(cl_command_queue queue, cl_mem given, void* pointer, cl_uint count, const cl_event* waits,
                  cl_event* event) {
    const Command command(queue, CL_COMMAND_UNMAP_MEM_OBJECT, {count, waits, event});
    const auto memory = used_by(command, given);
    const auto mapping = std::find_if(memory->mappings.begin(), memory->mappings.end(),
                                      [&](const Mapping& each) { return each.pointer == pointer; });
    require(mapping != memory->mappings.end(), CL_INVALID_VALUE);
    command.enqueue([memory, write_back = std::move(mapping->write_back)] { write_back(); });
    memory->mappings.erase(mapping);
}

inline void migrate(cl_command_queue queue, cl_uint object_count, const cl_mem* objects, cl_mem_migration_flags,
                    cl_uint count, const cl_event* waits, cl_event* event) {
    const Command command(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {count, waits, event});
    require(object_count != 0 && objects != nullptr, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < object_count; ++i) used_by(command, objects[i]);
    command.enqueue(nullptr);
}

inline void add_memory_calls() {
    WORST_CASE_CALL(clCreateBuffer, create_buffer);
    WORST_CASE_CALL(clCreateSubBuffer, create_sub_buffer);
    WORST_CASE_CALL(clGetMemObjectInfo, get_memory_info);
    WORST_CASE_CALL(clSetMemObjectDestructorCallback, set_destructor_callback);
    WORST_CASE_CALL(clRetainMemObject, retain<Memory>);
    WORST_CASE_CALL(clReleaseMemObject, release<Memory>);
    WORST_CASE_CALL(clEnqueueMapBuffer, map_buffer);
    WORST_CASE_CALL(clEnqueueUnmapMemObject, unmap);
    WORST_CASE_CALL(clEnqueueMigrateMemObjects, migrate);
}

}  // namespace worst_case
