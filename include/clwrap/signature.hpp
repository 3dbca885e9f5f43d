#pragma once

#include <cstddef>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "clwrap/access.hpp"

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
    std::string declaration() const;
};

/// A kernel's name and parameters.
struct Signature {
    std::string name;                   ///< The kernel's name.
    std::vector<Parameter> parameters;  ///< One for each parameter, even where nothing more is known.
    bool known = true;                  ///< False if the driver tells only how many there are.

    /// Such as `saxpy(float a, global const float* x, global float* y)`.
    std::string to_string() const;

    /// Prints to_string().
    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                        const Signature& signature) {
        return out << signature.to_string();
    }
};

CLWRAP_NAMESPACE_END
