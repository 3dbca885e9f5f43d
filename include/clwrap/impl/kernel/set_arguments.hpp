#pragma once

#include <string>

#include "clwrap/impl/kernel/kernel_state.hpp"
#include "clwrap/impl/kernel/numbers.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

[[noreturn]] inline void refuse_count(const KernelState& kernel, std::size_t given) {
    const std::size_t wanted = kernel.slots.size();
    std::string missing;
    for (std::size_t i = given; i < wanted && kernel.signature.known; ++i)
        append_item(missing, ", ", {i, " '", kernel.signature.parameters[i].name, "'"});
    throw_argument_error(CL_INVALID_KERNEL_ARGS,
           {kernel.signature.to_string(), ": takes ", wanted, wanted == 1 ? " argument" : " arguments", ", but got ",
            given, given < wanted ? " after the launch size" : "", missing.empty() ? "" : "; missing: ", missing});
}

inline void check_type(const KernelState& kernel, std::size_t index, const ArgumentType& type) {
    const std::string objection = type_objection(type, kernel.signature.parameters[index], kernel.slots[index].rule);
    if (!objection.empty()) kernel.refuse_argument(index, CL_INVALID_ARG_VALUE, {objection});
}

/// Whether a number goes to the driver as another type. A `cl_half` already holds a half's bits.
inline bool needs_conversion(const Element& given, const ParameterRule& rule) noexcept {
    const Element& wanted = rule.element;
    return wanted.is_built_in() && wanted.scalar != given.scalar &&
           !(given.scalar == Scalar::u16 && wanted.scalar == Scalar::f16);
}

/// What clSetKernelArg gets.
struct NativeArgument {
    std::size_t size = 0;
    const void* value = nullptr;
    union {
        std::uint64_t number = 0;
        const void* handle;
    };

    void set_handle(const void* object) noexcept {
        handle = object;
        size = sizeof handle;
        value = &handle;
    }
};

/// A device that works on the host's memory itself loads vectors from it with instructions that need them aligned.
inline void check_host_alignment(const KernelState& kernel, std::size_t index, const MemoryView& view) {
    const Element& wanted = kernel.slots[index].rule.element;
    if (!wanted.is_built_in() || view.is_aligned_to(wanted.size)) return;
    for (std::size_t i = 0; i < kernel.context->devices.size(); ++i) {
        if (!kernel.context->device(i).shares_memory) continue;
        kernel.refuse_argument(index, CL_INVALID_ARG_VALUE,
                               {"lies in borrowed host memory that is not aligned to the ", wanted.size, " bytes of a ",
                                wanted.name(), "; align that memory, or give the Buffer a copy"});
    }
}

/// Checks what depends on the argument's value, once its type is known to suit.
inline void translate(const KernelState& kernel, std::size_t index, const Argument& argument,
                                      NativeArgument& native) {
    using Kind = ArgumentType::Kind;
    const Element& element = argument.type->element;
    const ParameterRule& rule = kernel.slots[index].rule;
    const auto require_object = [&](const char* kind) {
        if (argument.data == nullptr)
            kernel.refuse_argument(index, CL_INVALID_ARG_VALUE,
                                   {"is an empty ", kind, ": it was moved from, or never given a value"});
    };
    const auto require_context = [&](bool same) {
        if (!same) kernel.refuse_argument(index, CL_INVALID_CONTEXT, {"belongs to another context than the kernel"});
    };
    native.size = element.size;
    native.value = argument.data;
    switch (argument.type->kind) {
        case Kind::number:
            native.number = argument.key;
            native.value = &native.number;
            if (needs_conversion(element, rule)) {
                const Number number(element.scalar, argument.key);
                native.size = rule.element.size;
                if (number.convert(rule.element.scalar, native.number)) return;
                const char* const fault = is_integer(rule.element.scalar) ? " does not fit"
                                          : is_integer(element.scalar)    ? " has no exact value in it"
                                                                          : " overflows it";
                kernel.refuse_argument(index, CL_INVALID_ARG_VALUE,
                                       {"has type ", describe(kernel.signature.parameters[index], rule.element),
                                        ", and ", number.text(), fault});
            }
            return;
        case Kind::null: return native.set_handle(nullptr);
        case Kind::buffer: {
            require_object("Buffer");
            auto& view = *static_cast<MemoryView*>(const_cast<void*>(argument.data));
            require_context(view.context == kernel.context.get());
            if (view.allocation->host != nullptr) check_host_alignment(kernel, index, view);
            cl_mem handle = view.handle.load();
            return native.set_handle(handle != nullptr || view.bytes == 0 ? handle
                                                                          : view.exact_handle(kernel.subject(index)));
        }
        case Kind::foreign_buffer:
            require_context(argument.data == nullptr ||
                            query<cl_context>(static_cast<cl_mem>(const_cast<void*>(argument.data)), CL_MEM_CONTEXT) ==
                                kernel.context->handle.get());
            return native.set_handle(argument.data);
        case Kind::local:
            // A driver refuses a size of 0, which an empty input would give.
            native.size *= argument.key == 0 ? 1 : static_cast<std::size_t>(argument.key);
            return;
        case Kind::image: {
            require_object("Image");
            const auto& image = *static_cast<const ImageState*>(argument.data);
            require_context(image.context.get() == kernel.context.get());
            const std::string objection = rule.form == ParameterRule::Form::image
                                              ? image_objection(image, kernel.signature.parameters[index])
                                              : std::string();
            if (!objection.empty()) kernel.refuse_argument(index, CL_INVALID_ARG_VALUE, {objection});
            return native.set_handle(image.handle.get());
        }
        case Kind::sampler: {
            require_object("Sampler");
            const auto& sampler = *static_cast<const SamplerState*>(argument.data);
            require_context(sampler.context.get() == kernel.context.get());
            return native.set_handle(sampler.handle.get());
        }
        default: return;
    }
}

