#pragma once

// Images and samplers. PoCL keeps the pixels, and checks a command's region when that runs.

#include "buffer_calls.hpp"

namespace worst_case {

struct Sampler : Object {
    using Native = cl_sampler;
    static constexpr const char* name = "sampler";
    static constexpr cl_int invalid = CL_INVALID_SAMPLER;
    ~Sampler() override {
        if (inner != nullptr) pocl().clReleaseSampler(inner);
    }

    std::shared_ptr<Context> context;
    cl_sampler inner = nullptr;
};

inline cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                                 cl_filter_mode filter, cl_int*) {
    const auto sampler = std::make_shared<Sampler>();
    sampler->context = get<Context>(context);
    sampler->inner = created(pocl().clCreateSampler, pocl().context, normalized, addressing, filter);
    return publish(sampler, sampler->context);
}

inline void get_sampler_info(cl_sampler given, cl_sampler_info name, std::size_t room, void* value,
                             std::size_t* needed) {
    const auto sampler = get<Sampler>(given);
    if (name == CL_SAMPLER_CONTEXT) return Answer{room, value, needed}.one(native(sampler->context));
    if (name == CL_SAMPLER_REFERENCE_COUNT) return Answer{room, value, needed}.one(sampler->references);
    check(pocl().clGetSamplerInfo(sampler->inner, name, room, value, needed));
}

inline void get_image_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                              cl_image_format* formats, cl_uint* count) {
    get<Context>(context);
    check(pocl().clGetSupportedImageFormats(pocl().context, flags, type, room, formats, count));
}

inline cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                           const cl_image_desc* given, void* host, cl_int*) {
    require(given != nullptr, CL_INVALID_IMAGE_DESCRIPTOR);
    const auto image = std::make_shared<Memory>();
    image->context = get<Context>(context);
    image->type = given->image_type;
    image->flags = flags;
    cl_image_desc description = *given;
    if (description.buffer != nullptr) {
        image->parent = get<Memory>(description.buffer);
        image->allocation = image->parent->allocation;
        image->flags = inherited_flags(flags, *image->parent);
        description.buffer = image->parent->inner;
    }
    image->inner = created(pocl().clCreateImage, pocl().context, flags & ~host_access, format, &description, host);
    return image->parent ? publish(image, image->parent) : publish(image, image->context);
}

inline void get_image_info(cl_mem given, cl_image_info name, std::size_t room, void* value, std::size_t* needed) {
    const auto image = get<Memory>(given);
    if (name == CL_IMAGE_BUFFER) return Answer{room, value, needed}.one(native(image->parent));
    check(pocl().clGetImageInfo(image->inner, name, room, value, needed));
}

/// A region of an image, and its layout in host memory.
struct Pixels {
    Pixels(const std::shared_ptr<Memory>& whole, const std::size_t* first, const std::size_t* sizes,
           std::size_t row_pitch = 0, std::size_t slice_pitch = 0)
        : image(whole), origin(triple(first)), region(triple(sizes)), rows(layout(row_pitch, slice_pitch)) {}

    void read(void* host) const {
        Bytes packed(rows.count() * rows.region[0]);
        check(pocl().clEnqueueReadImage(pocl().queue, image->inner, CL_TRUE, origin.data(), region.data(), 0, 0,
                                        packed.data(), 0, nullptr, nullptr));
        copy_rows(packed.data(), {{}, rows.region, 0, 0}, static_cast<char*>(host), rows);
    }

    void write(const char* host) const {
        Bytes packed(rows.count() * rows.region[0]);
        copy_rows(host, rows, packed.data(), {{}, rows.region, 0, 0});
        check(pocl().clEnqueueWriteImage(pocl().queue, image->inner, CL_TRUE, origin.data(), region.data(), 0, 0,
                                         packed.data(), 0, nullptr, nullptr));
    }

    /// The layers of a 1D array are a slice pitch apart.
    Rows layout(std::size_t row_pitch, std::size_t slice_pitch) const {
        std::size_t pixel = 0;
        check(pocl().clGetImageInfo(image->inner, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, nullptr));
        const bool is_1d_array = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
        return {
            {}, {region[0] * pixel, is_1d_array ? 1 : region[1], region[is_1d_array ? 1 : 2]}, row_pitch, slice_pitch};
    }

    std::shared_ptr<Memory> image;
    Triple origin, region;
    Rows rows;
};

inline void read_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const std::size_t* origin,
                       const std::size_t* region, std::size_t row_pitch, std::size_t slice_pitch, void* host,
                       cl_uint count, const cl_event* waits, cl_event* event) {
    const Command command(queue, CL_COMMAND_READ_IMAGE, {count, waits, event});
    const Pixels pixels(used_by(command, image, forbids_reading), origin, region, row_pitch, slice_pitch);
    command.enqueue_read(
        host, [=] { pixels.read(host); }, blocking);
}

