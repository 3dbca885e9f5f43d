#pragma once

#include <string>
#include <string_view>

#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/memory/element.hpp"
#include "clwrap/signature.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// What the device's compiler says a type name stands for.
struct ProbedType {
    std::string name;
    Element element;  // Scalar::untyped if it could not be found out.
    bool is_sampler = false;
};

/// What a parameter accepts.
struct ParameterRule {
    enum class Form { anything, value, pointer, local_pointer, image, sampler };

    Form form = Form::anything;
    Element element;  // Of the value or the pointee.
    bool read_only = false;
    bool either_sign = false;  // The driver does not know whether the integer is signed.
};

inline std::string_view base_type(const Parameter& parameter) noexcept {
    std::string_view type = parameter.type;
    if (ends_with(type, "*")) type.remove_suffix(1);
    return trimmed(type);
}

inline bool is_opaque(const Parameter& parameter) noexcept {
    const std::string_view type = base_type(parameter);
    const bool pointer = ends_with(parameter.type, "*");
    return type.empty() || starts_with(type, "pipe ") || starts_with(type, "__opaque") || type == "queue_t" ||
           (!pointer && parameter.space != AddressSpace::none);
}

/// Whether only the compiler can say what the parameter's type is.
inline bool needs_probe(const Parameter& parameter) noexcept {
    const std::string_view type = base_type(parameter);
    return !parameter.access && !is_opaque(parameter) && !has_word("void sampler_t", type) && !ends_with(type, "*") &&
           !built_in_named(type).is_built_in();
}

/// The built-in type that `type` names, or that it is an array of. Drivers put an address space before or after it.
inline Element built_in_within(std::string_view type) noexcept {
    if (!contains(type, "[")) return built_in_named(type);
    std::string sign;
    for (std::string_view rest = take_until(type, '['); !rest.empty();) {
        const std::string_view word = leading_word(take_until(rest, ' '));
        const Element element = built_in_named(join({sign, word}));
        if (element.is_built_in()) return element;
        if (word == "unsigned") sign = "u";
    }
    if (!sign.empty()) return built_in(Scalar::u32, 1);
    return {};
}

/// Works out the parameter's rule, and fills in what was learnt of its type.
inline ParameterRule resolve(Parameter& parameter, const List<ProbedType>& probed) {
    using Form = ParameterRule::Form;
    if (parameter.access) return {Form::image, {}, false};
    if (parameter.type == "sampler_t") return {Form::sampler, {}, false};
    if (is_opaque(parameter)) return {};
    ParameterRule rule{Form::value, built_in_within(base_type(parameter)),
                       parameter.is_const || parameter.space == AddressSpace::constant};
    if (ends_with(parameter.type, "*"))
        rule.form = parameter.space == AddressSpace::local ? Form::local_pointer : Form::pointer;
    for (const ProbedType& type : probed) {
        if (type.name != base_type(parameter)) continue;
        if (type.is_sampler) return {Form::sampler, {}, false};
        rule.element = type.element;
    }
    if (rule.element.scalar != Scalar::untyped) parameter.size = rule.element.size;
    if (rule.element.is_built_in()) parameter.resolved = rule.element.name();
    return rule;
}

}  // namespace detail
CLWRAP_IMPL_END
