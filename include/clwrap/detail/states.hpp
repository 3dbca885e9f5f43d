#pragma once

#include "clwrap/detail/config.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// What the public objects hold. The implementation defines these.
struct BindingState;
class ContextState;
struct DeviceState;
struct EventState;
struct ImageState;
struct KernelState;
struct MappingState;
struct MemoryView;
struct PoolState;
struct QueueState;
struct SamplerState;
struct TransferState;
struct UserEventOwner;

}  // namespace detail
CLWRAP_NAMESPACE_END
