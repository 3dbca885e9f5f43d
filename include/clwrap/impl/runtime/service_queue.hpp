#pragma once

#include "clwrap/impl/base/handle.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// An in-order queue of clwrap's own, for commands that must never wait behind the user's.
struct ServiceQueue {
    cl_int open(cl_context context, cl_device_id device, bool profiling = false) {
        cl_int code = CL_SUCCESS;
        handle = Handle<cl_command_queue>(
            driver().CreateCommandQueue(context, device, profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &code));
        return code;
    }
    Handle<cl_command_queue> handle;
};

}  // namespace detail
CLWRAP_NAMESPACE_END
