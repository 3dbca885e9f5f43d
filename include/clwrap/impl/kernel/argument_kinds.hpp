#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "clwrap/impl/kernel/convert_argument.hpp"
#include "clwrap/impl/memory/sampler.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

// What each kind of argument holds: its memory, its identity, what the driver gets for it, and what a Binding keeps.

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

/// use_of() for a command that may write through the argument or not, as far as its memory allows.
inline MemoryUse use_of(const Argument& argument, bool may_write) noexcept {
    MemoryUse use = use_of(argument);
    use.reads = true;
    use.writes = may_write && use.memory != nullptr && use.memory->access != Access::read_only;
    return use;
}

/// Whether a launch is known not to write through an argument, whatever its memory allows.
inline bool is_only_read(const ParameterState& parameter, const Argument& argument) noexcept {
    return parameter.only_reads || argument.type.is_only_read();
}

/// The bytes of one element of a buffer or of local memory, or of one pixel of an image.
inline std::size_t element_size_of(const Argument& argument) noexcept {
    const ImageState* const image = image_in(argument);
    return image != nullptr ? image->pixel : argument.type.element().size;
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

/// `argument`, with a view in the place of a buffer of CLHPP's. The view is added to `wrapped`, which keeps it alive.
inline Argument with_foreign_wrapped(const Argument& argument, List<Ref<MemoryView>>& wrapped) {
    cl_mem foreign = foreign_buffer_in(argument);
    return foreign == nullptr ? argument : with_buffer(argument, *wrapped.push_back(wrap_buffer(foreign, false, 1)));
}

/// A number that is equal for equal arguments of one type. Returns false for an argument that has none.
inline bool identify(const KernelState& kernel, const Argument& argument, std::uint64_t& identity) noexcept {
    // Serials are those of one context.
    const bool is_own_object = context_in(argument) == kernel.context.get();
    switch (argument.type.kind()) {
        case ArgumentKind::number:
        case ArgumentKind::null: identity = argument.number; return true;
        case ArgumentKind::local: identity = argument.count; return true;
        case ArgumentKind::buffer: identity = is_own_object ? buffer_in(argument)->serial : 0; return is_own_object;
        case ArgumentKind::image: identity = is_own_object ? image_in(argument)->serial : 0; return is_own_object;
        case ArgumentKind::sampler: identity = is_own_object ? sampler_in(argument)->serial : 0; return is_own_object;
        default: return false;
    }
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
        require_context(context_in(argument) == kernel.context.get());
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
            if (view.allocation->host != nullptr && view.can_have_handle()) check_host_alignment(kernel, index, view);
            cl_mem handle = view.handle.load();
            // A slice that can have no handle is only being checked; a launch passes a copy in its place.
            const bool makes_handle = handle == nullptr && view.bytes != 0 && view.can_have_handle();
            return native.set_handle(makes_handle ? view.exact_handle(kernel.subject(index)) : handle);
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

/// What a Binding keeps for one argument, so that it does not depend on the caller's variables. It never changes, so
/// clones share it.
struct BoundValue final : Counted {
    /// Makes `argument` point into this.
    explicit BoundValue(Argument& argument)
        : buffer(buffer_in(argument)), image(image_in(argument)), sampler(sampler_in(argument)) {
        const ArgumentKind kind = argument.type.kind();
        if (cl_mem handle = foreign_buffer_in(argument)) foreign = retained(handle);
        if (kind == ArgumentKind::value || kind == ArgumentKind::raw)
            argument.data = bytes.assign(static_cast<const char*>(argument.data), argument.type.element().size).data();
        if (argument.reached != nullptr) argument.reached = &(reached = *argument.reached);
    }

    Ref<MemoryView> buffer;
    Ref<ImageState> image;
    Ref<SamplerState> sampler;
    Handle<cl_mem> foreign;
    std::string bytes;
    std::vector<const void*> reached;
};

}  // namespace detail
CLWRAP_COMMAND_END
