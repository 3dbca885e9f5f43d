// Buffers, 1D images of 4-byte pixels, and samplers.
#include "objects.hpp"

namespace test_driver {
namespace {

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* code) {
    if (!succeeds(size == 0 ? CL_INVALID_BUFFER_SIZE : enter("clCreateBuffer"), code)) return nullptr;
    auto* const memory = make_in<_cl_mem>(context);
    memory->size = size;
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
    memory->bytes = parent->bytes + region.origin;
    memory->size = region.size;
    return memory;
}

/// Runs `work` as a command on `size` bytes of `memory` from `offset` on.
template <class Work>
cl_int run_on(cl_command_queue queue, cl_mem memory, std::size_t offset, std::size_t size, cl_event* event, Work work) {
    if (const cl_int code = enter("transfer")) return code;
    if (size == 0 || offset + size > memory->size) return CL_INVALID_VALUE;
    if (const cl_int code = memory->make_resident()) return code;
    work(memory->bytes + offset);
    return complete(queue, event);
}

cl_int read_buffer(cl_command_queue queue, cl_mem memory, cl_bool /*blocking*/, std::size_t offset, std::size_t size,
                   void* host, cl_uint /*count*/, const cl_event* /*waits*/, cl_event* event) {
    return run_on(queue, memory, offset, size, event, [&](char* bytes) { std::memmove(host, bytes, size); });
}

cl_int write_buffer(cl_command_queue queue, cl_mem memory, cl_bool /*blocking*/, std::size_t offset, std::size_t size,
                    const void* host, cl_uint /*count*/, const cl_event* /*waits*/, cl_event* event) {
    return run_on(queue, memory, offset, size, event, [&](char* bytes) { std::memmove(bytes, host, size); });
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
    table.clEnqueueReadImage = [](cl_command_queue queue, cl_mem image, cl_bool, const std::size_t* origin,
                                  const std::size_t* region, std::size_t, std::size_t, void* host, cl_uint,
                                  const cl_event*, cl_event* event) {
        return read_buffer(queue, image, CL_TRUE, 4 * origin[0], 4 * region[0], host, 0, nullptr, event);
    };
    table.clEnqueueCopyBufferToImage = [](cl_command_queue queue, cl_mem buffer, cl_mem image, std::size_t offset,
                                          const std::size_t* origin, const std::size_t* region, cl_uint,
                                          const cl_event*, cl_event* event) {
        return write_buffer(queue, image, CL_TRUE, 4 * origin[0], 4 * region[0], buffer->bytes + offset, 0, nullptr,
                            event);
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
    table.clEnqueueReadBuffer = read_buffer;
    table.clEnqueueWriteBuffer = write_buffer;
    table.clEnqueueCopyBuffer = [](cl_command_queue queue, cl_mem from, cl_mem to, std::size_t from_offset,
                                   std::size_t to_offset, std::size_t size, cl_uint, const cl_event*, cl_event* event) {
        return write_buffer(queue, to, CL_TRUE, to_offset, size, from->bytes + from_offset, 0, nullptr, event);
    };
    table.clEnqueueFillBuffer = [](cl_command_queue queue, cl_mem memory, const void* pattern, std::size_t each,
                                   std::size_t offset, std::size_t size, cl_uint, const cl_event*, cl_event* event) {
        return run_on(queue, memory, offset, size, event, [&](char* bytes) {
            for (std::size_t at = 0; at < size; at += each) std::memcpy(bytes + at, pattern, each);
        });
    };
    table.clEnqueueMapBuffer = [](cl_command_queue queue, cl_mem memory, cl_bool, cl_map_flags, std::size_t offset,
                                  std::size_t size, cl_uint, const cl_event*, cl_event* event, cl_int* code) {
        void* address = nullptr;
        succeeds(run_on(queue, memory, offset, size, event, [&](char* bytes) { address = bytes; }), code);
        return address;
    };
    table.clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem memory, void*, cl_uint, const cl_event*,
                                       cl_event* event) { return run_on(queue, memory, 0, 1, event, [](char*) {}); };
    table.clRetainMemObject = retain;
    table.clReleaseMemObject = release;
    add_image_calls(table);
}

}  // namespace test_driver
