#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>

#include "clwrap/impl/base/environment.hpp"
#include "clwrap/impl/base/files.hpp"
#include "clwrap/impl/base/list.hpp"
#include "clwrap/impl/runtime/native_event.hpp"

#if !defined(_WIN32) && !defined(__ANDROID__)
#include <spawn.h>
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
};

/// The name by which the launch file of run_oclgrind() must call the source.
inline constexpr const char* oclgrind_source_path = "/dev/fd/3";

/// `word` as one word for a POSIX shell.
inline std::string shell_word(std::string_view word) {
    std::string quoted = "'";
    for (const char c : word) quoted += c == '\'' ? std::string_view("'\\''") : std::string_view(&c, 1);
    return join({quoted, "'"});
}

#if defined(_WIN32) || defined(__ANDROID__)

inline constexpr const char* oclgrind_is_missing =
    "clwrap does not start Oclgrind on this system; set CLWRAP_SAVE=DIR, and replay the launch";
inline std::string find_oclgrind() { return {}; }
inline OclgrindOutput run_oclgrind(const std::string& /*command*/, const std::string& /*source*/,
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

/// Starts a shell with `script`, the four `files` as its first descriptors, and no variables. Returns 0 on failure.
inline pid_t start_shell(std::string script, const UnnamedFile* files) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0) return 0;
    bool started = true;
    for (int i = 0; i < 4; ++i)
        started = started && posix_spawn_file_actions_adddup2(&actions, files[i].descriptor(), i) == 0;
    char name[] = "sh", option[] = "-c";
    char *const arguments[] = {name, option, script.data(), nullptr}, *const variables[] = {nullptr};
    pid_t child = 0;
    started = started && posix_spawn(&child, "/bin/sh", &actions, nullptr, arguments, variables) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started ? child : 0;
}

/// Runs the shell's `command` on a launch file, for at most `seconds` of the processor and half a MiB of output. A
/// child process keeps Oclgrind's compiler apart from the driver's, and the user's process safe from its crashes.
inline OclgrindOutput run_oclgrind(const std::string& command, const std::string& source, const std::string& launch,
                                   int seconds) {
    // The same input gives the same output, so a process remembers the short ones that have ended. That serves a
    // program which makes a context for each task or test.
    struct Remembered {
        std::string key;
        OclgrindOutput output;
    };
    static auto* const mutex = new std::mutex;
    static auto* const runs = new List<Remembered>;
    const bool is_short = launch.size() <= std::size_t{4} << 20;
    const std::string key = is_short ? join({checksum(source), " ", checksum(launch), " ", seconds, command}) : "";
    std::unique_lock<std::mutex> lock(*mutex);
    for (const Remembered& run : *runs) {
        if (run.key == key) return run.output;
    }
    lock.unlock();

    // The limits are the system's, so they hold even if this process is killed meanwhile.
    std::string script = join({"ulimit -c 0; ulimit -f 1024; ulimit -t ", seconds, "; "});
    // Other variables could steer Oclgrind, or load this process's libraries into it.
    for (const char* name : {"PATH", "LD_LIBRARY_PATH", "OCLGRIND_PCH_DIR"}) {
        if (!environment(name).empty()) append(script, {"export ", name, "=", shell_word(environment(name)), "; "});
    }
    const UnnamedFile files[] = {UnnamedFile(launch), UnnamedFile(), UnnamedFile(), UnnamedFile(source)};
    const pid_t child = start_shell(join({script, "exec ", command, " /dev/stdin"}), files);
    if (child == 0) return {"error: it could not be started, or its temporary files could not be written", {}};
    const std::int64_t deadline = host_time() + (5 + 3 * seconds) * std::int64_t{1'000'000'000};
    int status = 0;
    for (Pauses pauses; waitpid(child, &status, WNOHANG) == 0; pauses.sleep()) {
        if (host_time() > deadline) kill(child, SIGKILL);
    }
    // The time that it has used does not tell: on a busy machine the limit, which counts clock ticks, can strike early.
    const bool is_out_of_time = WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGXCPU);
    OclgrindOutput output{files[2].contents(), files[1].contents(), status == 0, is_out_of_time};

    lock.lock();
    if (runs->size() == 256) runs->erase(runs->begin());
    if (is_short && !is_out_of_time && output.log.size() + output.printed.size() < 16384)
        runs->push_back({key, output});
    return output;
}

#endif

}  // namespace detail
CLWRAP_IMPL_END
