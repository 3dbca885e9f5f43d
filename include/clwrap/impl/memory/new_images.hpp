#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "clwrap/image.hpp"
#include "clwrap/impl/memory/image_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// Image's constructors.

inline Failure check_has_images(const ContextState& context) {
    for (std::size_t i = 0; i < context.devices.size(); ++i) {
        InfoReader reader(context.device(i).id);
        if (reader.value<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != CL_FALSE) return {};
        if (reader.status() != CL_SUCCESS)
            return make_driver_error(reader.status(), {"asking whether a device has images"});
    }
    return make_error(unsupported(context.device(), {"images and samplers"}));
}

inline Failure list_image_formats(const ContextState& context, ImageType type, Access access,
                                  List<ImageFormat>& formats) {
    const auto ask = [&](cl_uint room, cl_image_format* native, cl_uint* count) {
        return driver().GetSupportedImageFormats(context.handle.get(), flags_of(access).bits(),
                                                 static_cast<cl_mem_object_type>(type), room, native, count);
    };
    cl_uint count = 0;
    cl_int code = ask(0, nullptr, &count);
    List<cl_image_format> native(code == CL_SUCCESS ? count : 0);
    if (!native.empty()) code = ask(count, native.data(), nullptr);
    if (code != CL_SUCCESS) return make_driver_error(code, {"listing the image formats"});
    for (const cl_image_format& format : native)
        formats.push_back({format.image_channel_order, format.image_channel_data_type});
    return {};
}

inline Failure check_pixel_size(const ImageState& image) {
    InfoReader reader(image.handle.get());
    const auto stored = reader.value<std::size_t>(CL_IMAGE_ELEMENT_SIZE);
    if (reader.status() != CL_SUCCESS) return make_driver_error(reader.status(), {"asking for the size of a pixel"});
    if (stored == image.pixel) return {};
    return make_argument_error(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                               {"a pixel of format ", format_name(image.format), " has ", stored,
                                " bytes, but the pixel type has ", image.pixel});
}

// Not every driver refuses a size above its limits, and some then crash.
inline Failure check_image_size(const ContextState& context, const ImageGeometry& geometry) {
    const Device& device = context.devices.front();
    const bool volume = geometry.type == ImageType::image3d;
    cl_device_info limits[] = {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT,
                               CL_DEVICE_IMAGE_MAX_ARRAY_SIZE};
    if (geometry.type == ImageType::image1d_buffer) limits[0] = CL_DEVICE_IMAGE_MAX_BUFFER_SIZE;
    if (geometry.type == ImageType::image1d_array) limits[1] = CL_DEVICE_IMAGE_MAX_ARRAY_SIZE;
    Triple most{{1, 1, 1}};
    InfoReader reader(device.native());
    bool fits = !geometry.size.has_zero();
    for (cl_uint i = 0; i < geometry.dimensions; ++i) {
        most.at[i] = reader.value<std::size_t>(volume ? CL_DEVICE_IMAGE3D_MAX_WIDTH + i : limits[i]);
        fits = fits && geometry.size.at[i] <= most.at[i];
    }
    if (reader.status() != CL_SUCCESS) return make_driver_error(reader.status(), {"asking for the limits of images"});
    if (fits) return {};
    return make_argument_error(CL_INVALID_IMAGE_SIZE,
                               {"an ", image_type_name(geometry.type), " of ", geometry.size.text(geometry.dimensions),
                                " pixels is not possible on '", device.name(), "': it needs at least one, and at most ",
                                most.text(geometry.dimensions)});
}

