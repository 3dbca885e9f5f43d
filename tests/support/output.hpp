#pragma once

#ifndef _WIN32
#include <fcntl.h>
#include <unistd.h>

#include <memory>

#include "support/support.hpp"

/// What `action` sends to the file descriptor `stream`.
template <class Action>
std::string output_to(int stream, Action action) {
    const TemporaryFolder folder;
    std::fflush(nullptr);
    const int saved = dup(stream), file = creat(folder.write("output", "").c_str(), 0600);
    dup2(file, stream);
    close(file);
    const auto restore = [&](void*) {
        std::fflush(nullptr);
        dup2(saved, stream);
        close(saved);
    };
    {
        const std::unique_ptr<void, decltype(restore)> at_end(&stream, restore);
        action();
    }
    return read_file(folder / "output");
}

#endif
