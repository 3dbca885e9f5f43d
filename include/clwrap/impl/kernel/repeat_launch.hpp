#pragma once

#include <mutex>
#include <utility>

#include "clwrap/impl/kernel/host_launch.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// The launch in a loop: only a size, and numbers and buffers of the types that have passed their checks before. It is
// unrolled for the call, and decides nothing itself: whatever is unusual goes to launch_kernel().

/// Sets one argument, if that needs no check and no conversion.
template <class Value>
CLWRAP_INLINE bool set_by_shortcut(const KernelState& kernel, Slot& slot, cl_uint index, const Argument& argument) {
    constexpr const ArgumentType* type = ArgumentOf<Value>::type;
    if (slot.type != type) return false;
    if (slot.key == argument.key && slot.holds_key) return true;
    if constexpr (type->kind == ArgumentType::Kind::number) {
        if (slot.converts) return false;
        slot.key = argument.key;
        slot.holds_key = driver().SetKernelArg(kernel.handle.get(), index, type->element.size, &slot.key) == CL_SUCCESS;
    } else {
        const auto* const view = static_cast<const MemoryView*>(argument.data);
        cl_mem memory = view != nullptr && view->context == kernel.context.get() ? view->handle.load() : nullptr;
        if (memory == nullptr || view->allocation->host != nullptr) return false;
        slot.key = argument.key;
        slot.holds_key = driver().SetKernelArg(kernel.handle.get(), index, sizeof(cl_mem), &memory) == CL_SUCCESS;
    }
    return slot.holds_key;
}

inline void recover_or_explain(KernelState& kernel, const QueueState& queue, const LaunchState& launch,
                                           cl_int code) {
    if (!BlockPool::make_room(*kernel.context, code))
        explain_refusal(kernel, queue, range_of(kernel, queue, launch), code);
}

template <class... Values>
inline constexpr bool have_shortcuts = ((ArgumentOf<Values>::type->kind == ArgumentType::Kind::number ||
                                         ArgumentOf<Values>::type->kind == ArgumentType::Kind::buffer) &&
                                        ...);

/// Returns false, having enqueued nothing, if the launch is not of this kind.
template <class... Values, std::size_t... index>
bool repeat_launch(KernelState& kernel, const LaunchState& launch, std::index_sequence<index...> /*indices*/,
                   const Values&... values) {
    if (!launch.only_size || kernel.plain_queue == nullptr || kernel.slots.size() != sizeof...(Values)) return false;
    QueueState& queue = *kernel.plain_queue;
    if (queue.gated.load(std::memory_order_relaxed) ||
        kernel.context->wants_all_events.load(std::memory_order_relaxed) ||
        kernel.exposed.load(std::memory_order_relaxed) || launch.size.has_zero())
        return false;
    cl_int code = CL_SUCCESS;
    {
        const std::lock_guard<std::mutex> lock(kernel.mutex);
        if (kernel.has_reached_svm || should_split(kernel, launch.size, false)) return false;
        if (!(set_by_shortcut<Values>(kernel, kernel.slots[index], index, ArgumentOf<Values>::make(values)) && ...))
            return false;
        code = driver().EnqueueNDRangeKernel(queue.handle.get(), kernel.handle.get(), launch.dimensions, nullptr,
                                             launch.size.at, nullptr, 0, nullptr, nullptr);
    }
    queue.note_submitted();
    if (code != CL_SUCCESS) recover_or_explain(kernel, queue, launch, code);
    return code == CL_SUCCESS;
}

}  // namespace detail
CLWRAP_NAMESPACE_END