inline void require_room_in_buffer(const MemoryView& buffer, const ImageGeometry& geometry, std::size_t pixel) {
    buffer.require_range("an image", 0, geometry.size.product(), pixel);
    if (geometry.type == ImageType::image1d_buffer) return;
    const DeviceState& device = buffer.context->device();
    const auto alignment = InfoReader(device.id).value<cl_uint>(newer::device_image_pitch_alignment);
    if (alignment == 0 ||
        (!has_word(device.extensions, "cl_khr_image2d_from_buffer") && version_number(device.version) / 100 != 2)) {
        throw_or_abort(unsupported(device, {"2D images on a buffer"}));
    }
    if (geometry.size.at[0] % alignment != 0) {
        throw_argument_error(CL_INVALID_IMAGE_SIZE, {"a 2D image on a buffer has width ", geometry.size.at[0],
                                                     ", but '", device.name, "' needs a multiple of ", alignment});
    }
}

/// The access of an image on `buffer`, which cannot be more than the buffer's.
inline Access access_on_buffer(const MemoryView& buffer, Access asked) {
    const Access allowed = buffer.allocation->access;
    if (allowed == Access::read_write || asked == allowed) return asked;
    if (asked == Access::read_write) return allowed;
    throw_argument_error(
        CL_INVALID_VALUE,
        {"an image with Access::", asked == Access::read_only ? "read_only" : "write_only",
         " cannot lie on a buffer with Access::", allowed == Access::read_only ? "read_only" : "write_only",
         "; make the buffer with Access::read_write"});
}

/// On a CPU a mapping is the memory itself, so a buffer on the mapped address can stand in for the sub-buffer.
inline Handle<cl_mem> alias_of(const MemoryView& view) {
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = view.context->service_queue(code);
    void* address = nullptr;
    if (code == CL_SUCCESS)
        address = driver().EnqueueMapBuffer(queue, view.root(), CL_TRUE, CL_MAP_READ, view.offset, view.bytes, 0,
                                            nullptr, nullptr, &code);
    if (code == CL_SUCCESS) code = driver().EnqueueUnmapMemObject(queue, view.root(), address, 0, nullptr, nullptr);
    if (code == CL_SUCCESS) code = driver().Finish(queue);
    Handle<cl_mem> alias;
    if (code == CL_SUCCESS)
        *alias.receiver() =
            driver().CreateBuffer(view.context->handle.get(), CL_MEM_USE_HOST_PTR, view.bytes, address, &code);
    check(code, "making an image on a part of a buffer");
    return alias;
}

inline cl_image_desc native_description(const ImageGeometry& geometry) noexcept {
    cl_image_desc description{};
    description.image_type = static_cast<cl_mem_object_type>(geometry.type);
    description.image_width = geometry.size.at[0];
    (geometry.type == ImageType::image1d_array ? description.image_array_size : description.image_height) =
        geometry.dimensions > 1 ? geometry.size.at[1] : 0;
    (geometry.type == ImageType::image2d_array ? description.image_array_size : description.image_depth) =
        geometry.dimensions > 2 ? geometry.size.at[2] : 0;
    return description;
}

CLWRAP_API Failure make_image(ContextState& context, const ImageGeometry& geometry, const ImageFormat& format,
                              Access access, std::size_t pixel, MemoryView* buffer, Ref<ImageState>& image) {
    if (Failure failed = check_has_images(context)) return failed;
    if (Failure failed = check_image_size(context, geometry)) return failed;
    if (buffer != nullptr) {
        require_room_in_buffer(*buffer, geometry, pixel);
        access = access_on_buffer(*buffer, access);
    }
    List<ImageFormat> formats;
    if (Failure failed = list_image_formats(context, geometry.type, access, formats)) return failed;
    if (!formats.contains(format))
        return make_error(unsupported(
            context.device(), {"the format ", format_name(format), " for an ", image_type_name(geometry.type)}));

    image = new ImageState(&context);
    image->own_memory.bytes = geometry.size.product() * pixel;
    image->own_memory.starts_unwritten = true;
    image->is_own = true;
    if (buffer == nullptr) context.memory->dropped.wait_until_within_limit();
    if (buffer != nullptr && context.device().quirks.misplaces_image_on_sub_buffer) remove_margins(*buffer->allocation);
    if (buffer != nullptr) ++buffer->allocation->images;
    image->buffer = buffer;
    image->geometry = geometry;
    image->format = format;
    image->access = access;
    image->pixel = pixel;
    const cl_image_format native_format{format.order, format.type};
    cl_image_desc description = native_description(geometry);
    if (buffer != nullptr) description.buffer = buffer->exact_handle("the buffer of an image");
    const bool on_sub_buffer = buffer != nullptr && description.buffer != buffer->root();
    if (on_sub_buffer && context.device().quirks.misplaces_image_on_sub_buffer)
        return make_error(unsupported(context.device(), {"images on a slice"}));
    if (on_sub_buffer && context.device().quirks.refuses_image_on_sub_buffer && context.device().shares_memory) {
        image->alias = alias_of(*buffer);
        description.buffer = image->alias.get();
    }
    const auto create = [&] {
        cl_int created = CL_SUCCESS;
        *image->handle.receiver() = driver().CreateImage(context.handle.get(), flags_of(access).bits(), &native_format,
                                                         &description, nullptr, &created);
        return created;
    };
    const cl_int code = retry_after_freeing_pools(context, create);
    if (code != CL_SUCCESS) {
        return make_driver_error(
            code, {"making an ", image_type_name(geometry.type), " of ", geometry.size.text(geometry.dimensions),
                   " pixels of ", format_name(format), " on '", context.device().name, "'"});
    }
    return check_pixel_size(*image);
}

