#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "clwrap/impl/program/built_program.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// The payload of a cache entry, in formats 1 and 2: the binaries, the log, the signatures and the probed types.
inline std::string encode_program(const BuiltProgram& program, const List<std::string>& binaries) {
    std::string payload;
    const auto put = [&](Pieces fields) { put_fields(payload, fields); };
    put({binaries.size()});
    for (const std::string& binary : binaries) put({binary});
    put({program.report->log, program.kernels.size()});
    for (const KernelEntry& entry : program.kernels) {
        put({entry.driver_name, entry.signature.known ? 1 : 0, entry.signature.parameters.size()});
        for (const Parameter& parameter : entry.signature.parameters) {
            put({parameter.name, parameter.type, static_cast<int>(parameter.space), parameter.is_const ? 1 : 0,
                 parameter.access ? 1 + static_cast<int>(*parameter.access) : 0});
        }
    }
    put({program.types.size()});
    for (const ProbedType& type : program.types)
        put({type.name, static_cast<int>(type.element.scalar), std::size_t{type.element.width}, type.element.size,
             type.is_sampler ? 1 : 0});
    return payload;
}

/// The reverse of encode_program().
inline bool decode_program(std::string_view payload, BuiltProgram& program, List<std::string>& binaries) {
    FieldReader fields(payload);
    for (std::size_t count = fields.count(); count > 0; --count) binaries.emplace_back() = fields.text();
    program.report = new BuildReport;
    program.report->log = parse_log(fields.text(), {}, program.report->diagnostics);
    for (std::size_t kernels = fields.count(); kernels > 0; --kernels) {
        KernelEntry& entry = program.add_kernel(fields.text());
        entry.described = true;
        entry.signature.known = fields.number(1) == 1;
        entry.signature.parameters = std::vector<Parameter>(fields.count());
        for (Parameter& parameter : entry.signature.parameters) {
            parameter.name = fields.text();
            parameter.type = fields.text();
            parameter.space = static_cast<AddressSpace>(fields.number(3));
            parameter.is_const = fields.number(1) == 1;
            if (const std::size_t access = fields.number(3)) parameter.access = static_cast<Access>(access - 1);
        }
    }
    for (std::size_t types = fields.count(); types > 0; --types) {
        ProbedType& type = program.types.emplace_back();
        type.name = fields.text();
        const auto scalar = static_cast<Scalar>(fields.number(static_cast<std::size_t>(Scalar::untyped)));
        const std::size_t width = fields.number(16);
        const std::size_t size = fields.number(UINT32_MAX);
        if (width == 0 || size == 0) return false;
        if (scalar != Scalar::untyped)
            type.element = scalar == Scalar::structure ? structure_of_size(size) : built_in(scalar, width);
        type.is_sampler = fields.number(1) == 1;
    }
    program.probed = true;
    return fields.ended_well();
}

}  // namespace detail
CLWRAP_IMPL_END
