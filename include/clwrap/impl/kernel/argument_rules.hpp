#pragma once

#include <string>

#include "clwrap/impl/kernel/arguments.hpp"
#include "clwrap/impl/kernel/parameter_rule.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

// Which types of argument suit which parameters. Each function returns its objection, or nothing.

inline std::string describe(const ArgumentType& given) {
    using Kind = ArgumentType::Kind;
    const std::string element = given.element.name();
    switch (given.kind) {
        case Kind::number: return join({"a number of type ", element});
        case Kind::null: return "nullptr";
        case Kind::buffer: return join({"a buffer of ", element});
        case Kind::foreign_buffer: return "a buffer";
        case Kind::local: return join({"local memory of ", element});
        case Kind::image: return "an image";
        case Kind::sampler: return "a sampler";
        case Kind::svm: return join({"shared virtual memory of ", element});
        default:
            return given.is_host_range()         ? join({"a host range of ", element})
                   : given.element.is_built_in() ? join({"a ", element})
                                                 : element;
    }
}

/// The parameter's type, with what a typedef or a struct stands for.
inline std::string describe(const Parameter& parameter, const Element& element) {
    const std::string_view declared = base_type(parameter);
    if (element.scalar == Scalar::structure) return join({declared, " (", element.size, " bytes)"});
    return element.is_built_in() && !equal(declared, element.name()) ? join({declared, " (", element.name(), ")"})
                                                                     : std::string(declared);
}

/// Apart from sign. The host has no half, and `cl_half` is an unsigned short.
constexpr bool scalars_agree(Scalar given, Scalar wanted) noexcept {
    if (is_integer(given) && is_integer(wanted)) return static_cast<int>(given) / 2 == static_cast<int>(wanted) / 2;
    return given == wanted || (given == Scalar::u16 && wanted == Scalar::f16);
}

inline std::string element_objection(const char* memory, const Element& given, const Parameter& parameter,
                                                 const Element& wanted) {
    if (given.scalar == Scalar::untyped || wanted.scalar == Scalar::untyped) return {};
    const char* reason = "";
    if (!wanted.is_built_in()) {
        if (given.size == wanted.size) return {};
    } else if (!given.is_built_in()) {
        if (given.size % wanted.size == 0) return {};
        reason = ", which is no multiple of that type's size";
    } else if (scalars_agree(given.scalar, wanted.scalar)) {
        if (wanted.width != 3 || given.width == 4) return {};
        reason = "; a 3-wide vector takes the room of a 4-wide one";
    }
    const std::string size = !wanted.is_built_in() && given.is_built_in() ? join({" (", given.size, " bytes)"}) : "";
    return join(
        {"needs ", memory, " of ", describe(parameter, wanted), ", but got one of ", given.name(), size, reason});
}

inline bool value_suits(const Element& given, const Element& wanted) noexcept {
    if (wanted.scalar == Scalar::untyped) return true;
    if (!given.is_built_in() || !wanted.is_built_in()) {
        // A struct may stand for a vector, or for the half that the host lacks. As any other number its bytes are
        // noise.
        const Element& other = given.is_built_in() ? given : wanted;
        return given.size == wanted.size && (!other.is_built_in() || other.width > 1 || wanted.scalar == Scalar::f16);
    }
    if (given.width == 1 && wanted.width == 1) return is_integer(given.scalar) || !is_integer(wanted.scalar);
    return scalars_agree(given.scalar, wanted.scalar) && given.size == wanted.size;
}

inline std::string type_objection(const ArgumentType& given, const Parameter& parameter,
                                              const ParameterRule& rule) {
    using Form = ParameterRule::Form;
    using Kind = ArgumentType::Kind;
    if (given.kind == Kind::raw) return {};
    const std::string wanted = describe(parameter, rule.element);
    switch (rule.form) {
        case Form::anything: return {};
        case Form::value:
            // A typedef that could not be resolved may stand for sampler_t.
            if (given.kind == Kind::sampler && rule.element.scalar == Scalar::untyped) return {};
            if ((given.kind == Kind::number || given.kind == Kind::value) && value_suits(given.element, rule.element))
                return {};
            return join({"needs a value of type ", wanted, ", but got ", describe(given)});
        case Form::pointer:
            if (given.kind == Kind::null || given.kind == Kind::foreign_buffer) return {};
            if (given.kind == Kind::buffer || given.borrows_host_memory())
                return element_objection(given.is_host_range() ? "a range" : "a buffer", given.element, parameter,
                                         rule.element);
            return join({"needs a buffer of ", wanted, ", but got ", describe(given)});
        case Form::local_pointer:
            if (given.kind == Kind::local)
                return element_objection("a local array", given.element, parameter, rule.element);
            return join(
                {"needs local memory, but got ", describe(given), "; pass local<T>(count), with T for ", wanted});
        case Form::image:
            return given.kind == Kind::image ? "" : join({"needs an ", parameter.type, ", but got ", describe(given)});
        case Form::sampler:
            return given.kind == Kind::sampler ? "" : join({"needs a sampler, but got ", describe(given)});
    }
    return {};
}

inline std::string image_objection(const ImageState& image, const Parameter& parameter) {
    const char* const given = image_type_name(image.geometry.type);
    // A typedef's name, or an extension's kind of image, says nothing that could be compared.
    if (has_word("image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t", parameter.type) &&
        !equal(parameter.type, given)) {
        return join({"needs an ", parameter.type, ", but got an ", given});
    }
    if (!parameter.access || image.access == Access::read_write || image.access == *parameter.access) return {};
    const bool read_only = image.access == Access::read_only;
    return join({"is ", read_only ? "written" : "read",
                 " by the kernel, but the image was made with Access::", read_only ? "read_only" : "write_only"});
}

}  // namespace detail
CLWRAP_NAMESPACE_END