CLWRAP_API Ref<ImageState> wrap_image(cl_mem memory, bool adopt, std::size_t pixel) {
    Handle<cl_mem> handle = adopt ? adopted(memory) : retained(memory);
    const auto type = query<cl_mem_object_type>(memory, CL_MEM_TYPE);
    if (type < CL_MEM_OBJECT_IMAGE2D || type > CL_MEM_OBJECT_IMAGE1D_BUFFER)
        throw_argument_error(CL_INVALID_MEM_OBJECT, {"this cl_mem is not an image; a buffer is wrapped by Buffer"});
    Ref<ImageState> image = new ImageState(context_of(memory, CL_MEM_CONTEXT));
    image->handle = std::move(handle);
    image->pixel = pixel;
    ImageGeometry& geometry = image->geometry;
    geometry = {static_cast<ImageType>(type), 0, {{1, 1, 1}}};
    const auto add_axis = [&](cl_image_info name) {
        geometry.size.at[geometry.dimensions++] = query<std::size_t>(memory, name);
    };
    add_axis(CL_IMAGE_WIDTH);
    if (type <= CL_MEM_OBJECT_IMAGE2D_ARRAY) add_axis(CL_IMAGE_HEIGHT);
    if (type == CL_MEM_OBJECT_IMAGE3D) add_axis(CL_IMAGE_DEPTH);
    if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY) add_axis(CL_IMAGE_ARRAY_SIZE);
    const auto format = query<cl_image_format>(memory, CL_IMAGE_FORMAT);
    image->format = {format.image_channel_order, format.image_channel_data_type};
    image->access = access_in(query<cl_mem_flags>(memory, CL_MEM_FLAGS));
    image->own_memory.bytes = geometry.size.product() * pixel;
    image->own_memory.exposed = true;
    auto* const under = InfoReader(memory).value<cl_mem>(CL_IMAGE_BUFFER);
    if (under != nullptr && InfoReader(under).value<cl_mem_object_type>(CL_MEM_TYPE) == CL_MEM_OBJECT_BUFFER) {
        image->buffer = wrap_buffer(under, false, 1);
        ++image->buffer->allocation->images;
    } else {
        image->record = image->context->memory->native_records.join(memory, image->own_memory);
    }
    throw_if(check_pixel_size(*image));
    return image;
}

}  // namespace detail

CLWRAP_API std::vector<ImageFormat> image_formats(const Context& context, ImageType type, Access access) {
    detail::List<ImageFormat> formats;
    if (context.device().supports_images())
        detail::throw_if(detail::list_image_formats(detail::Internals::state(context), type, access, formats));
    return {formats.begin(), formats.end()};
}

CLWRAP_IMPL_END
