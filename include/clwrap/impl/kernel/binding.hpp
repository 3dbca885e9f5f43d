#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clwrap/impl/kernel/repeat_launch.hpp"
#include "clwrap/impl/memory/buffer_commands.hpp"

CLWRAP_NAMESPACE_BEGIN

namespace detail {

struct BindingState final : Counted {
    static constexpr const char* kind = "Binding";

    explicit BindingState(KernelState& bound)
        : kernel(&bound), arguments(bound.parameters.size()), values(bound.parameters.size()) {}

    void set(std::size_t index, Argument argument) {
        if (index >= arguments.size()) {
            throw_argument_error(CL_INVALID_ARG_INDEX, {kernel->signature.to_string(), ": has no argument ", index,
                                                        "; it takes ", arguments.size(), ", counted from 0"});
        }
        // Ends up with the previous one, which may be slow to destroy, and so outlives the lock.
        Ref<BoundValue> value;
        ContextLock lock = kernel->context->lock();
        const bool is_new_type = arguments[index].type != argument.type;
        if (lock) lock.unlock();
        if (is_new_type) check_type(*kernel, index, argument.type);
        NativeArgument unused;
        translate(*kernel, index, argument, unused);
        // An observer may call that code of the user's after its library was to be unloaded.
        if (argument.sample != nullptr && !kernel->context->observers.empty())
            keep_library_loaded(reinterpret_cast<AnyFunction>(argument.sample));
        if (argument.data != nullptr || argument.reached != nullptr) value = new BoundValue(argument);
        lock = kernel->context->lock();
        arguments[index] = argument;
        std::swap(values[index], value);
    }

    std::size_t index_of(std::string_view name) const {
        const Signature& signature = kernel->signature;
        for (std::size_t i = 0; i < signature.parameters.size() && signature.known; ++i) {
            if (signature.parameters[i].name == name) return i;
        }
        throw_argument_error(CL_INVALID_ARG_INDEX,
                             {signature.to_string(), ": has no parameter '", name,
                              signature.known ? "'" : "' that the driver tells of; set it by index"});
    }

    /// See repeat_launch().
    bool repeat(const Launch& launch) {
        return repeat_launch(*kernel, Internals::state(launch), {arguments.data(), arguments.size()});
    }

    CLWRAP_DETAIL_NOINLINE Ref<EventState> launch(const Launch& launch, bool tracked) {
        refuse_in_forked_child();
        ContextLock lock = kernel->context->lock();
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (arguments[i].type.kind() == ArgumentKind::none)
                kernel->refuse_argument(i, CL_INVALID_KERNEL_ARGS,
                                        {"has not been set in this Binding; call set() first"});
        }
        // This launch may wait, and a callback may launch this Binding meanwhile, so it works on a copy without
        // the lock.
        const List<Argument> copied = arguments;
        const List<Ref<BoundValue>> kept = values;
        lock.unlock();
        return kernel->context->code.launch(*kernel, Internals::state(launch), {copied.data(), copied.size()}, tracked);
    }

    Ref<KernelState> kernel;
    // The context's lock guards the elements of these. Their number never changes.
    List<Argument> arguments;
    List<Ref<BoundValue>> values;
};

}  // namespace detail

CLWRAP_API Binding Binding::clone() const {
    Binding copy(new detail::BindingState(*state().kernel));
    const detail::ContextLock lock = state().kernel->context->lock();
    copy.state().arguments = state().arguments;
    copy.state().values = state().values;
    return copy;
}

CLWRAP_API void Binding::operator()(const Launch& launch) const {
    if (!state().repeat(launch)) state().launch(launch, false);
}

CLWRAP_API Event Binding::enqueue(const Launch& launch) const { return detail::as_event(state().launch(launch, true)); }

CLWRAP_API cl_kernel Binding::native() const { return state().kernel->expose(); }

CLWRAP_API void Binding::set_argument(std::size_t index, const detail::Argument& argument) const {
    state().set(index, argument);
}

CLWRAP_API std::size_t Binding::index_of(std::string_view name) const { return state().index_of(name); }

CLWRAP_NAMESPACE_END
