#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/base/info.hpp"
#include "clwrap/signature.hpp"

CLWRAP_IMPL_BEGIN

CLWRAP_API std::string Parameter::declaration() const {
    constexpr const char* spaces[] = {"", "global ", "constant ", "local "};
    constexpr const char* accesses[] = {"read_write ", "read_only ", "write_only "};
    if (access) return detail::join({accesses[static_cast<int>(*access)], type, " ", name});
    return detail::join({spaces[static_cast<int>(space)], is_const && space != AddressSpace::constant ? "const " : "",
                         type, " ", name});
}

CLWRAP_API std::string Signature::to_string() const {
    if (!known)
        return detail::join({name, "(", parameters.size(), parameters.size() == 1 ? " parameter)" : " parameters)"});
    std::string list;
    for (const Parameter& parameter : parameters) detail::append_item(list, ", ", {parameter.declaration()});
    return detail::join({name, "(", list, ")"});
}

namespace detail {

/// PoCL 3.1 reports a kernel or parameter that shares a built-in's name as `_cl_NAME`.
inline std::string declared_name(std::string_view reported) {
    return std::string(reported.substr(starts_with(reported, "_cl_") ? 4 : 0));
}

inline Signature read_signature(cl_kernel kernel) {
    constexpr cl_ulong pipe_qualifier = 8;
    Signature signature;
    signature.name = declared_name(query<std::string>(kernel, CL_KERNEL_FUNCTION_NAME));
    signature.parameters = std::vector<Parameter>(query<cl_uint>(kernel, CL_KERNEL_NUM_ARGS));
    for (cl_uint i = 0; i < signature.parameters.size() && signature.known; ++i) {
        Parameter& parameter = signature.parameters[i];
        InfoReader reader(InfoSource(kernel, i));
        parameter.name = declared_name(reader.text(CL_KERNEL_ARG_NAME));
        parameter.type = reader.text(CL_KERNEL_ARG_TYPE_NAME);
        // For a binary, Intel's GPU runtime adds the size, as in "int*;8", and may call any pointer "__opaque_ptr".
        parameter.type.resize((std::min)(parameter.type.size(), parameter.type.find(';')));
        if (parameter.type == "__opaque_ptr") parameter.type = "void*";
        const auto space = reader.value<cl_uint>(CL_KERNEL_ARG_ADDRESS_QUALIFIER);
        const auto access = reader.value<cl_uint>(CL_KERNEL_ARG_ACCESS_QUALIFIER);
        const auto qualifiers = reader.value<cl_ulong>(CL_KERNEL_ARG_TYPE_QUALIFIER);
        if (reader.status() != CL_KERNEL_ARG_INFO_NOT_AVAILABLE) check(reader.status(), "reading a kernel's signature");
        signature.known = reader.status() == CL_SUCCESS && !parameter.type.empty();
        parameter.space = space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? AddressSpace::global
                          : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? AddressSpace::constant
                          : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? AddressSpace::local
                                                                    : AddressSpace::none;
        const bool pointer = ends_with(parameter.type, "*");
        parameter.is_const = pointer && (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
        if ((qualifiers & pipe_qualifier) != 0) {
            parameter.type.insert(0, "pipe ");
        } else if (!pointer && access != CL_KERNEL_ARG_ACCESS_NONE &&
                   (parameter.space == AddressSpace::global || starts_with(parameter.type, "image"))) {
            parameter.access = access == CL_KERNEL_ARG_ACCESS_READ_ONLY    ? Access::read_only
                               : access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? Access::write_only
                                                                           : Access::read_write;
        }
    }
    if (!signature.known) signature.parameters = std::vector<Parameter>(signature.parameters.size());
    return signature;
}

}  // namespace detail

CLWRAP_IMPL_END
