#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "clwrap/impl/kernel/check_arguments.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

// The caller of these holds the context's lock.

[[noreturn]] CLWRAP_DETAIL_IMPL inline void refuse_by_driver(const KernelState& kernel, std::size_t index,
                                                             const Argument& argument, cl_int code) {
    const std::string message = join({kernel.subject(index), " was given ", describe(argument.type),
                                      ", which the driver refused: ", error_message(code)});
    if (code <= CL_INVALID_VALUE && code >= CL_INVALID_PROPERTY) throw_or_abort(ArgumentError(code, message));
    throw_or_abort(Error(code, message));
}

inline bool is_svm_pointer(const Argument& argument) noexcept {
    return argument.type.kind() == ArgumentKind::svm && argument.data != nullptr;
}

/// Goes on with a new kernel of the driver's, which holds no arguments. The user's handle stays valid.
CLWRAP_DETAIL_IMPL inline void replace_native_kernel(KernelState& kernel) {
    kernel.replacement = same_kernel_anew(kernel.handle.get(),
                                          "making a kernel anew, to pass a buffer where it had shared virtual memory");
    kernel.launched = kernel.replacement.get();
    kernel.has_reached_svm = false;
    for (ParameterState& parameter : kernel.parameters) parameter.is_set = parameter.has_held_svm = false;
}

/// Sets arguments whose types are known to suit, skipping those that the driver holds already.
inline void set_arguments(KernelState& kernel, Arguments arguments) {
    if (kernel.context->device().quirks.svm_parameter_takes_no_buffer) {
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (kernel.parameters[i].has_held_svm && !is_svm_pointer(arguments[i])) replace_native_kernel(kernel);
        }
    }

    const bool exposed = kernel.exposed.load(std::memory_order_relaxed);
    for (cl_uint i = 0; i < arguments.size(); ++i) {
        const Argument& argument = arguments[i];
        ParameterState& parameter = kernel.parameters[i];
        if (parameter.type != argument.type) {
            parameter.type = argument.type;
            parameter.is_set = false;
            parameter.converts = needs_conversion(argument.type, parameter.rule);
        }
        std::uint64_t identity = 0;
        const bool identified = identify(kernel, argument, identity);
        if (identified && parameter.is_set && parameter.identity == identity && !exposed) continue;
        NativeArgument native;
        translate(kernel, i, argument, native);
        parameter.is_set = false;
        parameter.has_held_svm = parameter.has_held_svm || is_svm_pointer(argument);
        const cl_int code =
            is_svm_pointer(argument)

                ? kernel.context->memory->calls.SetKernelArgSVMPointer.function(kernel.launched, i, argument.data)
                : driver().SetKernelArg(kernel.launched, i, native.size, native.value);
        if (code != CL_SUCCESS) refuse_by_driver(kernel, i, argument, code);
        parameter.identity = identity;
        parameter.is_set = identified;
        parameter.native_size = native.size;
        if (identified && native.value != nullptr) std::memcpy(&parameter.native_value, native.value, native.size);
    }
}

/// Tells the driver which other shared virtual memory the kernel reaches, in place of what it was told before.
inline void announce_reached_svm(KernelState& kernel, Arguments arguments) {
    List<const void*> reached;
    for (const Argument& argument : arguments) {
        for (const void* pointer : svm_reached(argument)) {
            if (pointer != nullptr) reached.push_back(pointer);
        }
    }
    const bool reaches = !reached.empty();
    if (!reaches && !kernel.has_reached_svm) return;
    // The earlier list may name memory that is gone, and some drivers refuse an empty list and keep that one.
    ContextMemory& memory = *kernel.context->memory;
    if (!reaches) reached.push_back(memory.svm_placeholder(*kernel.context));
    check(memory.calls.SetKernelExecInfo.function(kernel.launched, newer::kernel_svm_pointers,
                                                  reached.size() * sizeof(void*), reached.data()),
          "naming the shared virtual memory that a kernel reaches");
    kernel.has_reached_svm = reaches;
}

}  // namespace detail
CLWRAP_COMMAND_END
