#pragma once

#include "clwrap/detail/ref.hpp"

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

struct HeldError;

/// An error as a value; empty on success. What applications recover from travels this way, so that the `try_`
/// functions work without exceptions.
using Failure = Ref<HeldError>;

}  // namespace detail
CLWRAP_NAMESPACE_END
