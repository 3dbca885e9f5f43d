#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "clwrap/impl/kernel/argument_rules.hpp"
#include "clwrap/impl/kernel/kernel_state.hpp"
#include "clwrap/impl/kernel/numbers.hpp"
#include "clwrap/impl/memory/sampler.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

inline MemoryView* buffer_in(const Argument& argument) noexcept {
    return argument.type.kind() == ArgumentKind::buffer ? static_cast<MemoryView*>(const_cast<void*>(argument.data))
                                                        : nullptr;
}

inline ImageState* image_in(const Argument& argument) noexcept {
    return argument.type.kind() == ArgumentKind::image ? static_cast<ImageState*>(const_cast<void*>(argument.data))
                                                       : nullptr;
}

inline SamplerState* sampler_in(const Argument& argument) noexcept {
    return argument.type.kind() == ArgumentKind::sampler ? static_cast<SamplerState*>(const_cast<void*>(argument.data))
                                                         : nullptr;
}

/// The handle of a buffer of CLHPP's; null for any other argument.
inline cl_mem foreign_buffer_in(const Argument& argument) noexcept {
    return argument.type.kind() == ArgumentKind::foreign_buffer ? static_cast<cl_mem>(const_cast<void*>(argument.data))
                                                                : nullptr;
}

/// The bytes of a buffer or an image, as a launch uses them; without memory for any other argument.
inline MemoryUse use_of(const Argument& argument) noexcept {
    if (const MemoryView* view = buffer_in(argument)) return view->use(0, view->bytes, true, true);
    ImageState* const image = image_in(argument);
    return image != nullptr ? image->use(image->whole(), true) : MemoryUse{};
}

/// Whether a launch counts as writing `memory`, which is that of `argument`.
CLWRAP_DETAIL_INLINE inline bool may_write(const ParameterState& parameter, const Argument& argument,
                                           const MemoryObject& memory) noexcept {
    return !parameter.only_reads && !argument.only_read && memory.access != Access::read_only;
}

/// The context of a buffer, an image or a sampler; null for any other argument.
inline ContextState* context_in(const Argument& argument) noexcept {
    if (const MemoryView* view = buffer_in(argument)) return view->context;
    if (const ImageState* image = image_in(argument)) return image->context.get();
    return sampler_in(argument) != nullptr ? sampler_in(argument)->context.get() : nullptr;
}

/// The other shared virtual memory that the kernel reaches through an argument. Some may be null.
inline span<const void* const> svm_reached(const Argument& argument) noexcept {
    return argument.reached != nullptr ? span<const void* const>(argument.reached->data(), argument.reached->size())
                                       : span<const void* const>();
}

/// `argument` with `view` in the place of its memory.
inline Argument with_buffer(const Argument& argument, const MemoryView& view) noexcept {
    return {{ArgumentKind::buffer, argument.type.element()}, &view, 0, 0, nullptr, argument.sample};
}

inline std::string objection_to(const KernelState& kernel, std::size_t index, ArgumentType type) {
    return type_objection(type, kernel.signature.parameters[index], kernel.parameters[index].rule);
}

/// Where an argument is missing or extra, those after it are out of place, so the first that does not suit is named.
[[noreturn]] inline void refuse_count(const KernelState& kernel, Arguments given) {
    const std::size_t wanted = kernel.parameters.size();
    std::string hint;
    for (std::size_t i = 0; i < wanted && i < given.size() && hint.empty(); ++i) {
        const std::string objection = objection_to(kernel, i, given[i].type);
        if (!objection.empty())
            hint = join({"; the first that does not suit is ", kernel.argument_name(i), ", which ",
                         objection.substr(0, objection.find(';'))});
    }
    std::string missing;
    for (std::size_t i = given.size(); i < wanted && kernel.signature.known && hint.empty(); ++i)
        append_item(missing, ", ", {i, " '", kernel.signature.parameters[i].name, "'"});
    throw_argument_error(CL_INVALID_KERNEL_ARGS,
                         {kernel.signature.to_string(), ": takes ", wanted, wanted == 1 ? " argument" : " arguments",
                          ", but got ", given.size(), given.size() < wanted ? " after the launch size" : "", hint,
                          missing.empty() ? "" : "; missing: ", missing});
}

