#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "clwrap/impl/program/built_program.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// See KernelTools::describe_struct.
inline std::string describe_struct(const KernelState& kernel, std::string_view type) {
    constexpr std::size_t most_shown = 24;
    if (!kernel.program) return {};
    std::string text;
    std::size_t shown = 0;
    for (const StructMember& member : kernel.program->members_of(*kernel.context, type)) {
        if (++shown > most_shown) return text + ", ...";
        append_item(text, ", ",
                    {member.element.name(), " ", member.name, member.count == 1 ? "" : join({"[", member.count, "]"}),
                     " at offset ", member.offset});
    }
    return text;
}

}  // namespace detail
CLWRAP_IMPL_END
