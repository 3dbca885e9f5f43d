#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "clwrap/impl/kernel/argument_kinds.hpp"

CLWRAP_COMMAND_BEGIN
namespace detail {

inline std::string objection_to(const KernelState& kernel, std::size_t index, ArgumentType type) {
    return type_objection(type, kernel.signature.parameters[index], kernel.parameters[index].rule);
}

/// Where an argument is missing or extra, those after it are out of place, so the first that does not suit is named.
[[noreturn]] CLWRAP_DETAIL_IMPL inline void refuse_count(const KernelState& kernel, Arguments given) {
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

CLWRAP_DETAIL_IMPL inline void check_type(const KernelState& kernel, std::size_t index, ArgumentType type) {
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

/// Checks the types of the arguments, unless the kernel has last been launched with them. The message may take a build,
/// so the caller does not hold the context's lock.
inline void check_new_types(const KernelState& kernel, Arguments arguments) {
    const auto is_known = [&](std::size_t index) {
        const ArgumentType type = arguments[index].type;
        return kernel.parameters[index].type ==
               (type.is_host_range() ? ArgumentType(ArgumentKind::buffer, type.element()) : type);
    };
    ContextLock lock = kernel.context->lock();
    std::size_t first_new = 0;
    while (first_new < arguments.size() && is_known(first_new)) ++first_new;
    lock.unlock();
    for (std::size_t i = first_new; i < arguments.size(); ++i) check_type(kernel, i, arguments[i].type);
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
CLWRAP_COMMAND_END
