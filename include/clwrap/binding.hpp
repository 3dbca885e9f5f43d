#pragma once

#include <cstddef>
#include <string_view>
#include <utility>

#include "clwrap/arguments.hpp"
#include "clwrap/launch.hpp"

CLWRAP_NAMESPACE_BEGIN

/// A kernel with arguments that stay set; Kernel::bind() makes it. It keeps buffers, images and values alive, but
/// only points to marked host ranges and shared virtual memory. Other launches of the kernel do not disturb it. A copy
/// shares its arguments; clone() gives one that does not.
class Binding : public detail::Shared<detail::BindingState> {
public:
    /// An empty object, to assign to later.
    Binding() noexcept = default;

    /// Sets the argument at `index`, from 0. Throws ArgumentError if it does not suit, and keeps the old one.
    template <class Index, class Value, detail::IfSizes<Index> = 0>
    const Binding& set(Index index, const Value& value) const {
        static_assert(!detail::is_marked_temporary<Value>,
                      "clwrap: a Binding would outlive the temporary in in(); name the container, or use a Buffer");
        set_argument(detail::launch_size(index, "argument index"), detail::ArgumentOf<Value>::make(value));
        return *this;
    }
    /// Sets the argument for the parameter called `name`.
    template <class Value>
    const Binding& set(std::string_view name, const Value& value) const {
        return set(index_of(name), value);
    }

    /// A Binding that starts with the same arguments, and has its own from here on.
    Binding clone() const;

    /// Launches, as Kernel's operator() does. Throws ArgumentError if an argument has not been set.
    void operator()(const Launch& launch) const;
    /// Launches, and returns the event.
    Event enqueue(const Launch& launch) const;
    /// The OpenCL handle of the kernel. It holds the arguments of its last launch, whoever made that.
    cl_kernel native() const;

private:
    friend struct detail::Internals;
    explicit Binding(detail::Ref<detail::BindingState> state) noexcept : Shared(std::move(state)) {}

    void set_argument(std::size_t index, const detail::Argument& argument) const;
    std::size_t index_of(std::string_view name) const;
};

CLWRAP_NAMESPACE_END