/// All checks of one argument, without setting it.
inline void check_argument(const KernelState& kernel, std::size_t index, const Argument& argument) {
    check_type(kernel, index, *argument.type);
    NativeArgument unused;
    translate(kernel, index, argument, unused);
}

[[noreturn]] inline void refuse_by_driver(const KernelState& kernel, std::size_t index,
                                                      const Argument& argument, cl_int code) {
    const std::string message = join({kernel.subject(index), " was given ", describe(*argument.type),
                                      ", which the driver refused: ", error_message(code)});
    if (code <= CL_INVALID_VALUE && code >= CL_INVALID_PROPERTY) throw_or_abort(ArgumentError(code, message));
    throw_or_abort(Error(code, message));
}

inline cl_int set_any_argument(KernelState& kernel, cl_uint index, const Argument& argument) {
    using Kind = ArgumentType::Kind;
    const Kind kind = argument.type->kind;
    if (kind == Kind::svm && svm_pointer(argument) != nullptr)
        return newer_driver().SetKernelArgSVMPointer.function(kernel.handle.get(), index, svm_pointer(argument));
    NativeArgument native;
    translate(kernel, index, argument, native);
    if (kind == Kind::svm) native.set_handle(nullptr);
    return driver().SetKernelArg(kernel.handle.get(), index, native.size, native.value);
}

inline void accept_type(KernelState& kernel, std::size_t index, const ArgumentType& type) {
    using Kind = ArgumentType::Kind;
    check_type(kernel, index, type);
    Slot& slot = kernel.slots[index];
    slot.type = &type;
    slot.holds_key = false;
    slot.converts = type.kind == Kind::number && needs_conversion(type.element, slot.rule);
}

/// Whether equal keys mean equal arguments.
constexpr bool is_keyed(ArgumentType::Kind kind) noexcept {
    using Kind = ArgumentType::Kind;
    return kind != Kind::value && kind != Kind::raw && kind != Kind::foreign_buffer && kind != Kind::svm;
}

/// Checks and sets all arguments, skipping those that the driver holds already. The caller holds the kernel's mutex.
inline void set_arguments(KernelState& kernel, const Argument* arguments, std::size_t count) {
    const bool trusted = !kernel.exposed.load(std::memory_order_relaxed);
    Slot* slot = kernel.slots.data();
    for (cl_uint i = 0; i < count; ++i, ++slot) {
        const Argument& argument = arguments[i];
        if (slot->type != argument.type) accept_type(kernel, i, *argument.type);
        if (slot->key == argument.key && slot->holds_key && trusted) continue;
        slot->holds_key = false;
        const cl_int code = set_any_argument(kernel, i, argument);
        if (code != CL_SUCCESS) refuse_by_driver(kernel, i, argument, code);
        slot->key = argument.key;
        slot->holds_key = is_keyed(argument.type->kind);
    }
}

/// Too much local memory aborts PoCL 3.1, and Oclgrind allocates it as the argument is set.
inline void check_local_memory(const KernelState& kernel, const QueueState& queue,
                                               const Argument* arguments, std::size_t count) {
    constexpr std::uint64_t beyond_any_device = std::uint64_t{1} << 48;
    const std::uint64_t own = kernel.limits[queue.device_index].own_local_memory;
    std::uint64_t total = own;
    for (std::size_t i = 0; i < count; ++i) {
        if (arguments[i].type->kind != ArgumentType::Kind::local) continue;
        if (arguments[i].key > beyond_any_device / arguments[i].type->element.size) {
            kernel.refuse_argument(i, CL_OUT_OF_RESOURCES,
                                   {"asks for ", arguments[i].key, " elements of local memory, but '",
                                    queue.device->name, "' has ", queue.device->local_memory, " bytes"});
        }
        total += arguments[i].key * arguments[i].type->element.size;
    }
    if (total > queue.device->local_memory) {
        kernel.refuse_launch(CL_OUT_OF_RESOURCES, {"the launch needs ", total, " bytes of local memory, ", own,
                                                   " of them for the kernel's own variables, but '", queue.device->name,
                                                   "' has ", queue.device->local_memory});
    }
}

}  // namespace detail
CLWRAP_NAMESPACE_END
