#pragma once

#include <string>
#include <string_view>

#include "clwrap/arguments.hpp"
#include "clwrap/impl/device/criteria.hpp"
#include "clwrap/impl/kernel/parameter_rule.hpp"
#include "clwrap/impl/memory/image_state.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

// Which types of argument suit which parameters. Each function returns its objection, or nothing.

inline std::string describe(ArgumentType given) {
    using Kind = ArgumentKind;
    const std::string element = given.element().name();
    switch (given.kind()) {
        case Kind::number: return join({"a number of type ", element});
        case Kind::null: return "nullptr";
        case Kind::buffer: return join({"a buffer of ", element});
        case Kind::foreign_buffer: return "a buffer";
        case Kind::local: return join({"local memory of ", element});
        case Kind::image: return "an image";
        case Kind::sampler: return "a sampler";
        case Kind::svm: return join({"shared virtual memory of ", element});
        default:
            return given.is_host_range()           ? join({"a host range of ", element})
                   : given.element().is_built_in() ? join({"a ", element})
                                                   : element;
    }
}

/// The parameter's type, with what a typedef or a struct stands for.
inline std::string describe(const Parameter& parameter, const Element& element) {
    const std::string_view declared = base_type(parameter);
    if (element.scalar == Scalar::structure) return join({declared, " (", element.size, " bytes)"});
    return element.is_built_in() && declared != element.name() ? join({declared, " (", element.name(), ")"})
                                                               : std::string(declared);
}

/// Apart from sign. The host has no half, and `cl_half` is an unsigned short.
constexpr bool scalars_agree(Scalar given, Scalar wanted) noexcept {
    if (is_integer(given) && is_integer(wanted)) return static_cast<int>(given) / 2 == static_cast<int>(wanted) / 2;
    return given == wanted || (given == Scalar::u16 && wanted == Scalar::f16);
}

/// Whether memory of arrays or complex numbers suits a pointer to a built-in type.
constexpr bool composite_suits(const Element& given, const Element& wanted) noexcept {
    const bool whole = given.size % wanted.size == 0;
    if (scalars_agree(given.scalar, wanted.scalar))
        return whole || (wanted.width != 3 && (given.size & (given.size - 1)) == 0);
    // Kernels that only move bits take them as bytes or as unsigned integers.
    return whole && is_integer(wanted.scalar) &&
           (is_integer(given.scalar) || !is_signed_integer(wanted.scalar) || wanted.scalar == Scalar::i8);
}

inline std::string element_objection(ArgumentType type, const Parameter& parameter, const Element& wanted) {
    const Element given = type.element();
    if (given.scalar == Scalar::untyped || wanted.scalar == Scalar::untyped) return {};
    const bool is_buffer = type.kind() == ArgumentKind::buffer;
    const char* advice = "; make the two types the same";
    if (!wanted.is_built_in()) {
        if (given.size == wanted.size) return {};
        advice = "";
    } else if (!given.is_built_in()) {
        if (given.size % wanted.size == 0) return {};
        advice = ", which is no multiple of that type's size; give the struct the same members, such as a cl_float3 "
                 "for a float3";
    } else if (given.composite
                   ? composite_suits(given, wanted)
                   : scalars_agree(given.scalar, wanted.scalar) && (wanted.width != 3 || given.width == 4)) {
        return {};
    } else if (scalars_agree(given.scalar, wanted.scalar)) {
        advice = "; a 3-wide vector takes the room of a 4-wide one, so use the cl_ type, or vload3 on plain numbers";
    } else if (size_of(wanted.scalar) == 1 && type.kind() != ArgumentKind::local) {
        advice =
            is_buffer ? "; to pass its bytes, write buffer.as_bytes()" : "; to pass its bytes, write as_bytes(range)";
    }
    const char* const memory = type.is_host_range()                 ? "a range"
                               : type.kind() == ArgumentKind::local ? "a local array"
                                                                    : "a buffer";
    const std::string size = !wanted.is_built_in() && given.is_built_in() ? join({" (", given.size, " bytes)"}) : "";
    return join(
        {"needs ", memory, " of ", describe(parameter, wanted), ", but got one of ", given.name(), size, advice});
}