inline void check_type(const KernelState& kernel, std::size_t index, ArgumentType type) {
    const std::string objection = objection_to(kernel, index, type);
    if (objection.empty()) return;
    const bool wrong_size =
        kernel.parameters[index].rule.element.scalar == Scalar::structure && !contains(objection, ";");
    const std::string_view name = base_type(kernel.signature.parameters[index]);
    const std::string members = wrong_size ? kernel.context->code.describe_struct(kernel, name) : "";
    kernel.refuse_argument(index, CL_INVALID_ARG_VALUE,
                           {objection, members.empty() ? "" : join({"; the kernel's ", name, " has ", members}),
                            wrong_size ? "; give the host's struct the same members, in cl_ types" : ""});
}

/// Whether a number or a value goes to the driver as another type. A `cl_half` already holds a half's bits.
inline bool needs_conversion(ArgumentType type, const ParameterRule& rule) noexcept {
    const Element given = type.element();
    const Element& wanted = rule.element;
    if (!wanted.is_built_in()) return false;
    if (type.kind() == ArgumentKind::value) return given.size != wanted.size;
    return type.kind() == ArgumentKind::number && wanted.scalar != given.scalar &&
           !(given.scalar == Scalar::u16 && wanted.scalar == Scalar::f16);
}

/// What clSetKernelArg gets. `value` may point into the object itself.
struct NativeArgument {
    std::size_t size = 0;
    const void* value = nullptr;
    std::uint64_t converted[4] = {};
    const void* handle = nullptr;

    void set_handle(const void* object) noexcept {
        handle = object;
        size = sizeof handle;
        value = &handle;
    }
};

/// A device that works on the host's memory itself loads vectors from it with instructions that need them aligned.
inline void check_host_alignment(const KernelState& kernel, std::size_t index, const MemoryView& view) {
    const Element& wanted = kernel.parameters[index].rule.element;
    if (!wanted.is_built_in() || view.is_aligned_to(wanted.size)) return;
    for (std::size_t i = 0; i < kernel.context->devices.size(); ++i) {
        if (!kernel.context->device(i).shares_memory) continue;
        kernel.refuse_argument(index, CL_INVALID_ARG_VALUE,
                               {"lies in borrowed host memory that is not aligned to the ", wanted.size, " bytes of a ",
                                wanted.name(), "; align that memory, or give the Buffer a copy"});
    }
}

inline void convert_number(const KernelState& kernel, std::size_t index, const Argument& argument,
                           std::uint64_t& converted) {
    const ParameterRule& rule = kernel.parameters[index].rule;
    const Scalar given = argument.type.element().scalar, wanted = rule.element.scalar;
    const Number number(given, argument.number);
    if (number.convert(wanted, converted)) return;
    if (rule.either_sign && is_integer(wanted) &&
        number.convert(static_cast<Scalar>(static_cast<int>(wanted) ^ 1), converted))
        return;
    const char* const fault = is_integer(wanted)  ? " does not fit"
                              : is_integer(given) ? " has no exact value in it"
                                                  : " overflows it";
    const char* const cast = !is_integer(wanted)                 ? "to round it"
                             : size_of(given) == size_of(wanted) ? "to pass its bits"
                                                                 : "to keep its low bits";
    kernel.refuse_argument(index, CL_INVALID_ARG_VALUE,
                           {"has type ", describe(kernel.signature.parameters[index], rule.element), ", and ",
                            number.text(), fault, "; widen the parameter",
                            is_integer(given) && wanted != Scalar::f16
                                ? join({", or ", cast, " write static_cast<", host_name(rule.element), ">(value)"})
                                : ""});
}

