#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <string>
#include <vector>

#include "clwrap/impl/kernel/binding.hpp"
#include "clwrap/impl/kernel/native_commands.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API Kernel Kernel::retain(cl_kernel native) { return Kernel(detail::wrap_kernel(detail::retained(native))); }

CLWRAP_API Kernel Kernel::adopt(cl_kernel native) { return Kernel(detail::wrap_kernel(detail::adopted(native))); }

CLWRAP_API cl_kernel Kernel::native() const { return state().expose(); }

CLWRAP_API std::string Kernel::name() const { return state().signature.name; }

CLWRAP_API Signature Kernel::signature() const { return state().signature; }

CLWRAP_API Context Kernel::context() const { return detail::Internals::make<Context>(state().context); }

CLWRAP_API std::size_t Kernel::max_work_group_size(const Device& device) const {
    return group_info<std::size_t>(CL_KERNEL_WORK_GROUP_SIZE, device);
}

CLWRAP_API std::size_t Kernel::preferred_work_group_multiple(const Device& device) const {
    return group_info<std::size_t>(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, device);
}

CLWRAP_API std::vector<std::size_t> Kernel::required_work_group_size() const {
    const std::size_t* const sizes = state().required_group.at;
    return {sizes, sizes + (sizes[0] == 0 ? 0 : 3)};
}

CLWRAP_API std::uint64_t Kernel::local_memory(const Device& device) const {
    return state().limits[index_of(device)].own_local_memory;
}

CLWRAP_API std::uint64_t Kernel::private_memory(const Device& device) const {
    return group_info<cl_ulong>(CL_KERNEL_PRIVATE_MEM_SIZE, device);
}

CLWRAP_API std::size_t Kernel::sub_group_size(const std::vector<std::size_t>& local_size, const Device& device) const {
    return sub_group_info(detail::newer::kernel_sub_group_size, local_size, device);
}

CLWRAP_API std::size_t Kernel::sub_group_count(const std::vector<std::size_t>& local_size, const Device& device) const {
    return sub_group_info(detail::newer::kernel_sub_group_count, local_size, device);
}

CLWRAP_API detail::InfoSource Kernel::info_source() const { return state().handle.get(); }

CLWRAP_API detail::InfoSource Kernel::info_source(const Device& device) const {
    return {state().handle.get(), state().context->device(index_of(device)).id};
}

CLWRAP_API Binding Kernel::bind_arguments(const detail::Arguments& arguments) const {
    if (arguments.size() > state().parameters.size()) detail::refuse_count(state(), arguments);
    const detail::Ref<detail::BindingState> binding = new detail::BindingState(state());
    for (std::size_t i = 0; i < arguments.size(); ++i) binding->set(i, arguments[i]);
    return detail::Internals::make<Binding>(binding);
}

CLWRAP_API std::size_t Kernel::index_of(const Device& device) const {
    return device ? detail::device_index(*state().context, device.native()) : 0;
}

CLWRAP_API std::size_t Kernel::sub_group_info(cl_uint what, const std::vector<std::size_t>& local_size,
                                              const Device& asked) const {
    const Device& device = state().context->devices[index_of(asked)];
    const detail::DeviceState& facts = detail::Internals::state(device);
    auto* const call = detail::core_or_extension(detail::NewerDriver(facts).GetKernelSubGroupInfo, facts, 210,
                                                 "clGetKernelSubGroupInfoKHR");
    if (!device.supports_sub_groups() || call == nullptr)
        detail::throw_or_abort(detail::unsupported(facts, {"sub-groups"}));
    if (local_size.empty() || local_size.size() > 3)
        state().refuse_launch(CL_INVALID_VALUE, {"a local size has 1 to 3 dimensions, but got ", local_size.size()});
    std::size_t answer = 0;
    detail::check(call(state().handle.get(), facts.id, what, local_size.size() * sizeof(std::size_t), local_size.data(),
                       sizeof answer, &answer, nullptr),
                  "asking about a kernel's sub-groups");
    return answer;
}

CLWRAP_IMPL_END
