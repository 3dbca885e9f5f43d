#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

#include "clwrap/impl/base/environment.hpp"
#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/runtime/native_event.hpp"

#if !defined(_WIN32) && !defined(__ANDROID__)
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif

CLWRAP_IMPL_BEGIN
namespace detail {

/// What one run of oclgrind-kernel has left.
struct OclgrindOutput {
    std::string log, printed;  // Its standard error and standard output.
    bool has_finished = false;
    bool is_out_of_time = false;
    std::int64_t nanoseconds = 0;  // Of the processor.
};

/// The name by which the launch file of run_oclgrind() must call the source.
inline constexpr const char* oclgrind_source_path = "/dev/fd/3";

#if defined(_WIN32) || defined(__ANDROID__)

inline constexpr const char* oclgrind_is_missing =
    "clwrap does not start Oclgrind on this system; set CLWRAP_SAVE=DIR, and replay the launch";
inline std::string find_oclgrind() { return {}; }
inline OclgrindOutput run_oclgrind(const List<std::string>& /*command*/, const std::string& /*source*/,
                                   const std::string& /*launch*/, int /*seconds*/) {
    return {};
}

#else

/// What to tell a user for whom find_oclgrind() finds nothing.
inline constexpr const char* oclgrind_is_missing = "oclgrind-kernel is not on the PATH; install Oclgrind to get it";

/// The path of oclgrind-kernel, from CLWRAP_OCLGRIND or else the PATH; empty if there is none.
inline std::string find_oclgrind() {
    const Variable given("CLWRAP_OCLGRIND");
    if (given.is_other()) return given.text;
    const std::string folders = environment("PATH");
    for (std::string_view rest = folders; !rest.empty();) {
        const std::string_view folder = take_until(rest, ':');
        std::string path = join({folder, "/oclgrind-kernel"});
        if (!folder.empty() && access(path.c_str(), X_OK) == 0) return path;
    }
    return {};
}

/// A file without a name, which even a crash does not leave behind.
class UnnamedFile {
public:
    explicit UnnamedFile(std::string_view contents = "") : stream_(std::tmpfile()) {
        is_good_ = stream_ != nullptr && std::fwrite(contents.data(), 1, contents.size(), stream_) == contents.size() &&
                   std::fflush(stream_) == 0 && std::fseek(stream_, 0, SEEK_SET) == 0;
    }
    UnnamedFile(const UnnamedFile&) = delete;
    UnnamedFile& operator=(const UnnamedFile&) = delete;
    ~UnnamedFile() {
        if (stream_ != nullptr) std::fclose(stream_);
    }

    /// -1 if it could not be made.
    int descriptor() const noexcept { return is_good_ ? fileno(stream_) : -1; }

    std::string contents() const {
        std::string bytes;
        if (is_good_ && std::fseek(stream_, 0, SEEK_SET) == 0) read_stream(stream_, bytes, SIZE_MAX);
        return bytes;
    }

private:
    std::FILE* stream_;
    bool is_good_ = false;
};

/// Runs `command` on a launch file, for at most `seconds` of the processor and half a MiB of output. A child process
/// keeps Oclgrind's compiler apart from the driver's, and the user's process safe from its crashes.
inline OclgrindOutput run_oclgrind(const List<std::string>& command, const std::string& source,
                                   const std::string& launch, int seconds) {
    const UnnamedFile files[] = {UnnamedFile(launch), UnnamedFile(), UnnamedFile(), UnnamedFile(source)};
    // The limits are the system's, so they hold even if this process is killed meanwhile.
    List<std::string> words{
        "sh", "-c", join({"ulimit -c 0; ulimit -f 1024; ulimit -t ", seconds, "; exec \"$@\" /dev/stdin"}), "sh"};
    words.append(command.begin(), command.end());
    // Other variables could steer Oclgrind, or load this process's libraries into it.
    List<std::string> variables;
    for (const char* name : {"PATH", "LD_LIBRARY_PATH", "OCLGRIND_PCH_DIR"}) {
        if (!environment(name).empty()) variables.push_back(join({name, "=", environment(name)}));
    }
    const auto pointers_to = [](List<std::string>& texts) {
        List<char*> pointers(texts.size() + 1);
        for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
        return pointers;
    };
    const List<char*> arguments = pointers_to(words), settings = pointers_to(variables);

    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0) return {};
    bool started = true;
    for (int i = 0; i < 4; ++i)
        started = started && posix_spawn_file_actions_adddup2(&actions, files[i].descriptor(), i) == 0;
    pid_t child = 0;
    started = started && posix_spawn(&child, "/bin/sh", &actions, nullptr, arguments.data(), settings.data()) == 0;
    posix_spawn_file_actions_destroy(&actions);
    if (!started) return {"error: it could not be started, or its temporary files could not be written", {}};

    OclgrindOutput output;
    const std::int64_t second = 1'000'000'000, deadline = host_time() + (5 + 3 * seconds) * second;
    int status = 0;
    rusage usage{};
    for (Pauses pauses; wait4(child, &status, WNOHANG, &usage) == 0; pauses.sleep()) {
        if (host_time() > deadline) kill(child, SIGKILL);
    }
    for (const timeval& time : {usage.ru_utime, usage.ru_stime})
        output.nanoseconds += time.tv_sec * second + std::int64_t{time.tv_usec} * 1000;
    output.has_finished = status == 0;
    // The time that it has used does not tell: on a busy machine the limit, which counts clock ticks, can strike early.
    output.is_out_of_time = WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGXCPU);
    output.printed = files[1].contents();
    output.log = files[2].contents();
    return output;
}

#endif

}  // namespace detail
CLWRAP_IMPL_END
