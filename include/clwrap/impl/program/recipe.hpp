#pragma once

#include <string>
#include <vector>

#include "clwrap/impl/program/driver_build.hpp"

CLWRAP_NAMESPACE_BEGIN
namespace detail {

/// All that went to the driver to make a program, kept to build variants of it that answer questions.
struct Recipe {
    std::vector<std::string> texts;  // Empty if they are not known.
    std::vector<std::string> flags;  // For each text.
    bool linked = false;
    std::string link_flags;

    /// Builds it again, with `prefix` before each text and `suffixes[i]`, if given, after text i.
    DriverBuild build_variant(const ContextState& context, std::string_view prefix,
                                          const std::vector<std::string>& suffixes, bool with_argument_info) const {
        std::vector<Handle<cl_program>> objects(texts.size());
        std::vector<cl_program> natives(texts.size());
        for (std::size_t i = 0; i < texts.size(); ++i) {
            DriverBuild build =
                build_text(context, join({prefix, texts[i], suffixes.empty() ? "" : suffixes[i].c_str()}),
                           join({flags[i], with_argument_info ? argument_info_flag : ""}), linked);
            if (!linked || build.code != CL_SUCCESS) return build;
            natives[i] = build.program.get();
            objects[i] = std::move(build.program);
        }
        return link_objects(context, natives, link_flags, with_argument_info);
    }
};

}  // namespace detail
CLWRAP_NAMESPACE_END
