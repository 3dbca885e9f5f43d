#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/tools/checker/oclgrind/simulation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// Keeps a simulation and its `finding` in a new folder under `parent`. Returns a further line for the message.
inline std::string save_launch(Simulation& simulation, const std::string& parent, const std::string& kernel,
                               const std::string& finding) {
    std::error_code error;
    std::filesystem::create_directories(native_path(parent), error);
    std::string folder;
    for (std::size_t number = 1; !error; ++number) {
        folder = join({parent, "/", kernel, "-", number});
        if (std::filesystem::create_directory(native_path(folder), error)) break;
    }
    const std::string script =
        join({"#!/bin/sh\n# Replays the launch. Pass -i for Oclgrind's debugger.\n",
              "cd \"$(dirname \"$0\")\" && exec oclgrind-kernel", simulation.options(), " \"$@\" launch.sim\n"});
    std::string launch = "kernel.cl";
    const auto put = [&](const char* name, const std::string& text) {
        return File(join({folder, "/", name}), true).write(text);
    };
    if (!error && put("finding.txt", finding + "\n") && put("replay.sh", script) &&
        put("kernel.cl", without_line_directives(simulation.write(launch, false))) && put("launch.sim", launch))
        return join({"\n  to debug it in Oclgrind, run: sh ", shell_word(folder + "/replay.sh"), " -i"});
    return join({"\n  the launch is not saved, because '", parent, "' cannot be written; check CLWRAP_SAVE"});
}

}  // namespace detail
CLWRAP_IMPL_END
