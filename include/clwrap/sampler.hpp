#pragma once

#include "clwrap/context.hpp"

CLWRAP_NAMESPACE_BEGIN

/// How a sampler reads between pixels.
enum class Filter {
    nearest = CL_FILTER_NEAREST,  ///< The closest pixel.
    linear = CL_FILTER_LINEAR,    ///< A blend of the neighbours.
};

/// What a sampler reads outside the image.
enum class Addressing {
    none = CL_ADDRESS_NONE,                        ///< The kernel stays inside.
    clamp_to_edge = CL_ADDRESS_CLAMP_TO_EDGE,      ///< The nearest pixel of the edge.
    clamp = CL_ADDRESS_CLAMP,                      ///< Black.
    repeat = CL_ADDRESS_REPEAT,                    ///< The image again. Needs normalized coordinates.
    mirrored_repeat = CL_ADDRESS_MIRRORED_REPEAT,  ///< Its mirror image. Needs normalized coordinates.
};

/// What a sampler's coordinates count.
enum class Coordinates {
    pixels,      ///< Pixels.
    normalized,  ///< The image's size: 0 to 1.
};

/// The argument for a kernel's `sampler_t`.
class Sampler : public detail::Shared<detail::SamplerState>, public InfoQueries<Sampler> {
public:
    /// An empty object, to assign to later.
    Sampler() noexcept = default;
    /// Throws UnsupportedError if the device has no images.
    explicit Sampler(const Context& context, Filter filter = Filter::nearest,
                     Addressing addressing = Addressing::clamp_to_edge, Coordinates coordinates = Coordinates::pixels);
    /// Wraps `native`, and adds a reference.
    static Sampler retain(cl_sampler native);
    /// Wraps `native`, and takes over the caller's reference.
    static Sampler adopt(cl_sampler native);
    /// The OpenCL handle.
    cl_sampler native() const;

private:
    friend class InfoQueries<Sampler>;
    static constexpr cl_uint first_query = CL_SAMPLER_REFERENCE_COUNT, last_query = 0x115F;
    detail::InfoSource info_source() const { return native(); }
};

CLWRAP_NAMESPACE_END
