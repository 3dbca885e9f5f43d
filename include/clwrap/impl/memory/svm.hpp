#pragma once

#include <new>

#include "clwrap/impl/device/newer_calls.hpp"
#include "clwrap/svm.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API bool supports_svm(const Device& device, Svm kind) {
    namespace newer = detail::newer;
    const cl_bitfield needed = kind == Svm::coarse ? newer::svm_coarse_buffer
                               : kind == Svm::fine ? newer::svm_fine_buffer
                                                   : newer::svm_fine_buffer | newer::svm_atomics;
    return (detail::InfoReader(device.native()).value<cl_ulong>(newer::device_svm_capabilities) & needed) == needed &&
           detail::NewerDriver(detail::Internals::state(device)).SVMAlloc.function != nullptr;
}

CLWRAP_IMPL_END
