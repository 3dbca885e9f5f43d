#pragma once

#include <cstdint>
#include <string>

#include "clwrap/impl/kernel/binding.hpp"
#include "clwrap/impl/kernel/repeat_launch.hpp"

CLWRAP_NAMESPACE_BEGIN

/// A kernel of a Program. Every launch is checked against its signature, and a mistake throws ArgumentError before
/// anything runs. Threads may launch it at once, with different arguments.
class Kernel : public detail::Shared<detail::KernelState> {
public:
    /// An empty object, to assign to later.
    Kernel() noexcept = default;
    /// Wraps `native`, and adds a reference. Types are checked if it was built with `-cl-kernel-arg-info`.
    static Kernel retain(cl_kernel native) { return Kernel(detail::wrap_kernel(detail::retained(native))); }
    /// As retain(), but takes over the caller's reference.
    static Kernel adopt(cl_kernel native) { return Kernel(detail::wrap_kernel(detail::adopted(native))); }
    /// The OpenCL handle. From then on each launch sets every argument, changed or not.
    cl_kernel native() const {
        state().exposed = true;
        return state().handle.get();
    }

    /// Enqueues the kernel. It returns at once, unless an argument is a marked host range or coarse shared memory.
    template <class... Values>
    void operator()(const Launch& launch, const Values&... arguments) const {
        if constexpr (detail::have_shortcuts<Values...>) {
            if (detail::repeat_launch(state(), detail::Internals::state(launch), std::index_sequence_for<Values...>(),
                                      arguments...))
                return;
        }
        detail::launch_kernel(state(), detail::Internals::state(launch),
                              detail::PackedArguments<Values...>(arguments...), false);
    }
    /// Launches as operator() does, and returns one event for the whole launch.
    template <class... Values>
    Event enqueue(const Launch& launch, const Values&... arguments) const {
        return detail::Internals::make<Event>(detail::launch_kernel(
            state(), detail::Internals::state(launch), detail::PackedArguments<Values...>(arguments...), true));
    }
    /// A Binding with the first arguments set: all, some or none.
    template <class... Values>
    Binding bind(const Values&... arguments) const {
        if (sizeof...(Values) > state().slots.size()) detail::refuse_count(state(), sizeof...(Values));
        auto binding = detail::Internals::make<Binding>(new detail::BindingState(state()));
        [[maybe_unused]] std::size_t index = 0;
        (binding.set(index++, arguments), ...);
        return binding;
    }

    /// The name in the source.
    std::string name() const { return state().signature.name; }
    /// The parameters, as the driver reports them.
    Signature signature() const { return state().signature; }
    /// The context that it belongs to.
    Context context() const { return detail::Internals::make<Context>(state().context); }
    /// Any `CL_KERNEL_...` value that needs no device; see Device::info().
    template <class T>
    T info(cl_kernel_info what) const {
        return detail::query<T>(state().handle.get(), what);
    }

    /// The most work-items in a group that the driver promises for this kernel. Here and below, an empty `device`
    /// means the context's first.
    std::size_t max_work_group_size(const Device& device = {}) const {
        return group_info<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE, device);
    }
    /// The number that a group's size should be a multiple of.
    std::size_t preferred_work_group_multiple(const Device& device = {}) const {
        return group_info<std::size_t>(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, device);
    }
    /// The three sizes of the kernel's `reqd_work_group_size`; empty without one.
    std::vector<std::size_t> required_work_group_size() const {
        const std::size_t* const sizes = state().required_group.at;
        return {sizes, sizes + (sizes[0] == 0 ? 0 : 3)};
    }
    /// Bytes of local memory for the kernel's own variables, without its arguments.
    std::uint64_t local_memory(const Device& device = {}) const {
        return state().limits[index_of(device)].own_local_memory;
    }
    /// Bytes of private memory for each work-item.
    std::uint64_t private_memory(const Device& device = {}) const {
        return group_info<cl_ulong>(CL_KERNEL_PRIVATE_MEM_SIZE, device);
    }
    /// Any value of clGetKernelWorkGroupInfo; see Device::info().
    template <class T>
    T group_info(cl_kernel_work_group_info what, const Device& device = {}) const {
        return detail::query<T>({state().handle.get(), state().context->device(index_of(device)).id}, what);
    }
    /// The largest sub-group in a work-group of this size. Throws UnsupportedError if the device has no sub-groups.
    std::size_t sub_group_size(const std::vector<std::size_t>& local_size, const Device& device = {}) const {
        return sub_group_info(detail::newer::kernel_sub_group_size, local_size, device);
    }
    /// The number of sub-groups in a work-group of this size. Fails as sub_group_size() does.
    std::size_t sub_group_count(const std::vector<std::size_t>& local_size, const Device& device = {}) const {
        return sub_group_info(detail::newer::kernel_sub_group_count, local_size, device);
    }

private:
    friend struct detail::Internals;
    explicit Kernel(detail::Ref<detail::KernelState> state) noexcept : Shared(std::move(state)) {}

    std::size_t index_of(const Device& device) const {
        return device ? detail::device_index(*state().context, device.native()) : 0;
    }

    std::size_t sub_group_info(cl_uint what, const std::vector<std::size_t>& local_size, const Device& asked) const {
        const Device& device = state().context->devices[index_of(asked)];
        const detail::DeviceState& facts = detail::Internals::state(device);
        auto* call = detail::newer_driver().GetKernelSubGroupInfo.function;
        if (detail::version_number(facts.version) < 210 || call == nullptr) {
            call = reinterpret_cast<decltype(call)>(
                detail::driver().GetExtensionFunctionAddressForPlatform(facts.platform, "clGetKernelSubGroupInfoKHR"));
        }
        if (!device.supports_sub_groups() || call == nullptr) detail::throw_or_abort(detail::unsupported(facts, {"sub-groups"}));
        if (local_size.empty() || local_size.size() > 3)
            state().refuse_launch(CL_INVALID_VALUE,
                                  {"a local size has 1 to 3 dimensions, but got ", local_size.size()});
        std::size_t answer = 0;
        detail::check(call(state().handle.get(), facts.id, what, local_size.size() * sizeof(std::size_t),
                           local_size.data(), sizeof answer, &answer, nullptr),
                      "asking about a kernel's sub-groups");
        return answer;
    }
};

CLWRAP_NAMESPACE_END
