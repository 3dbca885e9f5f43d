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

template <cl_uint what>
using GroupAnswerTo = AnswerTo<what, CL_KERNEL_WORK_GROUP_SIZE, 0x11BF>;

}  // namespace detail

/// A kernel of a Program. Every launch is checked against its signature, and a mistake throws ArgumentError before
/// anything runs. Threads may launch it at once, with different arguments.
class Kernel : public detail::Shared<detail::KernelState>, public InfoQueries<Kernel> {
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
    /// @private Gives one short compile error for a launch without its size.
    template <class First, class... Rest, std::enable_if_t<!std::is_convertible_v<First, Launch>, int> = 0>
    void operator()(First&& first, const Rest&... /*rest*/) const {
        enqueue(std::forward<First>(first));
    }
    /// Launches as operator() does, and returns one event for the whole launch.
    template <class... Values>
    Event enqueue(const Launch& launch, const Values&... arguments) const {
        return detail::enqueue_kernel(state(), detail::Internals::state(launch),
                                      detail::PackedArguments<Values...>(arguments...));
    }
    /// @private The same.
    template <class First, class... Rest, std::enable_if_t<!std::is_convertible_v<First, Launch>, int> = 0>
    Event enqueue(First&& /*first*/, const Rest&... /*rest*/) const {
        static_assert(detail::never<First>, "clwrap: The size comes first, in integers: kernel(n, x, y), "
                                            "kernel({width, height}, x), or kernel(span(sizes, dimensions), x)");
        return {};
    }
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
    /// A value of clGetKernelWorkGroupInfo, in the query's own type, as InfoQueries::info() gives it.
    template <cl_uint what>
    auto group_info(const Device& device = {}) const {
        return group_info<detail::GroupAnswerTo<what>>(what, device);
    }
    /// Any value of clGetKernelWorkGroupInfo, as a `T`.
    template <class T>
    T group_info(cl_kernel_work_group_info what, const Device& device = {}) const {
        return detail::query<T>(info_source(device), what);
    }
    /// The first group_info() without throwing.
    template <cl_uint what>
    auto try_group_info(const Device& device = {}) const {
        return try_group_info<detail::GroupAnswerTo<what>>(what, device);
    }
    /// The second group_info() without throwing.
    template <class T>
    Result<T> try_group_info(cl_kernel_work_group_info what, const Device& device = {}) const {
        return detail::attempt_answer<T>(
            [&](T& answer) { return detail::try_query(info_source(device), what, answer); });
    }
    /// The largest sub-group in a work-group of this size. Throws UnsupportedError if the device has no sub-groups.
    std::size_t sub_group_size(const std::vector<std::size_t>& local_size, const Device& device = {}) const;
    /// The number of sub-groups in a work-group of this size. Fails as sub_group_size() does.
    std::size_t sub_group_count(const std::vector<std::size_t>& local_size, const Device& device = {}) const;

private:
    friend struct detail::Internals;
    friend class InfoQueries<Kernel>;
    static constexpr cl_uint first_query = CL_KERNEL_FUNCTION_NAME, last_query = 0x119F;
    explicit Kernel(detail::Ref<detail::KernelState> state) noexcept : Shared(std::move(state)) {}

    detail::InfoSource info_source() const;
    detail::InfoSource info_source(const Device& device) const;

    Binding bind_arguments(const detail::Arguments& arguments) const;

    std::size_t index_of(const Device& device) const;

    std::size_t sub_group_info(cl_uint what, const std::vector<std::size_t>& local_size, const Device& asked) const;
};

CLWRAP_NAMESPACE_END
