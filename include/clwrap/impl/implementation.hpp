#pragma once

// The definitions of all that the public headers declare. Each folder includes only those before it in this list.

// clang-format off
#include "clwrap/impl/base/counted.hpp"
#include "clwrap/impl/base/error.hpp"
#include "clwrap/impl/base/error_codes.hpp"
#include "clwrap/impl/base/failure.hpp"
#include "clwrap/impl/base/info.hpp"
#include "clwrap/impl/device/device.hpp"
#include "clwrap/impl/device/partition.hpp"
#include "clwrap/impl/device/platform.hpp"
#include "clwrap/impl/device/selector.hpp"
#include "clwrap/impl/runtime/event.hpp"
#include "clwrap/impl/runtime/queue.hpp"
#include "clwrap/impl/runtime/user_event.hpp"
#include "clwrap/impl/ordering/submit_in_order.hpp"
#include "clwrap/impl/memory/block.hpp"
#include "clwrap/impl/memory/driver_allocator.hpp"
#include "clwrap/impl/memory/element.hpp"
#include "clwrap/impl/memory/image_commands.hpp"
#include "clwrap/impl/memory/image_format.hpp"
#include "clwrap/impl/memory/mapping.hpp"
#include "clwrap/impl/memory/new_buffers.hpp"
#include "clwrap/impl/memory/new_images.hpp"
#include "clwrap/impl/memory/pool.hpp"
#include "clwrap/impl/memory/sampler.hpp"
#include "clwrap/impl/memory/transfer.hpp"
#include "clwrap/impl/kernel/binding.hpp"
#include "clwrap/impl/kernel/host_launch.hpp"
#include "clwrap/impl/kernel/kernel.hpp"
#include "clwrap/impl/kernel/numbers.hpp"
#include "clwrap/impl/kernel/repeat_launch.hpp"
#include "clwrap/impl/kernel/signature.hpp"
#include "clwrap/impl/program/program.hpp"
#include "clwrap/impl/tuning/self_tuner.hpp"
#include "clwrap/impl/tuning/tuner.hpp"
#include "clwrap/impl/tools/profile.hpp"
#include "clwrap/impl/context/context.hpp"
#include "clwrap/impl/context/options.hpp"
// clang-format on

#ifdef CLWRAP_IMPLEMENTATION

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// The other files of the program own these through Ref, without knowing them.
// NOLINTBEGIN(bugprone-macro-parentheses): types
#define CLWRAP_DETAIL_OWNED(State)                \
    template void acquire(const State*) noexcept; \
    template void release(const State*) noexcept
#define CLWRAP_DETAIL_PUBLIC_STATE(State) \
    CLWRAP_DETAIL_OWNED(State);           \
    template void throw_empty<State>()
// NOLINTEND(bugprone-macro-parentheses)

CLWRAP_DETAIL_OWNED(BuildReport);
CLWRAP_DETAIL_OWNED(HeldError);
CLWRAP_DETAIL_OWNED(UserEventOwner);
CLWRAP_DETAIL_PUBLIC_STATE(BindingState);
CLWRAP_DETAIL_PUBLIC_STATE(ContextState);
CLWRAP_DETAIL_PUBLIC_STATE(DeviceState);
CLWRAP_DETAIL_PUBLIC_STATE(EventState);
CLWRAP_DETAIL_PUBLIC_STATE(ImageState);
CLWRAP_DETAIL_PUBLIC_STATE(KernelState);
CLWRAP_DETAIL_PUBLIC_STATE(MappingState);
CLWRAP_DETAIL_PUBLIC_STATE(MemoryView);
CLWRAP_DETAIL_PUBLIC_STATE(PoolState);
CLWRAP_DETAIL_PUBLIC_STATE(ProgramState);
CLWRAP_DETAIL_PUBLIC_STATE(QueueState);
CLWRAP_DETAIL_PUBLIC_STATE(SamplerState);
CLWRAP_DETAIL_PUBLIC_STATE(TransferState);

#undef CLWRAP_DETAIL_PUBLIC_STATE
#undef CLWRAP_DETAIL_OWNED

}  // namespace detail
CLWRAP_NAMESPACE_END

#endif