inline void write_image(cl_command_queue queue, cl_mem image, cl_bool blocking, const std::size_t* origin,
                        const std::size_t* region, std::size_t row_pitch, std::size_t slice_pitch, const void* host,
                        cl_uint count, const cl_event* waits, cl_event* event) {
    const Command command(queue, CL_COMMAND_WRITE_IMAGE, {count, waits, event});
    const Pixels pixels(used_by(command, image, forbids_writing), origin, region, row_pitch, slice_pitch);
    command.enqueue_write(
        host, pixels.rows.end(), [=](const char* bytes) { pixels.write(bytes); }, blocking);
}

inline void copy_image(cl_command_queue queue, cl_mem source, cl_mem target, const std::size_t* source_origin,
                       const std::size_t* target_origin, const std::size_t* region, cl_uint count,
                       const cl_event* waits, cl_event* event) {
    const Command command(queue, CL_COMMAND_COPY_IMAGE, {count, waits, event});
    const Pixels from(used_by(command, source), source_origin, region),
        to(used_by(command, target), target_origin, region);
    require(from.rows.end() == to.rows.end(), CL_IMAGE_FORMAT_MISMATCH);
    command.enqueue([=] {
        Bytes between(from.rows.end());
        from.read(between.data());
        to.write(between.data());
    });
}

inline void copy_image_to_buffer(cl_command_queue queue, cl_mem image, cl_mem given, const std::size_t* origin,
                                 const std::size_t* region, std::size_t offset, cl_uint count, const cl_event* waits,
                                 cl_event* event) {
    const Command command(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, {count, waits, event});
    const Pixels pixels(used_by(command, image), origin, region);
    const auto buffer = used_by(command, given);
    require_range(*buffer, offset, pixels.rows.end());
    command.enqueue([=] { pixels.read(buffer->bytes() + offset); });
}

inline void copy_buffer_to_image(cl_command_queue queue, cl_mem given, cl_mem image, std::size_t offset,
                                 const std::size_t* origin, const std::size_t* region, cl_uint count,
                                 const cl_event* waits, cl_event* event) {
    const Command command(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, {count, waits, event});
    const Pixels pixels(used_by(command, image), origin, region);
    const auto buffer = used_by(command, given);
    require_range(*buffer, offset, pixels.rows.end());
    command.enqueue([=] { pixels.write(buffer->bytes() + offset); });
}

/// The mapping of an image is always a copy.
inline void* map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                       const std::size_t* origin, const std::size_t* region, std::size_t* row_pitch,
                       std::size_t* slice_pitch, cl_uint count, const cl_event* waits, cl_event* event, cl_int*) {
    const Command command(queue, CL_COMMAND_MAP_IMAGE, {count, waits, event});
    const auto memory = used_by(command, image, forbids_mapping(flags));
    Pixels pixels(memory, origin, region);
    const std::shared_ptr<char> copy = allocate(pixels.rows.end());
    command.enqueue(
        [=] {
            if (flags != CL_MAP_WRITE_INVALIDATE_REGION) pixels.read(copy.get());
        },
        blocking);
    pixels.image = {std::shared_ptr<Memory>(), memory.get()};  // An image must not own itself through its mapping.
    memory->mappings.push_back({copy.get(), [=] {
                                    if (maps_for_writing(flags)) pixels.write(copy.get());
                                }});
    const bool has_slices = memory->type == CL_MEM_OBJECT_IMAGE3D || memory->type == CL_MEM_OBJECT_IMAGE1D_ARRAY ||
                            memory->type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    *row_pitch = pixels.rows.row_pitch;
    if (slice_pitch != nullptr) *slice_pitch = has_slices ? pixels.rows.slice_pitch : 0;
    return copy.get();
}

inline void add_image_calls() {
    WORST_CASE_CALL(clCreateSampler, create_sampler);
    WORST_CASE_CALL(clGetSamplerInfo, get_sampler_info);
    WORST_CASE_CALL(clRetainSampler, retain<Sampler>);
    WORST_CASE_CALL(clReleaseSampler, release<Sampler>);
    WORST_CASE_CALL(clGetSupportedImageFormats, get_image_formats);
    WORST_CASE_CALL(clCreateImage, create_image);
    WORST_CASE_CALL(clGetImageInfo, get_image_info);
    WORST_CASE_CALL(clEnqueueReadImage, read_image);
    WORST_CASE_CALL(clEnqueueWriteImage, write_image);
    WORST_CASE_CALL(clEnqueueCopyImage, copy_image);
    WORST_CASE_CALL(clEnqueueCopyImageToBuffer, copy_image_to_buffer);
    WORST_CASE_CALL(clEnqueueCopyBufferToImage, copy_buffer_to_image);
    WORST_CASE_CALL(clEnqueueMapImage, map_image);
}

}  // namespace worst_case
