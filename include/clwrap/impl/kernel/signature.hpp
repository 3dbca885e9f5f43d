#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "clwrap/impl/memory/allocation.hpp"

CLWRAP_NAMESPACE_BEGIN

/// Where a parameter points.
enum class AddressSpace {
    none,      ///< It is passed by value.
    global,    ///< Global memory. Images count as this.
    constant,  ///< Constant memory.
    local,     ///< Local memory.
};

/// One parameter of a kernel, as the driver reports it.
struct Parameter {
    std::string name;                         ///< Its name.
    std::string type;                         ///< As declared, without qualifiers: `float*`, `real`, `image2d_t`.
    AddressSpace space = AddressSpace::none;  ///< Where it points.
    bool is_const = false;                    ///< Whether it points to const.
    std::optional<Access> access;             ///< What the kernel does with an image; empty for anything else.
    std::string resolved;                     ///< The built-in type behind the value or pointee; else empty.
    std::size_t size = 0;                     ///< Bytes of the value or pointee; 0 where unknown.

    /// The parameter as it would be declared.
    std::string declaration() const {
        constexpr const char* spaces[] = {"", "global ", "constant ", "local "};
        constexpr const char* accesses[] = {"read_write ", "read_only ", "write_only "};
        if (access) return detail::join({accesses[static_cast<int>(*access)], type, " ", name});
        return detail::join({spaces[static_cast<int>(space)],
                             is_const && space != AddressSpace::constant ? "const " : "", type, " ", name});
    }
};

/// A kernel's name and parameters.
struct Signature {
    std::string name;                   ///< The kernel's name.
    std::vector<Parameter> parameters;  ///< One for each parameter, even where nothing more is known.
    bool known = true;                  ///< False if the driver tells only how many there are.

    /// Such as `saxpy(float a, global const float* x, global float* y)`.
    std::string to_string() const {
        if (!known)
            return detail::join(
                {name, "(", parameters.size(), parameters.size() == 1 ? " parameter)" : " parameters)"});
        std::string list;
        for (const Parameter& parameter : parameters) detail::append_item(list, ", ", {parameter.declaration()});
        return detail::join({name, "(", list, ")"});
    }

    /// Prints to_string().
    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                        const Signature& signature) {
        return out << signature.to_string();
    }
};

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
CLWRAP_NAMESPACE_END
