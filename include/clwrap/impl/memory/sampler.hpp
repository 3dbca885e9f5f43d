#pragma once

#include <cstdint>
#include <utility>

#include "clwrap/impl/memory/new_images.hpp"
#include "clwrap/sampler.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

struct SamplerState final : Counted {
    static constexpr const char* kind = "Sampler";
    explicit SamplerState(const Ref<ContextState>& owner) noexcept : context(owner) {}

    Ref<ContextState> context;
    Handle<cl_sampler> handle;
    const std::uint64_t serial = context->next_serial();

    // PoCL's pending launches keep their buffers and images alive, but not their samplers.
    ~SamplerState() {
        if (!handle || context->must_not_wait()) return;
        ignore_exceptions([&] {
            Ref<Dropped> entry = new Dropped(Fence(*context), 0);
            entry->sampler = std::move(handle);
            context->memory->dropped.add(std::move(entry));
        });
    }
};

}  // namespace detail

CLWRAP_API Sampler::Sampler(const Context& context, Filter filter, Addressing addressing, Coordinates coordinates)
    : Shared(new detail::SamplerState(&detail::Internals::state(context))) {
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

CLWRAP_API Sampler Sampler::retain(cl_sampler native) { return adopt(detail::retained(native).release()); }

CLWRAP_API Sampler Sampler::adopt(cl_sampler native) {
    detail::Handle<cl_sampler> handle = detail::adopted(native);
    Sampler sampler;
    sampler.state_ = new detail::SamplerState(detail::context_of(native, CL_SAMPLER_CONTEXT));
    sampler.state_->handle = std::move(handle);
    return sampler;
}

CLWRAP_API cl_sampler Sampler::native() const { return state().handle.get(); }

CLWRAP_IMPL_END
