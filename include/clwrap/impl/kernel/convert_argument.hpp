#pragma once

#include <cstddef>
#include <cstdint>

#include "clwrap/impl/kernel/argument_rules.hpp"
#include "clwrap/impl/kernel/kernel_state.hpp"
#include "clwrap/impl/kernel/numbers.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Whether a number or a value goes to the driver as another type. A `cl_half` already holds a half's bits.
inline bool needs_conversion(ArgumentType type, const ParameterRule& rule) noexcept {
    const Element given = type.element();
    const Element& wanted = rule.element;
    if (!wanted.is_built_in()) return false;
    if (type.kind() == ArgumentKind::value) return given.size != wanted.size;
    return type.kind() == ArgumentKind::number && wanted.scalar != given.scalar &&
           !(given.scalar == Scalar::u16 && wanted.scalar == Scalar::f16);
}

/// A device that works on the host's memory itself loads vectors from it with instructions that need them aligned.
inline void check_host_alignment(const KernelState& kernel, std::size_t index, const MemoryView& view) {
    const Element& wanted = kernel.parameters[index].rule.element;
    if (!wanted.is_built_in() || view.is_aligned_to(wanted.size)) return;
    for (std::size_t i = 0; i < kernel.context->devices.size(); ++i) {
        if (!kernel.context->device(i).shares_memory) continue;
        kernel.refuse_argument(index, CL_INVALID_ARG_VALUE,
                               {"lies in borrowed host memory that is not aligned to the ", wanted.size, " bytes of a ",
                                wanted.name(), "; align that memory, or give the Buffer a copy"});
    }
}

inline void convert_number(const KernelState& kernel, std::size_t index, const Argument& argument,
                           std::uint64_t& converted) {
    const ParameterRule& rule = kernel.parameters[index].rule;
    const Scalar given = argument.type.element().scalar, wanted = rule.element.scalar;
    const Number number(given, argument.number);
    if (number.convert(wanted, converted)) return;
    if (rule.either_sign && is_integer(wanted) &&
        number.convert(static_cast<Scalar>(static_cast<int>(wanted) ^ 1), converted))
        return;
    const char* const fault = is_integer(wanted)  ? " does not fit"
                              : is_integer(given) ? " has no exact value in it"
                                                  : " overflows it";
    const char* const cast = !is_integer(wanted)                 ? "to round it"
                             : size_of(given) == size_of(wanted) ? "to pass its bits"
                                                                 : "to keep its low bits";
    kernel.refuse_argument(index, CL_INVALID_ARG_VALUE,
                           {"has type ", describe(kernel.signature.parameters[index], rule.element), ", and ",
                            number.text(), fault, "; widen the parameter",
                            is_integer(given) && wanted != Scalar::f16
                                ? join({", or ", cast, " write static_cast<", host_name(rule.element), ">(value)"})
                                : ""});
}

}  // namespace detail
CLWRAP_IMPL_END
