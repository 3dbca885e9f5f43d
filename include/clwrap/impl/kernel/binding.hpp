#pragma once

#include <mutex>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "clwrap/impl/kernel/host_launch.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// Makes `argument` independent of the caller's variables, and returns what must be kept for that.
inline Ref<Counted> take_ownership(Argument& argument) {
    using Kind = ArgumentType::Kind;
    void* const data = const_cast<void*>(argument.data);
    const auto keep = [&](auto value, auto address) -> Ref<Counted> {
        auto* const box = new Boxed<decltype(value)>(std::move(value));
        argument.data = address(box->value);
        return box;
    };
    switch (argument.type->kind) {
        case Kind::buffer: return static_cast<MemoryView*>(data);
        case Kind::image: return static_cast<ImageState*>(data);
        case Kind::sampler: return static_cast<SamplerState*>(data);
        case Kind::foreign_buffer:
            if (data == nullptr) return {};
            return keep(retained(static_cast<cl_mem>(data)), [](auto& handle) { return handle.get(); });
        case Kind::value:
        case Kind::raw:
            return keep(std::string(static_cast<const char*>(data), argument.type->element.size),
                        [](auto& bytes) { return bytes.data(); });
        case Kind::svm:
            if (argument.key == 0) return {};
            return keep(*static_cast<const SvmPointers*>(data), [](auto& pointers) { return &pointers; });
        default: return {};
    }
}

struct BindingState final : Counted {
    static constexpr const char* kind = "Binding";

    explicit BindingState(KernelState& bound)
        : kernel(&bound), arguments(bound.slots.size()), owners(bound.slots.size()) {}

    void set(std::size_t index, Argument argument) {
        if (index >= arguments.size()) {
            throw_argument_error(CL_INVALID_ARG_INDEX, {kernel->signature.to_string(), ": has no argument ", index, "; it takes ",
                                          arguments.size(), ", counted from 0"});
        }
        Ref<Counted> owner;  // Ends up with the previous value, which may be slow to destroy, and so outlives the lock.
        const std::lock_guard<std::recursive_mutex> lock(mutex);
        if (arguments[index].type != argument.type) check_type(*kernel, index, *argument.type);
        NativeArgument unused;
        translate(*kernel, index, argument, unused);
        owner = take_ownership(argument);
        arguments[index] = argument;
        std::swap(owners[index], owner);
    }

    std::size_t index_of(std::string_view name) const {
        const Signature& signature = kernel->signature;
        for (std::size_t i = 0; i < signature.parameters.size() && signature.known; ++i) {
            if (signature.parameters[i].name == name) return i;
        }
        throw_argument_error(CL_INVALID_ARG_INDEX, {signature.to_string(), ": has no parameter '", name,
                                      signature.known ? "'" : "' that the driver tells of; set it by index"});
    }

    Ref<EventState> launch(const Launch& range, bool tracked) {
        const std::lock_guard<std::recursive_mutex> lock(mutex);
        bool borrows = false;
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (arguments[i].type == nullptr)
                kernel->refuse_argument(i, CL_INVALID_KERNEL_ARGS, {"has not been set in this Binding"});
            borrows = borrows || arguments[i].type->borrows_host_memory();
        }
        return launch_kernel(*kernel, Internals::state(range), {arguments.data(), arguments.size(), borrows}, tracked);
    }

    Ref<KernelState> kernel;
    std::recursive_mutex mutex;
    std::vector<Argument> arguments;
    std::vector<Ref<Counted>> owners;
};

}  // namespace detail

/// A kernel with arguments that stay set; Kernel::bind() makes it. It keeps buffers, images and values alive, but
/// only points to marked host ranges and shared virtual memory. Other launches of the kernel do not disturb it.
class Binding : public detail::Shared<detail::BindingState> {
public:
    /// An empty object, to assign to later.
    Binding() noexcept = default;

    /// Sets the argument at `index`, from 0. Throws ArgumentError if it does not suit, and keeps the old one.
    template <class Index, class Value, detail::IfSizes<Index> = 0>
    const Binding& set(Index index, const Value& value) const {
        static_assert(!detail::is_marked_temporary<Value>,
                      "clwrap: a Binding would outlive the temporary in in(); name the container, or use a Buffer");
        state().set(detail::launch_size(index, "argument index"), detail::ArgumentOf<Value>::make(value));
        return *this;
    }
    /// Sets the argument for the parameter called `name`.
    template <class Value>
    const Binding& set(std::string_view name, const Value& value) const {
        return set(state().index_of(name), value);
    }

    /// Launches, as Kernel's operator() does. Throws ArgumentError if an argument has not been set.
    void operator()(const Launch& launch) const { state().launch(launch, false); }
    /// Launches, and returns the event.
    Event enqueue(const Launch& launch) const { return detail::Internals::make<Event>(state().launch(launch, true)); }
    /// The OpenCL handle of the kernel. It holds the arguments of its last launch, whoever made that.
    cl_kernel native() const {
        state().kernel->exposed = true;
        return state().kernel->handle.get();
    }

private:
    friend struct detail::Internals;
    explicit Binding(detail::Ref<detail::BindingState> state) noexcept : Shared(std::move(state)) {}
};

CLWRAP_NAMESPACE_END
