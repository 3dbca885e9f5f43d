#pragma once

// CLHPP comes first, so that the application's CL_HPP_* macros decide how the OpenCL headers are set up. Without any,
// it is given the application's target for those headers, or 300, which every release of it knows. So it prints no
// note.
#ifndef CL_HPP_TARGET_OPENCL_VERSION
#if defined(CL_TARGET_OPENCL_VERSION) && !defined(CLWRAP_DETAIL_CHOSE_TARGET)
#define CL_HPP_TARGET_OPENCL_VERSION CL_TARGET_OPENCL_VERSION
#else
#define CL_HPP_TARGET_OPENCL_VERSION 300
#endif
#endif
#if CL_HPP_TARGET_OPENCL_VERSION < 200 && !defined(CL_HPP_MINIMUM_OPENCL_VERSION)
#define CL_HPP_MINIMUM_OPENCL_VERSION CL_HPP_TARGET_OPENCL_VERSION
#endif
#include <CL/opencl.hpp>

#include <type_traits>

#include "clwrap/clwrap.hpp"
#include "clwrap/detail/references.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// CLHPP's inline functions differ with its macros, and two translation units may disagree on those. So none that can
// report an error is called here: references are taken through clwrap's own table, and CLHPP only adopts them.

template <class Native>
void add_reference(Native native) {
    const cl_int code = retain_native(native);
    if (code != CL_SUCCESS) throw_argument_error(code, {"retaining an OpenCL object failed: ", error_message(code)});
}

template <class Wrapper, class Native>
Wrapper share_with_clhpp(Native native) {
    Wrapper wrapper;
    if (native != nullptr) add_reference(native);
    wrapper() = native;
    return wrapper;
}

/// A `cl::Buffer` has no element type, so any global or constant pointer accepts it.
template <class T>
struct ArgumentOf<T, std::enable_if_t<std::is_base_of_v<cl::Buffer, T>>> {
    static Argument make(const cl::Buffer& buffer) noexcept {
        return argument_at<ArgumentKind::foreign_buffer>(buffer());
    }
};

template <class T>
struct ArgumentOf<T, std::enable_if_t<std::is_base_of_v<cl::Image, T> || std::is_same_v<T, cl::Sampler>>> {
    static Argument make(const T& /*object*/) noexcept {
        static_assert(sizeof(T) == 0, "clwrap: pass an image or a sampler of CLHPP's through from_clhpp");
        return {};
    }
};

template <class T>
inline constexpr ImageType image_type_of = std::is_same_v<T, cl::Image1D>         ? ImageType::image1d
                                           : std::is_same_v<T, cl::Image1DArray>  ? ImageType::image1d_array
                                           : std::is_same_v<T, cl::Image1DBuffer> ? ImageType::image1d_buffer
                                           : std::is_same_v<T, cl::Image2DArray>  ? ImageType::image2d_array
                                           : std::is_same_v<T, cl::Image3D>       ? ImageType::image3d
                                                                                  : ImageType::image2d;

}  // namespace detail

/// The same platform, for CLHPP. Like every conversion here it shares the object and copies nothing.
inline cl::Platform to_clhpp(const Platform& platform) { return cl::Platform(platform.native()); }
/// The same device, for CLHPP.
inline cl::Device to_clhpp(const Device& device) {
    // Only a sub-device counts its references, and a driver of OpenCL 1.1 has neither.
    const Result<cl_device_id> parent = device.try_info<CL_DEVICE_PARENT_DEVICE>();
    if (parent && *parent != nullptr) detail::add_reference(device.native());
    return cl::Device(device.native(), false);
}
/// The same context, for CLHPP.
inline cl::Context to_clhpp(const Context& context) { return detail::share_with_clhpp<cl::Context>(context.native()); }
/// The same queue, for CLHPP.
inline cl::CommandQueue to_clhpp(const Queue& queue) {
    return detail::share_with_clhpp<cl::CommandQueue>(queue.native());
}
/// The same event, for CLHPP.
inline cl::Event to_clhpp(const Event& event) { return detail::share_with_clhpp<cl::Event>(event.native()); }
/// The same user event, for CLHPP.
inline cl::UserEvent to_clhpp(const UserEvent& event) {
    return detail::share_with_clhpp<cl::UserEvent>(event.native());
}
/// The same program, for CLHPP.
inline cl::Program to_clhpp(const Program& program) { return detail::share_with_clhpp<cl::Program>(program.native()); }
/// The same compiled object, for CLHPP.
inline cl::Program to_clhpp(const CompiledSource& object) {
    return detail::share_with_clhpp<cl::Program>(object.native());
}
/// The same kernel, for CLHPP.
inline cl::Kernel to_clhpp(const Kernel& kernel) { return detail::share_with_clhpp<cl::Kernel>(kernel.native()); }
/// The same sampler, for CLHPP.
inline cl::Sampler to_clhpp(const Sampler& sampler) { return detail::share_with_clhpp<cl::Sampler>(sampler.native()); }
/// The same buffer, for CLHPP; a null one if it has no elements.
template <int = 0, class T>  // The int keeps `to_clhpp<cl::Image3D>` from instantiating a Buffer of that.
cl::Buffer to_clhpp(const Buffer<T>& buffer) {
    return detail::share_with_clhpp<cl::Buffer>(buffer.native());
}
/// The same image, as the CLHPP class `Wrapper`. Throws ArgumentError if the image is of another kind.
template <class Wrapper = cl::Image2D, class Pixel>
Wrapper to_clhpp(const Image<Pixel>& image) {
    if (image.type() != detail::image_type_of<Wrapper>) {
        detail::throw_argument_error(
            CL_INVALID_MEM_OBJECT,
            {"to_clhpp was asked for an ", detail::image_type_name(detail::image_type_of<Wrapper>),
             ", but the image is an ", detail::image_type_name(image.type())});
    }
    return detail::share_with_clhpp<Wrapper>(image.native());
}

/// The same platform, for clwrap. Like every conversion from CLHPP it throws ArgumentError for a null object.
inline Platform from_clhpp(const cl::Platform& platform) { return Platform::retain(platform()); }
/// The same device, for clwrap.
inline Device from_clhpp(const cl::Device& device) { return Device::retain(device()); }
/// The same context, for clwrap; see Context::retain().
inline Context from_clhpp(const cl::Context& context, const ContextOptions& options = {}) {
    return Context::retain(context(), options);
}
/// The same queue, for clwrap.
inline Queue from_clhpp(const cl::CommandQueue& queue) { return Queue::retain(queue()); }
/// The same event, for clwrap.
inline Event from_clhpp(const cl::Event& event) { return Event::retain(event()); }
/// The same user event, for clwrap.
inline UserEvent from_clhpp(const cl::UserEvent& event) { return UserEvent::retain(event()); }
/// The same built program, for clwrap.
inline Program from_clhpp(const cl::Program& program) { return Program::retain(program()); }
/// The same kernel, for clwrap.
inline Kernel from_clhpp(const cl::Kernel& kernel) { return Kernel::retain(kernel()); }
/// The same sampler, for clwrap.
inline Sampler from_clhpp(const cl::Sampler& sampler) { return Sampler::retain(sampler()); }
/// The same buffer, with elements of type `T`.
template <class T = std::byte>
Buffer<T> from_clhpp(const cl::Buffer& buffer) {
    return Buffer<T>::retain(buffer());
}
/// The same image, with pixels of type `Pixel`.
template <class Pixel>
Image<Pixel> from_clhpp(const cl::Image& image) {
    return Image<Pixel>::retain(image());
}

CLWRAP_NAMESPACE_END