inline bool value_suits(ArgumentType type, const Element& wanted) noexcept {
    const Element given = type.element();
    if (wanted.scalar == Scalar::untyped) return true;
    if (!given.is_built_in() || !wanted.is_built_in()) {
        // A struct may stand for a vector, or for the half that the host lacks. As any other number its bytes are
        // noise.
        const Element& other = given.is_built_in() ? given : wanted;
        const bool is_run = other.width != 1 || (other.composite && type.kind() == ArgumentKind::value);
        return given.size == wanted.size && (!other.is_built_in() || is_run || other.scalar == Scalar::f16);
    }
    if (type.kind() == ArgumentKind::number && wanted.width == 1)
        return is_integer(given.scalar) || !is_integer(wanted.scalar);
    return scalars_agree(given.scalar, wanted.scalar) && (given.size == wanted.size || given.width == wanted.width);
}

/// The host's name for a parameter's built-in type.
inline std::string host_name(const Element& wanted) { return join({"cl_", wanted.name()}); }

inline std::string value_objection(ArgumentType given, const Parameter& parameter, const Element& wanted) {
    using Kind = ArgumentKind;
    // A typedef that could not be resolved may stand for sampler_t.
    if (given.kind() == Kind::sampler && wanted.scalar == Scalar::untyped) return {};
    const bool is_value = given.kind() == Kind::number || given.kind() == Kind::value;
    if (is_value && value_suits(given, wanted)) return {};
    const std::string advice =
        !is_value ? "; check the order of the arguments, pass the value itself, or make the parameter a global pointer"
        : !wanted.is_built_in() ? ""
        : given.kind() == Kind::number && wanted.width == 1
            ? join({"; to drop the fraction, write static_cast<", host_name(wanted), ">(value)"})
            : join({"; pass a ", host_name(wanted)});
    return join({"needs a value of type ", describe(parameter, wanted), ", but got ", describe(given), advice});
}

inline std::string type_objection(ArgumentType given, const Parameter& parameter, const ParameterRule& rule) {
    using Form = ParameterRule::Form;
    using Kind = ArgumentKind;
    const Kind kind = given.kind();
    if (kind == Kind::raw) return {};
    switch (rule.form) {
        case Form::anything: return {};
        case Form::value: return value_objection(given, parameter, rule.element);
        case Form::pointer:
            if (kind == Kind::null || kind == Kind::foreign_buffer) return {};
            if (kind == Kind::buffer || given.uses_host_memory())
                return element_objection(given, parameter, rule.element);
            return join({"needs a buffer of ", describe(parameter, rule.element), ", but got ", describe(given),
                         "; pass a Buffer, or in(x), out(x) or inout(x)"});
        case Form::local_pointer:
            if (kind == Kind::local) return element_objection(given, parameter, rule.element);
            return join({"needs local memory, but got ", describe(given), "; pass local<T>(count), with T for ",
                         describe(parameter, rule.element)});
        case Form::image:
            return kind == Kind::image
                       ? ""
                       : join({"needs an ", parameter.type, ", but got ", describe(given), "; pass an Image"});
        case Form::sampler:
            return kind == Kind::sampler ? ""
                                         : join({"needs a sampler, but got ", describe(given), "; pass a Sampler"});
    }
    return {};
}

inline std::string image_objection(const ImageState& image, const Parameter& parameter) {
    const char* const given = image_type_name(image.geometry.type);
    // A typedef's name, or an extension's kind of image, says nothing that could be compared.
    if (has_word("image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t", parameter.type) &&
        parameter.type != given) {
        return join(
            {"needs an ", parameter.type, ", but got an ", given, "; make the Image with that kind of ImageShape"});
    }
    if (!parameter.access || image.access == Access::read_write || image.access == *parameter.access) return {};
    const bool read_only = image.access == Access::read_only;
    return join({"is ", read_only ? "written" : "read", " by the kernel, but the image was made with Access::",
                 read_only ? "read_only" : "write_only", "; make it with Access::read_write"});
}

}  // namespace detail
CLWRAP_IMPL_END
