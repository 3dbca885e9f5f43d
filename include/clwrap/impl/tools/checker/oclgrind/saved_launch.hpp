#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/tools/checker/oclgrind/simulation.hpp"

CLWRAP_IMPL_BEGIN
namespace detail {

/// `word` as one word for a POSIX shell.
inline std::string shell_word(std::string_view word) {
    bool is_plain = !word.empty();
    std::string quoted = "'";
    for (const char c : word) {
        is_plain = is_plain && (is_word_character(c) || c == '-' || c == '/' || c == '.');
        quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
    }
    return is_plain ? std::string(word) : quoted + "'";
}

/// Keeps a simulation and its `finding` in a new folder under `parent`. Returns a further line for the message.
inline std::string save_launch(const Simulation& simulation, const std::string& parent, const std::string& kernel,
                               const std::string& finding) {
    const std::string obstacle = simulation.obstacle();
    if (!obstacle.empty()) return join({"\n  the launch is not saved, because ", obstacle});
    std::error_code error;
    std::filesystem::create_directories(native_path(parent), error);
    std::string folder;
    for (std::size_t number = 1; !error; ++number) {
        folder = join({parent, "/", kernel, "-", number});
        if (std::filesystem::create_directory(native_path(folder), error)) break;
    }
    std::string script = "#!/bin/sh\n# Replays the launch. Pass -i for Oclgrind's debugger.\n"
                         "cd \"$(dirname \"$0\")\" && exec oclgrind-kernel";
    for (const std::string& word : simulation.options()) append(script, {" ", shell_word(word)});
    const auto put = [&](const char* name, const std::string& text) {
        return File(join({folder, "/", name}), true).write(text);
    };
    if (!error && put("finding.txt", finding + "\n") && put("replay.sh", script + " \"$@\" launch.sim\n") &&
        put("kernel.cl", without_line_directives(simulation.source(false))) &&
        put("launch.sim", simulation.launch_file("kernel.cl")))
        return join({"\n  to debug it in Oclgrind, run: sh ", shell_word(folder + "/replay.sh"), " -i"});
    return join({"\n  the launch is not saved, because '", parent, "' cannot be written; check CLWRAP_SAVE"});
}

}  // namespace detail
CLWRAP_IMPL_END
