// Buffers, 1D images of 4-byte pixels, samplers and shared virtual memory.
#include "commands.hpp"

namespace test_driver {
namespace {

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* code) {
    if (!succeeds(size == 0 ? CL_INVALID_BUFFER_SIZE : enter("clCreateBuffer"), code)) return nullptr;
    auto* const memory = make_in<_cl_mem>(context);
    memory->size = size;
    memory->flags = flags;
    if (!control().allocates_at_first_use && !succeeds(memory->make_resident(), code)) {
        release(memory);
        return nullptr;
    }
    if ((flags & CL_MEM_USE_HOST_PTR) == 0) memory->storage.resize(size);
    memory->bytes = memory->storage.empty() ? static_cast<char*>(host) : memory->storage.data();
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0) std::memcpy(memory->bytes, host, size);
    return memory;
}

cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags /*flags*/, cl_buffer_create_type /*type*/, const void* description,
                         cl_int* code) {
    if (!succeeds(enter("clCreateSubBuffer"), code)) return nullptr;
    const auto& region = *static_cast<const cl_buffer_region*>(description);
    auto* const memory = make_in<_cl_mem>(parent->context);
    memory->parent = share(parent);
    parent->children.push_back(memory);
    memory->origin = region.origin;
    memory->flags = parent->flags;
    memory->bytes = parent->bytes + region.origin;
    memory->size = region.size;
    if (control().sub_buffers_need_resident_parent && !parent->resident) {
        memory->storage.assign(memory->bytes, memory->bytes + region.size);
        memory->bytes = memory->storage.data();
    }
    return memory;
}

cl_int get_memory_info(cl_mem memory, cl_mem_info name, std::size_t room, void* value, std::size_t* needed) {
    const Answer answer{room, value, needed};
    switch (name) {
        case CL_MEM_TYPE: return answer(cl_mem_object_type{CL_MEM_OBJECT_BUFFER});
        case CL_MEM_FLAGS: return answer(memory->flags);
        case CL_MEM_SIZE: return answer(memory->size);
        case CL_MEM_REFERENCE_COUNT: return answer(static_cast<cl_uint>(memory->references));
        case CL_MEM_CONTEXT: return answer(memory->context);
        case CL_MEM_ASSOCIATED_MEMOBJECT: return answer(memory->parent);
        case CL_MEM_OFFSET: return answer(memory->origin);
        case CL_MEM_HOST_PTR: return answer((memory->flags & CL_MEM_USE_HOST_PTR) != 0 ? memory->bytes : nullptr);
        default: return CL_INVALID_VALUE;
    }
}

void count_use(cl_mem memory) {
    ++(memory->parent != nullptr ? control().uses_of_sub_buffers : control().uses_of_whole_buffers);
}

/// Enqueues `work` as a command on `size` bytes of `memory` from `offset` on.
template <class Work>
cl_int run_on(const Request& request, cl_mem memory, std::size_t offset, std::size_t size, Work work) {
    if (const cl_int code = enter("transfer")) return code;
    if (size == 0 || offset + size > memory->size) return CL_INVALID_VALUE;
    if (const cl_int code = memory->make_resident()) return code;
    count_use(memory);
    return submit(request, [held = HeldMemory(memory), offset, work] { work(held->bytes + offset); });
}

cl_int read_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, std::size_t offset, std::size_t size,
                   void* host, cl_uint count, const cl_event* waits, cl_event* event) {
    return run_on({queue, count, waits, event, blocking}, memory, offset, size,
                  [=](char* bytes) { std::memmove(host, bytes, size); });
}

cl_int write_buffer(cl_command_queue queue, cl_mem memory, cl_bool blocking, std::size_t offset, std::size_t size,
                    const void* host, cl_uint count, const cl_event* waits, cl_event* event) {
    const bool returns_early = blocking == CL_TRUE && control().blocking_writes_return_early;
    if (returns_early || control().writes_read_host_at_once) {
        const std::string aside(static_cast<const char*>(host), size);
        return run_on({queue, count, waits, event, returns_early ? CL_FALSE : blocking}, memory, offset, size,
                      [aside](char* bytes) { aside.copy(bytes, aside.size()); });
    }
    return run_on({queue, count, waits, event, blocking}, memory, offset, size,
                  [=](char* bytes) { std::memmove(bytes, host, size); });
}

cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, std::size_t from_offset, std::size_t to_offset,
                   std::size_t size, cl_uint count, const cl_event* waits, cl_event* event) {
    count_use(from);
    return run_on({queue, count, waits, event}, to, to_offset, size, [=, source = HeldMemory(from)](char* bytes) {
        std::memmove(bytes, source->bytes + from_offset, size);
    });
}

