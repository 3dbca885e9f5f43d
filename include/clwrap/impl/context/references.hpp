#pragma once

#include "clwrap/detail/references.hpp"
#include "clwrap/impl/base/handle.hpp"
#include "clwrap/impl/device/device_state.hpp"

CLWRAP_IMPL_BEGIN

namespace detail {

CLWRAP_API void add_reference(cl_context native) { retained(native).release(); }

CLWRAP_API void add_reference(cl_command_queue native) { retained(native).release(); }

CLWRAP_API void add_reference(cl_event native) { retained(native).release(); }

CLWRAP_API void add_reference(cl_kernel native) { retained(native).release(); }

CLWRAP_API void add_reference(cl_mem native) { retained(native).release(); }

CLWRAP_API void add_reference(cl_program native) { retained(native).release(); }

CLWRAP_API void add_reference(cl_sampler native) { retained(native).release(); }

CLWRAP_API void add_reference(const Device& device) {
    if (Internals::state(device).sub_device) retained(device.native()).release();
}

}  // namespace detail

CLWRAP_IMPL_END
