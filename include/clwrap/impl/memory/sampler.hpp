#pragma once

#include "clwrap/impl/memory/image_state.hpp"
#include "clwrap/impl/runtime/context.hpp"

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

namespace detail {

struct SamplerState final : Counted {
    static constexpr const char* kind = "Sampler";
    Ref<ContextState> context;
    Handle<cl_sampler> handle;
    const std::uint64_t serial = next_serial();

    // PoCL's pending launches keep their buffers and images alive, but not their samplers.
    ~SamplerState() override {
        if (handle) ignore_exceptions([&] { retire(); });
    }
    void retire() { context->retire(new Boxed<Handle<cl_sampler>>(std::move(handle))); }
};

}  // namespace detail

/// The argument for a kernel's `sampler_t`.
class Sampler : public detail::Shared<detail::SamplerState> {
public:
    /// An empty object, to assign to later.
    Sampler() noexcept = default;
    /// Throws UnsupportedError if the device has no images.
    explicit Sampler(const Context& context, Filter filter = Filter::nearest,
                     Addressing addressing = Addressing::clamp_to_edge, Coordinates coordinates = Coordinates::pixels)
        : Shared(new detail::SamplerState) {
        state_->context = &detail::Internals::state(context);
        detail::throw_if(detail::check_has_images(*state_->context));
        const bool normalized = coordinates == Coordinates::normalized;
        if (!normalized && (addressing == Addressing::repeat || addressing == Addressing::mirrored_repeat)) {
            detail::throw_argument_error(CL_INVALID_VALUE, {"a sampler that repeats needs Coordinates::normalized"});
        }
        cl_int code = CL_SUCCESS;
        *state_->handle.receiver() = detail::driver().CreateSampler(context.native(), normalized ? CL_TRUE : CL_FALSE,
                                                                    static_cast<cl_addressing_mode>(addressing),
                                                                    static_cast<cl_filter_mode>(filter), &code);
        detail::check(code, "making a sampler");
    }
    /// Wraps `native`, and adds a reference.
    static Sampler retain(cl_sampler native) { return Sampler(detail::retained(native)); }
    /// Wraps `native`, and takes over the caller's reference.
    static Sampler adopt(cl_sampler native) { return Sampler(detail::adopted(native)); }
    /// The OpenCL handle.
    cl_sampler native() const { return state().handle.get(); }
    /// Any `CL_SAMPLER_...` value; see Device::info().
    template <class T>
    T info(cl_sampler_info what) const {
        return detail::query<T>(native(), what);
    }

private:
    explicit Sampler(detail::Handle<cl_sampler> handle) : Shared(new detail::SamplerState) {
        state_->context = detail::context_of(handle.get(), CL_SAMPLER_CONTEXT);
        state_->handle = std::move(handle);
    }
};

CLWRAP_NAMESPACE_END
