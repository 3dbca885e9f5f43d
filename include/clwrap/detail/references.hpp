#pragma once

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN

namespace detail {

/// Adds a reference to an OpenCL object, and returns the driver's code.
cl_int retain_native(cl_context native);
cl_int retain_native(cl_command_queue native);
cl_int retain_native(cl_event native);
cl_int retain_native(cl_kernel native);
cl_int retain_native(cl_mem native);
cl_int retain_native(cl_program native);
cl_int retain_native(cl_sampler native);
cl_int retain_native(cl_device_id native);

}  // namespace detail

CLWRAP_NAMESPACE_END
