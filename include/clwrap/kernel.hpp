#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "clwrap/binding.hpp"
#include "clwrap/signature.hpp"

CLWRAP_NAMESPACE_BEGIN

namespace detail {

/// A launch without an event.
void launch_kernel(KernelState& kernel, const LaunchState& launch, const Arguments& arguments);

/// A launch with an event.
Event enqueue_kernel(KernelState& kernel, const LaunchState& launch, const Arguments& arguments);

}  // namespace detail

/// A kernel of a Program. Every launch is checked against its signature, and a mistake throws ArgumentError before
/// anything runs. Threads may launch it at once, with different arguments.
class Kernel : public detail::Shared<detail::KernelState> {
public:
    /// An empty object, to assign to later.
    Kernel() noexcept = default;
    /// Wraps `native`, and adds a reference. Types are checked if it was built with `-cl-kernel-arg-info`.
    static Kernel retain(cl_kernel native);
    /// As retain(), but takes over the caller's reference.
    static Kernel adopt(cl_kernel native);
    /// The OpenCL handle. From then on each launch sets every argument, changed or not, and is otherwise as quick.
    cl_kernel native() const;

    /// Enqueues the kernel. It returns at once, unless an argument is a marked host range or coarse shared memory.
    template <class... Values>
    void operator()(const Launch& launch, const Values&... arguments) const {
        detail::launch_kernel(state(), detail::Internals::state(launch),
                              detail::PackedArguments<Values...>(arguments...));
    }
    /// @private The compiler shows the next comment.
    template <class First, class... Rest, std::enable_if_t<!std::is_convertible_v<First, Launch>, int> = 0>
    void operator()(First&&, const Rest&...) const = delete;  // The size comes first, in integers: kernel(n, x, y).
    /// Launches as operator() does, and returns one event for the whole launch.
    template <class... Values>
    Event enqueue(const Launch& launch, const Values&... arguments) const {
        return detail::enqueue_kernel(state(), detail::Internals::state(launch),
                                      detail::PackedArguments<Values...>(arguments...));
    }
    /// @private The compiler shows the next comment.
    template <class First, class... Rest, std::enable_if_t<!std::is_convertible_v<First, Launch>, int> = 0>
    Event enqueue(First&&, const Rest&...) const = delete;  // The size comes first, in integers: enqueue(n, x, y).
    /// A Binding with the first arguments set: all, some or none.
    template <class... Values>
    Binding bind(const Values&... arguments) const {
        static_assert(!(detail::is_marked_temporary<Values> || ...),
                      "clwrap: a Binding would outlive the temporary in in(); name the container, or use a Buffer");
        return bind_arguments(detail::PackedArguments<Values...>(arguments...));
    }

    /// The name in the source.
    std::string name() const;
    /// The parameters, as the driver reports them.
    Signature signature() const;
    /// The context that it belongs to.
    Context context() const;
    /// Any `CL_KERNEL_...` value that needs no device; see Device::info().
    template <class T>
    T info(cl_kernel_info what) const {
        return detail::query<T>(info_source(), what);
    }

    /// The most work-items in a group that the driver promises for this kernel. Here and below, an empty `device`
    /// means the context's first.
    std::size_t max_work_group_size(const Device& device = {}) const;
    /// The number that a group's size should be a multiple of.
    std::size_t preferred_work_group_multiple(const Device& device = {}) const;
    /// The three sizes of the kernel's `reqd_work_group_size`; empty without one.
    std::vector<std::size_t> required_work_group_size() const;
    /// Bytes of local memory for the kernel's own variables, without its arguments.
    std::uint64_t local_memory(const Device& device = {}) const;
    /// Bytes of private memory for each work-item.
    std::uint64_t private_memory(const Device& device = {}) const;
    /// Any value of clGetKernelWorkGroupInfo; see Device::info().
    template <class T>
    T group_info(cl_kernel_work_group_info what, const Device& device = {}) const {
        return detail::query<T>(info_source(device), what);
    }
    /// The largest sub-group in a work-group of this size. Throws UnsupportedError if the device has no sub-groups.
    std::size_t sub_group_size(const std::vector<std::size_t>& local_size, const Device& device = {}) const;
    /// The number of sub-groups in a work-group of this size. Fails as sub_group_size() does.
    std::size_t sub_group_count(const std::vector<std::size_t>& local_size, const Device& device = {}) const;

private:
    friend struct detail::Internals;
    explicit Kernel(detail::Ref<detail::KernelState> state) noexcept : Shared(std::move(state)) {}

    detail::InfoSource info_source() const;
    detail::InfoSource info_source(const Device& device) const;

    Binding bind_arguments(const detail::Arguments& arguments) const;

    std::size_t index_of(const Device& device) const;

    std::size_t sub_group_info(cl_uint what, const std::vector<std::size_t>& local_size, const Device& asked) const;
};

CLWRAP_NAMESPACE_END