/// Checks what depends on the argument's value, once its type is known to suit, and makes what the driver gets.
inline void translate(const KernelState& kernel, std::size_t index, const Argument& argument, NativeArgument& native) {
    using Kind = ArgumentKind;
    const ParameterRule& rule = kernel.parameters[index].rule;
    const auto require_context = [&](bool same) {
        if (!same)
            kernel.refuse_argument(index, CL_INVALID_CONTEXT,
                                   {"belongs to another context than the kernel; make both from one Context"});
    };
    const auto require_object = [&](const char* kind) {
        if (argument.data == nullptr)
            kernel.refuse_argument(index, CL_INVALID_ARG_VALUE,
                                   {"is an empty ", kind, ": it was moved from, or never given a value"});
        require_context(context_in(argument)->handle.get() == kernel.context->handle.get());
    };
    native.size = argument.type.element().size;
    native.value = argument.data;
    switch (argument.type.kind()) {
        case Kind::number:
        case Kind::value:
            if (argument.type.kind() == Kind::number) native.value = &argument.number;
            if (!needs_conversion(argument.type, rule)) return;
            // A value that needs it is three numbers for a 3-wide vector, which has the room of four.
            if (argument.type.kind() == Kind::value) std::memcpy(native.converted, argument.data, native.size);
            if (argument.type.kind() == Kind::number) convert_number(kernel, index, argument, native.converted[0]);
            native.size = rule.element.size;
            native.value = native.converted;
            return;
        case Kind::null:
        case Kind::svm: return native.set_handle(nullptr);
        case Kind::buffer: {
            require_object("Buffer");
            MemoryView& view = *buffer_in(argument);
            if (view.allocation->host != nullptr) check_host_alignment(kernel, index, view);
            cl_mem handle = view.handle.load();
            return native.set_handle(handle != nullptr || view.bytes == 0 ? handle
                                                                          : view.exact_handle(kernel.subject(index)));
        }
        case Kind::foreign_buffer:
            require_context(argument.data == nullptr ||
                            query<cl_context>(foreign_buffer_in(argument), CL_MEM_CONTEXT) ==
                                kernel.context->handle.get());
            return native.set_handle(argument.data);
        case Kind::local:
            // A driver refuses a size of 0, which an empty input would give.
            native.size *= argument.count == 0 ? 1 : argument.count;
            return;
        case Kind::image: {
            require_object("Image");
            const ImageState& image = *image_in(argument);
            const std::string objection = rule.form == ParameterRule::Form::image
                                              ? image_objection(image, kernel.signature.parameters[index])
                                              : std::string();
            if (!objection.empty()) kernel.refuse_argument(index, CL_INVALID_ARG_VALUE, {objection});
            return native.set_handle(image.handle.get());
        }
        case Kind::sampler: require_object("Sampler"); return native.set_handle(sampler_in(argument)->handle.get());
        default: return;
    }
}

/// All checks of one argument, without setting it.
inline void check_argument(const KernelState& kernel, std::size_t index, const Argument& argument) {
    check_type(kernel, index, argument.type);
    NativeArgument unused;
    translate(kernel, index, argument, unused);
}

/// Too much local memory aborts PoCL 3.1, and Oclgrind allocates it as the argument is set.
inline void check_local_memory(const KernelState& kernel, const QueueState& queue, Arguments arguments) {
    constexpr std::uint64_t beyond_any_device = std::uint64_t{1} << 48;
    const std::uint64_t own = kernel.limits[queue.device_index].own_local_memory;
    std::uint64_t total = own;
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (arguments[i].type.kind() != ArgumentKind::local) continue;
        const std::uint64_t element = arguments[i].type.element().size;
        if (arguments[i].count > beyond_any_device / element) {
            kernel.refuse_argument(i, CL_OUT_OF_RESOURCES,
                                   {"asks for ", arguments[i].count, " elements of local memory, but '",
                                    queue.device->name, "' has ", queue.device->local_memory, " bytes"});
        }
        total += arguments[i].count * element;
    }
    if (total > queue.device->local_memory) {
        kernel.refuse_launch(CL_OUT_OF_RESOURCES, {"the launch needs ", total, " bytes of local memory, ", own,
                                                   " of them for the kernel's own variables, but '", queue.device->name,
                                                   "' has ", queue.device->local_memory});
    }
}

}  // namespace detail
CLWRAP_IMPL_END