void add_svm_calls(cl_icd_dispatch& table) {
    table.clSVMAlloc = [](cl_context context, cl_svm_mem_flags, std::size_t size, cl_uint) -> void* {
        if (enter("clSVMAlloc") != CL_SUCCESS) return nullptr;
        std::vector<char> bytes(size);
        void* const first = bytes.data();
        context->shared_memory[first] = std::move(bytes);
        ++control().live_objects;
        return first;
    };
    table.clSVMFree = [](cl_context context, void* first) {
        control().live_objects -= static_cast<long>(context->shared_memory.erase(first));
    };
    table.clEnqueueSVMMap = [](cl_command_queue queue, cl_bool blocking, cl_map_flags, void*, std::size_t,
                               cl_uint count, const cl_event* waits, cl_event* event) {
        return submit({queue, count, waits, event, blocking}, [] {});
    };
    table.clEnqueueSVMUnmap = [](cl_command_queue queue, void*, cl_uint count, const cl_event* waits, cl_event* event) {
        return submit({queue, count, waits, event}, [] {});
    };
}

void add_image_calls(cl_icd_dispatch& table) {
    table.clGetSupportedImageFormats = [](cl_context, cl_mem_flags, cl_mem_object_type, cl_uint,
                                          cl_image_format* formats, cl_uint* count) {
        if (formats != nullptr) *formats = {CL_R, CL_SIGNED_INT32};
        if (count != nullptr) *count = 1;
        return enter("clGetSupportedImageFormats");
    };
    table.clCreateImage = [](cl_context context, cl_mem_flags flags, const cl_image_format*,
                             const cl_image_desc* description, void* host, cl_int* code) {
        return create_buffer(context, flags, 4 * description->image_width, host, code);
    };
    table.clGetImageInfo = [](cl_mem, cl_image_info, std::size_t room, void* value, std::size_t* needed) {
        return Answer{room, value, needed}(std::size_t{4});
    };
    table.clEnqueueReadImage = [](cl_command_queue queue, cl_mem image, cl_bool blocking, const std::size_t* origin,
                                  const std::size_t* region, std::size_t, std::size_t, void* host, cl_uint count,
                                  const cl_event* waits, cl_event* event) {
        return read_buffer(queue, image, blocking, 4 * origin[0], 4 * region[0], host, count, waits, event);
    };
    table.clEnqueueWriteImage = [](cl_command_queue queue, cl_mem image, cl_bool blocking, const std::size_t* origin,
                                   const std::size_t* region, std::size_t, std::size_t, const void* host, cl_uint count,
                                   const cl_event* waits, cl_event* event) {
        return write_buffer(queue, image, blocking, 4 * origin[0], 4 * region[0], host, count, waits, event);
    };
    table.clEnqueueCopyBufferToImage = [](cl_command_queue queue, cl_mem buffer, cl_mem image, std::size_t offset,
                                          const std::size_t* origin, const std::size_t* region, cl_uint count,
                                          const cl_event* waits, cl_event* event) {
        return copy_buffer(queue, buffer, image, offset, 4 * origin[0], 4 * region[0], count, waits, event);
    };
    table.clCreateSampler = [](cl_context context, cl_bool, cl_addressing_mode, cl_filter_mode, cl_int* code) {
        return succeeds(enter("clCreateSampler"), code) ? make_in<_cl_sampler>(context) : nullptr;
    };
    table.clReleaseSampler = release;
}

}  // namespace

void add_memory_calls(cl_icd_dispatch& table) {
    table.clCreateBuffer = create_buffer;
    table.clCreateSubBuffer = create_sub_buffer;
    table.clEnqueueMigrateMemObjects = [](cl_command_queue queue, cl_uint, const cl_mem* memory, cl_mem_migration_flags,
                                          cl_uint count, const cl_event* waits, cl_event* event) {
        if (const cl_int code = enter("clEnqueueMigrateMemObjects")) return code;
        if (const cl_int code = memory[0]->make_resident()) return code;
        return submit({queue, count, waits, event, CL_FALSE, CL_COMMAND_MIGRATE_MEM_OBJECTS}, [] {});
    };
    table.clEnqueueReadBuffer = read_buffer;
    table.clEnqueueWriteBuffer = write_buffer;
    table.clEnqueueCopyBuffer = copy_buffer;
    table.clEnqueueFillBuffer = [](cl_command_queue queue, cl_mem memory, const void* pattern, std::size_t each,
                                   std::size_t offset, std::size_t size, cl_uint count, const cl_event* waits,
                                   cl_event* event) {
        const std::string value(static_cast<const char*>(pattern), each);
        return run_on({queue, count, waits, event}, memory, offset, size, [=](char* bytes) {
            for (std::size_t at = 0; at < size; at += each) value.copy(bytes + at, each);
        });
    };
    table.clEnqueueMapBuffer = [](cl_command_queue queue, cl_mem memory, cl_bool blocking, cl_map_flags,
                                  std::size_t offset, std::size_t size, cl_uint count, const cl_event* waits,
                                  cl_event* event, cl_int* code) -> void* {
        const cl_int mapped = run_on({queue, count, waits, event, blocking}, memory, offset, size, [](char*) {});
        return succeeds(mapped, code) ? memory->bytes + offset : nullptr;
    };
    table.clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem memory, void*, cl_uint count,
                                       const cl_event* waits, cl_event* event) {
        return run_on({queue, count, waits, event}, memory, 0, 1, [](char*) {});
    };
    table.clGetMemObjectInfo = get_memory_info;
    table.clRetainMemObject = retain;
    table.clReleaseMemObject = release;
    add_image_calls(table);
    add_svm_calls(table);
}

}  // namespace test_driver
