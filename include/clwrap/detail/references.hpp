#pragma once

#include "clwrap/detail/config.hpp"
#include "clwrap/fwd.hpp"

CLWRAP_NAMESPACE_BEGIN

namespace detail {

/// Adds a reference to an OpenCL object, for another library to give up.
void add_reference(cl_context native);
void add_reference(cl_command_queue native);
void add_reference(cl_event native);
void add_reference(cl_kernel native);
void add_reference(cl_mem native);
void add_reference(cl_program native);
void add_reference(cl_sampler native);
void add_reference(const Device& device);

}  // namespace detail

CLWRAP_NAMESPACE_END
