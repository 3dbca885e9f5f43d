#pragma once

#include <cstddef>

#include "clwrap/image.hpp"
#include "clwrap/impl/memory/image_commands.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

CLWRAP_API Failure ImageBase::try_make(const Context& context, const ImageShape& shape, const ImageFormat& format,
                                       Access access, std::size_t pixel, Ref<ImageState>& image) {
    return make_image(Internals::state(context), Internals::state(shape), format, access, pixel, nullptr, image);
}

CLWRAP_API Ref<ImageState> ImageBase::make(const Context& context, const ImageShape& shape, const ImageFormat& format,
                                           Access access, std::size_t pixel) {
    return make_image(Internals::state(context), Internals::state(shape), format, access, pixel, nullptr);
}

CLWRAP_API Ref<ImageState> ImageBase::make_on(const BufferBase& buffer, const ImageGeometry& geometry,
                                              const ImageFormat& format, Access access, std::size_t pixel) {
    MemoryView& view = Internals::state(buffer);
    return make_image(*view.context, geometry, format, access, pixel, &view);
}

CLWRAP_API Ref<ImageState> ImageBase::wrap(cl_mem native, bool adopt, std::size_t pixel) {
    return wrap_image(adopt ? adopted(native) : retained(native), pixel);
}

CLWRAP_API cl_mem ImageBase::expose() const {
    state().share();
    memory_of(state()).exposed = true;
    return state().handle.get();
}

CLWRAP_API void ImageBase::set_name(std::string_view text) const { memory_of(state()).name = text; }

CLWRAP_API InfoSource ImageBase::info_source() const {
    state().share();
    return state().handle.get();
}

CLWRAP_API const ImageGeometry& ImageBase::geometry() const { return state().geometry; }

CLWRAP_API ImageFormat ImageBase::stored_format() const { return state().format; }

CLWRAP_API Context ImageBase::owner() const { return Internals::make<Context>(state().context); }

CLWRAP_API void ImageBase::require_pixels(std::size_t count) const {
    const Triple& size = geometry().size;
    if (count != size.product())
        throw_argument_error(CL_INVALID_VALUE, {described(state().use(state().whole(), false), "an image"), " of ",
                                                size.text(geometry().dimensions), " has ", size.product(),
                                                " pixels, but the host range has ", count});
}

CLWRAP_API void ImageBase::move_block(Direction direction, HostBlockSource host, const Block& part,
                                      const Order& order) const {
    static_cast<void>(transfer_image(state(), Internals::state(part), direction, host, Internals::state(order),
                                     Operation::Mode::blocking));
}

CLWRAP_API Transfer ImageBase::start_block(Direction direction, HostBlockSource host, const Block& part,
                                           const Order& order) const {
    return transfer_image(state(), Internals::state(part), direction, host, Internals::state(order),
                          Operation::Mode::tracked);
}

CLWRAP_API Event ImageBase::fill_pixels(const void* value, const Block& part, const Order& order) const {
    return as_event(fill_image(state(), Internals::state(part), value, Internals::state(order)));
}

CLWRAP_API Event ImageBase::copy_part(const ImageBase& target, const Block& from, const Block& to,
                                      const Order& order) const {
    return as_event(
        copy_image(state(), Internals::state(from), target.state(), Internals::state(to), Internals::state(order)));
}

CLWRAP_API Event ImageBase::copy_with(const BufferBase& buffer, bool to_image, const Order& order) const {
    return as_event(copy_image_and_buffer(state(), Internals::state(buffer), to_image, Internals::state(order)));
}

CLWRAP_API Ref<MappingState> ImageBase::map_pixels(const Block& part, MapMode mode, const Order& order) const {
    return map_image(state(), Internals::state(part), mode, Internals::state(order));
}

}  // namespace detail

CLWRAP_IMPL_END
